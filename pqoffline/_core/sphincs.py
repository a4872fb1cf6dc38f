"""SPHINCS+ and SLH-DSA. A set is named as in `pqo_sphincs_<name>`. Threads may share a key."""

from collections.abc import Iterable

from pqoffline._core._native import ffi, lib
from pqoffline._core.hashing import Chunks
from pqoffline._core.memory import CData, allocate
from pqoffline.errors import InvalidKey, InvalidOption, InvalidSignature

RANDOM_BYTES: int = lib.PQO_SPHINCS_N
SEED_BYTES: int = lib.PQO_SPHINCS_SEED_BYTES
PUBLIC_KEY_BYTES: int = lib.PQO_SPHINCS_PUBLIC_KEY_BYTES
PRIVATE_KEY_BYTES: int = lib.PQO_SPHINCS_PRIVATE_KEY_BYTES


def _set(name: str) -> CData:
    return ffi.new("pqo_sphincs_set *", getattr(lib, f"pqo_sphincs_{name}"))


def signature_bytes(set_name: str) -> int:
    return int(_set(set_name).signature_bytes)


def _absorb(state: CData, message: bytes | Chunks) -> None:
    chunks: Iterable[bytes] = (message,) if isinstance(message, bytes) else message()
    for chunk in chunks:
        lib.pqo_sha256_update(state, chunk, len(chunk))


def _check_key_length(kind: str, encoded: bytes, expected: int) -> None:
    if len(encoded) != expected:
        raise InvalidKey(
            f"a SPHINCS+ or SLH-DSA {kind} key has {expected} bytes, and this has {len(encoded)}"
        )


class PublicKey:
    def __init__(self, set_name: str, encoded: bytes) -> None:
        _check_key_length("public", encoded, PUBLIC_KEY_BYTES)
        self.set = _set(set_name)
        self.encoded = encoded

    def hash(self, randomizer: CData, message: bytes | Chunks, context: bytes) -> CData:
        state = ffi.new("pqo_sha256 *")
        lib.pqo_sphincs_begin_message(
            state, self.set, self.encoded, randomizer, context, len(context)
        )
        _absorb(state, message)
        return state

    def verify(self, signature: bytes, message: bytes | Chunks, context: bytes) -> None:
        if len(signature) != self.set.signature_bytes:
            raise InvalidSignature(
                f"invalid signature: it has {len(signature)} bytes, not {self.set.signature_bytes}"
            )
        hashed = self.hash(signature, message, context)
        if lib.pqo_sphincs_verify(self.set, self.encoded, signature, hashed):
            raise InvalidSignature(
                "invalid signature: it does not match the message and the public key"
            )


class PrivateKey:
    def __init__(self, set_name: str, seed: bytes) -> None:
        """The seed is SK.seed, SK.prf and PK.seed."""
        if len(seed) != SEED_BYTES:
            raise InvalidOption(f"the seed needs {SEED_BYTES} bytes, not {len(seed)}")
        self._key = allocate("uint8_t[]", PRIVATE_KEY_BYTES)
        lib.pqo_sphincs_generate(self._key, _set(set_name), seed)
        public = ffi.buffer(self._key, PRIVATE_KEY_BYTES)[-PUBLIC_KEY_BYTES:]
        self.public_key = PublicKey(set_name, public)

    @classmethod
    def decode(cls, set_name: str, encoded: bytes) -> "PrivateKey":
        _check_key_length("private", encoded, PRIVATE_KEY_BYTES)
        key = cls(set_name, encoded[:SEED_BYTES])
        if not encoded.endswith(key.public_key.encoded):
            raise InvalidKey(
                "the private key's root does not follow from its seeds: "
                "it is damaged, or belongs to another scheme"
            )
        return key

    def encode(self) -> bytes:
        return bytes(ffi.buffer(self._key, PRIVATE_KEY_BYTES))

    def sign(self, message: bytes | Chunks, context: bytes, random: bytes) -> bytes:
        """Reads the message twice."""
        if len(random) != RANDOM_BYTES:
            raise InvalidOption(f"the seed needs {RANDOM_BYTES} bytes, not {len(random)}")
        public, state = self.public_key, allocate("pqo_sha256 *")
        signature = ffi.new("uint8_t[]", public.set.signature_bytes)
        lib.pqo_sphincs_begin_randomizer(
            state, public.set, self._key, random, context, len(context)
        )
        _absorb(state, message)
        lib.pqo_sphincs_end_randomizer(signature, state, self._key)
        hashed = public.hash(signature, message, context)
        lib.pqo_sphincs_sign(signature, public.set, self._key, hashed)
        return bytes(ffi.buffer(signature))
