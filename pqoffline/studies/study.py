"""What a study provides, and what running one gives."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pqoffline.errors import Error, InvalidOption
from pqoffline.errors import MissingTool as MissingTool
from pqoffline.records.record import Record
from pqoffline.report.style import WIDTH_INCHES, PaperFigure, paper_style
from pqoffline.report.table import Table
from pqoffline.studies.claims import Claim, ClaimsFile, Finding, NotRun, Paper
from pqoffline.studies.overview import Note, verdicts_in_brief
from pqoffline.studies.results import Results
from pqoffline.targets.registry import open_target

if TYPE_CHECKING:
    import pandas as pd  # slow to import, and a report does without it


@dataclass(frozen=True)
class Drawing:
    draw: Callable[[Results], PaperFigure]
    caption: str
    possible: Callable[[Results], bool] = lambda _: True  # whether a run has what it needs


def _on_host(target: str, port: str | None) -> dict[str, object]:
    with open_target(target, port):  # refuses a wrong name or port
        return {}


@dataclass(frozen=True, kw_only=True)
class Study:
    """Register one under the entry point `pqoffline.studies`. docs/extending.md is the guide."""

    name: str
    title: str
    introduction: str
    folder: Path  # with sweep.toml, claims.toml and, if there is a stored run, reference.jsonl
    observe: Callable[[Results], Mapping[str, Finding]]  # by claim id
    summarise: Callable[[Results], str]
    drawings: Mapping[str, Drawing] = field(default_factory=dict)
    # Any sweep file can name these, as STUDY.NAME.
    experiments: Mapping[str, Callable[[Any], Iterable[Record]]] = field(default_factory=dict)
    # From a target and its port, the values that they give to parameters of sweep.toml.
    for_target: Callable[[str, str | None], Mapping[str, object]] = _on_host
    omissions: Callable[[Results], list[str]] = lambda _: []  # what a run lacks, and what to do
    # Each gives None if a run lacks what it needs.
    tables: Mapping[str, Callable[[Results], Table | None]] = field(default_factory=dict)
    key_forms: str = ""  # those that its claims rest on, in words, if it signs or verifies
    # Markup for its part of the page. Nothing escapes it, so it must escape any text of a run.
    html: Callable[[Results], str] = lambda _: ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "folder", Path(self.folder))
        for name in ("drawings", "experiments", "tables"):
            if not isinstance(getattr(self, name), Mapping):
                raise InvalidOption(f"a study's {name} are a dict, with their names as keys")

    @property
    def reference(self) -> Path:
        return self.folder / "reference.jsonl"

    def read_claims(self) -> ClaimsFile:
        return ClaimsFile(self.name, self.folder)


class Reproduction:
    """A study's results, with the verdicts and figures that follow from them."""

    def __init__(
        self, study: Study, run: Results | Exception, claims: ClaimsFile | None = None
    ) -> None:
        """`run` is the results, or what kept the study from giving any.

        `claims` is the study's file, if it has been read already.
        """
        self.study = study
        self.key_forms = study.key_forms
        self.failure: Exception | None = None
        self.paper: Paper | None = None
        self.drawings: dict[str, Drawing] = {}
        self.tables: dict[str, Table] = {}
        if isinstance(run, Exception):
            cause = str(run) if isinstance(run, Error) else f"{type(run).__name__}: {run}"
            self.failure = None if isinstance(run, MissingTool) else run
            self.run = Results([])
            self.summary = f"The study {'failed' if self.failure else 'did not run'}: {cause}"
            self.verdicts: list[Claim] = []
            with suppress(Exception):  # its claims may be what is at fault
                claims = claims or study.read_claims()
                self.verdicts = claims.judge(NotRun(self.summary))
                self.paper = claims.paper()
            self.caveats: list[str] = []
            return
        self.run = run
        claims = claims or study.read_claims()
        self.verdicts = claims.judge(study.observe(run))
        self.paper = claims.paper()
        self.summary = study.summarise(run)
        self.caveats = [*run.caveats, *study.omissions(run)]
        self.drawings = {name: each for name, each in study.drawings.items() if each.possible(run)}
        self.tables = {name: made for name, make in study.tables.items() if (made := make(run))}

    @cached_property
    def results(self) -> "pd.DataFrame":
        """One row a record."""
        from pqoffline.records.frames import to_frame

        return to_frame(self.run.records)

    @cached_property
    def claims(self) -> "pd.DataFrame":
        """One row a claim, with the fields of claims.json."""
        from pqoffline.studies.claims_frame import claims_frame

        return claims_frame(self.verdicts)

    @cached_property
    def figures(self) -> dict[str, PaperFigure]:
        """Matplotlib figures, by name."""
        return {name: self.figure(name) for name in self.drawings}

    def figure(
        self,
        name: str,
        *,
        width: float = WIDTH_INCHES,
        rc: Mapping[str, Any] | None = None,
        bare: bool = False,
        panels: Sequence[int] | None = None,
    ) -> PaperFigure:
        """One figure, drawn afresh at a width in inches, from 2 to 30. A column's is about 3.33.

        `rc` has Matplotlib's settings, as in {"font.family": "serif", "font.size": 9}. Those that
        you moved from their defaults in `matplotlib.rcParams` apply too. `bare` moves the title and
        footnote from the figure into its `caption`. `panels`, such as [1, 2], keeps only those,
        counted in reading order at the full width. A wrong argument raises InvalidOption.
        """
        if name not in self.drawings:
            known = ", ".join(self.drawings) or "none"
            raise InvalidOption(f"this run has no figure {name!r}: it has {known}")
        with paper_style(width, rc, bare, self.run.quick):
            figure = self.drawings[name].draw(self.run)
            if isinstance(figure, PaperFigure):  # a user's may be a plain Figure
                figure.fit(self.drawings[name].caption, panels)
            return figure

    def show(self, name: str) -> PaperFigure | Table | Note:
        """For a notebook: the figure or else the table of this name, or why this run lacks it.

        A name that the study does not have raises InvalidOption.
        """
        if name in self.drawings:
            return self.figure(name)
        if name in self.tables:
            return self.tables[name]
        if name not in (known := [*self.study.drawings, *self.study.tables]):
            raise InvalidOption(f"no figure or table is named {name!r}: choose from {known}")
        why = self.study.omissions(self.run) if self.run.records else [self.summary]
        return Note([f"This run did not measure what {name!r} shows.", *why])

    def _overview(self) -> Note:
        contents = {"Figures": [*self.drawings], "Tables": [*self.tables]}
        listed = [f"{kind}: {', '.join(names)}." for kind, names in contents.items() if names]
        held = " ".join([f"{len(self.run.records):,} results.", *listed])
        verdicts = verdicts_in_brief(self.verdicts)
        return Note(
            [self.summary, *verdicts, self.key_forms, *self.caveats, held], self.study.title
        )

    def __repr__(self) -> str:
        return repr(self._overview())

    def _repr_html_(self) -> str:
        return self._overview()._repr_html_()


class Reproductions(Mapping[str, Reproduction]):
    """Several studies, by name, with their results, claims and figures together."""

    def __init__(self, each: Sequence[Reproduction]) -> None:
        self._each = {one.study.name: one for one in each}

    def __getitem__(self, name: str) -> Reproduction:
        return self._each[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._each)

    def __len__(self) -> int:
        return len(self._each)

    @property
    def failures(self) -> dict[str, Exception]:
        return {name: one.failure for name, one in self.items() if one.failure}

    @cached_property
    def results(self) -> "pd.DataFrame":
        from pqoffline.records.frames import to_frame

        return to_frame([record for one in self.values() for record in one.run.records])

    @cached_property
    def claims(self) -> "pd.DataFrame":
        from pqoffline.studies.claims_frame import claims_frame

        return claims_frame(claim for one in self.values() for claim in one.verdicts)

    @property
    def figures(self) -> dict[str, PaperFigure]:
        """Named as their files are, as in "precomputation-yield"."""
        return {
            f"{study}-{name}": figure
            for study, one in self.items()
            for name, figure in one.figures.items()
        }

    def __repr__(self) -> str:
        return "\n\n\n".join(map(repr, self.values()))

    def _repr_html_(self) -> str:
        return "<hr>".join(one._repr_html_() for one in self.values())
