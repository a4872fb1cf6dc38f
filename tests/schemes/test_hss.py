"""HSS, and LMS with each hash, against RFC 8554, RFC 9858 and pyhsslms."""

import hashlib
import json
import pickle
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pqoffline as pq
from pqoffline import testing
from pqoffline._core import winternitz as core
from pqoffline._core._native import ffi, lib
from tests.models import lms
from tests.schemes.keyfiles.stress import MESSAGE, assert_nothing_reused
from tests.schemes.test_descriptors import aligned, draw
from tests.streams import flipped, sender_for, verdict, verifies

each_hash = pytest.mark.parametrize("hash", lms.HASHES)
LEVELS = st.tuples(
    st.sampled_from(lms.HASHES), st.sampled_from([5, 10, 15, 20, 25]), st.sampled_from([1, 2, 4])
)

# Test cases 1 to 3 of RFC 9858: the first byte of SEED, the public key, the message, q, C, and the
# SHA-256 of the signature.
RFC_9858 = [
    (
        0x00,
        "000000010000000a00000008202122232425262728292a2b2c2d2e2f"
        "2c571450aed99cfb4f4ac285da14882796618314508b12d2",
        b"Test message for SHA256-192\n",
        5,
        "0b5040a18c1b5cabcbc85b047402ec6294a30dd8da8fc3da",
        "95b9e6732d5401bb4d0c9989cb6e507ced458bc9da9bf45d8764f91903bd8bbb",
    ),
    (
        0x30,
        "000000010000001400000010505152535455565758595a5b5c5d5e5f"
        "db54a4509901051c01e26d9990e550347986da87924ff0b1",
        b"Test message for SHAKE256-192\n",
        6,
        "84219da9ce9fffb16edb94527c6d10565587db28062deac4",
        "efeb4409c4af9ada25d9ad13f035f0cbcbdf000a1fea0a17add1c6fbc76e8daf",
    ),
    (
        0x60,
        "000000010000000f0000000c808182838485868788898a8b8c8d8e8f"
        "9bb7faee411cae806c16a466c3191a8b65d0ac31932bbf0c2d07c7a4a36379fe",
        b"Test mesage for SHAKE256-256\n",
        7,
        "b82709f0f00e83759190996233d1ee4f4ec50534473c02ffa145e8ca2874e32b",
        "5137b847026f68e399fca1f6cc8b8c4e7a309e2d3babf05078d4393e43c099f7",
    ),
]


def verdicts(scheme, key, signature, message):
    """Whole, and as a stream."""
    scheme = pq.scheme(scheme)
    sender = sender_for(scheme, key, signature, message)
    return verifies(scheme, key, signature, message), verdict(scheme, sender)


def forbidding_trees():
    return mock.patch.object(core.Signer, "build", side_effect=AssertionError("a tree"))


def test_rfc_8554(vectors, backend):
    first, second = (
        [bytes.fromhex(case[field]) for field in ("hss_public_key", "hss_signature", "message")]
        for case in json.loads((vectors / "lms" / "rfc8554.json").read_text())
    )
    for key, signature, message in first, second:
        assert verdicts("hss", key, signature, message) == (True, True)
        assert verdicts("hss", key, signature, message[1:]) == (False, False)
    # The second case gives its private key, and derives its child and its randomiser as we do.
    seed = bytes.fromhex("558b8966c48ae9cb898b423c83443aae014a72f1b1ab5cc85cf1d892903b5439")
    top = testing.load_private_key("lms", seed + key[12:28])
    child, signed_key = top._signer.make_child(3)
    assert child.encode()[32:] == signature[4 + 2508 + 8 :][:16]
    assert signed_key[:40] == signature[4:44]


def test_a_childs_seed_never_becomes_bytes_which_cannot_be_wiped():
    top = pq.scheme("hss:w=1").generate()._signer
    made = []

    def noting(*arguments):
        made.append(bytes(*arguments))
        return made[-1]

    with mock.patch.object(core, "bytes", noting, create=True):
        child, signed_key = top.make_child(3)
    seed = child.encode()[:32]
    assert signed_key[8:40] in made  # the randomiser, which is derived beside it
    assert not any(seed in each for each in made)


@pytest.mark.parametrize("case", RFC_9858, ids=lambda case: case[2].split()[-1].decode())
def test_rfc_9858(case, backend):
    first, encoded, message, q, randomiser, digest = case
    encoded, randomiser = bytes.fromhex(encoded), bytes.fromhex(randomiser)
    public = pq.scheme("hss").load_public_key(encoded)
    seed = bytes(range(first, first + len(randomiser)))
    key = testing.load_private_key(public.scheme, seed + encoded[12:28])
    assert key.public_key() == public
    signature = testing.sign_with(key, message, nonce=randomiser, leaf=q)
    assert hashlib.sha256(signature).hexdigest() == digest
    assert verdicts("hss", encoded, signature, message) == (True, True)


@each_hash
@pytest.mark.parametrize("levels", [1, 3])
def test_both_ways_with_pyhsslms(hash, levels):
    pyhsslms = pytest.importorskip("pyhsslms")
    scheme = pq.scheme("hss", hash=hash, levels=levels, w=2)
    key = scheme.generate(seed=bytes(32), used=max(0, scheme.budget // 32 - 2))
    theirs = pyhsslms.HssPublicKey.deserialize(key.public_key().to_bytes())
    key.precompute(3)  # with three levels, into new trees on two of them
    for _ in range(4):
        assert theirs.verify(MESSAGE, signature := key.sign(MESSAGE))
        assert len(signature) == scheme.max_signature_bytes
    assert not theirs.verify(b"another", signature)
    signer = pyhsslms.HssPrivateKey(levels, *lms.type_codes(hash, 5, 2))
    encoded = signer.publicKey().serialize()
    assert verdicts("hss", encoded, signer.sign(MESSAGE), MESSAGE) == (True, True)
    assert pq.scheme("hss").load_public_key(encoded).scheme == scheme


@each_hash
@pytest.mark.parametrize(("height", "w"), [(10, 8), (15, 1), (20, 2), (25, 4)])
def test_lms_verifies_any_height(hash, height, w, backend):
    name = f"lms:hash={hash},height={height},w={w}"
    key, signature = lms.lms_signed(MESSAGE, hash, height, w)
    assert verdicts(name, key, signature, MESSAGE) == (True, True)
    assert verdicts(name, key, flipped(signature, -1), MESSAGE) == (False, False)
    outside = (1 << height).to_bytes(4) + signature[4:]
    assert verdicts(name, key, outside, MESSAGE) == (False, False)
    with pytest.raises(pq.InvalidSignature, match="outside the tree"):
        pq.scheme(name).load_public_key(key).verify(outside, MESSAGE)


@given(st.lists(LEVELS, min_size=1, max_size=8), st.integers(32, 3000), st.data())
@settings(max_examples=25)
def test_any_levels_verify_and_no_altered_signature_does(levels, chunk_bytes, data):
    key, signature = lms.hss_signed(MESSAGE, levels)
    name = f"hss:chunk_bytes={chunk_bytes}"
    assert verdicts(name, key, signature, MESSAGE) == (True, True)
    at = data.draw(st.integers(0, len(signature) - 1))
    for altered in flipped(signature, 8 * at), signature[:at], signature + b"\0":
        assert verdicts(name, key, altered, MESSAGE) == (False, False)


def test_every_field_but_the_hashes_is_checked_by_both_verifiers():
    key, signature = lms.hss_signed(MESSAGE, [("shake256-192", 5, 4), ("sha256", 5, 4)])
    child = 4 + 1380
    fields = [0, 4, 8, child - 124, child, child + 4, child + 56, child + 60, len(signature) - 164]
    for bit in (8 * start + bit for start in fields for bit in range(32)):
        assert verdicts("hss", key, flipped(signature, bit), MESSAGE) == (False, False)


def test_a_signed_key_is_not_a_signature_under_the_top_key():
    key, signature = lms.hss_signed(MESSAGE, [("sha256", 5, 4)] * 2)
    short, child = bytes(4) + signature[4:2352], signature[2352:2408]
    assert verdicts("hss", (1).to_bytes(4) + key[4:], short, child) == (True, True)
    assert verdicts("hss", key, short, child) == (False, False)


def test_the_longest_signature_is_the_stated_limit():
    key, signature = lms.hss_signed(MESSAGE, [("sha256", 25, 1)] * 8)
    assert len(signature) == core.MAX_HSS_SIGNATURE_BYTES
    assert verdicts("hss", key, signature, MESSAGE) == (True, True)


def test_a_loaded_key_has_its_own_options_and_security(tmp_path):
    encoded, _ = lms.hss_signed(MESSAGE, [("shake256-192", 20, 2), ("sha256", 5, 4)])
    public = pq.scheme("hss", profile="small").load_public_key(encoded)
    assert str(public.scheme) == "hss:hash=shake256-192,height=20,profile=small,w=2"
    assert (public.scheme.security.bits, public.scheme.security.category) == (192, 3)
    public.save(tmp_path / "key.pub")
    assert pq.open_public_key(tmp_path / "key.pub") == public == pickle.loads(pickle.dumps(public))


@pytest.mark.parametrize(
    ("head", "length", "cause"),
    [
        ("", 0, "nothing"),
        ("000000000000000500000004", 60, "1 to 8"),
        ("000000090000000500000004", 60, "1 to 8"),
        ("00000002000000050000000c", 60, "of one hash"),
        ("000000020000001900000011", 60, "of one hash"),
        ("000000020000000500000004", 52, "has 60 bytes"),
        ("000000020000000a00000008", 60, "has 52 bytes"),
    ],
)
def test_a_malformed_key_is_refused(head, length, cause):
    with pytest.raises(pq.InvalidKey, match=cause):
        pq.scheme("hss").load_public_key(bytes.fromhex(head).ljust(length, b"\0"))


@pytest.mark.parametrize("in_file", [False, True])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_ready_signature_builds_no_tree(in_file, threads, tmp_path):
    key = pq.scheme("hss:levels=3,w=2").generate(seed=bytes(32), used=1000)
    key.precompute(50, threads=threads)
    if in_file:
        key.save(tmp_path / "key")
        pq.open_key(tmp_path / "key").precompute(20, threads=threads)
    with forbidding_trees():
        key = pq.open_key(tmp_path / "key") if in_file else key
        signatures = [key.sign(MESSAGE) for _ in range(key.ready)]
    assert len(signatures) == (70 if in_file else 50)
    assert_nothing_reused(key, [*signatures, key.sign(MESSAGE)])


def test_each_tree_is_built_once():
    key = pq.scheme("hss:levels=3,w=1").generate(seed=bytes(32), used=1024 - 40)
    make = core.Signer.make_child
    with mock.patch.object(core.Signer, "make_child", autospec=True, side_effect=make) as built:
        key.precompute(50)
        for _ in range(90):
            key.sign(MESSAGE)
    assert built.call_count == 2 + 4


def test_a_seed_gives_unrelated_keys_under_other_options():
    """Or one leaf would sign two children, or a child and a message."""
    names = ["hss", "hss:levels=1", "hss:levels=3", "hss:w=2", "hss:hash=shake256", "lms:height=5"]
    keys = [pq.scheme(name).generate(seed=bytes(32), used=0) for name in names]
    assert len({testing.private_key_bytes(key)[:24] for key in keys}) == len(names)


def test_the_largest_budget_fits_a_key_file(tmp_path):
    scheme = pq.scheme("hss:levels=7,height=10,w=1,hash=sha256-192")
    assert scheme.budget == 1 << 60
    scheme.generate(seed=bytes(32), used=scheme.budget - 1).save(tmp_path / "key")
    key = pq.open_key(tmp_path / "key")
    key.public_key().verify(key.sign(MESSAGE), MESSAGE)
    assert key.remaining == 0


@pytest.mark.parametrize("name", ["lms:height=25", "hss:height=25,hash=shake256-192"])
def test_a_tree_that_cannot_be_kept_is_refused_at_once(name):
    with forbidding_trees(), pytest.raises(pq.InvalidOption, match=r"only verifies.* MiB"):
        pq.scheme(name).generate()


@pytest.mark.parametrize("name", ["lms:height=25,hash=shake256-192", "hss:height=20,levels=3"])
def test_a_verifier_is_measured_without_a_tall_tree(name):
    frame = pq.bench(name, operations=["verify", "stream_verify"], runs=2)
    assert set(frame.operation) == {"verify", "stream_verify"}
    key = pq.scheme(name)._generate_for_verifiers()
    assert len(key.sign(MESSAGE)) == key.scheme.max_signature_bytes
    with pytest.raises(pq.KeyExhausted):
        key.sign(MESSAGE)


def test_ctrl_c_while_building_a_child_loses_only_its_position():
    key = pq.scheme("hss").generate()
    interrupted = mock.patch.object(key.scheme._tree, "_finish_tree", side_effect=KeyboardInterrupt)
    with interrupted, pytest.raises(KeyboardInterrupt):
        key.sign(MESSAGE)
    assert_nothing_reused(key, [key.sign(MESSAGE)])
    assert key.remaining == 1022


@pytest.mark.parametrize("name", ["hss", "hss:hash=shake256-192,levels=3,w=2"])
def test_the_descriptor_gives_the_same_signatures(name):
    s, key = lib.pqo_scheme_find(name.encode()), pq.scheme(name).generate()
    signer, token, raw = (
        aligned(s.signer_bytes),
        aligned(s.token_bytes),
        testing.private_key_bytes(key),
    )
    assert s.load_private(s.set, signer, ffi.NULL, raw, len(raw), ffi.NULL) == 0
    random, text = ffi.new("pqo_random *", [draw]), ffi.from_buffer("uint8_t[]", MESSAGE)
    message, out = (
        ffi.new("pqo_message *", [text, len(text)]),
        ffi.new("uint8_t[]", s.max_signature_bytes),
    )
    ready = []
    take = ffi.callback("void *(*)(pqo_tokens *)", lambda _: ready.pop() if ready else ffi.NULL)

    def sign(position, token_of=None):
        if token_of is not None:
            assert s.precompute(s.set, token, signer, token_of, random, ffi.NULL) == 0
            ready.append(token)
        tokens = ffi.new("pqo_tokens *", [take, ffi.NULL])
        return s.sign(s.set, out, signer, position, tokens, message, random, ffi.NULL)

    start, n = key.scheme._descriptor.signed_keys_bytes + 8, key.scheme._descriptor.n
    for position, token_of in (0, None), (31, 31), (32, None), (992, 992), (s.budget - 1, None):
        assert sign(position, token_of) == len(out)
        nonce = bytes(out)[start : start + n]
        assert bytes(out) == testing.sign_with(key, MESSAGE, nonce=nonce, leaf=position)
    assert sign(33, token_of=1) == lib.PQO_TOKEN_SPENT
