"""Rainbow against PQClean's vectors, and against a plain evaluation of the public map."""

import hashlib
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pqoffline as pq
from pqoffline import testing
from pqoffline._core._native import ffi, lib
from pqoffline._core.descriptor import Signer, chosen, find
from pqoffline.cli import main
from tests.streams import flipped, round_3, verifies

SCHEME = pq.scheme("rainbow-1")


@cache
def key():
    return testing.derive_key(SCHEME, bytes(32))


def times4(x, y):
    return x * (y & 1) ^ (0, 2, 3, 1)[x] * (y >> 1)


def times16(x, y):
    (x1, x0), (y1, y0) = divmod(x, 4), divmod(y, 4)
    top = times4(x1, y1)
    return times4(x0, y0) ^ times4(top, 2) | (times4(x0, y1) ^ times4(x1, y0) ^ top) << 2


TIMES = np.array([[times16(x, y) for y in range(16)] for x in range(16)], np.uint8)


def elements(data):
    packed = np.frombuffer(data, np.uint8)
    return np.stack([packed & 15, packed >> 4], axis=1).ravel()


def modelled_verdict(public_key, signature, message):
    w, (i, j) = elements(signature[:50]), np.triu_indices(100)
    terms = TIMES[TIMES[w[i], w[j]][:, None], elements(public_key).reshape(-1, 64)]
    target = hashlib.sha256(hashlib.sha256(message).digest() + signature[50:]).digest()
    return np.array_equal(np.bitwise_xor.reduce(terms), elements(target))


@pytest.mark.parametrize("number", [0, 1])
def test_the_model_accepts_the_vectors(number, vectors):
    _, public, pairs = round_3(vectors, "rainbow-1", number)
    assert all(modelled_verdict(public, *pair) for pair in pairs)


def test_nists_procedure_leads_to_the_first_vector(vectors):
    known, *_ = round_3(vectors, "rainbow-1")
    outer = testing.NistDrbg(bytes(range(48)))
    seed, message = outer.random_bytes(48), outer.random_bytes(33)
    pk, sk, signed = SCHEME._nist_record(testing.NistDrbg(seed).random_bytes, message)
    assert hashlib.sha256(pk).hexdigest() == known["pk_sha256"]
    assert hashlib.sha256(sk).hexdigest() == known["sk_sha256"]
    assert signed.hex() == known["pairs"][0]["msg"] + known["pairs"][0]["sig"]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.binary(max_size=80), st.integers(0, 2), st.integers(0, 8 * SCHEME.public_key_bytes))
def test_the_verdict_is_the_models(message, part, bit):
    parts = [key().public_key().to_bytes(), key().sign(message + b"."), message + b"."]
    assert modelled_verdict(*parts)
    parts[part] = flipped(parts[part], bit)  # a key's bit is idle if its monomial is zero
    assert verifies(SCHEME, *parts) == modelled_verdict(*parts)


def test_each_of_the_64_equations_is_checked():
    signature, encoded = key().sign(b"m"), key().public_key().to_bytes()
    w, (i, j) = elements(signature[:50]), np.triu_indices(100)
    column = int(np.flatnonzero(TIMES[w[i], w[j]])[-1])
    for equation in range(64):
        altered = SCHEME.load_public_key(flipped(encoded, 256 * column + 4 * equation))
        with pytest.raises(pq.InvalidSignature, match="does not match"):
            altered.verify(signature, b"m")


def generator(seed):
    """The specification's, on cryptography's AES."""
    return testing.NistDrbg(seed + hashlib.sha256(seed).digest()[:16]).random_bytes


@settings(max_examples=5, derandomize=True, deadline=None)
@given(st.binary(min_size=32, max_size=32))
def test_the_descriptor_derives_the_schemes_key_from_a_seed(seed):
    row = find("rainbow-1")
    encoded = Signer.generate(row, chosen(seed, row.keygen_random_bytes)).encode()
    assert encoded == SCHEME.load_private_key(encoded).to_bytes()
    assert encoded == testing.derive_key(SCHEME, seed).to_bytes()
    draw = generator(seed)
    for name, field in ffi.typeof("pqo_rainbow_private_key").fields[1:]:
        drawn = draw(ffi.sizeof(field.type))
        assert encoded[field.offset :].startswith(drawn) == (name != "t4")  # T2 is drawn there


def test_the_descriptor_checks_a_key_without_its_public_key():
    s, encoded = find("rainbow-1").pointer, key().to_bytes()
    signer = ffi.new("uint8_t[]", s.signer_bytes)
    for data, status in (encoded, 0), (flipped(encoded, -1), lib.PQO_BAD_ENCODING):
        assert s.load_private(s.set, signer, ffi.NULL, data, len(data), ffi.NULL) == status


def test_singular_systems_are_drawn_again():
    rng, patterns = np.random.default_rng(1), set()
    private = ffi.cast("pqo_rainbow_private_key *", key()._signer.pointer)
    for _ in range(150):
        signature = key().sign(message := rng.bytes(8))
        key().public_key().verify(signature, message)
        draw = generator(hashlib.sha256(bytes(32) + hashlib.sha256(message).digest()).digest())
        vinegars = next(n for n in range(1, 9) if lib.pqo_rainbow_vinegar_fits(private, draw(18)))
        patterns.add((vinegars, next(n for n in range(1, 9) if draw(16) == signature[50:])))
    assert {(1, 1), (2, 1), (1, 2)} <= patterns


def test_signing_gives_up_on_a_key_that_solves_nothing():
    signer = Signer.generate(find("rainbow-1"))
    lib.pqo_wipe(signer.pointer, len(signer.pointer))
    with pytest.raises(pq.Error, match="damaged"):
        signer.sign(b"m")


def test_bad_keys_and_seeds_are_named():
    encoded = key().to_bytes()
    assert SCHEME.load_private_key(encoded).public_key() == key().public_key()
    for bit in (0, -1):
        with pytest.raises(pq.InvalidKey, match="does not follow from its seed"):
            SCHEME.load_private_key(flipped(encoded, bit))
    with pytest.raises(pq.InvalidKey, match="has 161600 bytes, and this has 103648"):
        SCHEME.load_public_key(encoded)
    with pytest.raises(pq.InvalidOption, match="has 32 bytes, not 48"):
        testing.derive_key(SCHEME, bytes(48))


@pytest.mark.filterwarnings("error::pqoffline.BrokenSchemeWarning")
def test_commands_and_measurements_raise_no_python_warning(tmp_path, capsys):
    assert main(["keygen", "rainbow-1", str(tmp_path / "key")]) == 0
    assert capsys.readouterr().err.count("is broken") == 1
    frame = pq.bench("rainbow-1", runs=2)
    assert {made["security"] for made in frame.provenance} == {"broken"}
