"""pqoffline board"""

import json
from typing import Annotated

import typer

board = typer.Typer(help="Build, flash and check Cortex-M firmware.", rich_markup_mode=None)


@board.command("list")
def list_boards(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Boards or board files to describe in full.", metavar="[BOARD...]"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one object a line.")] = False,
) -> None:
    """List the boards, or describe some with their wiring."""
    from pqoffline.device.boards import board_names, load_board

    for each in [load_board(name) for name in names or board_names()]:
        if as_json:
            print(json.dumps(each.model_dump(mode="json")))
            continue
        print(
            f"{each.name:<17} {each.core}  {each.clock_hz / 1e6:>3g} MHz  "
            f"{each.flash.size_bytes / 1024:>4g} KiB flash  "
            f"{each.ram.size_bytes / 1024:>3g} KiB RAM  {each.title}".rstrip()
        )
        if names and not each.emulated:
            print(f"  {each.wait_states} flash wait states; {each.baud} baud, 8N1")
            for signal, place in each.wiring.items():
                print(f"  {signal}: {place}")
