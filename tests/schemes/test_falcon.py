"""Falcon against its known answers, another implementation and a model."""

import hashlib
import itertools
import json
import os
from dataclasses import replace

import numpy as np
import pytest

import pqoffline as pq
from pqoffline import testing
from pqoffline._core.falcon import Signer
from pqoffline.testing.raw import private_basis, signature_vector
from tests.models import falcon as model
from tests.models import rsp

NAMES = ["falcon-512", "falcon-1024", "falcon-padded-512", "falcon-padded-1024"]
ARITHMETICS = ["native", "emulated"]

# The records where the reference's solver gave up on a candidate.
SKIPPED = {512: {50}, 1024: {1, 4, 14, 25, 35, 42, 61, 65, 83, 90, 94}}

# SHA-256 of record 0, from PQClean's META.yml files.
FIRST_RECORD_DIGESTS = {
    "falcon-512": "da27fe8a462de7307ddf1f9b00072a457d9c5b14e838c148fbe2662094b9a2ca",
    "falcon-1024": "e699d88eb214fef30597385f40814baeb84ac505d5f05f5c257b0726fc4530b8",
    "falcon-padded-512": "91842d41138e7cfaf6e2e8f12a03c3b3411302255121e4d07d02f91a003c0395",
    "falcon-padded-1024": "ddcc5683293388249e6fe85e992ea19d0986d34e060a44f82bc3db524a8c8390",
}


@pytest.fixture(params=[512, 1024], scope="module")
def n(request):
    return request.param


@pytest.fixture(scope="module")
def key(n):
    return pq.scheme(f"falcon-{n}").generate(seed=bytes(32))


@pytest.fixture(scope="module")
def known_answers(vectors, n):
    records = testing.read_rsp(vectors / "falcon" / f"falcon{n}-KAT.rsp")
    seeds = json.loads((vectors / "falcon" / f"falcon{n}-KAT-seeds.json").read_text())
    assert len(records) == 100
    return list(zip(records, seeds, strict=True))


def sign_record(scheme, record, extra):
    nonce, seed = bytes.fromhex(extra["nonce"]), bytes.fromhex(extra["sign_seed"])
    return testing.sign_with(scheme.load_private_key(record.sk), record.msg, nonce=nonce, seed=seed)


@pytest.mark.parametrize("arithmetic", ARITHMETICS)
def test_every_known_answer_signature(known_answers, n, arithmetic, backend):
    scheme = pq.scheme(f"falcon-{n}", arithmetic=arithmetic)
    for record, extra in known_answers:
        signature = sign_record(scheme, record, extra)
        assert signature.hex() == extra["sig"].lower(), record.count
        assert testing.attach(signature, record.msg) == record.sm
        scheme.load_public_key(record.pk).verify(signature, record.msg)


def test_every_reproducible_key_pair(known_answers, n, backend):
    for record, extra in known_answers:
        if record.count not in SKIPPED[n]:
            key = testing.derive_key(f"falcon-{n}", bytes.fromhex(extra["keygen_seed"]))
            assert key.to_bytes() == record.sk, record.count
            assert key.public_key().to_bytes() == record.pk
            assert np.int8(private_basis(key).G).tobytes() == bytes.fromhex(extra["G"])


def test_the_padded_known_answers_have_the_published_digest(vectors, known_answers, n):
    scheme = pq.scheme(f"falcon-padded-{n}")
    texts = []
    for record, extra in known_answers:
        signed = sign_record(scheme, record, extra) + record.msg
        texts.append(rsp.as_text(replace(record, sm=signed, smlen=len(signed))))
    published = json.loads((vectors / "kat-digests.json").read_text())["liboqs_kats_sha256"]
    digest = hashlib.sha256("\n".join(texts).encode()).hexdigest()
    assert digest == published[f"Falcon-padded-{n}"]["all"]


@pytest.mark.parametrize("arithmetic", ARITHMETICS)
@pytest.mark.parametrize("name", NAMES)
def test_the_first_record_has_the_published_digest(name, arithmetic, backend):
    (record,) = rsp.generate(pq.scheme(name, arithmetic=arithmetic), 1)
    assert hashlib.sha256(rsp.as_text(record).encode()).hexdigest() == FIRST_RECORD_DIGESTS[name]


@pytest.mark.parametrize("arithmetic", ARITHMETICS)
def test_the_model_accepts_everyday_keys_and_signatures(n, arithmetic, backend):
    key = pq.scheme(f"falcon-{n}", arithmetic=arithmetic).generate()
    f, g, F, G = private_basis(key)
    assert list(model.multiply(f, G) - model.multiply(g, F)) == [model.Q] + [0] * (n - 1)
    public, signature = key.public_key(), key.sign(b"m")
    assert model.verify(public.to_bytes(), signature, b"m", n)
    assert np.array_equal(
        signature_vector(public, signature, b"m"),
        model.signature_vector(public.to_bytes(), signature, b"m", n),
    )


@pytest.mark.parametrize(
    ("limits", "bound"), [({"squared_bound": 1000}, "norm"), ({"max_bytes": 100}, "length")]
)
def test_a_bound_that_cannot_be_met_is_an_error(key, limits, bound):
    signer = Signer(key._basis, replace(key.scheme._format, **limits), "native")
    with pytest.raises(pq.Error, match=f"no signature met the {bound} bound"):
        signer.sign(b"m", bytes(88), round3=False)


def test_each_name_takes_only_its_own_form(key, n):
    padded_key = pq.scheme(f"falcon-padded-{n}").load_private_key(key.to_bytes())
    padded = next(s for s in iter(lambda: padded_key.sign(b"m"), None) if s.endswith(b"\0\0"))
    compressed = testing.to_compressed(padded)
    key.public_key().verify(compressed, b"m")
    with pytest.raises(pq.InvalidSignature, match="takes no padding"):
        key.public_key().verify(padded, b"m")
    with pytest.raises(pq.InvalidSignature, match="not the padded"):
        padded_key.public_key().verify(compressed, b"m")
    with pytest.raises(pq.InvalidSignature, match="canonical"):
        padded_key.public_key().verify(padded[:-1] + b"\1", b"m")


def test_second_spellings_of_a_signature_are_refused(key, n, backend):
    for signature in iter(lambda: key.sign(b"m"), None):
        s2 = list(model.decode_signature(signature, n)[1])
        parts = [model.coefficient_bits(x) for x in s2]
        if 0 in s2 and sum(map(len, parts)) % 8:
            break
    key.public_key().verify(signature, b"m")
    parts[s2.index(0)] = "100000001"
    minus_zero = signature[:41] + model.from_bits("".join(parts))
    stray_bit = signature[:-1] + bytes([signature[-1] | 1])
    for bad in minus_zero, stray_bit:
        with pytest.raises(pq.InvalidSignature, match="canonical"):
            key.public_key().verify(bad, b"m")
    with pytest.raises(pq.InvalidSignature, match="header"):
        key.public_key().verify(bytes([signature[0] - 0x10]) + signature[1:], b"m")


def test_malformed_public_keys_are_refused(key, n, backend):
    encoded = key.public_key().to_bytes()
    with pytest.raises(pq.InvalidKey, match="header"):
        key.scheme.load_public_key(bytes([encoded[0] ^ 3]) + encoded[1:])
    for position in 0, n // 2 + 1, n - 1:
        h = model.decode_public(encoded, n)
        h[position] = model.Q - 1
        altered = key.scheme.load_public_key(model.encode_public(h))
        with pytest.raises(pq.InvalidSignature):
            altered.verify(key.sign(b"m"), b"m")
        h[position] = model.Q
        with pytest.raises(pq.InvalidKey, match="canonical"):
            key.scheme.load_public_key(model.encode_public(h))


def test_a_private_key_with_a_flipped_bit_is_refused(key):
    encoded = key.to_bytes()
    for position in range(0, len(encoded), 7):
        altered = bytearray(encoded)
        altered[position] ^= 1 << position % 8
        with pytest.raises(pq.InvalidKey):
            key.scheme.load_private_key(altered)


def test_private_keys_that_are_no_ntru_basis_are_refused(key, n, backend):
    f, g, F, _ = map(np.array, private_basis(key))
    assert model.encode_private(f, g, F) == key.to_bytes()
    zero = 0 * f
    for bad in (g, f, F), (f, g, -F), (f, g, zero), (f, g, f), (zero, g, F), (zero, zero, zero):
        with pytest.raises(pq.InvalidKey, match="not an NTRU basis"):
            key.scheme.load_private_key(model.encode_private(*bad))
    least_small = -32 if n == 512 else -16
    for which, least in enumerate([least_small, least_small, -128]):
        for place in (*range(8), n - 1):
            for value, fault in (least, "canonical"), (least + 1, "not an NTRU basis"):
                bad = np.array([f, g, F])
                bad[which, place] = value
                with pytest.raises(pq.InvalidKey, match=fault):
                    key.scheme.load_private_key(model.encode_private(*bad))


def test_an_ntru_basis_over_the_gram_schmidt_bound_is_refused():
    # x^256 is a square root of -1, so Gaussian integers give a sparse basis. Its first row is so
    # short that the second must be long.
    def embed(z):
        return [int(z.real), *[0] * 255, int(z.imag), *[0] * 255]

    f, g = 31 + 30j, 31 + 28j
    for G in itertools.starmap(complex, itertools.product(range(-127, 128), repeat=2)):
        exact = (f * G - model.Q) / g
        F = complex(round(exact.real), round(exact.imag))
        if f * G - g * F == model.Q and max(abs(F.real), abs(F.imag)) <= 127:
            break
    with pytest.raises(pq.InvalidKey, match="Gram-Schmidt"):
        pq.scheme("falcon-512").load_private_key(model.encode_private(*map(embed, (f, g, F))))


def test_every_signature_draws_a_fresh_nonce_and_seed(monkeypatch):
    key, draw = pq.scheme("falcon-512").generate(), os.urandom
    assert key.sign(b"")[1:41] != key.sign(b"")[1:41]
    monkeypatch.setattr(os, "urandom", lambda size: bytes(40) + draw(size - 40))
    first, second = key.sign(b""), key.sign(b"")
    assert first[:41] == second[:41]
    assert first != second
