"""The boards' own images: all are built, and two run in QEMU, which checks function only."""

import re
from pathlib import Path

import pytest

import pqoffline as pq
from pqoffline.cli import main
from pqoffline.targets.device.boards import board_names, load_board
from pqoffline.targets.device.flashing import flash_contents
from pqoffline.targets.device.images import build_image
from pqoffline.targets.device.session import open_device
from tests.targets.qemu import blank_board
from tests.targets.test_firmware import host_drawing_from, seed

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "boards.md").read_text(encoding="utf-8")
REAL = [board for board in map(load_board, board_names()) if not board.emulated]
IN_QEMU = ["stm32f4discovery", "nucleo-f207zg"]
SCHEME = "lazy-falcon-512"


@pytest.mark.parametrize("board", REAL, ids=lambda board: board.name)
@pytest.mark.filterwarnings("error")
def test_each_board_builds_and_is_as_the_manual_says(board):
    image = build_image(board, SCHEME)
    assert image.identity.encode() in flash_contents(image.elf, board)

    row = next(line for line in PAGE.splitlines() if line.startswith(f"| `{board.name}` |"))
    tx, rx, marker = (re.sub("[()]", "", board.defines[f"{p}_PIN"]) for p in ("TX", "RX", "MARKER"))
    assert f"| {board.core.upper()} | {board.clock_hz // 10**6} MHz |" in row
    assert f"| {board.ram.size_bytes // 1024} KiB" in row
    assert f"{board.defines['UART'][:-5]}: TX {tx}, RX {rx} | {marker} | " in row
    assert f"the jumper {row.split('|')[-2].strip()};" in board.wiring["meter"]


@pytest.mark.parametrize("name", IN_QEMU)
@pytest.mark.parametrize("scheme", [SCHEME, "falcon-512"])
def test_qemu_gives_the_bytes_of_the_host(name, scheme, monkeypatch):
    message = bytes(range(256))
    with host_drawing_from(seed(1)):
        key = pq.scheme(scheme, arithmetic="fixed").generate()  # these cores have no doubles
    with host_drawing_from(seed(2)):
        signature = key.sign(message)
    with (
        blank_board(load_board(name), monkeypatch) as port,
        open_device(name, port, scheme) as device,
    ):
        assert device.generate(seed=seed(1)).output == key.public_key().to_bytes()
        signed = device.sign(message, seed=seed(2))
        assert signed.output == signature
        device.verify(signature, message)
        with pytest.raises(pq.InvalidSignature):
            device.verify(signed.output, message[1:])
        with pytest.raises(pq.DeviceError, match="stalled"):
            _ = signed.cycles


@pytest.mark.parametrize("name", IN_QEMU)
def test_bench_flashes_and_refuses_a_stalled_counter(name, monkeypatch, capsys):
    with blank_board(load_board(name), monkeypatch) as port:
        assert main(["bench", SCHEME, "--target", name, "--port", port, "--runs", "1"]) == 3
    output, error = capsys.readouterr()
    assert "cycle counter is stalled" in error.splitlines()[-1]
    assert output == ""


def test_check_refuses_a_stalled_counter(monkeypatch, capsys):
    with blank_board(load_board(IN_QEMU[0]), monkeypatch) as port:
        assert main(["board", "check", IN_QEMU[0], "--port", port]) == 1
    link, counter, marker = capsys.readouterr().out.splitlines()
    assert link.startswith("ok ")
    assert counter.startswith("FAILED ") and "stalled" in counter
    assert marker.startswith("unseen ") and "PE7" in marker


def test_the_flasher_none_keeps_the_image_and_refuses_another(monkeypatch):
    name = IN_QEMU[0]
    with blank_board(load_board(name), monkeypatch) as port:
        assert main(["board", "flash", name]) == 0
        with (
            pytest.raises(pq.DeviceError, match=f"answers as {SCHEME}"),
            open_device(name, port, "falcon-512", flasher="none"),
        ):
            pass
        with open_device(name, port, SCHEME, flasher="none") as device:
            assert not device.has_key


@pytest.fixture
def my_board(tmp_path, monkeypatch):
    """The manual's example, in the current folder."""
    monkeypatch.chdir(tmp_path)
    Path("my-board").mkdir()
    for name, text in re.findall(r"^`(my-board/\S+)`:\n\n```\w+\n(.*?)```", PAGE, re.S | re.M):
        Path(name).write_text(text)
    return Path("my-board/board.toml")


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_manuals_own_board_runs(my_board, monkeypatch, capsys):
    assert main(["board", "build", "my-board", "--out", "image.bin"]) == 0
    capsys.readouterr()
    with blank_board(load_board(my_board), monkeypatch, "mps2-an386", "image.bin") as port:
        assert main(["board", "check", "my-board", "--flasher", "none", "--port", port]) == 1
    verdicts = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert verdicts == ["ok", "FAILED", "unseen"]


def test_a_board_file_as_windows_saves_it(my_board):
    clean = load_board(my_board)
    my_board.write_bytes(b"\xef\xbb\xbf" + my_board.read_bytes().replace(b"\n", b"\r\n"))
    assert load_board(my_board) == clean


def test_an_openocd_script_is_found_beside_the_board_file(my_board):
    script = my_board.with_name("chip.cfg")
    script.touch()
    with my_board.open("a") as file:
        file.write('[flasher]\nopenocd_scripts = ["interface/stlink.cfg", "chip.cfg"]\n')
    found = load_board(my_board).flasher.openocd_scripts
    assert found == ("interface/stlink.cfg", str(script.resolve()))


@pytest.mark.parametrize(
    ("file", "old", "new", "status", "message"),
    [
        ("board.toml", 'core = "m4"', 'core = "m0"', 2, "core"),
        ("board.toml", "clock_hz", "clock", 2, "clock_hz"),
        ("board.toml", "hal.c", "other.c", 2, "other.c"),
        ("board.toml", "[ram]", "[ram", 2, "line"),
        ("board.toml", "0x20000\n", "0x2000\n", 3, "more bytes of RAM"),
        ("board.toml", "0x400000", "0x4000", 3, "more bytes of FLASH"),
        ("hal.c", "void hal_wait(void) {}", "", 3, "hal_wait"),
        ("hal.c", "LEDS = 0;", "LED = 0;", 3, "hal.c:14"),
    ],
)
def test_a_bad_board_is_one_line_with_the_cause(my_board, capsys, file, old, new, status, message):
    path = my_board.with_name(file)
    path.write_text(path.read_text().replace(old, new))
    assert main(["board", "build", "my-board"]) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
