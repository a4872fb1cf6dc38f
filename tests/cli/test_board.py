"""pqoffline board, without QEMU."""

import json
import os
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from pqoffline.cli import main
from pqoffline.errors import CheckFailed
from pqoffline.targets.device.boards import FIRMWARE, board_names, load_board
from pqoffline.targets.device.checks import check_counter, check_link, check_marker
from pqoffline.targets.device.emulator import Emulator
from pqoffline.targets.device.flashing import flash_contents
from pqoffline.targets.device.images import build_image
from pqoffline.targets.device.session import open_device

PAGE = Path(__file__).resolve().parents[2] / "docs" / "boards.md"


def test_list(capsys):
    assert main(["board", "list"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == board_names()
    assert main(["board", "list", "stm32f4discovery"]) == 0
    assert "marker: PE7" in capsys.readouterr().out
    assert main(["board", "list", "--json", "nucleo-l4r5zi"]) == 0
    assert json.loads(capsys.readouterr().out)["clock_hz"] == 16_000_000


def test_build_overwrites_nothing(tmp_path, capsys):
    out = tmp_path / "image.elf"
    assert main(["board", "build", "m4", "--out", str(out)]) == 0
    assert out.read_bytes().startswith(b"\x7fELF")
    assert "is research" in capsys.readouterr().err
    out.write_text("mine")
    assert main(["board", "build", "m4", "--out", str(out)]) == 2
    assert out.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("build nucleo-f207", 2, "did you mean 'nucleo-f207zg'"),
        ("build m4 ed25519", 2, "host only"),
        ("build m4 --out image.hex", 2, ".elf or .bin"),
        ("flash m4", 2, "is emulated"),
        ("flash nucleo-f207zg --flasher none", 2, "writes nothing"),
        ("check m4 --flasher pyocd", 2, "is emulated"),
        ("check m4 --probe 066DFF", 2, "is emulated"),
        ("check nucleo-f207zg", 2, "--port"),
        ("check nucleo-f207zg --port no-such-port", 3, "cannot open the serial port"),
    ],
)
def test_mistakes(arguments, status, message, capsys):
    assert main(["board", *arguments.split()]) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_failed_flash_ends_bench(monkeypatch, capsys):
    monkeypatch.setenv("PQOFFLINE_FLASHER", "pyocd")
    monkeypatch.setenv("PQOFFLINE_PROBE", "NOSUCHPROBE")
    ours, theirs = os.openpty()
    try:
        target = ["--target", "stm32f4discovery", "--port", os.ttyname(theirs)]
        assert main(["bench", "lazy-falcon-512", *target]) == 3
    finally:
        os.close(ours)
        os.close(theirs)
    assert "No connected debug probe matches" in capsys.readouterr().err


def test_bench_builds_flashes_and_measures_through_a_port(tmp_path, monkeypatch, capsys):
    """The emulated chip poses as a user's board, since it is the only one here with a counter."""
    text = (FIRMWARE / "boards" / "m4" / "board.toml").read_text()
    text = (
        text.replace("emulated = true", "")
        .replace("../", "")
        .replace('name = "m4"', 'name = "mine"')
    )
    board_file = tmp_path / "mine.toml"
    board_file.write_text(text + '\n[flasher]\nopenocd_scripts = ["mine.cfg"]\n')
    (tmp_path / "openocd").write_text(f'#!/bin/sh\ncp image.bin "{tmp_path}/written"\n')
    (tmp_path / "openocd").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("PQOFFLINE_FLASHER", raising=False)

    image = build_image(board_file, "lazy-falcon-512")
    with Emulator(image.elf, "m4") as chip:
        target = ["--target", str(board_file), "--port", chip.port, "--runs", "2", "--json"]
        assert main(["bench", "lazy-falcon-512", "--operation", "online", *target]) == 0
        rise, fall = (cycle for cycle, _ in chip.marker_edges[-2:])
    assert (tmp_path / "written").read_bytes() == flash_contents(image.elf, image.board)
    records = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    (cycles,) = (record for record in records if record["metric"] == "cycles")
    assert (cycles["target"], cycles["basis"]) == ("mine", "measured")
    assert cycles["provenance"]["image"] == image.id
    assert cycles["samples"][-1] == pytest.approx(fall - rise, abs=300)


def test_the_manuals_check(capsys):
    (output,) = re.findall(r"^\$ pqoffline board check m4\n(.*?)```", PAGE.read_text(), re.S | re.M)
    assert main(["board", "check", "m4"]) == 0
    assert capsys.readouterr().out == output


@pytest.mark.parametrize(("name", "rate"), [("m3", "3.00 cycles"), ("m7", "2.00 instructions")])
def test_check_on_the_other_cores(name, rate, capsys):
    assert main(["board", "check", name]) == 0
    assert f"ok      counter: {rate}" in capsys.readouterr().out


def counting(board, count):
    return SimpleNamespace(
        board=load_board(board), spin=lambda turns: SimpleNamespace(cycles=count(turns))
    )


@pytest.mark.parametrize(
    "count",
    [
        lambda turns: 0,
        lambda turns: 3 * turns // 8,  # a prescaler
        lambda turns: 8 * turns,  # wait states
        lambda turns: 3 * turns + 5000,  # an overhead that is not taken off
        lambda turns: 3 * turns % (1 << 24),  # a lost wrap
    ],
)
def test_a_wrong_counter_fails(count):
    with pytest.raises(CheckFailed, match="of the loop took"):
        check_counter(counting("stm32f4discovery", count))


def test_a_sound_counter_passes():
    detail = check_counter(counting("stm32f4discovery", lambda turns: 3 * turns + 7))
    assert detail.startswith("3.00 cycles per iteration, measured")


def test_a_dead_marker_and_a_wrong_signature_fail(tmp_path, monkeypatch):
    board = load_board("m4")
    source = tmp_path / "hal.c"
    source.write_text(board.sources[0].read_text().replace("(uint32_t)level", "level > 1"))
    dead = board.model_copy(update={"sources": (source,)})
    with open_device(dead, None, "lazy-falcon-512") as device:
        with pytest.raises(CheckFailed, match="check hal_marker"):
            check_marker(device)
        sign = device.sign
        monkeypatch.setattr(device, "sign", lambda message: sign(message[1:]))
        with pytest.raises(CheckFailed, match="disagree"):
            check_link(device)
