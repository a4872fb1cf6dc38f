"""Chosen randomness, the converters and NIST's generator."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pqoffline as pq
from pqoffline import testing
from pqoffline.testing.raw import private_basis, signature_vector
from tests.models import rsp

NONCE, SEED = bytes(range(40)), bytes(range(32))
ZEROS = [0] * 512


@pytest.fixture(scope="module")
def falcon():
    return pq.scheme("falcon-512").generate(seed=SEED)


@pytest.fixture
def lazy(falcon):
    return testing.load_private_key("lazy-falcon-512", falcon.to_bytes())


def test_falcons_bytes_load_as_an_unspent_lazy_key(falcon, lazy):
    assert lazy.remaining == 4
    assert lazy.public_key().to_bytes() == falcon.public_key().to_bytes()
    assert testing.private_key_bytes(lazy) == falcon.to_bytes()
    assert private_basis(lazy) == private_basis(falcon)
    with pytest.raises(pq.InvalidKey, match="NTRU"):
        testing.load_private_key(lazy.scheme, falcon.to_bytes()[:-8] + bytes(8))


def test_chosen_randomness_repeats_a_falcon_signature(falcon):
    signature = testing.sign_with(falcon, b"m", nonce=NONCE, seed=SEED)
    assert signature == testing.sign_with(falcon, io.BytesIO(b"m"), nonce=NONCE, seed=SEED)
    assert signature[1:41] == NONCE
    assert signature != testing.sign_with(falcon, b"m", nonce=NONCE)
    assert NONCE not in testing.sign_with(falcon, b"m", seed=SEED)


def test_a_chosen_token_leaves_the_key_as_it_was(lazy):
    lazy.precompute(1)
    signatures = {testing.sign_with(lazy, b"m", seed=SEED) for _ in range(6)}
    (signature,) = signatures
    lazy.public_key().verify(signature, b"m")
    assert (lazy.ready, lazy.remaining) == (1, 4)


@pytest.mark.parametrize(
    "choice", [{"nonce": bytes(39)}, {"nonce": bytes(41)}, {"seed": bytes(31)}, {"token": ()}]
)
def test_bad_choices_for_falcon(falcon, choice):
    with pytest.raises(pq.InvalidOption, match=next(iter(choice))):
        testing.sign_with(falcon, b"m", **choice)


@pytest.mark.parametrize(
    ("choice", "complaint"),
    [
        ({"nonce": NONCE}, "a token or a seed"),
        ({"seed": SEED, "token": (NONCE, ZEROS, ZEROS)}, "a token or a seed"),
        ({"seed": bytes(48)}, "32 bytes"),
        ({"token": (NONCE[1:], ZEROS, ZEROS)}, "40 bytes"),
        ({"token": (NONCE, ZEROS, ZEROS * 4)}, "512 coefficients"),
        ({"token": (NONCE, [6145] * 512, ZEROS)}, "magnitude"),
        ({"token": (NONCE, ZEROS, [1 << 16] * 512)}, "magnitude"),
    ],
)
def test_bad_choices_for_lazy_falcon(lazy, choice, complaint):
    with pytest.raises(pq.InvalidOption, match=complaint):
        testing.sign_with(lazy, b"m", **choice)


def test_other_schemes_are_refused_by_name():
    key = pq.scheme("ed25519").generate()
    for call in (
        lambda: testing.sign_with(key, b"m", seed=SEED),
        lambda: private_basis(key),
        lambda: signature_vector(key.public_key(), key.sign(b"m"), b"m"),
    ):
        with pytest.raises(pq.InvalidOption, match="ed25519"):
            call()


def test_a_malformed_signature_has_no_vector(falcon):
    with pytest.raises(pq.InvalidSignature):
        signature_vector(falcon.public_key(), falcon.sign(b"m")[:-1], b"m")


@given(message=st.binary(max_size=100))
def test_the_forms_convert_both_ways(falcon, message):
    signature = testing.sign_with(falcon, message, nonce=NONCE, seed=SEED)
    padded = testing.to_padded(signature)
    verifier = pq.scheme("falcon-padded-512").load_public_key(falcon.public_key().to_bytes())
    verifier.verify(padded, message)
    assert testing.to_compressed(padded) == signature
    assert testing.detach(testing.attach(signature, message)) == (signature, message)
    signed = testing.attach(signature, message, padded=True)
    assert testing.detach(signed, padded=True) == (padded, message)


@pytest.mark.parametrize(
    "convert",
    [
        lambda: testing.to_padded(b""),
        lambda: testing.to_padded(b"\x39" * 667),
        lambda: testing.to_compressed(b"\x39" * 665),
        lambda: testing.attach(b"\x29" * 600, b""),
        lambda: testing.attach(b"\x39" * 20, b""),
        lambda: testing.detach(b""),
        lambda: testing.detach(b"\x02\x68" + b"\x29" * 600),
        lambda: testing.detach(bytes(100)),
        lambda: testing.detach(b"\x39" * 665, padded=True),
    ],
)
def test_the_converters_refuse_what_is_not_their_form(convert):
    with pytest.raises(pq.InvalidSignature):
        convert()


def test_the_generator_gives_every_official_seed_and_message(vectors):
    records = testing.read_rsp(vectors / "falcon" / "falcon512-KAT.rsp")
    assert rsp.requests(100) == [(record.seed, record.msg) for record in records]
    extras = json.loads((vectors / "falcon" / "falcon512-KAT-seeds.json").read_text())
    for record, extra in zip(records, extras, strict=True):
        drbg = testing.NistDrbg(record.seed)
        for name, length in ("keygen_seed", 48), ("nonce", 40), ("sign_seed", 48):
            assert drbg.random_bytes(length) == bytes.fromhex(extra[name])
