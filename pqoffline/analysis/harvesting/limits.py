"""The ranges of the simulator's inputs."""

import math
from numbers import Real

import numpy as np

from pqoffline.errors import InvalidOption

DAY_SECONDS = 86_400.0
MAX_STEPS, MAX_REQUESTS, MAX_COUPONS = 10_000_000, 1_000_000, 1_000_000


def check(name: str, value: object, least: float = 0, most: float = math.inf) -> None:
    if not (isinstance(value, Real) and math.isfinite(value) and least <= float(value) <= most):
        span = f"of {least:,} or more" if math.isinf(most) else f"from {least:,} to {most:,}"
        raise InvalidOption(f"{name} must be a number {span}, not {value!r}")


def check_positive(name: str, value: object) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise InvalidOption(f"{name} must be a number above 0, not {value!r}")


def generator(seed: int, stream: int) -> np.random.Generator:
    """One seed gives each use its own stream."""
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InvalidOption(f"seed must be a whole number, 0 or more, not {seed!r}")
    return np.random.default_rng([seed, stream])
