"""What holds for every scheme."""

import copy
import io
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pqoffline as pq

SEED = bytes(range(32))
MESSAGE = b"a message"


@pytest.fixture(params=pq.scheme_names(), scope="module")
def scheme(request):
    return pq.scheme(request.param)


@pytest.fixture(scope="module")
def signed(scheme):
    key = scheme.generate()
    return key.public_key(), key.sign(MESSAGE)


def test_a_signature_verifies_for_its_message_and_key_only(scheme, signed):
    public, signature = signed
    assert type(signature) is bytes
    assert public.verify(signature, MESSAGE) is None
    with pytest.raises(pq.InvalidSignature):
        public.verify(signature, MESSAGE + b"!")
    with pytest.raises(pq.InvalidSignature):
        scheme.generate().public_key().verify(signature, MESSAGE)


def test_empty_messages_and_files_are_signed(scheme):
    key = scheme.generate()
    long = bytes(range(256)) * 600
    key.public_key().verify(key.sign(b""), io.BytesIO())
    key.public_key().verify(key.sign(io.BytesIO(long)), long)
    key.public_key().verify(bytearray(key.sign(long)), io.BytesIO(long))
    with pytest.raises(pq.InvalidSignature):
        key.public_key().verify(key.sign(long), io.BytesIO(long[:-1]))


def test_the_declared_sizes_are_right(scheme, signed):
    public, signature = signed
    assert len(public.to_bytes()) == scheme.public_key_bytes
    assert scheme.max_signature_bytes * (1 if scheme.fixed_length else 0.8) <= len(signature)
    assert len(signature) <= scheme.max_signature_bytes


def test_every_truncation_and_some_extensions_are_refused(signed):
    public, signature = signed
    cut = [signature[:length] for length in range(len(signature))]
    for bad in [*cut, signature + b"\0", signature + b"\x80", signature * 2, signature * 500]:
        with pytest.raises(pq.InvalidSignature):
            public.verify(bad, MESSAGE)


def test_a_flipped_bit_in_any_byte_is_refused(signed):
    public, signature = signed
    for position in range(len(signature)):
        altered = bytearray(signature)
        altered[position] ^= 1 << position % 8
        with pytest.raises(pq.InvalidSignature):
            public.verify(altered, MESSAGE)


@given(noise=st.binary(min_size=1, max_size=3000), keep=st.integers(0, 60))
def test_noise_is_refused(signed, noise, keep):
    public, signature = signed
    with pytest.raises(pq.InvalidSignature):
        public.verify(signature[:keep] + noise, io.BytesIO(MESSAGE))


def test_public_keys_load_compare_and_pickle(scheme, signed):
    public, signature = signed
    for twin in scheme.load_public_key(bytearray(public.to_bytes())), copy.deepcopy(public):
        twin.verify(signature, MESSAGE)
        assert len({twin, public}) == 1
    assert pickle.loads(pickle.dumps(public)) == public != scheme.generate().public_key()


def test_public_keys_of_the_wrong_length_are_refused(scheme, signed):
    encoded = signed[0].to_bytes()
    for bad in b"", encoded[:1], encoded[:-1], encoded + b"\0":
        with pytest.raises(pq.InvalidKey):
            scheme.load_public_key(bad)


def test_only_unlimited_private_keys_convert_to_bytes(scheme):
    key = scheme.generate()
    if key.remaining is not None:
        with pytest.raises(pq.InvalidKey, match="budget"):
            key.to_bytes()
        with pytest.raises(pq.InvalidKey, match="budget"):
            scheme.load_private_key(pq.scheme(f"falcon-{scheme.degree}").generate().to_bytes())
        return
    encoded = key.to_bytes()
    key.public_key().verify(scheme.load_private_key(encoded).sign(MESSAGE), MESSAGE)
    for bad in b"", encoded[:-1], encoded + b"\0":
        with pytest.raises(pq.InvalidKey):
            scheme.load_private_key(bad)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_private_keys_cannot_be_duplicated(scheme, duplicate):
    with pytest.raises(TypeError, match="cannot be copied or pickled"):
        duplicate(scheme.generate())


def test_repr_does_not_depend_on_the_secret(scheme):
    assert repr(scheme.generate()) == repr(scheme.generate())
    assert f"{scheme.name} ({scheme.security.status})" in repr(scheme.generate())


def test_precompute_counts_only_where_there_is_an_offline_phase(scheme):
    key = scheme.generate()
    assert key.ready == 0
    key.precompute(3)
    key.precompute(0)
    assert key.ready == (3 if scheme.has_offline_phase else 0)
    key.sign(MESSAGE)
    assert key.ready == (2 if scheme.has_offline_phase else 0)
    for bad in -1, 1.5, "2", True, None:
        with pytest.raises(pq.InvalidOption, match="whole number"):
            key.precompute(bad)


def test_a_seed_repeats_the_key_pair_but_not_the_randomness(scheme):
    first, second = (scheme.generate(seed=SEED, used=0) for _ in range(2))
    assert first.public_key() == second.public_key()
    assert first.public_key() != scheme.generate(seed=bytes(32), used=0).public_key()
    deterministic = scheme.name == "ed25519"
    assert (first.sign(MESSAGE)[:41] == second.sign(MESSAGE)[:41]) == deterministic


def test_bad_seeds_are_refused(scheme):
    for bad in b"", bytes(31), bytes(33):
        with pytest.raises(pq.InvalidOption, match="32 bytes"):
            scheme.generate(seed=bad, used=0)
    for bad in 32, "x" * 32:
        with pytest.raises(TypeError, match="bytes-like"):
            scheme.generate(seed=bad, used=0)


def test_contexts_are_bound_or_refused(scheme, signed):
    key = scheme.generate()
    key.public_key().verify(key.sign(MESSAGE, context=bytearray()), MESSAGE, context=b"")
    too_long = bytes(scheme.max_context_bytes + 1)
    with pytest.raises(pq.InvalidOption, match="context"):
        key.sign(MESSAGE, context=too_long)
    with pytest.raises(pq.InvalidOption, match="context"):
        signed[0].verify(signed[1], MESSAGE, context=too_long)
    with pytest.raises(TypeError, match="context"):
        key.sign(MESSAGE, context="")
    if scheme.max_context_bytes:
        signature = key.sign(MESSAGE, context=b"here")
        key.public_key().verify(signature, MESSAGE, context=b"here")
        with pytest.raises(pq.InvalidSignature):
            key.public_key().verify(signature, MESSAGE)


def test_text_is_a_type_error(scheme, signed):
    public, signature = signed
    for call in (
        lambda: scheme.generate().sign("text"),
        lambda: public.verify(signature, "text"),
        lambda: public.verify(signature.hex(), MESSAGE),
        lambda: scheme.load_public_key(public.to_bytes().hex()),
    ):
        with pytest.raises(TypeError, match="not str"):
            call()
