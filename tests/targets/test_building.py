"""Board files, the toolchains, their cache and images."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pqoffline as pq
from pqoffline import building
from pqoffline.targets import device
from pqoffline.targets.device import images, toolchains
from pqoffline.targets.device.boards import Region, load_board
from pqoffline.targets.device.emulator import Machine
from pqoffline.targets.device.emulator.program import Program
from pqoffline.targets.device.images import build_image
from pqoffline.targets.device.toolchains import compile_program

# A board file of format 1, which must go on loading.
BOARD = """\
format = 1
name = "mine"
core = "m4"
clock_hz = 16_000_000
sources = ["emulated.c"]
flash = { origin = 0x08000000, size_bytes = 0x40000 }
ram = { origin = 0x20000000, size_bytes = 0x10000 }
"""


def test_a_board_file_loads_however_it_was_saved(tmp_path):
    (tmp_path / "plain.toml").write_text(BOARD)
    (tmp_path / "board.toml").write_text(BOARD, encoding="utf-8-sig", newline="\r\n")
    board = load_board(tmp_path / "plain.toml")
    assert (board.name, board.ram.end, board.emulated) == ("mine", 0x20010000, False)
    assert load_board(tmp_path) == board


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("format = 1", "format = 2", "format = 1"),
        ("format = 1", "format = true", "format = 1"),
        ("clock_hz", "clock", "clock_hz: Field required; clock: Extra"),
        ("16_000_000", "0", "clock_hz"),
        ("16_000_000", "16 MHz", "not TOML.*line 4"),
        ('"m4"', '"m5"', "core: choose from 'm0plus', 'm3', 'm4', 'm7', 'm33'"),
        ('"mine"', '"a\\"b"', "name"),
        ("0x20000000", "0x08000100", "overlap"),
        ("emulated.c", "absent.c", "absent.c"),
    ],
)
def test_a_bad_board_file_names_its_fault(tmp_path, old, new, complaint):
    (tmp_path / "board.toml").write_text(BOARD.replace(old, new))
    with pytest.raises(pq.InvalidOption, match=complaint):
        load_board(tmp_path)


def test_the_cache_follows_content(tmp_path, monkeypatch, toolchain):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def build(folder, value):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "inner.h").write_text(f"#define VALUE {value}\n")
        (tmp_path / folder / "outer.h").write_text('#define NEXT "inner.h"\n#include NEXT\n')
        (tmp_path / folder / "f.c").write_text('#include "outer.h"\nint f(void) { return VALUE; }')
        return compile_program([tmp_path / folder / "f.c"], "m4", toolchain)

    with ThreadPoolExecutor() as pool:
        (first,) = set(pool.map(build, ["a", "b c", "d"], [1, 1, 1]))
    assert [Machine(elf, "m4").call("f").r0 for elf in (first, build("a", 2))] == [1, 2]
    monkeypatch.setattr(building, "run_tool", None)
    assert build("e", 1) == first


@pytest.mark.parametrize(
    ("flags", "first_line"),
    [
        (["-Imy headers"], "#include <v.h>"),
        (["-isystem", "my headers"], "#include <v.h>"),
        (["-include", "my headers/v.h"], ""),
    ],
)
def test_the_cache_follows_headers_that_flags_name(tmp_path, monkeypatch, flags, first_line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my headers").mkdir()
    (tmp_path / "my headers" / "v.h").write_text('#include "inner.h"\n')
    (tmp_path / "f.c").write_text(f"{first_line}\nint f(void) {{ return VALUE; }}")
    for value in (1, 2):
        (tmp_path / "my headers" / "inner.h").write_text(f"#define VALUE {value}\n")
        elf = compile_program(["f.c"], "m4", flags=flags)
        assert Machine(elf, "m4").call("f").r0 == value


@pytest.mark.parametrize("damage", ["emptied", "one bit", "swapped", "no digest"])
def test_a_damaged_cache_is_built_again(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "f.c").write_text("int f(void) { return 7; }")
    elf = compile_program([tmp_path / "f.c"], "m4")
    sound = {path: path.read_bytes() for path in [elf, *elf.parent.glob("*.o")]}
    seals = [path.with_name(f"{path.name}.digest") for path in sound]
    files = [
        (path.read_bytes(), seal.read_bytes()) for path, seal in zip(sound, seals, strict=True)
    ]
    for index, (path, seal) in enumerate(zip(sound, seals, strict=True)):
        content = bytearray(sound[path])
        content[len(content) // 2] ^= 1
        path.write_bytes({"emptied": b"", "swapped": files[index - 1][0]}.get(damage, content))
        if damage == "swapped":
            seal.write_bytes(files[index - 1][1])
        if damage == "no digest":
            seal.unlink()
    assert compile_program([tmp_path / "f.c"], "m4") == elf
    assert {path: path.read_bytes() for path in sound} == sound
    monkeypatch.setattr(building, "run_tool", None)
    assert Machine(compile_program([tmp_path / "f.c"], "m4"), "m4").call("f").r0 == 7


def test_a_machine_takes_numpy_integers_and_not_true(tmp_path):
    (tmp_path / "f.c").write_text("char text[300] = {1}; int f(int x) { return -x; }")
    machine = Machine(compile_program([tmp_path / "f.c"], "m4"), "m4")
    assert machine.call("f", np.int8(-5), limit=np.uint8(255)).r0 == 5
    assert machine.read(np.uint32(machine.symbol("text")), np.uint8(255)) == b"\1" + bytes(254)
    for call in (lambda: machine.call("f", True), lambda: machine.read("text", True)):
        with pytest.raises(pq.InvalidOption, match="must be an integer, not True"):
            call()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("int f(void) { return x; }", r"f\.c:1.*x"), ("void g(void); void f(void) { g(); }", "g")],
)
def test_a_failed_build_is_one_line(tmp_path, toolchain, text, complaint):
    (tmp_path / "f.c").write_text(text)
    with pytest.raises(pq.DeviceError, match=f"^the build failed: .*{complaint}.*$"):
        compile_program([tmp_path / "f.c"], "m4", toolchain)


@pytest.mark.parametrize(
    ("region", "size_bytes", "complaint"),
    [("flash", 8192, "FLASH"), ("ram", 4096, "RAM"), ("ram", 12_000, "RAM, with its stack")],
)
def test_an_image_that_does_not_fit(toolchain, region, size_bytes, complaint):
    board = load_board("m4")
    small = Region(origin=getattr(board, region).origin, size_bytes=size_bytes)
    with pytest.raises(pq.DeviceError, match=f"does not fit m4: .* more bytes of {complaint};"):
        build_image(board.model_copy(update={region: small}), "lazy-falcon-512", toolchain)


@pytest.mark.parametrize("name", ["lazy-falcon-512", "oo-ml-dsa-44+winternitz", "batch-glp-1"])
def test_leaving_out_other_families_changes_no_code_size_or_address(name, monkeypatch):
    def facts(image):
        program = Program(image.elf)
        # The identity holds a digest of the objects, and of the same length.
        contents = [each.content.replace(image.id.encode(), b"") for each in program.segments]
        return contents, image.code_bytes("verify"), image.core_static_bytes()

    lean = build_image("m4", name)
    monkeypatch.setattr(images, "_core_sources", lambda *_: tuple(toolchains.core_sources()))
    whole = build_image("m4", name)
    assert len(lean._core_objects) < len(whole._core_objects)
    assert facts(lean) == facts(whole)


def test_missing_tools_name_their_cure(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(pq.DeviceError, match="gcc-arm-none-eabi"):
        toolchains.find_toolchain.__wrapped__("gcc", "m4")
    monkeypatch.setattr(device, "find_spec", lambda name: None)
    with pytest.raises(pq.DeviceError, match=r"pip install 'pqoffline\[device\]'"):
        pq.bench("falcon-512", target="m4")


def test_only_code_that_depends_on_the_degree_is_compiled_for_each(tmp_path):
    (tmp_path / "degree.h").write_text("enum { DEGREE = PQO_MAX_N };")
    start = '#include "pqoffline/core.h"\n'
    (tmp_path / "sized.c").write_text(f'{start}#include "degree.h"\nchar a[DEGREE];')
    (tmp_path / "free.c").write_text(f"{start}char b[8];")
    sources, tools = (
        [tmp_path / "sized.c", tmp_path / "free.c"],
        toolchains.find_toolchain("zig", "m4"),
    )
    small, large = (
        toolchains.compile_objects(sources, tools, {"PQO_MAX_LOGN": n}) for n in (9, 10)
    )
    assert [images.section_bytes(built[0])[2] for built in (small, large)] == [512, 1024]
    assert small[1] == large[1]
