"""The emulated cores and chip, on small programs."""

import math
import struct
import threading
import time

import pytest
import serial

import pqoffline as pq
from pqoffline.targets.device.boards import FIRMWARE
from pqoffline.targets.device.emulator import RAM, Cost, Emulator, Machine
from tests.targets.assembly import assemble

NOT_ON_M3 = {
    "long_accumulate": "umaal r0, r1, r2, r3",
    "dual_multiply": "smlad r0, r1, r2, r3",
    "half_multiply": "smulbb r0, r1, r2",
    "high_multiply": "smmulr r0, r1, r2",
    "parallel_add": "uadd16 r0, r1, r2",
    "pack": "pkhbt r0, r1, r2",
    "extend_and_add": "uxtab r0, r1, r2",
    "to_fpu": "vmov s0, r0",
}
# Aligned exactly when r0 is. r1 points to a copy of r0.
NEEDS_ALIGNMENT = {
    "load_double": "ldrd r2, r3, [r0]",
    "store_double": "strd r2, r3, [r0], #8",
    "load_many": "ldm r0, {r0, r2, r3}",
    "store_many": "stm r0!, {r2, r3}",
    "load_float": "vldr s0, [r0]",
    "after_steps": "ldrb r2, [r0], #1; adds r3, r0, #3; ldrd r2, r3, [r3]",
    "loaded_pointer": "ldr r1, [r1]; ldrd r2, r3, [r1]; adds r1, #1",
}
FAULTS = {
    "read_nothing": ("movs r0, #0; ldr r0, [r0]", "a read of unmapped memory"),
    "write_nothing": ("movs r0, #0; str r0, [r0]", "a write to unmapped memory"),
    "write_flash": ("mov r0, #0x08000000; str r0, [r0]", "a write to flash"),
    "run_ram": ("ldr r0, =memory + 1; bx r0", "a jump out of flash"),
    "run_nothing": ("movs r0, #1; bx r0", "a jump out of flash"),
    "run_even": ("mov r0, #0x08000000; add r0, #0x400; bx r0", "a jump to an even address"),
    "undefined": ("udf #0", "an undefined instruction"),
    "breakpoint": ("bkpt #0", "a breakpoint"),
    "supervisor": ("svc #0", "svc"),
}
FUNCTIONS = {
    **NOT_ON_M3,
    **NEEDS_ALIGNMENT,
    **{name: body for name, (body, _) in FAULTS.items()},
    "spin": "1: subs r0, #1; bne 1b",
    "spin_twice": "push {r4, lr}; mov r4, r0; bl spin; mov r0, r4; bl spin; pop {r4, pc}",
    "forever": "1: b 1b",
    "forever_in_it": "1: cmp r0, r0; itt eq; addeq r1, #1; beq 1b",
    "sleep": "wfi",
    "sixth": "ldr r0, [sp, #4]",
    "load_word": "ldr r0, [r0]",
    "skipped_double": "cmp r0, r0; it ne; ldrdne r2, r3, [r0]",
    "root": "vmov d0, r0, r1; vsqrt.f64 d0, d0; vmov r0, r1, d0",
}
PORT = "mov r4, #0x40000000"
AWAIT_BYTE = "8: ldr r0, [r4, #4]; cbnz r0, 9f; wfi; b 8b; 9: ldr r0, [r4]"


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    return assemble(tmp_path_factory.mktemp("functions"), FUNCTIONS, "m7")


@pytest.fixture
def m4(elf):
    return Machine(elf, "m4")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def exchange(emulator, request, reply_bytes):
    with serial.Serial(emulator.port, timeout=60) as port:
        port.write(request)
        return port.read(reply_bytes)


def test_the_m7_counts_only_instructions(elf):
    machine = Machine(elf, "m7")
    assert machine.call("spin", 10)[2:] == (None, 21)
    assert machine.profile() == {"spin": Cost(None, 21)}


def test_only_the_m7_has_doubles(elf, m4):
    two = struct.unpack("<2I", struct.pack("<d", 2))
    result = Machine(elf, "m7").call("root", *two)
    assert struct.pack("<2I", result.r0, result.r1) == struct.pack("<d", math.sqrt(2))
    with pytest.raises(pq.DeviceError, match="root faulted"):
        m4.call("root", *two)


@pytest.mark.parametrize("name", NOT_ON_M3)
def test_the_m3_refuses_what_it_lacks(elf, m4, name):
    assert m4.call(name).instructions == 2
    with pytest.raises(pq.DeviceError, match=f"{NOT_ON_M3[name]}`, which a Cortex-M3 lacks"):
        Machine(elf, "m3").call(name)


@pytest.mark.parametrize("name", NEEDS_ALIGNMENT)
def test_several_words_must_be_aligned(m4, name):
    def call(offset):
        address = m4.symbol("memory") + 8 + offset
        m4.write("memory", struct.pack("<I", address))
        m4.call(name, address, "memory")

    for offset in (1, 2, 3):
        with pytest.raises(pq.DeviceError, match=f"in {name}: an unaligned"):
            call(offset)
    call(4)


def test_a_single_or_skipped_load_may_be_unaligned(m4):
    m4.write("memory", bytes(range(8)))
    odd = m4.symbol("memory") + 1
    assert m4.call("load_word", odd).r0 == 0x04030201
    assert m4.call("skipped_double", odd).r0 == odd


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_and_leaves_the_machine_usable(m4, name):
    with pytest.raises(pq.DeviceError, match=f"{name} faulted at .*{FAULTS[name][1]}"):
        m4.call(name)
    assert m4.call("spin", 10)[2:] == (31, 21)


@pytest.mark.parametrize("name", ["forever", "forever_in_it"])
def test_the_instruction_limit(m4, name):
    with pytest.raises(pq.DeviceError, match=f"still running after 1,000 .* in {name}"):
        m4.call(name, limit=1000)
    assert m4.call("spin", 10, limit=21)[2:] == (31, 21)


def test_a_call_cannot_sleep(m4):
    with pytest.raises(pq.DeviceError, match="waits for an interrupt"):
        m4.call("sleep")


def test_arguments_beyond_four_go_on_the_stack(m4):
    assert m4.call("sixth", 1, 2, 3, 4, 5, -6).r0 == 2**32 - 6


def test_bad_input(elf, m4, tmp_path):
    with pytest.raises(pq.InvalidOption, match="did you mean 'spin'"):
        m4.call("spim")
    with pytest.raises(pq.InvalidOption, match="does not fit a register"):
        m4.call("spin", 2**32)
    with pytest.raises(pq.InvalidOption, match="not within"):
        m4.read(RAM.stop - 1, 2)
    with pytest.raises(pq.InvalidOption, match="use m0plus, m3, m4, m7, m33"):
        Machine(elf, "m5")
    (tmp_path / "cut.elf").write_bytes(elf.read_bytes()[:2000])
    with pytest.raises(pq.DeviceError, match="not a whole ELF file"):
        Machine(tmp_path / "cut.elf", "m4")


def test_rewritten_flash_is_priced_again(m4):
    assert m4.call("load_word", "memory").cycles == 4
    m4.write("load_word", b"\x07\x20")  # movs r0, #7
    assert m4.call("load_word", "memory")[::2] == (7, 3)


def test_counts_repeat(elf, m4):
    """Whether blocks are new or known, and wherever the host's periodic check falls."""
    results = [machine.call("spin_twice", 1_500_000) for machine in (m4, m4, Machine(elf, "m4"))]
    assert {result[2:] for result in results} == {(9_000_017, 6_000_008)}


def test_a_profile_splits_a_call_by_function(m4):
    m4.call("spin_twice", 10)
    assert list(m4.profile(reset=True).items()) == [
        ("spin", Cost(62, 42)),
        ("spin_twice", Cost(15, 6)),
    ]
    m4.call("spin", 1)
    assert m4.profile() == {"spin": Cost(4, 3)}


@pytest.mark.parametrize(("core", "per_iteration"), [("m3", 3), ("m4", 3), ("m7", 2)])
def test_marker_edges_repeat_however_the_host_writes(tmp_path, core, per_iteration):
    main = f"""{PORT}; movs r5, #1; movs r6, #0; 1: {AWAIT_BYTE}; mov r7, r0
        str r5, [r4, #8]; str r5, [r4, #8]; bl spin; str r6, [r4, #8]; str r7, [r4]; b 1b"""
    elf = assemble(tmp_path, {"main": main, "spin": FUNCTIONS["spin"]}, core)
    widths = []
    for writes in ([b"\x0a\x6e"], [b"\x0a", b"\x6e"]):
        with Emulator(elf, core) as emulator:
            assert [exchange(emulator, data, len(data)) for data in writes] == writes
        times, levels = zip(*emulator.marker_edges, strict=True)
        assert levels == (1, 0, 1, 0)
        assert (emulator.cycles is None) == (core == "m7")
        assert emulator.profile()["spin"].instructions == 2 * 120 + 2
        widths.append([times[1] - times[0], times[2] - times[1], times[3] - times[2]])
    assert widths[0] == widths[1]
    assert widths[0][2] - widths[0][0] == 100 * per_iteration


@pytest.mark.parametrize("name", ["forever", "forever_in_it", "sleep"])
def test_an_emulator_shuts_down(tmp_path, name):
    threads = threading.active_count()
    with Emulator(assemble(tmp_path, {"main": FUNCTIONS[name]}), "m4") as emulator:
        wait_for(lambda: "main" in emulator.profile())
    assert (threading.active_count(), emulator.failure) == (threads, None)
    with pytest.raises(pq.DeviceError, match="not running"):
        _ = emulator.port


def test_a_fault_enters_the_handler_and_a_second_locks_up(tmp_path):
    functions = {
        "main": f"{PORT}; {AWAIT_BYTE}; udf #0",
        "on_fault": "ldr r0, [r0]; str r0, [r4]; b 1f; 1: udf #0",  # sends the frame's r0
    }
    with Emulator(assemble(tmp_path, functions), "m4") as emulator:
        assert exchange(emulator, b"x", 1) == b"x"
        wait_for(lambda: emulator.failure)
    assert emulator.faults[0].endswith("in main")
    assert "locked up in its HardFault handler" in emulator.failure


def test_a_reset_request_starts_over(tmp_path):
    main = f"""{PORT}; {AWAIT_BYTE}; str r0, [r4]
        ldr r0, =0xE000ED0C; ldr r1, =0x05FA0004; str r1, [r0]; 1: b 1b"""
    with Emulator(assemble(tmp_path, {"main": main}), "m4") as emulator:
        assert exchange(emulator, b"ab", 2) == b"ab"


@pytest.mark.parametrize(
    "after_echo",
    ["", "ldr r0, =0xE000ED0C; ldr r1, =0x05FA0004; str r1, [r0]"],
    ids=["loop", "reset"],
)
def test_input_costs_the_same_whether_it_waits_or_comes_byte_by_byte(tmp_path, after_echo):
    main = f"{PORT}; 1: {AWAIT_BYTE}; str r0, [r4]; {after_echo}; b 1b"
    elf, data, cycles = assemble(tmp_path, {"main": main}), bytes(range(256)), set()
    for pieces in ([data], [bytes([byte]) for byte in data]):
        with Emulator(elf, "m4") as emulator:
            assert [exchange(emulator, piece, len(piece)) for piece in pieces] == pieces
        cycles.add(emulator.cycles)
    assert len(cycles) == 1


@pytest.mark.parametrize("for_emulator", [True, False])
def test_a_measurement_of_over_2_to_the_32_cycles(tmp_path, for_emulator):
    """The firmware's own counter, around loads that are dear to the model but free to skip."""
    skipped = "itttt eq" + "; vldmeq r1, {s0-s31}" * 4
    functions = {
        "burn": f"1: subs.w r0, r0, #1; {'; '.join([skipped] * 8)}; bne 1b",
        "main": f"""{PORT}; {AWAIT_BYTE}; movs r6, #1; str r6, [r4, #8]
            bl cycles_start; ldr r0, =4200000; ldr r1, =memory; bl burn; bl cycles_stop
            movs r6, #0; str r6, [r4, #8]
            .rept 4; str r0, [r4]; lsrs r0, #8; .endr; str r1, [r4]""",
    }
    counter = tmp_path / "counter.c"
    counter.write_text(
        "#define BOARD_EMULATED 1\n" * for_emulator
        + f'#define BOARD_CLOCK_HZ 24000000\n#include "{FIRMWARE / "cycles.c"}"\n'
    )
    with Emulator(assemble(tmp_path, functions, others=[counter]), "m4") as emulator:
        reply = exchange(emulator, b"x", 5 * for_emulator)
        if for_emulator:
            (rise, _), (fall, _) = emulator.marker_edges
            count = int.from_bytes(reply, "little")
            assert count > 2**32 and 0 < fall - rise - count < 200
        else:
            wait_for(lambda: emulator.failure)
            assert "no SysTick to count 2^32 or more" in emulator.failure


@pytest.mark.parametrize("access", ["ldreq", "streq"])
def test_an_it_block_ends_although_its_access_is_the_first_to_a_page(access, tmp_path):
    body = f"cmp r0, r0; itte eq; {access} r2, [r0]; moveq r0, #1; movne r0, #0; bne 2f; "
    body += "adds r0, #2; adds r0, #4; adds r0, #8; 2:"
    machine = Machine(assemble(tmp_path, {"add_up": body}, "m4"), "m4")
    assert machine.call("add_up", 0x2000_3000).r0 == 15
