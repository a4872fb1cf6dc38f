"""What a second thread gains in offline work."""

from collections.abc import Sequence
from functools import partial

from pydantic import JsonValue

from pqoffline.measure.host import host_record, timing_provenance
from pqoffline.measure.interleave import interleave, time_calls
from pqoffline.measure.ratios import Estimate, round_costs
from pqoffline.measure.records import Record
from pqoffline.schemes import registry

SCHEME = "oo-falcon-512"
GOAL = 1.7
_THREADS = (1, 2)
_SIGNATURES = 512  # of one call, whose share a sample is


def measure_threads(runs: int, provenance: dict[str, JsonValue]) -> list[Record]:
    scheme = registry.scheme(SCHEME)

    def sample(threads: int, count: int) -> list[int]:
        calls = [partial(scheme.generate().precompute, threads=threads) for _ in range(count)]
        return [t // _SIGNATURES for t in time_calls([(call, (_SIGNATURES,)) for call in calls])]

    taken = interleave([partial(sample, threads) for threads in _THREADS], runs)
    return [
        host_record(
            scheme,
            {"threads": threads, "signatures": _SIGNATURES},
            "offline",
            "time_ns",
            series.samples,
            provenance | timing_provenance(series),
            series.error,
        )
        for threads, series in zip(_THREADS, taken, strict=True)
    ]


def speed_up(records: Sequence[Record]) -> Estimate:
    found = {record.parameters.get("threads"): record for record in records}
    one, two = (round_costs(found[threads]) for threads in _THREADS)
    return Estimate.of(one / two)
