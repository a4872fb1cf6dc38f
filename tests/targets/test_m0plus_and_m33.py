"""The Cortex-M0+ and M33: their timing rules, what they refuse, and the M0+'s run-time routines."""

import random
import re
from pathlib import Path

import pytest

import pqoffline as pq
from pqoffline.targets.device.cores import CORES
from pqoffline.targets.device.emulator import Machine
from pqoffline.targets.device.toolchains import compile_program
from tests.targets.assembly import assemble

MANUAL = Path(__file__).parents[2] / "docs" / "cycle-model.md"
AT = 0x2000_1000  # in r0
# The cycles of each body, without the return.
M0PLUS = {
    "adds r1, r2; muls r1, r2; mov r12, r1": 3,
    "ldr r1, [r0]; ldrb r2, [r0]; str r1, [r0]; strh r1, [r0, r3]": 8,
    "ldmia r0!, {r1-r3}": 4,
    "push {r1, r2}; pop {r1, r2}": 6,
    "cmp r0, #0; beq 1f; nop; 1:": 3,
    "cmp r0, #0; bne 1f; nop; nop; 1:": 3,
    "b 1f; nop; 1:": 2,
    "mov r3, lr; bl 1f; nop; 1: mov lr, r3": 5,
    "push {r4, lr}; pop {r4, pc}": 3 + 4 - 2,
    "dmb; mrs r1, primask": 6,
}
M33 = {
    "ldr r1, [r0]; ldr r2, [r0]; str r3, [r0]": 3,
    "ldr r1, [r0]; adds r2, r1": 3,
    "ldr r1, [r0]; str r1, [r0]": 2,
    "ldr r1, [r0]; movs r1, #0": 2,
    "ldr r1, [r0]; mla r2, r3, r3, r1": 2,
    "ldr r1, [r0]; uxtab r2, r1, r3": 3,
    "ldrd r1, r2, [r0]; ldm r0, {r1-r3}": 5,
    "add r1, r2, r3, ror #8; adds r2, r1": 3,
    "add r1, r2, r3, ror #8; adds r2, r3": 2,
    "eor r1, r2, #0x1fc0; adds r2, r1": 3,
    "eor r1, r2, #0x1b1b1b1b; adds r2, r1": 2,
    "bfi r1, r2, #1, #2; adds r2, r1": 2,
    "uadd8 r1, r2, r3; adds r2, r1": 3,
    "umull r1, r2, r3, r3; adds r3, r2": 3,
    "umaal r1, r2, r3, r3; umaal r1, r2, r3, r3": 2,
    "mul r1, r2, r3; mul r2, r1, r3": 3,
    "muls r1, r2; adds r1, r2": 3,
    "adds r1, r2, #0x1fc0": 2,
    "cmp r0, #0; it ne; movne r1, r2": 2,
    "cmp r0, #0; beq 1f; mov.w r1, r2; 1:": 2,
    "cmp r0, #0; bne 1f; nop; 1:": 3,
    "cmp r0, #0; mov r1, r2; bne 1f; nop; 1:": 3,
    "adds r1, r2; nop": 1,
    "udiv r1, r0, r0": 7,
}


@pytest.mark.parametrize(("core", "rules"), [("m0plus", M0PLUS), ("m33", M33)])
def test_each_timing_rule(core, rules, tmp_path):
    end = "; nop.w" * (core == "m33")  # so that nothing issues together with the return
    bodies = {f"f{index}": body + end for index, body in enumerate(["", *rules])}
    machine = Machine(assemble(tmp_path, bodies, core), core)
    empty, *counts = (machine.call(name, AT).cycles for name in bodies)
    assert dict(zip(rules, (count - empty for count in counts), strict=True)) == rules


# Published cycles (quoted) and ours (modelled), from comparisons that no test repeats.
COMPARED = {
    # PQClean 3730b32a on an RP2040: Rojin Chhetri's mean microseconds of 30 runs, times 125
    # (rojinc/pqc-cortex-m0-benchmark 4dc5f3d). Ours are means of 5 runs, with GCC 12.2 at -O3. That
    # chip runs from serial flash through a cache, and its SDK has its own memcpy, malloc and long
    # multiplication. Signing varies too widely to compare.
    "m0plus": {
        "ML-DSA-44 key generation": (4_979_071, 4_863_917),
        "ML-DSA-44 verification": (5_497_121, 5_320_173),
        "ML-DSA-65 key generation": (8_552_504, 8_386_709),
        "ML-DSA-65 verification": (9_025_779, 8_794_980),
        "ML-KEM-512 key generation": (1_243_121, 1_186_741),
        "ML-KEM-512 encapsulation": (1_441_404, 1_385_538),
        "ML-KEM-512 decapsulation": (1_779_112, 1_701_360),
        "ML-KEM-768 key generation": (2_002_462, 1_959_854),
        "ML-KEM-768 encapsulation": (2_322_508, 2_271_351),
        "ML-KEM-768 decapsulation": (2_751_942, 2_688_833),
    },
    # jnk0le/cortexm-AES b18b7a4 on an RP2350. Ours leave out the caller's bl. The encryptions
    # matched an independent AES, and the decryptions ran on unconverted round keys.
    "m33": {
        "AES-128 key expansion": (271, 269),
        "AES-128 encryption, one table": (574, 572),
        "AES-128 encryption, four tables": (595, 593),
        "AES-128 decryption": (576, 574),
        "AES-256 key expansion": (307, 305),
        "AES-256 encryption, one table": (790, 788),
        "AES-256 encryption, four tables": (815, 813),
        "AES-256 decryption": (792, 790),
    },
    # Thomas Pornin's assembly on a SAM D20: pornin/x25519-cm0 75a53f2, and then pornin/curve9767
    # 58f4652. Ours leave out the caller.
    "m0plus assembly": {
        "X25519": (3_229_950, 3_229_731),
        "Point multiplication": (4_493_999, 4_490_107),
        "The same, of the generator": (1_877_847, 1_876_174),
        "Both, combined": (5_590_769, 5_585_746),
        "Point addition": (16_331, 16_318),
        "Four doublings": (53_152, 53_110),
        "Point decoding": (32_228, 32_293),
        "Point encoding": (1_527, 1_509),
        "Field multiplication; ours includes saving registers": (1_574, 1_603),
        "Field inversion; likewise": (9_508, 9_530),
    },
}


def errors_of(comparison):
    return [abs(100 * ours / theirs - 100) for theirs, ours in COMPARED[comparison].values()]


@pytest.mark.parametrize("name", ["m0plus", "m33"])
def test_a_model_and_the_manual_have_the_error_of_the_compared_rows(name):
    core, errors = CORES[name], errors_of(name)
    mean, worst = round(sum(errors) / len(errors), 1), round(max(errors), 1)
    assert len(errors) >= 5
    assert (mean, worst) == (core.cycle_model.mean_error, core.cycle_model.worst_error)
    row = re.search(rf"^\| {re.escape(core.label)} \|.*", MANUAL.read_text(), re.MULTILINE)[0]
    assert row.endswith(f"| {len(errors)} | {mean}% | {worst}% |")


def test_the_manual_has_the_error_on_assembly():
    assert f"the M0+ within {max(errors_of('m0plus assembly')):.1f}%" in MANUAL.read_text()


REFUSED = {
    **dict.fromkeys(
        ("ldr r1, [r0]", "ldrh r1, [r0]", "str r1, [r0]", "strh r1, [r0]", "ldmia r0!, {r1}"),
        "an unaligned access",
    ),
    **dict.fromkeys(
        ("cbz r0, 1f; nop; 1:", "it eq; moveq r1, r2", "movw r1, #1", "udiv r1, r0, r0"),
        "which a Cortex-M0\\+ lacks",
    ),
    **dict.fromkeys(
        ("umull r1, r2, r0, r0", "clz r1, r0", "b.w 1f; 1:", "ldrex r1, [sp]", "vmov s0, r0"),
        "which a Cortex-M0\\+ lacks",
    ),
}


def test_the_m0plus_refuses_what_armv6m_does(tmp_path):
    bodies = {f"f{index}": body for index, body in enumerate(REFUSED)}
    elf = assemble(tmp_path, bodies | {"byte": "ldrb r1, [r0]"}, "m4")
    assert Machine(elf, "m0plus").call("byte", AT + 1).cycles == 4
    machine = Machine(elf, "m0plus")
    for name, cause in zip(bodies, REFUSED.values(), strict=True):
        with pytest.raises(pq.DeviceError, match=f"in {name}: .*{cause}"):
            machine.call(name, AT + 1)


def numbers(bits):
    draw = random.Random(bits)
    edges = [0, 1, 2, 0xFFFF, 0x1_0000, 2**31 - 1, 2**31, 2**32 - 1, 2 ** (bits - 1), 2**bits - 1]
    return edges + [draw.getrandbits(draw.choice([9, 20, bits, bits])) for _ in range(6)]


def test_long_multiplication_is_right_and_takes_a_fixed_time(toolchain):
    runtime, counts = Machine(compile_program([], "m0plus", toolchain), "m0plus"), set()
    for a, b in [(a, b) for a in numbers(64) for b in numbers(64)]:
        result = runtime.call("__aeabi_lmul", a % 2**32, a >> 32, b % 2**32, b >> 32)
        assert result.r1 << 32 | result.r0 == a * b % 2**64
        counts.add(result.cycles)
    assert counts == {25}


def test_the_routines_that_zig_lacks():
    call = Machine(compile_program([], "m0plus"), "m0plus").call
    for a in numbers(32):
        assert call("__clzsi2", a).r0 == 32 - a.bit_length()
        for b in numbers(32)[1:]:
            assert call("__aeabi_uidivmod", a, b)[:2] == divmod(a, b)
            x, y = ((each ^ 2**31) - 2**31 for each in (a, b))
            quotient = int(x / y)
            assert call("__aeabi_idivmod", a, b)[:2] == (
                quotient % 2**32,
                (x - quotient * y) % 2**32,
            )
    for a, count in [(a, count) for a in numbers(64) for count in (0, 1, 31, 32, 33, 63)]:
        shifts = {"llsl": a << count, "llsr": a >> count, "lasr": (a ^ 2**63) - 2**63 >> count}
        for name, expected in shifts.items():
            result = call(f"__aeabi_{name}", a % 2**32, a >> 32, count)
            assert result.r1 << 32 | result.r0 == expected % 2**64
