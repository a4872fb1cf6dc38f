"""Tools for tests and experiments. They are unsafe on purpose: use no key here that matters."""

from pqoffline.testing.raw import (
    Basis,
    OverBound,
    Token,
    derive_key,
    load_private_key,
    private_basis,
    private_key_bytes,
    sign_with,
    signature_vector,
)

__all__ = [
    "Basis",
    "OverBound",
    "Token",
    "derive_key",
    "load_private_key",
    "private_basis",
    "private_key_bytes",
    "sign_with",
    "signature_vector",
]
