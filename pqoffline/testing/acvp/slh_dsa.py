"""ACVP's tests of key generation in SLH-DSA (FIPS 205)."""

from pqoffline.schemes import Scheme, registry
from pqoffline.testing.acvp.reader import Fields, Skip
from pqoffline.testing.raw import derive_key
from pqoffline.testing.vector_files import Mismatch, expect_bytes

_SEEDS = ("skSeed", "skPrf", "pkSeed")


def scheme_for(group: Fields, chosen: Scheme | None) -> Scheme:
    name = group.word("parameterSet")
    if not name.startswith("slh-dsa-") or name not in registry.built_in_names():
        raise Skip(f"no scheme is named {name[:30]!r}")
    if chosen is not None and chosen.name != name:
        raise Skip(f"the keys of {chosen.name} are not those of {name!r}")
    return chosen or registry.scheme(name)


def _key_generation(scheme: Scheme, test: Fields) -> None:
    size = scheme.public_key_bytes // 2
    for name in _SEEDS:
        if len(seed := test.hex(name)) != size:
            raise Mismatch(test.where, name, f"it has {len(seed)} bytes, not {size}")
    key = derive_key(scheme, b"".join(map(test.hex, _SEEDS)))
    expect_bytes(test.where, "pk", test.hex("pk"), key.public_key().to_bytes())
    expect_bytes(test.where, "sk", test.hex("sk"), key.to_bytes())


MODES = {"keygen": _key_generation}
