"""Very many signatures from one Falcon or Lazy Falcon key. This ignores the key's budget."""

import numpy as np
from numpy.typing import NDArray

from pqoffline._core import falcon
from pqoffline._core.falcon import NONCE_BYTES
from pqoffline._core.lazy_falcon import SEED_BYTES
from pqoffline.errors import InvalidOption
from pqoffline.schemes import PrivateKey, PublicKey
from pqoffline.schemes.falcon import degree_of
from pqoffline.schemes.lazy_falcon import LazyFalconPrivateKey
from pqoffline.testing.raw import falcon_verifier

_TOKENS_AT_ONCE = 64  # they stay in the cache


def sign_many(
    key: PrivateKey,
    message: bytes,
    count: int,
    *,
    wrap_to_int8: bool = False,
    seed: int | np.random.Generator | None = None,
) -> list[bytes]:
    """`count` signatures of the message, each with its own nonce and so its own hashed point.

    With `wrap_to_int8`, each coefficient of Lazy Falcon's blinding keeps only its low 8 bits, as in
    the authors' code. That is broken. `seed` fixes Lazy Falcon's tokens.
    """
    if not isinstance(key, LazyFalconPrivateKey):
        if wrap_to_int8:
            raise InvalidOption(f"{key.scheme.name} has no blinding to wrap to 8 bits")
        return [key.sign(message) for _ in range(count)]
    random, signer = np.random.default_rng(seed), key._signer
    signatures: list[bytes] = []
    while missing := max(count - len(signatures), 0):
        seeds = random.bytes(SEED_BYTES * min(missing, _TOKENS_AT_ONCE))
        tokens = signer.draw_tokens(key._sigma, seeds)
        if wrap_to_int8:
            tokens = [key._decode_token(_wrapped(key._encode_token(token))) for token in tokens]
        signatures += filter(None, [signer.sign(token, message) for token in tokens])
    return signatures


def _wrapped(token: bytes) -> bytes:
    blinding = np.frombuffer(token, "<i2", offset=NONCE_BYTES)
    return token[:NONCE_BYTES] + blinding.astype(np.int8).astype("<i2").tobytes()


def signature_vectors(
    public: PublicKey, signatures: list[bytes], message: bytes
) -> NDArray[np.int16]:
    """The (s1, s2) of each signature of the message, in an array of shape (count, 2, n)."""
    words = falcon.signature_vectors(falcon_verifier(public), signatures, message)
    return np.frombuffer(words, np.int16).reshape(-1, 2, degree_of(public.scheme.name))
