"""ML-DSA-44 and Dilithium2: keys, coupons and single attempts. Threads may share the keys."""

from collections.abc import Iterable
from typing import Self, TypeAlias

from pqoffline._core._native import ffi, lib
from pqoffline._core.faults import FAULTS
from pqoffline._core.hashing import Chunks
from pqoffline._core.memory import CData, allocate, check_length
from pqoffline.errors import Error, InvalidKey, InvalidOption, InvalidSignature

SEED_BYTES: int = lib.PQO_MLDSA_SEED_BYTES
MU_BYTES: int = lib.PQO_MLDSA_MU_BYTES
PUBLIC_KEY_BYTES: int = lib.PQO_MLDSA_PUBLIC_KEY_BYTES
SIGNATURE_BYTES: int = lib.PQO_MLDSA_SIGNATURE_BYTES
MAX_CONTEXT_BYTES: int = lib.PQO_MLDSA_MAX_CONTEXT_BYTES
COUPON_BYTES: int = ffi.sizeof("pqo_mldsa_coupon")
VARIANTS: dict[str, int] = {"ml-dsa-44": lib.PQO_MLDSA_44, "dilithium2": lib.PQO_MLDSA_DILITHIUM2}

Coupon: TypeAlias = CData

_FAULTS = FAULTS | {
    lib.PQO_MISMATCH: "it does not match the message, the context and the public key",
}
_MU = ffi.typeof(f"uint8_t[{MU_BYTES}]")
_SIGNATURE = ffi.typeof(f"uint8_t[{SIGNATURE_BYTES}]")


def private_key_bytes(name: str) -> int:
    return int(lib.pqo_mldsa_private_key_bytes(VARIANTS[name]))


def encode_coupon(coupon: Coupon) -> bytes:
    return bytes(ffi.buffer(coupon))


def decode_coupon(encoded: bytes) -> Coupon:
    if len(encoded) != COUPON_BYTES:
        raise InvalidKey(f"an ML-DSA coupon has {COUPON_BYTES} bytes, not {len(encoded)}")
    coupon = allocate("pqo_mldsa_coupon *")
    ffi.memmove(coupon, encoded, COUPON_BYTES)
    return coupon


class PublicKey:
    """A public key, with its matrix expanded."""

    def __init__(self) -> None:
        self.pointer = allocate("pqo_mldsa_public_key *")

    @classmethod
    def decode(cls, name: str, encoded: bytes) -> Self:
        key = cls()
        if lib.pqo_mldsa_decode_public(key.pointer, VARIANTS[name], encoded, len(encoded)):
            raise InvalidKey(
                f"a public key of {name} has {PUBLIC_KEY_BYTES} bytes, and this has {len(encoded)}"
            )
        return key

    def encode(self) -> bytes:
        return bytes(ffi.buffer(self.pointer.encoded))

    def mu(self, message: bytes | Chunks, context: bytes) -> bytes:
        """The digest that is signed."""
        mu = ffi.new(_MU)
        if isinstance(message, bytes):
            status = lib.pqo_mldsa_hash_message(
                mu, self.pointer, context, len(context), message, len(message)
            )
        else:
            state = ffi.new("pqo_shake256 *")
            status = lib.pqo_mldsa_start_message(state, self.pointer, context, len(context))
            for chunk in () if status else message():
                lib.pqo_shake256_absorb(state, chunk, len(chunk))
            lib.pqo_shake256_finish(state)
            lib.pqo_shake256_squeeze(mu, MU_BYTES, state)
        if status:
            raise InvalidOption(f"a context of {len(context)} bytes is too long")
        return bytes(ffi.buffer(mu))

    def verify(self, signature: bytes, mu: bytes) -> None:
        check_length("mu", mu, MU_BYTES)
        if status := lib.pqo_ffi_mldsa_verify(self.pointer, signature, len(signature), mu):
            raise InvalidSignature(f"invalid signature: {_FAULTS[status]}")


class Signer:
    """A private key, prepared. A coupon must be given to one call only."""

    def __init__(self, name: str, encoded: bytes) -> None:
        """From the seed of key generation, or from the standard's encoding."""
        self.public_key = PublicKey()
        self._pointer = allocate("pqo_mldsa_signer *")
        self._encoded_bytes = private_key_bytes(name)
        keys = self._pointer, self.public_key.pointer, VARIANTS[name]
        if len(encoded) == SEED_BYTES:
            lib.pqo_ffi_mldsa_generate(*keys, encoded)
        elif len(encoded) != self._encoded_bytes:
            raise InvalidKey(
                f"a private key of {name} has {self._encoded_bytes} bytes, or {SEED_BYTES} as a "
                f"seed, and this has {len(encoded)}"
            )
        elif lib.pqo_ffi_mldsa_decode_private(*keys, encoded, len(encoded)):
            raise InvalidKey(f"not a private key of {name}: its parts do not belong together")

    def encode(self) -> bytes:
        encoded = allocate("uint8_t[]", self._encoded_bytes)
        lib.pqo_ffi_mldsa_encode_private(encoded, self._pointer, self.public_key.pointer)
        return bytes(ffi.buffer(encoded, self._encoded_bytes))

    def draw_coupon(self, seed: bytes) -> Coupon:
        """The coupon that a fresh seed determines."""
        check_length("a coupon's seed", seed, SEED_BYTES)
        coupon = allocate("pqo_mldsa_coupon *")
        lib.pqo_ffi_mldsa_presign(coupon, self._pointer, self.public_key.pointer, seed)
        return coupon

    def sign_with_coupons(self, mu: bytes, coupons: Iterable[Coupon]) -> bytes | None:
        """Spend coupons until one is accepted. None means that they ran out first."""
        check_length("mu", mu, MU_BYTES)
        signature = ffi.new(_SIGNATURE)
        for coupon in coupons:
            if not lib.pqo_ffi_mldsa_attempt(signature, self._pointer, coupon, mu):
                return bytes(ffi.buffer(signature))
        return None

    def sign(self, mu: bytes, randomness: bytes) -> bytes:
        """The standard's signing, with FIPS 204's rnd, which Dilithium2 ignores."""
        check_length("mu", mu, MU_BYTES)
        check_length("rnd", randomness, SEED_BYTES)
        signature, key = ffi.new(_SIGNATURE), self.public_key.pointer
        if lib.pqo_ffi_mldsa_sign(signature, self._pointer, key, mu, randomness):
            raise Error("no attempt met the bounds, so this key's memory is damaged: load it again")
        return bytes(ffi.buffer(signature))
