"""ML-DSA and Dilithium2 against published vectors and other libraries, with and without coupons.

NIST's ACVP files run in tests/cli/test_kat.py.
"""

import hashlib
import json
import random
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric import mldsa
from hypothesis import given
from hypothesis import strategies as st

import pqoffline as pq
from pqoffline import testing
from pqoffline._core import descriptor as core
from pqoffline._core.mldsa import ExternalMu
from pqoffline.testing.acvp import check_acvp
from pqoffline.testing.acvp.reader import parse_acvp
from pqoffline.testing.rsp import RspRecord
from pqoffline.testing.vector_files import parse_json
from tests.models import rsp
from tests.schemes.test_coupons import attempt, check_rejection_sampling

SEED = bytes(range(32))


class Set(NamedTuple):
    """FIPS 204, table 1."""

    number: int
    k: int
    ell: int
    challenge_bytes: int
    z_bits: int
    beta: int
    omega: int

    @property
    def name(self):
        return f"ml-dsa-{self.number}"

    @property
    def gamma1(self):
        return 2 ** (self.z_bits - 1)

    @property
    def hints(self):
        return self.challenge_bytes + self.ell * 32 * self.z_bits

    @property
    def library_key(self):
        return getattr(mldsa, f"MLDSA{self.number}PrivateKey")


SETS = [
    Set(44, 4, 4, 32, 18, 78, 80),
    Set(65, 6, 5, 48, 20, 196, 55),
    Set(87, 8, 7, 64, 20, 120, 75),
]
each_set = pytest.mark.parametrize("p", SETS, ids=lambda p: p.name)

# Of NIST's generator's first record, as PQClean and liboqs publish it, and of all 100, from liboqs.
DIGESTS = {
    44: (
        "9a196e7fb32fbc93757dc2d8dc1924460eab66303c0c08aeb8b798fb8d8f8cf3",
        "54322d25c05b96941aec73eb3ee27a975d38a34bfb53ef4cb9fd4a8e9cab554c",
    ),
    65: (
        "7cb96242eac9907a55b5c84c202f0ebd552419c50b2e986dc2e28f07ecebf072",
        "47e1ca6d4a45e9853e381954cf97206eca22993deade3cade45bd9d9457c93f9",
    ),
    87: (
        "4537905d2aabcf302fab2f242baed293459ecda7c230e6a67063b02c7e2840ed",
        "12382114979d5b64436aebfe6db02d61c07859429233105e936752cb77cc585a",
    ),
}


def fields(encoded, width):
    bits = np.unpackbits(np.frombuffer(encoded, np.uint8), bitorder="little")
    return bits.reshape(-1, width) @ (1 << np.arange(width))


def response(p, signature):
    return p.gamma1 - fields(signature[p.challenge_bytes : p.hints], p.z_bits)


@each_set
@pytest.mark.parametrize("profile", ["fast", "small"])
def test_the_published_digests_of_nists_records(backend, p, profile):
    scheme, records = pq.scheme(p.name, profile=profile), []
    for count, (seed, message) in enumerate(rsp.requests(100)):
        draw = testing.NistDrbg(seed).random_bytes
        key = testing.derive_key(scheme, draw(32))
        pk, sk = key.public_key().to_bytes(), key.to_bytes()
        sm = testing.sign_with(key, message, seed=draw(32)) + message
        record = RspRecord(count, seed, len(message), message, pk, sk, len(sm), sm)
        records.append(rsp.as_text(record).encode())
    digests = (hashlib.sha256(text).hexdigest() for text in (records[0], b"\n".join(records)))
    assert tuple(digests) == DIGESTS[p.number]


@pytest.mark.parametrize("ready", [0, 1, 30], ids=["plain", "running out", "coupons"])
@each_set
def test_both_ways_with_cryptography(backend, ready, p):
    @given(st.binary(min_size=32, max_size=32), st.binary(max_size=400), st.binary(max_size=255))
    def check(seed, message, context):
        ours, theirs = pq.scheme(p.name).load_private_key(seed), p.library_key.from_seed_bytes(seed)
        assert ours.public_key().to_bytes() == theirs.public_key().public_bytes_raw()
        ours.precompute(ready)
        for _ in range(3):
            theirs.public_key().verify(ours.sign(message, context), message, context)
        ours.public_key().verify(theirs.sign(message, context), message, context)

    check()


@each_set
def test_chosen_randomness(p):
    key = testing.derive_key(p.name, SEED)
    signatures = [
        testing.sign_with(key, b"m", seed=s, context=b"c") for s in (SEED, SEED, bytes(32))
    ]
    assert signatures[0] == signatures[1] != signatures[2]
    key.public_key().verify(signatures[0], b"m", b"c")


@pytest.mark.parametrize("name", [*(p.name for p in SETS), "dilithium2"])
def test_a_private_key_whose_parts_disagree_is_refused(name):
    scheme = pq.scheme(name)
    encoded = scheme.generate().to_bytes()
    for position in [0, 31, *range(64, len(encoded), 17), len(encoded) - 1]:
        altered = bytearray(encoded)
        altered[position] ^= 1 << position % 8
        with pytest.raises(pq.InvalidKey, match="do not belong"):
            scheme.load_private_key(altered)


@each_set
def test_the_acceptance_rate_and_the_uniform_response(p):
    key, bound = testing.derive_key(p.name, SEED), p.gamma1 - p.beta - 1
    check_rejection_sampling(key, 12_000, partial(response, p), bound)


def drain(signer, encoded, peeks, rival=lambda queue: None):
    """Sign until the coupons end: each signature, and the coupons that it left."""
    queue, results = deque(map(signer.descriptor.decode_token, encoded)), []

    def take():
        rival(queue)
        return queue.popleft() if queue else None

    while queue:
        signature = signer.sign(b"m", b"", 0, iter(take, None), bytes, queue if peeks else ())
        results.append((signature, [signer.descriptor.encode_token(each) for each in queue]))
    return results


@each_set
@pytest.mark.parametrize("rival_takes", [0, 0.3])
def test_hashing_ahead_changes_no_signature_and_no_coupon(backend, p, rival_takes):
    signer, rng = testing.derive_key(p.name, SEED)._signer, random.Random(1)
    encoded = [
        signer.descriptor.encode_token(signer.precompute(draw=rng.randbytes)) for _ in range(60)
    ]

    def rival(queue):
        """As another thread would, it takes and spends a coupon that may have been read ahead."""
        if queue and rng.random() < rival_takes:
            attempt(signer, queue.popleft(), b"other")

    for count in (1, 2, 3, 4, 5, 60):
        results = []
        for peeks in (False, True):
            rng.seed(count)
            results.append(drain(signer, encoded[:count], peeks, rival))
        assert results[0] == results[1]
        for signature, left in results[1]:
            signer.verifier().verify(signature, b"m")
            assert left == encoded[count - len(left) : count]


@each_set
def test_a_coupon_is_not_read_while_another_thread_could_wipe_it(backend, p):
    """Threads switch wherever Python runs. From there until it is taken, each coupon is zeros."""
    signer, rng = testing.derive_key(p.name, SEED)._signer, random.Random(2)
    row, exposed, looks = signer.descriptor, [], []
    encoded = [row.encode_token(signer.precompute(draw=rng.randbytes)) for _ in range(60)]
    queue = deque((row.decode_token(each), each) for each in encoded)

    def write(coupon, data):
        core.ffi.memmove(coupon, data, len(data))
        return coupon

    class Upcoming:
        def __len__(self):
            return len(queue)

        def __getitem__(self, index):
            while exposed:
                write(exposed.pop(), bytes(row.token_bytes))
            looks.append(index)
            exposed.append(write(*queue[index]))
            return exposed[0]

    def take():
        exposed.clear()
        return write(*queue.popleft()) if queue else None

    with ThreadPoolExecutor(1) as pool:  # hashing ahead does not depend on being the only thread
        for expected, _ in drain(signer, encoded, peeks=False):
            arguments = b"m", b"", 0, iter(take, None), bytes, Upcoming()
            assert pool.submit(signer.sign, *arguments).result() == expected
    assert bool(looks) == (backend == "avx2")


def test_a_key_hashes_ahead_in_its_own_store_and_wipes_only_what_it_takes():
    key = pq.scheme("ml-dsa-44").generate()
    key.precompute(20)
    coupons, encode = list(key._store.tokens), key._encode_token
    encoded = list(map(encode, coupons))
    for signature, left in drain(key._signer, encoded, peeks=False)[:-1]:
        assert key.sign(b"m") == signature
        assert list(map(encode, coupons)) == [bytes(5376)] * (len(coupons) - len(left)) + left


@each_set
def test_hints_have_one_spelling(p):
    key = testing.derive_key(p.name, SEED)
    signature = testing.sign_with(key, b"m", seed=SEED)
    places, ends = bytearray(signature[p.hints : -p.k]), list(signature[-p.k :])
    assert 2 <= ends[0] <= ends[-1] < p.omega
    swapped = places[1::-1] + places[2:]
    repeated = places[:1] + places[:-1]
    for hints in [
        swapped + bytes(ends),
        repeated + bytes(end + 1 for end in ends),
        places[:-1] + b"\1" + bytes(ends),
        places + bytes([ends[1], ends[0], *ends[2:]]),
        places + bytes([*ends[:-1], p.omega + 1]),
    ]:
        with pytest.raises(pq.InvalidSignature, match="canonical"):
            key.public_key().verify(signature[: p.hints] + hints, b"m")


@each_set
@pytest.mark.parametrize(("inside", "cause"), [(1, "match"), (0, "norm")])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_bound_on_the_response(inside, cause, sign, p):
    key = testing.derive_key(p.name, SEED)
    signature = bytearray(testing.sign_with(key, b"m", seed=SEED))
    first = slice(p.challenge_bytes, p.challenge_bytes + 3)
    others = int.from_bytes(signature[first], "little") >> p.z_bits << p.z_bits
    z = sign * (p.gamma1 - p.beta - inside)
    signature[first] = (others | p.gamma1 - z).to_bytes(3, "little")
    with pytest.raises(pq.InvalidSignature, match=cause):
        key.public_key().verify(signature, b"m")


@each_set
def test_a_key_or_coupon_of_another_set_is_refused(p):
    other = SETS[SETS.index(p) - 1].name
    scheme, key = pq.scheme(p.name), pq.scheme(other).generate()
    with pytest.raises(pq.InvalidKey, match=f"public key of {p.name} has"):
        scheme.load_public_key(key.public_key().to_bytes())
    with pytest.raises(pq.InvalidKey, match=f"private key of {p.name} has"):
        scheme.load_private_key(key.to_bytes())
    with pytest.raises(pq.InvalidKey, match=f"coupon of {p.name} has"):
        core.find(p.name).decode_token(bytes(key.scheme.token_bytes))


# The DER of the three identifiers that FIPS 204's algorithm 4 spells out.
PRE_HASHES = {
    "SHA2-256": ("0609608648016503040201", hashlib.sha256(b"m").digest()),
    "SHA2-512": ("0609608648016503040203", hashlib.sha512(b"m").digest()),
    "SHAKE-128": ("060960864801650304020B", hashlib.shake_128(b"m").digest(32)),
}


@each_set
@pytest.mark.parametrize("hash_name", PRE_HASHES)
def test_hash_ml_dsa_and_an_external_mu_with_cryptography(p, hash_name):
    theirs, (oid, digest) = p.library_key.from_seed_bytes(SEED), PRE_HASHES[hash_name]
    public = theirs.public_key().public_bytes_raw()
    formatted = b"\1\3ctx" + bytes.fromhex(oid) + digest
    mu = hashlib.shake_256(hashlib.shake_256(public).digest(64) + formatted).digest(64)
    signer = core.Signer.generate(ExternalMu(core.find(p.name)), lambda count: SEED)
    ours = signer.sign(mu, draw=bytes)
    with pytest.raises(pq.Error):
        signer.sign(mu[1:])
    theirs.public_key().verify_mu(ours, mu)

    external = {"signatureInterface": "external", "message": b"m".hex(), "context": b"ctx".hex()}
    forms = [
        external | {"preHash": "preHash", "hashAlg": hash_name},
        {"signatureInterface": "internal", "externalMu": True, "mu": mu.hex()},
        {"signatureInterface": "internal", "message": formatted.hex()},
    ]

    def check(mode, forms, test):
        shared = {"tgId": 1, "parameterSet": p.name.upper(), "tests": [{"tcId": 1, **test}]}
        file = {"algorithm": "ML-DSA", "mode": mode, "testGroups": [f | shared for f in forms]}
        found = check_acvp(parse_acvp(parse_json(json.dumps(file))))
        assert found.summary.startswith(f"{len(forms)} of {len(forms)} ")

    signing = {"keyFormat": "seed", "seed": SEED.hex(), "deterministic": True}
    check("sigGen", forms, signing | {"signature": ours.hex()})
    verifying = {"pk": public.hex(), "signature": theirs.sign_mu(mu).hex()}
    check("sigVer", forms, verifying | {"testPassed": True})
    others = [external, forms[0] | {"hashAlg": "SHA3-256"}, forms[0] | {"context": "00" * 256}]
    check("sigVer", others, verifying | {"testPassed": False})
