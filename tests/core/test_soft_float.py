"""The emulated doubles against the CPU's, bit for bit."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pqoffline._core._native import lib
from tests.core.probes import pointer

SMALLEST_NORMAL = 2.0**-1022
COUNT = 520_000  # each operation gets over a million inputs in its domain


def soft(op, a, b=None):
    a = np.ascontiguousarray(a).view(np.uint64)
    b = a if b is None else np.ascontiguousarray(b).view(np.uint64)
    out = np.empty_like(a)
    lib.pqo_probe_soft_float(pointer(out), op.encode(), pointer(a), pointer(b), len(a))
    return out


def flushed(values):
    """The bits of IEEE results, with each subnormal replaced by a zero of its sign."""
    tiny = np.abs(values) < SMALLEST_NORMAL
    return np.where(tiny, np.copysign(0.0, values), values).view(np.uint64)


def doubles(rng, exponents):
    """Runs of ones and zeros in the significands provoke ties, carries and cancellation."""
    size = len(exponents)
    fraction = rng.integers(0, 2**52, size)
    run = (2 ** rng.integers(0, 53, size) - 1) ^ (2 ** rng.integers(0, 53, size) - 1)
    choices = [fraction, fraction | run, fraction & ~run, run, run ^ (2**52 - 1)]
    fraction = np.choose(rng.integers(0, len(choices), size), choices)
    exponents = np.where(rng.random(size) < 0.02, 0, np.clip(exponents, 0, 2045))
    bits = np.where(exponents == 0, 0, exponents << 52 | fraction)
    return bits.view(np.float64) * rng.choice([-1.0, 1.0], size)


@pytest.mark.parametrize("exponents", [(1, 60), (1, 2045)], ids=["near underflow", "anywhere"])
@pytest.mark.parametrize("gap", [2, 70, 2000])
def test_add(exponents, gap):
    rng = np.random.default_rng(gap)
    first = rng.integers(*exponents, COUNT)
    a, b = doubles(rng, first), doubles(rng, first + rng.integers(-gap, gap + 1, COUNT))
    assert np.array_equal(soft("+", a, b), flushed(a + b))
    assert np.array_equal(soft("+", a, -a), flushed(a - a))


@pytest.mark.parametrize("results", [(-3, 3), (-900, 2040)], ids=["near underflow", "anywhere"])
def test_multiply_and_divide(results):
    rng = np.random.default_rng(1)
    first, result = rng.integers(1, 1023, COUNT), rng.integers(*results, COUNT)
    a, b = doubles(rng, first), doubles(rng, result + 1023 - first)
    assert np.array_equal(soft("*", a, b), flushed(a * b))
    b = doubles(rng, first + 1023 - result)
    a, b = a[b != 0], b[b != 0]
    assert np.array_equal(soft("/", a, b), flushed(a / b))


def test_products_that_round_up_to_the_smallest_normal_number_survive():
    """Flushing before rounding, as Falcon's reference does, would give zero for many of these."""
    a = np.cos(np.pi * np.arange(1, 512) / 1024)
    steps = np.arange(-2, 3)[:, None]
    b = ((SMALLEST_NORMAL / a).view(np.int64) + steps).view(np.float64).ravel()
    a = np.tile(a, len(steps))
    exact = [Fraction(x) * Fraction(y) for x, y in zip(a, b, strict=True)]
    rounded_up = (np.array(exact) < Fraction(SMALLEST_NORMAL)) & (a * b == SMALLEST_NORMAL)
    assert rounded_up.sum() > 300
    assert np.array_equal(soft("*", a, b), flushed(a * b))
    assert np.array_equal(soft("*", -a, b), flushed(-a * b))


@pytest.mark.parametrize("exponents", [(0, 4), (1, 2045)])
def test_half_and_root(exponents):
    rng = np.random.default_rng(2)
    a = doubles(rng, rng.integers(*exponents, COUNT))
    assert np.array_equal(soft("h", a), flushed(a / 2))
    assert np.array_equal(soft("r", np.abs(a)), flushed(np.sqrt(np.abs(a))))


def test_quotients_and_roots_that_are_exact_or_nearly():
    """Here a digit that was estimated 1 short decides the rounding."""
    rng = np.random.default_rng(4)
    a, b = (np.abs(doubles(rng, rng.integers(900, 1100, COUNT))) for _ in range(2))
    a, b = a[a * b > 0], b[a * b > 0]
    for step in (-1, 0, 1):
        product, square = ((x.view(np.int64) + step).view(np.float64) for x in (a * b, a * a))
        assert np.array_equal(soft("/", product, b), flushed(product / b))
        assert np.array_equal(soft("r", square), flushed(np.sqrt(square)))


def test_from_int():
    rng = np.random.default_rng(3)
    values = rng.integers(-(2**31), 2**31, COUNT) >> rng.integers(0, 32, COUNT)
    values[:2] = -(2**31), 2**31 - 1
    assert np.array_equal(soft("i", values), flushed(values.astype(np.float64)))


@given(st.floats(-127, 127, allow_subnormal=False), st.sampled_from([0, 1, 56]))
def test_to_fixed_is_the_floor(value, bits):
    values = np.array([value, -value, -0.0, float(round(value)), -1e-300])
    expected = [math.floor(Fraction(x) * 2**bits) for x in values]
    assert soft("f", values, np.full(len(values), bits)).view(np.int64).tolist() == expected
