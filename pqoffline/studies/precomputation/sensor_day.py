"""The experiment that runs the sensor's firmware through a day, and the reading of its records."""

import math
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field, NonNegativeInt, model_validator

from pqoffline.energy.harvesting import Harvest, Outcome, Requests, simulate
from pqoffline.energy.harvesting.flash import STM32G474
from pqoffline.energy.harvesting.limits import DAY_SECONDS
from pqoffline.energy.harvesting.outcome import Ledger
from pqoffline.energy.harvesting.simulation import balance
from pqoffline.errors import InvalidOption
from pqoffline.records.record import Record, stored_as
from pqoffline.schemes import registry
from pqoffline.studies.precomputation.measurements import Assumed, Signer
from pqoffline.studies.precomputation.setting import Setting
from pqoffline.studies.results import Results, scheme_of
from pqoffline.targets.device.provenance import board_provenance, board_record

DAY = "sensor_day"
STEP_SECONDS = 300
SECONDS = np.arange(0, DAY_SECONDS + 1, STEP_SECONDS, dtype=float)
OFF, SERVED, CUT, TORN = range(4)  # what became of a request


class Day(Assumed):
    requests: Annotated[int, Field(ge=1, le=10_000)]
    charge: Annotated[float, Field(ge=0, le=1)]  # at midnight, when no coupon is stored
    zeroable: bool = True
    seed: NonNegativeInt = 0

    @property
    def harvest(self) -> Harvest:
        return Harvest.daylight(self.peak_watts)

    @property
    def arrivals(self) -> Requests:
        return Requests.periodic(self.requests, days=1)


class DayOnCore(Day, Signer):
    runs: int = 1

    @model_validator(mode="after")
    def _check_day(self) -> Self:
        if not self.board.emulated:
            raise InvalidOption(f"the sensor's day needs an emulated core, and not {self.target}")
        budget = registry.scheme(self.scheme).budget
        if budget is not None and budget < self.requests:
            raise InvalidOption(
                f"a key of {self.scheme} has a budget of {budget}, and the day has "
                f"{self.requests} requests: choose another scheme, or fewer requests"
            )
        return self


def energy_parts(spent: Ledger, recovery: float = 0.0, cut: float = 0.0) -> dict[str, float]:
    """Where a day's energy went. Only the firmware pays for boots and for work that is cut off."""
    return {
        "offline": spent.offline,
        "requests": spent.requests,
        "recovery": recovery,
        "cut": cut,
        "idle": spent.slept + spent.leaked,
        "spilled": spent.spilled,
    }


def run_day(parameters: DayOnCore) -> list[Record]:
    """The charge and the coupons at each step, each request's fate, and where the energy went."""
    from pqoffline.energy.harvesting.sensor import Sensor  # these need the extra
    from pqoffline.energy.harvesting.sensor_day import SensorTasks

    board, scheme, node = parameters.board, registry.scheme(parameters.scheme), parameters.node()
    capacity = math.ceil(round(node.stored_signatures * scheme.tokens_per_signature, 6))
    sensor = Sensor(scheme, board.core, STM32G474, capacity, parameters.zeroable, parameters.seed)
    cycle_joules = parameters.working_watts() / board.clock_hz
    tasks = SensorTasks(sensor, node, cycle_joules, capacity, parameters.arrivals.seconds.tolist())
    charge, coupons, joules = balance(node, tasks, parameters.harvest, SECONDS, parameters.charge)
    parts = energy_parts(joules, tasks.recovery_joules, tasks.cut_joules)
    fates = [SERVED + x.was_cut + x.was_torn if x else OFF for x in tasks.wakes]
    samples = {
        (DAY, "charge"): charge.round(4).tolist(),
        (DAY, "coupons"): coupons.astype(int).tolist(),
        (DAY, "fate"): fates,
        **{(f"{DAY}_{part}", "energy_joules"): [value] for part, value in parts.items()},
    }
    made = board_provenance(board) | {"assumed_watts": parameters.working_watts()}
    day = parameters.model_dump(include=set(Day.model_fields))
    return [
        board_record(board, scheme, day, operation, metric, values, made)
        for (operation, metric), values in samples.items()
    ]


def has_day(results: Results) -> bool:
    """Whether the sensor ran, and the simulator has the cycles with which to predict it."""
    days = results.select(operation=DAY, metric="fate")
    return bool(days) and any(
        scheme_of(record) == scheme_of(days[-1])
        for record in results.select(target=days[-1].target, operation="offline", metric="cycles")
    )


@dataclass(frozen=True)
class DayRun:
    """The sensor's last day in a run, beside what the simulator makes of the same day."""

    setting: Setting
    day: Day
    scheme: str
    charge: list[float]
    coupons: list[float]
    fates: list[float]
    joules: dict[str, float]
    predicted: Outcome

    @classmethod
    def of(cls, results: Results) -> Self:
        last = results.some(operation=DAY, metric="fate")[-1]
        setting = Setting(results, last.target)
        day = stored_as(Day, last.parameters, "the sensor's day")
        own = Results(results.select(target=last.target, scheme=last.scheme))
        charge, coupons = (own.one(operation=DAY, metric=x).samples for x in ("charge", "coupons"))
        joules = {
            record.operation.removeprefix(f"{DAY}_"): record.samples[0]
            for record in own.select(metric="energy_joules")
        }
        predicted = simulate(
            day.node(),
            setting.with_baseline(scheme_of(last)).costs,
            day.harvest,
            day.arrivals,
            days=1,
            charge=day.charge,
            step_seconds=STEP_SECONDS,
        )
        return cls(setting, day, last.scheme, charge, coupons, last.samples, joules, predicted)
