"""What a study provides, and what running one gives."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from pqoffline.measure.records import Record
from pqoffline.studies.claims import Claim, Incomparable, Observation, judge
from pqoffline.studies.results import Results
from pqoffline.style import PaperFigure, paper_style

if TYPE_CHECKING:
    import pandas as pd  # slow to import, and a report does without it


@dataclass(frozen=True)
class Drawing:
    draw: Callable[[Results], PaperFigure]
    caption: str
    possible: Callable[[Results], bool] = lambda _: True  # whether a run has what it needs


@dataclass(frozen=True)
class Study:
    """Register one in `reproduction.STUDIES`. Its data files are in experiments/<name>/."""

    name: str
    title: str
    introduction: str
    # From a target, its port, whether to be quick, and parameters.
    measure: Callable[[str, str | None, bool, Mapping[str, object]], list[Record]]
    observe: Callable[[Results], Mapping[str, Observation | Incomparable]]  # by claim id
    summarise: Callable[[Results], str]
    drawings: Mapping[str, Drawing]
    omissions: Callable[[Results], list[str]] = lambda _: []  # what a run lacks, with the cure


class Reproduction:
    """A study's results, with the verdicts and figures that follow from them."""

    def __init__(self, study: Study, run: Results) -> None:
        self.study = study
        self.run = run
        self.verdicts: list[Claim] = judge(study.name, study.observe(run))
        self.summary = study.summarise(run)
        self.caveats = [*run.caveats, *study.omissions(run)]
        self.drawings = {name: each for name, each in study.drawings.items() if each.possible(run)}

    @cached_property
    def results(self) -> "pd.DataFrame":
        """One row a record."""
        from pqoffline.measure.frames import to_frame

        return to_frame(self.run.records)

    @cached_property
    def claims(self) -> "pd.DataFrame":
        """One row a claim, with the fields of claims.json."""
        import pandas as pd

        return pd.DataFrame([asdict(claim) for claim in self.verdicts])

    @cached_property
    def figures(self) -> dict[str, PaperFigure]:
        """Matplotlib figures, by name."""
        with paper_style():
            return {name: drawing.draw(self.run) for name, drawing in self.drawings.items()}

    def __repr__(self) -> str:
        return (
            f"<{self.study.name}: {len(self.run.records)} results, {len(self.verdicts)} claims, "
            f"figures {', '.join(self.drawings)}>"
        )
