"""What studies share on a Cortex-M: choosing devices, and finding and qualifying their counts."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import model_validator

from pqoffline.errors import DeviceError, InvalidOption
from pqoffline.installing import extra_advice
from pqoffline.records.modelled import ModelError, model_error, model_version
from pqoffline.records.record import Basis, InvalidResults, Record, Setting
from pqoffline.studies.results import Results
from pqoffline.sweeps import Parameters, SampleCount
from pqoffline.sweeps.builds import device_tools
from pqoffline.sweeps.experiments import checked_by
from pqoffline.targets.device import require_extra
from pqoffline.targets.device.boards import Board, load_board
from pqoffline.targets.device.cores import CORES, MODELLED_CORES, Core
from pqoffline.targets.device.session import check_port
from pqoffline.targets.registry import open_target

UNSTATED_ERROR = 0.1  # of cycles from another version of the model, whose records omit its error


class OnCore(Parameters):
    """The parameters of an experiment whose results depend on the firmware and its compiler."""

    target: Annotated[str, checked_by(load_board)]

    @property
    def board(self) -> Board:
        return load_board(self.target)

    def tools(self) -> dict[str, Setting]:
        return device_tools(self.target, "zig")


class OnDevice(OnCore):
    """Those of one that can run on a board too."""

    port: str = ""
    runs: SampleCount

    @model_validator(mode="after")
    def _check_port(self) -> Self:
        check_port(self.board, self.port or None)
        return self


def choose_devices(target: str, port: str | None) -> dict[str, object]:
    """A device that is named must run. The emulated cores are left out without their extra."""
    with open_target(target, port):  # refuses a wrong name or port
        if target != "host":
            return {"cores": [target], "port": port or ""}
    try:
        require_extra()
    except DeviceError:
        return {"cores": []}
    return {}


def choose_cycle_counters(target: str, port: str | None) -> dict[str, object]:
    """For a study that needs cycles from a device, and so skips a core with none."""
    has_no_cycles = target in CORES and target not in MODELLED_CORES
    return {"cores": []} if has_no_cycles else choose_devices(target, port)


def check_counts_cycles(board: Board) -> None:
    if board.counts != "cycles":
        others = ", ".join(MODELLED_CORES)
        raise InvalidOption(
            f"the emulated {board.core} counts no cycles: choose {others} or a board"
        )


@dataclass(frozen=True)
class DeviceRun:
    """The records of one emulated core or board."""

    results: Results
    name: str
    core: str
    basis: Basis
    title: str
    clock_hz: float
    wait_states: float
    model_version: int | None
    model_error: ModelError | None  # None on a board, and if it is not known

    @property
    def cpu(self) -> Core:
        return CORES[self.core]

    @property
    def error(self) -> float:
        """The share by which its cycles may be off: the model's worst, and none on a board."""
        if self.basis == "measured" or self.cpu.cycle_model is None:
            return 0.0
        return self.model_error.worst / 100 if self.model_error else UNSTATED_ERROR

    def ratio_bounds(self, ratio: float) -> tuple[float, float]:
        """Where a ratio of two counts may lie, since the model can err on them in opposite ways."""
        factor = (1 + self.error) / (1 - self.error)
        return ratio / factor, ratio * factor

    @property
    def conditions(self) -> str:
        """How far to trust its cycles, in a sentence."""
        model = self.cpu.cycle_model
        if self.basis == "measured" or model is None:
            return (
                f"Measured on {self.title} at {self.clock_hz / 1e6:g} MHz, with "
                f"{self.wait_states:g} flash wait states."
            )
        if self.model_version not in (None, model.version) or self.model_error is None:
            return (
                f"The {self.cpu.label} is modelled by version {self.model_version} of the rules, "
                f"not by this program's version {model.version}: measure it again."
            )
        mean, worst, checked_on = self.model_error
        return (
            f"The {self.cpu.label} is modelled at zero flash wait states, by rules whose error "
            f"on {checked_on} is {mean:g}% on average and {worst:g}% at worst."
        )


def device_runs(results: Results, metric: str = "cycles") -> list[DeviceRun]:
    """The devices that have records of the metric."""
    latest = {r.target: r for r in results.select(metric=metric) if "board" in r.provenance}
    return [_device_run(results, record) for record in latest.values()]


def _device_run(results: Results, record: Record) -> DeviceRun:
    made = record.provenance
    core = next((core for core in CORES if core == made.get("core")), None)
    clock_hz, wait_states = made.get("clock_hz"), made.get("wait_states")
    if not (core and type(clock_hz) is int and clock_hz > 0 and type(wait_states) is int):
        raise InvalidResults(
            f"the records of {record.target} lack its core or clock: measure again"
        )
    if record.metric == "cycles" and record.basis != "measured" and core not in MODELLED_CORES:
        raise InvalidResults(f"the cycles of {record.target} cannot be modelled: measure again")
    title = str(made.get("cpu"))
    version, error, model = model_version(record), model_error(record), CORES[core].cycle_model
    if error is None and model and version in (None, model.version):  # the record omits it
        error = ModelError(model.mean_error, model.worst_error, model.checked_on)
    return DeviceRun(
        results, record.target, core, record.basis, title, clock_hz, wait_states, version, error
    )


def last_device(results: Results) -> DeviceRun | None:
    """With several devices in a run, the last is judged and drawn."""
    return next(reversed(device_runs(results)), None)


def has_cycles(results: Results) -> bool:
    return bool(device_runs(results))


def without_cycles(study: str, cores: str, results: Results) -> list[str]:
    """The omissions of a study whose figures all need cycles."""
    if has_cycles(results):
        return []
    return [
        f"The {study} study counted no Cortex-M cycles, so it has no figures. For the device "
        f"extra, {extra_advice('device')}, and measure on {cores} or a board."
    ]


def has_energy(results: Results) -> bool:
    return bool(device_runs(results, "energy_joules"))
