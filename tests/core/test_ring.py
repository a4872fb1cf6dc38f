"""The 16-bit ring kernels against plain integer arithmetic, up to the edges of their contracts."""

import numpy as np
import pytest

from pqoffline._core._native import lib
from tests.core.probes import centred, negacyclic, on_every_backend, pointer

pytestmark = [
    pytest.mark.parametrize("p", [12289, 18433]),
    pytest.mark.parametrize("n", [512, 1024]),
]


@pytest.fixture
def ring(p, n):
    def call(op, a, b=(0,)):
        a, b = np.array(a, np.int16), np.array(b, np.int16)
        norm = lib.pqo_probe_ring(op.encode(), pointer(a), pointer(b), n.bit_length() - 1, p)
        return norm if op == "n" else a.astype(np.int64)

    return call


def inputs(n, bound):
    """Pairs of a polynomial within the bound and a generator, with the extremes well covered."""
    rng = np.random.default_rng(bound)
    for a in [np.full(n, bound), np.full(n, -bound)]:
        yield a, rng
    for _ in range(6):
        yield rng.integers(-bound, bound + 1, n), rng
        yield rng.choice([-bound, bound], n), rng


def test_products_equal_the_schoolbook(ring, p, n, backend):
    factor = centred(2**32 * pow(n, -1, p) % p, p)
    for a, rng in inputs(n, 2**15 - 1):
        b = rng.integers(-(2**15), 2**15, n)
        product = ring("*", ring("f", a), ring("s", ring("f", b), [factor]))
        assert np.abs(product).max() <= 3 * p / 4
        assert np.array_equal(ring("i", product), centred(negacyclic(a, b), p))


def test_the_inverse_takes_the_loosest_values(ring, p, n, backend):
    for a, _ in inputs(n, 3 * p // 4):
        assert np.array_equal(ring("f", ring("i", a)) % p, n * a % p)


def test_back_ends_agree_on_the_transforms(ring, p, n):
    for a, _ in inputs(n, 3 * p // 4):
        results = on_every_backend(lambda a=a: (ring("f", a) % p, ring("i", a)))
        assert np.array_equal(results[0], results[-1])


def test_the_matrix_product(ring, p, n, backend):
    for xy, rng in inputs(2 * n, 2**15 - 1):
        m = rng.choice([-(p // 2), p // 2, *rng.integers(-(p // 2), p // 2, 2)], (2, 2, n))
        result = ring("m", xy, m).reshape(2, n)
        assert np.abs(result).max() <= 3 * p / 4
        assert np.array_equal(result * 2**16 % p, np.einsum("ik,ijk->jk", xy.reshape(2, n), m) % p)


def test_sums_and_norms(ring, p, n, backend):
    for a, rng in inputs(n, p // 2):
        b = rng.choice([-(p // 2), -1, 0, 1, p // 2], n)
        assert np.array_equal(ring("+", a, b), a + b)
        assert np.array_equal(ring("-", a, b), a - b)
        assert np.array_equal(ring("d", a, b), centred(a - b, p))
    for a, _ in inputs(n, 2**14 - 1):
        assert ring("n", a) == a @ a
