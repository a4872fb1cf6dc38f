"""Firmware images: one scheme, with its options, for one board."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from pqoffline._core.falcon import private_key_bytes
from pqoffline._core.lazy_falcon import fixed_point_sigma
from pqoffline.device import toolchains
from pqoffline.device.boards import FIRMWARE, Board, load_board
from pqoffline.device.toolchains import DoesNotFit, Toolchain
from pqoffline.errors import InvalidOption
from pqoffline.schemes import Scheme, registry
from pqoffline.schemes.falcon import degree_of

MAX_MESSAGE_BYTES = 2048
MAX_BUDGET = (1 << 32) - 1
# By degree: RAM that must be left for the stack. A test checks that every operation stays within.
STACK_BYTES = {512: 8 * 1024, 1024: 12 * 1024}

# A scheme's name less its degree: the format of its signatures, and its files in firmware/schemes.
_FAMILIES = {
    "falcon": ("PQO_FALCON_COMPRESSED", "falcon.c", "falcon_verifier.c"),
    "falcon-padded": ("PQO_FALCON_PADDED", "falcon.c", "falcon_verifier.c"),
    "lazy-falcon": ("PQO_FALCON_LAZY", "lazy_falcon.c", "lazy_key.c", "falcon_verifier.c"),
    "oo-falcon": ("PQO_FALCON_LAZY", "oo_falcon.c", "lazy_key.c"),
}


@dataclass(frozen=True)
class Image:
    board: Board
    scheme: Scheme  # with the arithmetic that the image has
    toolchain: Toolchain
    elf: Path
    id: str  # a digest of the code, its layout and the tools that made it
    flash_bytes: int
    static_ram_bytes: int
    _core_objects: tuple[Path, ...] = field(repr=False)
    _scheme_objects: tuple[Path, ...] = field(repr=False)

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

    def code_bytes(self, operation: str) -> int:
        """The code and constants of a program that has this operation and nothing else."""
        objects = [*self._scheme_objects, *self._core_objects]
        alone = toolchains.link(objects, self.toolchain, self.board, entry=f"run_{operation}")
        return _sizes(alone)[0]

    def core_static_bytes(self) -> int:
        """The variables of the C core, which every operation may need."""
        return _sizes(*self._core_objects)[1]


def device_scheme_names() -> list[str]:
    """The schemes that have firmware."""
    return [name for name in registry.scheme_names() if name.rpartition("-")[0] in _FAMILIES]


def scheme_on(board: Board, scheme: Scheme | str) -> Scheme:
    """The scheme as the board runs it: Falcon's doubles are emulated where the core has none."""
    scheme = scheme if isinstance(scheme, Scheme) else registry.scheme(scheme)
    if scheme.name not in device_scheme_names():
        raise InvalidOption(
            f"{scheme.name} runs on the host only: {board.name} runs "
            f"{', '.join(device_scheme_names())}"
        )
    if scheme.options.get("budget", 0) > MAX_BUDGET:
        raise InvalidOption(f"a budget on a device is at most {MAX_BUDGET:,}")
    if board.core == "m7" or scheme.options["arithmetic"] != "native":
        return scheme
    if scheme.has_offline_phase:  # native is not its default, so the user asked for it
        raise InvalidOption(
            f"{board.name} has no native doubles: give {scheme.name} the arithmetic integer or "
            "emulated, or use a Cortex-M7"
        )
    return registry.scheme(scheme.name, **{**scheme.options, "arithmetic": "emulated"})


def max_tokens(scheme: Scheme) -> int:
    """How many signatures a device can have ready at once."""
    if not scheme.has_offline_phase:
        return 0
    is_large = degree_of(scheme.name) == 1024 and scheme.options["arithmetic"] != "integer"
    return min(int(scheme.options["budget"]), 2 if is_large else 4)


def build_image(board: Board | str | Path, scheme: Scheme | str, toolchain: str = "zig") -> Image:
    """Build the firmware, or find it in the cache. Raises DoesNotFit, a DeviceError."""
    board = load_board(board)
    scheme = scheme_on(board, scheme)
    tools = toolchains.find_toolchain(toolchain, board.core)
    degree = degree_of(scheme.name)
    _, *files = _FAMILIES[scheme.name.rpartition("-")[0]]

    sized = {"PQO_MAX_LOGN": degree.bit_length() - 1}
    for_scheme = sized | _scheme_defines(scheme, board)
    for_board = board_defines(board)
    core = toolchains.compile_objects(toolchains.core_sources(), tools, sized)
    own = toolchains.compile_objects([FIRMWARE / "schemes" / f for f in files], tools, for_scheme)
    # The command loop holds the key's state, so it is linked with each operation too.
    own += toolchains.compile_objects(
        [FIRMWARE / name for name in ("main.c", "commands.c", "measure.c")], tools, for_scheme
    )
    shared = [FIRMWARE / name for name in ("cycles.c", "fault.c", "frames.c")]
    own += toolchains.compile_objects(
        [*shared, *board.sources], tools, for_board, includes=[FIRMWARE / "boards"]
    )

    def link_as(identity: str) -> Path:
        defines = {"IMAGE_IDENTITY": f'"{identity}"'}
        stamp = toolchains.compile_objects([FIRMWARE / "identity.c"], tools, defines)
        return toolchains.link([*own, *core, *stamp], tools, board)

    try:
        image_id = link_as("").stem
        elf = link_as(_identity(scheme, board, image_id))
        flash_bytes, ram_bytes = _sizes(elf)
        if (short := ram_bytes + STACK_BYTES[degree] - board.ram.size_bytes) > 0:
            raise DoesNotFit(f"it needs {short:,} more bytes of RAM, with its stack")
    except DoesNotFit as error:
        raise DoesNotFit(
            f"{scheme} does not fit {board.name}: {error}; choose another scheme or board"
        ) from error
    return Image(
        board, scheme, tools, elf, image_id, flash_bytes, ram_bytes, tuple(core), tuple(own)
    )


def _identity(scheme: Scheme, board: Board, image_id: str) -> str:
    return f"{scheme} for {board.name} (image {image_id})"


def _scheme_defines(scheme: Scheme, board: Board) -> dict[str, int | str]:
    arithmetic = scheme.options["arithmetic"]
    is_native = board.core == "m7" and arithmetic != "emulated"
    beside_message = max(
        private_key_bytes(degree_of(scheme.name).bit_length() - 1),
        scheme.public_key_bytes + 2 + scheme.max_signature_bytes,
    )
    defines: dict[str, int | str] = {
        "PUBLIC_KEY_BYTES": scheme.public_key_bytes,
        "MAX_SIGNATURE_BYTES": scheme.max_signature_bytes,
        "MAX_INPUT_BYTES": beside_message + MAX_MESSAGE_BYTES,
        "VARIANT": _FAMILIES[scheme.name.rpartition("-")[0]][0],
        "REALS": f"pqo_arithmetic_{'native' if is_native else 'emulated'}",
    }
    if scheme.has_offline_phase:
        defines |= {
            "BUDGET": f"{scheme.options['budget']}u",
            "SIGMA": fixed_point_sigma(scheme.options["sigma"]),
            "MAX_TOKENS": max_tokens(scheme),
            "ROUND_OFF_BY_FFT": int(arithmetic != "integer"),
        }
    return defines


def board_defines(board: Board) -> dict[str, int | str]:
    return {
        "BOARD_CLOCK_HZ": board.clock_hz,
        "BOARD_BAUD": board.baud,
        f"BOARD_CORE_{board.core.upper()}": 1,
        **({"BOARD_EMULATED": 1} if board.emulated else {}),
        **board.defines,
    }


@cache  # a built file is named by its content
def _sizes(*files: Path) -> tuple[int, int]:
    """The bytes of flash and of RAM that the sections of ELF files take."""
    from elftools.elf.constants import SH_FLAGS
    from elftools.elf.elffile import ELFFile

    flash_bytes = ram_bytes = 0
    for path in files:
        with path.open("rb") as file:
            for section in ELFFile(file).iter_sections():
                if section["sh_flags"] & SH_FLAGS.SHF_ALLOC:
                    flash_bytes += section["sh_size"] * (section["sh_type"] != "SHT_NOBITS")
                    ram_bytes += section["sh_size"] * bool(section["sh_flags"] & SH_FLAGS.SHF_WRITE)
    return flash_bytes, ram_bytes
