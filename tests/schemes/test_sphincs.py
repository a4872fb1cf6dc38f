"""SPHINCS+ and SLH-DSA, against published vectors and other libraries."""

import hmac
import io
import json
import os
import subprocess

import pytest

import pqoffline as pq
from pqoffline import testing
from pqoffline._core._native import lib
from pqoffline.testing import NistDrbg
from tests.slh_dsa import CONTEXT, DIGESTS, FAST_SETS, MESSAGE, known_answer, make_known_answer
from tests.streams import flipped, round_3, sender_for, verdict

FAST = ["sphincs-sha256-128f", "slh-dsa-sha2-128f"]
OPENSSL = os.environ.get("PQOFFLINE_TEST_OPENSSL")


@pytest.mark.parametrize("name", ["sphincs-sha256-128s", "sphincs-sha256-128f"])
def test_nists_generator_leads_to_the_first_signature_of_round_3(vectors, name):
    known, _, ((signature, message), *_) = round_3(vectors, name)
    draw = NistDrbg(NistDrbg(bytes(range(48))).random_bytes(48)).random_bytes
    key = testing.derive_key(name, seed := draw(48))
    assert seed.hex() == known["keygen_seed"]
    assert testing.sign_with(key, message, seed=draw(16)) == signature


@pytest.mark.parametrize("number", range(4))
def test_the_deterministic_signatures_of_slh_dsa(vectors, number):
    known = json.loads((vectors / "slh-dsa/SLH-DSA-SHA2-128-signatures.json").read_text())[number]
    secret, public, message, context, signature = (
        bytes.fromhex(known[field]) for field in ("sk", "pk", "message", "context", "signature")
    )
    key = pq.scheme(known["parameterSet"].lower()).load_private_key(secret)
    assert key.public_key().to_bytes() == public
    assert testing.sign_with(key, message, seed=public[:16], context=context) == signature
    key.public_key().verify(signature, message, context)


def in_package(slhdsa, name):
    return getattr(slhdsa, name.removeprefix("slh-dsa-").replace("-", "_"))


def test_every_set_has_a_known_answer():
    assert {name for name in pq.scheme_names() if name.startswith("slh-dsa")} == DIGESTS.keys()


@pytest.mark.parametrize("name", DIGESTS)
def test_we_make_and_accept_the_signature_that_other_libraries_make(name, backend):
    key, signature = known_answer(name)
    key.public_key().verify(signature, MESSAGE, CONTEXT)
    with pytest.raises(pq.InvalidSignature):
        key.public_key().verify(signature, MESSAGE)


@pytest.mark.parametrize("name", FAST_SETS)
def test_each_back_end_makes_it_with_and_without_extensions(name, backend):
    key, signature = make_known_answer(name)
    lib.pqo_backend_allow_extensions(False)
    try:
        assert make_known_answer(name)[1] == signature
        key.public_key().verify(signature, MESSAGE, CONTEXT)
    finally:
        lib.pqo_backend_allow_extensions(True)


@pytest.mark.parametrize("name", DIGESTS)
def test_the_slh_dsa_package_accepts_our_signatures(name):
    slhdsa = pytest.importorskip("slhdsa")
    key, signature = known_answer(name)
    theirs = slhdsa.PublicKey.from_digest(key.public_key().to_bytes(), in_package(slhdsa, name))
    assert theirs.verify_pure(MESSAGE, signature, CONTEXT)
    assert not theirs.verify_pure(MESSAGE, signature)


@pytest.mark.parametrize("name", ["slh-dsa-sha2-128f", "slh-dsa-shake-128f"])
def test_randomised_signatures_pass_both_ways_with_the_slh_dsa_package(name):
    """It takes many seconds to sign in other sets, for which the known answers stand in."""
    slhdsa, context = pytest.importorskip("slhdsa"), bytes(range(255))
    theirs, scheme = slhdsa.KeyPair.gen(in_package(slhdsa, name)), pq.scheme(name)
    key = scheme.load_private_key(theirs.sec.digest())
    assert theirs.verify_pure(MESSAGE, key.sign(MESSAGE, context), context)
    signature = theirs.sign_pure(MESSAGE, randomize=True, ctx=context)
    key.public_key().verify(signature, MESSAGE, context)
    sender = sender_for(scheme, theirs.pub.digest(), signature, MESSAGE)
    assert verdict(scheme, sender, context=context)


@pytest.mark.skipif(not OPENSSL, reason="set PQOFFLINE_TEST_OPENSSL to an openssl 3.5 program")
@pytest.mark.parametrize("name", FAST_SETS)
def test_randomised_signatures_pass_both_ways_with_openssl(name, tmp_path):
    def openssl(*arguments):
        subprocess.run([OPENSSL, *arguments], cwd=tmp_path, check=True, capture_output=True)

    key = known_answer(name)[0]
    seed = key.to_bytes()[: 3 * key.scheme.public_key_bytes // 2]
    openssl("genpkey", "-algorithm", name, "-pkeyopt", f"hexseed:{seed.hex()}", "-out", "key")
    (tmp_path / "message").write_bytes(message := bytes(range(256)) * 3)
    (tmp_path / "ours").write_bytes(key.sign(message))
    openssl("pkeyutl", "-verify", "-inkey", "key", "-in", "message", "-sigfile", "ours")
    openssl("pkeyutl", "-sign", "-inkey", "key", "-in", "message", "-out", "theirs")
    key.public_key().verify((tmp_path / "theirs").read_bytes(), message)


def test_the_randomizer_is_hmac_sha_512_at_every_length_of_its_padding():
    key = known_answer("slh-dsa-sha2-192f")[0]
    sk_prf, opt_rand = key.to_bytes()[24:48], bytes(24)
    for hashed in (111, 112, 119, 120, 127, 128, 129, 256):
        message = bytes(range(hashed - 26))
        signature = testing.sign_with(key, message, seed=opt_rand)
        assert signature[:24] == hmac.digest(sk_prf, opt_rand + bytes(2) + message, "sha512")[:24]


@pytest.mark.parametrize("name", ["sphincs-sha256-128f", *FAST_SETS])
def test_a_long_file_signs_as_its_bytes_do(name):
    key, message = pq.scheme(name).generate(), bytes(range(256)) * 600
    seed = bytes(key.scheme.public_key_bytes // 2)
    signature = testing.sign_with(key, io.BytesIO(message), seed=seed)
    assert signature == testing.sign_with(key, message, seed=seed)
    key.public_key().verify(signature, io.BytesIO(message))


@pytest.mark.parametrize("name", [name for name in DIGESTS if name.endswith("s")])
def test_every_value_of_a_signature_counts(name):
    key, signature = known_answer(name)
    public, n = key.public_key(), key.scheme.public_key_bytes // 2
    for value in range(len(signature) // n):
        with pytest.raises(pq.InvalidSignature, match="does not match"):
            public.verify(flipped(signature, 8 * n * value + value % (8 * n)), MESSAGE, CONTEXT)


@pytest.mark.parametrize(("ours", "other"), [FAST, FAST[::-1], [FAST[1], "slh-dsa-shake-128f"]])
def test_sets_of_equal_sizes_do_not_mix(ours, other):
    key, scheme = pq.scheme(ours).generate(), pq.scheme(other)
    with pytest.raises(pq.InvalidSignature):
        scheme.load_public_key(key.public_key().to_bytes()).verify(key.sign(b"m"), b"m")
    with pytest.raises(pq.InvalidKey, match="do not belong together"):
        scheme.load_private_key(key.to_bytes())
