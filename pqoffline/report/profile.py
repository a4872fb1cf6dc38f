"""Profiles for people: a table of functions, and folded stacks for a flame graph."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import ValidationError

from pqoffline.errors import InvalidOption
from pqoffline.records.labels import short_names
from pqoffline.records.record import InvalidResults, Record, Setting, one_problem
from pqoffline.records.selection import select
from pqoffline.records.stacks import SEPARATOR, Stacks, StoredProfile, scaled
from pqoffline.report.table import Table, one_line

if TYPE_CHECKING:
    import pandas as pd

TOP = 12
_NAMED_HASHES = 4
_SUFFIXES = (".folded", ".txt")


@dataclass(frozen=True, repr=False)
class Profile:
    """Where the mean call of one operation spends its cycles, or on some cores its instructions.

    `record` is that of the count. `stacks` has what the last function of each call stack spends
    itself, and adds up to the record's mean, rounded. `hashing` has the share, from 0 to 1, of each
    outermost hash function, and is None if hashing is unknown.
    """

    name: str
    record: Record
    stacks: Stacks
    hashing: Mapping[str, float] | None

    @classmethod
    def of(cls, name: str, record: Record) -> Self:
        """Raises InvalidResults if the record's profile is damaged, or is of other samples."""
        place = f"the profile of {record.operation} of {name}"
        try:
            stored = StoredProfile.model_validate(record.provenance["profile"])
        except ValidationError as error:
            raise InvalidResults(f"{place} is damaged ({one_problem(error)})") from error
        whole = sum(stored.stacks.values())
        if not whole or whole != sum(record.samples):
            raise InvalidResults(f"{place} does not add up to its samples: measure again")
        hashed = stored.hashing
        shares = None if hashed is None else {each: n / whole for each, n in hashed.items()}
        return cls(name, record, scaled(stored.stacks, round(whole / len(record.samples))), shares)

    @property
    def unit(self) -> str:
        """What the core counts: "cycles" or "instructions"."""
        return self.record.metric

    @property
    def hash_share(self) -> float | None:
        """From 0 to 1, or None if no function that ran is known to hash."""
        return None if self.hashing is None else sum(self.hashing.values())

    @property
    def functions(self) -> "pd.DataFrame":
        """Each function's `self` and `total` count, and their shares, dearest first.

        A total includes all that the function calls, and counts a recursive call once.
        """
        from pqoffline.records.frames import Frame  # pandas is slow to import

        return Frame(self._rows()).set_index("function")

    def table(self, top: int | None = TOP) -> Table:
        """The functions that spend most themselves, or all with None, and a row for the rest."""
        whole, costs, record = self.stacks.total(), self._costs(), self.record

        def cells(count: int) -> list[str]:
            return [f"{count:,}", f"{count / whole:.1%}"]

        shown = costs if top is None or len(costs) <= top + 1 else costs[:top]
        rows = [[function, *cells(own), *cells(total)] for function, own, total in shown]
        if rest := costs[len(shown) :]:
            rows.append([f"({len(rest)} others)", *cells(sum(own for _, own, _ in rest)), "", ""])
        runs = len(record.samples)
        title = (
            f"{self.name}, {record.operation} on {record.target}: {whole:,} {self.unit} "
            f"({record.basis}, {f'mean of {runs} runs' if runs > 1 else 'one run'})"
        )
        headers = ["function", f"self {self.unit}", "share", f"total {self.unit}", "share"]
        return Table(headers, rows, "lrrrr", [self._on_hashing()], title, data=self._rows())

    def folded(self) -> str:
        """A line for each call stack, below a frame that names the point."""
        root = f"{self.name} {self.record.operation} on {self.record.target} ({self.unit})"
        root = root.replace(SEPARATOR, ",")
        lines = (f"{root}{SEPARATOR}{stack} {n}" for stack, n in sorted(self.stacks.items()))
        return "".join(one_line(line) + "\n" for line in lines)

    def save_flame_graph(self, path: str | os.PathLike[str]) -> None:
        """Write `folded()` to a file: see Profiles.save_flame_graph."""
        Profiles([self]).save_flame_graph(path)

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()

    def _costs(self) -> list[tuple[str, int, int]]:
        own, totals = Counter[str](), Counter[str]()
        for stack, count in self.stacks.items():
            functions = stack.split(SEPARATOR)
            own[functions[-1]] += count
            totals.update(dict.fromkeys(functions, count))
        costs = [(function, own[function], total) for function, total in totals.items()]
        return sorted(costs, key=lambda cost: (-cost[1], -cost[2], cost[0]))

    def _rows(self) -> list[dict[str, object]]:
        whole = self.stacks.total()
        return [
            {"function": function, "self": own, "self_share": own / whole}
            | {"total": total, "total_share": total / whole}
            for function, own, total in self._costs()
        ]

    def _on_hashing(self) -> str:
        if self.hashing is None:
            return (
                "Hashing is unknown: no known hash function ran. Name yours with --hash-function."
            )
        if not self.hashing:
            return "No hash function ran."
        names = sorted(self.hashing, key=self.hashing.__getitem__, reverse=True)
        rest = len(names) - _NAMED_HASHES
        more = f" and {rest} more" if rest > 0 else ""
        return f"Hashing is {self.hash_share:.1%}, in {', '.join(names[:_NAMED_HASHES])}{more}."


class Profiles(tuple[Profile, ...]):
    """The profiles of several points, which print one after the other."""

    def table(self, top: int | None = TOP) -> Table:
        """One table of all, for a file. Its data have every function, and name their point."""
        tables = [profile.table(top) for profile in self]
        units = " or ".join(dict.fromkeys(profile.unit for profile in self))
        cells = [row for x in tables for row in (f"{x.title}. {x.note}", *x.cells)]
        data = [
            {"scheme": each.name, "target": each.record.target, "operation": each.record.operation}
            | {"unit": each.unit, "basis": each.record.basis, **row}
            for each, table in zip(self, tables, strict=True)
            for row in table.data
        ]
        headers = ["function", f"self {units}", "share", f"total {units}", "share"]
        return Table(headers, cells, "lrrrr", data=data)

    def folded(self) -> str:
        """The folded stacks of all, side by side."""
        return "".join(profile.folded() for profile in self)

    def save_flame_graph(self, path: str | os.PathLike[str]) -> None:
        """Write `folded()` to a file, which speedscope, flamegraph.pl and inferno draw.

        Raises InvalidOption unless its name ends in .folded or .txt and its folder exists.
        """
        flame_graph_path(path).write_text(self.folded(), encoding="utf-8")

    def __repr__(self) -> str:
        return "\n".join(map(repr, self))

    def _repr_html_(self) -> str:
        return "".join(profile._repr_html_() for profile in self)


def flame_graph_path(given: str | os.PathLike[str]) -> Path:
    """The path, if folded stacks can be written there. A command asks before it measures."""
    path = Path(given).expanduser()
    if path.suffix.lower() not in _SUFFIXES:
        raise InvalidOption(
            f"a flame graph is saved as folded stacks, which speedscope or flamegraph.pl draws: "
            f"end its name in {' or '.join(_SUFFIXES)}, not as in {path.name!r}"
        )
    if path.is_dir() or not path.parent.is_dir():
        raise InvalidOption(f"cannot write {path}: name a file, in a folder that exists")
    return path


def profiles(
    results: "str | os.PathLike[str] | pd.DataFrame | Iterable[Record]",
    *,
    where: Mapping[str, Setting] | None = None,
) -> Profiles:
    """The profile of each point that has one, in a frame from `bench` or in stored results.

    `where` takes a part of them, as in {"operation": "verify"}. Raises InvalidResults if there is
    none, or one is damaged.
    """
    from pqoffline.records.frames import records_in  # pandas is slow to import

    return profiles_of(select(records_in(results), where or {}))


def profiles_of(records: Sequence[Record]) -> Profiles:
    found = [record for record in records if "profile" in record.provenance]
    if not found:
        raise InvalidResults(
            "these results have no profile: measure on an emulated core with --profile, or "
            "profile=True, and keep the records of cycles"
        )
    return Profiles(map(Profile.of, map(_with_folder, short_names(found), found), found))


def _with_folder(name: str, record: Record) -> str:
    """A scheme from C may have a built-in one's name, so its folder is always given."""
    told = f"implementation={record.implementation}"
    return name if "folder_digest" not in record.provenance or told in name else f"{name} {told}"
