"""The signers that the study compares, and which records hold their times in each scope."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pqoffline.records.ratios import round_costs
from pqoffline.records.record import Record, Setting
from pqoffline.schemes.lazy_falcon import PAPER_SIGMA
from pqoffline.studies.results import Results
from pqoffline.targets.points import MESSAGE_BYTES

DEGREE, SIGMA = 512, PAPER_SIGMA
BUDGET = 4  # the authors' choice
FALCON, LAZY, OO = "falcon-512", "lazy-falcon-512", "oo-falcon-512"
ED25519, ML_DSA, LIBRARY_ML_DSA = "ed25519", "ml-dsa-44", "ml-dsa-44-cryptography"
ED25519_COUPONS = "ed25519-coupons"
PAPER_MESSAGE_BYTES = 64
PAPER_TARGET = "cortex-a53"

Rounds = NDArray[np.float64]


@dataclass(frozen=True)
class Contender:
    """Its methods give the nanoseconds in each round of the run."""

    label: str
    scheme: str
    signing: str
    verifying: str
    arithmetic: str | None = None
    message_bytes: int | None = None

    def sign(self, results: Results) -> Rounds:
        return round_costs(self._record(results, self.signing, self.arithmetic))

    def verify(self, results: Results) -> Rounds:
        return round_costs(self._record(results, self.verifying, None))

    def total(self, results: Results) -> Rounds:
        signing = self._record(results, self.signing, self.arithmetic)
        return round_costs(signing, self._record(results, self.verifying, None))

    def published(self, results: Results) -> tuple[float, float]:
        """The paper's cycles to sign and to verify."""
        signing, verifying = (
            results.one(
                basis="quoted", target=PAPER_TARGET, arithmetic=self.arithmetic, operation=name
            ).samples[0]
            for name in (self.signing, self.verifying)
        )
        return signing, verifying

    def _record(self, results: Results, operation: str, arithmetic: str | None) -> Record:
        narrowed = {"arithmetic": arithmetic, "message_bytes": self.message_bytes}
        wanted: dict[str, Setting] = {name: value for name, value in narrowed.items() if value}
        return results.one(scheme=self.scheme, operation=operation, metric="time_ns", **wanted)


def _inner(label: str, scheme: str, signing: str, arithmetic: str) -> Contender:
    return Contender(label, scheme, signing, "verify_inner", arithmetic)


def _whole(label: str, scheme: str, signing: str, arithmetic: str | None = None) -> Contender:
    return Contender(label, scheme, signing, "verify", arithmetic, MESSAGE_BYTES)


def _baseline(label: str, scheme: str, suffix: str = "") -> Contender:
    return Contender(label, scheme, f"sign{suffix}", f"verify{suffix}", None, PAPER_MESSAGE_BYTES)


# As the authors' benchmark has it: inner functions for the Falcons, whole calls for the rest.
PAPER = {
    "falcon-emulated": _inner("Falcon, emulated", FALCON, "sign_inner_unprepared", "emulated"),
    "lazy-emulated": _inner("Lazy Falcon, emulated", LAZY, "online_inner", "emulated"),
    "falcon-native": _inner("Falcon, native", FALCON, "sign_inner_unprepared", "native"),
    "lazy-native": _inner("Lazy Falcon, native", LAZY, "online_inner", "native"),
    "ml-dsa-library": _baseline("ML-DSA-44, cryptography", LIBRARY_ML_DSA),
    "ml-dsa": _baseline("ML-DSA-44, ours\n(encoded keys)", ML_DSA, "_unprepared"),
    "ed25519": _baseline("Ed25519", ED25519),
}

# The paper prepares Lazy Falcon's key and not Falcon's. These show what that is worth.
PREPARED_FALCON = {
    arithmetic: _inner("Falcon, prepared", FALCON, "sign_inner", arithmetic)
    for arithmetic in ("emulated", "native")
}

BYTES = {
    "falcon-emulated": _whole("Falcon, emulated", FALCON, "sign", "emulated"),
    "lazy-emulated": _whole("Lazy Falcon, emulated", LAZY, "online", "emulated"),
    "falcon-native": _whole("Falcon, native", FALCON, "sign", "native"),
    "lazy-native": _whole("Lazy Falcon, native", LAZY, "online", "native"),
    "lazy-integer": _whole("Lazy Falcon, integer", LAZY, "online", "integer"),
    "oo": _whole("Online/offline Falcon", OO, "online", "integer"),
    "ml-dsa-library": _whole("ML-DSA-44, cryptography", LIBRARY_ML_DSA, "sign"),
    "ml-dsa": _whole("ML-DSA-44, ours", ML_DSA, "sign"),
    "ml-dsa-online": _whole("ML-DSA-44, ours, from coupons", ML_DSA, "online"),
    "ed25519": _whole("Ed25519", ED25519, "sign"),
}


def ed25519_coupons(results: Results) -> Contender | None:
    """Ed25519 when it may precompute too. Older runs do not have it."""
    if not results.select(scheme=ED25519_COUPONS, metric="time_ns"):
        return None
    return _whole("Ed25519, from coupons", ED25519_COUPONS, "online")


def offline_record(results: Results, scheme: str, operation: str = "offline") -> Record:
    return results.one(scheme=scheme, operation=operation, metric="time_ns")
