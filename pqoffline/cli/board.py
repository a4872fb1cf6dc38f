"""pqoffline board"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pqoffline.cli.options import Flasher, Port, Probe, Toolchain
from pqoffline.cli.timing import time
from pqoffline.cli.trace import trace
from pqoffline.errors import CheckFailed, InvalidOption

if TYPE_CHECKING:
    from pqoffline.targets.device.images import Image

board = typer.Typer(help="Build, flash and check Cortex-M firmware.", rich_markup_mode=None)

_DEFAULT_SCHEME = "lazy-falcon-512"
_Board = Annotated[
    str, typer.Argument(help="A name from `board list`, or a board file.", metavar="BOARD")
]
_Scheme = Annotated[str, typer.Argument(help="The scheme that the image holds.", metavar="SCHEME")]


@board.command("list")
def list_boards(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Boards or board files to describe in full.", metavar="BOARD"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one object a line.")] = False,
) -> None:
    """List the boards, or describe some with their wiring."""
    from pqoffline.targets.device.boards import board_names, load_board

    for each in [load_board(name) for name in names or board_names()]:
        if as_json:
            print(json.dumps(each.model_dump(mode="json")))
            continue
        print(
            f"{each.name:<17} {each.core:<6}  {each.clock_hz / 1e6:>3g} MHz  "
            f"{each.flash.size_bytes / 1024:>4g} KiB flash  "
            f"{each.ram.size_bytes / 1024:>3g} KiB RAM  {each.title}".rstrip()
        )
        if names and not each.emulated:
            print(f"  {each.wait_states} flash wait states; {each.baud} baud, 8N1")
            for signal, place in each.wiring.items():
                print(f"  {signal}: {place}")


@board.command()
def build(
    target: _Board,
    scheme: _Scheme = _DEFAULT_SCHEME,
    toolchain: Toolchain = "zig",
    out: Annotated[
        Path | None, typer.Option(help="Copy the image to a new .elf or .bin file.", metavar="FILE")
    ] = None,
) -> None:
    """Build an image, and print its sizes and its path."""
    from pqoffline.targets.device.flashing import flash_contents
    from pqoffline.targets.device.images import build_image

    if out is not None and out.suffix.lower() not in (".elf", ".bin"):
        raise InvalidOption(f"{out} has no known format: end its name with .elf or .bin")
    image = build_image(target, scheme, toolchain)
    if out is not None:
        is_elf = out.suffix.lower() == ".elf"
        contents = image.elf.read_bytes() if is_elf else flash_contents(image.elf, image.board)
        with out.open("xb") as file:
            file.write(contents)
    _describe(image)
    print(f"  file: {out or image.elf}")


@board.command()
def flash(
    target: _Board,
    scheme: _Scheme = _DEFAULT_SCHEME,
    toolchain: Toolchain = "zig",
    flasher: Flasher = None,
    probe: Probe = None,
) -> None:
    """Build an image, write it over the board's program, and start it."""
    from pqoffline.targets.device import flashing
    from pqoffline.targets.device.boards import load_board
    from pqoffline.targets.device.images import build_image

    chosen = load_board(target)
    flasher = flashing.choose_flasher(chosen, flasher)
    if flasher == "none":
        raise InvalidOption("the flasher none writes nothing: choose pyocd or openocd")
    image = build_image(chosen, scheme, toolchain)
    flashing.flash(image, chosen, flasher, probe)
    _describe(image)
    print(f"  written by {flasher}")


@board.command()
def check(
    target: _Board,
    scheme: _Scheme = _DEFAULT_SCHEME,
    port: Port = None,
    toolchain: Toolchain = "zig",
    flasher: Flasher = None,
    probe: Probe = None,
) -> None:
    """Test a board's link, counter and marker.

    A real board is flashed first, which overwrites its program.

    The link passes if each side verifies the other's signature on a message with every byte value.
    The counter passes if loops of 1,000 to 6,000,000 iterations give counts in proportion, at a
    rate that the core and its wait states allow.
    """
    from pqoffline.targets.device.checks import run_checks
    from pqoffline.targets.device.session import open_device

    failures = []
    with open_device(
        target, port, scheme, toolchain=toolchain, flasher=flasher, probe=probe
    ) as device:
        for each in run_checks(device):
            print(f"{each.verdict:<7} {each.name}: {each.detail}", flush=True)
            if each.verdict == "FAILED":
                failures.append(each)
    if failures:
        raise CheckFailed(f"the {failures[0].name} failed its check: {failures[0].detail}")


def _describe(image: "Image") -> None:
    flash_bytes, ram_bytes = image.board.flash.size_bytes, image.board.ram.size_bytes
    print(image.identity)
    print(f"  compiler: {image.compiler}")
    print(f"  flash: {image.flash_bytes:,} of {flash_bytes:,} bytes")
    print(f"  RAM without the stack: {image.static_ram_bytes:,} of {ram_bytes:,} bytes")
    if image.firmware.why_verify_only:
        typer.echo(image.firmware.why_verify_only, err=True)
    if caution := image.scheme.security.caution(image.scheme):
        typer.echo(caution, err=True)


board.command()(trace)
board.command()(time)
