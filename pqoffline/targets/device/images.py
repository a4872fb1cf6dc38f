"""Firmware images: one scheme, with its options, for one board."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from pqoffline.building import CSRC, Includes
from pqoffline.schemes import Scheme
from pqoffline.targets.device import toolchains
from pqoffline.targets.device.boards import FIRMWARE, Board, load_board
from pqoffline.targets.device.families import MAX_MESSAGE_BYTES as MAX_MESSAGE_BYTES
from pqoffline.targets.device.families import Firmware, firmware_for
from pqoffline.targets.device.families import scheme_on as scheme_on
from pqoffline.targets.device.toolchains import DoesNotFit, Toolchain

_LOOP_FILES = ("main.c", "commands.c")
_PROVED = ("pqo_barrett_multiply_armv7m",)  # nothing calls it, and `prove` reads it


@dataclass(frozen=True)
class Image:
    board: Board
    firmware: Firmware
    toolchain: Toolchain
    elf: Path
    id: str  # a digest of the code, its layout and the tools that made it
    flash_bytes: int
    static_ram_bytes: int
    _core_sources: tuple[Path, ...] = field(repr=False)
    _core_objects: tuple[Path, ...] = field(repr=False)
    _scheme_objects: tuple[Path, ...] = field(repr=False)

    @property
    def scheme(self) -> Scheme:
        return self.firmware.scheme

    @property
    def compiler(self) -> str:
        return self.toolchain.version

    @property
    def flags(self) -> str:
        return " ".join(self.toolchain.flags)

    @property
    def identity(self) -> str:
        """What the firmware answers to a handshake."""
        return _identity(self.scheme, self.board, self.id)

    def code_bytes(self, operation: str, *, with_hash: bool = True) -> int:
        """The code and constants of a program that has this operation and nothing else."""
        return _sizes(self.link_alone(operation, with_hash=with_hash))[0]

    def link_alone(self, operation: str, *, with_hash: bool = True) -> Path:
        """Without the hash functions, it is the program of a chip that has them in hardware."""
        core = zip(self._core_sources, self._core_objects, strict=True)
        kept = [built for source, built in core if with_hash or not is_hash(source)]
        return toolchains.link(
            [*self._scheme_objects, *kept],
            self.toolchain,
            self.board,
            entry=self.firmware.entries.get(operation, f"run_{operation}"),
            is_whole=with_hash,
        )

    def core_static_bytes(self) -> int:
        """The variables of the C core, which every operation may need."""
        return _sizes(*self._core_objects)[1]


def build_image(
    board: Board | str | Path,
    scheme: Scheme | str,
    toolchain: str = "zig",
    *,
    streaming: bool = False,
) -> Image:
    """Build the firmware, or find it in the cache. Raises DoesNotFit, a DeviceError."""
    board = load_board(board)
    firmware = firmware_for(board, scheme, streaming=streaming, toolchain=toolchain)
    scheme = firmware.scheme
    tools = toolchains.find_toolchain(toolchain, board.core)

    for_board = board_defines(board)
    sources = _core_sources(board, firmware.families)
    core = toolchains.compile_objects(sources, tools, firmware.core_defines)
    # The command loop holds the key's state, so it is linked with each operation too.
    files = [FIRMWARE / name for name in (*firmware.files, *_LOOP_FILES)]
    own = toolchains.compile_objects(files, tools, {**firmware.core_defines, **firmware.defines})
    shared = [FIRMWARE / name for name in ("measure.c", "cycles.c", "fault.c", "frames.c")]
    own += toolchains.compile_objects(
        [*shared, *board.sources], tools, for_board, includes=[FIRMWARE / "boards"]
    )

    def link_as(identity: str) -> Path:
        defines = {"IMAGE_IDENTITY": f'"{identity}"'}
        stamp = toolchains.compile_objects([FIRMWARE / "identity.c"], tools, defines)
        return toolchains.link([*own, *core, *stamp], tools, board, keep=_PROVED)

    try:
        image_id = link_as("").stem
        elf = link_as(_identity(scheme, board, image_id))
        flash_bytes, ram_bytes = _sizes(elf)
        if (short := ram_bytes + firmware.stack_bytes - board.ram.size_bytes) > 0:
            raise DoesNotFit(f"it needs {short:,} more bytes of RAM, with its stack")
    except DoesNotFit as error:
        advice = "raise --ram or --flash" if board.emulated else "choose another scheme or board"
        raise DoesNotFit(f"{scheme} does not fit {board.name}: {error}; {advice}") from error
    return Image(
        board,
        firmware,
        tools,
        elf,
        image_id,
        flash_bytes,
        ram_bytes,
        sources,
        tuple(core),
        tuple(own),
    )


def _core_sources(board: Board, families: frozenset[str]) -> tuple[Path, ...]:
    """The core with only these families of schemes, and those whose headers they include."""
    sources = toolchains.core_sources(board.cpu.backend)
    own = [source for source in sources if _family(source) in families]
    needed = {None, *map(_family, Includes([CSRC, CSRC / "include"]).closure(*own))}
    return tuple(source for source in sources if _family(source) in needed)


def _family(path: Path) -> str | None:
    found = re.search(r".*/csrc/schemes/(\w+)/", path.as_posix())
    return found[1] if found else None


def is_hash(source: Path) -> bool:
    return source.parent.name == "hash" or source.stem.startswith(("keccak", "sha256"))


def _identity(scheme: Scheme, board: Board, image_id: str) -> str:
    return f"{scheme} for {board.name} (image {image_id})"


def board_defines(board: Board) -> dict[str, int | str]:
    return {
        "BOARD_CLOCK_HZ": board.clock_hz,
        "BOARD_BAUD": board.baud,
        f"BOARD_CORE_{board.core.upper()}": 1,
        **board.cpu.defines,
        **({"BOARD_EMULATED": 1} if board.emulated else {}),
        **board.defines,
    }


def _sizes(*files: Path) -> tuple[int, int]:
    """The bytes of flash and of RAM that ELF files take."""
    text, data, bss = section_bytes(*files)
    return text + data, data + bss


@cache  # a built file is named by its content
def section_bytes(*files: Path) -> tuple[int, int, int]:
    """The text, data and bss of ELF files, as `size` counts them. Constants are text."""
    from elftools.elf.constants import SH_FLAGS
    from elftools.elf.elffile import ELFFile

    totals = [0, 0, 0]
    for path in files:
        with path.open("rb") as file:
            for section in ELFFile(file).iter_sections():
                if section["sh_flags"] & SH_FLAGS.SHF_ALLOC:
                    is_written = bool(section["sh_flags"] & SH_FLAGS.SHF_WRITE)
                    totals[2 if section["sh_type"] == "SHT_NOBITS" else is_written] += section[
                        "sh_size"
                    ]
    return totals[0], totals[1], totals[2]
