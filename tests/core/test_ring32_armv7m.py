"""The 32-bit NTT in assembly, on the emulated cores, against the host's."""

import numpy as np
import pytest

from tests.core.test_armv7m import A, machine  # noqa: F401
from tests.core.test_ring32 import MODULI, extremes, run

RINGS = {8: "pqo_ring32_mldsa", 9: "pqo_ring32_glp1", 10: "pqo_ring32_glp2"}


@pytest.mark.parametrize("logn", MODULI)
def test_transforms_at_the_edges_of_their_ranges(machine, logn):  # noqa: F811
    n, q, timings = 1 << logn, MODULI[logn], {}

    def on_device(name, x, *more):
        machine.write(A, x.astype(np.int32))
        result = machine.call(f"pqo_ring32_{name}_armv7m", A, RINGS[logn], *more)
        timings.setdefault(name, set()).add(result.cycles)
        return np.frombuffer(machine.read(A, 4 * n), np.int32).astype(np.int64)

    for x in extremes(n, q):
        transform = on_device("forward", x)
        assert np.abs(transform).max() <= (1 + 3.25 * logn) * q
        assert np.array_equal(transform % q, run("f", x) % q)
    for x in extremes(n, q - 1):
        assert np.array_equal(on_device("inverse", x), run("i", x))
    for x in [*extremes(n, 2**31 - 1), np.full(n, -2147352585)]:
        for w in (1, -3724232, q // 2, -(q // 2)):
            fraction = ((w << 32) + q // 2) // q
            assert np.array_equal(on_device("scale", x, w, fraction), x * w % q)
    assert all(len(cycles) == 1 for cycles in timings.values())
    if logn == 8:  # the counts that Hwang, Kim and Seo measured on an M3
        assert min(timings["forward"]) <= 21_876
        assert min(timings["inverse"]) <= 26_524
