"""The targets, by name."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from pqoffline.errors import InvalidOption
from pqoffline.measure.host import Host
from pqoffline.measure.points import Target


@contextmanager
def _open_host(port: str | None) -> Iterator[Target]:
    if port is not None:
        raise InvalidOption("the target 'host' has no port: leave the port out")
    yield Host()


# Each entry takes the serial port, if one was given, and holds the target for a `with` block.
TARGETS: dict[str, Callable[[str | None], AbstractContextManager[Target]]] = {"host": _open_host}


def check_target(name: str) -> None:
    if name not in TARGETS:
        raise InvalidOption(f"unknown target {name!r}: choose from {', '.join(TARGETS)}")


def open_target(name: str, port: str | None = None) -> AbstractContextManager[Target]:
    check_target(name)
    return TARGETS[name](port)
