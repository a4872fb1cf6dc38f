"""Falcon's encodings and verification, as the round-3 specification gives them."""

import hashlib

import numpy as np

Q = 12289
SQUARED_BOUND = {512: 34034726, 1024: 70265242}
LOGN = {512: 9, 1024: 10}
FG_BITS = {512: 6, 1024: 5}


def multiply(a, b):
    """The product in Z[x] / (x^n + 1)."""
    full = np.append(np.convolve(np.asarray(a, np.int64), np.asarray(b, np.int64)), 0)
    return full[: len(a)] - full[len(a) :]


def centred(a):
    return (a + Q // 2) % Q - Q // 2


def hash_to_point(nonce, message, n):
    words = np.frombuffer(hashlib.shake_256(nonce + message).digest(4 * n), ">u2")
    return words[words < 5 * Q][:n].astype(np.int64) % Q


def to_bits(data):
    return "".join(f"{byte:08b}" for byte in data)


def from_bits(bits):
    return bytes(int(bits[i : i + 8].ljust(8, "0"), 2) for i in range(0, len(bits), 8))


def decode_public(encoded, n):
    bits = to_bits(encoded[1:])
    return np.array([int(bits[14 * i : 14 * i + 14], 2) for i in range(n)])


def encode_public(h):
    return bytes([LOGN[len(h)]]) + from_bits("".join(f"{x:014b}" for x in h))


def encode_private(f, g, F):
    n = len(f)
    parts = [(f, FG_BITS[n]), (g, FG_BITS[n]), (F, 8)]
    bits = "".join(f"{int(x) % 2**width:0{width}b}" for poly, width in parts for x in poly)
    return bytes([0x50 + LOGN[n]]) + from_bits(bits)


def coefficient_bits(x):
    """A sign, seven low bits, and the rest in unary."""
    return f"{int(x < 0)}{abs(x) % 128:07b}" + "0" * (abs(x) // 128) + "1"


def encode_signature(nonce, s2):
    return bytes([0x30 + LOGN[len(s2)]]) + nonce + from_bits("".join(map(coefficient_bits, s2)))


def decode_signature(signature, n):
    """The nonce and s2 of an unpadded signature. Raises ValueError unless it is canonical."""
    nonce, bits, s2 = signature[1:41], to_bits(signature[41:]), []
    start = 0
    for _ in range(n):
        stop = bits.index("1", start + 8)
        magnitude = int(bits[start + 1 : start + 8], 2) + 128 * (stop - start - 8)
        s2.append(-magnitude if bits[start] == "1" else magnitude)
        start = stop + 1
    if encode_signature(nonce, s2) != signature:
        raise ValueError("not canonical")
    return nonce, np.array(s2)


def signature_vector(public_key, signature, message, n):
    nonce, s2 = decode_signature(signature, n)
    h = decode_public(public_key, n)
    return centred(hash_to_point(nonce, message, n) - multiply(s2, h)), s2


def squared_norm(public_key, signature, message, n):
    s1, s2 = signature_vector(public_key, signature, message, n)
    return int(s1 @ s1 + s2 @ s2)


def verify(public_key, signature, message, n, squared_bound=None):
    try:
        norm = squared_norm(public_key, signature, message, n)
    except ValueError:
        return False
    return norm <= (squared_bound or SQUARED_BOUND[n])
