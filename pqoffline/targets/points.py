"""What to measure, and the interface of a machine that measures it."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pqoffline.records.operations import Operation, operation_named
from pqoffline.records.record import Record, Setting
from pqoffline.schemes import Scheme

MESSAGE_BYTES = 32
STREAMED_MESSAGE_BYTES = 33  # as in the paper, so that the counts compare
BATCH_SIZE = 32
_LONG_LIFE = 64  # signatures of a short-term key


@dataclass(frozen=True)
class Point:
    """One operation of one scheme on one workload."""

    scheme: Scheme
    operation: str
    message_bytes: int = MESSAGE_BYTES

    @classmethod
    def of(cls, scheme: Scheme, operation: str, message_bytes: int | None) -> "Point":
        """With None, the message has the operation's usual length."""
        usual = STREAMED_MESSAGE_BYTES if operation == "stream_verify" else MESSAGE_BYTES
        return cls(scheme, operation, usual if message_bytes is None else int(message_bytes))

    @property
    def definition(self) -> Operation:
        return operation_named(self.operation)

    @property
    def parameters(self) -> dict[str, Setting]:
        """The workload, as its records give it."""
        parameters: dict[str, Setting] = {}
        if self.definition.has_message:
            parameters["message_bytes"] = self.message_bytes
        if self.scheme._signs_batches and self.definition.in_batch:
            parameters["batch_size"] = BATCH_SIZE
        return parameters


def warn_of_long_samples(points: Sequence[Point], runs: int) -> None:
    """A sample of `offline` or `sign` spans a short-term key's life, however long that is."""
    for scheme in dict.fromkeys(p.scheme for p in points if p.operation in ("offline", "sign")):
        if (life := scheme.signatures_per_key) >= _LONG_LIFE:
            warnings.warn(
                f"a sample of offline or sign of {scheme} spans a short-term key's {life:,} "
                f"signatures, so each operation makes {life * runs:,} or more, which may take "
                "long: ask for fewer runs, a shorter-lived key or other operations",
                stacklevel=2,
            )


class Target(Protocol):
    """A machine to measure on. registry.py says how to add one.

    It may also have a method `limit(scheme)`, which says why a scheme lacks operations there.
    """

    name: str

    def operations(self, scheme: Scheme) -> list[str]:
        """The names in OPERATIONS that this target can measure for `scheme`."""

    def measure(self, points: Sequence[Point], runs: int) -> list[Record]:
        """One record for each metric of each point, in order. A failed point's has `error`.

        The points come together so that a target with a noisy clock can interleave them.
        """
