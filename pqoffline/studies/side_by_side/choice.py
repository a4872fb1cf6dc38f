"""The question that a user asks of a run, and its answer."""

import html
import os
from functools import cached_property
from typing import TYPE_CHECKING

from pqoffline.errors import InvalidOption
from pqoffline.records.record import results_file
from pqoffline.report.table import Table, one_line
from pqoffline.schemes.options import whole_number
from pqoffline.studies.data import EXPERIMENTS
from pqoffline.studies.results import Results
from pqoffline.studies.side_by_side import rule
from pqoffline.studies.side_by_side.measurements import NAME
from pqoffline.studies.side_by_side.rows import WARNING, View, views
from pqoffline.studies.side_by_side.rule import Candidate, Limits
from pqoffline.studies.study import Reproduction
from pqoffline.targets.sizes import size_bytes

if TYPE_CHECKING:
    import pandas as pd


class Choice:
    """What `choose` found. It prints as tables, in a terminal and in Jupyter.

    `fits` has the names that meet every limit, fastest first, and `misses` the reasons against
    each other name. `fastest` and `cheapest` have a name, several in a tie, or none.
    """

    def __init__(self, view: View, limits: Limits) -> None:
        self._view, self._limits = view, limits
        self._candidates = [Candidate.of(row, view.metric) for row in view.rows]
        self.misses = {c.name: why for c in self._candidates if (why := rule.misses(c, limits))}
        fitting = [each for each in self._candidates if each.name not in self.misses]
        self.fits = [each.name for each in fitting]
        self.fastest = [each.name for each in rule.winners(fitting, "online")]
        self.cheapest = [each.name for each in rule.winners(fitting, "total")]
        self.summary = "\n".join(map(one_line, rule.verdict(view.title, self._candidates, limits)))
        self.notes = [*view.caveats, rule.NOTE, view.conditions, WARNING]
        reasons = [[name, "; ".join(why)] for name, why in self.misses.items()]
        self.tables = {
            "fits": Table(
                rule.HEADERS,
                [each.cells(limits) for each in fitting],
                "lrrrrrrll",
                title="These fit",
            ),
            "misses": Table(("Scheme", "Why not"), reasons, "ll", title="These do not"),
        }

    @cached_property
    def frame(self) -> "pd.DataFrame":
        """A row for each way to sign. `online` and `total` are in the unit that `metric` names."""
        from pqoffline.records.frames import Frame

        facts = ("signature_bytes", "signatures", "bits", "category", "status", "state")
        rows = [
            {
                "scheme": each.name,
                "fits": each.name in self.fits,
                "fastest": each.name in self.fastest,
                "cheapest": each.name in self.cheapest,
                "online": each.online and each.online.value,
                "total": each.total and each.total.value,
                "metric": self._view.metric,
                "ram_bytes": getattr(each, rule.ram_field(self._limits)),
                **{name: getattr(each, name) for name in facts},
                "misses": "; ".join(self.misses.get(each.name, [])),
            }
            for each in self._candidates
        ]
        return Frame(rows)

    def __repr__(self) -> str:
        tables = [repr(table) for table in self.tables.values() if table.cells]
        return "\n".join([self.summary, "", *tables, *map(one_line, self.notes)])

    def _repr_html_(self) -> str:
        fits, misses = (each._repr_html_() * bool(each.cells) for each in self.tables.values())
        summary = html.escape(self.summary).replace("\n", "<br>")
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{summary}</p>{fits}'
            f"<details><summary>Why the others do not fit</summary>{misses}</details>"
            f"<p><small>{html.escape(' '.join(self.notes))}</small></p></div>"
        )


def choose(
    core: str | None = None,
    *,
    ram: int | str | None = None,
    bits: int | None = None,
    category: int | None = None,
    signature_bytes: int | str | None = None,
    signatures: int | None = None,
    stateful: bool = True,
    classical: bool = False,
    keygen: bool = False,
    results: str | os.PathLike[str] | Reproduction = "reference",
) -> Choice:
    """Say which schemes fit these limits, and which is fastest online or cheapest in all.

    `core` is a target of the run, such as "m4" or "host". By default it is the run's last device.
    `ram` is the most that signing may use, in bytes or as in "32KiB". With `keygen`, generating
    the key must fit it too. `bits` and NIST's `category` are the least security, `signature_bytes`
    is the longest signature, and `signatures` is how many a key must be able to make.
    `stateful=False` rules out coupons and keys that count their signatures. Ed25519 and ECDSA fit
    only with `classical`, and a broken scheme never does.

    Nothing is measured. `results` is "reference" for the run that ships, or your own run of the
    study "side-by-side": what `reproduce` returned, its report's folder or its results.jsonl.

    Raises InvalidOption for a bad limit, or a core that the run lacks.
    """
    for name, flag in {"stateful": stateful, "classical": classical, "keygen": keygen}.items():
        if flag not in (True, False):
            raise InvalidOption(f"{name} is {flag!r}: give True or False")
    limits = Limits(
        _size("ram", ram),
        _count("bits", bits),
        _count("category", category, most=5),
        _size("signature_bytes", signature_bytes),
        _count("signatures", signatures),
        stateful,
        classical,
        keygen,
    )
    by_target = views(_run(results))
    core = list(by_target)[-1] if core is None else core
    if not isinstance(core, str) or core not in by_target:
        raise InvalidOption(
            f"the run has no costs on {core!r}: choose from {', '.join(by_target)}, or give as "
            f"results a run of reproduce({NAME!r}, target=...)"
        )
    if core == "host" and ram is not None:
        raise InvalidOption("RAM is not measured on the host: leave ram out, or choose a core")
    return Choice(by_target[core], limits)


def _size(name: str, value: int | str | None) -> int | None:
    try:
        size = None if value is None else size_bytes(value)
    except ValueError as error:
        raise InvalidOption(f"{name} is {value!r}: {error}") from error
    return _count(name, size)


def _count(name: str, value: object, most: int | None = None) -> int | None:
    if value is None:
        return None
    number = whole_number(value)
    if number is None or number < 1 or (most and number > most):
        span = f"from 1 to {most}" if most else "of 1 or more"
        raise InvalidOption(f"{name} is {value!r}: give a whole number {span}, or None")
    return number


def _run(results: object) -> Results:
    if isinstance(results, Reproduction) and results.study.name == NAME:
        return results.run
    if not isinstance(results, str | os.PathLike):
        raise InvalidOption(
            f"results must be 'reference', what reproduce({NAME!r}) returned, or its folder"
        )
    stored = EXPERIMENTS / NAME / "reference.jsonl"
    return Results.stored(NAME, stored if results == "reference" else results_file(results))
