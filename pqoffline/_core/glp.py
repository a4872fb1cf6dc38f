"""GLP: keys, coupons and single attempts. Threads may share the keys."""

from collections.abc import Iterable
from typing import Self, TypeAlias

from pqoffline._core._native import ffi, lib
from pqoffline._core.faults import FAULTS
from pqoffline._core.hashing import Chunks, absorb
from pqoffline._core.memory import CData, allocate, check_length
from pqoffline.errors import Error, InvalidKey, InvalidOption, InvalidSignature

SEED_BYTES: int = lib.PQO_GLP_SEED_BYTES
MU_BYTES: int = lib.PQO_GLP_MU_BYTES
LOGN = {"glp-1": 9, "glp-2": 10}

Coupon: TypeAlias = CData

# The core wipes what it puts in a workspace, so one needs no clearing before or after.
_uncleared = ffi.new_allocator(should_clear_after_alloc=False)


def _workspace() -> CData:
    return _uncleared("pqo_glp_workspace *")


class Format:
    """A parameter set, compressed or not, and its sizes."""

    def __init__(self, name: str, compressed: bool) -> None:
        self.name = name
        self.fields = (LOGN[name], int(compressed))
        self.public_key_bytes: int = lib.pqo_glp_public_key_bytes(self.fields)
        self.private_key_bytes: int = lib.pqo_glp_private_key_bytes(self.fields)
        self.signature_bytes: int = lib.pqo_glp_signature_bytes(self.fields)
        self.coupon_bytes: int = lib.pqo_glp_coupon_bytes(self.fields)

    def encode_coupon(self, coupon: Coupon) -> bytes:
        return bytes(ffi.buffer(coupon, self.coupon_bytes))

    def decode_coupon(self, encoded: bytes) -> Coupon:
        if len(encoded) != self.coupon_bytes:
            raise InvalidKey(
                f"a coupon of {self.name} has {self.coupon_bytes} bytes, not {len(encoded)}"
            )
        coupon = allocate("uint8_t[]", len(encoded))
        ffi.memmove(coupon, encoded, len(encoded))
        return coupon

    def check_key(self, status: int, kind: str, expected: int, encoded: bytes) -> None:
        if status == lib.PQO_BAD_LENGTH:
            raise InvalidKey(
                f"a {kind} key of {self.name} has {expected} bytes, and this has {len(encoded)}"
            )
        if status:
            raise InvalidKey(f"not a {kind} key of {self.name}: a coefficient is out of range")


class PublicKey:
    """A public key, transformed."""

    def __init__(self, form: Format) -> None:
        self.form = form
        self.pointer = allocate("pqo_glp_public_key *")

    @classmethod
    def decode(cls, form: Format, encoded: bytes) -> Self:
        key = cls(form)
        status = lib.pqo_glp_decode_public(key.pointer, form.fields, encoded, len(encoded))
        form.check_key(status, "public", form.public_key_bytes, encoded)
        return key

    def encode(self) -> bytes:
        return bytes(ffi.buffer(self.pointer.encoded, self.form.public_key_bytes))

    def mu(self, message: bytes | Chunks, context: bytes) -> bytes:
        """The digest that is signed."""
        if context:
            raise InvalidOption("GLP has no contexts: leave the context empty")
        mu = ffi.new("uint8_t[]", MU_BYTES)
        if isinstance(message, bytes):
            lib.pqo_glp_hash_message(mu, self.pointer, message, len(message))
        else:
            state = absorb(bytes(ffi.buffer(self.pointer.digest)), message)
            lib.pqo_shake256_finish(state)
            lib.pqo_shake256_squeeze(mu, MU_BYTES, state)
        return bytes(ffi.buffer(mu))

    def verify(self, signature: bytes, mu: bytes) -> None:
        check_length("mu", mu, MU_BYTES)
        if status := lib.pqo_glp_verify(self.pointer, signature, len(signature), mu, _workspace()):
            raise InvalidSignature(f"invalid signature: {FAULTS[status]}")


class Signer:
    """A private key, prepared. A coupon must be given to one call only."""

    def __init__(self, form: Format) -> None:
        self.form = form
        self.public_key = PublicKey(form)
        self._pointer = allocate("pqo_glp_signer *")
        self._keys = self._pointer, self.public_key.pointer

    @classmethod
    def generate(cls, form: Format, seed: bytes) -> Self:
        check_length("a key's seed", seed, SEED_BYTES)
        signer = cls(form)
        lib.pqo_glp_generate(*signer._keys, form.fields, seed, _workspace())
        return signer

    @classmethod
    def decode(cls, form: Format, encoded: bytes) -> Self:
        signer = cls(form)
        status = lib.pqo_glp_decode_private(
            *signer._keys, form.fields, encoded, len(encoded), _workspace()
        )
        form.check_key(status, "private", form.private_key_bytes, encoded)
        return signer

    def encode(self) -> bytes:
        encoded = allocate("uint8_t[]", self.form.private_key_bytes)
        lib.pqo_glp_encode_private(encoded, self._pointer, self.form.fields)
        return bytes(ffi.buffer(encoded, self.form.private_key_bytes))

    def draw_coupon(self, seed: bytes) -> Coupon:
        """The coupon that a fresh seed determines."""
        check_length("a coupon's seed", seed, SEED_BYTES)
        coupon = allocate("uint8_t[]", self.form.coupon_bytes)
        lib.pqo_glp_presign(coupon, *self._keys, seed, _workspace())
        return coupon

    def sign_with_coupons(self, mu: bytes, coupons: Iterable[Coupon]) -> bytes | None:
        """Spend coupons until one is accepted. None means that they ran out first."""
        check_length("mu", mu, MU_BYTES)
        signature, workspace = ffi.new("uint8_t[]", self.form.signature_bytes), _workspace()
        fields = self.public_key.pointer.format
        for coupon in coupons:
            if not lib.pqo_glp_attempt(signature, self._pointer, fields, coupon, mu, workspace):
                return bytes(ffi.buffer(signature))
        return None

    def sign(self, mu: bytes, seed: bytes) -> bytes:
        """Monolithic signing."""
        check_length("mu", mu, MU_BYTES)
        check_length("a signature's seed", seed, SEED_BYTES)
        signature = ffi.new("uint8_t[]", self.form.signature_bytes)
        if lib.pqo_glp_sign(signature, *self._keys, mu, seed, _workspace()):
            raise Error("no attempt met the bounds, so this key's memory is damaged: load it again")
        return bytes(ffi.buffer(signature))
