"""The sensor of firmware/examples: building it without CMake, and reading its replies."""

import struct
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pqoffline._core.descriptor import descriptors, find, in_profile
from pqoffline.schemes import Scheme
from pqoffline.targets.device import toolchains
from pqoffline.targets.device.boards import CSRC, FIRMWARE, load_board
from pqoffline.targets.device.families import firmware_for, sizing_defines

SOURCE = FIRMWARE / "examples" / "sensor"
NO_STORE, STORE_FULL, BUDGET_SPENT = -32, -34, -35
SEED_BYTES = READING_BYTES = 32

_HEAD = struct.Struct("<iII")
_PARTS = {"oo-falcon": ("falcon", "lazy_falcon"), "oo-winternitz": ("falcon", "winternitz")}


def build(
    name: str,
    core: str = "m4",
    options: Mapping[str, int | str] | None = None,
    replaced: Mapping[Path, Path] | None = None,
) -> Path:
    """The sensor's ELF file for an emulated core. It shares the benchmarks' cached objects.

    `name` is as pqo_scheme_find takes it, and `options` are those that C fixes when it is
    compiled, such as {"w": 2}. `replaced` maps sources of the C core to files that stand in for
    them. Raises BuildFailed or DoesNotFit.
    """
    board, tools, row = load_board(core), toolchains.find_toolchain("zig", core), find(name)
    sizes = sizing_defines([row])
    kept = next((v for k, v in _PARTS.items() if name.startswith(k)), ())
    unused = {each.family for each in descriptors()} - {row.family, *kept}
    listed: dict[str, int | str] = {f"PQO_WITHOUT_{x.upper()}": 1 for x in sorted(unused)}
    listed |= {f"PQO_OPTION_{option.upper()}": value for option, value in (options or {}).items()}
    library = [(replaced or {}).get(x, x) for x in toolchains.core_sources(board.cpu.backend)]
    parts: list[tuple[list[Path], dict[str, int | str]]] = [
        (library, {}),
        ([CSRC / "schemes" / "list.c"], listed),
        ([SOURCE / "board_emulator.c", *board.sources], {}),
        ([SOURCE / "sensor.c"], {"SENSOR_SCHEME": f'"{name}"'}),
    ]
    objects = [
        built
        for files, own in parts
        for built in toolchains.compile_objects(files, tools, {**sizes, **own})
    ]
    return toolchains.link(objects, tools, board)


def build_for(scheme: Scheme, core: str) -> Path:
    """With a scheme's options, as the benchmarks' firmware has them. Raises UnknownScheme too."""
    row = in_profile(find(scheme.name), scheme.options.get("profile"))
    defines, prefix = firmware_for(load_board(core), scheme).defines, "PQO_OPTION_"
    options = {k.removeprefix(prefix): v for k, v in defines.items() if k.startswith(prefix)}
    return build(row.name if ":profile=" in row.name else scheme.name, core, options)


class Reply(NamedTuple):
    result: int
    tokens: int
    position: int
    payload: bytes  # short of `result` bytes if the power failed on the way


def replies(output: bytes) -> list[Reply]:
    """The first is that of recovery, and then each command has one."""
    found = []
    while len(output) >= _HEAD.size:
        result, tokens, position = _HEAD.unpack_from(output)
        end = _HEAD.size + max(result, 0)
        found.append(Reply(result, tokens, position, output[_HEAD.size : end]))
        output = output[end:]
    return found
