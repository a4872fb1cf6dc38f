"""The candidates of NIST's third round against their designers' keys and signatures."""

import hashlib

import pytest

import pqoffline as pq
from pqoffline import testing
from tests.streams import VECTOR_FILES, round_3


@pytest.mark.parametrize("name", VECTOR_FILES)
@pytest.mark.parametrize("number", [0, 1])
def test_keys_and_signatures_equal_the_vectors(vectors, name, number, backend):
    known, encoded, pairs = round_3(vectors, name, number)
    key = testing.derive_key(name, bytes.fromhex(known["keygen_seed"]))
    assert key.public_key().to_bytes() == encoded
    assert hashlib.sha256(encoded).hexdigest() == known["pk_sha256"]
    assert hashlib.sha256(key.to_bytes()).hexdigest() == known["sk_sha256"]
    assert len(pairs) == 6
    for signature, message in pairs:
        if name in ("dilithium2", "rainbow-1"):  # the others draw randomness
            assert key.sign(message) == signature
        for public in key.public_key(), key.scheme.load_public_key(encoded):
            public.verify(signature, message)
        with pytest.raises(pq.InvalidSignature, match="does not match"):
            public.verify(signature, message + b"\0")
        if name == "dilithium2":  # whose public keys load as ML-DSA's
            with pytest.raises(pq.InvalidSignature):
                pq.scheme("ml-dsa-44").load_public_key(encoded).verify(signature, message)
