"""GeMSS-128, which is broken. Threads may share a key."""

from pqoffline._core._native import ffi, lib
from pqoffline._core.memory import allocate
from pqoffline._core.stream import refusal
from pqoffline.errors import InvalidKey, InvalidOption

PUBLIC_KEY_BYTES: int = lib.PQO_GEMSS_PUBLIC_KEY_BYTES
SEED_BYTES: int = lib.PQO_GEMSS_SEED_BYTES
SIGNATURE_BYTES: int = lib.PQO_GEMSS_SIGNATURE_BYTES
RANDOM_BYTES = _DIGEST_BYTES = 32


def _key_bytes(kind: str, data: bytes, expected: int) -> bytes:
    if len(data) != expected:
        raise InvalidKey(f"a GeMSS-128 {kind} key has {expected} bytes, and this has {len(data)}")
    return data


def _sized(what: str, data: bytes, expected: int) -> bytes:
    if len(data) != expected:
        raise InvalidOption(f"GeMSS takes a {what} of {expected} bytes, not {len(data)}")
    return data


class PublicKey:
    """Any bytes of the right length are a key. A digest is the message's SHA3-256."""

    def __init__(self, encoded: bytes) -> None:
        self.encoded = _key_bytes("public", encoded, PUBLIC_KEY_BYTES)

    def verify(self, signature: bytes, digest: bytes) -> None:
        if status := self._evaluate(signature, digest)[0]:
            raise refusal(status)

    def hints(self, signature: bytes, digest: bytes) -> bytes:
        """The values between the rounds. An invalid signature has some too, which do not help."""
        return self._evaluate(signature, digest)[1]

    def _evaluate(self, signature: bytes, digest: bytes) -> tuple[int, bytes]:
        hints = ffi.new("uint8_t[]", lib.PQO_GEMSS_HINT_BYTES)
        digest = _sized("digest", digest, _DIGEST_BYTES)
        status = lib.pqo_gemss_verify(hints, self.encoded, signature, len(signature), digest)
        return status, bytes(ffi.buffer(hints))


class PrivateKey:
    def __init__(self, seed: bytes) -> None:
        self.seed = _key_bytes("private", seed, SEED_BYTES)
        self._pointer = allocate("pqo_gemss_private_key *")
        lib.pqo_gemss_expand(self._pointer, seed)

    def public_key(self) -> PublicKey:
        encoded = ffi.new("uint8_t[]", PUBLIC_KEY_BYTES)
        work = allocate("pqo_gemss_keygen_workspace *")
        lib.pqo_gemss_derive_public(encoded, self._pointer, work)
        return PublicKey(bytes(ffi.buffer(encoded)))

    def sign(self, digest: bytes, randomness: bytes) -> bytes:
        signature = ffi.new("uint8_t[]", SIGNATURE_BYTES)
        lib.pqo_gemss_sign(
            signature,
            self._pointer,
            _sized("digest", digest, _DIGEST_BYTES),
            _sized("seed", randomness, RANDOM_BYTES),
            allocate("pqo_gemss_sign_workspace *"),
        )
        return bytes(ffi.buffer(signature))
