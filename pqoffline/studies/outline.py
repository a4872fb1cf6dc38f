"""What the page says first about a study, and how it arranges the other claims."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from pqoffline.studies.claims import Claim
from pqoffline.studies.study import Reproduction
from pqoffline.studies.verdicts import HOLDING

_LONG_RUN = 4
_UNREMARKABLE = (*HOLDING, "not run")


def opening_figure(reproduction: Reproduction) -> str | None:
    """The first that this run can draw of the headline's evidence, or without a headline of all."""
    headlines = [claim for claim in reproduction.verdicts if claim.headline]
    evidence = [name for claim in headlines for name in claim.evidence]
    names = evidence if headlines else reproduction.drawings
    return next((name for name in names if name in reproduction.drawings), None)


def runs(claims: Sequence[Claim]) -> Iterator[tuple[list[Claim], list[Claim]]]:
    """Of each run of like claims, those to show and those to fold away.

    Neighbours are alike if they share their source and the first word of their id. A long run
    shows its first claim, and any that is a headline or was judged and does not hold.
    """
    for _, group in groupby(claims, lambda claim: (claim.source, str(claim.id).split("-")[0])):
        run = list(group)
        folded = [x for x in run[1:] if x.verdict in _UNREMARKABLE and not x.headline]
        if len(run) < _LONG_RUN or len(folded) < 2:
            folded = []
        yield [claim for claim in run if claim not in folded], folded


def shared_caveats(reproductions: Sequence[Reproduction]) -> list[str]:
    """Those of every study that ran, which the page gives once."""
    ran = [each.caveats for each in reproductions if each.run.records]
    return [text for text in ran[0] if all(text in caveats for caveats in ran)] if ran else []
