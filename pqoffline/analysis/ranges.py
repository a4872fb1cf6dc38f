"""Bounds on every value in the FFT, from the operations that its own code records.

Rounding is monotonic, so bounds go through the host's doubles as the values do.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from pqoffline._core.doubles import Step, record_fft
from pqoffline.errors import InvalidOption

LARGEST_INPUT = 2.0**15

# Hwang's rule for a sum takes the spacing at the larger lower bound, which a value just under a
# power of two halves. It is here only to compare with his figures.
Rule: TypeAlias = Literal["sound", "paper"]


class Bounds(NamedTuple):
    """A value is zero, or has a magnitude from `least` to `most`. It is a multiple of 2^grain."""

    least: float
    most: float
    grain: int


class Layer(NamedTuple):
    direction: Literal["forward", "inverse"]
    number: int  # from 1. The inverse's last is its scaling.
    least: float
    most: float


def fft_layers(degree: int, rule: Rule = "sound") -> list[Layer]:
    """For the transform of integers up to 2^15 in magnitude, and the inverse of its output."""
    steps, forward_steps = record_fft(degree)
    bounds = propagate(steps, rule)
    count = degree.bit_length() - 2
    size = (forward_steps - degree) // count  # the inputs come first, and every layer is as long
    layers = []
    for index, start in enumerate(range(degree, len(steps), size)):
        least, most, _ = zip(*bounds[start : start + size], strict=True)
        is_forward = start < forward_steps
        number = index + 1 if is_forward else index + 1 - count
        layers.append(Layer("forward" if is_forward else "inverse", number, min(least), max(most)))
    return layers


def propagate(steps: Sequence[Step], rule: Rule = "sound") -> list[Bounds]:
    """The bounds of each step's result. They hold as long as none is below the normal range."""
    bounds: list[Bounds] = []
    for op, *operands in steps:
        if op == "i":
            bounds.append(Bounds(1.0, LARGEST_INPUT, 0))
            continue
        a, b = (bounds[each] if isinstance(each, int) else _exactly(each) for each in operands)
        if op == "*":
            result = Bounds(a.least * b.least, a.most * b.most, a.grain + b.grain)
        elif op in "+-":
            result = _sum(a, b, rule)
        else:
            raise InvalidOption(f"the range analysis does not know the operation {op!r}")
        bounds.append(_tightened(result) if rule == "sound" else result)
    return bounds


def _exactly(constant: float) -> Bounds:
    numerator, denominator = abs(constant).as_integer_ratio()
    grain = (numerator & -numerator).bit_length() - denominator.bit_length()
    return Bounds(abs(constant), abs(constant), grain)


def _exponent(value: float) -> int:
    return math.frexp(value)[1] - 1 if value else -1074


def _sum(a: Bounds, b: Bounds, rule: Rule) -> Bounds:
    # Two values can nearly cancel only if both are at least half the larger lower bound, and then
    # both are multiples of the spacing of doubles there.
    spacing = math.ldexp(1, _exponent(max(a.least, b.least)) - (53 if rule == "sound" else 52))
    gap = max(a.least - b.most, b.least - a.most)
    least = min(a.least, b.least, gap if gap > 0 else spacing)
    return Bounds(least, a.most + b.most, min(a.grain, b.grain))


def _tightened(bounds: Bounds) -> Bounds:
    """A grain is a lower bound, and a lower bound has a grain."""
    least = max(bounds.least, math.ldexp(1, bounds.grain))
    return Bounds(least, bounds.most, max(bounds.grain, _exponent(least) - 52))
