"""The NTRU solver's arithmetic against Python's integers, in each back end."""

import math
import random

import pytest

from pqoffline._core._native import ffi, lib

Q = 12289
BASE = 2**28
HALF = BASE // 2


def balanced(x, length):
    digits = []
    for _ in range(length):
        x, digit = divmod(x + HALF, BASE)
        digits.append(digit - HALF)
    assert x == 0
    return digits


def number(digits):
    return sum(digit * BASE**i for i, digit in enumerate(digits))


def test_dot_at_every_length(backend):
    rng = random.Random(1)
    for count in [*range(70), 511]:
        a, b = ([rng.randrange(-HALF, HALF) for _ in range(count + 1)] for _ in range(2))
        assert lib.pqo_probe_ntru_dot(a, b, count) == sum(a[i] * b[i] for i in range(count))
    assert lib.pqo_probe_ntru_dot([-HALF] * 511, [-HALF] * 511, 511) == 511 * HALF**2


@pytest.mark.parametrize("length", [8, 16, 128])
@pytest.mark.parametrize("modular", [False, True])
def test_combine_gives_the_same_digits(backend, length, modular):
    rng = random.Random(length)
    for rows in (
        [rng.randrange(-HALF, HALF) for _ in range(6)],
        [BASE, 0, -HALF, 0, -BASE, HALF - 1],
    ):
        x, y = ([rng.randrange(-4 * BASE, 4 * BASE) for _ in range(length)] for _ in range(2))
        m = [rng.randrange(-HALF, HALF) * modular for _ in range(length)]
        outputs = ffi.new("int32_t[]", x), ffi.new("int32_t[]", y)
        lib.pqo_probe_ntru_combine(*outputs, m if modular else ffi.NULL, length, rows)
        for output, (a, b, c) in zip(outputs, (rows[:3], rows[3:]), strict=True):
            sums = [a * x[i] + b * y[i] + c * m[i] for i in range(length)] + [0]
            assert list(output) == [sums[i] // BASE + sums[i + 1] % BASE for i in range(length)]
            assert number(output) == (a * number(x) + b * number(y) + c * number(m)) // BASE


@pytest.mark.parametrize(("length", "precision"), [(7, 13), (8, 17), (120, 236), (235, 464)])
def test_the_integer_equation(backend, length, precision):
    rng, bits, padded = random.Random(length), 28 * length - 2, length // 8 * 8 + 8
    verdicts = set()
    for _ in range(30):
        f, g = (rng.getrandbits(rng.choice([bits, bits * 7 // 8])) | 1 for _ in range(2))
        fraction = ffi.new("int32_t[]", precision)
        operands = (ffi.new("int32_t[]", balanced(x, padded)) for x in (f, g))
        scratch = ffi.new("int32_t[]", 3 * padded)
        coprime = lib.pqo_probe_ntru_solve_integers(fraction, precision, *operands, length, scratch)
        assert coprime == (2**32 - 1 if math.gcd(f, g) == 1 else 0)
        verdicts.add(coprime)
        if coprime:
            one = BASE**precision
            error = number(fraction) - -Q * pow(g, -1, f) * one // f
            assert min(error % one, -error % one) <= 2**9
    assert len(verdicts) == 2


def test_reciprocals_have_56_bits():
    rng = random.Random(2)
    for bits in range(1, 65):
        least = 1 << (bits - 1)
        for x in (least, 2 * least - 1, *(rng.randrange(least, 2 * least) for _ in range(100))):
            exact = 2 ** (bits + 61) // x
            assert abs(lib.pqo_probe_fixed_invert(x, bits + 61) - exact) <= exact >> 56
