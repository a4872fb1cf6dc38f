"""What the tests of streaming on the host and on devices share."""

import json
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

import pqoffline as pq
from pqoffline import testing
from pqoffline.targets.streams import Sender, senders
from tests import slh_dsa

NAMES = [name for name in pq.scheme_names() if pq.scheme(name).has_stream_verifier]
# Each scheme in every form that has a verifier or a chunk size of its own. For SLH-DSA, whose
# profiles run the same code, the sha2-128 sets stand for all in `fast`.
FORMS = [
    f"{name}:profile={profile}{passes}"
    for name in NAMES
    for profile in (["small"] if name in slh_dsa.ONLY_KNOWN_HERE else ["fast", "small"])
    for passes in ([",passes=4", ",passes=1"] if "passes" in pq.scheme(name).options else [""])
]
# The stem of each scheme's files in the vectors' folder `streaming`.
VECTOR_FILES = {
    "rainbow-1": "rainbowI-classic",
    "gemss-128": "gemss-128",
    "sphincs-sha256-128s": "sphincs-sha256-128s-simple",
    "sphincs-sha256-128f": "sphincs-sha256-128f-simple",
    "dilithium2": "dilithium2",
}


@cache
def _signed(name, seed):
    return next(senders(pq.scheme(name), 33, seed))


def sender_for(scheme, public_key, signature, message):
    public = scheme.load_public_key(public_key)
    hints = public.stream_hints(signature, message)
    data = {"public_key": public_key, "signature": signature, "message": message, "hints": hints}
    return Sender(public.anchor(), data)


def with_data(sender, **data):
    return replace(sender, data=sender.data | data)


def valid_sender(scheme, seed=None):
    """Some schemes are slow to sign, so all of a scheme's forms get one signature for each seed."""
    data = _signed(scheme.name, seed).data
    return sender_for(scheme, data["public_key"], data["signature"], data["message"])


def round_3(vectors, name, number=0):
    """One of those files: its fields, its public key, and its signatures with their messages."""
    folder = vectors / "streaming"
    known = json.loads((folder / f"{VECTOR_FILES[name]}.key{number}.json").read_text())
    key = bytes.fromhex(known.get("pk", "")) or (folder / known["pk_file"]).read_bytes()
    return known, key, [(bytes.fromhex(p["sig"]), bytes.fromhex(p["msg"])) for p in known["pairs"]]


def known_senders(vectors, scheme):
    """Every published signature of the scheme, with its context."""
    if scheme.name in VECTOR_FILES:
        for known, key, pairs in (round_3(vectors, scheme.name, number) for number in (0, 1)):
            for pair in pairs:
                sender = sender_for(scheme, key, *pair)
                assert sender.anchor.hex() == known["anchor"]
                yield sender, b""
    elif scheme.name == "falcon-512":
        records = testing.read_rsp(vectors / "falcon" / "falcon512-KAT.rsp")
        for record in records:
            yield sender_for(scheme, record.pk, *testing.detach(record.sm)), b""
    elif scheme.name in slh_dsa.ONLY_KNOWN_HERE:
        key, signature = slh_dsa.known_answer(scheme.name)
        signed = key.public_key().to_bytes(), signature, slh_dsa.MESSAGE
        yield sender_for(scheme, *signed), slh_dsa.CONTEXT
    elif scheme.name.startswith("slh-dsa"):
        for test in json.loads((vectors / "slh-dsa/SLH-DSA-SHA2-128-signatures.json").read_text()):
            key, *signed, context = (
                bytes.fromhex(test[field]) for field in ("pk", "signature", "message", "context")
            )
            if test["parameterSet"].lower() == scheme.name:
                yield sender_for(scheme, key, *signed), context
    elif scheme.name in ("lms", "hss"):
        for case in json.loads((vectors / "lms" / "rfc8554.json").read_text()):
            key, signature, message = (
                bytes.fromhex(case[f]) for f in ("hss_public_key", "hss_signature", "message")
            )
            if scheme.name == "lms":  # the bottom tree
                key, signature = signature[-1348:-1292], signature[-1292:]
                scheme = pq.scheme("lms:height=5,w=8")
            yield sender_for(scheme, key, signature, message), b""
    elif scheme.name == "ml-dsa-44":
        file = json.loads((vectors / "ml-dsa" / "acvp-ML-DSA-44-sigVer.json").read_text())
        for test in file["testGroups"][0]["tests"]:
            key, *signed, context = (
                bytes.fromhex(test[field]) for field in ("pk", "signature", "message", "context")
            )
            if test["testPassed"]:
                yield sender_for(scheme, key, *signed), context
    elif scheme.name.startswith("ml-dsa"):  # another library's signatures stand in
        key = pq.scheme(f"{scheme.name}-cryptography").generate()
        for size in range(0, 256, 51):
            message, context = b"m" * size, b"c" * (255 - size)
            signed = key.sign(message, context), message
            yield sender_for(scheme, key.public_key().to_bytes(), *signed), context
    else:
        pytest.fail(f"{scheme.name} has no vectors here")


def requests_of(verifier, sender, change=lambda request, chunk, times: chunk):
    """Serve a verifier, through `change`, which also learns how often a chunk has been sent."""
    asked, times = [], Counter()
    for request in verifier:
        source, offset, length = request
        asked.append(request)
        times[request] += 1
        verifier.feed(
            change(request, sender.data[source][offset : offset + length], times[request])
        )
    return asked


def accepts(verifier):
    try:
        return verifier.finish() is None
    except pq.InvalidSignature:
        return False


def verifies(scheme, public_key, signature, message):
    """The one-shot verdict."""
    try:
        return scheme.load_public_key(public_key).verify(signature, message) is None
    except pq.InvalidSignature:
        return False


def flipped(data, bit):
    bit %= 8 * len(data)
    return data[: bit // 8] + bytes([data[bit // 8] ^ 1 << bit % 8]) + data[bit // 8 + 1 :]


def verdict(scheme, sender, change=lambda request, chunk, times: chunk, context=b""):
    """Whether a streaming verifier accepts what the sender serves."""
    verifier = scheme.stream_verifier(*sender.setup, context=context)
    requests_of(verifier, sender, change)
    return accepts(verifier)
