"""LM-OTS, LMS and oo-winternitz against RFC 8554, Botan, ACVP and pyhsslms."""

import hashlib
import json
from itertools import product
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pqoffline as pq
from pqoffline import testing
from pqoffline._core import winternitz as core
from pqoffline.testing.kat import check_vector_file
from pqoffline.testing.vector_files import Mismatch
from tests.models import falcon, formats, lms
from tests.schemes.keyfiles.stress import MESSAGE, assert_nothing_reused

WS = (1, 2, 4, 8)
SPACINGS = [(w, 1 << k) for w in WS for k in range(w + 1)]


def read(vectors, name):
    return json.loads((vectors / "lms" / f"{name}.json").read_text())


def lms_key(encoded):
    height, w = 5 * (encoded[3] - 4), WS[encoded[7] - 1]
    return pq.scheme("lms", w=w, height=height).load_public_key(encoded)


def derived_c(seed, identifier, q):
    """The randomiser that cisco/hash-sigs and Botan use."""
    return hashlib.sha256(identifier + q.to_bytes(4) + b"\xff\xfd\xff" + seed).digest()


def test_rfc_8554(vectors, backend):
    cases = read(vectors, "rfc8554")
    for case in cases:
        top = lms_key(bytes.fromhex(case["hss_public_key"])[4:])
        signed, message = bytes.fromhex(case["hss_signature"])[4:], bytes.fromhex(case["message"])
        end = top.scheme.max_signature_bytes
        lower, signature = lms_key(signed[end : end + 56]), signed[end + 56 :]
        top.verify(signed[:end], lower.to_bytes())
        lower.verify(signature, message)
        with pytest.raises(pq.InvalidSignature):
            lower.verify(signature, message[1:])
    assert len(cases) == 2
    key = testing.derive_key(lower.scheme, bytes.fromhex(case["level2_seed"] + case["level2_I"]))
    assert key.public_key() == lower
    assert testing.sign_with(key, message, nonce=signature[8:40], leaf=4) == signature


@pytest.mark.parametrize("index", range(4))
def test_botans_one_time_keys(vectors, backend, index):
    case = read(vectors, "lmots-botan")[index]
    seed, identifier, q = bytes.fromhex(case["Seed"]), bytes.fromhex(case["I"]), int(case["q"])
    scheme = pq.scheme("winternitz", w=WS[int(case["TypeId"]) - 1])
    key = testing.load_private_key(scheme, seed + identifier + q.to_bytes(4))
    assert key.public_key().to_bytes()[24:].hex() == case["PublicKey"]
    key.precompute(1)
    with mock.patch("os.urandom", return_value=derived_c(seed, identifier, q)):
        signature = key.sign(bytes.fromhex(case["Msg"]))
    assert hashlib.sha256(signature).hexdigest() == case["HashSig"]


@pytest.mark.parametrize("index", range(3))
def test_botans_trees(vectors, index):
    case = read(vectors, "lms-botan")[index]
    encoded, seed, q = bytes.fromhex(case["PublicKey"]), bytes.fromhex(case["Seed"]), int(case["q"])
    key = testing.derive_key(lms_key(encoded).scheme, seed + encoded[8:24])
    assert key.public_key().to_bytes() == encoded
    nonce = derived_c(seed, encoded[8:24], q)
    signature = testing.sign_with(key, bytes.fromhex(case["Msg"]), nonce=nonce, leaf=q)
    assert hashlib.sha256(signature).hexdigest() == case["HashSig"]


@pytest.mark.parametrize(("name", "count"), [("keyGen", 9), ("sigVer", 8), ("sigVer-SP800-208", 8)])
def test_acvp(vectors, name, count, tmp_path):
    agreement = check_vector_file(vectors / "lms" / f"acvp-LMS-{name}.json")
    assert agreement.summary.startswith(f"{count} of {count} ")
    changed = read(vectors, f"acvp-LMS-{name}")
    first = changed["testGroups"][0]["tests"][0]
    first |= {"i": "00" * 16} if name == "keyGen" else {"testPassed": not first["testPassed"]}
    (tmp_path / "changed.json").write_text(json.dumps(changed))
    with pytest.raises(Mismatch):
        check_vector_file(tmp_path / "changed.json")


@pytest.mark.parametrize(
    ("hash", "w"), [*(("sha256", w) for w in WS), *product(lms.HASHES[1:], WS[:3])]
)
def test_both_ways_with_pyhsslms(hash, w):
    pyhsslms = pytest.importorskip("pyhsslms")
    key = pq.scheme("lms", hash=hash, w=w, height=5).generate()
    public, raw = key.public_key(), testing.private_key_bytes(key)
    encoded = public.to_bytes()
    theirs = pyhsslms.LmsPrivateKey(encoded[:4], encoded[4:8], SEED=raw[:-16], I=raw[-16:])
    assert theirs.publicKey().serialize() == encoded
    key.precompute(1)
    for _ in range(2):
        public.verify(theirs.sign(MESSAGE), MESSAGE)
        assert theirs.publicKey().verify(MESSAGE, key.sign(MESSAGE))


@given(
    st.sampled_from(lms.HASHES),
    st.sampled_from(SPACINGS),
    st.binary(min_size=52, max_size=52),
    st.binary(),
    st.booleans(),
)
def test_a_coupon_gives_the_ordinary_signature(hash, options, raw, message, with_key):
    w, spacing = options
    row = core.row(hash, w, 0, 0, spacing)
    raw, nonce = raw[32 - row.n :], raw[: row.n]
    plain, signer = core.Signer.decode(row, raw), core.Signer.unbuilt(row, raw)
    coupon = signer.build(with_coupon=with_key) or signer.make_coupon(0)
    assert signer.public_key() == plain.public_key()
    signer._fields.seed[0] ^= 1  # so that only the coupon can give the right chains
    with mock.patch("os.urandom", return_value=nonce):
        assert signer.sign_at(0, message, coupon) == plain.sign_from_seed(0, message, nonce)
    assert not any(row.encode_token(coupon))


def test_ctrl_c_can_stop_key_generation_between_few_leaves(monkeypatch):
    runs = []

    def generate_leaves(*arguments):
        runs.append(arguments[-1])
        if len(runs) == 3:
            raise KeyboardInterrupt

    scheme = pq.scheme("lms:height=15,w=8")
    monkeypatch.setattr(scheme._tree, "_generate_leaves", generate_leaves)
    with pytest.raises(KeyboardInterrupt):
        scheme.generate()
    assert max(runs) <= 64


@pytest.mark.parametrize(
    ("name", "turned", "start", "leaves"),
    [("lms:height=5", 1, 0, [0, 1, 2, 3]), ("hss:w=2", 32, 4, [0] * 32 + [1] * 32)],
)
def test_a_coupon_serves_no_other_position(name, turned, start, leaves):
    """Each is another leaf's, or that of the same leaf in another tree."""
    key = pq.scheme(name).generate()
    key.precompute(len(leaves))
    key._store.tokens.rotate(turned)
    coupons = [each.checkpoints if "hss" in name else each for each in key._store.tokens]
    signatures = [key.sign(MESSAGE) for _ in leaves]
    assert not any(map(any, coupons))  # each is wiped, though it signed nothing
    assert [int.from_bytes(signature[start : start + 4]) for signature in signatures] == leaves
    assert_nothing_reused(key, signatures)


def test_a_key_file_stores_the_tree(tmp_path):
    pq.scheme("lms:height=5").generate().save(tmp_path / "key")
    with mock.patch.object(core.Signer, "build", side_effect=AssertionError):
        key = pq.open_key(tmp_path / "key")
        key.public_key().verify(key.sign(MESSAGE), MESSAGE)


def test_certifying_and_precomputing_share_one_walk(kept):
    key = kept(pq.scheme("oo-winternitz").generate())
    with mock.patch.object(core.Signer, "make_coupon", side_effect=AssertionError):
        key.precompute(2)
    assert key.ready == 2
    key.public_key().verify(key.sign(MESSAGE), MESSAGE)


def test_the_pinned_online_offline_signature_has_the_documented_parts():
    pyhsslms = pytest.importorskip("pyhsslms")
    pinned = json.loads(Path(__file__).with_name("pinned_formats.json").read_text())
    public = pq.scheme("oo-winternitz").generate(seed=bytes.fromhex(pinned["seed"])).public_key()
    signed, message = map(bytes.fromhex, (pinned["signatures"]["oo-winternitz"], pinned["message"]))
    public.verify(signed, message)
    encoded, one_time, certificate = public.to_bytes(), signed[:56], signed[56:722].rstrip(b"\0")
    key_id = formats.hash_fields(formats.LABEL, b"falcon-padded-512", b"winternitz:w=4", encoded)
    assert falcon.verify(encoded, certificate, formats.LABEL + key_id + one_time, 512)
    assert pyhsslms.LmotsPublicKey.deserialize(one_time).verify(key_id + message, signed[722:])


@pytest.mark.parametrize(
    ("name", "identity", "listed"),
    [
        ("lms", "lms:height=10,w=4", {"w": 4, "height": 10, "spacing": 4}),
        ("winternitz", "winternitz:w=4", {"w": 4, "spacing": 4}),
        ("oo-winternitz", "oo-winternitz:w=4", {"w": 4, "spacing": 4}),
    ],
)
def test_later_options_are_named_only_away_from_their_defaults(name, identity, listed):
    scheme, other = pq.scheme(name, hash="sha256"), pq.scheme(name, hash="shake256-192")
    assert (scheme, scheme.identity, scheme.options) == (pq.scheme(name), identity, listed)
    assert scheme.options["hash"] == "sha256"
    assert other.identity == identity.replace(":", ":hash=shake256-192,")
    assert other.options == listed | {"hash": "shake256-192"}


def test_a_key_with_other_options_is_refused():
    encoded = pq.scheme("lms:height=5").generate().public_key().to_bytes()
    for name in "lms", "lms:height=5,w=8", "winternitz":
        with pytest.raises(pq.InvalidKey, match="own options"):
            pq.scheme(name).load_public_key(encoded)
