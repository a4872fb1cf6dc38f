"""What follows from a block's code and alignment alone. Images for one kind of chip share it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from pqoffline._core.meter import Price
from pqoffline.targets.device.boards import Board
from pqoffline.targets.device.emulator import alignment, hard_faults, pricing
from pqoffline.targets.device.emulator.decoding import Decoder
from pqoffline.targets.device.emulator.stack import StackUse, stack_use

_KEPT_BLOCKS = 1 << 16


class Block(NamedTuple):
    """Every address in it counts from the word in which the block starts."""

    offsets: tuple[int, ...]  # of its instructions
    is_doubtful: bool  # whether the core may refuse one of them
    price: Price
    stack: StackUse
    demands: tuple[dict[int, alignment.Demand], dict[int, alignment.Demand]]  # on entry and exit


@dataclass(frozen=True)
class _Kind:
    facts: tuple[object, ...]  # all that `_analyse` reads of the board
    board: Board = field(compare=False)
    decoder: Decoder = field(compare=False)


def analyser(board: Board, decoder: Decoder) -> Callable[[int, bytes, int], Block]:
    """It takes an address, the code, and how many instructions an earlier `it` may govern."""
    facts = repr(board.cpu), board.fast_ram_end == board.ram.origin, board.has_two_banks
    kind = _Kind(facts, board, decoder)
    return lambda address, code, conditional: _analyse(kind, address % 4, code, conditional)


def word_of(address: int) -> int:
    return address & ~3


@lru_cache(_KEPT_BLOCKS)
def _analyse(kind: _Kind, offset: int, code: bytes, conditional: int) -> Block:
    block = tuple(kind.decoder.decode(code, offset))
    core = kind.board.cpu
    is_checked = core.architecture == "armv6m"  # there unicorn checks every access
    demands = ({}, {}) if is_checked else alignment.demands(block, conditional)
    is_doubtful = any(hard_faults.may_not_exist(each, core) for each in block)
    offsets = tuple(each.address for each in block)
    return Block(offsets, is_doubtful, pricing.price(block, kind.board), stack_use(block), demands)
