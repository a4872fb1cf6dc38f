"""The experiments: what signing costs on the host and on a device, and what it stores.

By default every scheme runs, and so does profile=small where it changes signing. lms runs at height
5, at which a device can sign. To save time, emulated cores leave out SLH-DSA, padded Falcon and the
historical schemes, except the m4 in a full run, and a quick run leaves the `s` sets out on the
host. `brief_on = []` runs them all. The emulated m7 counts no cycles, and leaves only the host.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated

from pqoffline._core.descriptor import descriptors
from pqoffline.energy.model import assumed_power, joules
from pqoffline.errors import InvalidOption
from pqoffline.records.provenance import host_provenance
from pqoffline.records.record import Record
from pqoffline.schemes import Scheme, registry
from pqoffline.schemes.batch import Batch
from pqoffline.studies.devices import OnDevice, check_counts_cycles
from pqoffline.sweeps import Parameters, SampleCount
from pqoffline.sweeps.experiments import checked_by
from pqoffline.targets.device.boards import Board
from pqoffline.targets.device.images import build_image
from pqoffline.targets.device.provenance import board_provenance, board_record
from pqoffline.targets.device.toolchains import DoesNotFit
from pqoffline.targets.host.target import Host, host_record
from pqoffline.targets.points import Point

NAME = "side-by-side"
NO_COST = "no_cost"  # the operation of a record whose provenance says why a scheme has no costs
_FITTING = {"lms": "lms:height=5"}  # the tallest tree that a device takes
# The ends of the names of those that take ten milliseconds or more to sign.
_SLOW = ("gemss-128", "-128s", "shake-128f", "-192s", "-192f", "-256s", "-256f")
_SLOWEST = ("-128s", "-192s", "-256s")  # up to seconds on the host
_SLOW_ON_DEVICE = ("-128f",)  # hundreds of millions of cycles


def _refuse_batches(names: list[str]) -> None:
    if any(isinstance(registry.scheme(name), Batch) for name in names):
        raise InvalidOption("a batch has no one latency: leave it to the study `batch`")


def _built_in() -> list[str]:
    """Every scheme, and the small profile of those that sign differently under it."""
    small = [row.name for row in descriptors() if row.name.endswith(":profile=small")]
    return [*(_FITTING.get(name, name) for name in registry.built_in_names()), *small]


class Chosen(Parameters):
    schemes: Annotated[list[str], checked_by(_refuse_batches)]
    brief_on: Sequence[str] = ()

    def is_brief(self, target: str) -> bool:
        return target in self.brief_on and not self.schemes

    def resolve(self) -> list[Scheme]:
        names = self.schemes or _built_in()
        return list(dict.fromkeys(map(registry.scheme, names)))


class OnHost(Chosen):
    runs: SampleCount
    slow_runs: SampleCount


class Firmwares(Chosen, OnDevice):
    retry_factor: SampleCount = 10  # where attempts repeat, a cost varies as much as its mean


def host(parameters: OnHost) -> Iterator[Record]:
    schemes, machine = parameters.resolve(), Host()
    is_brief = parameters.is_brief(Host.name)
    left_out = [each for each in schemes if is_brief and each.name.endswith(_SLOWEST)]
    schemes = [each for each in schemes if each not in left_out]
    for is_slow, runs in ((False, parameters.runs), (True, parameters.slow_runs)):
        if points := [
            p for each in schemes if each.name.endswith(_SLOW) == is_slow for p in _points(each)
        ]:
            yield from machine.measure(points, runs)
    provenance = host_provenance()
    for each in schemes:
        runs = 1 if each.fixed_length else parameters.runs
        yield from machine.measure([Point(each, "signature")], runs)
        if (stored := each._stored_bytes()) is not None:
            yield host_record(each, {}, "stored", "size_bytes", [stored], provenance)
    why = provenance | {"reason": "not measured: too slow for a brief run"}
    for each in left_out:
        yield host_record(each, {}, NO_COST, "schemes", [1], why)


def device(parameters: Firmwares) -> Iterator[Record]:
    from pqoffline.targets.device.target import DeviceTarget  # needs the extra

    board = parameters.board
    check_counts_cycles(board)
    target = DeviceTarget(board, parameters.port or None)
    signers = []
    for each in parameters.resolve():
        try:
            if "online" not in target.operations(each):
                limit = target.limit(each)
                reason = limit.partition(f" on {board.name}: ")[2] if limit else "it only verifies"
                yield _no_cost(board, each, f"cannot sign: {reason}")
            elif parameters.is_brief(board.name) and (reason := _why_left_out(each)):
                yield _no_cost(board, each, f"not measured: {reason}")
            else:
                signers.append(build_image(board, each).scheme)
        except (InvalidOption, DoesNotFit) as error:
            reason = "it runs on the host only" if "host only" in str(error) else str(error)
            yield _no_cost(board, each, f"cannot sign: {reason}")
    for each in dict.fromkeys(signers):  # a core without doubles runs two arithmetics alike
        costed, records = _points(each), []
        # A key that lasts takes no share of the work, but making it may have to fit the RAM.
        points = dict.fromkeys([*costed, Point(each, "keygen")])
        for runs, alike in groupby(points, lambda point: _device_runs(point, parameters)):
            records += target.measure(list(alike), runs)
        counted = [
            r for r in records if r.metric == "cycles" and Point(each, r.operation) in costed
        ]
        yield from counted
        yield from (record for record in records if record.metric == "ram_bytes")
        yield from _energies(board, counted)


def _why_left_out(scheme: Scheme) -> str:
    if scheme.name.endswith(_SLOW_ON_DEVICE):
        return "too slow to emulate in a brief run"
    if scheme.security.status == "historical" or scheme.name.startswith("falcon-padded"):
        return "a brief run leaves out historical schemes and padded Falcon"
    return ""


def _device_runs(point: Point, parameters: Firmwares) -> int:
    scheme, operation = point.scheme, point.operation
    builds_tree = scheme.name in ("lms", "hss") and operation in ("offline", "keygen")
    if builds_tree or scheme.name.endswith(_SLOW_ON_DEVICE):  # long, and much the same each time
        return 1
    if operation == "keygen" and not scheme.budget:
        return 1
    retries = scheme.tokens_per_signature > 1 and operation != "offline"
    return parameters.runs * (parameters.retry_factor if retries else 1)


def _no_cost(board: Board, scheme: Scheme, reason: str) -> Record:
    made = board_provenance(board) | {"security": scheme.security.status, "reason": reason}
    return board_record(board, scheme, {}, NO_COST, "schemes", [1], made)


def _points(scheme: Scheme) -> list[Point]:
    """A key with a budget has to be replaced, so its generation is offline work too.

    `sign` is plain signing. Short-term keys have none: they are made ahead in any case.
    """
    has_short_term_keys = scheme._has_short_term_keys or scheme.signatures_per_key > 1
    needed = {
        "online": True,
        "sign": scheme.has_offline_phase and not has_short_term_keys,
        "offline": scheme.has_offline_phase,
        "keygen": scheme.budget,
    }
    return [Point(scheme, operation) for operation, is_needed in needed.items() if is_needed]


def _energies(board: Board, cycles: Sequence[Record]) -> Iterator[Record]:
    if (power := assumed_power(board)) is None:
        return
    for record in cycles:
        samples = [joules(x, board.clock_hz, power.watts) for x in record.samples]
        energy = record.with_samples(samples, metric="energy_joules", basis="modelled")
        yield energy.with_provenance({"assumed_from": power.source})
