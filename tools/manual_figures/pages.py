"""Where the figures stand in the manual's pages.

A table stands between the lines <!-- generated: NAME --> and <!-- end -->. A number in a sentence
is followed by its name, as in 99<!--NAME-->: Markdown would end a paragraph at a line that began
with a comment.
"""

import re
from pathlib import Path

from tools.manual_figures.records import ROOT
from tools.manual_figures.tables import TABLES
from tools.manual_figures.values import values

TABLE = re.compile(r"(<!-- generated: (?P<name>[\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
VALUE = re.compile(r"\d[\d.,]*(<!--(?P<name>[\w-]+)-->)")


def pages() -> dict[Path, str]:
    """Each page that has a generated figure, as it should read."""
    paths, current = [ROOT / "README.md", *ROOT.glob("docs/*.md")], values()

    def rewrite(text: str) -> str:
        text = TABLE.sub(lambda old: old[1] + TABLES[old["name"]]() + old[3], text)
        return VALUE.sub(lambda old: current[old["name"]] + old[1], text)

    texts = {path: path.read_text(encoding="utf-8") for path in paths}
    return {
        path: rewrite(text)
        for path, text in texts.items()
        if TABLE.search(text) or VALUE.search(text)
    }
