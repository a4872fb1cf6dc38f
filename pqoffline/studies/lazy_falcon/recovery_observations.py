"""What the leakage and key-recovery experiments say."""

import math
from dataclasses import dataclass
from statistics import fmean

from pqoffline.records.estimates import interval_of
from pqoffline.records.record import InvalidResults, Record
from pqoffline.studies.claims import Observation
from pqoffline.studies.lazy_falcon.contenders import BUDGET, FALCON, LAZY, SIGMA
from pqoffline.studies.lazy_falcon.recovery import OPERATION
from pqoffline.studies.results import Results, setting

LEAST_CORRELATION = 0.01  # a smaller one is lost in the noise of any run


@dataclass(frozen=True)
class Series:
    """One setting's records of one metric, in order of their number of signatures."""

    label: str
    records: list[Record]

    @property
    def counts(self) -> list[float]:
        return [setting(record, "signatures") for record in self.records]


def has_recovery(results: Results) -> bool:
    return bool(results.select(operation=OPERATION))


def recovery_series(results: Results, metric: str) -> list[Series]:
    """Lazy Falcon's settings in the order of the run, and then the control."""
    by_label: dict[str, list[Record]] = {}
    records = results.select(operation=OPERATION, metric=metric)
    for record in sorted(records, key=lambda record: setting(record, "signatures")):
        by_label.setdefault(_label(record), []).append(record)
    return [Series(label, each) for label, each in by_label.items()]


def _label(record: Record) -> str:
    if record.scheme == FALCON:
        return "Falcon (control)"
    wrapped = " in 8 bits" if record.parameters.get("int8") else ""
    return f"sigma = {setting(record, 'sigma'):g}{wrapped}"


def recovery_words(results: Results) -> str:
    """For each setting, how many keys had fallen when its last key stopped signing."""
    ends = [
        f"{series.label}, {sum(last.samples):g} of {len(last.samples)} by {series.counts[-1]:,}"
        for series in recovery_series(results, "recovered")
        for last in series.records[-1:]
    ]
    if not ends:
        return "Key recovery was not run."
    return f"Keys recovered, by number of signatures: {'; '.join(ends)}."


def signatures_to_leak(results: Results) -> Observation:
    """The number of signatures, h, at which their mean power is half secret and half noise.

    The noise's variance falls as 1 / k, so k signatures give a squared correlation of k / (k + h).
    This solves that for h at the measured count that is nearest to the budget.
    """
    series = results.some(scheme=LAZY, operation="leakage", sigma=SIGMA)
    lazy = min(series, key=lambda record: abs(math.log(setting(record, "signatures") / BUDGET)))
    count = setting(lazy, "signatures")
    control = results.one(scheme=FALCON, operation="leakage", signatures=count)
    keys = len(lazy.samples)
    if keys < 2 or keys != len(control.samples):
        raise InvalidResults("leakage needs two or more keys, the same for the control")
    ours, base = fmean(lazy.samples), fmean(control.samples)
    excess = ours - base
    by_key = [x - y for x, y in zip(lazy.samples, control.samples, strict=True)]
    least, most = interval_of(lazy.with_samples(by_key), "mean") or (excess, excess)

    def signatures(correlation: float) -> float:
        return count * (min(max(correlation, LEAST_CORRELATION), 1) ** -2 - 1)

    remark = (
        f"After {count:,} signatures the mean correlation over {keys} keys is {ours:z.2f}, and "
        f"Falcon's is {base:z.2f}. "
        + (
            "That is no leak that we can see, so ours is a lower bound. "
            * (excess < LEAST_CORRELATION)
        )
        + recovery_words(results)
    )
    return Observation(
        signatures(excess), remark=remark, interval=(signatures(most), signatures(least))
    )
