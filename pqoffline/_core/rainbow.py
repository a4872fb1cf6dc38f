"""Rainbow-I, which is broken. A digest is a message's SHA-256. Threads may share a signer."""

from collections.abc import Callable
from typing import TypeAlias

from pqoffline._core._native import ffi, lib
from pqoffline._core.memory import allocate
from pqoffline._core.stream import refusal
from pqoffline.errors import Error

SEED_BYTES = 32
PUBLIC_KEY_BYTES: int = lib.PQO_RAINBOW_PUBLIC_KEY_BYTES
PRIVATE_KEY_BYTES: int = ffi.sizeof("pqo_rainbow_private_key")
SIGNATURE_BYTES: int = lib.PQO_RAINBOW_SIGNATURE_BYTES
_MAX_DRAWS = 128  # of which about one in 15 fails

# The scheme's generator: it returns so many bytes.
Draw: TypeAlias = Callable[[int], bytes]


def verify(public_key: bytes, signature: bytes, digest: bytes) -> None:
    """The key has PUBLIC_KEY_BYTES."""
    if status := lib.pqo_rainbow_verify(public_key, signature, len(signature), digest):
        raise refusal(status)


class Signer:
    """The key pair of a seed of SEED_BYTES, and of the generator that it started."""

    def __init__(self, seed: bytes, draw: Draw) -> None:
        self._key = allocate("pqo_rainbow_private_key *")
        for name, _ in ffi.typeof("pqo_rainbow_private_key").fields:
            field = ffi.buffer(getattr(self._key, name))
            field[:] = seed if name == "seed" else draw(len(field))
        public_key = ffi.new("uint8_t[]", PUBLIC_KEY_BYTES)
        lib.pqo_rainbow_generate(public_key, self._key, allocate("pqo_rainbow_workspace *"))
        self.public_key = bytes(ffi.buffer(public_key))

    def seed(self) -> bytes:
        return bytes(ffi.buffer(self._key.seed))

    def encode(self) -> bytes:
        return bytes(ffi.buffer(self._key))

    def sign(self, digest: bytes, draw: Draw) -> bytes:
        signature, draws = ffi.new("uint8_t[]", SIGNATURE_BYTES), iter(range(_MAX_DRAWS))
        for _ in draws:
            vinegar = draw(lib.PQO_RAINBOW_VINEGAR_BYTES)
            if lib.pqo_rainbow_vinegar_fits(self._key, vinegar):
                break
        for _ in draws:
            salt = draw(lib.PQO_RAINBOW_SALT_BYTES)
            if lib.pqo_rainbow_attempt(signature, self._key, vinegar, digest, salt):
                return bytes(ffi.buffer(signature))
        raise Error("no attempt could be solved, so this key's memory is damaged: load it again")
