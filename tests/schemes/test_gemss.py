"""GeMSS-128, which is broken. test_round_3.py has the designers' vectors."""

import pytest

import pqoffline as pq
from pqoffline import testing
from tests.streams import accepts, flipped, known_senders, requests_of, with_data

NAME = "gemss-128"
ONE_PASS = pq.scheme(NAME, passes=1)


@pytest.fixture
def sender(vectors):
    return next(known_senders(vectors, ONE_PASS))[0]


def streamed(scheme, sender, **data):
    verifier = scheme.stream_verifier(*sender.setup)
    requests_of(verifier, with_data(sender, **data))
    return verifier


def test_the_back_ends_sign_alike(backend):
    key = testing.derive_key(NAME, bytes(16))
    signature = testing.sign_with(key, b"m", seed=bytes([5]) * 32)
    key.public_key().verify(signature, b"m")
    assert signature.hex() == "2c17101abcb8b2cff168c2443fcb6f61a8bbfe86067feb0cba43d018745ad25500"


def test_every_bit_of_a_signature_counts(sender):
    public = ONE_PASS.load_public_key(sender.data["public_key"])
    for bit in range(264):
        with pytest.raises(pq.InvalidSignature, match="canonical" if bit >= 258 else "not match"):
            public.verify(flipped(sender.data["signature"], bit), sender.data["message"])


@pytest.mark.parametrize("passes", [4, 1])
def test_a_stream_refuses_padding(sender, passes):
    for bit in range(258, 264):
        signature = flipped(sender.data["signature"], bit)
        with pytest.raises(pq.InvalidSignature, match="canonical"):
            streamed(pq.scheme(NAME, passes=passes), sender, signature=signature).finish()


def test_every_bit_of_the_hints_counts(sender):
    scheme = pq.scheme(NAME, passes=1, chunk_bytes=1 << 20)
    assert accepts(streamed(scheme, sender))
    for bit in range(488):
        assert not accepts(streamed(scheme, sender, hints=flipped(sender.data["hints"], bit)))


@pytest.mark.parametrize("bit", [0, 161, 162, 186, 210, 233])
def test_hints_that_satisfy_the_last_round_do_not_excuse_the_others(sender, bit):
    """The first 234 bits reach that round only through the hints, which here stay valid."""
    assert not accepts(streamed(ONE_PASS, sender, signature=flipped(sender.data["signature"], bit)))


@pytest.mark.parametrize(("passes", "total"), [(4, 1_408_785), (1, 352_282)])
def test_the_traffic(sender, passes, total):
    verifier = pq.scheme(NAME, passes=passes).stream_verifier(*sender.setup)
    asked = requests_of(verifier, sender)
    assert sum(length for source, _, length in asked if source != "message") == total


def test_bad_input():
    with pytest.raises(pq.InvalidKey, match="352188 bytes, and this has 3"):
        ONE_PASS.load_public_key(b"key")
    with pytest.raises(pq.InvalidOption, match="16 bytes, not 15"):
        testing.derive_key(NAME, bytes(15))
