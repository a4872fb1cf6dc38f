"""Every global function in assembly gives back r4 to r11, sp and, on the M4, s16 to s31.

`Machine.call` makes the check. These tests see that no function escapes it."""

import re

import pytest
from elftools.elf.elffile import ELFFile

import pqoffline as pq
from pqoffline.targets.device.emulator import Machine
from pqoffline.targets.device.toolchains import (
    RUNTIME,
    compile_objects,
    core_sources,
    find_toolchain,
)
from tests.core.test_armv7m import A, B, program
from tests.targets.assembly import assemble

WORKSPACE, ZEROS = B + 0x4000, A - 0x100
RINGS = [f"pqo_ring32_{name}" for name in ("mldsa", "glp1", "glp2")]
# Copying and filling save registers only on their paths for long, aligned blocks.
PLACES = [(A + offset, length) for offset in (0, 1) for length in (0, 3, 40, 203)]
# A pattern of names, and arguments that take each of their paths.
CALLS = {
    "pqo_keccak_permute_armv7m": [(A,)],
    "pqo_keccak_squeeze_blocks_armv7m": [(A, rate, 0, 0) for rate in (136, 168)],
    "pqo_sha256_compress_armv7m": [(A, B), (A, B + 1)],
    "pqo_chacha20_fill_armv7m": [(A, B)],
    "pqo_barrett_multiply_armv7m": [(1, 2, 3, 8380417)],
    r"pqo_ntt_(forward|inverse)_\d+": [(A, B + 0x2000, 12289, groups) for groups in (64, 128)],
    "pqo_ring32_(compact_)?(forward|join_layers|scale)_armv7m": [(A, r, 1, 512) for r in RINGS],
    "pqo_mldsa_(decompose|make_hints)_armv7m": [(A, B, WORKSPACE, 95232)],
    "pqo_mldsa_add_lane_armv7m": [(A, B, ZEROS, 1)],
    "pqo_mldsa_take_residues_armv7m": [(A, filled, B) for filled in (0, 254)],
    r"pqo_windows_(set|add)\d_armv7m": [(A, 64, B, ZEROS)],
    r"pqo_\w+_product_armv7m": [(A, 2, RINGS[0])],
    "pqo_montgomery_(forward|inverse)_armv7m": [(A, RINGS[0])],
    "pqo_nussbaumer_armv7m": [(A, A, B, WORKSPACE, 0xFFFF)],
    "__aeabi_d2lz": [(0, 0x4000_0000)],
    "(__aeabi_)?mem(cpy|move|cmp)[48]?": [(at, of, n) for at, n in PLACES for of in (B, A - 4)],
    "memset": [(at, 1, length) for at, length in PLACES],
    "__aeabi_mem(set|clr)[48]?": [(at, length, 1) for at, length in PLACES],
}
DSP_CALLS = {
    "pqo_ring32_dot_armv7m": [(A, A, B, count, RINGS[0]) for count in (1, 2, 4, 5)],
    "pqo_fixed_(butterflies|split|push|join)_armv7m": [(A, 2, k, B, 1) for k in (1, 2, 3)],
}


def global_code(path):
    """Labels count too, since a function may lack its `.type`."""
    with path.open("rb") as file:
        elf = ELFFile(file)
        return [
            symbol.name
            for symbol in elf.get_section_by_name(".symtab").iter_symbols()
            if symbol["st_info"]["bind"] != "STB_LOCAL"
            and symbol["st_info"]["type"] != "STT_OBJECT"
            and isinstance(symbol["st_shndx"], int)
            and elf.get_section(symbol["st_shndx"]).name.startswith(".text")
        ]


@pytest.mark.parametrize("core", ["m3", "m4"])
def test_every_function_in_assembly(core, toolchain):
    machine = Machine(program(core, toolchain), core)
    sources = [source for source in (*core_sources(), *RUNTIME.iterdir()) if source.suffix == ".S"]
    objects = compile_objects(sources, find_toolchain(toolchain, core), {"PQO_MAX_LOGN": 10})
    used, calls = set(), CALLS | DSP_CALLS if core == "m4" else CALLS
    for name in (name for path in objects for name in global_code(path)):
        pattern = next((pattern for pattern in calls if re.fullmatch(pattern, name)), None)
        assert pattern, f"{name} is new: add its arguments to CALLS"
        used.add(pattern)
        for arguments in calls[pattern]:
            machine.call(name, *arguments, limit=1_000_000)
    assert used == calls.keys()


@pytest.mark.parametrize("core", ["m3", "m4"])
def test_each_lost_register_is_caught(core, tmp_path):
    faults = {f"r{index}": f"movs r{index}, #0" for index in range(4, 12)}
    faults |= {"sp": "sub sp, #8", "r4, r5": "push {r4, r5}; pop {r5}; pop {r4}"}
    faults |= {"r4, r11": "movs r4, #0; mov r11, r4"}
    faults |= {"s31": "vmov s31, r0"} if core == "m4" else {}
    functions = {f"fault{index}": body for index, body in enumerate(faults.values())}
    machine = Machine(assemble(tmp_path, functions, core), core)
    for name, lost in zip(functions, faults, strict=True):
        with pytest.raises(pq.DeviceError, match=f"caller's {lost}$"):
            machine.call(name)
