"""What holds for every streaming verifier, on the host."""

import pickle
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pqoffline as pq
from pqoffline.targets.streams import senders
from tests.slh_dsa import ONLY_KNOWN_HERE, SLOW_SETS
from tests.streams import (
    FORMS,
    NAMES,
    accepts,
    flipped,
    known_senders,
    requests_of,
    valid_sender,
    verdict,
    verifies,
    with_data,
)


@pytest.fixture(params=FORMS, scope="module")
def scheme(request):
    return pq.scheme(request.param)


@pytest.fixture(scope="module")
def sender(scheme):
    return valid_sender(scheme)


def test_the_vectors_verify(scheme, vectors, backend):
    known = list(known_senders(vectors, scheme))
    assert len(known) >= (1 if scheme.name in ONLY_KNOWN_HERE else 2)
    for sender, context in known:
        assert verdict(scheme, sender, context=context)


def test_the_verdict_is_the_one_shot_verdict(scheme, sender):
    least = scheme._streaming.kind.min_chunk_bytes
    is_large = scheme.public_key_bytes > 10_000  # tiny chunks would take seconds

    @given(
        source=st.sampled_from(["signature", "signature", "message"]),
        flips=st.lists(st.integers(-800, 1 << 20), max_size=2),
        resize=st.sampled_from([0, 0, 0, 0, -1, 1]),
        chunk_bytes=st.integers(900 if is_large else least, 3000),
    )
    def check(source, flips, resize, chunk_bytes):
        data = sender.data[source]
        for bit in flips:
            data = flipped(data, bit)
        altered = with_data(sender, **{source: (data + b"\0")[: len(data) + resize]})
        chunked = pq.scheme(scheme.name, **scheme.options | {"chunk_bytes": chunk_bytes})
        expected = verifies(scheme, *map(altered.data.get, ("public_key", "signature", "message")))
        assert verdict(chunked, altered) == expected
        assert expected == (altered == sender)

    check()


def test_the_least_chunk_size_works_and_is_kept_to(scheme, sender):
    least = scheme._streaming.kind.min_chunk_bytes
    chunked = pq.scheme(scheme.name, **scheme.options | {"chunk_bytes": least})
    verifier = chunked.stream_verifier(*sender.setup)
    assert max(length for *_, length in requests_of(verifier, sender)) <= least
    assert accepts(verifier)


@pytest.mark.parametrize("name", sorted({*NAMES} - SLOW_SETS))
@pytest.mark.parametrize("length", [0, 1 << 20])
def test_the_message_is_asked_for_once_and_in_order(name, length):
    scheme = pq.scheme(name)
    sender = next(senders(scheme, length))
    verifier, end = scheme.stream_verifier(*sender.setup), 0
    for source, offset, size in requests_of(verifier, sender):
        if source == "message":
            assert offset == end
            end += size
    assert end == length
    assert accepts(verifier)


def test_a_wrong_anchor_key_or_hint_is_rejected(scheme, sender):
    @given(st.integers(-64, 1 << 22))
    @settings(max_examples=6)
    def check(bit):
        assert not verdict(scheme, replace(sender, anchor=flipped(sender.anchor, bit)))
        for source in sources:
            assert not verdict(
                scheme, with_data(sender, **{source: flipped(sender.data[source], bit)})
            )

    asked = requests_of(scheme.stream_verifier(*sender.setup), sender)
    sources = {request.source for request in asked} & {"public_key", "hints"}
    assert ("hints" in sources) == bool(sender.data["hints"])
    assert "public_key" in sources or sender.anchor == sender.data["public_key"]
    check()


def test_another_keys_valid_signature_is_rejected(scheme, sender):
    other = valid_sender(scheme, seed=1)  # a seed gives another key
    assert not verdict(scheme, replace(other, anchor=sender.anchor))
    assert verdict(scheme, other)


def test_nothing_may_change_between_passes(scheme, sender):
    asked = requests_of(scheme.stream_verifier(*sender.setup), sender)
    for request in (asked[len(asked) // 2], asked[-1]):
        for which in range(1, asked.count(request) + 1):

            def change(now, chunk, times, altered=(request, which)):
                return flipped(chunk, 0) if (now, times) == altered else chunk

            assert not verdict(scheme, sender, change)


@pytest.mark.parametrize("fault", [lambda c: c[:-1], lambda c: c + b"\0", lambda c: b""])
def test_a_chunk_of_another_length_is_latched(scheme, sender, fault):
    asked = requests_of(scheme.stream_verifier(*sender.setup), sender)
    for target in (asked[0], asked[-1]):
        verifier = scheme.stream_verifier(*sender.setup)
        seen = requests_of(verifier, sender, lambda r, c, _, t=target: fault(c) if r == t else c)
        assert seen[-1] == target
        verifier.feed(sender.data[target.source][target.offset :][: target.length])
        assert verifier.next_request() is None
        for _ in range(2):
            with pytest.raises(pq.InvalidSignature, match="exactly what it asked for"):
                verifier.finish()


@pytest.mark.parametrize("surplus", [b"", b"more"])
def test_surplus_data_is_rejected(scheme, sender, surplus):
    verifier = scheme.stream_verifier(*sender.setup)
    sender.serve(verifier)
    assert accepts(verifier)
    verifier.feed(surplus)
    assert not accepts(verifier)


def test_an_early_finish_is_latched(scheme, sender):
    asked = requests_of(scheme.stream_verifier(*sender.setup), sender)
    for served in (0, len(asked) - 1):
        verifier = scheme.stream_verifier(*sender.setup)
        for number, (source, offset, length) in enumerate(asked):
            if number == served:
                assert not accepts(verifier)
                assert verifier.next_request() is None
            verifier.feed(sender.data[source][offset : offset + length])
        assert not accepts(verifier)


@pytest.mark.parametrize("length", [0, 1, 1 << 32, (1 << 64) - 1])
def test_an_impossible_signature_length_is_rejected(scheme, sender, length):
    valid = len(sender.data["signature"])
    for announced in (length, (length + valid) % (1 << 64) if length > 1 else length):
        verifier = scheme.stream_verifier(sender.anchor, announced, 33)
        requests_of(verifier, sender)
        assert not accepts(verifier)


@pytest.mark.parametrize("name", NAMES)
def test_contexts(name):
    scheme = pq.scheme(name)
    sender = valid_sender(scheme)
    if not scheme.max_context_bytes:
        with pytest.raises(pq.InvalidOption, match="no contexts"):
            scheme.stream_verifier(*sender.setup, context=b"c")
    else:
        assert not verdict(scheme, sender, context=b"c")


@pytest.mark.parametrize(
    ("use", "cause"),
    [
        (lambda s: s.stream_verifier(bytes(31), 600, 1), "anchor has 31 bytes"),
        (lambda s: s.stream_verifier(bytes(32), -1, 1), "signature's length"),
        (lambda s: s.stream_verifier(bytes(32), 600, 1 << 64), "message's length"),
        (lambda s: pq.scheme(s.name, chunk_bytes=6), "from 7 to 1,048,576"),
        (lambda s: pq.scheme(s.name, chunk_bytes="x"), "from 7 to"),
        (lambda s: pq.scheme(s.name, profile="tiny"), "'fast' or 'small'"),
        (lambda s: pq.scheme("ed25519").stream_verifier(bytes(32), 64, 1), "no streaming"),
        (lambda s: pq.scheme("ed25519").generate().public_key().anchor(), "no streaming"),
    ],
)
def test_bad_usage(use, cause):
    with pytest.raises(pq.InvalidOption, match=cause):
        use(pq.scheme("falcon-512"))


def test_a_scheme_that_streams_still_pickles(scheme, sender):
    assert verdict(pickle.loads(pickle.dumps(scheme)), sender)
