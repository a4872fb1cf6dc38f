"""The study's runs on emulated cores and boards, and the energy that is modelled from them."""

from collections.abc import Iterator, Sequence
from typing import Self

from pydantic import PositiveInt, field_validator, model_validator

from pqoffline.device import require_extra
from pqoffline.device.boards import Board, Power, load_board
from pqoffline.device.energy.model import modelled_trace
from pqoffline.device.session import check_port
from pqoffline.errors import DeviceError
from pqoffline.measure.energy_records import Recording, Run, energy_records, find_phases
from pqoffline.measure.points import MESSAGE_BYTES, Point
from pqoffline.measure.records import Record, Setting
from pqoffline.measure.sweeps import Parameters
from pqoffline.measure.sweeps.builds import device_tools
from pqoffline.measure.targets import open_target
from pqoffline.schemes import scheme
from pqoffline.studies.lazy_falcon.devices import FFT_INNER, INNER, SIGNERS, UNPREPARED, device_runs
from pqoffline.studies.results import Results


class OnDevice(Parameters):
    target: str
    port: str = ""
    runs: PositiveInt

    @field_validator("target")
    @classmethod
    def _check_target(cls, target: str) -> str:
        load_board(target)
        return target

    @model_validator(mode="after")
    def _check_port(self) -> Self:
        check_port(load_board(self.target), self.port or None)
        return self

    def tools(self) -> dict[str, Setting]:
        return device_tools(self.target, "zig")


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


def device(parameters: OnDevice) -> list[Record]:
    """The study's steps in the arithmetic that the core has, and the energy that they imply."""
    from pqoffline.measure.device import DeviceTarget  # needs the extra

    board = load_board(parameters.target)
    steps = [*INNER, *(step for each in (*SIGNERS.values(), UNPREPARED) for step in each.values())]
    if board.emulated and board.core == "m7":
        steps = [FFT_INNER]  # it counts instructions, which no figure can use
    points = [
        Point(scheme(step.scheme, arithmetic=step.arithmetic(board.core)), step.operation)
        for step in steps
    ]
    records = DeviceTarget(board, parameters.port or None).measure(points, parameters.runs)
    return [*records, *_modelled_energy(board, records)]


def _assumed_power(board: Board) -> Power | None:
    """The board's own figure, or else that of the emulated core of its kind, at its clock."""
    twin = load_board(board.core)
    if board.power is not None or twin.power is None:
        return board.power
    amperes = twin.power.amperes * board.clock_hz / twin.clock_hz
    return twin.power.model_copy(update={"amperes": amperes})


def _modelled_energy(board: Board, records: Sequence[Record]) -> Iterator[Record]:
    """For each signer, a trace of one message whose phases take their mean cycles."""
    power = _assumed_power(board)
    if power is None:
        return
    for device in device_runs(Results(records)):
        for phases in SIGNERS.values():
            cycles = [round(device.mean(step)) for step in phases.values()]
            trace = modelled_trace(cycles, board.clock_hz, power.amperes, 0.0, power.volts)
            trace.facts.update(assumed_from=power.source, cycles_basis=device.basis)
            counted = device.record(phases["verify"])
            run = Run(
                scheme=counted.scheme,
                options=counted.options,
                implementation=counted.implementation,
                target=board.name,
                message_bytes=MESSAGE_BYTES,
                pulses=tuple(phases),
                provenance=counted.provenance,
            )
            recording = Recording(trace, run)
            # No idle draw is assumed, so there is gross energy only.
            yield from energy_records(recording, find_phases(recording, False)[0], None)
