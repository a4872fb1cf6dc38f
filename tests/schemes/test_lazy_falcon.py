"""Lazy Falcon against its vectors and a model, and its budget and retries."""

import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pqoffline as pq
from pqoffline import testing
from pqoffline.schemes.lazy_falcon import MAX_SIGMA
from pqoffline.testing.raw import private_basis, signature_vector
from tests.models import falcon as falcon_model
from tests.models import lazy_falcon as model

ARITHMETICS = ["integer", "native", "emulated", "fixed"]
SEED = bytes(32)


@pytest.fixture(params=[512, 1024], scope="module")
def n(request):
    return request.param


@pytest.fixture(scope="module")
def keys(n):
    """One key in each arithmetic."""
    schemes = [pq.scheme(f"lazy-falcon-{n}", arithmetic=arithmetic) for arithmetic in ARITHMETICS]
    return [scheme.generate(seed=SEED, used=0) for scheme in schemes]


@pytest.mark.parametrize("arithmetic", ARITHMETICS)
def test_the_vectors(n, arithmetic, backend):
    scheme = pq.scheme(f"lazy-falcon-{n}", arithmetic=arithmetic)
    vectors = testing.read_lazy_vectors(testing.LAZY_VECTOR_FILES[scheme.name])
    assert [len(entry.cases) for entry in vectors.keys] == [6, 6, 6]
    for entry in vectors.keys:
        key = testing.load_private_key(scheme, entry.private_key)
        public = scheme.load_public_key(entry.public_key)
        assert key.public_key() == public
        for case in entry.cases:
            if case.valid:
                assert testing.sign_with(key, case.message, token=case.token) == case.signature
                public.verify(case.signature, case.message)
                continue
            with pytest.raises(testing.OverBound):
                testing.sign_with(key, case.message, token=case.token)
            with pytest.raises(pq.InvalidSignature):
                public.verify(case.signature, case.message)


@given(message=st.binary(max_size=300), seed=st.integers(0), sigma=st.integers(0, 300))
def test_every_arithmetic_agrees_with_the_model(keys, n, message, seed, sigma):
    random = np.random.default_rng(seed)
    token = testing.Token(random.bytes(40), *random.normal(0, sigma, (2, n)).round().astype(int))
    public = keys[0].public_key().to_bytes()
    expected = model.sign(private_basis(keys[0]), public, token, message)
    fits = len(expected) <= keys[0].scheme.max_signature_bytes
    for key in keys:
        if fits and model.verify(public, expected, message, n):
            assert testing.sign_with(key, message, token=token) == expected
        else:
            with pytest.raises(testing.OverBound):
                testing.sign_with(key, message, token=token)


@pytest.mark.parametrize("sigma", [0, 100.5, 215])
def test_everyday_tokens_blind_with_the_chosen_sigma(n, sigma):
    """A signature is a round-off less the blinding, so the mean squared norms add."""

    def mean_norm(sigma):
        key = pq.scheme(f"lazy-falcon-{n}", sigma=sigma, budget=500).generate(seed=SEED, used=0)
        vectors = [signature_vector(key.public_key(), key.sign(b""), b"") for _ in range(500)]
        return np.mean(np.sum(np.square(vectors), axis=(1, 2)))

    # A round-off has coordinates that are uniform on an interval of length 1.
    key = pq.scheme(f"lazy-falcon-{n}").generate(seed=SEED, used=0)
    round_off = n * np.sum(np.square(private_basis(key))) / 12
    assert mean_norm(sigma) == pytest.approx(round_off + 2 * n * sigma**2, rel=0.03)


def tightened(n, options, **limits):
    scheme = pq.scheme(f"lazy-falcon-{n}", **options)
    scheme._format = replace(scheme._format, **limits)
    return scheme.generate(seed=SEED, used=0)


@pytest.mark.parametrize("arithmetic", ARITHMETICS)
@pytest.mark.parametrize("limit", ["squared_bound", "max_bytes"])
def test_a_retry_takes_a_fresh_token_and_spends_no_budget(keys, n, limit, arithmetic, backend):
    public = keys[0].public_key()

    def measure(signature):
        if limit == "max_bytes":
            return len(signature)
        return falcon_model.squared_norm(public.to_bytes(), signature, b"m", n)

    draws = [
        (measure(testing.sign_with(keys[0], b"m", seed=seed)), seed)
        for seed in (bytes([i]) * 32 for i in range(8))
    ]
    (lowest, good), (highest, bad) = min(draws), max(draws)
    assert lowest < highest
    key = tightened(n, {"arithmetic": arithmetic}, **{limit: highest - 1})
    tokens = [key._signer.draw_token(215, seed) for seed in (bad, good)]
    key._store.add(0, tokens)

    assert key.sign(b"m") == testing.sign_with(keys[0], b"m", seed=good)
    assert (key.ready, key.remaining) == (0, 3)
    assert not any(any(token.u0) or any(token.u1) for token in tokens)


def test_retries_end_in_an_error_that_spends_nothing():
    key = tightened(512, {}, squared_bound=1000)
    with pytest.raises(pq.Error, match="tokens in a row missed the bounds"):
        key.sign(b"m")
    assert key.remaining == 4


def test_the_largest_sigma_still_signs(n):
    scheme = pq.scheme(f"lazy-falcon-{n}", sigma=MAX_SIGMA[n])
    for seed in range(5):
        key = scheme.generate(seed=bytes([seed]) * 32, used=0)
        assert model.verify(key.public_key().to_bytes(), key.sign(b"m"), b"m", n)


def test_falcon_does_not_accept_the_longer_vectors(keys, n):
    signature = testing.sign_with(keys[0], b"m", seed=SEED)
    keys[0].public_key().verify(signature, b"m")
    falcon = pq.scheme(f"falcon-{n}").load_public_key(keys[0].public_key().to_bytes())
    with pytest.raises(pq.InvalidSignature):
        falcon.verify(signature, b"m")


def test_a_message_that_fails_wipes_the_token_that_was_taken_for_it():
    class Failing(io.BytesIO):
        def read(self, size):
            raise OSError("planted")

    key = pq.scheme("lazy-falcon-512").generate()
    key.precompute(2)
    first, second = key._store.tokens
    with pytest.raises(OSError, match="planted"):
        key.sign(Failing())
    assert list(key._store.tokens) == [second] and any(second.u0)
    assert not any([*first.nonce, *first.u0, *first.u1, *first.image, first.logn])
