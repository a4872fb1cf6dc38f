import numpy as np
import pytest

import pqoffline as pq
from pqoffline.analysis.leakage import correlations, slot_power

COUNTS = [1, 4, 16, 64, 256]


@pytest.fixture(scope="module")
def keys():
    return [pq.scheme("falcon-512").generate(seed=bytes([i]) * 32).to_bytes() for i in range(12)]


def test_slots_are_the_roots_of_x_to_the_n_plus_one():
    polynomial = np.random.default_rng(0).integers(-9, 10, 16)
    roots = np.exp(1j * np.pi * np.arange(1, 16, 2) / 16)
    assert slot_power(polynomial) == pytest.approx(abs(np.polyval(polynomial[::-1], roots)) ** 2)


# The rows come from an independent numpy model of the scheme, over 6 other keys.
@pytest.mark.parametrize(
    ("sigma", "expected"), [(0, [0.64, 0.88, 0.96, 0.99, 1]), (215, [0.52, 0.75, 0.91, 0.97, 0.99])]
)
def test_lazy_falcon_leaks_at_the_known_rate(keys, sigma, expected):
    scheme = pq.scheme("lazy-falcon-512", sigma=sigma, budget=256)
    found = np.mean([correlations(scheme, key, COUNTS) for key in keys], axis=0)
    assert all(abs(found - expected) < [0.17, 0.12, 0.07, 0.03, 0.015])


def test_falcon_does_not_leak(keys):
    # One correlation has a deviation of 1/16, so this mean has 0.009. An absolute value gives 0.05.
    found = [correlations(pq.scheme("falcon-512"), key, [1, 64]) for key in keys * 4]
    assert all(abs(np.mean(found, axis=0)) < 0.042)
