"""Falcon's arithmetic "fixed" and profile "small", as options."""

import hashlib
import io

import pytest

import pqoffline as pq
from pqoffline import testing
from pqoffline._core import falcon as core
from pqoffline._core._native import ffi, lib
from pqoffline._core.descriptor import Signer, find
from pqoffline.targets.device.boards import load_board
from pqoffline.targets.device.families import scheme_on

NAMES = ["falcon-512", "falcon-1024", "falcon-padded-512", "falcon-padded-1024"]
ARITHMETICS = ["native", "emulated", "fixed"]


def randomness(number):
    return hashlib.shake_256(bytes([number])).digest(88)


@pytest.fixture(scope="module", params=[9, 10])
def basis(request):
    return core.PrivateKey.generate(request.param, bytes(32), round3=False)


@pytest.mark.parametrize("arithmetic", ARITHMETICS)
def test_both_profiles_give_the_same_signatures(basis, arithmetic, backend):
    """Under a bound that about half of all attempts miss, so that retries are compared too."""
    usual = core.Format.standard(basis.logn, "compressed")
    tight = core.Format(basis.logn, int(usual.squared_bound / 1.21), usual.max_bytes, False)
    fast, small = (core.Signer(basis, tight, arithmetic, small=each) for each in (False, True))
    first_attempt, retried = core.Signer(basis, usual, arithmetic), 0
    for number in range(8):
        arguments, draws = (bytes(number), randomness(number)), {"round3": number % 2 == 1}
        signature = small.sign(*arguments, **draws)
        assert signature == fast.sign(*arguments, **draws)
        retried += signature != first_attempt.sign(*arguments, **draws)
    assert 0 < retried < 8


@pytest.mark.parametrize("name", NAMES)
def test_the_options_choose_the_signer_and_no_verifier_needs_them(name):
    plain, made = pq.scheme(name).generate(), {}
    for arithmetic in ARITHMETICS:
        for profile in ("fast", "small"):
            scheme = pq.scheme(name, arithmetic=arithmetic, profile=profile)
            assert scheme.identity == name
            key = scheme.load_private_key(plain.to_bytes())
            plain.public_key().verify(key.sign(io.BytesIO(b"a file")), b"a file")
            own = core.Signer(key._basis, scheme._format, arithmetic)
            assert key._signer.sign(b"", draw=bytes) == own.sign(b"", bytes(88), round3=False)
            made[arithmetic, profile] = testing.sign_with(key, b"", nonce=bytes(40), seed=bytes(48))
    assert made["fixed", "fast"] == made["fixed", "small"] != made["native", "fast"]
    assert len(set(made.values())) == 2


@pytest.mark.parametrize(
    "options", ["arithmetic=fixed", "profile=small", "arithmetic=fixed,profile=small"]
)
def test_a_descriptor_signs_as_its_name_says(options):
    name = f"falcon-512:{options}"
    signer = Signer.generate(find(name), bytes)
    basis = core.PrivateKey.decode(9, signer.encode())
    arithmetic = pq.scheme(name).options["arithmetic"]
    own = core.Signer(basis, core.Format.standard(9, "compressed"), arithmetic)
    assert signer.sign(b"abc", draw=bytes) == own.sign(b"abc", bytes(88), round3=False)


def small_sign(encoded, format, arithmetic=lib.PQO_FFI_FIXED):
    """The result, the signature's buffer and the workspace."""
    signature = ffi.new("uint8_t[]", format.max_bytes)
    workspace = ffi.new("uint64_t[]", lib.PQO_FALCON_SMALL_DOUBLES_BYTES // 8)
    hashed, reals = ffi.new("pqo_shake256 *"), lib.pqo_ffi_small_arithmetic(arithmetic)
    lib.pqo_shake256_init(hashed)
    result = lib.pqo_falcon_small_sign(
        signature, format.pointer, encoded, reals, bytes(40), hashed, bytes(48), 48, 0, workspace
    )
    return result, bytes(ffi.buffer(signature)), bytes(ffi.buffer(workspace))


@pytest.mark.parametrize("arithmetic", [lib.PQO_FFI_NATIVE, lib.PQO_FFI_FIXED])
def test_nothing_of_the_key_stays_in_the_buffers(basis, arithmetic):
    format = core.Format.standard(basis.logn, "compressed")
    length, signature, workspace = small_sign(basis.encode(), format, arithmetic)
    assert length > 41 + (1 << basis.logn)  # past where G waited
    assert not any(signature[length:]) and not any(workspace)


def test_a_failure_leaves_nothing_either():
    encoded = core.PrivateKey.generate(9, bytes(32), round3=False).encode()
    for format, status in [
        (core.Format(9, 1, 752, False), lib.PQO_OVER_NORM),
        (core.Format(9, 34034726, 552, False), lib.PQO_OVER_LENGTH),  # too short to hold G
    ]:
        result, signature, workspace = small_sign(encoded, format, lib.PQO_FFI_NATIVE)
        assert result == status and not any(signature) and not any(workspace)


def test_every_signature_checks_the_key(basis):
    format, encoded = core.Format.standard(basis.logn, "padded"), basis.encode()
    for place in range(0, len(encoded), 61):
        damaged = encoded[:place] + bytes([encoded[place] ^ 4]) + encoded[place + 1 :]
        expected = lib.pqo_ffi_decode_private(
            core.PrivateKey(9).pointer, basis.logn, damaged, len(damaged)
        )
        result, signature, workspace = small_sign(damaged, format)
        assert result == expected < 0 and not any(signature) and not any(workspace)


def test_the_default_profile_adds_nothing_to_records():
    assert pq.scheme("falcon-1024").options == {"arithmetic": "native"}
    assert "profile" not in pq.scheme("oo-falcon-512").options
    assert str(pq.scheme("falcon-1024", profile="small")) == "falcon-1024:profile=small"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("oo-falcon-512", {"arithmetic": "fixed", "profile": "small"}),
        ("oo-falcon-padded-512+winternitz", {"long_arithmetic": "fixed", "long_profile": "small"}),
    ],
)
def test_they_reach_the_certificates_from_a_key_file(name, options, tmp_path):
    key = pq.scheme(name).generate()
    public = key.public_key()
    key.save(tmp_path / "key")
    with pq.open_key(tmp_path / "key", **options) as stored:
        assert stored.scheme.long_term.options == {"arithmetic": "fixed", "profile": "small"}
        public.verify(stored.sign(b"abc"), b"abc")


@pytest.mark.parametrize(
    ("core", "given", "runs"),
    [
        ("m4", "falcon-1024", "falcon-1024:arithmetic=fixed"),
        ("m7", "falcon-1024", "falcon-1024"),
        ("m0plus", "falcon-512:arithmetic=emulated", "falcon-512:arithmetic=emulated"),
        (
            "m4",
            "oo-falcon-512+lazy-falcon-512",
            "oo-falcon-512+lazy-falcon-512:long_arithmetic=fixed",
        ),
        (
            "m4",
            "oo-falcon-512+lazy-falcon-512:arithmetic=emulated",
            "oo-falcon-512+lazy-falcon-512:arithmetic=emulated,long_arithmetic=emulated",
        ),
    ],
)
def test_fixed_point_is_the_default_without_doubles(core, given, runs):
    assert str(scheme_on(load_board(core), given)) == runs


def test_the_inner_operations_take_both_options():
    names = ["falcon-512:arithmetic=fixed,profile=small", "lazy-falcon-512:arithmetic=fixed"]
    frame = pq.bench(names, operations=["sign_inner", "online_inner"], runs=2)
    assert list(frame.operation) == ["sign_inner", "online_inner"]


def test_the_small_signer_fits_17000_bytes_on_the_m4():
    frame = pq.bench("falcon-512:profile=small", target="m4", operations="sign_unprepared", runs=1)
    longest = pq.scheme("falcon-512").max_signature_bytes - 41 - 9 * 512 // 8  # over the shortest
    assert frame[frame.metric == "ram_bytes"]["mean"].item() + longest <= 17_000
