"""Cross-compiling and linking for Cortex-M cores."""

import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from pqoffline.building import BuildFailed, build_with, cached, compile_all, run_tool
from pqoffline.building import digest as digest
from pqoffline.errors import DeviceError, InvalidOption
from pqoffline.installing import program_advice
from pqoffline.targets.device import require_extra
from pqoffline.targets.device.boards import CSRC, FIRMWARE, Board, load_board
from pqoffline.targets.device.cores import core_named

TOOLCHAINS = ("zig", "gcc")
RUNTIME = FIRMWARE / "runtime"

# A fused multiply-add would change signatures. Without errno, sqrt is one instruction.
_CODE_FLAGS = (
    "-O2",
    "-fomit-frame-pointer",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-ffunction-sections",
    "-fdata-sections",
)
_C_FLAGS = ("-std=c11", "-Wall", "-Wextra", "-Wshadow", "-Wconversion")


class DoesNotFit(DeviceError):
    """A program needs more flash or RAM than a board has."""


@dataclass(frozen=True)
class Toolchain:
    """A compiler and a linker, set up for one core."""

    name: str
    version: str
    flags: tuple[str, ...]
    compiler: tuple[str, ...]
    linker: tuple[str, ...]
    libraries: tuple[str, ...] = ()
    has_c_library: bool = False  # among `libraries`, where it replaces the firmware's run-time one


@cache
def find_toolchain(name: str, core: str) -> Toolchain:
    if name not in TOOLCHAINS:
        raise InvalidOption(f"unknown toolchain {name!r}: choose from {', '.join(TOOLCHAINS)}")
    require_extra()
    if name == "zig":
        zig = str(files("ziglang") / "zig")
        clang = run_tool([zig, "clang", "--version"]).splitlines()[0].partition(" (")[0]
        # Freestanding code is compiled without built-ins, which would make every memcpy a call.
        flags = (
            *core_named(core).zig_flags,
            *_CODE_FLAGS,
            "-fbuiltin",
            "-fno-stack-protector",
            "-g0",
        )
        version = f"zig {run_tool([zig, 'version']).strip()} ({clang})"
        # Linking through `zig cc` would first spend half a minute on a run-time library.
        return Toolchain(name, version, flags, (zig, "cc"), (zig, "ld.lld"))
    gcc = shutil.which("arm-none-eabi-gcc")
    if gcc is None:
        raise DeviceError(
            f"arm-none-eabi-gcc is not on the PATH: {program_advice('arm-none-eabi-gcc')}, "
            "or use the toolchain zig"
        )
    cpu = core_named(core).gcc_flags
    version = run_tool([gcc, "--version"]).splitlines()[0]
    flags = (*cpu, *_CODE_FLAGS, "-ffreestanding", "-fbuiltin")
    return Toolchain(name, version, flags, (gcc,), (gcc, *cpu, "-nostdlib"), ("-lgcc",))


_NOT_PORTABLE = ("arch", "ffi", "tls")
_DEFAULT_DEGREE = CSRC / "include" / "pqoffline" / "core.h"  # defines PQO_MAX_N, and never uses it


def core_sources(backend: str = "armv7m") -> list[Path]:
    """The C core as firmware builds it, with the kernels of a core's back end."""
    folders = [folder for folder in CSRC.iterdir() if folder.name not in _NOT_PORTABLE]
    portable = [path for folder in folders for path in folder.rglob("*.c")]
    portable.remove(CSRC / "schemes" / "list.c")  # it would link every scheme
    return sorted([*portable, *CSRC.glob(f"arch/{backend}/*.[cS]")])


def compile_program(
    sources: Iterable[Path],
    core: str,
    toolchain: str = "zig",
    *,
    defines: Mapping[str, int | str] | None = None,
    includes: Sequence[Path] = (),
    flags: Sequence[str] = (),
    keep: Sequence[str] | None = None,
    startup: bool = True,
    ram: int | str | None = None,
    flash: int | str | None = None,
) -> Path:
    """An ELF file of C and assembly sources, for the emulated chip with that core and memory.

    With `keep`, all that neither those symbols nor main can reach is dropped. Without `startup`,
    the sources define `reset` and the section .vectors. There is no library but <string.h>.
    """
    tools = find_toolchain(toolchain, core)
    objects = compile_objects(sources, tools, defines, includes, flags)
    return link(
        objects, tools, load_board(core).with_memory(ram, flash), keep=keep, startup=startup
    )


def compile_objects(
    sources: Iterable[Path],
    tools: Toolchain,
    defines: Mapping[str, int | str] | None = None,
    includes: Sequence[Path] = (),
    flags: Sequence[str] = (),
) -> list[Path]:
    folders = [*includes, CSRC, CSRC / "include", FIRMWARE, RUNTIME]
    macros = [f"-D{name}={value}" for name, value in (defines or {}).items()]

    def options_of(source: Path) -> list[str]:
        return [*tools.flags, *(_C_FLAGS if source.suffix == ".c" else ()), *macros, *flags]

    return compile_all(sources, tools.compiler, tools.version, options_of, folders, needed=_needed)


def _needed(options: Sequence[str], inputs: Mapping[Path, bytes]) -> Sequence[str]:
    """Half of the core is the same at any degree, so images of every degree share those objects."""
    others = [option for option in options if not option.startswith("-DPQO_MAX_LOGN=")]
    texts = [text for path, text in inputs.items() if path != _DEFAULT_DEGREE]
    is_sized = any(b"PQO_MAX_" in text for text in (*texts, *map(str.encode, others)))
    return options if is_sized else others


def runtime_objects(tools: Toolchain, board: Board, *, startup: bool = True) -> list[Path]:
    own = RUNTIME / board.cpu.architecture
    helpers = [] if tools.has_c_library else [*(own if own.is_dir() else RUNTIME).glob("*.S")]
    return compile_objects(sorted([*helpers, *[RUNTIME / "startup.c"] * startup]), tools)


def link(
    objects: Sequence[Path],
    tools: Toolchain,
    board: Board,
    *,
    keep: Sequence[str] | None = (),
    startup: bool = True,
    entry: str = "reset",
    is_whole: bool = True,
) -> Path:
    """Link for the board's memory. Any other entry makes a program that is only to be weighed."""
    startup = startup and entry == "reset"
    objects = [*objects, *runtime_objects(tools, board, startup=startup)]
    script = "\n".join(
        [
            "MEMORY {",
            f"    FLASH (rx) : ORIGIN = {board.flash.origin}, LENGTH = {board.flash.size_bytes}",
            f"    RAM (rw) : ORIGIN = {board.ram.origin}, LENGTH = {board.ram.size_bytes}",
            "}",
            *(f"EXTERN({name})" for name in keep or ()),
            f"ENTRY({entry})",
            (RUNTIME / "sections.ld").read_text(encoding="utf-8-sig"),
        ]
    )
    # A small page keeps the ELF headers out of the segments, which flashers write whole.
    options = ["-zmax-page-size=8", "-znoexecstack", *([] if keep is None else ["--gc-sections"])]
    options += [] if is_whole else ["--unresolved-symbols=ignore-all"]
    if tools.name == "gcc":
        options = [f"-Wl,{option}" for option in options]

    def build(output: Path) -> None:
        script_file = output.with_suffix(".ld")
        script_file.write_text(script, encoding="utf-8")
        try:
            build_with(
                [*tools.linker, *options, "-T", script_file, *objects, *tools.libraries], output
            )
        except BuildFailed as error:
            if over := re.search(r"region .(FLASH|RAM).:? overflowed by (\d+)", error.output):
                short = f"it needs at least {int(over[2]):,} more bytes of {over[1]}"
                raise DoesNotFit(short) from None
            raise

    inputs = [*(path.name for path in objects), *tools.libraries]
    key = digest(tools.version, *tools.flags, *options, script, *inputs)
    return cached(f"{key}.elf", build)
