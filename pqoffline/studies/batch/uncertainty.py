"""How far a ratio of two timings on this machine may be off.

The allowances are judgement from a few runs. They only widen an interval, and a full run on an idle
machine uses none of them.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from pqoffline.records.estimates import median_interval
from pqoffline.records.ratios import load_warning
from pqoffline.studies.results import Results
from pqoffline.studies.verdicts import HOST_ERROR, Observation

# In place of HOST_ERROR on a busy machine, whose state all the rounds of one run share. A quick
# run on a busy machine has had a gain 38% below that of a full run on an idle one.
BUSY_DRIFT = 0.5
# Rounds too few for an interval cannot show their own scatter. On an idle virtual machine, single
# rounds were off by up to these shares: a gain, a median latency, and the time of a huge batch.
SCATTER, LATENCY_SCATTER, GROWTH_SCATTER = 0.15, 0.7, 2.0


def unseen_factor(rounds: ArrayLike, scatter: float) -> float:
    """By which the median of too few rounds may be off, up or down."""
    return 1 if median_interval(rounds) else 1 + scatter / math.sqrt(np.size(rounds))


def timed(
    results: Results, rounds: ArrayLike, remark: str = "", scatter: float = SCATTER
) -> Observation:
    drift = BUSY_DRIFT if load_warning(results.records) else HOST_ERROR
    seen = Observation.of_rounds(rounds, remark)
    (low, high), factor = seen.bounds, unseen_factor(rounds, scatter)
    return replace(seen, interval=(low / factor, high * factor), error=drift)


def worst(observations: Iterable[Observation], remark: str) -> Observation:
    """The largest of several values, whose interval ends at the largest of their ends."""
    each = list(observations)
    lows, highs = zip(*(one.bounds for one in each), strict=True)
    largest = max(each, key=lambda one: one.value)
    return replace(largest, interval=(max(lows), max(highs)), error=0, remark=remark)
