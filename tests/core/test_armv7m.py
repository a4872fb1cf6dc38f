"""The kernels on emulated Cortex-M cores, from both toolchains, against their portable twins.

Every call also checks that the function restores its caller's registers."""

import hashlib
from functools import cache

import numpy as np
import pytest

from pqoffline._core._native import ffi
from pqoffline.targets.device.emulator import Machine
from pqoffline.targets.device.toolchains import compile_program, core_sources
from tests.core.probes import Keys, centred, negacyclic
from tests.core.test_ring import inputs
from tests.core.test_soft_float import doubles, flushed
from tests.native import tool

A, B = 0x2000_1000, 0x2000_8000  # free RAM

# No kernel's test calls these, and they take most of the time to compile.
UNTESTED = ("batch", "gemss", "glp", "online_offline", "rainbow", "sphincs", "winternitz", "store")
UNTESTED += ("ml_dsa_44", "ml_dsa_65", "ml_dsa_87", "stream", "stream_matrix", "lazy_falcon")


@cache
def program(core, toolchain, without=()):
    """The core but for native doubles and the folders or files named, with every function kept."""
    if toolchain == "gcc":
        tool("arm-none-eabi-gcc")
    sources = [source for source in core_sources() if "native" not in source.name]
    sources = [
        source for source in sources if {source.parent.name, source.stem}.isdisjoint(without)
    ]
    return compile_program(sources, core, toolchain, defines={"PQO_MAX_LOGN": 10})


@pytest.fixture(scope="module", params=["m3-zig", "m4-zig", "m3-gcc", "m4-gcc"])
def machine(request):
    core, toolchain = request.param.split("-")
    return Machine(program(core, toolchain, UNTESTED), core)


def test_keccak(machine):
    rng = np.random.default_rng(0)
    for message in [b"", b"\xff" * 135, rng.bytes(100)]:
        state = bytearray(message.ljust(200, b"\0"))
        state[len(message)] ^= 0x1F
        state[135] ^= 0x80
        machine.write(A, state)
        output = b""
        for _ in range(3):
            machine.call("pqo_keccak_permute_armv7m", A)
            output += machine.read(A, 136)
        assert output == hashlib.shake_256(message).digest(3 * 136)


# It keeps each block after the last, and spoils every register and flag that a callee may.
READER = """
    push {r4, lr}; ldm r0, {r2, r3}; mov r12, #168
1:  ldr r4, [r1], #4; str r4, [r2], #4; subs r12, #4; bne 1b
    subs r3, #1; stm r0, {r2, r3}; mov r0, r3
#ifdef __ARM_FEATURE_DSP
    uadd8 r1, r12, r12
#endif
    pop {r4, pc}
"""


@pytest.mark.parametrize("core", ["m3", "m4", "m33"])
def test_keccak_squeezes_blocks_into_a_reader(core, tmp_path):
    reader = tmp_path / "reader.S"
    reader.write_text(f".syntax unified; .thumb; .global read; .thumb_func; read:{READER}")
    keccak = [source for source in core_sources() if source.name == "keccak.S"]
    machine = Machine(compile_program([reader, *keccak], core), core)
    rng, context = np.random.default_rng(1), A + 256
    for rate, shake in (136, hashlib.shake_256), (168, hashlib.shake_128):
        costs, stacks = set(), set()
        for message in b"", rng.bytes(rate - 1):
            state = bytearray((message + b"\x1f").ljust(200, b"\0"))
            state[rate - 1] ^= 0x80
            machine.write(A, state)
            machine.write(context, np.array([B, 3], "<u4").tobytes())
            arguments = A, rate, machine.symbol("read") | 1, context
            costs.add(machine.call("pqo_keccak_squeeze_blocks_armv7m", *arguments).cycles)
            blocks = [machine.read(B + 168 * index, rate) for index in range(3)]
            assert b"".join(blocks) == shake(message).digest(3 * rate)
            stacks.add(bytes(machine.read(0x2001_C000 - 512, 512)))
        assert len(costs) == len(stacks) == 1


def test_keccak_leaves_no_state_on_the_stack(machine):
    def stack_after(state):
        machine.write(A, state)
        machine.call("pqo_keccak_permute_armv7m", A)
        return machine.read(0x2001_C000 - 512, 512)

    assert stack_after(bytes(200)) == stack_after(bytes(range(200)))


def test_sha256(machine):
    rng, costs, stacks = np.random.default_rng(0), set(), set()
    for offset in range(4):
        state, block = rng.bytes(32), rng.bytes(64)
        results = set()
        for twin in "portable", "armv7m":
            machine.write(A, state)
            machine.write(B + offset, block)
            cycles = machine.call(f"pqo_sha256_compress_{twin}", A, B + offset).cycles
            results.add(bytes(machine.read(A, 32)))
        assert len(results) == 1
        costs.add(cycles)
        stacks.add(bytes(machine.read(0x2001_C000 - 104, 104)))
    assert len(costs) == len(stacks) == 1
    assert cycles < 2000 + 64  # each round's constant is in flash, so its load is not pipelined


@pytest.mark.parametrize("p", [12289, 18433])
@pytest.mark.parametrize("logn", [9, 10])
def test_ring(machine, p, logn):
    n, ring = 1 << logn, "pqo_ring_q" if p == 12289 else "pqo_ring_p"

    def run(kernel, a, b=(), pointers=(A,), twin="armv7m"):
        machine.write(A, np.array(a, np.int16).tobytes())
        machine.write(B, np.array(b, np.int16).tobytes())
        cycles = machine.call(f"pqo_ring_{kernel}_{twin}", *pointers, logn, ring).cycles
        timings.setdefault((kernel, twin), set()).add(cycles)
        return np.frombuffer(machine.read(A, 2 * len(a)), np.int16).astype(np.int64)

    timings, factor = {}, 2**16 * pow(n, -1, p)
    for a, rng in inputs(n, 2**15 - 1):
        b = rng.integers(-(2**15), 2**15, n)
        transform = run("forward", a)
        assert np.array_equal(transform % p, run("forward", a, twin="portable") % p)
        product = run("multiply", transform, centred(run("forward", b) * factor, p), (A, A, B))
        assert np.abs(product).max() <= 3 * p / 4
        assert np.array_equal(run("inverse", product), centred(negacyclic(a, b), p))
    for a, rng in inputs(n, p // 2):
        b = rng.choice([-(p // 2), -1, 0, 1, p // 2], n)
        assert np.array_equal(run("add", a, b, (A, A, B)), a + b)
        assert np.array_equal(run("subtract", a, b, (A, A, B)), a - b)
        assert np.array_equal(run("difference", a, b, (A, A, B)), centred(a - b, p))
    for a, _ in inputs(n, 2**14 - 1):
        machine.write(A, np.array(a, np.int16).tobytes())
        twin = "armv7m" if machine.core == "m4" else "portable"
        low, high, *_ = machine.call(f"pqo_ring_squared_norm_{twin}", A, logn)
        assert high << 32 | low == sum(int(x) ** 2 for x in a)
    for a, rng in inputs(n, 2**15 - 1):
        for scale in (1, p // 2, -(p // 2), int(rng.integers(-(p // 2), p // 2))):
            expected = centred(np.array(a, np.int64) * scale * pow(2, -16, p), p)
            assert np.array_equal(run("scale", a, pointers=(A, A, scale % 2**32)), expected)
    for a, _ in inputs(n, 3 * p // 4):
        assert np.array_equal(run("inverse", a), run("inverse", a, twin="portable"))
    for xy, rng in inputs(2 * n, 2**15 - 1):
        m = rng.choice([-(p // 2), p // 2, *rng.integers(-(p // 2), p // 2, 2)], 4 * n)
        pointers = (A, A + 2 * n, *(B + 2 * n * k for k in range(4)))
        result = run("multiply_matrix", xy, m, pointers)
        assert np.abs(result).max() <= 3 * p / 4
        assert np.array_equal(result % p, run("multiply_matrix", xy, m, pointers, "portable") % p)
    assert all(len(cycles) == 1 for cycles in timings.values())


@pytest.mark.parametrize("p", [12289, 18433])
def test_the_m3s_reduction_is_exact_over_its_stated_range(p):
    x = np.arange(-130_000, 130_001)
    errors = np.array([(w << 32) % p / p for w in range(p)])
    for w in np.argsort(np.abs(errors - 0.5))[:4].tolist():  # the fractions that round the worst
        fraction = ((w << 32) + p // 2) // p
        high = (x * fraction).astype(np.int32) >> 16
        assert np.array_equal((high + 2) * p >> 16, centred(x * w, p))


SOFT_FLOATS = {"add": np.add, "multiply": np.multiply, "divide": np.divide}
SOFT_FLOATS |= {"half": lambda a, _: a / 2, "sqrt": lambda a, _: np.sqrt(a)}


def check_soft_floats(machine, name):
    """The result of each call, once it has been compared with the CPU's."""
    rng = np.random.default_rng(1)
    exponents = rng.choice([2, 512, 1023], 600)
    a, b = (doubles(rng, exponents + rng.integers(-gap, gap + 1, 600)) for gap in (1, 40))
    edges = [(0.0, 1.0), (1.0, -1.0), (1.0, 2.0**-52 - 1), (2.0**70, 3.0)]
    spread = rng.uniform(-1, 1, (50, 2)) * 2.0 ** rng.integers(-40, 41, (50, 2))
    a, b = np.concatenate([np.stack([a, b], axis=1), edges, spread]).T
    a, b = (a[b != 0], b[b != 0]) if name == "divide" else (np.abs(a) if name == "sqrt" else a, b)
    words = np.stack([a, b], axis=1).view(np.uint32).tolist()
    results = [machine.call(f"pqo_soft_{name}", *arguments) for arguments in words]
    assert [r.r1 << 32 | r.r0 for r in results] == flushed(SOFT_FLOATS[name](a, b)).tolist()
    return results


@pytest.mark.parametrize("name", SOFT_FLOATS)
def test_soft_floats_are_right_and_take_one_path(machine, name):
    assert len({result.instructions for result in check_soft_floats(machine, name)}) == 1


def test_preparing_a_key_takes_one_path(machine):
    """This runs the FFT, the NTT, and emulated division and square root, on secrets."""
    counts = set()
    for seed in (b"one", b"two"):
        keys = Keys(9, seed)
        machine.write(A, ffi.buffer(keys.private))
        signer = A + ffi.sizeof("pqo_falcon_private_key") + 4
        counts.add(machine.call("pqo_falcon_prepare", signer, A, "pqo_arithmetic_emulated")[2:])
        assert machine.read(signer, 24576) == ffi.buffer(keys.signer.tree)[:24576]
    assert len(counts) == 1
