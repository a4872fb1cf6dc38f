"""Each rule of emulator/timing.py, on a short sequence.

The errors in docs/cycle-model.md come from a separate comparison through `Machine`, against pqm4 at
cc2c1b9 (a Nucleo-L4R5ZI, whose first 192 of 640 KiB are fast) and pqm3 at 08b5a42 (a Nucleo-F207ZG,
112 of 128 KiB), with -O3 -ffreestanding and newlib. The families of both tables were put in one
alphabetical list, with Dilithium as ML-DSA and Kyber as ML-KEM, and dealt out in turn. Version 1's
errors on some were known. An operation counts if its published minimum and maximum differ by at
most 3% of its mean. Each scheme has all its implementations, unless some are named.

- M4, fitted: aimer128f (m4speed, ref), cross-sha2- and cross-sha3-r-sdpg-1-fast, haetae2, hqc-128,
  mirith_hypercube_Ia_fast, ml-kem-512, ov-Ip, snova-28-17-16-2-esk.
- M4, held out: bikel1, fndsa_provisional-512, hawk512, mayo1, ml-dsa-44, mqom_cat1_gf251_fast,
  perk-128-fast-3, sphincs-sha2-128f-simple.
- M3, fitted: kyber512, kyber768, kyber1024, picnic3l1 (opt-mem), picnicl1full.
- M3, held out: dilithium2, dilithium3, lightsaber and saber (clean, m3speed, m3stack).

On the fitted rows the mean and worst errors are 1.7% and 11.1% on the M4 (39 operations; the
largest are UOV's, whose keys reach the fast bank), and 1.0% and 1.8% on the M3 (21). Held out, the
largest are BIKE's encapsulation on the M4 (+9.4% and +6.9%), Saber clean on the M3 (-4.0 to -6.1%),
and in slow RAM Dilithium (+7.4 to +10.2%), whose stack reaches the board's fast bank. Version 1 is
out on those rows by 5.5% and 11.4% on the M4, and by 6.5% and 12.4% on the M3. The M3's first
evaluation on them gave 2.0% and 10.1%, after which a rule was changed.

AES-128 of Ko-/aes-armcortexm at bed6379, in fast RAM and without the caller, had no part in the
fitting. Its counts are from an STM32L100 and an STM32F407.

- Key expansion: 238 modelled; quoted, 249.8 on the M3 and 244.9 on the M4.
- A single block: 617 modelled; quoted, 637.5 on the M3 and 634.7 on the M4.
- CTR, a block: 519.6 modelled; quoted, 531.8 on the M3 and 527.9 on the M4.
- CTR bitsliced, a block: 1,618.6 modelled; quoted, 1,618.6 on the M3 and 1,616.6 on the M4.
"""

import pytest

import pqoffline as pq
from pqoffline.errors import InvalidOption
from pqoffline.report.comparison import comparison_table
from pqoffline.targets.device.boards import load_board
from pqoffline.targets.device.emulator import Machine
from tests.records.made_up import record
from tests.targets.assembly import assemble

RETURN = 2  # bx lr: one cycle, and one for a taken branch
WIDE = "eor.w r3, r3, r3"

# Cycles in fast RAM without the return, and the waits that slow RAM adds. A sequence starts at an
# aligned word. On entry r0 points to memory, and r1 to r3 are 0, 4 and 4.
BOTH = {
    "": (0, 0),
    "adds r1, #1; eor r2, r2, r3, ror #7; mul r3, r2, r2; clz r1, r2": (4, 0),
    # Single loads
    "ldr r1, [r0]": (2, 1),
    "ldrsb r1, [r0, r2]": (2, 1),
    "ldr r1, =0x12345678": (2, 0),
    "ldr r1, [r0]; ldrh r2, [r0, #4]; ldrb r3, [r0, #8]": (2 + 1 + 1, 1),
    "ldr r1, [r0]; movs r3, #0; ldr r2, [r0]": (2 + 1 + 2, 2),
    "ldr r1, [r0]; nop; ldr r2, [r0]": (2 + 0 + 2, 2),
    "ldr r1, =memory; ldr r2, [r1]": (2 + 2, 1),
    "ldr r1, =memory; ldr r2, [r0]": (2 + 2, 1),  # flash, and then RAM
    "ldr r1, [r0]; ldr r2, [r0, r1]": (2 + 2, 2),
    "ldr r1, [r0], #4; ldr r2, [r0]": (2 + 2, 2),
    "ldr r1, [r0, #4]!; ldr r2, [sp, #-4]": (2 + 1, 1),
    "str r1, [r0]; ldr r2, [r0, #4]": (2 + 2, 1),
    "ldrd r2, r3, [r0]; ldr r1, [r0]": (3 + 2, 2),
    "ldr r1, [r0]; b 1f; 1: ldr r2, [r0]": (2 + 1 + 2, 2),  # a branch to the next is not seen
    # Single stores
    "str r1, [r0]; strh r1, [r0, #4]; strb r1, [r0], #1": (3, 0),
    "str r1, [r0], #4; str r1, [r0], #4": (2 + 1, 0),
    "str r1, [r0, r2]": (2, 0),
    "str r1, [r0, r2]; nop": (2 + 0, 0),
    "ldr r1, [r0]; str r1, [r0, #4]": (2 + 0, 1),
    "ldr r1, [r0]; str r1, [r0, r2]": (2 + 1, 1),
    "ldr r1, [r0]; str r2, [r0, r1]": (2 + 2, 1),
    "str r1, [r0]; ldm r0!, {r1, r2}": (2 + 3, 1),
    "str r1, [r0]; stm r0!, {r1, r2}": (1 + 3, 0),
    "str r1, [sp, #-4]!; nop; ldr r1, [sp], #4": (1 + 1 + 2, 1),
    # Several words
    "ldm r0, {r1, r2, r3}": (4, 1),
    "stm r0!, {r1, r2}": (3, 0),
    "push {r4-r11}; pop {r4-r11}": (9 + 9, 1),
    "push {r4}; pop {r4}": (2 + 2, 1),
    "ldrd r2, r3, [r0]": (3, 1),
    "strd r2, r3, [r0, #8]": (3, 0),
    # An address that was just computed
    "adds r0, #4; ldr r1, [r0]": (1 + 3, 1),
    "adds r2, #4; ldr r1, [r0, r2]": (1 + 3, 1),
    "adds r0, #4; str r1, [r0]": (1 + 2, 0),
    "adds r0, #4; ldm r0, {r1, r2}": (1 + 4, 1),
    "adds r0, #4; nop; ldr r1, [r0]": (1 + 1 + 2, 1),
    "adds r1, #4; str r1, [r0]": (1 + 1, 0),
    "cmp r0, #4; ldr r1, [r0]": (1 + 2, 1),
    # The prefetch queue: three unaligned 32-bit instructions after one that can stall
    f"ldr.n r1, [r0]; {WIDE}; {WIDE}; {WIDE}": (2 + 3 + 1, 1),
    f"ldr.n r1, [r0]; {WIDE}; {WIDE}; {WIDE}; {WIDE}; {WIDE}; {WIDE}": (2 + 6 + 1, 1),
    f"str.n r1, [r0]; {WIDE}; {WIDE}; {WIDE}": (1 + 3 + 1, 0),
    f"nop; udiv r1, r2, r3; {WIDE}; {WIDE}; {WIDE}": (1 + 7 + 3 + 1, 0),
    f"ldr.n r1, [r0]; {WIDE}; {WIDE}": (2 + 2, 1),
    f"ldr.n r1, [r0]; {WIDE}; {WIDE}; movs r1, #0; {WIDE}": (2 + 4, 1),
    f"ldr.w r1, [r0]; {WIDE}; {WIDE}; {WIDE}; {WIDE}": (2 + 4, 1),
    f"movs r1, #0; {WIDE}; {WIDE}; {WIDE}; {WIDE}": (1 + 4, 0),
    "nop; nop" + "; ldr.w r1, [r0]" * 4: (2 + 5, 1),
    "nop" + "; ldr.w r1, [r0]" * 4: (1 + 5 + 1, 1),
    # IT blocks
    "cmp r1, #0; it eq; addeq r2, #1": (1 + 0 + 1, 0),
    "cmp.w r1, #0; it eq; addeq r2, #1": (1 + 1 + 1, 0),
    "cmp r1, #0; it ne; ldrne r2, [r0]": (1 + 0 + 2, 1),  # skipped, at its full price
    # Branches
    "b 1f; nop; 1:": (2, 0),
    "cbz r1, 1f; nop; 1:": (3, 0),
    "cbnz r1, 1f; nop; 1:": (1 + 1, 0),
    "1: subs r2, #1; bne 1b": (3 * 3 + 2, 0),
    "1: subs.w r2, r2, #1; bne 1b": (3 * 3 + 2, 0),
    "nop; 1: subs r2, #1; bne 1b": (1 + 3 * 3 + 2, 0),
    "nop; 1: subs.w r2, r2, #1; bne 1b": (1 + 3 * 4 + 2, 0),  # to an unaligned 32-bit instruction
    "mov r3, lr; bl 1f; mov lr, r3; b 2f; 1: bx lr; 2:": (1 + 2 + 2 + 1 + 2, 0),
    "mov r3, lr; nop; bx r3": (1 + 1 + 3 - RETURN, 0),
    "mov pc, lr": (2 - RETURN, 0),
    "push {r4, lr}; pop {r4, pc}": (3 + 3 + 3 - RETURN, 1),
    "push {lr}; ldr pc, [sp], #4": (2 + 2 + 3 - RETURN, 1),
    "tbb [pc, r1]; .byte 2, 2; nop": (3 + 3, 0),
    "tbh [pc, r1, lsl #1]; .hword 2; nop": (3 + 3, 0),
    # Division
    "udiv r1, r2, r3": (7, 0),
    "sdiv r1, r2, r3": (7, 0),
}
M3_MULTIPLIES = {
    "mla r0, r1, r2, r3": (2, 0),
    "mls r0, r1, r2, r3": (2, 0),
    "umull r0, r1, r2, r3": (5, 0),
    "smull r0, r1, r2, r3": (5, 0),
    "umlal r0, r1, r2, r3": (7, 0),
    "smlal r0, r1, r2, r3": (7, 0),
}
WRITE_BACK = "ldr r1, [sp, #-4]; ldr r2, [r0], #4"
M3 = M3_MULTIPLIES | {WRITE_BACK: (2 + 2, 2)}
M4 = dict.fromkeys(M3_MULTIPLIES, (1, 0)) | {
    WRITE_BACK: (2 + 1, 1),
    "umaal r0, r1, r2, r3; smlad r0, r1, r2, r3; uadd16 r0, r1, r2": (3, 0),
    "umull r1, r2, r3, r3; ldr r1, [r0, r2]": (1 + 3, 1),
    "vmov s0, r1; vmov r2, s0; vadd.f32 s0, s0, s0": (3, 0),
    "vmov s0, s1, r1, r2": (2, 0),
    "vmov r1, r2, d0": (2, 0),
    "vmov s0, r0; vmov r1, s0; ldr r2, [r1]": (1 + 1 + 3, 1),
    "vmla.f32 s0, s1, s2; vfnms.f32 s3, s1, s2": (3 + 3, 0),
    "vdiv.f32 s0, s1, s2; vsqrt.f32 s3, s1": (14 + 14, 0),
    "vldr s0, [r0]; vldr s1, [r0, #4]": (2 + 1, 1),
    "vstr s0, [r0]": (1, 0),
    "vldr d0, [r0]": (3, 1),
    "vstr d0, [r0]": (3, 0),
    "vldm r0, {s0-s4}": (6, 1),
    "vstm r0, {d0-d2}": (7, 0),
    "vpush {d8-d9}; vpop {s16-s19}": (5 + 5, 1),
}
CYCLES = {"m3": BOTH | M3, "m4": BOTH | M4}
NAMES = {sequence: f"sequence{index}" for index, sequence in enumerate(CYCLES["m4"])}


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    functions = {name: sequence for sequence, name in NAMES.items()}
    return assemble(tmp_path_factory.mktemp("sequences"), functions)


@pytest.fixture(scope="module")
def machines(elf):
    return {core: (Machine(elf, core), Machine(elf, core, fast_ram=0)) for core in CYCLES}


def cycles(machine, sequence):
    machine.write("memory", bytes(256))
    return machine.call(NAMES[sequence], "memory", 0, 4, 4).cycles - RETURN


@pytest.mark.parametrize(
    ("core", "sequence"), [(core, sequence) for core in CYCLES for sequence in CYCLES[core]]
)
def test_a_sequence_costs_what_the_rules_say(machines, core, sequence):
    fast, slow = (cycles(machine, sequence) for machine in machines[core])
    assert (fast, slow - fast) == CYCLES[core][sequence]


@pytest.mark.parametrize(
    ("core", "size", "complaint"),
    [("m7", 0, "no modelled banks"), ("m4", "much", "whole number"), ("m4", "5KiB", "of 4 KiB")],
)
def test_fast_ram_is_refused_where_it_means_nothing(elf, core, size, complaint):
    with pytest.raises(InvalidOption, match=complaint):
        Machine(elf, core, fast_ram=size)


def test_ram_beyond_one_bank_is_slow_by_default():
    chip = load_board("m4")
    sizes = ("64KiB", "112KiB", "116KiB", "1MiB")
    fast = [chip.with_memory(size).provenance["fast_ram_bytes"] for size in sizes]
    assert fast == [64 << 10, 112 << 10, 0, 0]


def test_with_two_banks_a_read_waits_only_in_the_slow_one(tmp_path):
    body = "ldr r2, [r0]; adds r2, #1; str r2, [r1]; movs r3, #0; ldr r0, [r1]"
    machine = Machine(assemble(tmp_path, {"step": body}), "m3", fast_ram="96KiB")
    fast, slow, flash = 0x2001_7FF0, 0x2001_8000, machine.symbol("step")
    for source, target, waits in [
        (fast, fast + 4, 0),
        (slow, fast, 1),
        (fast, slow, 1),
        (slow, slow + 4, 2),
        (flash, fast, 0),
    ]:
        value = int.from_bytes(machine.read(source, 4), "little") + 1
        result = machine.call("step", source, target)
        assert (result.r0, result.cycles) == (value, 7 + waits + RETURN)
        assert machine.read(target, 4) == value.to_bytes(4, "little")


def test_a_benchmark_records_its_model_and_its_ram():
    def measure(fast_ram):
        frame = pq.bench(
            "falcon-512", target="m4", operations="verify", runs=1, seed=1, fast_ram=fast_ram
        )
        return frame[frame.metric == "cycles"].iloc[0]

    slow, both, fast = rows = [measure(size) for size in (0, "108KiB", None)]
    assert slow["mean"] > both["mean"] > fast["mean"]
    assert [row.provenance["fast_ram_bytes"] for row in rows] == [0, 108 << 10, 112 << 10]
    assert slow.provenance["cycle_model"] == 2


def test_a_comparison_says_when_two_versions_of_the_model_meet():
    def notes(*provenances):
        a, b = (
            [record(target="m4", metric="cycles", basis="modelled", provenance=made)]
            for made in provenances
        )
        return " ".join(comparison_table(a, b).notes)

    now = {"cycle_model": 2, "fast_ram_bytes": 0}
    assert "Cycles on m4 come from versions 1 and 2 of the cycle model" in notes({}, now)
    assert "versions" not in notes(now, now)
    assert "fast_ram_bytes (0 vs 4096)" in notes(now, now | {"fast_ram_bytes": 4096})
