"""The portable sources, built as for a small CPU, give the bytes that this build gives."""

import subprocess
from pathlib import Path

from pqoffline._core._native import lib
from tests.core.probes import Keys
from tests.native import build_core

STANDALONE = Path(__file__).parents[1] / "core" / "standalone.c"


def expected_lines(logn):
    keys = Keys(logn, bytes(32))
    falcon = [keys.sign(bytes(72), draws=d) for d in (lib.PQO_DRAWS_EVERYDAY, lib.PQO_DRAWS_ROUND3)]
    lazy = keys.sign_lazily(keys.token(bytes(32)))
    return 2 * [signature.hex() for signature in [*falcon, lazy, lazy]]


def test_a_small_core(tmp_path):
    """32-bit words, no long multiplication, n = 512 only, and a Cortex-M's 112 kB."""
    defines = ["-DPQO_32_BIT_WORDS", "-DPQO_SHORT_MULTIPLY_ONLY", "-DPQO_MAX_LOGN=9"]
    core = build_core(tmp_path, "cc", "-O2", *defines, "-Wframe-larger-than=6144", avx2=False)
    program = core.link("standalone", STANDALONE)
    static_bytes, *lines = subprocess.check_output([program], text=True).split()
    assert lines == expected_lines(9)
    assert int(static_bytes) < 90_000
