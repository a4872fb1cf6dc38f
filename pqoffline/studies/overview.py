"""How a study's run shows itself, in a terminal and in Jupyter."""

import shutil
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from pqoffline.report.table import one_line
from pqoffline.studies.claims import HEADINGS, Claim, tally


@dataclass(frozen=True, repr=False)
class Note:
    """Paragraphs of plain text, under an optional title."""

    paragraphs: Sequence[str]
    title: str = ""

    def __repr__(self) -> str:
        width = min(shutil.get_terminal_size().columns, 100)
        parts = filter(None, [self.title, *self.paragraphs])
        return "\n\n".join(textwrap.fill(one_line(x), width, break_on_hyphens=False) for x in parts)

    def _repr_html_(self) -> str:
        title = self.title and f"<p><b>{escape(self.title)}</b></p>"
        body = "".join(f"<p>{escape(text)}</p>" for text in self.paragraphs if text)
        return f'<div class="tex2jax_ignore mathjax_ignore">{title}{body}</div>'


def verdicts_in_brief(claims: Sequence[Claim]) -> list[str]:
    """The headline claim with its verdict, and how many claims have each verdict."""
    lines = [
        f"Headline: {claim.statement.rstrip('.')}. Verdict: {claim.verdict}. "
        f"Published: {claim.published_text}. Ours: {claim.ours_text}."
        for claim in claims
        if claim.headline
    ]
    for own, whose in HEADINGS.items():
        if counts := tally(claim for claim in claims if claim.own == own):
            lines.append(f"{whose}: {', '.join(f'{n} {each}' for each, n in counts.items())}.")
    return lines
