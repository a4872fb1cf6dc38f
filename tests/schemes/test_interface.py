"""What holds for every scheme: check_scheme's properties, and the stricter habits of our own."""

import copy
import io
import pickle
import re
from itertools import product

import pytest

import pqoffline as pq
from pqoffline import testing
from tests.models import lms
from tests.slh_dsa import SLOW_SETS

SEED = bytes(range(32))
MESSAGE = b"a message"
DETERMINISTIC = ("rainbow-1", "ed25519", "dilithium2")
NAMES = sorted({*pq.scheme_names()} - SLOW_SETS)
IN_PQCLEAN = r"(falcon|falcon-padded|ml-dsa)-\d+"
# Other options, and the constructions: how many examples each gets, and if every byte is altered.
VARIANTS = {
    "glp-2:compressed=False": (2, False),
    "hss:hash=shake256-192,levels=3,w=2": (4, False),
    **{f"lms:hash={hash},height=5": (4, False) for hash in lms.HASHES[1:]},
    "batch-falcon-512": (20, False),
    "batch-lazy-falcon-512": (20, False),
    "batch-oo-falcon-512": (20, False),
    "batch-ml-dsa-44": (20, True),
    "batch-ecdsa-p256:format=ietf": (20, True),
    "batch-ed25519:node_bytes=24": (20, True),
    "oo-ml-dsa-44+lms:height=5,w=2": (2, False),
    "oo-ecdsa-p256+winternitz": (2, False),
    "oo-falcon-512+ml-dsa-44:long_arithmetic=emulated": (2, False),
    "oo-glp-2+lazy-falcon-512:budget=2,long_compressed=False": (2, False),
    "oo-ed25519+oo-winternitz": (2, False),
    "batch-oo-ed25519+ecdsa-p256": (2, False),
}


@pytest.fixture(params=NAMES, scope="module")
def scheme(request):
    # A tree of the default height takes too long to be built hundreds of times.
    return pq.scheme("lms:height=5" if request.param == "lms" else request.param)


@pytest.fixture(scope="module")
def key(scheme):
    """For the tests that spend nothing."""
    return scheme.generate()


@pytest.fixture(scope="module")
def signed(scheme):
    key = scheme.generate()
    return key.public_key(), key.sign(MESSAGE)


@pytest.mark.parametrize("name", [*("lms:height=5" if n == "lms" else n for n in NAMES), *VARIANTS])
def test_every_property_holds(name):
    scheme = pq.scheme(name)
    assert str(scheme) == name
    # These sign slowly and at length, so test_sphincs.py alters each value instead of each byte.
    is_sphincs = name.startswith(("sphincs-", "slh-dsa-"))
    is_slow = is_sphincs or name == "gemss-128"
    examples, exhaustive = VARIANTS.get(name, (2 if is_slow else 40, not is_sphincs))
    has_proof = is_sphincs or "oo-" in name or name.startswith(("lms", "hss"))  # such as a path
    report = testing.check_scheme(
        scheme,
        examples=examples,
        exhaustive=exhaustive,
        deterministic=name in DETERMINISTIC,
        repeats_parts=has_proof,
        strongly_unforgeable="glp-" not in name,  # see test_glp.py
    )
    expected = {"reference_accepts_ours", "we_accept_reference"}
    if scheme.budget is None:
        expected.add("budget")
    if has_proof or scheme.budget == 1:
        expected.add("no_repeated_parts")
    assert report.skipped.keys() == expected


@pytest.mark.parametrize("name", [name for name in NAMES if re.fullmatch(IN_PQCLEAN, name)])
def test_keys_and_signatures_pass_both_ways_with_pqclean(name, backend):
    peer, scheme = pytest.importorskip(f"pqcrypto.sign.{name.replace('-', '_')}"), pq.scheme(name)
    ours = scheme.generate()
    pairs = [peer.generate_keypair(), (ours.public_key().to_bytes(), ours.to_bytes())]
    for (public, private), message, ready in product(pairs, [b"", MESSAGE * 50], [0, 5]):
        key = scheme.load_private_key(private)
        assert (key.public_key().to_bytes(), key.to_bytes()) == (public, private)
        key.precompute(ready)
        assert peer.verify(public, message, key.sign(message))
        assert not peer.verify(public, message + b"!", key.sign(message))
        assert scheme.load_public_key(public).verify(peer.sign(private, message), message) is None


@pytest.mark.parametrize("name", ["falcon-512", "lazy-falcon-512"])
def test_emulated_arithmetic_agrees_with_the_default(name):
    report = testing.check_scheme(f"{name}:arithmetic=emulated", reference=name, examples=5)
    assert {"reference_accepts_ours", "we_accept_reference"} <= set(report.passed)


def test_a_signature_may_be_any_bytes_like_object(signed):
    public, signature = signed
    assert public.verify(bytearray(signature), io.BytesIO(MESSAGE)) is None
    with pytest.raises(pq.InvalidSignature):
        public.verify(bytearray(signature), MESSAGE + b"!")


def test_the_declared_size_is_tight(scheme, signed):
    assert len(signed[1]) >= 0.8 * scheme.max_signature_bytes


def test_only_unlimited_private_keys_convert_to_bytes(scheme, key):
    assert scheme.has_private_encoding == (key.remaining is None)  # check_scheme tries those
    if key.remaining is not None:
        with pytest.raises(pq.InvalidKey, match="budget"):
            key.to_bytes()
        with pytest.raises(pq.InvalidKey, match="budget"):
            scheme.load_private_key(testing.private_key_bytes(key))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_private_keys_cannot_be_duplicated(key, duplicate):
    with pytest.raises(TypeError, match="cannot be copied or pickled"):
        duplicate(key)


def test_repr_names_the_scheme_and_its_status(scheme, key):
    assert f"{scheme} ({scheme.security.status})" in repr(key)


def test_precompute_counts_only_where_there_is_an_offline_phase(scheme):
    key = scheme.generate()
    key.precompute(3)
    ready = min(3, scheme.budget or 3) if scheme.has_offline_phase else 0
    assert key.ready == ready
    key.sign(MESSAGE)
    assert key.ready == max(0, ready - 1) or scheme.tokens_per_signature > 1
    for bad in -1, 1.5, "2", True, None:
        with pytest.raises(pq.InvalidOption, match="whole number"):
            key.precompute(bad)


def test_a_seed_does_not_repeat_the_randomness(scheme):
    first, second = (scheme.generate(seed=SEED, used=0) for _ in range(2))
    deterministic = scheme.name in DETERMINISTIC
    end = 41 + (scheme._descriptor.signed_keys_bytes if scheme.name == "hss" else 0)  # they repeat
    assert (first.sign(MESSAGE)[:end] == second.sign(MESSAGE)[:end]) == deterministic


def test_bad_seeds_are_refused(scheme):
    for bad in b"", bytes(31), bytes(33):
        with pytest.raises(pq.InvalidOption, match="32 bytes"):
            scheme.generate(seed=bad, used=0)
    for bad in 32, "x" * 32:
        with pytest.raises(TypeError, match="bytes-like"):
            scheme.generate(seed=bad, used=0)


def test_bad_contexts_are_named(scheme, signed):
    key = scheme.generate()
    key.public_key().verify(key.sign(MESSAGE, context=bytearray()), MESSAGE, context=b"")
    too_long = bytes(scheme.max_context_bytes + 1)
    with pytest.raises(pq.InvalidOption, match="context"):
        key.sign(MESSAGE, context=too_long)
    with pytest.raises(pq.InvalidOption, match="context"):
        signed[0].verify(signed[1], MESSAGE, context=too_long)
    with pytest.raises(TypeError, match="context"):
        key.sign(MESSAGE, context="")


def test_text_is_a_type_error(scheme, key, signed):
    public, signature = signed
    for call in (
        lambda: key.sign("text"),
        lambda: public.verify(signature, "text"),
        lambda: public.verify(signature.hex(), MESSAGE),
        lambda: scheme.load_public_key(public.to_bytes().hex()),
    ):
        with pytest.raises(TypeError, match="not str"):
            call()
