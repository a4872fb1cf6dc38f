"""Lazy Falcon's tokens and round-off. Counting signatures is the caller's job."""

from collections.abc import Callable, Sequence
from types import MethodType
from typing import TypeAlias

from pqoffline._core._native import ffi, lib
from pqoffline._core.direct import exported
from pqoffline._core.falcon import (
    ARITHMETICS,
    NONCE_BYTES,
    DerivedVerifier,
    Format,
    PrivateKey,
    row_of,
)
from pqoffline._core.hashing import Chunks, absorb
from pqoffline._core.memory import CData, allocate, check_length
from pqoffline.errors import InvalidKey, InvalidOption

SEED_BYTES: int = lib.PQO_LAZY_SEED_BYTES
TOKEN_MEMORY: int = ffi.sizeof("pqo_lazy_token")
KEY_MEMORY: int = sum(
    ffi.sizeof(f"pqo_{part}")
    for part in ("falcon_private_key", "falcon_public_key", "falcon_basis", "ffi_lazy_signer")
)

Token: TypeAlias = CData
_Sign: TypeAlias = Callable[..., bytes | None]

_TOKENS = ffi.typeof("pqo_lazy_token[]")
_SIGMA_UNIT: int = lib.PQO_LAZY_SIGMA_UNIT
(_sign,) = exported(lib.pqo_ffi_export_lazy_sign, "pqo_ffi_lazy_signer *", "pqo_lazy_token *")


def fixed_point_sigma(sigma: float) -> int:
    """Sigma in the core's units."""
    if not (sigma == 0 or 1 <= sigma <= lib.PQO_LAZY_MAX_SIGMA):
        raise InvalidOption(f"the sampler takes a sigma of 0, or 1 to {lib.PQO_LAZY_MAX_SIGMA}")
    return round(sigma * _SIGMA_UNIT)


def encode_token(token: Token) -> bytes:
    """The nonce, u0 and u1, in little-endian words of 16 bits."""
    size = 2 << token.logn
    return b"".join(
        [ffi.buffer(token.nonce), ffi.buffer(token.u0, size), ffi.buffer(token.u1, size)]
    )


class Signer:
    """A private key, prepared for the round-off. Threads may share it, but not a token."""

    __slots__ = ("_basis", "_logn", "_pointer", "attempt", "verifier")

    def __init__(self, key: PrivateKey, format: Format, arithmetic: str) -> None:
        self.verifier = DerivedVerifier(row_of(f"lazy-falcon-{1 << format.logn}"), key)
        self._logn = format.logn
        self._pointer = ffi.new("pqo_ffi_lazy_signer *", [format.pointer[0]])
        # `sign`, with a header and a prefix. Whoever calls it must keep this object alive.
        self.attempt: _Sign = MethodType(_sign, self._pointer)
        if arithmetic in ("integer", "fixed"):
            self._pointer.basis = self._basis = allocate("pqo_falcon_basis *")
            lib.pqo_lazy_prepare(self._basis, key.pointer)
        else:
            self._pointer.fft_basis = self._basis = allocate("pqo_lazy_fft_basis *")
            reals = lib.pqo_ffi_arithmetic(ARITHMETICS[arithmetic])
            lib.pqo_lazy_prepare_fft(self._basis, key.pointer, reals)

    def draw_token(self, sigma: float, seed: bytes) -> Token:
        """The token that a fresh seed determines."""
        check_length("a token's seed", seed, SEED_BYTES)
        return self.draw_tokens(sigma, seed)[0]

    def draw_tokens(self, sigma: float, seeds: bytes) -> list[Token]:
        """One for each whole seed. A single call spares threads their turns at the GIL."""
        tokens = allocate(_TOKENS, len(seeds) // SEED_BYTES)
        width = fixed_point_sigma(sigma)
        if lib.pqo_ffi_lazy_presign(tokens, len(tokens), self.verifier.pointer, width, seeds):
            raise InvalidOption(f"the sampler does not take sigma={sigma}")
        # They lie together. Each has a destructor that does nothing, but keeps the array alive.
        keep = [tokens].count
        return [ffi.gc(tokens + i, keep) for i in range(len(tokens))]

    def build_token(self, nonce: bytes, u0: Sequence[int], u1: Sequence[int]) -> Token:
        """The token with this nonce and blinding."""
        logn = self._logn
        check_length("a nonce", nonce, NONCE_BYTES)
        if len(u0) != 1 << logn or len(u1) != 1 << logn:
            raise InvalidOption(
                f"u0 and u1 have {1 << logn} coefficients each, not {len(u0)} and {len(u1)}"
            )
        out_of_range = InvalidOption(
            f"the coefficients of u0 and u1 are at most {lib.PQO_LAZY_MAX_BLINDING} in magnitude"
        )
        token = allocate("pqo_lazy_token *")
        try:
            token.nonce, token.u0, token.u1, token.logn = list(nonce), list(u0), list(u1), logn
        except OverflowError:
            raise out_of_range from None
        if lib.pqo_lazy_complete_token(token, self.verifier.pointer):
            raise out_of_range
        return token

    def decode_token(self, encoded: bytes) -> Token:
        size = 2 << self._logn
        token, view = allocate("pqo_lazy_token *"), memoryview(encoded)
        if len(encoded) == NONCE_BYTES + 2 * size:
            ffi.memmove(token.nonce, view, NONCE_BYTES)
            ffi.memmove(token.u0, view[NONCE_BYTES:], size)
            ffi.memmove(token.u1, view[NONCE_BYTES + size :], size)
            if not lib.pqo_lazy_complete_token(token, self.verifier.pointer):
                return token
        raise InvalidKey("the bytes are not a Lazy Falcon token of this degree")

    def sign(self, token: Token, message: bytes | Chunks) -> bytes | None:
        """Spend the token. None means that it was spent already, or that it missed a bound."""
        if isinstance(message, bytes):
            return self.attempt(token, message, b"", b"")
        output = ffi.new("uint8_t[]", lib.PQO_FALCON_MAX_SIGNATURE_BYTES)
        try:
            hashed = absorb(bytes(token.nonce), message)
        except BaseException:  # the message failed, so the core will not get to wipe the token
            lib.pqo_wipe(token, TOKEN_MEMORY)
            raise
        length = lib.pqo_ffi_lazy_sign(output, self._pointer, token, hashed)
        return bytes(ffi.buffer(output, length)) if length > 0 else None
