"""Fixed-point signatures are a spherical Gaussian, also along the basis's Gram-Schmidt vectors.

A fault in the tree shows there first, and that is where it would leak the key.

The vectors come from a Cholesky decomposition, and not from the tree. In the larger run, with 4,000
signatures for each degree, profile and two keys, the least of 48 p-values is 0.013; a test fails
below 10^-4. With 400 signatures they catch two swapped leaves, widths that are 2% out, or one lost
weight.
"""

import math

import numpy as np
import pytest
from scipy import stats

from pqoffline._core import falcon as core
from pqoffline._core._native import ffi
from pqoffline.analysis.fixed_point import SIGMA
from tests.core.test_samplers import is_gaussian, spectrum_is_flat
from tests.fixed_point import bases
from tests.fixed_point.probe import RUNS_ALL
from tests.models.falcon import encode_private

LEVEL = 1e-4
QUICK = [("ordinary", 512, False), ("unreduced", 512, True)]
QUICK += [("unreduced", 1024, False), ("peak", 1024, True)]
ALL = [(k, n, s) for k in ("ordinary", "unreduced") for n in (512, 1024) for s in (False, True)]


def sample(kind, n, count, *, small=False, damage=None):
    """The vectors (s1, s2) of seeded signatures."""
    form = core.Format.standard(n.bit_length() - 1, "compressed")
    key = core.PrivateKey.decode(form.logn, encode_private(*bases.basis(kind, n)[:3]))
    signer = core.Signer(key, form, "fixed", small=small)
    public = core.DerivedVerifier(core.row_of(f"falcon-{n}"), key)
    if damage:
        damage(np.frombuffer(ffi.buffer(signer._pointer.tree), np.uint64)[3 * n // 2 :], n)
    rng, s = np.random.default_rng([n, small]), np.zeros((count, 2, n), np.int16)
    for each in s:
        each[:] = core.signature_vector(public, signer.sign(b"", rng.bytes(88), round3=False), b"")
    return s


def p_values(s, gram_schmidt):
    """Of each test that the normalised projections are independent standard normals."""
    count, _, n = s.shape
    y = gram_schmidt.project(s.reshape(count, -1)) / SIGMA[n]
    squares = (y**2).sum(axis=0)

    def either_tail(distribution, x):
        return 2 * np.minimum(distribution.cdf(x), distribution.sf(x))

    def scores(z):
        """Standard normal scores: the largest, and all of them together."""
        largest = 2 * len(z) * stats.norm.sf(abs(z).max())
        return min(1, 2 * largest, 2 * either_tail(stats.chi2(len(z)), z @ z))

    by_width = np.argsort(gram_schmidt.lengths).reshape(8, -1)
    pooled = stats.chi2(count * by_width.shape[1])
    correlations = (y.T @ y / np.sqrt(np.outer(squares, squares)))[np.triu_indices(2 * n, 1)]
    largest, pairs = abs(correlations).max() ** 2, len(correlations)
    excess = (count * correlations @ correlations - pairs) / math.sqrt(2 * pairs)
    edges = stats.norm.ppf(np.linspace(0, 1, 33))
    shapes = [stats.chisquare(np.histogram(y[:, each], edges)[0]).pvalue for each in by_width]
    return {
        "means": scores(y.sum(axis=0) / math.sqrt(count)),
        "variances": scores(stats.norm.ppf(stats.chi2.cdf(squares, count))),
        "variance by width": min(1, 8 * either_tail(pooled, squares[by_width].sum(axis=1)).min()),
        "shape by width": min(1, 8 * min(shapes)),
        "each pair": min(1, pairs * stats.beta.sf(largest, 0.5, (count - 1) / 2)),
        "all pairs": either_tail(stats.norm, excess),
    }


def failures(s, kind):
    found = p_values(s, bases.gram_schmidt(kind, s.shape[2]))
    print(f"\n{len(s)} signatures:", ", ".join(f"{k} {p:.2g}" for k, p in found.items()), end="")
    return {name for name, p in found.items() if not p > LEVEL}


@pytest.mark.parametrize(("kind", "n", "small"), ALL if RUNS_ALL else QUICK)
def test_signatures_are_a_spherical_gaussian(kind, n, small):
    s = sample(kind, n, 4000 if RUNS_ALL else 400, small=small)
    assert is_gaussian(s, 0, SIGMA[n]) and spectrum_is_flat(s, SIGMA[n])
    assert not failures(s, kind)


def nodes(tree, m):
    """The weights of each node, or the pair of each leaf, with its degree: see fixed/tree.c."""
    if m == 2:
        return [(m, tree[:2])]
    child = (m.bit_length() + 1) * m // 8
    halves = nodes(tree[m // 4 :], m // 2) + nodes(tree[m // 4 + child :], m // 2)
    return [(m, tree[: m // 4]), *halves]


def at_degree(tree, n, degree):
    return [words for m, words in nodes(tree, n) if m == degree]


def swap_two_leaves(tree, n):
    first, *_, last = at_degree(tree, n, 2)
    first[:], last[:] = last.copy(), first.copy()


def swap_leaves_with_mirrors(tree, n):
    for pair in at_degree(tree, n, 2):
        pair[:] = pair[::-1].copy()


def narrow_the_leaves_by_a_fiftieth(tree, n):
    for pair in at_degree(tree, n, 2):
        pair[:] = np.minimum(pair + pair // 50, 2**63)


def lose_one_weight(tree, n):
    at_degree(tree, n, 4)[7][0] = 0


def complement_a_layer_of_weights(tree, n):
    for weights in at_degree(tree, n, n // 4):
        weights[:] = ~weights


@pytest.mark.parametrize(
    ("damage", "caught_by"),
    [
        (swap_two_leaves, "variances"),
        (swap_leaves_with_mirrors, "variance by width"),
        (narrow_the_leaves_by_a_fiftieth, "variance by width"),
        (lose_one_weight, "each pair"),
        (complement_a_layer_of_weights, "all pairs"),
    ],
)
def test_a_damaged_tree_is_caught(damage, caught_by):
    assert caught_by in failures(sample("ordinary", 512, 400, damage=damage), "ordinary")


def test_a_bias_is_caught():
    s = sample("ordinary", 512, 400)
    f, g, *_ = bases.basis("ordinary", 512)
    s[::2] += np.array([g, -f], np.int16)  # one sample's centre is out by a half
    assert "means" in failures(s, "ordinary")
