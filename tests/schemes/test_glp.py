"""GLP against an independent model, with and without coupons."""

import hashlib
import json
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pqoffline as pq
from pqoffline import testing
from pqoffline._core.descriptor import chosen
from tests.models import glp as model
from tests.schemes.test_coupons import attempt, check_rejection_sampling

SEED, MESSAGE = bytes(32), b"pinned message"
FORMS = [(name, compressed) for name in model.SETS for compressed in (True, False)]
PINNED = json.loads(Path(__file__).with_name("pinned_formats.json").read_text())["glp_sha256"]
W_OFFSET = 232  # in a coupon
seeds = st.binary(min_size=32, max_size=32)


@cache
def pair(name, compressed=True):
    key = testing.derive_key(pq.scheme(name, compressed=compressed), SEED)
    return key, model.Key(name, compressed, SEED)


def numbered(number):
    return number.to_bytes(32, "little")


def coupon_of(key, seed):
    return key._signer.precompute(draw=chosen(seed, 32))


def signed_with(key, seed):
    return attempt(key._signer, coupon_of(key, seed), MESSAGE)


def modelled_attempt(twin, seed, mu):
    return twin.attempt(*next(twin.masks(seed))[1:], mu)


def signatures(key):
    return (testing.sign_with(key, MESSAGE, seed=numbered(number)) for number in range(1000))


@pytest.mark.parametrize(("name", "compressed"), FORMS)
def test_keys_and_signatures_equal_the_models(name, compressed, backend):
    @settings(max_examples=6)
    @given(seeds, seeds, st.binary(max_size=300))
    def check(key_seed, seed, message):
        key = testing.derive_key(pq.scheme(name, compressed=compressed), key_seed)
        twin = model.Key(name, compressed, key_seed)
        assert (key.to_bytes(), key.public_key().to_bytes()) == (twin.private, twin.public)
        signature = testing.sign_with(key, message, seed=seed)
        assert signature == twin.sign(message, seed)
        assert twin.equation_holds(signature, message)
        key.scheme.load_public_key(twin.public).verify(signature, message)

    check()


@pytest.mark.parametrize(("name", "compressed"), FORMS)
def test_coupons_and_their_verdicts_equal_the_models(name, compressed, backend):
    key, twin = pair(name, compressed)
    mu, accepted = twin.mu(MESSAGE), 0
    for seed in map(numbered, range(40)):
        mask_key, y1, y2 = next(twin.masks(seed))
        coupon = coupon_of(key, seed)
        encoded, w = key._encode_token(coupon), twin.commitment(y1, y2)
        assert encoded[:32] == mask_key
        assert encoded[W_OFFSET:] == (model.pack(w, twin.p_bits) if compressed else b"")
        signature = attempt(key._signer, coupon, MESSAGE)
        assert (signature or "norm") == twin.attempt(y1, y2, mu)
        assert key._encode_token(coupon) == bytes(key.scheme.token_bytes)
        accepted += bool(signature)
    assert 0 < accepted < 40


@pytest.mark.parametrize(("name", "compressed"), FORMS)
def test_the_pinned_formats(name, compressed, backend):
    key, _ = pair(name, compressed)
    made = {
        "private_key": key.to_bytes(),
        "public_key": key.public_key().to_bytes(),
        "coupon": key._encode_token(coupon_of(key, SEED)),
        "signature": testing.sign_with(key, MESSAGE, seed=SEED),
    }
    digests = {part: hashlib.sha256(data).hexdigest() for part, data in made.items()}
    assert digests == PINNED[key.scheme.identity]


def test_the_sizes():
    schemes = [pair(*form)[0].scheme for form in FORMS]
    assert [scheme.max_signature_bytes for scheme in schemes] == [1120, 1940, 2352, 4120]
    assert [scheme.token_bytes for scheme in schemes] == [1704, 232, 3304, 232]


def test_masks_that_would_be_biased_are_drawn_again(backend):
    key, twin = pair("glp-1")
    seed = numbered(63852)  # one seed in a million does this
    second = model.shake(twin.derive("k", twin.private) + seed, 64)[32:]
    ours = key._encode_token(coupon_of(key, seed))[:32]
    assert ours == next(twin.masks(seed))[0] == second


@pytest.mark.parametrize("name", model.SETS)
def test_the_acceptance_rate_and_the_uniform_response(name):
    key, twin = pair(name)
    rate = check_rejection_sampling(key, 20_000, lambda each: twin.split(each)[1], twin.bound)
    assert rate == pytest.approx(0.135, abs=0.007)


@pytest.mark.parametrize("name", model.SETS)
def test_compression_at_every_edge_and_with_too_many_escapes(name, backend):
    """A coupon's w is replaced, which leaves its challenge and z as they were."""
    key, twin = pair(name)
    bound, half = twin.bound, twin.p // 2
    seed = next(seed for seed in map(numbered, range(200)) if signed_with(key, seed))
    c = twin.challenge(twin.split(signed_with(key, seed))[0])
    z2 = next(twin.masks(seed))[2] + model.times(twin.s2, c)
    start = key._encode_token(coupon_of(key, seed))[:W_OFFSET]
    rng = np.random.default_rng(0)
    for escapes in range(twin.max_escapes + 3):
        u = rng.integers(-126, 127, twin.n) * (2 * bound + 1) + bound + rng.integers(0, 2, twin.n)
        u[::2] -= z2[::2]  # so that w, not u, lies at the edge of its high part
        u[:2] = half - bound, bound - half
        edges = np.resize([half - bound + 1, bound - half - 1, half, -half], escapes)
        u[twin.n - escapes :] = edges
        w = (u + z2) % twin.p
        coupon = key._decode_token(start + model.pack(w, twin.p_bits))
        signature = attempt(key._signer, coupon, MESSAGE)
        assert (signature is None) == (escapes > twin.max_escapes)
        assert (signature and twin.split(signature)[2]) == twin.compress(w, z2)
        assert not any(key._encode_token(coupon))


def test_honest_coupons_fill_every_slot_and_overflow_them():
    key, twin = pair("glp-1")
    mu = twin.mu(MESSAGE)
    assert modelled_attempt(twin, numbered(3101), mu) == "escapes"
    assert signed_with(key, numbered(3101)) is None
    signature = signed_with(key, numbered(432))
    assert signature == modelled_attempt(twin, numbered(432), mu)
    assert Counter(model.unpack(twin.split(signature)[2][:128], 2))[3] == 6
    key.public_key().verify(signature, MESSAGE)


@pytest.mark.parametrize("name", model.SETS)
def test_tags_and_slots_have_one_spelling(name):
    key, twin = pair(name)
    signature = next(each for each in signatures(key) if not any(each[-4:]))
    end = len(signature) - 2 * twin.max_escapes
    start = end - twin.n // 4
    tags, equation_held = model.unpack(signature[start:end], 2), 0
    for place in range(twin.n):
        for step in 1, 2, 3:
            other = model.pack((tags + step * (np.arange(twin.n) == place)) % 4, 2)
            altered = signature[:start] + other + signature[end:]
            equation_held += place < 10 and twin.equation_holds(altered, MESSAGE)
            with pytest.raises(pq.InvalidSignature):
                key.public_key().verify(altered, MESSAGE)
    assert equation_held
    for altered in signature[:-1] + b"\1", signature[:start] + b"\xff" * 4 + signature[start + 4 :]:
        with pytest.raises(pq.InvalidSignature, match="canonical"):
            key.public_key().verify(altered, MESSAGE)


@pytest.mark.parametrize(("name", "compressed"), FORMS)
@pytest.mark.parametrize(("excess", "cause"), [(0, "match"), (1, "norm")])
def test_the_bound_on_each_response(name, compressed, excess, cause):
    key, twin = pair(name, compressed)
    signature = next(each for each in signatures(key) if any(each[-2 * twin.max_escapes :]))
    h, z1, rest = twin.split(signature)
    top = 2 * twin.bound + excess
    first = h + model.pack([top, *z1[1:] + twin.bound], twin.z_bits) + rest
    if compressed:
        tail = rest[: twin.n // 4] + top.to_bytes(2, "little") + rest[twin.n // 4 + 2 :]
    else:
        tail = model.pack([top, *model.unpack(rest, twin.z_bits)[1:]], twin.z_bits)
    for altered in first, signature[: -len(rest)] + tail:
        with pytest.raises(pq.InvalidSignature, match=cause):
            key.public_key().verify(altered, MESSAGE + b"!")


@pytest.mark.parametrize("name", model.SETS)
def test_keys_out_of_range_are_refused(name):
    key, twin = pair(name)
    key.scheme.load_public_key(model.pack([*twin.t[:-1], twin.p - 1], twin.p_bits))
    with pytest.raises(pq.InvalidKey, match="out of range"):
        key.scheme.load_public_key(model.pack([*twin.t[:-1], twin.p], twin.p_bits))
    with pytest.raises(pq.InvalidKey, match="out of range"):
        key.scheme.load_private_key(twin.private[:-1] + b"\xc0")
