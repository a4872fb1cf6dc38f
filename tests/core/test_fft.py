"""The FFT against numpy, and its implementations against each other bit for bit."""

import numpy as np
import pytest

from pqoffline._core._native import ffi, lib
from tests.core.probes import ARITHMETICS, Keys, Q, negacyclic, on_every_backend, pointer

pytestmark = pytest.mark.parametrize("logn", [9, 10])


def transform(a, b, divisor, logn, arithmetic):
    out, reals = np.zeros(1 << logn, np.int16), np.zeros((3, 1 << logn))
    lib.pqo_probe_fft(
        pointer(out),
        pointer(reals, "pqo_real"),
        pointer(a),
        pointer(b),
        divisor,
        logn,
        ARITHMETICS[arithmetic],
    )
    return out, reals


@pytest.mark.parametrize("divisor", [Q, -Q])
def test_transforms_and_products(logn, divisor):
    n, rng = 1 << logn, np.random.default_rng(logn)
    a, b = rng.integers(-Q, Q, n, np.int16), rng.integers(-127, 128, n, np.int16)
    results = on_every_backend(lambda: transform(a, b, divisor, logn, "native"))
    rounded, reals = transform(a, b, divisor, logn, "emulated")

    values = (np.fft.ifft(a, 2 * n) * 2 * n)[1::4]
    assert np.allclose(reals[0], np.concatenate([values.real, values.imag]), rtol=0, atol=1e-8)
    assert np.array_equal(rounded, np.rint(2 * negacyclic(a, b) / divisor))
    for other_rounded, other_reals in results:
        assert np.array_equal(other_rounded, rounded)
        assert other_reals.tobytes() == reals.tobytes()


def test_trees_are_identical(logn):
    def tree(arithmetic="native"):
        keys = Keys(logn, arithmetic=arithmetic)
        return ffi.buffer(keys.signer.tree)[:]

    assert set(on_every_backend(tree)) == {tree("emulated")}
