"""Each NEON kernel equals its portable twin, and no branch or address depends on a secret."""

import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
import unicorn
from unicorn import arm64_const

from tests.native import CSRC, FLAGS, compiler, tool
from tools.aarch64.counts import ROWS, measure
from tools.aarch64.machine import NEON, OPERATIONS, PORTABLE, Machine

KERNELS = Path(__file__).with_name("neon_kernels.c")
RETURN = bytes.fromhex("c0035fd6")
LISTED = re.findall(r"PQO_REPLACE_(\w+)", (CSRC / "arch" / "neon" / "kernels.h").read_text())


@pytest.fixture(scope="module")
def harness(aarch64, tmp_path_factory):
    output = tmp_path_factory.mktemp("neon") / "harness.o"
    subprocess.run([*aarch64.compile, "-O0", "-c", KERNELS, "-o", output], check=True)
    return output


@pytest.fixture(scope="module")
def kernels(aarch64, harness):
    return aarch64.link("neon_kernels", harness)


def compare_kernels(program, cpu, *arguments):
    """Return the extensions that were used."""
    command = [tool("qemu-aarch64"), "-cpu", cpu, program, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-300:] + done.stderr
    extensions, *compared = done.stdout.splitlines()
    assert set(compared) == set(LISTED), "add each new kernel to neon_kernels.c"
    return extensions


@pytest.mark.parametrize(
    ("cpu", "arguments", "extensions"),
    [
        ("max", [], "sha2=1 sha3=1"),
        ("max", ["without"], "sha2=0 sha3=0"),
        ("cortex-a53", [], "sha2=1 sha3=0"),  # which refuses any instruction after Armv8.0
    ],
)
def test_each_kernel_equals_its_twin(kernels, cpu, arguments, extensions):
    assert compare_kernels(kernels, cpu, *arguments) == extensions


def test_clang_builds_the_same_kernels_with_no_undefined_behaviour(aarch64, harness, tmp_path):
    target = ["--target=aarch64-linux-gnu", "-static"]
    clang = compiler("clang", *target, under=[tool("qemu-aarch64")])
    flags = [*FLAGS, "-O0", "-DPQO_HAVE_NEON", "-fsanitize=undefined", "-fsanitize-trap=undefined"]
    sources = CSRC.glob("arch/neon/*.c")
    subprocess.run([clang, target[0], *flags, "-c", *sources], cwd=tmp_path, check=True)
    program = aarch64.link("clang_kernels", harness, *tmp_path.glob("*.o"))
    assert compare_kernels(program, "max") == "sha2=1 sha3=1"
    assert compare_kernels(program, "max", "without") == "sha2=0 sha3=0"


@pytest.fixture(scope="module")
def operations(aarch64):
    return aarch64.link("operations", OPERATIONS)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_neon_takes_at_most_half_the_instructions(operations, row):
    """Here one program at -O2 has both back ends. The manual's counts are of two builds at -O3."""
    (portable, expected), (neon, signatures) = (
        measure(Machine(operations, backend, extensions=False), *row[1:], runs=2)
        for backend in (PORTABLE, NEON)
    )
    assert signatures == expected
    assert 0 < neon.total() <= portable.total() / 2


def trace(machine, scheme, functions, seed, revealed=None):
    """Run with a key and randomness from `seed`. Return each block and address, the vector
    registers at the end, and what was declassified.

    With `revealed`, each declassified value is replaced by that of an earlier run. Two runs then
    differ in their secrets alone."""
    machine.seed(seed)
    machine.generate(scheme)
    machine.seed(seed + 100)
    cpu, events, values, replacements = machine.cpu, [], [], iter(revealed or ())

    def on_declassify(*_):
        address = cpu.reg_read(arm64_const.UC_ARM64_REG_X0)
        values.append(bytes(cpu.mem_read(address, cpu.reg_read(arm64_const.UC_ARM64_REG_X1))))
        cpu.mem_write(address, next(replacements, values[-1]))

    point, accesses = machine.symbols["declassify"], unicorn.UC_HOOK_MEM_READ
    accesses |= unicorn.UC_HOOK_MEM_WRITE
    with ExitStack() as hooks:
        for hook in (
            machine.hooked(unicorn.UC_HOOK_CODE, on_declassify, begin=point, end=point),
            machine.hooked(unicorn.UC_HOOK_BLOCK, lambda _, at, *__: events.append(at)),
            machine.hooked(accesses, lambda _, __, at, *___: events.append(at)),
        ):
            hooks.enter_context(hook)
        for function in functions:
            machine.generate(scheme) if function == "generate" else machine.call(function)
    registers = [cpu.reg_read(getattr(arm64_const, f"UC_ARM64_REG_Q{i}")) for i in range(32)]
    return events, registers, values


@pytest.mark.parametrize(
    ("scheme", "functions", "extensions"),
    [
        ("falcon-512", ["sign"], True),
        ("lazy-falcon-512", ["precompute", "sign"], False),
        ("ml-dsa-44", ["sign"], False),
        ("ml-dsa-65", ["generate", "precompute"], True),
        ("winternitz:w=1", ["generate", "sign"], True),  # the key's identifier is declassified
    ],
)
def test_other_secrets_take_the_same_path(operations, scheme, functions, extensions):
    machine = Machine(operations, NEON, extensions)
    events, registers, revealed = trace(machine, scheme, functions, 1)
    other_events, other_registers, _ = trace(machine, scheme, functions, 2, revealed)
    assert any(machine.function_at(at).endswith("_neon") for at in set(events))
    is_same = events == other_events  # too long for pytest to explain
    assert is_same
    assert registers == other_registers, "a secret is left in a vector register"


def test_a_path_that_depends_on_the_draws_is_seen(operations):
    """Which trials are accepted is declassified, and here it is not replaced."""
    machine = Machine(operations, NEON, extensions=True)
    first, second = (trace(machine, "lazy-falcon-512", ["precompute"], seed)[0] for seed in (1, 2))
    assert first != second


def test_a_secret_in_a_register_is_seen(operations):
    machine = Machine(operations, NEON, extensions=True)
    machine.cpu.mem_write(machine.symbols["pqo_neon_clear_registers"], RETURN)
    _, registers, revealed = trace(machine, "ml-dsa-44", ["precompute"], 1)
    assert trace(machine, "ml-dsa-44", ["precompute"], 2, revealed)[1] != registers


def test_no_kernel_divides_a_secret_or_fuses_a_product(aarch64):
    """Divisions and square roots are the only arithmetic whose time depends on its operands."""

    def files_with(instructions):
        return {
            name for name, text in listings.items() if re.search(rf"\t({instructions})\s", text)
        }

    listings = {
        path.stem: subprocess.check_output(
            [tool("aarch64-linux-gnu-objdump"), "-d", path], text=True
        )
        for path in aarch64.library.parent.glob("neon_*.o")
    }
    assert files_with("[suf]div|fsqrt") == {"neon_fft"}  # by the public divisor
    dividing = [text for text in listings["neon_fft"].split("\n\n") if "div\t" in text]
    assert [re.search("<(.+)>:", text)[1] for text in dividing] == ["inverse"]
    assert files_with("fn?m(add|sub)|fml[as]") == set()
    assert files_with("fmul") == {"neon_fft", "neon_walk", "neon_walk_steps"}
