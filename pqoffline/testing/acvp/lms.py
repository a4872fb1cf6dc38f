"""ACVP's tests of LMS (SP 800-208).

They call the core, which also has the 24-byte hashes and the heights that the scheme leaves out.
"""

import re

from pqoffline._core import winternitz as core
from pqoffline.errors import InvalidKey, InvalidSignature
from pqoffline.schemes import Scheme, registry
from pqoffline.testing.acvp.reader import Fields, Skip
from pqoffline.testing.vector_files import Mismatch, expect_bytes, expect_verdict

_WS, _HEIGHTS = ("1", "2", "4", "8"), ("5", "10", "15", "20", "25")
_MODES = re.compile(r"lms_sha256_m(32|24)_h(5|10|15|20|25) lmots_sha256_n\1_w([1248])")
_MAX_GENERATED_HEIGHT = 15


def scheme_for(group: Fields, chosen: Scheme | None) -> Scheme:
    if chosen is not None and chosen.name != "lms":
        raise Skip(f"these are tests of lms, not of {chosen.name}")
    _parameters(group)
    return registry.scheme("lms")


def _parameters(fields: Fields) -> core.Parameters:
    modes = f"{fields.word('lmsMode')} {fields.word('lmOtsMode')}"
    if not (match := _MODES.fullmatch(modes)):
        raise Skip(f"LMS is checked with SHA-256 and SHA-256/192, not with {modes[:60]!r}")
    n, height, w = match.groups()
    first_ots, first_lms = (1, 5) if n == "32" else (5, 10)
    return core.Parameters(first_ots + _WS.index(w), first_lms + _HEIGHTS.index(height))


def _key_generation(scheme: Scheme, test: Fields) -> None:
    parameters = _parameters(test)
    if parameters.height > _MAX_GENERATED_HEIGHT:
        raise Skip(f"trees are built up to the height {_MAX_GENERATED_HEIGHT}")
    try:
        signer = core.Signer(parameters, test.hex("seed") + test.hex("i"))
    except InvalidKey as error:
        raise Mismatch(test.where, "seed", str(error)) from None
    signer.generate()
    expect_bytes(test.where, "publicKey", test.hex("publicKey"), signer.public_key())


def _verification(scheme: Scheme, test: Fields) -> None:
    try:
        core.verify(test.hex("publicKey"), test.hex("signature"), test.hex("message"), is_lms=True)
        accepted = True
    except InvalidSignature:
        accepted = False
    expect_verdict(test.where, "testPassed", test.get("testPassed", bool), accepted)


MODES = {"keygen": _key_generation, "sigver": _verification}
