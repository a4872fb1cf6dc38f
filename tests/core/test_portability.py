"""The portable sources, built for other CPUs, give the bytes that this build gives."""

import re
import subprocess
from pathlib import Path

import pytest

from pqoffline._core._native import lib
from tests.core.probes import Keys
from tests.native import build_core, tool


def build(folder, compiler, *flags):
    core = build_core(folder, compiler, "-O2", *flags, avx2=False)
    return core.link("standalone", Path(__file__).with_name("standalone.c"))


def expected_lines(logn):
    keys = Keys(logn, bytes(32))
    falcon = [keys.sign(bytes(72), draws=d) for d in (lib.PQO_DRAWS_EVERYDAY, lib.PQO_DRAWS_ROUND3)]
    lazy = keys.sign_lazily(keys.token(bytes(32)))
    return 2 * [signature.hex() for signature in [*falcon, lazy, lazy]]


@pytest.fixture(scope="module")
def aarch64_program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("aarch64"), "aarch64-linux-gnu-gcc", "-static")


def test_aarch64(aarch64_program):
    output = subprocess.check_output([tool("qemu-aarch64"), aarch64_program], text=True)
    assert output.split()[1:] == expected_lines(9) + expected_lines(10)


def test_emulated_add_and_multiply_compile_without_branches(aarch64_program):
    def branches(function):
        command = [tool("aarch64-linux-gnu-objdump"), f"--disassemble={function}", aarch64_program]
        listing = subprocess.check_output(command, text=True)
        return re.findall(r"\t(b|b\.\w+|bl|bl?r|[ct]bn?z|ret)\s", listing)

    assert branches("pqo_soft_add") == branches("pqo_soft_multiply") == ["ret"]
    assert len(branches("pqo_soft_divide")) > 1, "its loop shows that branches are found"


def test_a_small_core(tmp_path):
    """32-bit words, no long multiplication, n = 512 only, and a Cortex-M's 112 kB."""
    defines = ["-DPQO_32_BIT_WORDS", "-DPQO_SHORT_MULTIPLY_ONLY", "-DPQO_MAX_LOGN=9"]
    program = build(tmp_path, "cc", *defines, "-Wframe-larger-than=6144")
    static_bytes, *lines = subprocess.check_output([program], text=True).split()
    assert lines == expected_lines(9)
    assert int(static_bytes) < 90_000
