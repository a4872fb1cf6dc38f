"""Costs and their ratios, round by round."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pqoffline.records.record import InvalidResults, Record
from pqoffline.records.units import format_value

MIN_CPU_SHARE = 0.9


@dataclass(frozen=True)
class Estimate:
    """A median, and the quartiles around it."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, values: ArrayLike) -> "Estimate":
        return cls(*map(float, np.quantile(np.asarray(values, dtype=float), [0.5, 0.25, 0.75])))


def median_time(nanoseconds: ArrayLike) -> str:
    """Of the rounds, with its unit."""
    return format_value(Estimate.of(nanoseconds).value, "time_ns")


def round_costs(*records: Record) -> NDArray[np.float64]:
    """For each round, the mean sample of each record, added up over the records.

    A mean within a round counts retries and key changes, which a median of single calls would
    drop. The median over rounds, which callers then take, drops interruptions of the process.
    Records of one run can be divided round by round, which cancels drift in the machine's speed.
    """
    by_record = [_round_means(record) for record in records]
    if len({len(means) for means in by_record}) != 1:
        raise InvalidResults("these timings are not from one run: measure them together")
    return np.asarray(np.sum(by_record, axis=0), dtype=np.float64)


def load_warning(records: Iterable[Record]) -> str | None:
    """Wall times grow when other work takes the core, and long operations grow the most."""
    for record in records:
        share = record.provenance.get("cpu_share")
        if isinstance(share, float) and share < MIN_CPU_SHARE:
            return (
                f"The machine was busy: timing had a core for only {share:.0%} of the run, which "
                "inflates the slower operations. Measure again on idle cores."
            )
    return None


def _round_means(record: Record) -> list[float]:
    what = f"{record.operation} of {record.scheme}"
    if record.error is not None:
        raise InvalidResults(f"{what} was not measured: {record.error}")
    rounds = record.provenance.get("rounds", 1)
    if type(rounds) is not int or not 1 <= rounds <= len(record.samples):
        raise InvalidResults(f"{what} has {len(record.samples)} samples in {rounds!r} rounds")
    means = [float(part.mean()) for part in np.array_split(np.array(record.samples), rounds)]
    if min(means) <= 0:
        raise InvalidResults(f"{what} has a cost of zero or less: measure again")
    return means
