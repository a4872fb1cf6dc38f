"""The speed comparison with other libraries, each called through its own Python interface."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version

from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA44PrivateKey
from nacl.signing import SigningKey

from pqoffline import _core
from pqoffline.errors import InvalidOption
from pqoffline.installing import extra_cure
from pqoffline.measure.benchmark import check_runs
from pqoffline.measure.host import point_record, sampler_for, timing_provenance
from pqoffline.measure.interleave import Sampler, interleave, time_calls
from pqoffline.measure.points import MESSAGE_BYTES, Point
from pqoffline.measure.provenance import host_provenance
from pqoffline.measure.ratios import Estimate, round_costs
from pqoffline.measure.records import Record
from pqoffline.measure.threads import measure_threads
from pqoffline.schemes import registry

RUNS = 1000
_RUNS_PER_THREADED_RUN = 20
FN_DSA_LOGN = 9
LIBRARY_ML_DSA = "ml-dsa-44-cryptography"
# Each peer's distribution and its usual spelling.
PEERS = {"ed25519": "PyNaCl", "fn-dsa-512": "py-fn-dsa", LIBRARY_ML_DSA: "cryptography"}


@dataclass(frozen=True)
class Comparison:
    """Our time for some operations over a peer's time for its own, and the most it should be."""

    scheme: str
    operations: tuple[str, ...]
    peer: str
    peer_operations: tuple[str, ...]
    goal: float

    def costs(self, records: Sequence[Record]) -> tuple[Estimate, Estimate, Estimate]:
        """Our nanoseconds, the peer's, and their ratio."""
        found = {(record.scheme, record.operation): record for record in records}
        ours = round_costs(*(found[self.scheme, name] for name in self.operations))
        theirs = round_costs(*(found[self.peer, name] for name in self.peer_operations))
        return Estimate.of(ours), Estimate.of(theirs), Estimate.of(ours / theirs)


COMPARISONS = (
    Comparison("oo-falcon-512", ("online",), "ed25519", ("sign",), 0.28),
    Comparison("lazy-falcon-512", ("online",), "ed25519", ("sign",), 0.28),
    Comparison("oo-falcon-512", ("online", "verify"), "ed25519", ("sign", "verify"), 0.28),
    Comparison("falcon-512", ("verify",), "fn-dsa-512", ("verify",), 0.35),
    Comparison("falcon-512", ("sign",), "fn-dsa-512", ("sign",), 0.36),
    Comparison("falcon-512", ("keygen",), "fn-dsa-512", ("keygen",), 0.80),
    Comparison("ml-dsa-44", ("online",), LIBRARY_ML_DSA, ("sign",), 0.25),
    Comparison("batch-falcon-512", ("sign_batch",), "falcon-512", ("sign",), 1 / 15),
)


def measure_peers(runs: int = RUNS) -> list[Record]:
    """The records that COMPARISONS need, from one interleaved run."""
    check_runs(runs)
    _core.check_build_is_current()
    theirs = _fn_dsa_samplers() | _ed25519_samplers() | _ml_dsa_samplers()
    ours = dict.fromkeys((row.scheme, name) for row in COMPARISONS for name in row.operations)
    points = [Point(registry.scheme(scheme), operation) for scheme, operation in ours]
    provenance = host_provenance(*PEERS.values())
    taken = interleave([*map(sampler_for, points), *theirs.values()], runs)
    return (
        [
            point_record(point, series, provenance)
            for point, series in zip(points, taken[: len(points)], strict=True)
        ]
        + [
            Record.of(
                series.samples,
                scheme=scheme,
                options={},
                parameters={} if operation == "keygen" else {"message_bytes": MESSAGE_BYTES},
                implementation=f"{PEERS[scheme]} {version(PEERS[scheme])}, called directly",
                target="host",
                operation=operation,
                metric="time_ns",
                basis="measured",
                provenance=provenance | timing_provenance(series),
                error=series.error,
            )
            for (scheme, operation), series in zip(theirs, taken[len(points) :], strict=True)
        ]
        + measure_threads(math.ceil(runs / _RUNS_PER_THREADED_RUN), provenance)
    )


def _messages(count: int) -> list[bytes]:
    return [os.urandom(MESSAGE_BYTES) for _ in range(count)]


def _ed25519_samplers() -> dict[tuple[str, str], Sampler]:
    key = SigningKey.generate()

    def sign(count: int) -> list[int]:
        return time_calls([(key.sign, (message,)) for message in _messages(count)])

    def verify(count: int) -> list[int]:
        check = key.verify_key.verify
        return time_calls([(check, (key.sign(message),)) for message in _messages(count)])

    return {("ed25519", "sign"): sign, ("ed25519", "verify"): verify}


def _ml_dsa_samplers() -> dict[tuple[str, str], Sampler]:
    key = MLDSA44PrivateKey.generate()

    def sign(count: int) -> list[int]:
        return time_calls([(key.sign, (message,)) for message in _messages(count)])

    return {(LIBRARY_ML_DSA, "sign"): sign}


def _fn_dsa_samplers() -> dict[tuple[str, str], Sampler]:
    try:
        import py_fn_dsa as peer
    except ImportError as error:
        raise InvalidOption(f"the comparison needs py-fn-dsa: {extra_cure('peers')}") from error
    public, private = peer.keygen(FN_DSA_LOGN)

    def keygen(count: int) -> list[int]:
        return time_calls([(peer.keygen, (FN_DSA_LOGN,))] * count)

    def sign(count: int) -> list[int]:
        return time_calls([(peer.sign, (private, message)) for message in _messages(count)])

    def verify(count: int) -> list[int]:
        signed = [(public, peer.sign(private, message), message) for message in _messages(count)]
        return time_calls([(peer.verify, arguments) for arguments in signed])

    return {
        ("fn-dsa-512", "keygen"): keygen,
        ("fn-dsa-512", "sign"): sign,
        ("fn-dsa-512", "verify"): verify,
    }
