"""Roots of unity and reduction constants for the 16-bit NTT."""

from tools.tables import BANNER, initialiser, reverse_bits

PRIMES = {"q": 12289, "p": 18433}


def _centred(value: int, modulus: int) -> int:
    return (value + modulus // 2) % modulus - modulus // 2


def _ring(name: str, p: int) -> str:
    root = next(w for w in range(2, p) if pow(w, 1024, p) == p - 1)
    roots = [_centred(pow(root, reverse_bits(i, 10), p) << 16, p) for i in range(1024)]
    fields = [
        f".p = {p}",
        f".p_inverse = {_centred(pow(p, -1, 2**16), 2**16)}",
        f".reciprocal = {round(2**15 / p)}",
        f".montgomery_2 = {_centred(2**32, p)}",
        f".roots = roots_{name}",
    ]
    return (
        f"\nstatic const int16_t roots_{name}[1024] = {initialiser(roots)};\n"
        f"\nconst pqo_ring pqo_ring_{name} = {initialiser(fields)};\n"
    )


def files() -> dict[str, str]:
    rings = "".join(_ring(name, p) for name, p in PRIMES.items())
    return {"csrc/ring/tables.c": f'{BANNER}#include "ring/ring.h"\n{rings}'}
