"""Tools for tests and experiments. They are unsafe on purpose: use no key here that matters."""

from pqoffline.schemes.drbg import NistDrbg
from pqoffline.testing.acvp.reader import read_acvp
from pqoffline.testing.check import PropertyFailed, check_scheme
from pqoffline.testing.forms import attach, detach, to_compressed, to_padded
from pqoffline.testing.kat import check_vector_file
from pqoffline.testing.lazy_vectors import LAZY_VECTOR_FILES, read_lazy_vectors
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
from pqoffline.testing.rsp import read_rsp
from pqoffline.testing.vector_files import InvalidVectorFile, Mismatch

__all__ = [
    "LAZY_VECTOR_FILES",
    "Basis",
    "InvalidVectorFile",
    "Mismatch",
    "NistDrbg",
    "OverBound",
    "PropertyFailed",
    "Token",
    "attach",
    "check_scheme",
    "check_vector_file",
    "derive_key",
    "detach",
    "load_private_key",
    "private_basis",
    "private_key_bytes",
    "read_acvp",
    "read_lazy_vectors",
    "read_rsp",
    "sign_with",
    "signature_vector",
    "to_compressed",
    "to_padded",
]
