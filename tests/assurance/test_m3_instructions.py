"""A Cortex-M3's long multiplies and divides end early on small operands, so no secret meets one."""

import re
import subprocess

import pqoffline as pq
from pqoffline.schemes.registry import built_in_names
from pqoffline.targets.device.families import device_scheme_names
from pqoffline.targets.device.images import build_image
from pqoffline.targets.device.toolchains import compile_program
from tests.core.test_armv7m import program
from tests.native import tool
from tests.targets.assembly import assemble

PUBLIC = {
    "pqo_ring_public_quotient": "a quotient of the ring's constants",
    "read_entry_product": "a streaming verifier's products of key and signature",
    "pqo_mldsa_multiply_public": "the same, of the key and the signature's challenge",
}

# Each scheme, and each option that brings other code into an image.
SIGNERS = [{"lms": "lms:height=5"}.get(name, name) for name in device_scheme_names()]
SIGNERS += ["lazy-falcon-512:arithmetic=emulated", "oo-falcon-512:arithmetic=emulated"]
SIGNERS += ["ml-dsa-44:profile=small", "falcon-512:profile=small"]
SIGNERS += ["glp-1:compressed=False", "batch-falcon-512", "batch-ml-dsa-44:format=ietf"]
STREAMS = [name for name in built_in_names() if pq.scheme(name).has_stream_verifier]
STREAMS += ["ml-dsa-44:profile=small", "gemss-128:passes=1"]


def variable_time_functions(elf):
    """Those with such an instruction, or with a call to the compiler's helper for one."""
    listing = subprocess.check_output([tool("arm-none-eabi-objdump"), "-d", elf], text=True)
    parts = re.split(r"^\w+ <(.+)>:$", listing, flags=re.M)
    assert len(parts) > 1, "the file has no code"
    slow = re.compile(r"\t[us](mull|mlal|div)|\tb\S*\t\w+ <__\w*(mul|div|mod)\w*>")
    return {name for name, code in zip(parts[1::2], parts[2::2], strict=True) if slow.search(code)}


def test_the_whole_core_and_the_run_time_library(toolchain):
    assert variable_time_functions(program("m3", toolchain)) == PUBLIC.keys()


def test_every_image(toolchain):
    for name in SIGNERS:
        found = variable_time_functions(build_image("m3", name, toolchain).elf)
        assert found <= {"pqo_ring_public_quotient"}, name
    for name in STREAMS:
        found = variable_time_functions(build_image("m3", name, toolchain, streaming=True).elf)
        assert found <= PUBLIC.keys(), name


def test_each_planted_instruction_is_caught(tmp_path):
    slow = {name: f"{name} r0, r1, r2, r3" for name in ("umull", "smull", "umlal", "smlal")}
    slow |= {name: f"{name} r0, r1, r2" for name in ("udiv", "sdiv")}
    slow |= {"conditional": "it eq; umulleq r0, r1, r2, r3", "caller": "bl __aeabi_uldivmod"}
    steady = {"short": "mul r0, r1, r2; mla r0, r1, r2, r3", "__aeabi_uldivmod": "nop"}
    assert variable_time_functions(assemble(tmp_path, slow | steady, "m3")) == slow.keys()


def test_a_long_product_in_c_is_caught(toolchain, tmp_path):
    source = tmp_path / "leak.c"
    source.write_text("long long leak(int a, int b) { return (long long)a * b; }\n")
    assert variable_time_functions(compile_program([source], "m3", toolchain)) == {"leak"}
