"""The emulated doubles, and the operations that the FFT does on them."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from pqoffline._core._native import ffi, lib
from pqoffline.errors import InvalidOption


class Step(NamedTuple):
    """An operand is an earlier step's index, or a constant."""

    op: str  # i (an integer input), +, - or *
    a: int | float
    b: int | float


def to_double(bits: int) -> float:
    return float(struct.unpack("<d", bits.to_bytes(8, "little"))[0])


def to_bits(value: float) -> int:
    return int.from_bytes(struct.pack("<d", value), "little")


def soft_multiply(a: Sequence[int], b: Sequence[int]) -> list[int]:
    """Pair by pair, on bit patterns."""
    if len(a) != len(b):
        raise InvalidOption(f"{len(a)} numbers cannot be multiplied by {len(b)}")
    products = ffi.new("uint64_t[]", len(a))
    lib.pqo_probe_soft_float(products, b"*", list(a), list(b), len(a))
    return list(products)


def record_fft(degree: int) -> tuple[list[Step], int]:
    """A forward transform and then its inverse, and how many of the steps are the forward one's."""
    if degree not in (512, 1024):
        raise InvalidOption(f"the FFT has the degree 512 or 1024, not {degree!r}")
    logn, forward = degree.bit_length() - 1, ffi.new("size_t *")
    tape = ffi.new("pqo_tape_step[]", lib.pqo_ffi_record_fft(ffi.NULL, 0, forward, logn))
    lib.pqo_ffi_record_fft(tape, len(tape), forward, logn)

    def operand(word: int) -> int | float:
        return word % (1 << 48) if word >> 48 == lib.PQO_TAPE_TAG else to_double(word)

    return [Step(chr(each.op), operand(each.a), operand(each.b)) for each in tape], forward[0]
