"""Fixed-point signing gives the same bits on every core, and its tuned kernels their twins'."""

import hashlib
import random
import struct
from functools import cache

import pytest

from pqoffline._core._native import ffi, lib
from pqoffline.targets.device.emulator import Machine
from pqoffline.targets.device.toolchains import compile_program
from tests.core.probes import Keys, on_every_backend
from tests.core.test_armv7m import UNTESTED, A, B, machine, program  # noqa: F401
from tools.tables.gaussian import tail_table

# These follow from every rounding. If one changes, so must the label in fixed/sampler.c.
TREES = {9: "47260489548c37e669980443353e1ca4", 10: "28d3a4f15a19245dce989dbeba00ddc4"}
SIGNATURES = {9: "a0b463936a5f4bc916a417c8033866a1", 10: "9f930dc58c727559cf0a07b033d48b8b"}


@cache
def fixed_keys(logn):
    keys = Keys(logn)
    keys.signer = ffi.new("pqo_falcon_signer *")
    lib.pqo_falcon_prepare(keys.signer, keys.private, lib.pqo_ffi_arithmetic(lib.PQO_FFI_FIXED))
    return keys


def digest(data):
    return hashlib.sha256(data).hexdigest()[:32]


def tree_bytes(logn):
    return 12 * 2**logn + 2 * (logn + 3) * 2**logn


@pytest.mark.parametrize("logn", [9, 10])
def test_known_answers(logn):
    keys = fixed_keys(logn)
    assert digest(ffi.buffer(keys.signer.tree)[: tree_bytes(logn)]) == TREES[logn]
    signatures = on_every_backend(lambda: digest(keys.sign(bytes(range(88)))))
    assert set(signatures) == {SIGNATURES[logn]}


@pytest.mark.parametrize("logn", [9, 10])
def test_a_core_builds_the_hosts_tree_and_samples_the_hosts_signature(machine, logn):  # noqa: F811
    keys, form, signer, workspace = fixed_keys(logn), A - 0x100, A + 0x1100, A + 0x11800
    nonce, seed, hashed, out = A - 0x200, A - 0x200 + 40, A - 0x400, A - 0xC00
    machine.write(A, ffi.buffer(keys.private))
    machine.call("pqo_falcon_prepare", signer, A, "pqo_arithmetic_fixed")
    assert digest(machine.read(signer, tree_bytes(logn))) == TREES[logn]

    machine.write(form, ffi.buffer(keys.format()))
    machine.write(nonce, bytes(range(88)))
    machine.call("pqo_shake256_init", hashed)
    machine.call("pqo_shake256_absorb", hashed, nonce, 40)
    result = machine.call(
        "pqo_falcon_sign", out, form, signer, nonce, hashed, seed, 48, 0, workspace
    )
    assert digest(machine.read(out, result.r0)) == SIGNATURES[logn]


@pytest.mark.parametrize("step", ["butterflies", "split", "push", "join"])
def test_the_steps_in_assembly(step, toolchain):
    core, draw = Machine(program("m4", toolchain, UNTESTED), "m4"), random.Random(1)

    def number(bits):
        edges = [0, 1, -1, 2**32 - 1, -(2**32), 2**63, 2**64 - 1, -(2**64), -(2**bits)]
        return draw.choice(edges) if draw.random() < 0.3 else draw.randrange(-(2**bits), 2**bits)

    for spacing, count in [(1, 1), (1, 2), (2, 3), (4, 4), (1, 16)]:
        counts = set()
        for mirror in (0, 1, 0, 1):
            slots = b"".join(number(89).to_bytes(12, "little", signed=True) for _ in range(64))
            core.write(B, struct.pack("<16Q", *(number(64) % 2**64 for _ in range(16))))
            results = set()
            for twin in "portable", "armv7m":
                core.write(A, slots)
                cost = core.call(f"pqo_fixed_{step}_{twin}", A, spacing, count, B, mirror)
                results.add(bytes(core.read(A, len(slots))))
            assert len(results) == 1 and slots not in results
            counts.add(cost.cycles)
        assert len(counts) == 1


def test_chacha20_in_assembly(machine):  # noqa: F811
    draw, stacks = random.Random(1), set()
    for counter in (0, 2**32 - 3, 2**64 - 3):
        generator, results = draw.randbytes(48) + struct.pack("<Q", counter), set()
        for twin in "portable", "armv7m":
            machine.write(B, generator)
            machine.call(f"pqo_chacha20_fill_{twin}", A, B)
            results.add(bytes(machine.read(A, 512) + machine.read(B, 56)))
        assert len(results) == 1
        stacks.add(bytes(machine.read(0x2001_C000 - 132, 132)))
    assert len(stacks) == 1


@pytest.mark.parametrize("toolchain", ["zig", "gcc"])
@pytest.mark.parametrize("core", ["m0plus", "m4"])
def test_the_base_sampler_with_the_carry_flag(core, toolchain, tmp_path):
    source = tmp_path / "base.c"
    source.write_text(
        '#include "kernels/gaussian/trials.h"\n'
        "int32_t base(uint32_t a, uint32_t b, uint32_t c) { return pqo_trials_base(a, b, c); }\n"
    )
    chip, tails = Machine(compile_program([source], core, toolchain), core), tail_table()
    steps = [0, *(sign * 2**bit for sign in (1, -1) for bit in (0, 24, 32, 48, 64))]
    counts = set()
    for value in {(tail + step) % 2**72 for tail in [0, *tails] for step in steps}:
        result = chip.call("base", *(value >> low & 0xFFFFFF | 0xA5 << 24 for low in (0, 24, 48)))
        assert result.r0 == sum(value < tail for tail in tails)
        counts.add(result.cycles)
    assert len(counts) == 1
