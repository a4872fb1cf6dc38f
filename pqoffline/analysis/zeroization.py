"""Products just under 2^-1022 that Falcon's reference code makes zero, and IEEE-754 does not."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from pqoffline._core.doubles import record_fft, to_bits, to_double

SIGN = 1 << 63
HWANGS_SHORTFALL = 0.5
_ONE = 1 << 52
_SMALLEST_NORMAL = Fraction(1, 1 << 1022)


class Witness(NamedTuple):
    """A constant and a normal number, as bits, whose product flushing before rounding loses."""

    entry: int  # the constant's place in the reference's table
    a: int
    b: int
    shortfall: float  # of the exact product from 2^-1022, in units of 2^-1022 / 2^53

    @property
    def is_hwangs(self) -> bool:
        """Whether it would also round up with 53 bits, which is the condition in Hwang's paper."""
        return self.shortfall <= HWANGS_SHORTFALL


def exact_product(a: int, b: int) -> Fraction:
    """Its magnitude."""
    return abs(Fraction(to_double(a)) * Fraction(to_double(b)))


def flushing_first(a: int, b: int) -> int:
    """The reference's way: what is below the normal range is zero, and the rest is rounded."""
    exact = exact_product(a, b)
    return (a ^ b) & SIGN | (0 if exact < _SMALLEST_NORMAL else to_bits(float(exact)))


def hardware(a: int, b: int) -> int:
    """IEEE's product, and then a zero in place of a subnormal number."""
    product = to_bits(to_double(a) * to_double(b))
    return product if product & ~SIGN >= _ONE else product & SIGN


def fft_constants() -> list[int]:
    """The reference's table, `fpr_gm_tab`, rebuilt from the constants of our own FFT.

    It has the real and imaginary parts of exp(i pi k / 1024), with k in bit-reversed order.
    """
    steps, forward_steps = record_fft(1024)
    factors = {
        abs(x) for op, *xs in steps[:forward_steps] if op == "*" for x in xs if type(x) is float
    }
    sines = [0.0, *sorted(factors), 1.0]  # of k pi / 1024, up to a right angle
    table = []
    for entry in range(1024):
        k = int(f"{entry:010b}"[::-1], 2)
        table += [math.copysign(sines[abs(512 - k)], 512 - k), sines[512 - abs(512 - k)]]
    return list(map(to_bits, table))


def witnesses() -> list[Witness]:
    """One for each entry of the table that has any."""
    return [found for entry, a in enumerate(fft_constants()) for found in _search(entry, a)]


def _search(entry: int, a: int) -> Iterator[Witness]:
    """Only the largest factor that keeps the product under 2^-1022 can come close enough."""
    if not 0 < abs(to_double(a)) < 1:
        return
    nearest = to_bits(math.ldexp(1, -1022) / abs(to_double(a)))
    b = next(b for b in (nearest, nearest - 1) if exact_product(a, b) < _SMALLEST_NORMAL)
    if flushing_first(a, b) != hardware(a, b):
        yield Witness(entry, a, b, float((1 - exact_product(a, b) / _SMALLEST_NORMAL) * 2**53))
