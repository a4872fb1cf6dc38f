"""A Cortex-M core with flash and RAM: unicorn, with the cycle model and a chip's refusals."""

import ctypes
import mmap
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import unicorn
from unicorn import arm_const
from unicorn.unicorn_py3.unicorn import uclib

from pqoffline._core.meter import Meter, State
from pqoffline.errors import DeviceError
from pqoffline.targets.device.boards import Board
from pqoffline.targets.device.emulator import alignment, blocks, hard_faults
from pqoffline.targets.device.emulator.decoding import LR, PC, SP, Decoder, Instruction
from pqoffline.targets.device.emulator.hard_faults import ERRORS, EXCEPTIONS, Cause, Fault
from pqoffline.targets.device.emulator.memory import Memory, pages
from pqoffline.targets.device.emulator.program import Program
from pqoffline.targets.device.emulator.stack import StackUse

REGISTER_IDS = [getattr(arm_const, f"UC_ARM_REG_R{index}") for index in range(16)]
_FPU_IDS = [
    arm_const.UC_ARM_REG_FPSCR,
    *range(arm_const.UC_ARM_REG_S0, arm_const.UC_ARM_REG_S31 + 1),
]
THUMB_STATE = 1 << 24  # in xPSR


class Retranslate(Exception):
    """The block that was about to run has got a hook, as has the rest of `code`."""

    def __init__(self, code: range | None = None) -> None:
        self.code = code


class Cost(NamedTuple):
    """A function's own share of a profile, without the functions that it calls."""

    cycles: int | None  # modelled; None on the m7
    instructions: int


class Processor:
    """`tick` is called during a run whenever the meter's `tick_after` has run out.

    `buffers` are pages above RAM that the caller will map as plain memory.
    """

    def __init__(
        self,
        elf: str | os.PathLike[str],
        board: Board,
        tick: Callable[[], None],
        buffers: Sequence[range] = (),
    ) -> None:
        self._board, self.core = board, board.cpu
        self.memory = memory = Memory.of(board)
        self.modelled = self.core.cycle_model is not None
        self.program = Program(elf)
        self.stack_top: int | None = None  # where the stack starts, if not at the end of RAM
        self.fpu_is_on: Callable[[], bool] = lambda: True
        self._decoder = Decoder(fpv5=(self.core.fpu or "").startswith("fpv5"))
        self._demands: dict[int, tuple[dict[int, alignment.Demand], ...]] = {}
        self.addresses: dict[int, tuple[int, ...]] = {}  # of the instructions in each block
        self._analyse = blocks.analyser(board, self._decoder)
        self._hooked: set[int] = set()
        self._refused: tuple[int, int] | None = None  # the instruction, and its address of data
        self._profiled: dict[int, tuple[int, int]] = {}

        # UC_MODE_MCLASS would replace the model with a Cortex-M33.
        self.engine = engine = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        engine.ctl_set_cpu_model(getattr(arm_const, self.core.unicorn_model))
        # With an empty list of exits, unicorn ignores the address to stop at. Otherwise it would
        # look that up in the TLB at each start, and so for each byte that the UART receives.
        engine.ctl_exits_enabled(True)
        engine.mem_map(*pages(memory.flash), unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        ram_start, ram_bytes = pages(memory.ram)
        # The pages of RAM are ours, so that the meter can read the end of a heap there.
        self.ram = engine.ram = mmap.mmap(-1, ram_bytes, mmap.MAP_PRIVATE)
        on_host = ctypes.addressof(ctypes.c_char.from_buffer(self.ram))
        self._ram_to_host = on_host - ram_start

        self.meter = Meter(
            memory.flash.start,
            len(memory.flash),
            price=self._price,
            tick=tick,
            emu_stop=address_of(uclib.uc_emu_stop),
            reg_read=address_of(uclib.uc_reg_read),
            register_ids=REGISTER_IDS[:PC],
        )
        self._map_ram(range(ram_start, ram_start + ram_bytes))
        for segment in self.program.segments:
            self.load(segment.load_address, segment.content)
        self.add_block_hook(self.meter.hook_address, self.meter.data_address)
        engine.hook_add(unicorn.UC_HOOK_INTR, self._on_exception)
        self._hook_refusals_outside([range(ram_start, ram_start + ram_bytes), *buffers])

    def _hook_refusals_outside(self, quick: Sequence[range]) -> None:
        """Watch for refused accesses, and keep the stores to `quick` off unicorn's slow path.

        Unicorn keeps a page there while any memory hook covers it, or its TLB entry allows
        execution, as the core's default memory map does for RAM.
        """
        engine, first = self.engine, 0

        def fill(engine: unicorn.Uc, address: int, kind: int, entry: Any, data: None) -> bool:
            if kind != unicorn.UC_MEM_FETCH:
                # Unicorn has just restored the state of any IT block around this access. It expects
                # none while a block runs, and would apply this one to the next block too.
                engine.reg_write(arm_const.UC_ARM_REG_EPSR, THUMB_STATE)
            is_data = kind != unicorn.UC_MEM_FETCH and any(address in part for part in quick)
            entry.paddr = address
            entry.perms = unicorn.UC_PROT_ALL & ~(unicorn.UC_PROT_EXEC if is_data else 0)
            return True

        engine.ctl_set_tlb_mode(unicorn.UC_TLB_VIRTUAL)
        engine.hook_add(unicorn.UC_HOOK_TLB_FILL, fill)
        for part in [*quick, range(2**32, 2**32)]:
            engine.hook_add(
                unicorn.UC_HOOK_MEM_INVALID, self._on_refusal, None, first, part.start - 1
            )
            first = part.stop

    def _map_ram(self, ram: range) -> None:
        """A slow bank beside a fast one is mapped as a peripheral, so that its reads are seen."""
        split = self._board.fast_ram_end if self._board.has_two_banks else ram.stop
        access = unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE
        self.engine.mem_map_ptr(ram.start, split - ram.start, access, ram.start + self._ram_to_host)
        if split < ram.stop:
            read, write = self.meter.serve_bank(split + self._ram_to_host)
            data = self.meter.data_address
            self.map_peripheral(range(split, ram.stop), (read, data), (write, data))

    def map_peripheral(self, place: range, read: tuple[int, int], write: tuple[int, int]) -> None:
        """Serve some pages with two C functions, each given by its address and that of its data."""
        pointers = map(ctypes.c_void_p, (*read, *write))
        if status := uclib.uc_mmio_map(self.engine._uch, place.start, len(place), *pointers):
            raise unicorn.UcError(status)

    def add_block_hook(self, function: int, data: int) -> None:
        """Call a C function, after any added before, at the start of each block."""
        self._add_hook(unicorn.UC_HOOK_BLOCK, function, data, 1, 0)

    def add_code_hook(self, function: int, data: int, first: int, last: int) -> None:
        """Call a C function before each instruction from `first` to `last`, if none has run yet."""
        self._add_hook(unicorn.UC_HOOK_CODE, function, data, first, last)

    def _add_hook(self, kind: int, function: int, data: int, first: int, last: int) -> None:
        # The binding takes only Python hooks, hence its private handle and the pinned version.
        # No hook sees valid accesses, on purpose: one corrupts the state of IT blocks.
        status = uclib.uc_hook_add(
            self.engine._uch,
            ctypes.byref(ctypes.c_size_t()),
            kind,
            ctypes.c_void_p(function),
            ctypes.c_void_p(data),
            ctypes.c_uint64(first),
            ctypes.c_uint64(last),
        )
        if status != unicorn.UC_ERR_OK:
            raise unicorn.UcError(status)

    def load(self, address: int, content: bytes) -> None:
        """Put a part of the program in memory."""
        if not self.memory.holds(address, len(content)):
            raise DeviceError(
                f"{self.program.path} has {len(content)} bytes at {address:#010x}, "
                f"which do not fit: link it for {self.memory}, or give the chip more"
            )
        self.engine.mem_write(address, content)

    def watch_stack(self, floor: int | None) -> None:
        """From now on, a stack pointer below `floor` is a Fault. None turns that off.

        If the program has the variable `heap_end`, the stack may not pass that either.
        """
        ram, heap_end = self.memory.ram, self.program.symbols.get("heap_end", -1)
        has_heap = "free_start" in self.program.symbols and heap_end in ram and heap_end % 4 == 0
        self.meter.watch_stack(
            range(0) if floor is None else range(floor, ram.stop),
            heap_end + self._ram_to_host if has_heap else 0,
        )

    @property
    def blocks(self) -> Iterable[int]:
        """The address of each block that has run."""
        return list(self._demands)

    def registers(self) -> tuple[int, ...]:
        """All that a program computes with, but pc."""
        ids = [*REGISTER_IDS[:PC], arm_const.UC_ARM_REG_XPSR, *(_FPU_IDS if self.core.fpu else ())]
        return tuple(self.engine.reg_read_batch(ids))

    def instruction_at(self, address: int) -> Instruction | None:
        """None outside flash."""
        if not (address in self.memory.flash and address + 3 in self.memory.flash):
            return None
        return next(self._decoder.decode(bytes(self.engine.mem_read(address, 4)), address))

    def has_condition(self, branch: Instruction) -> bool:
        """Whether a `b` has a condition of its own."""
        code = self.engine.mem_read(branch.address, branch.size)
        return code[1] >> 4 == 0xD if branch.size == 2 else not code[3] & 0x10

    def forget_code(self) -> None:
        """Drop the translations and the prices, after a change to flash."""
        self.engine.ctl_flush_tb()
        self.addresses.clear()
        for address in self._demands:
            self.meter.forget_block(address)

    def get(self, register: int) -> int:
        return int(self.engine.reg_read(REGISTER_IDS[register]))

    def set(self, register: int, value: int) -> None:
        self.engine.reg_write(REGISTER_IDS[register], value)

    def run(self, address: int) -> int:
        """Run until `wfi` or until control leaves flash for mapped code; return where it got to."""
        while True:
            try:
                return self._run(address)
            except Retranslate as hooked:
                address = self.meter.stop_address
                if hooked.code is None:
                    self.engine.ctl_flush_tb()
                else:
                    self.engine.ctl_remove_cache(hooked.code.start, hooked.code.stop)
                self.meter.forget_last_block()

    def _run(self, address: int) -> int:
        self._refused = None
        try:
            self.engine.emu_start(address | 1, 0)
        except unicorn.UcError as error:
            self._check_meter()
            raise self._explain(error) from None
        except BaseException:
            self.meter.finish()
            raise
        self._check_meter()
        return self.get(PC)

    def _check_meter(self) -> None:
        state = self.meter.finish()
        if state is State.OVERFLOWED:
            raise self._overflow(self.meter.stop_address, self.meter.stop_stack)
        if state in (State.UNALIGNED_ON_ENTRY, State.UNALIGNED_ON_EXIT):
            demands = self._demands[self.meter.stop_address][state is State.UNALIGNED_ON_EXIT]
            culprit = demands[self.meter.stop_register].instruction
            address = blocks.word_of(self.meter.stop_address) + culprit.address
            raise Fault(Cause.UNALIGNED, address, f"an unaligned `{culprit}`")

    def _explain(self, error: unicorn.UcError) -> Exception:
        if error.errno not in ERRORS:
            return DeviceError(f"unicorn failed at {self.locate(self.get(PC))}: {error}")
        return self._fault(*ERRORS[error.errno])

    def _on_refusal(self, engine: unicorn.Uc, kind: int, address: int, *rest: object) -> bool:
        # In an IT block unicorn runs on for a while, so the first refusal is the one to keep.
        self._refused = self._refused or (self.get(PC), address)
        return False

    def _check_stack(self, engine: unicorn.Uc, address: int, *rest: object) -> None:
        stack = self.meter.stack
        if stack and not stack.start <= self.get(SP) <= stack.stop:
            raise self._overflow(address, self.get(SP))

    def _on_exception(self, engine: unicorn.Uc, number: int, data: None) -> None:
        raise self._fault(*EXCEPTIONS.get(number, ERRORS[unicorn.UC_ERR_INSN_INVALID]))

    def _overflow(self, address: int, pointer: int) -> Fault:
        stack, place = self.meter.stack, self.locate(address)
        top = stack.stop if self.stack_top is None else self.stack_top
        what = hard_faults.overflow(stack.start, top, pointer, place, self.program, self.memory)
        return Fault(Cause.STACKING, address, what)

    def _fault(self, cause: Cause, what: str) -> Fault:
        # Unicorn calls any instruction undefined once a jump has left the Thumb state.
        if cause is Cause.UNDEFINED and not self._in_thumb_state():
            cause, what = Cause.STATE, "a jump to an even address"
        address, stack = self.get(PC), self.meter.stack
        if stack and self.get(SP) < stack.start:
            return self._overflow(address, self.get(SP))
        if cause is not Cause.DATA or self._refused is None:
            return Fault(cause, address, what)
        return hard_faults.refused_access(what, *self._refused)

    def describe(self, fault: Fault) -> str:
        """What the program did, without the subject. Call it before the core goes on."""
        if fault.cause is Cause.STACKING:
            return str(fault)
        place, flash = self.locate(fault.address), self.memory.flash
        if fault.address not in flash and self.meter.stop_address in flash:
            place += f", coming from {self.program.function_at(self.meter.stop_address)}"
        elif (
            (call := self.instruction_at((self.get(LR) & ~1) - 4))
            and call.name == "bl"
            # A function that has called another has lost its lr.
            and int(call.operands.lstrip("#"), 0) == self.program.start_of(fault.address)
        ):
            place += f", called from {self.program.function_at(call.address)}"
        return f"faulted at {place}: {fault}"

    def _in_thumb_state(self) -> bool:
        return bool(self.engine.reg_read(arm_const.UC_ARM_REG_XPSR) & THUMB_STATE)

    def _price(self, address: int, size: int) -> None:
        code = bytes(self.engine.mem_read(address, size))
        block, word = (
            self._analyse(address, code, self.conditional_at(address)),
            blocks.word_of(address),
        )
        if block.is_doubtful:
            for instruction in self._decoder.decode(code, address):
                hard_faults.check_exists(instruction, self.core, self.fpu_is_on)
        self._follow_stack(address, block.stack)
        self.addresses[address] = tuple([word + offset for offset in block.offsets])
        self._demands[address] = on_entry, on_exit = block.demands
        self.meter.set_block(
            address,
            size,
            price=block.price,
            instructions=len(block.offsets),
            on_entry={register: demand.residue for register, demand in on_entry.items()},
            on_exit={register: demand.residue for register, demand in on_exit.items()},
        )

    def _follow_stack(self, address: int, use: StackUse) -> None:
        self.meter.set_stack_use(address, use.depth, sets_pointer=bool(use.after_sets))
        # A block that sets the pointer and sets it back can only be checked from inside.
        unseen = {blocks.word_of(address) + offset for offset in use.after_sets[:-1]} - self._hooked
        if unseen and not self.conditional_at(address):  # unicorn cannot stop in an IT block
            for inside in unseen:
                self.engine.hook_add(unicorn.UC_HOOK_CODE, self._check_stack, None, inside, inside)
            self._hooked |= unseen
            raise Retranslate

    def conditional_at(self, address: int) -> int:
        """At most how many instructions of a block belong to an `it` in the block before."""
        start = max(address - 14, self.memory.flash.start)
        before = self.engine.mem_read(start, address - start)
        halfwords = zip(before[::2], before[1::2], strict=True)
        return 4 if any(high == 0xBF and low & 15 for low, high in halfwords) else 0

    def locate(self, address: int) -> str:
        inside = f" in {self.program.function_at(address)}" if address in self.memory.flash else ""
        return f"{address:#010x}{inside}"

    def profile(self, *, reset: bool) -> dict[str, Cost]:
        totals: dict[str, tuple[int, int]] = {}
        for address in list(self._demands):
            cycles, instructions = spent = self.meter.spent(address)
            old_cycles, old_instructions = self._profiled.get(address, (0, 0))
            if reset:
                self._profiled[address] = spent
            if instructions > old_instructions:
                name = self.program.function_at(address)
                sums = totals.get(name, (0, 0))
                totals[name] = (
                    sums[0] + cycles - old_cycles,
                    sums[1] + instructions - old_instructions,
                )
        ranked = sorted(totals.items(), key=lambda item: item[1], reverse=True)
        return {
            name: Cost(cycles if self.modelled else None, instructions)
            for name, (cycles, instructions) in ranked
        }


def address_of(function: "ctypes._NamedFuncPointer") -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0
