"""One run of one study: its records, and how to find one of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from pqoffline.records.ratios import load_warning
from pqoffline.records.record import InvalidResults, Record, Setting, read_records
from pqoffline.records.units import format_settings
from pqoffline.schemes import Scheme, registry


@dataclass(frozen=True)
class Results:
    records: Sequence[Record]

    @classmethod
    def of_run(cls, study: str, records: Sequence[Record], quick: bool) -> Self:
        """Mark fresh records, so that `stored` can tell a whole run from part of one."""
        mark: dict[str, str | int] = {"study": study, "quick": quick, "records": len(records)}
        return cls([record.with_provenance(mark) for record in records])

    @classmethod
    def stored(cls, study: str, path: Path) -> Self:
        everything = read_records(path)
        records = [r for r in everything if r.provenance.get("study") == study]
        if not records and any("sweep" in r.provenance for r in everything):
            raise InvalidResults(
                f"{path} is from `pqoffline sweep`, whose results may be partial or pieced "
                "together from several runs, so no claim is judged on them: draw them with "
                "`pqoffline plot`, or measure with `pqoffline reproduce`"
            )
        if not records:
            raise InvalidResults(
                f"{path} holds no run of {study}: name what `pqoffline reproduce` wrote"
            )
        if len({record.identity for record in records}) < len(records):
            raise InvalidResults(f"{path} has a point twice: keep one run of {study} in a file")
        for record in records:
            if (written := record.provenance.get("records")) != len(records):
                raise InvalidResults(
                    f"{path} has {len(records)} records of {study}, and the run wrote "
                    f"{written!r}: restore the file or measure again"
                )
            if record.error is not None:
                raise InvalidResults(f"{path} has a failed point, {record.identity}: measure again")
        return cls(records)

    def select(self, **wanted: Setting) -> list[Record]:
        """The records whose fields, options and parameters have the wanted values.

        An option comes before a field, since `format` is both.
        """
        items, candidates = wanted.items(), self._settings.get(wanted.get("operation"), [])
        return [record for record, settings in candidates if items <= settings.items()]

    @cached_property
    def _settings(self) -> dict[object, list[tuple[Record, dict[str, object]]]]:
        """Each record with its settings, by operation. None has them all."""
        every = [(x, {**x.parameters, **vars(x), **x.options}) for x in self.records]
        found: dict[object, list[tuple[Record, dict[str, object]]]] = {}
        for record, settings in every:
            found.setdefault(settings["operation"], []).append((record, settings))
        return found | {None: every}

    def some(self, **wanted: Setting) -> list[Record]:
        if found := self.select(**wanted):
            return found
        raise InvalidResults(
            f"the results have no record with {format_settings(wanted)}: measure again"
        )

    def one(self, **wanted: Setting) -> Record:
        first, *others = self.some(**wanted)
        if others:
            raise InvalidResults(f"the results have several records with {format_settings(wanted)}")
        return first

    @property
    def quick(self) -> bool:
        return any(record.provenance.get("quick") is True for record in self.records)

    @property
    def caveats(self) -> list[str]:
        """Reasons not to quote this run's numbers."""
        few = "This is a quick run, with few samples. Take a full run before quoting its numbers."
        return [text for text in (few if self.quick else None, load_warning(self.records)) if text]

    @property
    def machine(self) -> dict[str, object]:
        """The provenance of the run's host timings, or else of whatever else the host made."""
        timed = self.select(basis="measured", metric="time_ns")
        made = [r for r in (*timed, *self.records) if r.basis != "quoted"]
        return next((dict(r.provenance) for r in made if "board" not in r.provenance), {})

    @property
    def devices(self) -> dict[str, dict[str, object]]:
        """How and when the firmware of each device was built and run, by the device's name.

        In a stored run, the commit and the date can be later than the host's.
        """
        chip = ("cpu", "clock_hz", "wait_states", "cycle_model", "fast_ram_bytes")
        facts = (*chip, "compiler", "flags", "commit", "date")
        return {
            record.target: {k: record.provenance[k] for k in facts if k in record.provenance}
            for record in self.records
            if "board" in record.provenance
        }


def scheme_of(record: Record) -> Scheme:
    return registry.scheme(record.scheme, **record.options)


def setting(record: Record, name: str) -> float:
    """A numeric option or parameter."""
    value = {**record.options, **record.parameters}.get(name)
    if not isinstance(value, int | float) or isinstance(value, bool):
        raise InvalidResults(f"{record.operation} of {record.scheme} has no numeric {name}")
    return value


def by_setting(records: Iterable[Record], name: str) -> dict[float, Record]:
    """A series of records, by the rising value of a numeric option or parameter.

    Of several with one value, the last stands.
    """
    found = {setting(record, name): record for record in records}
    return dict(sorted(found.items()))
