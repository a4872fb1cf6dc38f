"""The experiment `security-estimates`: bits against sigma, bound, budget and the number of keys."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.special import ndtr

from pqoffline.analysis.reshaping import measured_narrowing, observe_key
from pqoffline.records.provenance import host_provenance
from pqoffline.records.record import Record, Setting
from pqoffline.schemes import scheme
from pqoffline.schemes.estimator import (
    MAX_SIGNATURES,
    SHORT_TERM_KEYS,
    forgery_cost,
    key_recovery_cost,
)
from pqoffline.schemes.estimator.hints import narrowing
from pqoffline.schemes.falcon import Falcon
from pqoffline.schemes.lazy_falcon import LazyFalcon
from pqoffline.studies.lazy_falcon.contenders import BUDGET, DEGREE, SIGMA
from pqoffline.studies.lazy_falcon.measurements import modelled
from pqoffline.sweeps import Parameters, SampleCount
from pqoffline.targets.host.target import host_record
from pqoffline.targets.progress import show_progress

DEGREES = (512, 1024)
# 74 is the deviation of the authors' 8-bit noise. Above 215 the released bound cuts the norms off.
SIGMAS = (0, 50, 74, 100, 125, 150, 180, SIGMA)
BUDGETS = (1, 2, 4, 8, 16, 32, MAX_SIGNATURES)
CHECKED_SIGMAS = (0, 74, SIGMA)
LOG_KEYS = (0, 8, 16, 32, 64)
BOUND_FACTORS = (1, 1.5, 2, 2.5, 3, 3.5, 4)  # of Falcon's squared bound
MARGINS = (1, 2, 4)  # standard deviations from the mean squared norm to a fitted bound
LOG_SHORT_TERM_KEYS = SHORT_TERM_KEYS.bit_length() - 1


class Estimates(Parameters):
    keys: Annotated[SampleCount, Field(ge=3)] = 48


def security_estimates(parameters: Estimates) -> Iterator[Record]:
    for degree in DEGREES:
        yield from _against_bound(degree)
        yield from _against_hints(degree)
        yield from _on_real_keys(degree, parameters.keys)


def _against_bound(degree: int) -> Iterator[Record]:
    falcon = Falcon(f"falcon-{degree}", {}).squared_bound
    for factor in BOUND_FACTORS:
        bits = forgery_cost(degree, factor * falcon).bits
        yield _modelled(degree, "scaled_bound", "forgery_bits", bits, factor=factor)


def _against_hints(degree: int) -> Iterator[Record]:
    yield _modelled(degree, "no_hints", "recovery_bits", key_recovery_cost(degree).bits)
    for sigma in SIGMAS:
        for budget in BUDGETS:
            varied = sigma in CHECKED_SIGMAS and budget == BUDGET
            for log_keys in LOG_KEYS if varied else [LOG_SHORT_TERM_KEYS]:
                bits = key_recovery_cost(degree, sigma, budget, 2**log_keys).bits
                point = {"sigma": sigma, "budget": budget, "log2_keys": log_keys}
                yield _modelled(degree, "hints", "recovery_bits", bits, **point)

    forgery = forgery_cost(degree, LazyFalcon(f"lazy-falcon-{degree}", {}).squared_bound).bits

    def costs_bits(budget: int) -> bool:
        return key_recovery_cost(degree, SIGMA, budget, SHORT_TERM_KEYS).bits < forgery

    largest = bisect_left(range(1, MAX_SIGNATURES + 1), True, key=costs_bits)
    yield _modelled(degree, "free_budget", "largest_budget", largest)


def _on_real_keys(degree: int, keys: int) -> Iterator[Record]:
    """A sample is one key. Every sigma signs with the same keys."""
    encoded = [scheme(f"falcon-{degree}").generate().to_bytes() for _ in range(keys)]
    provenance = host_provenance()
    for sigma in show_progress(SIGMAS, f"Security estimates, n = {degree}"):
        each = scheme(f"lazy-falcon-{degree}", sigma=sigma, budget=MAX_SIGNATURES)
        observed = [observe_key(each, key, MAX_SIGNATURES) for key in encoded]
        norms = np.array([np.sum(signatures**2, axis=(1, 2)) for _, signatures in observed])
        yield from _fitted_bounds(degree, sigma, norms)
        if degree != DEGREE or sigma not in CHECKED_SIGMAS:
            continue
        for count in BUDGETS:
            samples = [round(measured_narrowing(row, s[:count], sigma), 4) for row, s in observed]
            workload: dict[str, Setting] = {"signatures": count}
            yield host_record(each, workload, "reshaping", "narrowing", samples, provenance)
            model = narrowing(degree, sigma, count)
            yield _modelled(degree, "reshaping", "narrowing", model, sigma=sigma, budget=count)


def _fitted_bounds(degree: int, sigma: int, norms: NDArray[np.float64]) -> Iterator[Record]:
    """`norms` has a row of squared norms for each key, which are taken as normal."""
    for margin in MARGINS:
        bound = round(norms.mean() + margin * norms.std())
        accepted = ndtr((bound - norms.mean(axis=1)) / norms.std(axis=1, ddof=1))
        values = {
            "forgery_bits": forgery_cost(degree, bound).bits,
            "tokens": float(np.mean(1 / accepted)),
        }
        for metric, value in values.items():
            yield _modelled(degree, "fitted_bound", metric, value, sigma=sigma, squared_bound=bound)


def _modelled(degree: int, operation: str, metric: str, value: float, **point: float) -> Record:
    return modelled(f"lazy-falcon-{degree}", operation, metric, value, **point)
