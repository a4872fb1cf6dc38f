"""What a batching signer has done, in memory that does not grow."""

from collections import Counter, deque
from dataclasses import dataclass
from typing import Literal, TypeAlias

RECENT = 4096

Reason: TypeAlias = Literal["size", "deadline", "idle", "flush", "close"]


@dataclass(frozen=True)
class Statistics:
    """The counts are totals. Each tuple has the latest 4,096 values, the oldest first."""

    signed: int
    failed: int
    cancelled: int
    reasons: dict[Reason, int]  # batches, by what ended their wait
    batch_sizes: tuple[int, ...]
    signing_seconds: tuple[float, ...]  # of each batch
    wait_seconds: tuple[float, ...]  # of each request, until its batch began
    queued: int  # now, with the requests that wait for room
    linger_seconds: float  # now


class Tally:
    """Its owner does the locking."""

    def __init__(self) -> None:
        self.signed = self.failed = self.cancelled = 0
        self._reasons: Counter[Reason] = Counter()
        self._sizes: deque[int] = deque(maxlen=RECENT)
        self._signing: deque[float] = deque(maxlen=RECENT)
        self._waits: deque[float] = deque(maxlen=RECENT)

    def add(self, reason: Reason, waits: list[float], seconds: float, succeeded: bool) -> None:
        if succeeded:
            self.signed += len(waits)
        else:
            self.failed += len(waits)
        self._reasons[reason] += 1
        self._sizes.append(len(waits))
        self._signing.append(seconds)
        self._waits.extend(waits)

    def snapshot(self, queued: int, linger_seconds: float) -> Statistics:
        return Statistics(
            self.signed,
            self.failed,
            self.cancelled,
            dict(self._reasons),
            tuple(self._sizes),
            tuple(self._signing),
            tuple(self._waits),
            queued,
            linger_seconds,
        )
