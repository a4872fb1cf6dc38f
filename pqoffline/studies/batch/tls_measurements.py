"""The study's handshakes: the experiment `tls`, at rates that suit the machine."""

from collections.abc import Iterator

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from pqoffline.measure.host import host_record
from pqoffline.measure.progress import show_progress
from pqoffline.measure.provenance import host_provenance
from pqoffline.measure.records import Record, Setting
from pqoffline.measure.sweeps import Parameters
from pqoffline.measure.sweeps.experiments import find_experiment
from pqoffline.schemes import registry
from pqoffline.studies.batch.measurements import OverBase

# Nearer to a server's peak, latency is that of a queue that may never drain.
MOST_LOAD = 0.9


class Control(Parameters):
    whole_machine = True

    scheme: str
    seconds: PositiveFloat


class Handshakes(OverBase):
    whole_machine = True

    seconds: PositiveFloat
    loads: frozenset[PositiveFloat]
    max_batch: PositiveInt
    max_delay_seconds: NonNegativeFloat


def handshakes(parameters: Handshakes) -> Iterator[Record]:
    """Each server's peak, and then both at the same shares of the plain one's."""
    base = parameters.base
    if reason := _why_not(base):
        yield _absent(base, reason)
        return
    settings = parameters.model_dump(include={"seconds", "max_batch", "max_delay_seconds"})
    peaks: dict[str, float] = {}
    for load in show_progress([0, *sorted(parameters.loads)], f"TLS handshakes over {base}"):
        rate = max(1, round(load * peaks["plain"])) if load else 0
        for mode, scheme in (("plain", base), ("batch", f"batch-{base}")):
            if load and rate > MOST_LOAD * peaks[mode]:
                continue
            place: dict[str, Setting] = {"base": base, "mode": mode, "load": load}
            for record in _run(place, scheme=scheme, offered_rate=rate, **settings):
                if not load and record.metric == "handshakes_per_second":
                    peaks[mode] = record.median or 0
                yield record


def control(parameters: Control) -> Iterator[Record]:
    """A plain server's peak, and what a client without the provider meets."""
    if reason := _why_not(parameters.scheme):
        yield _absent(parameters.scheme, reason)
        return
    place: dict[str, Setting] = {"base": parameters.scheme, "mode": "control", "load": 0}
    yield from _run(place, **parameters.model_dump())


def _why_not(base: str) -> str | None:
    return "the TLS provider is not built"


def _run(place: dict[str, Setting], **settings: object) -> Iterator[Record]:
    function, model = find_experiment("tls")
    for record in function(model.model_validate(settings)):
        yield record.model_copy(update={"parameters": record.parameters | place})


def _absent(base: str, reason: str) -> Record:
    """The reason is stored, so that a redrawn report still gives it."""
    provenance = host_provenance() | {"reason": reason}
    return host_record(registry.scheme(base), {"base": base}, "tls_absent", "runs", [0], provenance)
