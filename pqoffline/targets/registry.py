"""The targets, by name. Every board is one too, by its name or its file.

A board needs only what docs/boards.md#your-own-board describes. For another target, write a class
with the three members of `Target` in points.py. Then add a line to `TARGETS`: a function from the
serial port, or None, to a context manager that yields the target.

A core is a row of `CORES` in device/cores.py: its architecture, its FPU, and any cycle model. New
rules are a file in device/emulator/, which pricing.py names. The compilers' flags, the emulator,
Falcon's arithmetic, the proofs and the studies follow from the row. Give it an emulated board in
firmware/boards, and any routines that its architecture needs in a folder of firmware/runtime, as
armv6m has.

An operation is a row of records/operations.py, with its key form and the schemes that have it, and
a method `_NAME` of `Workload` in workloads.py, which sets it up on the host and on devices alike.
Devices also need a function `run_NAME` in firmware/operations.c, and NAME at the same place in the
enum of firmware/scheme.h and in `OPERATIONS` of device/driver.py.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from pqoffline.errors import InvalidOption
from pqoffline.schemes.options import nearest
from pqoffline.targets.device import require_extra
from pqoffline.targets.device.boards import board_names, load_board
from pqoffline.targets.device.cores import why_missing
from pqoffline.targets.host.target import Host
from pqoffline.targets.points import Target
from pqoffline.targets.settings import DEFAULTS, Settings


@contextmanager
def _open_host(port: str | None) -> Iterator[Target]:
    if port is not None:
        raise InvalidOption("the target 'host' has no port: leave the port out")
    yield Host()


# Each entry takes the serial port, if one was given, and holds the target for a `with` block.
TARGETS: dict[str, Callable[[str | None], AbstractContextManager[Target]]] = {"host": _open_host}


def check_target(name: str) -> None:
    known = [*TARGETS, *board_names()]
    if name not in known and not (Path(name).is_file() or Path(name, "board.toml").is_file()):
        if reason := why_missing(name):
            raise InvalidOption(reason)
        guess = f"did you mean {near!r}? Or " if (near := nearest(name, known)) else ""
        raise InvalidOption(
            f"unknown target {name!r}: {guess}choose from {', '.join(known)}, or give a board file"
        )


def open_target(
    name: str, port: str | None = None, settings: Settings = DEFAULTS
) -> AbstractContextManager[Target]:
    check_target(name)
    if name in TARGETS:
        settings.refuse(name)
        return TARGETS[name](port)
    require_extra()
    from pqoffline.targets.device.target import DeviceTarget  # needs the extra

    return nullcontext(DeviceTarget(load_board(name), port, settings))
