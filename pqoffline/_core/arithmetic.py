"""The portable twins of the M3's kernels, on buffers of 32-bit words."""

from pqoffline._core._native import ffi, lib
from pqoffline.errors import InvalidOption

_POLYNOMIAL_BYTES = 1024


def on_rows(kernel: str, rows: bytes, logn: int) -> bytes:
    result = bytearray(rows)
    words = ffi.from_buffer("int32_t[]", result)
    if logn not in (8, 9, 10) or lib.pqo_ffi_on_rows(kernel.encode(), words, len(words) // 3, logn):
        raise InvalidOption(f"there is no kernel {kernel!r} for a ring of degree 2^{logn}")
    return bytes(result)


def transform(kernel: str, x: bytes) -> bytes:
    result = bytearray(_polynomial(x))
    if lib.pqo_ffi_transform(kernel.encode(), ffi.from_buffer("int32_t[]", result)):
        raise InvalidOption(f"there is no transform {kernel!r}")
    return bytes(result)


def nussbaumer(a: bytes, b: bytes, mask: int) -> bytes:
    result = bytearray(_POLYNOMIAL_BYTES)
    buffers = (ffi.from_buffer("uint32_t[]", x) for x in (result, _polynomial(a), _polynomial(b)))
    lib.pqo_ffi_nussbaumer(*buffers, mask)
    return bytes(result)


def _polynomial(words: bytes) -> bytes:
    if len(words) != _POLYNOMIAL_BYTES:
        raise InvalidOption(f"a polynomial has 256 coefficients, not {len(words) // 4}")
    return words
