"""Calls into the C kernels on numpy arrays."""

import numpy as np

from pqoffline._core._native import ffi, lib
from pqoffline._core.hashing import absorb

ARITHMETICS = {"native": lib.PQO_FFI_NATIVE, "emulated": lib.PQO_FFI_EMULATED}
Q = 12289


def pointer(array, ctype=None):
    return ffi.from_buffer(f"{ctype or array.dtype.name + '_t'}[]", array)


def on_every_backend(function):
    """Return the function's results, one for each back end that this CPU has."""
    before, results = lib.pqo_backend_get(), []
    try:
        for backend in (lib.PQO_BACKEND_PORTABLE, lib.PQO_BACKEND_AVX2, lib.PQO_BACKEND_NEON):
            if lib.pqo_backend_select(backend) == lib.PQO_OK:
                results.append(function())
    finally:
        lib.pqo_backend_select(before)
    return results


def negacyclic(a, b):
    """The product modulo x^n + 1, over the integers."""
    full = np.append(np.convolve(np.asarray(a, np.int64), np.asarray(b, np.int64)), 0)
    return full[: len(a)] - full[len(a) :]


def centred(values, modulus):
    return (np.asarray(values, np.int64) + modulus // 2) % modulus - modulus // 2


class Keys:
    """One seeded key in each of the core's forms."""

    def __init__(self, logn, seed=b"a seed", arithmetic="native"):
        self.logn = logn
        self.private = ffi.new("pqo_falcon_private_key *")
        self.public = ffi.new("pqo_falcon_public_key *")
        self.signer = ffi.new("pqo_falcon_signer *")
        lib.pqo_ffi_generate(self.private, logn, seed, len(seed), lib.PQO_DRAWS_ROUND3)
        lib.pqo_falcon_derive_public(self.public, self.private)
        kind = lib.pqo_ffi_arithmetic(ARITHMETICS[arithmetic])
        lib.pqo_falcon_prepare(self.signer, self.private, kind)

    def format(self, variant=lib.PQO_FALCON_COMPRESSED):
        result = ffi.new("pqo_falcon_format *")
        assert lib.pqo_falcon_get_format(result, self.logn, variant) == lib.PQO_OK
        return result

    def sign(self, randomness, form=None, draws=lib.PQO_DRAWS_EVERYDAY):
        """Sign the empty message. Return the signature, or the status."""
        out, form = ffi.new("uint8_t[]", 1462), form or self.format()
        nonce, seed = randomness[:40], randomness[40:]
        hashed, workspace = absorb(nonce, b""), ffi.new("pqo_falcon_sign_workspace *")
        result = lib.pqo_falcon_sign(
            out, form, self.signer, nonce, hashed, seed, len(seed), draws, workspace
        )
        return ffi.buffer(out, result)[:] if result > 0 else result

    def token(self, seed, sigma=215):
        token = ffi.new("pqo_lazy_token *")
        width = round(sigma * lib.PQO_LAZY_SIGMA_UNIT)
        assert lib.pqo_lazy_presign(token, self.public, width, seed) == lib.PQO_OK
        return token

    def sign_lazily(self, token, form=None):
        form = form or self.format(lib.PQO_FALCON_LAZY)
        signer = ffi.new("pqo_ffi_lazy_signer *", [form[0], ffi.addressof(self.signer, "basis")])
        signature = ffi.new("uint8_t[]", lib.PQO_FALCON_MAX_SIGNATURE_BYTES)
        result = lib.pqo_ffi_lazy_sign(signature, signer, token, absorb(bytes(token.nonce), tuple))
        return ffi.buffer(signature, result)[:] if result > 0 else result

    def vector(self, signature):
        """(s1, s2) of a signature on the empty message."""
        s = np.zeros((2, 1 << self.logn), np.int16)
        form, size = self.format(), len(signature)
        status = lib.pqo_ffi_signature_vector(
            pointer(s[0]), pointer(s[1]), form, self.public, signature, size, b"", 0
        )
        assert status == lib.PQO_OK
        return s.astype(np.int64)
