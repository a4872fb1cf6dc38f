"""A core gets its own long multiplication only if that is known to take a fixed time.

A Cortex-M0+ has none, nor a count of leading zeros, and the compiler's routines for them branch.
"""

import random
import re
import struct
import subprocess

import pytest
from elftools.elf.elffile import ELFFile

from pqoffline.targets.device.boards import CSRC, load_board
from pqoffline.targets.device.emulator import Machine
from pqoffline.targets.device.toolchains import compile_objects, core_sources, find_toolchain, link
from tests.core.test_armv7m import SOFT_FLOATS, check_soft_floats

PUBLIC = {
    "pqo_ring_public_quotient": "a quotient of the ring's constants",
    "pqo_ring_make_divider": "the leading zeros of the modulus",
    "read_entry_product": "a streaming verifier's products of key and signature",
    "pqo_mldsa_add_sampled_product": "the same, where that function is inlined",
    "pqo_falcon_decompress_portable": "the leading zeros in a signature",
}
AS_IN_IMAGES = {"PQO_MAX_LOGN": 9}
_ROUTINE = re.compile(r"__aeabi_(lmul|u?[il]div(mod)?)|__(u?(mul|div|mod)|c[lt]z|popcount)[sd]i\d")


@pytest.fixture
def m0plus(toolchain):
    return find_toolchain(toolchain, "m0plus")


def callers(objects, but=None):
    """The functions that call one of the compiler's routines for integers."""
    found = set()
    for path in objects:
        with path.open("rb") as file:
            elf = ELFFile(file)
            symbols = list(elf.get_section_by_name(".symtab").iter_symbols())
            routines = {
                i
                for i, symbol in enumerate(symbols)
                if _ROUTINE.fullmatch(symbol.name) and symbol.name != but
            }
            for section in elf.iter_sections("SHT_REL") if routines else ():
                if any(each["r_info_sym"] in routines for each in section.iter_relocations()):
                    found.add(section.name.removeprefix(".rel.text."))
    return found


def test_no_secret_reaches_a_routine_of_the_compiler(m0plus):
    portable = core_sources("portable")
    one_time = [s for s in portable if s.name in ("lmots.c", "lmots_shake.c")]
    others = [s for s in portable if s not in one_time]
    assert callers(compile_objects(others, m0plus, AS_IN_IMAGES)) <= PUBLIC.keys()
    # LM-OTS counts the leading zeros of its parameters, in a function that is inlined all over.
    assert not callers(compile_objects(one_time, m0plus, AS_IN_IMAGES), but="__clzsi2")


def test_planted_operations_are_caught(m0plus, tmp_path):
    (tmp_path / "leak.c").write_text(
        "long long product(int a, int b) { return (long long)a * b; }\n"
        "int quotient(int a, int b) { return a / b; }\n"
        "int zeros(unsigned a) { return __builtin_clz(a); }\n"
        "int steady(int a, int b) { return a * b; }\n"
    )
    found = callers(compile_objects([tmp_path / "leak.c"], m0plus))
    assert found == {"product", "quotient", "zeros"}


def test_emulated_doubles_are_right_and_take_a_fixed_number_of_cycles(m0plus):
    objects = compile_objects([CSRC / "kernels/fft/soft_float.c"], m0plus)
    machine = Machine(link(objects, m0plus, load_board("m0plus"), keep=None), "m0plus")
    for name in SOFT_FLOATS:
        assert len({result.cycles for result in check_soft_floats(machine, name)}) == 1, name


MASKED = """
#include "kernels/gaussian/trials.h"
#include "schemes/mldsa/steps.h"
#include "kernels/ring/ring.h"
#include "kernels/ring32/ring32.h"
int32_t a[N], b[N], c[N];
void decompose(void) { pqo_mldsa_decompose_portable(b, a, PQO_MLDSA_ROUNDING(95232)); }
int32_t hints(void) { return pqo_mldsa_make_hints_portable(a, b, c, 95232); }
int32_t base(void) { return pqo_trials_base((uint32_t)a[0], (uint32_t)b[0], (uint32_t)c[0]); }
void scale(void) { pqo_ring_scale_portable((int16_t *)b, (int16_t *)a, 5000, 9, &pqo_ring_q); }
void forward(void) { pqo_ring32_forward_portable(a, &pqo_ring32_mldsa); }
void inverse(void) { pqo_ring32_inverse_portable(a, &pqo_ring32_mldsa); }
"""


def test_masks_do_not_become_branches(m0plus, tmp_path):
    """Clang turns a plain `x >> 31` into a branch in the first four of these."""
    (tmp_path / "masked.c").write_text(MASKED)
    sources = [
        tmp_path / "masked.c",
        *(CSRC / name for name in ("schemes/mldsa/steps.c", "kernels/ring/kernels.c")),
    ]
    sources += [*CSRC.glob("kernels/ring/tables.c"), *CSRC.glob("kernels/ring32/*.c")]
    names = ["decompose", "hints", "base", "scale", "forward", "inverse"]
    objects = compile_objects(sources, m0plus)
    elf = link(objects, m0plus, load_board("m0plus"), keep=[*names, *"abc"])
    machine, draw = Machine(elf, "m0plus"), random.Random(1)
    for name in names:
        counts = set()
        for bound in (1, 44, 95_232, 8_380_417, 8_380_417):
            for array in "abc":
                values = [draw.randrange(bound) for _ in range(256)]
                machine.write(array, struct.pack("<256i", *values))
            counts.add(machine.call(name).cycles)
        assert len(counts) == 1, name


@pytest.mark.parametrize(
    ("target", "is_short"),
    [
        *(
            (f"{cpu}-none-eabi", True)
            for cpu in ("thumbv6m", "thumbv7m", "thumbv8m.base", "thumbv8m.main", "armv5te")
        ),
        *((cpu, True) for cpu in ("riscv32", "riscv64", "powerpcle", "mipsel")),
        *((cpu, False) for cpu in ("thumbv7em-none-eabi", "aarch64", "x86_64")),
        ("riscv64 -DPQO_LONG_MULTIPLY_IS_CONSTANT_TIME", False),
    ],
)
def test_an_unknown_core_is_not_trusted(target, is_short):
    done = preprocess_words(target)
    assert done.returncode == 0, done.stderr
    text = done.stdout
    assert ("#define PQO_SHORT_MULTIPLY_ONLY" in text) == is_short
    assert not (is_short and "(unsigned __int128)a * b" in text)


@pytest.mark.parametrize("target", ["powerpc", "mips"])
def test_a_big_endian_core_is_refused(target):
    done = preprocess_words(target)
    assert done.returncode != 0 and "needs a little-endian core" in done.stderr


def preprocess_words(target):
    zig = find_toolchain("zig", "m3").compiler[0]
    command = [zig, "clang", "-target", *target.split(), "-ffreestanding", "-E", "-dD"]
    command += [f"-I{CSRC}", f"-I{CSRC}/include", f"-I{zig.removesuffix('zig')}lib/include"]
    return subprocess.run([*command, CSRC / "arch/words.h"], capture_output=True, text=True)
