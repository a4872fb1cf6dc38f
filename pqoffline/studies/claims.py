"""A paper and its claims, as claims.toml gives them, each with its verdict."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from pqoffline.errors import InvalidOption
from pqoffline.inputs import read_toml
from pqoffline.installing import extra_advice
from pqoffline.records.record import Basis
from pqoffline.studies.verdicts import HOLDING, MEANINGS, TESTS, Verdict, number_text, weigh
from pqoffline.studies.verdicts import Observation as Observation

# In a claim's `not_run`, $device and $prove stand for these.
_ADVICE = {extra: extra_advice(extra) for extra in ("device", "prove")}
HEADINGS = {False: "The paper's claims", True: "This project's own targets"}  # by `Claim.own`


@dataclass(frozen=True)
class Paper:
    """The table [paper] of claims.toml."""

    title: str
    authors: str
    venue: str = ""
    left_out: str = ""  # what the paper has and the study does not, in sentences


@dataclass(frozen=True)
class Incomparable:
    """The claim's subject ran, but gave something other than the claim's quantity."""

    reason: str


@dataclass(frozen=True)
class NotRun:
    """The claim's subject did not run, for a reason that only the run knows."""

    reason: str


Finding = Observation | Incomparable | NotRun


@dataclass(frozen=True)
class Claim:
    """One entry of claims.json."""

    study: str
    id: str
    statement: str
    source: str
    published: float | None  # None for a claim made in words
    ours: float | None
    quartiles: tuple[float, float] | None
    unit: str
    basis: Basis
    test: str | None
    tolerance: float | None
    verdict: Verdict
    reason: str
    headline: bool = False  # the claim that the report opens with
    own: bool = False  # a target of this project, and no claim of the paper
    interval: tuple[float, float] | None = None  # that the verdict rests on, unless ours is exact
    evidence: tuple[str, ...] = ()  # names of the study's figures and tables

    @property
    def published_text(self) -> str:
        if self.published is None:
            return "in words"
        sign = {"at least": "≥ ", "above": "> ", "below": "< "}.get(self.test or "", "")
        return self._with_unit(f"{sign}{self.published:,}")

    @property
    def ours_text(self) -> str:
        return "none" if self.ours is None else self._with_unit(number_text(self.ours))

    @property
    def interval_text(self) -> str:
        return " to ".join(map(number_text, self.interval or ()))

    def _with_unit(self, number: str) -> str:
        return f"{number} {self.unit}" if self.unit.isalpha() else number + self.unit


def tally(claims: Iterable[Claim]) -> dict[Verdict, int]:
    """In the order of the legend."""
    counts = Counter(claim.verdict for claim in claims)
    return {verdict: counts[verdict] for verdict in MEANINGS if counts[verdict]}


class ClaimsFile:
    """A study's claims.toml. Each method raises InvalidOption for a mistake in what it reads."""

    def __init__(self, study: str, folder: Path) -> None:
        self.study, self.path = study, folder / "claims.toml"
        self.data = read_toml(self.path, "file of claims")

    def paper(self) -> Paper | None:
        try:
            return Paper(**self.data["paper"]) if "paper" in self.data else None
        except TypeError:
            raise InvalidOption(
                f"[paper] in {self.path} needs a title and authors, and may have venue and left_out"
            ) from None

    def judge(self, findings: Mapping[str, Finding] | NotRun) -> list[Claim]:
        """Every claim, with its verdict. [defaults] fills each in."""
        try:
            return [
                _judge_one(
                    self.study,
                    entry,
                    self.data["sources"][entry["source"]],
                    findings if isinstance(findings, NotRun) else findings.get(entry["id"]),
                )
                for own in self.data["claims"]
                for entry in [_checked(self.data.get("defaults", {}) | own, self.path)]
            ]
        except KeyError as error:
            raise InvalidOption(
                f"{self.path} has no key, source or test {error}: correct it"
            ) from error

    def check(self, names: Collection[str]) -> None:
        """Find its mistakes before measuring. `names` are those of the figures and tables."""
        for claim in self.judge(NotRun("")):
            if unknown := [name for name in claim.evidence if name not in names]:
                raise InvalidOption(
                    f"claim {claim.id!r} in {self.path} has the evidence {unknown[0]!r}, "
                    f"but the study's figures and tables are: {', '.join(names) or 'none'}"
                )
        self.paper()


def _checked(entry: dict[str, Any], path: Path) -> dict[str, Any]:
    place = f"claim {entry['id']!r} in {path}"
    for key in ("headline", "own"):
        if not isinstance(entry.get(key, False), bool):
            raise InvalidOption(f"{key} of {place} must be true or false, without quotes")
    evidence = entry.get("evidence", [])
    if not isinstance(evidence, list) or not all(isinstance(name, str) for name in evidence):
        raise InvalidOption(f'evidence of {place} must be a list of names, such as ["speed"]')
    return entry


def _judge_one(study: str, entry: dict[str, Any], source: str, found: Finding | None) -> Claim:
    verdict: Verdict
    tolerance = None
    seen = found if isinstance(found, Observation) else None
    if seen is not None:
        tolerance = entry.get("tolerance", 0.0)
        against = entry["published"] if "published" in entry else entry["threshold"]
        if entry["test"] not in TESTS:
            raise KeyError(entry["test"])
        verdict, arithmetic = weigh(entry["test"], against, seen, tolerance)
        why = None if verdict in HOLDING else entry.get("why")
        reason = " ".join(filter(None, [arithmetic, why, entry.get("note"), seen.remark]))
    elif isinstance(found, Incomparable):
        verdict, reason = "not comparable", found.reason
    elif isinstance(found, NotRun):
        verdict, reason = "not run", found.reason
    elif "not_comparable" in entry:
        verdict, reason = "not comparable", entry["not_comparable"]
    else:
        verdict, reason = "not run", Template(entry["not_run"]).safe_substitute(_ADVICE)
    return Claim(
        study=study,
        id=entry["id"],
        statement=entry["statement"],
        source=source,
        published=entry.get("published"),
        ours=seen.value if seen else None,
        quartiles=seen.quartiles if seen else None,
        unit=entry["unit"],
        basis=seen.basis if seen else "quoted",
        test=entry.get("test"),
        tolerance=tolerance,
        verdict=verdict,
        reason=reason,
        headline=entry.get("headline", False),
        own=entry.get("own", False),
        interval=seen.bounds if seen and seen.bounds[0] < seen.bounds[1] else None,
        evidence=tuple(entry.get("evidence", ())),
    )
