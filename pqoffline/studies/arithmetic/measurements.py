"""The study's experiments. Their records have the scheme `arithmetic`."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import AfterValidator, Field, JsonValue

from pqoffline import proofs as prover
from pqoffline._core.doubles import soft_multiply
from pqoffline.analysis import zeroization
from pqoffline.analysis.kernels import MODULI, Kernels
from pqoffline.analysis.ranges import Rule, fft_layers
from pqoffline.errors import MissingTool
from pqoffline.records.provenance import host_provenance
from pqoffline.records.record import Basis, Record, Setting
from pqoffline.studies.devices import OnCore, choose_devices
from pqoffline.sweeps import Parameters
from pqoffline.targets.device.cores import modelled_core
from pqoffline.targets.device.provenance import board_provenance
from pqoffline.targets.device.toolchains import find_toolchain

NAME = "arithmetic"
# The histogram of Barrett's results, in units of q. It is wider than the published bound.
EDGES = np.linspace(-4, 4, 257)
_PAIRS_AT_ONCE = 500_000


class OnModelledCore(OnCore):
    target: Annotated[str, AfterValidator(modelled_core)]


class Pairs(Parameters):
    pairs: Annotated[int, Field(ge=1, le=10**9)]


class Cases(Parameters):
    whole_machine: ClassVar[bool] = True
    cases: Literal["all", "quick"]


def for_target(target: str, port: str | None) -> dict[str, object]:
    """The kernels run on the emulated M3 whatever the target, since every claim is the M3's."""
    choose_devices(target, port)
    missing = choose_devices("host", None)
    try:
        prover.require_extra()
    except MissingTool:
        missing["proofs"] = []
    return missing


def _record(
    operation: str,
    metric: str,
    samples: Sequence[float],
    target: str = "host",
    basis: Basis = "measured",
    facts: Mapping[str, JsonValue] | None = None,
    **parameters: Setting,
) -> Record:
    return Record.of(
        samples,
        scheme=NAME,
        options={},
        parameters=parameters,
        implementation="pqoffline",
        target=target,
        operation=operation,
        metric=metric,
        basis=basis,
        provenance=host_provenance() | dict(facts or {}),
    )


def kernels(parameters: OnModelledCore) -> Iterator[Record]:
    """Each kernel's cycles, which depend on no data, and the firmware's products of witnesses."""
    from pqoffline.targets.device.emulator import Machine
    from pqoffline.targets.device.images import build_image

    core, x = Kernels(parameters.target), np.arange(256)
    calls: dict[str, Callable[[Kernels], object]] = {
        "bounded_product": lambda on: on.long_product(3, 5, bounded=True),
        "long_product": lambda on: on.long_product(3, 5),
        "montgomery": lambda on: on.montgomery(3, 5),
        "barrett": lambda on: on.barrett(3, 5),
        "ntt_montgomery": lambda on: on.ntt(x, "montgomery"),
        "ntt_barrett": lambda on: on.ntt(x, "barrett"),
        "inverse_ntt_montgomery": lambda on: on.inverse_ntt(x, "montgomery"),
        "inverse_ntt_barrett": lambda on: on.inverse_ntt(x, "barrett"),
        "nussbaumer": lambda on: on.nussbaumer(x, x, 24),
    }
    tools: dict[str, JsonValue] = dict(parameters.tools())
    toolchain = find_toolchain("zig", core.target)
    tools |= board_provenance(parameters.board)
    tools |= {"compiler": toolchain.version, "flags": " ".join(toolchain.flags)}
    for name, call in calls.items():
        call(core)
        assert core.cycles is not None
        yield _record(name, "cycles", [core.cycles], core.target, "modelled", tools)

    # The paper does not say which bank of RAM it used, so these run in the slow one too.
    slow, facts = Kernels(parameters.target, fast_ram=0), tools | {"fast_ram_bytes": 0}
    for name in ("ntt_barrett", "inverse_ntt_barrett", "nussbaumer"):
        calls[name](slow)
        assert slow.cycles is not None
        yield _record(f"{name}_slow_ram", "cycles", [slow.cycles], slow.target, "modelled", facts)

    image = build_image(core.target, "falcon-512:arithmetic=emulated")
    machine, wrong = Machine(image.elf, core.target), 0
    for _, a, b, _ in zeroization.witnesses():
        result = machine.call("pqo_soft_multiply", a % 2**32, a >> 32, b % 2**32, b >> 32)
        wrong += result.r1 << 32 | result.r0 != zeroization.hardware(a, b)
    yield _record("witnesses", "wrong_products", [wrong], core.target, "modelled", tools)


def barrett(parameters: Pairs) -> Iterator[Record]:
    """Results for uniform words and centred constants, from the portable twin."""
    rng = np.random.default_rng(0)
    for q in MODULI:
        counts, extremes = np.zeros(len(EDGES) - 1, int), []
        for done in range(0, parameters.pairs, _PAIRS_AT_ONCE):
            size = min(_PAIRS_AT_ONCE, parameters.pairs - done)
            a, b = rng.integers(-(2**31), 2**31, size), rng.integers(-(q // 2), q // 2 + 1, size)
            results = Kernels().barrett(a, b, q) / q
            counts += np.histogram(results, EDGES)[0]
            extremes += [float(results.min()), float(results.max())]
        yield _record("barrett_error", "histogram", counts.tolist(), q=q)
        yield _record("barrett_error", "extremes", [min(extremes), max(extremes)], q=q)


def witnesses(parameters: Parameters) -> Iterator[Record]:
    found = zeroization.witnesses()
    a, b = [each.a for each in found], [each.b for each in found]
    wrong = sum(map(int.__ne__, soft_multiply(a, b), map(zeroization.hardware, a, b)))
    yield _record("witnesses", "entries", [each.entry for each in found])
    yield _record("witnesses", "shortfalls", [each.shortfall for each in found])
    yield _record("witnesses", "wrong_products", [wrong])


def ranges(parameters: Parameters) -> Iterator[Record]:
    """A sample for each layer. The paper's rule is for the forward transform only."""
    ways: list[tuple[Rule, str]] = [
        ("sound", "forward"),
        ("sound", "inverse"),
        ("paper", "forward"),
    ]
    for degree in (512, 1024):
        for rule, direction in ways:
            layers = [each for each in fft_layers(degree, rule) if each.direction == direction]
            bounds = {
                "log2_least": [math.log2(each.least) for each in layers],
                "most": [each.most for each in layers],
            }
            for metric, samples in bounds.items():
                yield _record(f"{direction}_fft", metric, samples, degree=degree, rule=rule)


def proofs(parameters: Cases) -> Iterator[Record]:
    prover.require_extra()
    from pqoffline.proofs import runner, shipped

    for outcome in runner.prove(shipped.theorems(), quick=parameters.cases == "quick"):
        theorem = outcome.theorem
        facts: dict[str, JsonValue] = {
            "status": outcome.status,
            "statement": theorem.statement,
            "failure": outcome.failure,
        }
        yield _record("prove", "cpu_seconds", [outcome.seconds], facts=facts, theorem=theorem.name)
