"""What a chip answers with a HardFault, and the words for each case."""

from collections.abc import Callable
from enum import IntEnum

import unicorn

from pqoffline.targets.device.boards import MOST_BYTES
from pqoffline.targets.device.cores import Core
from pqoffline.targets.device.emulator.decoding import Instruction
from pqoffline.targets.device.emulator.memory import Memory
from pqoffline.targets.device.emulator.program import Program
from pqoffline.targets.device.faults import more_ram

_NEAR_NULL_BYTES = 1 << 16


class Cause(IntEnum):
    """The bits of the Configurable Fault Status Register."""

    NONE = 0
    FETCH = 1 << 8
    DATA = 1 << 9
    STACKING = 1 << 12
    ADDRESS_IS_VALID = 1 << 15
    UNDEFINED = 1 << 16
    STATE = 1 << 17
    NO_FPU = 1 << 19
    UNALIGNED = 1 << 24


class Fault(Exception):
    """The program did what a chip answers with a HardFault."""

    def __init__(self, cause: Cause, address: int, what: str, accessed: int | None = None) -> None:
        super().__init__(what)
        self.cause, self.address, self.accessed = cause, address, accessed


# By unicorn's error numbers.
ERRORS = {
    unicorn.UC_ERR_READ_UNMAPPED: (Cause.DATA, "a read of unmapped memory"),
    unicorn.UC_ERR_WRITE_UNMAPPED: (Cause.DATA, "a write to unmapped memory"),
    unicorn.UC_ERR_WRITE_PROT: (Cause.DATA, "a write to flash"),
    unicorn.UC_ERR_FETCH_UNMAPPED: (Cause.FETCH, "a jump out of flash"),
    unicorn.UC_ERR_FETCH_PROT: (Cause.FETCH, "a jump out of flash"),
    unicorn.UC_ERR_INSN_INVALID: (Cause.UNDEFINED, "an undefined instruction"),
}
# By QEMU's exception numbers.
EXCEPTIONS = {
    2: (Cause.NONE, "svc, which is not emulated"),
    3: (Cause.FETCH, "a jump out of flash"),
    4: (Cause.UNALIGNED, "an unaligned access"),
    7: (Cause.NONE, "a breakpoint"),
    8: (Cause.FETCH, "a return from an exception, which is not emulated"),
    17: (Cause.NO_FPU, "an instruction for a missing coprocessor"),
}


def may_not_exist(instruction: Instruction, core: Core) -> bool:
    """Whether `check_exists` could refuse it."""
    return not instruction.name or instruction.is_floating_point or _lacks(core, instruction)


def _lacks(core: Core, instruction: Instruction) -> bool:
    return (not core.has_dsp and instruction.is_dsp) or (
        core.architecture == "armv6m" and not instruction.is_in_armv6m
    )


def check_exists(instruction: Instruction, core: Core, fpu_is_on: Callable[[], bool]) -> None:
    """Raises a Fault if the core cannot run the instruction, though unicorn might."""
    address = instruction.address
    if not instruction.name:
        raise Fault(Cause.UNDEFINED, address, "an undefined instruction")
    if _lacks(core, instruction):
        raise Fault(Cause.UNDEFINED, address, f"`{instruction}`, which a {core.title} lacks")
    if instruction.is_floating_point and not core.fpu:
        raise Fault(Cause.NO_FPU, address, f"`{instruction}`, which a {core.title} lacks")
    if instruction.is_floating_point and not fpu_is_on():
        raise Fault(Cause.NO_FPU, address, f"`{instruction}` before CPACR enabled the FPU")


def refused_access(what: str, address: int, accessed: int) -> Fault:
    null = " (a null pointer)" if accessed < _NEAR_NULL_BYTES else ""
    return Fault(Cause.DATA, address, f"{what} at {accessed:#010x}{null}", accessed)


def overflow(
    floor: int, top: int, pointer: int, place: str, program: Program, memory: Memory
) -> str:
    """What to say of a stack pointer that left its stack at `place`."""
    heap_bytes = floor - program.symbols.get("free_start", floor)
    what = f"overflowed its stack of {top - floor:,} bytes"
    if heap_bytes > 0 and "heap_end" in program.symbols:
        what += f", above a heap of {heap_bytes:,},"
    what += f" at {place}"
    if 0 < (short := floor - pointer) < MOST_BYTES["ram"] - len(memory.ram):
        return f"{what}, which needs {top - pointer:,} or more: {more_ram(len(memory.ram), short)}"
    return (
        f"{what}, where the stack pointer went to {pointer % 2**32:#010x}: check the length of "
        "any array on the stack, and for writes past one"
    )
