"""The online/offline construction."""

import threading
import weakref
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pqoffline as pq
from pqoffline._core._native import ffi
from pqoffline._core.lazy_falcon import Signer
from pqoffline.schemes.online_offline import OnlineOffline
from tests.models import formats


def short_term_key(signature):
    return formats.split(signature, 512)[0]


@pytest.mark.parametrize("arithmetic", ["integer", "native", "emulated", "fixed"])
@pytest.mark.parametrize("n", [512, 1024])
def test_the_model_accepts_our_signatures(n, arithmetic, backend):
    key = pq.scheme(f"oo-falcon-{n}", arithmetic=arithmetic).generate()
    assert formats.verify(key.public_key().to_bytes(), key.sign(b"m"), b"m", n)


@pytest.mark.parametrize("precomputed", [0, 5, 10])
def test_it_moves_to_the_next_short_term_key_by_itself(precomputed):
    key = pq.scheme("oo-falcon-512", budget=3).generate()
    key.precompute(precomputed)
    signatures = [key.sign(bytes([i])) for i in range(10)]
    for i, signature in enumerate(signatures):
        key.public_key().verify(signature, bytes([i]))
    used = [short_term_key(signature) for signature in signatures]
    assert [used.index(encoded) for encoded in used] == [0, 0, 0, 3, 3, 3, 6, 6, 6, 9]
    assert key.remaining is None


@settings(max_examples=15)
@given(steps=st.lists(st.one_of(st.none(), st.integers(0, 9)), max_size=12))
def test_ready_counts_signatures_that_need_no_offline_work(steps):
    """A step is a count to precompute, or None to sign."""
    # Without blinding no token misses the bound, so there is no retry to upset the count.
    key = pq.scheme("oo-falcon-512", budget=3, sigma=0).generate()
    expected = 0
    for count in steps:
        if count is None:
            key.sign(b"")
            expected = max(0, expected - 1)
        else:
            key.precompute(count)
            expected += count
        assert key.ready == expected

    def no_offline_work(*arguments):
        raise AssertionError("offline work was done for a signature that was counted as ready")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.urandom", no_offline_work)
        for _ in range(expected):
            key.sign(b"")
        with pytest.raises(AssertionError, match="offline work"):
            key.sign(b"")


def test_parts_cannot_be_moved_between_signatures():
    scheme = pq.scheme("oo-falcon-512", budget=1)
    key, stranger = scheme.generate(), scheme.generate()
    ours = formats.split(key.sign(b"m"), 512)
    key.public_key().verify(b"".join(ours), b"m")
    for other in key.sign(b"m"), stranger.sign(b"m"):
        theirs = formats.split(other, 512)
        for part in range(3):
            with pytest.raises(pq.InvalidSignature):
                key.public_key().verify(
                    b"".join([*ours[:part], theirs[part], *ours[part + 1 :]]), b"m"
                )


def certify(key, encoded):
    """A certificate by the key's holder for bytes of their choice."""
    statement = formats.LABEL + formats.key_id(key.public_key().to_bytes(), 512) + encoded
    return pq.scheme("falcon-padded-512").load_private_key(key.to_bytes()).sign(statement)


def test_a_signature_cannot_be_adopted_by_certifying_its_key():
    scheme = pq.scheme("oo-falcon-512")
    key, adopter = scheme.generate(), scheme.generate()
    encoded, _, short_signature = formats.split(key.sign(b"m"), 512)
    key.public_key().verify(encoded + certify(key, encoded) + short_signature, b"m")
    with pytest.raises(pq.InvalidSignature, match="does not match the message"):
        adopter.public_key().verify(encoded + certify(adopter, encoded) + short_signature, b"m")


def test_a_certified_but_malformed_key_is_an_invalid_signature():
    key = pq.scheme("oo-falcon-512").generate()
    malformed = b"\xff" * 897
    signature = malformed + certify(key, malformed) + formats.split(key.sign(b"m"), 512)[2]
    with pytest.raises(pq.InvalidSignature):
        key.public_key().verify(signature, b"m")


@pytest.mark.parametrize(
    ("long_term", "short_term", "keys_for_five"),
    [
        ("ml-dsa-44", "lazy-falcon-512", 2),
        ("ed25519", "ecdsa-p256", 5),
        ("ecdsa-p256", "lms:height=5", 1),
        ("falcon-512", "ml-dsa-44", 5),
        ("falcon-padded-1024", "oo-falcon-512", 5),
    ],
)
def test_any_pair_of_schemes_composes(long_term, short_term, keys_for_five):
    scheme = OnlineOffline("mine", pq.scheme(long_term), pq.scheme(short_term))
    key = scheme.generate()
    key.precompute(3)
    assert key.ready == 3
    public = scheme.load_public_key(key.public_key().to_bytes())
    signatures = [key.sign(b"m") for _ in range(5)]
    for signature in signatures:
        public.verify(signature, b"m")
        with pytest.raises(pq.InvalidSignature):
            public.verify(signature, b"n")
    assert len({s[: scheme.short_term.public_key_bytes] for s in signatures}) == keys_for_five
    assert scheme.security.status == "research"


def test_a_pair_is_its_two_schemes():
    scheme = pq.online_offline(pq.scheme("glp-2", compressed=False), "winternitz:w=2")
    assert scheme == pq.scheme("oo-glp-2+winternitz", w=2, long_compressed=False)
    assert scheme.identity == "oo-glp-2+winternitz:long_compressed=False,w=2"
    assert (scheme.security.status, scheme.security.bits) == ("historical", 107)


def test_a_short_name_is_a_pair_too():
    key = pq.scheme("oo-falcon-512").generate()
    spelt_out = pq.online_offline("falcon-padded-512", "lazy-falcon-512")
    spelt_out.load_public_key(key.public_key().to_bytes()).verify(key.sign(b"m"), b"m")


def test_a_padded_certificate_has_one_encoding():
    key = pq.scheme("oo-falcon-512+ed25519").generate()
    signature, public = key.sign(b"m"), key.public_key()
    marker = len(signature[:-64].rstrip(b"\0")) - 1
    assert (len(signature), signature[marker]) == (32 + 753 + 64, 0x80)
    for at, value in ((marker, 0), (marker, 1), (marker + 1, 0x80), (-65, 0x80), (-65, 1)):
        altered = bytearray(signature)
        altered[at] = value
        with pytest.raises(pq.InvalidSignature):
            public.verify(altered, b"m")


def test_a_pair_is_measured():
    results = pq.bench(["oo-ed25519+winternitz"], operations=["offline", "online"], runs=3)
    assert set(results.operation) == {"offline", "online"}
    assert results.error.isna().all()


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("oo-lazy-falcon-512+ed25519", "run out"),
        ("oo-lms", "as in oo-ml-dsa-44[+]lms"),
        ("oo-ed25519+", "two parts"),
        ("oo-glp-2:compressed=false+lms", "options after both names"),
        ("oo-ed25519+lsm", "did you mean 'lms'"),
        ("batch-oo-ed25519+lsm", "did you mean 'lms'"),
        ("oo-ed25519+xmss", "not implemented"),
        ("oo-ed25519+batch-lms", "cannot be half"),
        ("oo-" + "ed25519+oo-" * 9999, "parts"),
        ("oo-glp-2+lms:long_compresed=0", "did you mean 'long_compressed'"),
        ("oo-glp-2+lms:height=6", "height of lms must be"),
    ],
    ids=lambda text: text[:30],
)
def test_an_unfit_pair_is_refused(name, reason):
    with pytest.raises(pq.Error, match=reason):
        pq.scheme(name)


def spoil_next_token(key):
    key._queue._ready[0][3].u0 = [1000] * 512  # over the norm's bound


def test_ready_counts_the_tokens_that_a_retry_uses():
    key = pq.scheme("oo-falcon-512", sigma=0).generate()
    key.precompute(8)
    spoil_next_token(key)
    signatures = [key.sign(b"")]
    assert key.ready == 6
    key.precompute(1)
    assert key.ready == 7
    signatures += [key.sign(b"") for _ in range(7)]
    for signature in signatures:
        key.public_key().verify(signature, b"")
    assert list(Counter(signature[:897] for signature in signatures).values()) == [3, 4, 1]


def test_a_retry_leaves_the_next_keys_tokens_alone():
    key = pq.scheme("oo-falcon-512", budget=1).generate()
    key.precompute(2)
    spoil_next_token(key)
    key.public_key().verify(key.sign(b""), b"")
    assert key.ready == 1


def test_signing_wipes_its_token_before_it_returns():
    key = pq.scheme("oo-falcon-512").generate()
    key.precompute(1)
    token = ffi.buffer(key._queue._ready[0][3])
    assert any(token[:])
    key.sign(b"")
    assert not any(token[:])


def test_a_dropped_key_frees_its_short_term_keys_at_once():
    key = pq.scheme("oo-falcon-512").generate()
    key.precompute(5)
    short_term = [weakref.ref(ready[0]) for ready in key._queue._ready]
    del key
    assert [each() for each in short_term] == [None] * 5


def test_a_key_file_gets_no_position_from_before_a_spent_one(tmp_path):
    key = pq.scheme("oo-falcon-512").generate()
    key.precompute(4)
    del key._queue._ready[1]  # as if a signer had overtaken another
    key.save(tmp_path / "key")
    with pq.open_key(tmp_path / "key") as stored:
        assert stored.ready == 2
        signers = [stored.sign(b"")[:897] for _ in range(3)]
    assert signers[0] == signers[1] != signers[2]


@pytest.mark.parametrize("name", ["oo-falcon-512", "oo-falcon-1024"])
def test_verifying_in_one_call_accepts_what_verifying_in_parts_does(name):
    key = pq.scheme(name).generate()
    public, good = key.public_key(), key.sign(b"m")
    public._verifier.verify(good, b"m")
    public._in_parts.verify(good, b"m")
    flipped = [good[:i] + bytes([good[i] ^ 1]) + good[i + 1 :] for i in range(0, len(good), 37)]
    header = key.scheme._header_bytes
    for bad in [*flipped, b"", good[:header], good[: header + 41], good[:-1], good + b"\0"]:
        for verifier in (public._verifier, public._in_parts):
            with pytest.raises(pq.InvalidSignature):
                verifier.verify(bad, b"m")


def test_the_direct_call_checks_its_arguments():
    signer = pq.scheme("lazy-falcon-512").generate()._signer
    token = signer.draw_token(215, bytes(32))
    for wrong in [(token, b""), (b"", b"", b"", b""), (token, "", b"", b""), (token, b"", b"", 0)]:
        with pytest.raises(TypeError):
            signer.attempt(*wrong)
    with pytest.raises(ValueError, match="null"):
        signer.attempt(ffi.NULL, b"", b"", b"")
    signature = signer.attempt(token, b"message", b"header", b"prefix ")
    signer.verifier.verify(signature.removeprefix(b"header"), b"prefix message")
    assert signer.attempt(token, b"", b"", b"") is None


def test_signing_goes_on_while_another_thread_draws_tokens(monkeypatch):
    key = pq.scheme("oo-falcon-512", sigma=0).generate()
    key.precompute(1)
    signatures, draw = [], Signer.draw_tokens

    def draw_after_a_signature(*args):
        thread = threading.Thread(target=lambda: signatures.append(key.sign(b"")))
        thread.start()
        thread.join(30)
        assert signatures
        return draw(*args)

    monkeypatch.setattr(Signer, "draw_tokens", draw_after_a_signature)
    key.precompute(1)
    assert key.ready == 1


def test_offline_work_frees_used_up_keys():
    key = pq.scheme("oo-falcon-512", budget=1).generate()
    key.precompute(1)
    short_term = weakref.ref(key._queue._ready[0][0])
    key.sign(b"")
    key.precompute(0)
    assert short_term() is None
