"""What to measure, and the interface of a machine that measures it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pqoffline.measure.records import Record
from pqoffline.schemes import Scheme

MESSAGE_BYTES = 32

# Every operation, in the order of tables. docs/benchmarks.md defines them.
OPERATIONS = (
    "keygen",
    "offline",
    "online",
    "sign",
    "verify",
    "sign_unprepared",
    "verify_unprepared",
    "offline_inner",
    "online_inner",
    "online_inner_unprepared",
    "sign_inner",
    "sign_inner_unprepared",
    "verify_inner",
    "public_key",
    "signature",
)


@dataclass(frozen=True)
class Point:
    """One operation of one scheme on one workload."""

    scheme: Scheme
    operation: str
    message_bytes: int = MESSAGE_BYTES


class Target(Protocol):
    """A machine to measure on. Register one in `targets.TARGETS`."""

    name: str

    def operations(self, scheme: Scheme) -> list[str]:
        """The names in OPERATIONS that this target can measure for `scheme`."""

    def measure(self, points: Sequence[Point], runs: int) -> list[Record]:
        """One record for each metric of each point, in order. A failed point's has `error`.

        The points come together so that a target with a noisy clock can interleave them.
        """
