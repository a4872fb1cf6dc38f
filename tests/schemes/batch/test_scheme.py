"""batch-NAME through the public interface. Every refusal is tried with the cache cold and warm."""

import io
import itertools
import json
import pickle
from pathlib import Path

import pytest

import pqoffline as pq
from pqoffline import testing
from pqoffline.schemes.batch import keys
from tests.models import batch as model

MESSAGES = [b"", b"same", b"same", b"three", b"four"]
FORMS = ["batch-falcon-512", "batch-ecdsa-p256:format=ietf", "batch-ed25519:node_bytes=24"]
PINNED = json.loads(Path(__file__).with_name("pinned.json").read_text())


class Signed:
    def __init__(self, name, cache):
        self.key = pq.scheme(name).generate()
        self.scheme, self.public = self.key.scheme, self.key.public_key()
        self.signatures = self.key.sign_batch(MESSAGES)
        self.n, self.cache = self.scheme.options["node_bytes"], cache

    def verify(self, signature, message):
        public = self.public if self.cache == "none" else self.public.with_cache()
        if self.cache == "warm":
            public.verify(self.signatures[0], MESSAGES[0])
        public.verify(signature, message)

    def refuses(self, signature, message, cause=None):
        with pytest.raises(pq.InvalidSignature, match=cause):
            self.verify(signature, message)


@pytest.fixture(params=["none", "cold", "warm"])
def cache(request):
    return request.param


@pytest.fixture(params=FORMS)
def signed(request, cache):
    return Signed(request.param, cache)


@pytest.fixture
def tweakable(cache):
    return Signed("batch-ed25519", cache)


@pytest.fixture
def ietf(cache):
    return Signed("batch-ed25519:format=ietf", cache)


@pytest.mark.parametrize("name", pq.scheme_names())
def test_batch_goes_before_any_name(name):
    base, scheme = pq.scheme(name), pq.scheme(f"batch-{name}")
    key = scheme.generate()
    key.precompute(1)
    assert (key.ready, key.remaining) == (base.has_offline_phase, base.budget)
    public = scheme.load_public_key(key.public_key().to_bytes())
    for signature, message in zip(key.sign_batch(MESSAGES), MESSAGES, strict=True):
        public.verify(signature, message)
    assert key.remaining == (base.budget and base.budget - 1)
    assert scheme.security.status == base.security.status.replace("standard", "research")
    assert base.security.note in scheme.security.note
    if any(level in name for level in ("-1024", "-87", "-256", "hss")):
        assert scheme.options["node_bytes"] == 32
    else:
        assert scheme.options["node_bytes"] == (24 if "-65" in name or "-192" in name else 16)


@pytest.mark.parametrize("name", PINNED["signatures"])
def test_pinned_signatures_verify(name, backend):
    public = pq.scheme(name).generate(seed=bytes(range(32))).public_key()
    public.verify(bytes.fromhex(PINNED["signatures"][name]), PINNED["message"].encode())


def test_a_batch_of_32_adds_116_bytes():
    key = pq.scheme("batch-falcon-padded-512").generate()
    assert set(map(len, key.sign_batch([b"m"] * 32))) == {666 + 116}
    assert key.scheme.added_bytes(32) == 116


def test_each_signature_is_for_its_own_message(signed):
    for (i, signature), (j, message) in itertools.product(
        enumerate(signed.signatures), enumerate(MESSAGES)
    ):
        (signed.verify if MESSAGES[i] == MESSAGES[j] else signed.refuses)(signature, message)
    assert len(set(signed.signatures)) == len(MESSAGES)


def test_every_flip_and_cut_and_an_extension(signed):
    signature, message = signed.signatures[4], MESSAGES[4]
    for place in range(len(signature)):
        flipped = bytes([signature[place] ^ 1 << place % 8])
        signed.refuses(signature[:place] + flipped + signature[place + 1 :], message)
        signed.refuses(signature[:place], message)
    signed.refuses(signature + b"\0", message)


def test_parts_of_other_signatures_batches_and_keys(signed):
    split, join = signed.scheme.split, signed.scheme.join
    shared, own = split(signed.signatures[3])
    later, foreign = (k.sign_batch(MESSAGES)[3] for k in (signed.key, signed.scheme.generate()))
    signed.refuses(foreign, MESSAGES[3])
    for other in (later, foreign):
        signed.refuses(join(split(other).shared, own), MESSAGES[3])
        signed.refuses(join(shared, split(other).own), MESSAGES[3])
    path = 3 * signed.n
    signed.refuses(join(shared, own[:-path] + split(signed.signatures[0]).own[-path:]), MESSAGES[3])


def test_the_index_lies_within_the_count(tweakable):
    signature = tweakable.signatures[4]
    for count, index, cause in [(5, 5, "index"), (0, 0, "index"), (6, 4, "match"), (8, 4, "match")]:
        altered = signature[:16] + model.word(count, 2) + model.word(index, 2) + signature[20:]
        tweakable.refuses(altered, MESSAGES[4], cause)


def test_a_path_has_exactly_its_height(tweakable):
    signature, end = tweakable.signatures[4], tweakable.scheme.added_bytes(5)
    tweakable.refuses(signature[: end - 16] + signature[end:], MESSAGES[4])
    tweakable.refuses(signature[:end] + bytes(16) + signature[end:], MESSAGES[4])


def test_an_ietf_index_has_one_spelling(ietf):
    signature = ietf.signatures[4]
    for index in (8 + 16, 8 + 2**30, 8 + 2**31, 9):
        ietf.refuses(model.word(index, 4) + signature[4:], MESSAGES[4], "index or path")


def test_a_blinding_node_is_no_leaf(ietf):
    """Even when the signer made it the hash of a message."""
    statement, (head,) = model.ietf([b"real"], model.ietf_leaf(b"hidden"), 0xFE6F, 64)
    base = ietf.key._base.sign(statement)
    ietf.verify(head + base, b"real")
    forged = model.word(1, 4) + head[4:6] + model.ietf_leaf(b"real") + head[-2:] + base
    ietf.refuses(forged, b"hidden", "index or path")


@pytest.mark.parametrize(
    ("path_bytes", "cause"), [(0, "path"), (33, "path"), (33 * 32, "path"), (32 * 32, "match")]
)
def test_an_ietf_path_has_1_to_32_whole_nodes(ietf, path_bytes, cause):
    head = bytes(4) + model.word(path_bytes, 2) + bytes(path_bytes)
    ietf.refuses(head + ietf.signatures[0][-66:], b"", cause)


def test_two_children_do_not_pass_as_a_message(ietf):
    signature = ietf.signatures[0]
    children = model.ietf_leaf(MESSAGES[0]) + signature[6:38]
    ietf.refuses(bytes(4) + model.word(96, 2) + signature[38:], children, "match")


def test_ietf_padding_gives_a_message_a_second_position(ietf):
    """Which is why the manual says not to use its signatures as identifiers."""
    first, _, third = ietf.key.sign_batch([b"a", b"b", b"c"])
    pair = model.hashlib.sha256(b"\1" + model.ietf_leaf(b"c") + third[6:38]).digest()
    ietf.verify(model.word(6, 4) + first[4:38] + pair + third[70:], b"a")


def test_the_base_signature_has_one_encoding(cache):
    signed = Signed("batch-falcon-512", cache)
    signature, head = signed.signatures[0], signed.scheme.added_bytes(5)
    if len(signature) - head < 666:
        signed.refuses(signature[:head] + testing.to_padded(signature[head:]), b"")
    ecdsa = Signed("batch-ecdsa-p256", cache)
    head, der = ecdsa.signatures[0][:head], ecdsa.signatures[0][head:]
    ecdsa.refuses(head + der[:1] + b"\x81" + der[1:], b"")  # the long form of a length


def test_a_batch_key_signs_no_plain_message():
    key = pq.scheme("batch-ed25519").generate()
    statement, (head,) = model.tweakable([b"forged"], bytes(32), 16)
    signature = key.sign(statement)
    with pytest.raises(pq.InvalidSignature):
        key.public_key().verify(head + signature[36:], b"forged")
    key.public_key().verify(head + key._base.sign(statement), b"forged")


def test_formats_and_node_sizes_do_not_mix():
    names = ["batch-ed25519", "batch-ed25519:node_bytes=32", "batch-ed25519:format=ietf", "ed25519"]
    keys = [pq.scheme(name).load_private_key(bytes(32)) for name in names]
    assert len({key.public_key().to_bytes() for key in keys}) == 1
    for signer, verifier in itertools.permutations(keys, 2):
        with pytest.raises(pq.InvalidSignature):
            verifier.public_key().verify(signer.sign(b"m"), b"m")


def test_the_cache_is_bounded_and_stores_only_successes():
    key = pq.scheme("batch-ml-dsa-44").generate()
    public = key.public_key().with_cache(2)
    batches = [key.sign_batch([b"a", b"b"], context=b"c") for _ in range(3)]
    for first, second in batches:
        public.verify(first, b"a", b"c")
        public.verify(second, b"b", b"c")
    for _ in range(2):
        with pytest.raises(pq.InvalidSignature):
            public.verify(batches[2][0], b"a", b"other context")
    public.verify(batches[0][0], b"a", b"c")
    assert public.cache_info() == (3, 6, 2, 2)
    assert pickle.loads(pickle.dumps(public)) == key.public_key()
    with pytest.raises(pq.InvalidOption):
        key.public_key().with_cache(0)


@pytest.mark.parametrize("name", FORMS)
def test_the_compact_form_is_lossless(name):
    key = pq.scheme(name).generate()
    scheme = key.scheme
    for count in (1, 2, 16):
        signatures = key.sign_batch([b"m"] * count)
        parts = [scheme.split(signature) for signature in signatures]
        assert len({part.shared for part in parts}) == 1
        assert [scheme.join(*part) for part in parts] == signatures
        assert all(len(a + b) == len(s) for (a, b), s in zip(parts, signatures, strict=True))
    shared, own = parts[3]
    assert len(own) == {16: 82, 24: 122, 32: 166}[scheme.options["node_bytes"]]
    for missing in (None, b""):
        with pytest.raises(pq.MissingRoot):
            scheme.join(missing, own)
    for misshapen in (own[:-1], own + b"\0", b""):
        with pytest.raises(pq.InvalidSignature):
            scheme.join(shared, misshapen)


def test_any_kind_of_message_joins_a_batch():
    long = bytes(range(256)) * 5000
    contents = [b"a", long, b"c", *(b"%d" % i for i in range(40)), long, b"z"]
    kinds = itertools.cycle([bytes, io.BytesIO, bytearray, memoryview, bytes])
    key = pq.scheme("batch-falcon-512").generate()
    for messages in (contents, [kind(each) for kind, each in zip(kinds, contents, strict=False)]):
        for signature, content in zip(key.sign_batch(iter(messages)), contents, strict=True):
            key.public_key().verify(signature, io.BytesIO(content))


def test_a_long_batch_opens_only_the_neighbours_of_a_file(monkeypatch):
    """Opening each message costs thrice its hashing, so the batch's size must not decide that."""
    opened, open_message = [], keys.open_message
    monkeypatch.setattr(keys, "open_message", lambda x: opened.append(x) or open_message(x))
    contents = [b"%1024d" % i for i in range(1500)]
    messages = [io.BytesIO(x) if i == 700 else x for i, x in enumerate(contents)]
    key = pq.scheme("batch-ed25519").generate()
    public = key.public_key().with_cache()
    for signature, content in zip(key.sign_batch(messages), contents, strict=True):
        public.verify(signature, content)
    assert opened == messages[512:768]


def test_what_is_refused_spends_nothing():
    key = pq.scheme("batch-lazy-falcon-512").generate()
    key.precompute(1)
    assert key.sign_batch([]) == []
    with pytest.raises(pq.InvalidOption, match="at most 65,535"):
        key.sign_batch(itertools.repeat(b""))
    for wrong in (b"one message", "text", [b"a", "b"], [1], io.BytesIO(b"a\nb\n")):
        with pytest.raises(TypeError):
            key.sign_batch(wrong)
    assert (key.ready, key.remaining) == (1, 4)


@pytest.mark.parametrize("form", ["tweakable", "ietf"])
def test_the_largest_batch(form):
    key = pq.scheme("batch-ed25519", format=form).generate()
    signatures = key.sign_batch(b"%d" % i for i in range(65535))
    for index in (0, 255, 256, 32767, 32768, 65534):
        key.public_key().verify(signatures[index], b"%d" % index)
    assert len(signatures[-1]) == 64 + key.scheme.added_bytes(65535)


def test_a_key_file_signs_batches(tmp_path):
    key = pq.scheme("batch-lazy-falcon-512:format=ietf,budget=2").generate()
    key.precompute(2)
    key.save(tmp_path / "key")
    with pytest.raises(pq.KeyUnavailable):
        key.sign_batch(MESSAGES)
    with pq.open_key(tmp_path / "key", arithmetic="native") as stored:
        key.public_key().verify(stored.sign_batch(MESSAGES)[3], MESSAGES[3])
        stored.check()
        stored.save(tmp_path / "moved")
    with pq.open_key(tmp_path / "moved") as stored:
        assert (stored.ready, stored.remaining) == (1, 1)
        stored.discard_ready()
        assert stored.ready == 0
    with pytest.raises(pq.KeyUnavailable, match="closed"):
        stored.sign_batch(MESSAGES)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("batch-falcon512", "did you mean 'batch-falcon-512'"),
        ("batch_falcon-512", "did you mean 'batch-falcon-512'"),
        ("batch-", "put batch- before one"),
        ("batch-batch-ed25519", "write batch- once"),
        ("batch-falcon-512:formt=ietf", "did you mean 'format'"),
        ("batch-falcon-512:arithmetic=fast", "'native' or 'emulated'"),
        ("batch-falcon-512:format=ietf,node_bytes=16", "must be 32"),
        ("batch-falcon-512:node_bytes=8", "16 or 24 or 32"),
    ],
)
def test_bad_names_and_options(name, cause):
    with pytest.raises((pq.UnknownScheme, pq.InvalidOption), match=cause):
        pq.scheme(name)
