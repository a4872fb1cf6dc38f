"""The witnesses of flushing before rounding, and the range analysis of the FFT."""

import math
import operator

import numpy as np
import pytest

from pqoffline._core.doubles import Step, record_fft, soft_multiply, to_bits
from pqoffline.analysis import zeroization
from pqoffline.analysis.ranges import fft_layers, propagate

SMALLEST_NORMAL = 1 << 52


@pytest.fixture(scope="module")
def found():
    return zeroization.witnesses()


def test_the_published_counts_and_witnesses(found):
    hwangs = [each for each in found if each.is_hwangs]
    assert (len(found), len(hwangs), sum(each.entry < 1024 for each in hwangs)) == (1392, 692, 356)
    assert {
        (4, 0x3FE6A09E667F3BCD, 0x0016A09E667F3BCC, True),
        (6, 0xBFE6A09E667F3BCD, 0x0016A09E667F3BCC, True),
        (32, 0x3FEFD88DA3D12526, 0x001013D19C61D971, True),
        (9, 0x3FD87DE2A6AEA963, 0x0024E7AE9144F0FB, False),
        (33, 0x3FB917A6BC29B42C, 0x0044679380E538DD, False),
    } <= {(*each[:3], each.is_hwangs) for each in found}


def test_our_multiplication_is_right_on_every_witness(found):
    _, a, b, _ = zip(*found, strict=True)
    signs = [each & zeroization.SIGN for each in a]
    assert list(map(zeroization.flushing_first, a, b)) == signs
    assert soft_multiply(a, b) == [sign | SMALLEST_NORMAL for sign in signs]


def test_the_model_is_ieee_elsewhere():
    for a, b in np.random.default_rng(0).uniform(-4, 4, (500, 2)) * [1, 1e-300]:
        assert zeroization.flushing_first(to_bits(a), to_bits(b)) == to_bits(a * b)


@pytest.mark.parametrize(
    ("degree", "least", "most"), [(512, -424, 32169885.551053844), (1024, -477, 76126785.21372473)]
)
def test_the_papers_rule_gives_its_artifacts_bounds(degree, least, most):
    last = [each for each in fft_layers(degree, "paper") if each.direction == "forward"][-1]
    assert (last.least, last.most) == (2.0**least, most)


def replay(steps, inputs):
    values, inputs = [], iter(inputs)
    for op, *operands in steps:
        a, b = (values[each] if isinstance(each, int) else each for each in operands)
        function = {"+": operator.add, "-": operator.sub, "*": operator.mul}.get(op)
        values.append(function(a, b) if function else float(next(inputs)))
    return values


def test_the_recording_is_a_transform_and_its_inverse_within_the_bounds():
    steps, _ = record_fft(512)
    bounds, rng = propagate(steps), np.random.default_rng(0)
    for inputs in (rng.integers(-(2**15), 2**15, 512), np.full(512, 2**15), rng.random(512) < 0.01):
        values = replay(steps, inputs)
        assert values[-512:] == pytest.approx(2.0 * inputs, abs=1e-6)  # rounding takes twice each
        for value, (least, most, grain) in zip(values, bounds, strict=True):
            assert value == 0 or least <= abs(value) <= most
            assert math.fmod(value, math.ldexp(1, grain)) == 0


def test_only_our_rule_for_sums_is_sound():
    """2 less its predecessor is 2^-52."""
    under_two = math.nextafter(2, 0)
    steps = [Step("i", 0.0, 0.0), Step("*", 0, 2.0), Step("*", 0, under_two), Step("-", 1, 2)]
    assert replay(steps, [1])[-1] == 2.0**-52
    assert propagate(steps)[-1].least <= 2.0**-52 < propagate(steps, "paper")[-1].least
