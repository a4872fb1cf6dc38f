"""What the study runs on a Cortex-M, and which records hold the counts."""

from dataclasses import dataclass
from statistics import fmean

from pqoffline.device.boards import Core
from pqoffline.measure.records import Basis, InvalidResults, Record
from pqoffline.studies.lazy_falcon.contenders import FALCON, LAZY, OO
from pqoffline.studies.results import Results

CORES: tuple[Core, ...] = ("m3", "m4", "m7")
# The cycle model's mean and worst error in percent. Keep it as docs/cycle-model.md has it.
MODEL_ERROR = {"m3": (6.5, 8.8), "m4": (2.2, 7.7)}
# The authors' board for a core, and how it ran.
PUBLISHED = {
    "m4": ("stm32f407", "an STM32F407 at 168 MHz, whose counts include flash wait states"),
    "m7": ("stm32f767", "an STM32F767 at 216 MHz, running from flash with its caches on"),
}


@dataclass(frozen=True)
class Step:
    """An operation of a scheme, either with doubles or with the integer round-off."""

    scheme: str
    operation: str
    doubles: bool

    def arithmetic(self, core: str) -> str:
        return "integer" if not self.doubles else "native" if core == "m7" else "emulated"


# The paper's scope.
FALCON_RAW = Step(FALCON, "sign_inner_unprepared", True)
FALCON_PREPARED = Step(FALCON, "sign_inner", True)
FALCON_CHECK = Step(FALCON, "verify_inner", True)
FFT_INNER = Step(LAZY, "online_inner", True)
INTEGER_INNER = Step(LAZY, "online_inner", False)
TOKEN_INNER = Step(LAZY, "offline_inner", False)
LAZY_CHECK = Step(LAZY, "verify_inner", False)
INNER = (
    FALCON_RAW,
    FALCON_PREPARED,
    FALCON_CHECK,
    FFT_INNER,
    INTEGER_INNER,
    TOKEN_INNER,
    LAZY_CHECK,
)

# From bytes to bytes: each signer's phases for one message.
SIGNERS = {
    "Falcon": {name: Step(FALCON, name, True) for name in ("sign", "verify")},
    **{
        label: {name: Step(scheme, name, doubles) for name in ("offline", "online", "verify")}
        for label, scheme, doubles in [
            ("Lazy Falcon, FFT form", LAZY, True),
            ("Lazy Falcon, integer form", LAZY, False),
            ("Online/offline Falcon", OO, False),
        ]
    },
}
FALCON_PHASES, FFT_PHASES, INTEGER_PHASES, OO_PHASES = SIGNERS.values()
# From an encoded key, as pqm4's counts are.
UNPREPARED = {name: Step(FALCON, f"{name}_unprepared", True) for name in ("sign", "verify")}


@dataclass(frozen=True)
class DeviceRun:
    """The records of one emulated core or board."""

    results: Results
    name: str
    core: Core
    basis: Basis
    title: str
    clock_hz: float
    wait_states: float

    def record(self, step: Step, metric: str = "cycles") -> Record:
        return self.results.one(
            target=self.name,
            scheme=step.scheme,
            operation=step.operation,
            arithmetic=step.arithmetic(self.core),
            metric=metric,
        )

    def mean(self, step: Step, metric: str = "cycles") -> float:
        """A mean counts Falcon's rare retries, which a median would drop."""
        mean = fmean(self.record(step, metric).samples)
        if mean <= 0:
            raise InvalidResults(f"{step.operation} costs nothing on {self.name}: measure again")
        return mean

    @property
    def conditions(self) -> str:
        """How far to trust its cycles, in a sentence."""
        if self.basis == "measured":
            return (
                f"Measured on {self.title} at {self.clock_hz / 1e6:g} MHz, with "
                f"{self.wait_states:g} flash wait states."
            )
        mean, worst = MODEL_ERROR[self.core]
        return (
            f"The {self.core.upper()} is modelled at zero wait states, by rules whose quoted error "
            f"on whole schemes is {mean:g}% on average and {worst:g}% at worst."
        )


def device_runs(results: Results, metric: str = "cycles") -> list[DeviceRun]:
    """The devices that have records of the metric."""
    latest = {r.target: r for r in results.select(metric=metric) if "board" in r.provenance}
    return [_device_run(results, record) for record in latest.values()]


def _device_run(results: Results, record: Record) -> DeviceRun:
    made = record.provenance
    core = next((core for core in CORES if core == made.get("core")), None)
    clock_hz, wait_states = made.get("clock_hz"), made.get("wait_states")
    if not (core and isinstance(clock_hz, int) and clock_hz > 0 and isinstance(wait_states, int)):
        raise InvalidResults(
            f"the records of {record.target} lack its core or clock: measure again"
        )
    if record.metric == "cycles" and record.basis != "measured" and core not in MODEL_ERROR:
        raise InvalidResults(f"the cycles of {record.target} cannot be modelled: measure again")
    title = str(made.get("cpu"))
    return DeviceRun(results, record.target, core, record.basis, title, clock_hz, wait_states)


def has_cycles(results: Results) -> bool:
    return bool(device_runs(results))


def has_energy(results: Results) -> bool:
    return bool(device_runs(results, "energy_joules"))
