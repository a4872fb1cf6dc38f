"""The targets that run firmware: the emulated cores and the boards."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice

from pydantic import JsonValue

from pqoffline.records.operations import OPERATIONS, operations_of
from pqoffline.records.record import Record
from pqoffline.schemes import Scheme
from pqoffline.targets.device.boards import Board
from pqoffline.targets.device.c_schemes.measuring import CBench
from pqoffline.targets.device.driver import Device, check_message_bytes
from pqoffline.targets.device.families import firmware_for, unstated_arithmetic
from pqoffline.targets.device.images import Image, build_image, scheme_on
from pqoffline.targets.device.profiling import check_profiles, warn_of_unused, with_profile
from pqoffline.targets.device.provenance import board_provenance, board_record
from pqoffline.targets.device.session import check_port, open_device
from pqoffline.targets.device.streaming import DeviceVerifier
from pqoffline.targets.device.workloads import DeviceWorkload, Sample, blaming_device
from pqoffline.targets.draws import Draws
from pqoffline.targets.points import Point, warn_of_long_samples
from pqoffline.targets.progress import overall_progress, show_progress
from pqoffline.targets.settings import DEFAULTS, Settings
from pqoffline.targets.streams import Sender, senders


class DeviceTarget:
    """A failure of the device is raised, since every later point would share it."""

    def __init__(self, board: Board, port: str | None, settings: Settings = DEFAULTS) -> None:
        if settings.profile:
            check_profiles(board)
        check_port(board, port)
        self.name = board.name
        self.board = board.with_memory(settings.ram, settings.flash)
        self.board = self.board.with_fast_ram(settings.fast_ram)
        self._unsized = board  # C schemes get more memory by default
        self.port = port
        self.settings = settings
        self.toolchain = settings.toolchain

    def operations(self, scheme: Scheme) -> list[str]:
        if (built := scheme_on(self.board, scheme))._c_parts:
            return operations_of(built)
        firmware = firmware_for(self.board, scheme, toolchain=self.toolchain)
        # A streaming verifier has an image of its own.
        in_images = {*(firmware.entries or OPERATIONS), "stream_verify"}
        present = [name for name in operations_of(firmware.scheme) if name in in_images]
        return [name for name in present if not OPERATIONS[name].is_size]

    def limit(self, scheme: Scheme) -> str | None:
        """Why the scheme has fewer operations here than on the host, if it has."""
        if scheme._c_parts:
            return None
        return firmware_for(self.board, scheme, toolchain=self.toolchain).why_verify_only

    def measure(self, points: Sequence[Point], runs: int) -> list[Record]:
        """Points that the board runs alike, such as native and fixed Falcon on an M4, are one."""
        by_image: dict[tuple[Scheme, bool], list[Point]] = {}
        points = [
            Point(scheme_on(self.board, p.scheme), p.operation, p.message_bytes) for p in points
        ]
        for point in dict.fromkeys(p for p in points if not p.scheme._c_parts):
            if not (streaming := point.operation == "stream_verify"):
                check_message_bytes(point.message_bytes)
            by_image.setdefault((point.scheme, streaming), []).append(point)
        for scheme, streaming in by_image:  # one that does not fit should not wait for the others
            build_image(self.board, scheme, self.toolchain, streaming=streaming)
        from_c = [point for point in points if point.scheme._c_parts]
        c_bench = CBench(from_c, self._unsized, self.port, self.settings)
        warn_of_long_samples(points, runs)
        steps = [partial(self._measure_image, *key, own, runs) for key, own in by_image.items()]
        steps += [partial(c_bench.measure, scheme, runs) for scheme in c_bench.schemes]
        title, seed = f"Running on {self.name}", self.settings.seed
        with overall_progress(steps, title, lambda _: title) as each:
            records = [record for step in each for record in step()]
        warn_of_unused(self.settings.hash_functions, records)
        return records if seed is None else [r.with_provenance({"seed": seed}) for r in records]

    def _measure_image(
        self, scheme: Scheme, streaming: bool, points: Sequence[Point], runs: int
    ) -> list[Record]:
        records, seed, hashes = [], self.settings.seed, self.settings.hash_functions
        with open_device(
            self.board,
            self.port,
            scheme,
            streaming=streaming,
            toolchain=self.toolchain,
            limit=self.settings.given().get("limit"),
            profile=self.settings.profile,
        ) as device:
            for point in show_progress(points, f"Running {scheme} on {self.name}"):
                if streaming:
                    fresh = senders(point.scheme, point.message_bytes, seed)
                    records += stream_records(point, device, islice(fresh, runs), hashes)
                else:
                    workload = DeviceWorkload(device, point.message_bytes, Draws(seed))
                    samples = workload.sample(point.operation, runs)
                    records += _records(point, samples, device.image, hashes)
        return records


def device_provenance(image: Image) -> dict[str, JsonValue]:
    return board_provenance(image.board) | {
        "compiler": image.compiler,
        "flags": image.flags,
        "image": image.id,
        "max_tokens": image.firmware.max_tokens,
        "security": image.scheme.security.status,
        **unstated_arithmetic(image.board, image.scheme),
    }


def stream_records(
    point: Point, device: Device, samples: Iterable[Sender], hashes: Sequence[str] = ()
) -> list[Record]:
    costs = []
    for sender in samples:
        verifier = DeviceVerifier(device, *sender.setup)
        with blaming_device("rejected a valid signature"):
            sender.serve(verifier)
        costs.append(verifier.cost)
    return _records(
        point,
        [Sample(cost.cycles, cost.stack_bytes, cost.ram_bytes, cost.stacks) for cost in costs],
        device.image,
        hashes,
        code_bytes_without_hash=[device.image.code_bytes(point.operation, with_hash=False)],
        buffer_bytes=[cost.buffer_bytes for cost in costs],
        received_bytes=[cost.received_bytes for cost in costs],
        chunks=[cost.chunks for cost in costs],
    )


def _records(
    point: Point, samples: Sequence[Sample], image: Image, hashes: Sequence[str], **more: list[int]
) -> list[Record]:
    board, static_bytes = image.board, image.core_static_bytes()
    metrics = {
        board.counts: [sample.cycles for sample in samples],
        "ram_bytes": [sample.ram_bytes + static_bytes for sample in samples],
        "stack_bytes": [sample.stack_bytes for sample in samples],
        "code_bytes": [image.code_bytes(point.operation)],
        **more,
    }
    workload = point.parameters
    provenance = device_provenance(image)
    records = [
        board_record(board, point.scheme, workload, point.operation, metric, values, provenance)
        for metric, values in metrics.items()
    ]
    return with_profile(records, [sample.stacks for sample in samples], hashes, is_ours=True)
