"""What happened in a simulation."""

from dataclasses import dataclass

import numpy as np

from pqoffline.energy.trace import Floats


@dataclass(frozen=True)
class Ledger:
    """Joules. What was harvested equals the sum of all the rest."""

    harvested: float
    offline: float  # making and writing coupons
    requests: float  # signing, reading and destroying coupons, and sending
    slept: float
    leaked: float
    spilled: float
    gained: float  # by the capacitor


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    """The fate of each request, the node's state over time, and where the `joules` went.

    `arrival_seconds` and `latency_seconds` have one entry a request. A latency lasts until the
    signature is ready, and is NaN if it never was.

    `seconds`, `charge` and `coupons` have one entry at the start, and one after each step. A charge
    is a share of the usable energy, which leakage can take below 0.

    In `joules`, `harvested` is the sum of `offline`, `requests`, `slept`, `leaked`, `spilled` and
    `gained`.
    """

    arrival_seconds: Floats
    latency_seconds: Floats
    seconds: Floats
    charge: Floats
    coupons: Floats
    dropped: int
    joules: Ledger
    deadline_seconds: float | None = None

    @property
    def served(self) -> int:
        return int(np.isfinite(self.latency_seconds).sum())

    @property
    def waiting(self) -> int:
        """The requests that were still in the queue at the end."""
        return len(self.arrival_seconds) - self.served - self.dropped

    @property
    def missed(self) -> int | None:
        """The requests that were dropped, served late, or overdue at the end.

        None if the requests had no deadline.
        """
        if self.deadline_seconds is None:
            return None
        queued = self.arrival_seconds[len(self.arrival_seconds) - self.waiting :]
        overdue = queued + self.deadline_seconds < self.seconds[-1]
        late = self.latency_seconds > self.deadline_seconds
        return self.dropped + int(late.sum()) + int(overdue.sum())

    def __repr__(self) -> str:
        missed = "" if self.missed is None else f"; {self.missed} missed the deadline"
        return f"<{self.served} served, {self.dropped} dropped, {self.waiting} waiting{missed}>"
