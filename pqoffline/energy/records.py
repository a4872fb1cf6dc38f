"""From a trace and what ran in it to phases, the idle draw and `energy_joules` records."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from pqoffline.energy import phases as cutting
from pqoffline.energy.phases import Phase, as_window
from pqoffline.energy.trace import InvalidTrace, Trace, UnusableTrace
from pqoffline.errors import InvalidOption
from pqoffline.records.operations import operation_named
from pqoffline.records.record import Record, Setting

METRIC = "energy_joules"
IDLE = "idle"  # a pulse or a window of this name gives the idle draw, and no record


class Run(BaseModel):
    """What ran while a trace was taken. It is stored with the trace."""

    model_config = ConfigDict(frozen=True)

    scheme: str = "unknown"
    options: dict[str, Setting] = {}
    implementation: str = "unknown"
    target: str = "unknown"
    message_bytes: int | None = None
    pulses: tuple[str, ...] = ("phase",)  # the names of the marker's pulses, repeated as needed
    seconds: tuple[float, ...] | None = None  # each pulse's length by the board's own counter
    windows: tuple[Phase, ...] = ()  # the phases, if the marker is not to be used
    idle: Phase | None = None  # by default, the time between the marker's pulses
    operations: tuple[str, ...] = ()  # the phases to report; by default, all
    provenance: dict[str, JsonValue] = {}


@dataclass(frozen=True)
class Recording:
    """A trace before it is judged, so that one which is rejected can still be kept."""

    trace: Trace
    run: Run

    def recut(
        self,
        phases: Sequence[str] = (),
        windows: Sequence[tuple[str, float, float]] = (),
        idle: tuple[float, float] | None = None,
        operations: Sequence[str] = (),
    ) -> Self:
        """The same trace with other names for its pulses, other windows or another selection."""
        if phases and windows:
            raise InvalidOption("--phase names the marker's pulses, and --window replaces them")
        changes: dict[str, object] = {}
        if phases or windows:
            changes = {"windows": tuple(as_window(*each) for each in windows), "operations": ()}
        if phases:
            changes["pulses"] = tuple(phases)
        if idle is not None and len(idle):
            changes["idle"] = as_window(IDLE, *idle)
        if operations:
            changes["operations"] = tuple(operations)
        return type(self)(self.trace, self.run.model_copy(update=changes))

    def save(self, path: Path) -> None:
        self.trace.save(path, self.run.model_dump(mode="json"))

    @classmethod
    def load(cls, path: Path) -> Self:
        trace, notes = Trace.load(path)
        try:
            return cls(trace, Run.model_validate(notes))
        except ValidationError as error:
            raise InvalidTrace(f"{path} is damaged: record or import the trace again") from error


def find_phases(recording: Recording, allow_lost: bool) -> tuple[list[Phase], int, float | None]:
    """The phases to report, how many were left out for missing samples, and the idle watts."""
    trace, run = recording.trace, recording.run
    damage = describe_damage(trace)
    if damage and not allow_lost:
        advice = "record it again, within the meter's range and without a USB hub"
        if trace.facts.get("empty_rows") and "rate" in trace.facts["layout"]:
            advice = "at a stated rate an empty row is a lost sample, so remove any that are not"
        raise UnusableTrace(
            f"the trace has {damage}: {advice}, or give --allow-lost to leave out the phases that "
            "they touch"
        )
    idle = [run.idle] if run.idle else []
    for window in (*run.windows, *idle):
        cutting.check_window(trace, window)
    phases = list(run.windows)
    if not phases:
        phases = cutting.cut_by_marker(trace, run.pulses)
        if run.seconds is not None:
            cutting.check_durations(trace, phases, run.seconds)
    marked = [phase for phase in phases if phase.name == IDLE]
    if not (phases := [phase for phase in phases if phase.name != IDLE]):
        raise InvalidOption(f"every phase is named {IDLE}: name one that does work")
    idle = idle or marked or ([] if run.windows else cutting.pauses(trace, phases))
    chosen = idle if run.idle or run.windows else []  # pulses and pauses cannot overlap
    if any(p.start < quiet.end and quiet.start < p.end for quiet in chosen for p in phases):
        raise InvalidOption("the idle window overlaps a phase: give it a time when none runs")
    names = list(dict.fromkeys(phase.name for phase in phases))
    check_operations(run.operations, names)

    wanted = [phase for phase in phases if phase.name in (run.operations or names)]
    whole = [phase for phase in wanted if not math.isnan(trace.joules(phase.start, phase.end))]
    if gone := {phase.name for phase in wanted} - {phase.name for phase in whole}:
        raise UnusableTrace(
            f"every run of {', '.join(sorted(gone))} misses samples: record the trace again, or "
            "report the other phases with --operation"
        )
    return whole, len(wanted) - len(whole), cutting.mean_watts(trace, idle)


def check_operations(wanted: tuple[str, ...], names: list[str]) -> None:
    for name in wanted:
        if name not in names:
            raise InvalidOption(
                f"there is no phase {name!r}: choose from {', '.join(dict.fromkeys(names))}"
            )


def describe_damage(trace: Trace) -> str:
    """Empty for a whole trace."""
    counts = {kind: trace.facts.get(f"{kind}_samples") for kind in ("lost", "impossible")}
    parts = [f"{count:,} {kind}" for kind, count in counts.items() if count]
    return f"{' and '.join(parts)} samples" if parts else ""


def energy_records(
    recording: Recording, phases: list[Phase], idle_watts: float | None
) -> list[Record]:
    """For each operation, its gross energy and, if the idle draw is known, its net energy."""
    trace, run = recording.trace, recording.run
    records = []
    for name in dict.fromkeys([each.name for each in run.windows] or run.pulses):
        if not (own := [phase for phase in phases if phase.name == name]):
            continue
        seconds = [phase.end - phase.start for phase in own]
        energies = {"gross": [trace.joules(phase.start, phase.end) for phase in own]}
        if min(energies["gross"]) <= 0:
            raise UnusableTrace(
                f"{name} draws no power in the trace: check that the board's supply passes "
                "through the meter or the shunt, and in which direction"
            )
        if idle_watts is not None:
            pairs = zip(energies["gross"], seconds, strict=True)
            energies["net"] = [joules - idle_watts * length for joules, length in pairs]
        is_known = run.message_bytes is not None and operation_named(name).has_message
        workload = {"message_bytes": run.message_bytes} if is_known else {}
        facts = {"trace": trace.facts, "idle_watts": idle_watts, "seconds": seconds}
        records += [
            Record.of(
                samples,
                scheme=run.scheme,
                options=run.options,
                parameters={**workload, "energy": kind},
                implementation=run.implementation,
                target=run.target,
                operation=name,
                metric=METRIC,
                basis=trace.basis,
                provenance={**run.provenance, **facts},
            )
            for kind, samples in energies.items()
        ]
    return records
