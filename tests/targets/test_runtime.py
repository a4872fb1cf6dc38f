"""The firmware's run-time library and its measuring, against Python."""

import random
import struct
from itertools import product
from pathlib import Path

import pytest
import serial
from hypothesis import given, settings
from hypothesis import strategies as st

from pqoffline.targets.device.boards import FIRMWARE
from pqoffline.targets.device.emulator import Emulator, Machine
from pqoffline.targets.device.frames import Decoder
from pqoffline.targets.device.toolchains import compile_program

PATTERN = 2 * bytes(range(1, 256)) + b"\x55\xaa"
START = 0x2000_1000  # free RAM
# Every alignment, at the lengths around those where the functions change their stride.
PLACES = list(product((8, 9, 10, 11, 100), (0, 1, 3, 4, 7, 15, 16, 21, 32, 39, 71)))


def compile_probes(toolchain="zig", flags=()):
    own = ["cycles.c", "fault.c", "frames.c", "measure.c", "boards/emulated.c"]
    sources = [Path(__file__).with_name("runtime_probes.c"), *(FIRMWARE / name for name in own)]
    defines = dict.fromkeys(["PUBLIC_KEY_BYTES", "MAX_SIGNATURE_BYTES", "BOARD_EMULATED"], 1)
    defines["BOARD_CLOCK_HZ"] = 24_000_000
    return compile_program(sources, "m3", toolchain, defines=defines, flags=flags)


@pytest.fixture(scope="module")
def program():
    return compile_probes()


@pytest.fixture(scope="module")
def machine(program):
    return Machine(program, "m3")


@pytest.fixture(params=["m3", "m0plus"])
def strings(request, toolchain):
    """The run-time library alone. Armv6-M has string functions of its own."""
    return Machine(compile_program([], request.param, toolchain), request.param)


def check_writing(machine, function, to, arguments, written):
    machine.write(START, PATTERN)
    assert machine.call(function, START + to, *arguments).r0 == START + to
    assert machine.read(START, 512) == PATTERN[:to] + written + PATTERN[to + len(written) :]


def halves(*numbers):
    return [word for number in numbers for word in (number & 0xFFFFFFFF, number >> 32)]


def test_copying(strings):
    rng = random.Random(0)
    cases = [(to, source, n) for to, n in PLACES for source in (4, 8, 9, 12, 101)]
    cases += [(4, 8, 64), (0, 4, 200), (4, 4, 1)]
    cases += [(rng.randint(0, 40), rng.randint(0, 40), rng.randint(0, 200)) for _ in range(300)]
    for to, near, length in cases:
        for function, source in ("memmove", near), ("memcpy", near + 256):
            part = PATTERN[source : source + length]
            check_writing(strings, function, to, (START + source, length), part)


def test_filling(strings):
    rng = random.Random(0)
    for to, length in [*PLACES, *((rng.randint(0, 40), rng.randint(0, 200)) for _ in range(100))]:
        for value in -2, 0x1A7:
            filled = bytes([value & 0xFF]) * length
            check_writing(strings, "memset", to, (value, length), filled)
            check_writing(strings, "__aeabi_memset", to, (length, value), filled)
        check_writing(strings, "__aeabi_memclr", to, (length,), bytes(length))


def test_comparing(strings):
    rng, memory = random.Random(0), PATTERN + b"ab\xff<abc>abz<aca"
    cases = [(512, 516, 3), (520, 524, 3), (512, 516, 0)]  # the first difference, unsigned
    for left, distance in product(range(41), (0, 1, 255)):
        cases.append((left, left + distance, rng.randint(0, 200)))
    strings.write(START, memory)
    for left, right, length in cases:
        word = strings.call("memcmp", START + left, START + right, length).r0
        a, b = memory[left : left + length], memory[right : right + length]
        assert (word >> 31 == 1, word == 0) == (a < b, a == b)


def test_aligned_memory_moves_by_words(machine):
    start = machine.symbol("memory")
    assert machine.call("memcpy", start, start + 256, 256).cycles < 256
    assert machine.call("memset", start, 0, 512).cycles < 256


@settings(max_examples=300)
@given(st.floats(-1, 1, exclude_min=True, exclude_max=True), st.integers(0, 63))
def test_doubles_become_integers_in_constant_time(machine, fraction, exponent):
    value = fraction * 2**exponent
    result = machine.call("__aeabi_d2lz", *struct.unpack("<2I", struct.pack("<d", value)))
    assert list(result[:2]) == halves(int(value) % 2**64)
    assert result.cycles == machine.call("__aeabi_d2lz", 0, 0).cycles


def test_calls_of_known_cost(program):
    with Emulator(program, "m3") as emulator, serial.Serial(emulator.port, timeout=30) as port:
        port.write(b"!")
        (frame,) = Decoder().feed(port.read(1) + port.read_until(b"\xc0"))
    nothing, deep, long = struct.iter_unpack("<QIi", frame.payload)
    assert nothing[0] == 0
    assert 1000 <= deep[1] <= 1016
    assert deep[2] == 7
    assert long[0] == pytest.approx(30e9, abs=1000)


def test_wiping_the_stack_spares_the_registers_that_it_saved(toolchain):
    """Unrolled, it needs more registers, and GCC saves them as late as it may."""
    unrolling = ["-O3", "-funroll-all-loops" if toolchain == "gcc" else "-funroll-loops"]
    machine = Machine(compile_probes(toolchain, unrolling), "m3")
    machine.call("wipe_stack")  # which raises if a register has changed
    assert machine.read(machine.symbol("free_start"), 4) == struct.pack("<I", 0xA5C3E1B7)
