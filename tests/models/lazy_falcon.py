"""Lazy Falcon, with Babai's round-off done in exact integers."""

import numpy as np

from tests.models import falcon
from tests.models.falcon import Q, multiply

SQUARED_BOUND = {512: 3 * falcon.SQUARED_BOUND[512], 1024: 4 * falcon.SQUARED_BOUND[1024]}


def round_off(c, basis):
    """(c, 0) less the lattice point that rounding its coordinates gives.

    The basis has rows (g, -f) and (G, -F), so the coordinates are (-cF, cf) / q.
    """
    f, g, F, G = basis
    z0 = (2 * -multiply(c, F) + Q) // (2 * Q)
    z1 = (2 * multiply(c, f) + Q) // (2 * Q)
    return c - multiply(z0, g) - multiply(z1, G), multiply(z0, f) + multiply(z1, F)


def sign(basis, public_key, token, message):
    """The signature that a token determines, whether or not it meets the bounds."""
    nonce, u0, u1 = token
    n = len(u0)
    image = np.array(u0) + multiply(u1, falcon.decode_public(public_key, n))
    _, blinded = round_off((falcon.hash_to_point(nonce, message, n) + image) % Q, basis)
    return falcon.encode_signature(nonce, blinded - u1)


def verify(public_key, signature, message, n):
    return falcon.verify(public_key, signature, message, n, SQUARED_BOUND[n])
