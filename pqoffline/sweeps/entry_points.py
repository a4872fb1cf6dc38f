"""Studies and experiments that packages register. pqoffline registers its own in the same way."""

import os
import sys
from functools import lru_cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from pqoffline.errors import InvalidOption

STUDIES, EXPERIMENTS = "pqoffline.studies", "pqoffline.experiments"


class BrokenEntry(InvalidOption):
    """A package registers the name, but gives nothing usable for it."""

    @classmethod
    def of(cls, entry: EntryPoint, fault: str) -> "BrokenEntry":
        kind, package = "study" if entry.group == STUDIES else "experiment", _package(entry)
        fault = " ".join(fault.split())
        return cls(f"the {kind} {entry.name!r} of {package} {fault}: fix or uninstall {package}")


def _package(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module


def _is_ours(entry: EntryPoint) -> bool:
    return entry.module.partition(".")[0] == "pqoffline"


def registered(group: str) -> dict[str, list[EntryPoint]]:
    """The entry points by name: ours in their order, then the others by name. None is imported."""
    found: dict[str, list[EntryPoint]] = {}
    places = [Path(x) for x in sys.path if os.access(x or ".", os.R_OK)]
    for entry in _read(group, tuple((place, place.stat().st_mtime_ns) for place in places)):
        found.setdefault(entry.name, []).append(entry)
    return found


@lru_cache(4)
def _read(group: str, places: tuple[tuple[Path, int], ...]) -> list[EntryPoint]:
    """This opens a file of every package, so it is done again only after `places` have changed."""
    return sorted(entry_points(group=group), key=lambda e: "" if _is_ours(e) else e.name)


def ignored(group: str) -> list[BrokenEntry]:
    """The faults of the entry points that have one of our names."""
    return [
        BrokenEntry.of(rival, "has a built-in one's name, and is ignored")
        for first, *rivals in registered(group).values()
        for rival in rivals
        if _is_ours(first)
    ]


def load(entries: list[EntryPoint]) -> object:
    """What the entry points of one name give. Raises BrokenEntry."""
    entry, *rivals = entries
    if _is_ours(entry):
        return entry.load()
    if rivals:
        raise BrokenEntry.of(entry, f"shares its name with one of {_package(rivals[0])}")
    try:
        return entry.load()
    except (Exception, SystemExit) as error:  # a script may exit when it is imported
        fault = f"cannot be imported ({type(error).__name__}: {error})"
        raise BrokenEntry.of(entry, fault) from error
