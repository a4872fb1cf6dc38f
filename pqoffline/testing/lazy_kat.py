"""Checks Lazy Falcon against its vectors."""

from dataclasses import replace

from pqoffline._core import lazy_falcon as core
from pqoffline.errors import InvalidKey, InvalidOption, InvalidSignature
from pqoffline.schemes import Scheme, registry
from pqoffline.schemes.lazy_falcon import LazyFalcon, LazyFalconPrivateKey
from pqoffline.testing.lazy_vectors import LAZY_VECTOR_FILES, LazyCase, LazyVectors
from pqoffline.testing.raw import OverBound, load_private_key, sign_with, signature_vector
from pqoffline.testing.vector_files import (
    Agreement,
    InvalidVectorFile,
    Mismatch,
    blaming,
    expect_bytes,
    expect_number,
)


def check_lazy_vectors(vectors: LazyVectors, scheme: Scheme | None = None) -> Agreement:
    """Recompute every case from its token. Raises Mismatch at the first difference."""
    if vectors.scheme not in LAZY_VECTOR_FILES:
        raise InvalidVectorFile(
            f"the scheme is {vectors.scheme[:40]!r}, not {' or '.join(LAZY_VECTOR_FILES)}"
        )
    scheme = scheme or registry.scheme(vectors.scheme)
    if not isinstance(scheme, LazyFalcon) or scheme.name != vectors.scheme:
        raise InvalidOption(f"these vectors are for {vectors.scheme}, not for {scheme.name}")
    expect_number("the header", "squared_bound", vectors.squared_bound, scheme.squared_bound)
    for index, entry in enumerate(vectors.keys):
        where = f"key {index}"
        with blaming(where, "private_key", InvalidKey):
            key = load_private_key(scheme, entry.private_key)
        assert isinstance(key, LazyFalconPrivateKey)
        expect_bytes(where, "public_key", entry.public_key, key.public_key().to_bytes())
        for number, case in enumerate(entry.cases):
            _check_case(key, case, f"{where}, case {number}")
    verdicts = [case.valid for entry in vectors.keys for case in entry.cases]
    return Agreement(
        str(scheme),
        f"{len(verdicts)} of {len(verdicts)} signatures match; "
        f"{verdicts.count(False)} of them are over the bound, and were withheld and rejected",
    )


def _check_case(key: LazyFalconPrivateKey, case: LazyCase, where: str) -> None:
    try:
        with blaming(where, "the token", InvalidOption):
            signature, released = sign_with(key, case.message, token=case.token), True
    except OverBound:
        signature, released = _sign_past_the_bound(key, case), False
    expect_bytes(where, "signature", case.signature, signature)

    s1, s2 = signature_vector(key.public_key(), signature, case.message)
    expect_number(where, "squared_norm", case.squared_norm, sum(x * x for x in s1 + s2))

    try:
        key.public_key().verify(signature, case.message)
        accepted = True
    except InvalidSignature:
        accepted = False
    if not case.valid == released == accepted:
        signer = "released" if released else "withheld"
        verifier = "accepted" if accepted else "rejected"
        detail = f"it is {str(case.valid).lower()}, but the signature is {signer} and {verifier}"
        raise Mismatch(where, "valid", detail)


def _sign_past_the_bound(key: LazyFalconPrivateKey, case: LazyCase) -> bytes:
    """The signature that the signer withholds, or nothing if it has no encoding."""
    assert isinstance(key.scheme, LazyFalcon)
    loose = replace(key.scheme._format, squared_bound=2**30)
    signer = core.Signer(key._basis, loose, key.scheme.options["arithmetic"])
    return signer.sign(signer.build_token(*case.token), case.message) or b""
