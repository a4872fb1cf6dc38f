"""Finding a run's numbers, for the claims and the figures alike."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pqoffline.records.record import InvalidResults, Record
from pqoffline.studies.results import Results, by_setting

HANDSHAKE = "tls_handshake"
CAPACITY = "handshakes_per_cpu_second"
JUDGED_SIZE, JUDGED_LOAD = 32, 0.5
MEDIAN_LATENCY = "median_latency_ns"  # one sample a round
# The forms of the size figures, by their options.
FORMS: dict[str, dict[str, str | int]] = {
    "tweakable": {"format": "tweakable", "node_bytes": 16},
    "tweakable, 32-byte nodes": {"format": "tweakable", "node_bytes": 32},
    "ietf": {"format": "ietf"},
}


def label(base: str) -> str:
    name = base.replace(":arithmetic=", ", ").replace("falcon", "Falcon")
    name = name.replace("sphincs-sha256", "SPHINCS+")
    return name.replace("ml-dsa", "ML-DSA").replace("ecdsa-p", "ECDSA P-")


def typical(record: Record) -> float:
    """The median, of something that a run may be divided by."""
    if record.median is None or record.median <= 0:
        raise InvalidResults(f"{record.metric} of {record.scheme} is not positive: measure again")
    return record.median


def _rounds(record: Record) -> NDArray[np.float64]:
    if min(record.samples, default=0) <= 0:
        raise InvalidResults(f"{record.metric} of {record.scheme} is not positive: measure again")
    return np.array(record.samples, dtype=float)


def by_size(records: list[Record]) -> dict[int, Record]:
    return {int(size): record for size, record in by_setting(records, "batch_size").items()}


def lengths(results: Results, form: str, part: str) -> dict[int, float]:
    found = by_size(results.select(operation=part, metric="size_bytes", **FORMS[form]))
    return {count: typical(record) for count, record in found.items()}


def added_bytes(results: Results, form: str) -> dict[int, float]:
    root = lengths(results, form, "root_signature")
    return {n: whole - root[n] for n, whole in lengths(results, form, "signature").items()}


def compact_bytes(results: Results, form: str) -> dict[int, float]:
    """A message's share of what is sent, when the batch's shared part goes once."""
    shared = lengths(results, form, "shared_part")
    return {n: own + shared[n] / n for n, own in lengths(results, form, "own_part").items()}


def bases(results: Results, operation: str) -> list[str]:
    """As the sweep names them, and in its order."""
    names = [record.parameters.get("base") for record in results.select(operation=operation)]
    return [name for name in dict.fromkeys(names) if isinstance(name, str)]


def batch_costs(results: Results, base: str, metric: str) -> dict[int, Record]:
    return by_size(results.select(operation="whole_batch", base=base, metric=metric))


def hsm_rates(results: Results) -> dict[int, Record]:
    return by_size(results.select(operation="hsm_sign", metric="signatures_per_second"))


@dataclass(frozen=True)
class Server:
    """The handshakes of one TLS server. A load of 0 is as many as it can take."""

    results: Results
    base: str
    mode: str  # "plain", "batch", "eager" or "control"

    def select(self, metric: str) -> list[Record]:
        return self.results.select(
            operation=HANDSHAKE, base=self.base, mode=self.mode, metric=metric
        )

    def at_peak(self, metric: str) -> Record:
        return self.results.one(
            operation=HANDSHAKE, base=self.base, mode=self.mode, metric=metric, load=0
        )

    def peak(self, metric: str) -> float:
        return typical(self.at_peak(metric))

    def over(self, other: "Server", metric: str) -> NDArray[np.float64]:
        """The ratio of two peaks, in each round."""
        return _rounds(self.at_peak(metric)) / _rounds(other.at_peak(metric))

    def gain(self, other: "Server", metric: str) -> float:
        """The ratio of two median peaks, which is that of their bars in the figure."""
        return self.peak(metric) / other.peak(metric)

    def median_latencies(self, load: float) -> NDArray[np.float64]:
        """Of each round. Runs of release 0.1.0 have one round, and no record of its median."""
        kept = by_setting(self.select(MEDIAN_LATENCY), "load").get(load)
        return _rounds(kept) if kept else np.array([typical(self.latencies[load])])

    @property
    def latencies(self) -> dict[float, Record]:
        """By load, of the runs with an offered rate."""
        found = by_setting(self.select("latency_ns"), "load")
        return {load: record for load, record in found.items() if load}


class Servers(NamedTuple):
    plain: Server
    batch: Server  # waits for a batch to fill
    eager: Server  # signs as soon as it has nothing else to do; the claims are judged on it


def servers(results: Results) -> dict[str, Servers]:
    """By base."""
    return {
        base: Servers(*(Server(results, base, mode) for mode in Servers._fields))
        for base in bases(results, HANDSHAKE)
        if results.select(operation=HANDSHAKE, base=base, mode="batch")
    }


def control_server(results: Results) -> Server | None:
    found = results.select(operation=HANDSHAKE, mode="control")
    return Server(results, str(found[0].parameters.get("base")), "control") if found else None


def why_no_tls(results: Results) -> dict[str, str]:
    """The cause, and what to do, for each base that had no handshakes."""
    absent = results.select(operation="tls_absent")
    return {str(r.parameters.get("base")): str(r.provenance.get("reason")) for r in absent}
