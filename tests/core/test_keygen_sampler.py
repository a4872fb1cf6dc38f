"""The Gaussian that f and g are drawn from."""

import json
import random

import numpy as np
import pytest
from scipy import stats

from pqoffline._core._native import ffi, lib
from tools.tables import ntru

POLYNOMIALS = 2000


def sample(logn, draws, seed=b"key generation's Gaussian sampler"):
    out = np.empty((POLYNOMIALS, 1 << logn), np.int8)
    pointer = ffi.from_buffer("int8_t[]", out)
    lib.pqo_probe_keygen_sample(pointer, POLYNOMIALS, logn, seed, len(seed), draws)
    return out.astype(int)


def width(logn):
    return 1.17 * (12289 / (2 << logn)) ** 0.5


def p_value(samples, sigma):
    """Of a chi-squared test against a discrete Gaussian, with the tails pooled from 3 sigma."""
    edge, support = int(3 * sigma), np.arange(-60, 61)
    weights = np.exp(-(support**2) / (2 * sigma**2))
    expected = np.bincount(support.clip(-edge, edge) + edge, weights / weights.sum())
    observed = np.bincount(samples.ravel().clip(-edge, edge) + edge, minlength=len(expected))
    return stats.chisquare(observed, expected * samples.size).pvalue


@pytest.mark.parametrize("logn", [9, 10])
@pytest.mark.parametrize("draws", [lib.PQO_DRAWS_EVERYDAY, lib.PQO_DRAWS_ROUND3])
def test_coefficients_have_the_right_width_and_no_other(backend, logn, draws):
    polynomials = sample(logn, draws)
    assert p_value(polynomials, width(logn)) > 1e-3
    assert p_value(polynomials, width(logn) * 1.01) < 1e-9
    assert p_value(polynomials, width(logn) * 0.99) < 1e-9
    assert (polynomials.sum(axis=1) % 2 == 1).all()
    assert p_value(polynomials[:, -1], width(logn)) > 1e-3  # the one that is redrawn


@pytest.mark.parametrize("logn", [9, 10])
def test_everyday_coefficients_are_uncorrelated(backend, logn):
    stream = sample(logn, lib.PQO_DRAWS_EVERYDAY).ravel()
    for series in (stream, abs(stream)):
        for lag in (1, 2, 8, 16, 64, 1 << logn):
            correlation = np.corrcoef(series[:-lag], series[lag:])[0, 1]
            assert abs(correlation) < 4.5 / len(series) ** 0.5


def test_round3_table_is_the_published_one(vectors):
    constants = json.loads((vectors / "falcon" / "constants.json").read_text())
    assert ntru.round3_table() == [int(entry) for entry in constants["keygen_gauss_table_63bit"]]


@pytest.mark.parametrize(("logn", "limit"), [(9, 31), (10, 15)])
def test_everyday_tables_have_the_right_tails(logn, limit):
    """The tails are too thin for a statistical test to see."""
    weights = np.exp(-(np.arange(limit + 1) ** 2) / (2 * width(logn) ** 2))
    tails = [2 * weights[k + 1 :].sum() / (2 * weights.sum() - 1) for k in range(limit)]
    assert np.array(ntru.everyday_table(logn)) / 2**63 == pytest.approx(tails, rel=1e-4, abs=0)


@pytest.mark.parametrize("logn", [9, 10])
def test_look_up_on_both_sides_of_every_entry(backend, logn):
    table, rng = ntru.everyday_table(logn), random.Random(logn)
    points = [0, 2**63 - 1, *(entry + step for entry in table for step in (-1, 0, 1))]
    inputs = [point | sign << 63 for point in points for sign in (0, 1)]
    inputs += [rng.getrandbits(64) for _ in range(256 - len(inputs))]
    rng.shuffle(inputs)
    for start in range(0, 256, 64):
        batch, out = inputs[start : start + 64], ffi.new("int8_t[64]")
        words = [x % 2**32 for x in batch] + [x >> 32 for x in batch]
        lib.pqo_probe_keygen_look_up(out, words, table, len(table))
        assert list(out) == [(-1) ** (x >> 63) * sum(t > x % 2**63 for t in table) for x in batch]
