"""The records of C schemes, from an emulated core or a board."""

from collections.abc import Sequence
from functools import partial

from pydantic import JsonValue

from pqoffline.records.record import Record, Setting
from pqoffline.schemes.c_source.scheme import CScheme
from pqoffline.targets.device.boards import Board
from pqoffline.targets.device.c_schemes.driver import CDevice, Run
from pqoffline.targets.device.c_schemes.images import CImage, build_c_image
from pqoffline.targets.device.driver import check_message_bytes
from pqoffline.targets.device.images import section_bytes
from pqoffline.targets.device.profiling import with_profile
from pqoffline.targets.device.provenance import board_provenance, board_record
from pqoffline.targets.device.session import connect, patience
from pqoffline.targets.draws import Draws
from pqoffline.targets.points import Point
from pqoffline.targets.progress import show_progress
from pqoffline.targets.settings import Settings


class CBench:
    """Measures points of C schemes. It builds every image at once, so that errors come early."""

    def __init__(
        self, points: Sequence[Point], board: Board, port: str | None, settings: Settings
    ) -> None:
        self._port, self._settings = port, settings
        board = board.with_memory(settings.ram, settings.flash, roomy=True)
        board = board.with_fast_ram(settings.fast_ram)
        self._points: dict[CScheme, list[Point]] = {}
        for point in dict.fromkeys(points):
            assert isinstance(point.scheme, CScheme)
            check_message_bytes(point.message_bytes)
            self._points.setdefault(point.scheme, []).append(point)
        toolchain = settings.given().get("toolchain")
        self._images = {each: build_c_image(board, each.source, toolchain) for each in self._points}

    @property
    def schemes(self) -> list[CScheme]:
        return list(self._points)

    def measure(self, scheme: CScheme, runs: int) -> list[Record]:
        points, image = self._points[scheme], self._images[scheme]
        # Keys take no message, so any length's samples serve for them.
        lengths = [p.message_bytes for p in points if p.definition.has_message]
        lengths = list(dict.fromkeys(lengths or [points[0].message_bytes]))
        samples = sample_image(image, self._port, self._settings, lengths, runs)
        records = []
        for point in points:
            taken = samples.get(point.message_bytes) or samples[lengths[0]]
            records += self._records(point, image, taken)
        return records

    def _records(self, point: Point, image: CImage, runs: Sequence[Run]) -> list[Record]:
        board, provenance = image.board, _provenance(point, image)

        def record(
            operation: str, parameters: dict[str, Setting], metric: str, values: list[int]
        ) -> Record:
            return board_record(
                board, point.scheme, parameters, operation, metric, values, provenance
            )

        if point.operation == "public_key":
            return [record("public_key", point.parameters, "size_bytes", [image.sizes.public_key])]
        if point.operation == "signature":
            lengths = [run.signature_bytes for run in runs]
            sized = record("signature", point.parameters, "size_bytes", lengths)
            return [sized.with_provenance({"limit_bytes": image.sizes.signature})]
        samples = [run.costs[point.operation] for run in runs]
        code_bytes, static_bytes = image.alone(point.operation)
        metrics = {
            board.counts: [sample.cycles for sample in samples],
            "ram_bytes": [sample.ram_bytes + static_bytes for sample in samples],
            "stack_bytes": [sample.stack_bytes for sample in samples],
            "code_bytes": [code_bytes],
        }
        records = [record(point.operation, point.parameters, *each) for each in metrics.items()]
        stacks = [sample.stacks for sample in samples]
        records = with_profile(records, stacks, self._settings.hash_functions, is_ours=False)
        if point.operation == "keygen":  # the one point that a scheme cannot have twice
            sizes = section_bytes(*image.own_objects)
            named = zip(("text", "data", "bss", "total"), (*sizes, sum(sizes)), strict=True)
            records += [record("all", {}, f"{name}_bytes", [size]) for name, size in named]
        return records


def sample_image(
    image: CImage, port: str | None, settings: Settings, lengths: Sequence[int], runs: int
) -> dict[int, list[Run]]:
    """For each length of message, the cost of every operation in each run."""
    board = image.board
    connection = connect(board, port, lambda: image, limit=settings.limit, profile=settings.profile)
    with connection as (link, _, emulator):
        profiler = emulator.profiler if emulator else None
        device = CDevice(link, image, patience(board, settings.limit), profiler)
        samples = {}
        for length in lengths:
            sample = partial(device.sample, Draws(settings.seed), length)
            steps = show_progress(range(runs), f"Running {image.title}")
            samples[length] = [sample(is_first=run == 0) for run in steps]
        return samples


def _provenance(point: Point, image: CImage) -> dict[str, JsonValue]:
    source = image.source
    shared = "pqoffline" if source.checkout is None else source.checkout.kind
    return board_provenance(image.board) | {
        "compiler": image.toolchain.version,
        "flags": " ".join(image.flags),
        "c_library": "newlib" if image.toolchain.has_c_library else "zig",
        "includes": [folder.name for folder in source.includes],
        "shared_code": f"{shared}: {' '.join(image.shared_files) or 'none'}",
        "folder_digest": image.source_digest,
        "image": image.id,
        "security": point.scheme.security.status,
    }
