"""The firmware on the emulated cores, against the host."""

import copy
import hashlib
import io
import struct
from contextlib import contextmanager
from unittest import mock

import pytest

import pqoffline as pq
from pqoffline import testing
from pqoffline._core._native import ffi
from pqoffline._core.descriptor import find
from pqoffline.records.operations import operations_of
from pqoffline.schemes.falcon import FalconFamily
from pqoffline.targets.device.boards import Region, load_board
from pqoffline.targets.device.driver import OPERATIONS
from pqoffline.targets.device.families import device_scheme_names
from pqoffline.targets.device.images import MAX_MESSAGE_BYTES
from pqoffline.targets.device.session import open_device
from pqoffline.testing.raw import signature_vector

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")  # a compiler's warning

MESSAGE = b"\xc0\xdb\xdc\xdd" * 40  # what frames escape, and more than one block of SHAKE256
IMAGES = [
    ("m3", "zig", "falcon-512"),
    ("m3", "zig", "lazy-falcon-512"),
    ("m3", "zig", "oo-falcon-512:profile=small"),
    ("m3", "gcc", "lazy-falcon-512:arithmetic=emulated"),
    ("m4", "zig", "falcon-512:arithmetic=emulated"),
    ("m4", "zig", "falcon-512:profile=small"),
    ("m4", "zig", "lazy-falcon-512:sigma=255"),  # most tokens miss the bound
    ("m4", "gcc", "oo-falcon-512:arithmetic=emulated,budget=3"),
    ("m7", "zig", "falcon-512"),
    ("m7", "zig", "lazy-falcon-512:arithmetic=native"),
    ("m7", "zig", "oo-falcon-512:budget=1"),
    ("m7", "gcc", "falcon-padded-1024"),
    ("m7", "gcc", "lazy-falcon-1024:arithmetic=native"),
    ("m3", "zig", "glp-1"),
    ("m4", "zig", "glp-2"),
    ("m4", "gcc", "glp-1:compressed=false"),
    ("m3", "zig", "ml-dsa-44"),
    ("m4", "zig", "ml-dsa-44"),
    ("m3", "zig", "ml-dsa-65"),
    ("m4", "zig", "ml-dsa-87"),
    ("m4", "gcc", "dilithium2"),
    ("m4", "zig", "ml-dsa-65"),
    ("m4", "zig", "ml-dsa-44:profile=small"),
    ("m4", "zig", "winternitz:w=8,spacing=8"),
    ("m3", "gcc", "winternitz:w=1"),
    ("m3", "zig", "lms:height=5"),
    ("m4", "gcc", "lms:height=5,w=2,spacing=4"),
    ("m3", "zig", "oo-winternitz"),
    ("m4", "gcc", "oo-winternitz:w=8"),
    ("m4", "zig", "slh-dsa-sha2-128f"),
    ("m4", "zig", "oo-ml-dsa-44+winternitz"),  # its long-term scheme needs a spare coupon
    ("m7", "zig", "oo-falcon-512+glp-1"),  # padded certificates, and several coupons a signature
    ("m4", "zig", "oo-glp-1+falcon-512"),  # no tokens
]


def seed(number):
    return bytes([number]) * 32


@contextmanager
def host_drawing_from(seed):
    """Give the host the random bytes that a device derives from this seed."""
    with mock.patch("os.urandom", io.BytesIO(hashlib.shake_256(seed).digest(8192)).read):
        yield


def digest(*vectors):
    return hashlib.shake_256(b"".join(struct.pack(f"<{len(v)}h", *v) for v in vectors)).digest(32)


def as_on(device):
    """Without doubles a device certifies in fixed point, unless it is told to emulate them."""
    scheme = device.scheme
    long_term = getattr(scheme, "long_term", scheme)
    if long_term.options.get("arithmetic") == "native" != device.image.board.cpu.doubles:
        scheme = copy.copy(scheme)
        scheme.long_term = pq.scheme(long_term.name, **long_term.options | {"arithmetic": "fixed"})
    return scheme


class Twin:
    """Runs operations on a device, and notes which, with the stack that each needed."""

    def __init__(self, device):
        self.device, self.scheme, self.stacks = device, as_on(device), {}

    def __call__(self, operation, *arguments, **named):
        result = self.device.run(operation, *arguments, **named)
        self.stacks[operation] = max(result.stack_bytes, self.stacks.get(operation, 0))
        return result.output


def compare_signing(run):
    key = None
    for number, operation in enumerate(["online", "sign", "online"]):
        if key is None or key.remaining == 0:
            with host_drawing_from(seed(1 + number)):
                key = run.scheme.generate()
            assert run("keygen", seed=seed(1 + number)) == key.public_key().to_bytes()
        if operation == "online" and run.scheme.has_offline_phase:
            with host_drawing_from(seed(10 + number)):
                key.precompute(1)
            run("offline", seed=seed(10 + number))
        with host_drawing_from(seed(20 + number)):
            signature = key.sign(MESSAGE)
        assert run(operation, MESSAGE, seed=seed(20 + number)) == signature
    return key, signature


def compare_verification(run, public, signature):
    encoded = public.to_bytes()
    forged = [signature[:-1], signature[:30], b""]
    for place in (0, 20, len(signature) // 3, len(signature) * 3 // 5, len(signature) - 90):
        forged.append(signature[:place] + bytes([signature[place] ^ 4]) + signature[place + 1 :])
    for operation in [name for name in operations_of(run.scheme) if name.startswith("verify")]:
        key = encoded if operation == "verify_unprepared" else b""
        assert run(operation, MESSAGE, key=key, signature=signature) == b""
        for wrong, message in [(signature, b"another"), *((each, MESSAGE) for each in forged)]:
            with pytest.raises(pq.InvalidSignature):
                public.verify(wrong, message)
            with pytest.raises(pq.InvalidSignature):
                run(operation, message, key=key, signature=wrong)


def compare_unprepared_signing(run, key):
    with host_drawing_from(seed(30)):
        signature = run.scheme.load_private_key(key.to_bytes()).sign(MESSAGE)
    assert run("sign_unprepared", MESSAGE, key=key.to_bytes(), seed=seed(30)) == signature


def compare_inner_functions(run, key):
    """A seed whose first attempt is the signature gives that signature's vector."""
    if run.scheme.budget is None:
        with host_drawing_from(seed(30)):
            signature = key.sign(MESSAGE)
        chosen, operations = seed(30), ["sign_inner", "sign_inner_unprepared"]
    else:
        for chosen in map(seed, range(30, 90)):
            drawn = hashlib.shake_256(chosen).digest(32)
            try:
                signature = testing.sign_with(key, MESSAGE, seed=drawn)
                break
            except testing.OverBound:
                continue
        token, n = key._signer.draw_token(key._sigma, drawn), run.scheme.degree
        expected = digest(ffi.unpack(token.u0, n), ffi.unpack(token.u1, n))
        assert run("offline_inner", seed=chosen) == expected
        operations = ["online_inner", "online_inner_unprepared"]
    vector = signature_vector(key.public_key(), signature, MESSAGE)
    for operation in operations:
        assert run(operation, MESSAGE, seed=chosen) == digest(*vector)


@pytest.mark.parametrize(("core", "toolchain", "name"), IMAGES, indirect=["toolchain"])
def test_every_operation_gives_the_bytes_of_the_host(core, toolchain, name):
    with open_device(core, None, name, toolchain=toolchain) as device:
        run = Twin(device)
        key, signature = compare_signing(run)
        public = key.public_key()
        compare_verification(run, public, signature)
        assert run("load_private", key=testing.private_key_bytes(key)) == public.to_bytes()
        run("load_public", key=public.to_bytes())
        public.verify(run("sign", b""), b"")
        if "sign_unprepared" in operations_of(run.scheme):
            compare_unprepared_signing(run, key)
        if isinstance(run.scheme, FalconFamily):
            compare_inner_functions(run, key)
    expected = {*operations_of(run.scheme), *OPERATIONS[-2:]} - {"stream_verify"}
    assert {*run.stacks, "public_key", "signature"} == expected
    # The rest is for the command loop's own frames, and an interrupt's.
    assert max(run.stacks.values()) + 1024 <= device.image.firmware.stack_bytes


def test_every_family_is_compared():
    def families(names):
        return {find(pq.scheme(name).name).family for name in names if "+" not in name}

    assert families(name for *_, name in IMAGES) == families(device_scheme_names())


@pytest.mark.parametrize("name", ["lazy-falcon-512", "winternitz", "lms:height=5"])
def test_every_position_of_a_budget_signs_once(name):
    key, signatures = pq.scheme(name).generate(), []
    with open_device("m4", None, name) as device:
        device.load_private_key(testing.private_key_bytes(key))
        for ready in range(device.image.firmware.max_tokens):
            device.precompute()
            assert device.ready == ready + 1
        assert device.ready == 4 or name != "lazy-falcon-512"
        with pytest.raises(pq.DeviceError, match="no room"):
            device.precompute()
        for position in range(key.remaining):
            if position % 3 == 2 and device.ready < device.remaining:
                device.precompute()
            signatures.append(device.sign(MESSAGE).output)
            key.public_key().verify(signatures[-1], MESSAGE)
            assert key.scheme.name != "lms" or signatures[-1][:4] == position.to_bytes(4)
        assert len({signature[1:41] for signature in signatures}) == len(signatures)
        assert (device.ready, device.remaining) == (0, 0)
        for refused in (device.precompute, lambda: device.sign(b"more")):
            with pytest.raises(pq.KeyExhausted):
                refused()
        device.verify(signatures[0], MESSAGE)


@pytest.fixture
def lazy():
    with open_device("m4", None, "lazy-falcon-512") as device:
        device.load_private_key(
            testing.private_key_bytes(testing.derive_key(device.scheme, seed(1)))
        )
        yield device


def test_bad_requests_leave_the_key_as_it_was(lazy):
    lazy.precompute()
    with pytest.raises(pq.InvalidOption, match="up to 2,048 bytes"):
        lazy.sign(bytes(MAX_MESSAGE_BYTES + 1))
    with pytest.raises(pq.InvalidKey):
        lazy.load_private_key(bytes(1281))
    with pytest.raises(pq.InvalidOption, match="no operation"):
        lazy.run("sign_inner")
    with pytest.raises(TypeError):
        lazy.sign("text")
    assert (lazy.ready, lazy.remaining) == (1, 4)
    longest = b"\xc0" * MAX_MESSAGE_BYTES
    lazy.verify(lazy.sign(longest).output, longest)


def test_a_new_session_inherits_no_key(lazy):
    lazy.link.shake_hands(10)
    with pytest.raises(pq.DeviceError, match="no key"):
        lazy.sign(b"")


def test_the_loop_of_known_length_costs_what_the_model_says(lazy):
    one, more = lazy.spin(1).cycles, lazy.spin(1001).cycles
    assert more - one == 3 * 1000
    assert 0 < one < 20


def test_the_marker_spans_each_phase_and_nothing_else(lazy):
    results = [lazy.precompute(), signed := lazy.sign(b""), lazy.verify(signed.output, b"")]
    assert [level for _, level in lazy.marker_edges] == [1, 0] * 3
    cycles = [cycle for cycle, _ in lazy.marker_edges]
    for result, rise, fall in zip(results, cycles[::2], cycles[1::2], strict=True):
        assert 0 < fall - rise - result.cycles < 200


def test_marker_pulses_last_as_long_as_asked(lazy):
    lazy.pulse_marker(2, 0.005)
    rise, fall, next_rise, _ = (cycle / lazy.board.clock_hz for cycle, _ in lazy.marker_edges)
    assert [fall - rise, next_rise - fall] == pytest.approx([0.005] * 2, rel=0.01)


@pytest.mark.parametrize(
    ("name", "phases"),
    [
        ("falcon-512", "keygen online verify"),
        ("oo-falcon-512:budget=2", "keygen offline online verify offline online verify"),
    ],
)
def test_running_alone(name, phases):
    with open_device("m4", None, name) as device:
        assert device.run_alone(2, 0.02) == phases.split()
        cycles = [cycle for cycle, _ in device.marker_edges]
        assert len(cycles) == 2 * 2 * len(phases.split())
        for fall, rise in zip(cycles[1:-1:2], cycles[2::2], strict=True):
            assert 0.02 <= (rise - fall) / device.board.clock_hz < 0.03


def test_a_device_that_runs_without_end_takes_no_more_commands(lazy):
    lazy.run_alone(None)
    with pytest.raises(pq.DeviceError, match="busy"):
        lazy.sign(b"")


def test_oo_falcon_1024_on_a_chip_with_the_ram_for_it():
    ram = Region(origin=0x20000000, size_bytes=192 * 1024)
    board = load_board("m4").model_copy(update={"ram": ram})
    with open_device(board, None, "oo-falcon-1024") as device:
        key, signature = compare_signing(run := Twin(device))
        compare_verification(run, key.public_key(), signature)
