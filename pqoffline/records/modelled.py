"""The error of the cycle model that made a record. A core's description is its source."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pqoffline.records.record import Record


class ModelError(NamedTuple):
    mean: float  # in percent
    worst: float
    checked_on: str  # the published figures that those are against


def model_error(record: Record) -> ModelError | None:
    match record.provenance.get("model_error_percent"):
        case {"mean": int(mean) | float(mean), "worst": int(worst) | float(worst), "on": str(on)}:
            return ModelError(mean, worst, on)
    return None


def model_version(record: Record) -> int | None:
    """The version of the cycle model behind modelled cycles. Those that name none had the first."""
    if record.basis != "modelled" or not record.metric.endswith("cycles"):
        return None
    version = record.provenance.get("cycle_model")
    return version if isinstance(version, int) else 1


def version_notes(records: Sequence[Record]) -> Iterator[str]:
    """A warning for each target whose cycles come from several versions of its model."""
    versions: dict[str, set[int]] = {}
    for record in records:
        if (version := model_version(record)) is not None:
            versions.setdefault(record.target, set()).add(version)
    for target, found in versions.items():
        if len(found) > 1:
            yield (
                f"Cycles on {target} come from versions {' and '.join(map(str, sorted(found)))} "
                "of the cycle model, which price the same code differently: measure the older "
                "ones again."
            )


def model_notes(records: Sequence[Record]) -> Iterator[str]:
    modelled = (r for r in records if r.basis == "modelled" and r.metric.endswith("cycles"))
    for target, error in dict.fromkeys((r.target, model_error(r)) for r in modelled):
        if error is None:
            yield f"Cycles on {target} are modelled, with an error that their records omit."
        else:
            mean, worst, checked_on = error
            yield (
                f"Cycles on {target} are modelled, with an error on {checked_on} of {mean:g}% on "
                f"average and {worst:g}% at worst."
            )
    yield from version_notes(records)
