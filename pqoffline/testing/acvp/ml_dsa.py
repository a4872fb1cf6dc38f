"""ACVP's tests of ML-DSA (FIPS 204)."""

import hashlib

from cryptography import exceptions

from pqoffline.errors import InvalidKey, InvalidOption, InvalidSignature
from pqoffline.schemes import PublicKey, Scheme, registry
from pqoffline.schemes.ml_dsa import MlDsaPublicKey
from pqoffline.testing.acvp.reader import Fields, Skip
from pqoffline.testing.raw import derive_key
from pqoffline.testing.vector_files import Mismatch, expect_bytes, expect_verdict

_PUBLIC_KEY_BYTES = {"ml-dsa-44": 1312, "ml-dsa-65": 1952, "ml-dsa-87": 2592}


def scheme_for(group: Fields, chosen: Scheme | None) -> Scheme:
    name = group.word("parameterSet")
    if chosen is None:
        if name not in _PUBLIC_KEY_BYTES or name not in registry.scheme_names():
            raise Skip(f"no scheme is named {name[:30]!r}")
        return registry.scheme(name)
    if chosen.public_key_bytes != _PUBLIC_KEY_BYTES.get(name):
        raise Skip(f"the public keys of {chosen.name} are not those of {name[:30]!r}")
    return chosen


def _key_generation(scheme: Scheme, test: Fields) -> str:
    if not scheme.has_seeds:
        raise Skip(f"{scheme.name} does not derive keys from seeds")
    try:
        key = derive_key(scheme, test.hex("seed"))
    except InvalidKey as error:
        raise Mismatch(test.where, "seed", str(error)) from None
    expect_bytes(test.where, "pk", test.hex("pk"), key.public_key().to_bytes())
    return "sk, the expanded private key; only pk was compared"


def _verification(scheme: Scheme, test: Fields) -> None:
    if test.word("preHash", "pure") == "prehash":
        raise Skip("HashML-DSA is not implemented")
    try:
        public = scheme.load_public_key(test.hex("pk"))
        # Files from before the external interface name none.
        if test.word("signatureInterface", "internal") == "external":
            public.verify(test.hex("signature"), test.hex("message"), test.hex("context", ""))
        else:
            _verify_internal(public, test)
        accepted = True
    except (InvalidKey, InvalidOption, InvalidSignature):
        accepted = False
    expect_verdict(test.where, "testPassed", test.get("testPassed", bool), accepted)


def _verify_internal(public: PublicKey, test: Fields) -> None:
    if not isinstance(public, MlDsaPublicKey):
        raise Skip(f"{public.scheme.name} does not offer the internal interface")
    if test.get("externalMu", bool, False):
        mu = test.hex("mu")
    else:  # FIPS 204, algorithm 8
        key_hash = hashlib.shake_256(public.to_bytes()).digest(64)
        mu = hashlib.shake_256(key_hash + test.hex("message")).digest(64)
    if len(mu) != 64:
        raise Mismatch(test.where, "mu", f"it has {len(mu)} bytes, not 64")
    try:
        public._key.verify_mu(test.hex("signature"), mu)
    except exceptions.InvalidSignature:
        raise InvalidSignature from None


MODES = {"keygen": _key_generation, "sigver": _verification}
