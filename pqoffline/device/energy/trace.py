"""A current trace, and the file that keeps one."""

import json
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pqoffline.errors import CheckFailed, InvalidInput
from pqoffline.inputs import FileKind

FORMAT = 1

Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


class InvalidTrace(InvalidInput):
    """A file is not a trace, or does not say enough to be read in one way only."""


class UnusableTrace(CheckFailed):
    """A trace was read, but an energy taken from it would be wrong."""


_STORED = FileKind("a stored trace", InvalidTrace, 16 << 30, "record a shorter stretch")


@dataclass(frozen=True, eq=False)
class Trace:
    """Sample i holds from seconds[i] to seconds[i + 1], so there is one more time than samples.

    A sample whose current is NaN stands for a stretch that was lost or impossible.
    """

    seconds: Floats
    amperes: Floats
    volts: Floats  # one for each sample, or a single one for all
    marker: Flags | None
    basis: Literal["measured", "modelled"]
    # Where it came from, as JSON values. These go into the provenance of its records.
    facts: dict[str, Any] = field(default_factory=dict)
    raw: NDArray[np.uint8] | None = None  # the meter's stream, as it arrived

    def __post_init__(self) -> None:
        count = len(self.amperes)
        marks = count if self.marker is None else len(self.marker)
        if not (0 < count == marks == len(self.seconds) - 1 and len(self.volts) in (1, count)):
            raise InvalidTrace("a trace needs samples, a marker level for each and one more time")

    def covering(self, start: float, end: float) -> slice:
        """The samples that overlap a stretch of time."""
        first = int(np.searchsorted(self.seconds, start, side="right")) - 1
        last = int(np.searchsorted(self.seconds, end, side="left"))
        return slice(max(first, 0), min(last, len(self.amperes)))

    def joules(self, start: float, end: float) -> float:
        """The energy between two times. It is NaN if samples are missing there."""
        part = self.covering(start, end)
        widths = np.diff(self.seconds[part.start : part.stop + 1].clip(start, end))
        widths *= self.amperes[part]
        widths *= self.volts if len(self.volts) == 1 else self.volts[part]
        return float(widths.sum())

    def save(self, path: Path, notes: dict[str, Any]) -> None:
        """Write a NumPy archive. `notes` come back from `load`."""
        about = {"format": FORMAT, "basis": self.basis, "facts": self.facts, "notes": notes}
        names = ("seconds", "amperes", "volts", "marker", "raw")
        arrays = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        with path.open("xb") as file:
            np.savez(file, about=json.dumps(about), **arrays)

    @classmethod
    def load(cls, path: Path) -> tuple["Trace", dict[str, Any]]:
        _STORED.check_regular(path)
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
                about = json.loads(str(stored["about"]))
                version = about["format"]
                if version == FORMAT:
                    arrays = [stored[name] for name in ("seconds", "amperes", "volts")]
                    marker, raw = stored.get("marker"), stored.get("raw")
                    trace = cls(
                        arrays[0], arrays[1], arrays[2], marker, about["basis"], about["facts"], raw
                    )
                    return trace, about["notes"]
        except (
            ValueError,
            KeyError,
            TypeError,
            EOFError,
            RecursionError,
            zipfile.BadZipFile,
        ) as error:
            raise InvalidTrace(
                f"{path} is damaged or is not a stored trace: name a trace.npz as it was written"
            ) from error
        raise InvalidTrace(
            f"{path} has trace format {version}, and this pqoffline reads {FORMAT}: upgrade it"
        )


def with_gaps(trace: Trace, after: NDArray[np.intp], step: float) -> Trace:
    """End each of the samples `after` one step on, and fill the time to the next with a NaN."""
    if not len(after):
        return trace
    places, volts, marker = after + 1, trace.volts, trace.marker
    if marker is not None:  # an edge may lie anywhere in a gap, so the gap belongs to its pulse
        marker = np.insert(marker, places, marker[after] | marker[places])
    return replace(
        trace,
        seconds=np.insert(trace.seconds, places, trace.seconds[after] + step),
        amperes=np.insert(trace.amperes, places, np.nan),
        volts=volts if len(volts) == 1 else np.insert(volts, places, np.nan),
        marker=marker,
    )
