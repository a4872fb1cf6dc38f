"""Lazy Falcon's tokens and round-off. Counting signatures is the caller's job."""

from collections.abc import Sequence
from typing import TypeAlias

from pqoffline._core._native import ffi, lib
from pqoffline._core.falcon import ARITHMETICS, NONCE_BYTES, Format, PrivateKey
from pqoffline._core.hashing import Chunks, absorb
from pqoffline._core.memory import CData, allocate
from pqoffline.errors import InvalidKey, InvalidOption

SEED_BYTES: int = lib.PQO_LAZY_SEED_BYTES

Token: TypeAlias = CData

_SIGMA_UNIT: int = lib.PQO_LAZY_SIGMA_UNIT
_NULL = ffi.NULL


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
    """A private key, prepared for the round-off.

    Any thread may make tokens. Calls to sign() share a buffer, so they must not overlap.
    """

    __slots__ = ("_basis", "_format", "_output", "_output_bytes", "_sign", "public_key")

    def __init__(self, key: PrivateKey, format: Format, arithmetic: str) -> None:
        self.public_key = key.public_key(format)
        self._format = format.pointer
        self._output = ffi.new("uint8_t[]", format.max_bytes)
        self._output_bytes = ffi.buffer(self._output)
        if arithmetic == "integer":
            self._basis = allocate("pqo_falcon_basis *")
            lib.pqo_lazy_prepare(self._basis, key.pointer)
            self._sign = lib.pqo_ffi_lazy_sign
        else:
            self._basis = allocate("pqo_lazy_fft_basis *")
            reals = lib.pqo_ffi_arithmetic(ARITHMETICS[arithmetic])
            lib.pqo_lazy_prepare_fft(self._basis, key.pointer, reals)
            self._sign = lib.pqo_ffi_lazy_sign_fft

    def draw_token(self, sigma: float, seed: bytes) -> Token:
        """The token that a fresh seed determines."""
        if len(seed) != SEED_BYTES:
            raise InvalidOption(f"a token's seed has {SEED_BYTES} bytes, not {len(seed)}")
        token = allocate("pqo_lazy_token *")
        if lib.pqo_lazy_presign(token, self.public_key.pointer, fixed_point_sigma(sigma), seed):
            raise InvalidOption(f"the sampler does not take sigma={sigma}")
        return token

    def build_token(self, nonce: bytes, u0: Sequence[int], u1: Sequence[int]) -> Token:
        """The token with this nonce and blinding."""
        logn = self.public_key.format.logn
        if len(nonce) != NONCE_BYTES:
            raise InvalidOption(f"a nonce has {NONCE_BYTES} bytes, not {len(nonce)}")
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
        if lib.pqo_lazy_complete_token(token, self.public_key.pointer):
            raise out_of_range
        return token

    def decode_token(self, encoded: bytes) -> Token:
        size = 2 << self.public_key.format.logn
        token, view = allocate("pqo_lazy_token *"), memoryview(encoded)
        if len(encoded) == NONCE_BYTES + 2 * size:
            ffi.memmove(token.nonce, view, NONCE_BYTES)
            ffi.memmove(token.u0, view[NONCE_BYTES:], size)
            ffi.memmove(token.u1, view[NONCE_BYTES + size :], size)
            if not lib.pqo_lazy_complete_token(token, self.public_key.pointer):
                return token
        raise InvalidKey("the bytes are not a Lazy Falcon token of this degree")

    def sign(self, token: Token, message: bytes | Chunks) -> bytes | None:
        """Spend the token. None means that it was spent already, or that it missed a bound."""
        if isinstance(message, bytes):
            hashed = _NULL
        else:
            hashed, message = absorb(bytes(token.nonce), message), b""
        length = self._sign(
            self._output, self._format, self._basis, token, hashed, message, len(message)
        )
        return self._output_bytes[:length] if length > 0 else None
