"""Builds the C library for AArch64, and counts the instructions of its main operations."""

import subprocess
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pqoffline as pq
from pqoffline.records.provenance import host_provenance
from pqoffline.records.record import Record
from tools.aarch64.machine import NEON, OPERATIONS, PORTABLE, Machine

COMPILER, LEVEL, RUNS = "aarch64-linux-gnu-gcc", "3", 20
BACK_ENDS = ("portable", "neon", "neon+sha3")
ROOT = Path(__file__).resolve().parents[2]
# A title, the scheme, the functions of operations.c that come first, and the one that is counted.
ROWS = [
    ("Lazy Falcon online", "lazy-falcon-512", ["precompute"], "sign"),
    ("Falcon signing", "falcon-512", [], "sign"),
    ("Falcon verification", "falcon-512", ["sign"], "verify"),
    ("ML-DSA signing", "ml-dsa-44", [], "sign"),
    ("ML-DSA verification", "ml-dsa-44", ["sign"], "verify"),
]


def build(compiler: str, optimization: str, has_neon: bool) -> Path:
    """Build the C library under build/, and return the program that links it."""
    kind = "neon" if has_neon else "portable"
    folder = ROOT / "build" / f"aarch64-{Path(compiler).name}-O{optimization}-{kind}"
    flags = ["--target=aarch64-linux-gnu"] if "clang" in compiler else []
    settings = {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_C_COMPILER": compiler,
        "CMAKE_C_FLAGS": " ".join(flags),
        "PQO_SCHEMES": "lazy-falcon;ml-dsa",
        "PQO_OPTIMIZATION": f"-O{optimization}",
        "PQO_NEON": has_neon,
        "PQO_WERROR": True,
    }
    cmake, program = Path(sysconfig.get_path("scripts"), "cmake"), folder / "operations"
    link = ["-O2", "-static", f"-I{ROOT}/csrc/include", str(OPERATIONS), "-lpqoffline", "-lm"]
    commands: list[list[str | Path]] = [
        [cmake, "-S", ROOT / "csrc", "-B", folder, *(f"-D{k}={v}" for k, v in settings.items())],
        [cmake, "--build", folder],
        [compiler, *flags, *link, "-L", folder, "-o", program],
    ]
    for command in commands:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return program


def measure(
    machine: Machine, scheme: str, before: list[str], counted: str, runs: int
) -> tuple[Counter[str], list[bytes]]:
    """Return the instructions of all the runs in each function, and the signatures."""
    machine.seed(0)
    machine.generate(scheme)
    total: Counter[str] = Counter()
    signatures = []
    for run in range(runs):
        machine.seed(1 + run)
        results = {function: machine.call(function) for function in before}
        results[counted], counts = machine.count(counted)
        total += counts
        signatures.append(machine.cpu.mem_read(machine.symbols["signature"], results["sign"]))
    return total, signatures


def count_rows(compiler: str, level: str, runs: int) -> Iterator[tuple[Counter[str], ...]]:
    """For each of ROWS, the instructions of all the runs under each of BACK_ENDS."""
    portable, neon = (build(compiler, level, has) for has in (False, True))
    machines = [
        Machine(portable, PORTABLE, extensions=False),
        Machine(neon, NEON, extensions=False),
        Machine(neon, NEON, extensions=True),
    ]
    for title, *row in ROWS:
        counts, made = zip(*(measure(m, *row, runs) for m in machines), strict=True)
        if not made[0] == made[1] == made[2]:
            sys.exit(f"{title}: the back ends' signatures differ")
        yield counts


def records() -> Iterator[Record]:
    """The counts under the default settings. The one sample of each is the mean of its runs."""
    version = subprocess.check_output([COMPILER, "-dumpfullversion"], text=True).strip()
    made = {key: host_provenance()[key] for key in ("commit", "source_digest", "date")}
    made |= {"compiler": f"GCC {version}", "flags": f"-O{LEVEL}", "runs": RUNS}
    for (_, name, before, counted), counts in zip(
        ROWS, count_rows(COMPILER, LEVEL, RUNS), strict=True
    ):
        for backend, count in zip(BACK_ENDS, counts, strict=True):
            yield Record.of(
                [count.total() / RUNS],
                scheme=name,
                options=dict(pq.scheme(name).options),
                parameters={"backend": backend},
                implementation="pqoffline",
                target="aarch64",
                operation="online" if "precompute" in before else counted,
                metric="instructions",
                basis="modelled",
                provenance=made,
            )
