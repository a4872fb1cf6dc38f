"""The study's experiments: each signer's cycles on a device, and the node that is assumed."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Literal, Self

from pydantic import JsonValue, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from pqoffline.energy.harvesting import Node
from pqoffline.energy.harvesting.costs import coupon_size
from pqoffline.energy.harvesting.flash import STM32G474, STORE_OFFLINE, STORE_ONLINE
from pqoffline.energy.model import assumed_power
from pqoffline.errors import InvalidOption
from pqoffline.records.provenance import host_provenance
from pqoffline.records.record import ONLINE_WITHIN_STORE, Basis, Record
from pqoffline.schemes import Scheme, registry
from pqoffline.studies.devices import OnDevice, check_counts_cycles
from pqoffline.sweeps import Parameters
from pqoffline.targets.device.boards import Board
from pqoffline.targets.device.images import build_image
from pqoffline.targets.device.provenance import board_record
from pqoffline.targets.device.session import open_device
from pqoffline.targets.device.toolchains import DoesNotFit
from pqoffline.targets.device.workloads import DeviceWorkload
from pqoffline.targets.points import MESSAGE_BYTES, Point
from pqoffline.targets.progress import show_progress

if TYPE_CHECKING:
    from pqoffline.targets.device.driver import Device

NAME = "precomputation"
Samples = dict[tuple[str, str], list[float]]  # by operation and metric
_MEASURED = ("keygen", "sign", "offline", "online")


class Assumed(Parameters):
    """What the talk does not give. The rest is as a Node has it by default."""

    farads: PositiveFloat
    stored_signatures: PositiveInt
    radio_joules_per_byte: NonNegativeFloat
    storage_joules_per_byte: Literal["quoted"] | NonNegativeFloat
    peak_watts: NonNegativeFloat

    def node(self) -> Node:
        prices = STM32G474.prices
        if self.storage_joules_per_byte != "quoted":
            prices = dict.fromkeys(prices, self.storage_joules_per_byte)
        return Node(
            farads=self.farads,
            stored_signatures=self.stored_signatures,
            radio_joules_per_byte=self.radio_joules_per_byte,
            **prices,
        )


class Signer(OnDevice):
    scheme: str
    watts: NonNegativeFloat = 0  # 0 for the board's own figure
    zeroable: bool = True  # the flash lets signing overwrite its spent coupons with zeros

    @model_validator(mode="after")
    def _check_signer(self) -> Self:
        if not registry.scheme(self.scheme)._stored_bytes():
            raise InvalidOption(
                f"{self.scheme} has no coupons: choose a scheme with an offline phase"
            )
        check_counts_cycles(self.board)
        self.working_watts()
        return self

    def working_watts(self) -> float:
        power = assumed_power(self.board)
        if self.watts:
            return self.watts
        if power is None:
            raise InvalidOption(
                f"no current is assumed for {self.target}: give its file a [power] table, or set "
                "the parameter watts"
            )
        return power.watts


def node(parameters: Assumed) -> list[Record]:
    """The assumptions are a record's parameters, so that stored results are redrawn under them."""
    record = Record.of(
        [parameters.node().usable_joules],
        scheme="node",
        options={},
        parameters=parameters.model_dump(),
        implementation="pqoffline",
        target="node",
        operation="full_charge",
        metric="energy_joules",
        basis="modelled",
        provenance=host_provenance(),
    )
    return [record]


def device(parameters: Signer) -> list[Record]:
    """A coupon's size and, if the firmware fits, each phase's cycles and use of flash."""
    from pqoffline.targets.device.target import device_provenance  # needs the extra

    board, scheme = parameters.board, registry.scheme(parameters.scheme)
    samples: Samples = {("coupon", "size_bytes"): [coupon_size(scheme)]}
    provenance: dict[str, JsonValue]
    if reason := _why_not_run(board, scheme):
        provenance = host_provenance() | {"does_not_fit": reason}
    else:
        with open_device(board, parameters.port or None, scheme) as running:
            provenance = device_provenance(running.image)
            provenance["assumed_watts"] = parameters.working_watts()
            for operation in show_progress(_MEASURED, f"Running {scheme} on {board.name}"):
                samples |= _sample(running, operation, parameters.runs)
        provenance["zeroable"] = parameters.zeroable
        samples |= _count_flash(scheme, board, parameters.zeroable)
    return [
        board_record(
            board,
            scheme,
            {} if metric.endswith("_bytes") else Point(scheme, operation).parameters,
            operation,
            metric,
            values,
            provenance,
            _basis(board, operation, metric),
        )
        for (operation, metric), values in samples.items()
    ]


def _basis(board: Board, operation: str, metric: str) -> Basis:
    is_flash = operation in (STORE_OFFLINE, STORE_ONLINE)
    return "modelled" if is_flash or (board.emulated and metric == "cycles") else "measured"


def _count_flash(scheme: Scheme, board: Board, zeroable: bool) -> Samples:
    """For a board too, the sensor runs on the emulated core of its kind."""
    from pqoffline.energy.harvesting.sensor import Unsupported, count_flash  # needs the extra

    try:
        uses = count_flash(scheme, board.core, STM32G474, zeroable)
    except Unsupported:
        return {}  # the figures say whose storage was not counted
    return {
        (operation, metric): [value]
        for operation, use in zip((STORE_OFFLINE, STORE_ONLINE), uses, strict=True)
        for metric, value in asdict(use).items()
    }


def _why_not_run(board: Board, scheme: Scheme) -> str | None:
    try:
        return build_image(board, scheme).firmware.why_verify_only
    except (InvalidOption, DoesNotFit) as error:
        return str(error)


def _sample(device: "Device", operation: str, runs: int) -> Samples:
    workload = DeviceWorkload(device, MESSAGE_BYTES)
    if operation == "online" and device.scheme.tokens_per_signature > 1:
        # The study needs the cost of an attempt with a coupon, so its mean is not `online`.
        taken = [workload.online_within_store() for _ in range(runs)]
        return {
            (ONLINE_WITHIN_STORE, "cycles"): [sample.cycles for sample, _ in taken],
            (ONLINE_WITHIN_STORE, "attempts"): [attempts for _, attempts in taken],
        }
    return {(operation, "cycles"): [sample.cycles for sample in workload.sample(operation, runs)]}
