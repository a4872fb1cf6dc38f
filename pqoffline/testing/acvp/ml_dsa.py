"""ACVP's tests of ML-DSA (FIPS 204)."""

import hashlib

from pqoffline._core.mldsa import MU_BYTES, SEED_BYTES
from pqoffline.errors import InvalidKey, InvalidOption, InvalidSignature
from pqoffline.schemes import PrivateKey, PublicKey, Scheme, registry
from pqoffline.schemes.ml_dsa import MlDsaPrivateKey, MlDsaPublicKey
from pqoffline.testing.acvp.reader import Fields, Skip
from pqoffline.testing.raw import derive_key
from pqoffline.testing.vector_files import Mismatch, expect_bytes, expect_verdict

_PUBLIC_KEY_BYTES = {"ml-dsa-44": 1312, "ml-dsa-65": 1952, "ml-dsa-87": 2592}


def scheme_for(group: Fields, chosen: Scheme | None) -> Scheme:
    name = group.word("parameterSet")
    if group.word("preHash", "pure") == "prehash":
        raise Skip("HashML-DSA is not implemented")
    if chosen is None:
        if name not in _PUBLIC_KEY_BYTES or name not in registry.scheme_names():
            raise Skip(f"no scheme is named {name[:30]!r}")
        return registry.scheme(name)
    if chosen.public_key_bytes != _PUBLIC_KEY_BYTES.get(name):
        raise Skip(f"the public keys of {chosen.name} are not those of {name[:30]!r}")
    return chosen


def _key_generation(scheme: Scheme, test: Fields) -> str | None:
    if not scheme.has_seeds:
        raise Skip(f"{scheme.name} does not derive keys from seeds")
    key = derive_key(scheme, _sized(test, "seed", SEED_BYTES))
    expect_bytes(test.where, "pk", test.hex("pk"), key.public_key().to_bytes())
    if not scheme.has_private_encoding or len(key.to_bytes()) == SEED_BYTES:
        return "sk, the expanded private key; only pk was compared"
    expect_bytes(test.where, "sk", test.hex("sk"), key.to_bytes())
    return None


def _signing(scheme: Scheme, test: Fields) -> None:
    if scheme.name != "ml-dsa-44":
        raise Skip(f"the randomness of {scheme.name} cannot be chosen")
    try:
        key: PrivateKey = scheme.load_private_key(test.hex("sk"))
    except InvalidKey as error:
        raise Mismatch(test.where, "sk", str(error)) from None
    assert isinstance(key, MlDsaPrivateKey)
    is_deterministic = test.get("deterministic", bool)
    randomness = bytes(SEED_BYTES) if is_deterministic else _sized(test, "rnd", SEED_BYTES)
    try:
        mu = _mu(key.public_key(), test)
    except InvalidOption as error:
        raise Mismatch(test.where, "context", str(error)) from None
    expect_bytes(test.where, "signature", test.hex("signature"), key._signer.sign(mu, randomness))


def _verification(scheme: Scheme, test: Fields) -> None:
    try:
        public = scheme.load_public_key(test.hex("pk"))
        if _is_external(test):
            public.verify(test.hex("signature"), test.hex("message"), test.hex("context", ""))
        elif isinstance(public, MlDsaPublicKey):
            public._key.verify(test.hex("signature"), _mu(public, test))
        else:
            raise Skip(f"{scheme.name} does not offer the internal interface")
        accepted = True
    except (InvalidKey, InvalidOption, InvalidSignature):
        accepted = False
    expect_verdict(test.where, "testPassed", test.get("testPassed", bool), accepted)


def _is_external(test: Fields) -> bool:
    """Files from before the external interface name none."""
    return test.word("signatureInterface", "internal") == "external"


def _mu(public: PublicKey, test: Fields) -> bytes:
    assert isinstance(public, MlDsaPublicKey)
    if _is_external(test):
        return public._key.mu(test.hex("message"), test.hex("context", ""))
    if test.get("externalMu", bool, False):
        return _sized(test, "mu", MU_BYTES)
    key_hash = hashlib.shake_256(public.to_bytes()).digest(64)  # FIPS 204, algorithms 7 and 8
    return hashlib.shake_256(key_hash + test.hex("message")).digest(MU_BYTES)


def _sized(test: Fields, name: str, size: int) -> bytes:
    if len(value := test.hex(name)) != size:
        raise Mismatch(test.where, name, f"it has {len(value)} bytes, not {size}")
    return value


MODES = {"keygen": _key_generation, "siggen": _signing, "sigver": _verification}
