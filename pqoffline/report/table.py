"""One table, as text, CSV, Markdown, LaTeX or HTML. In each, users' text stays text."""

import csv
import html
import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from pqoffline.errors import InvalidOption

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "µ": r"\textmu{}",
    "≥": r"$\geq$",
    "±": r"$\pm$",
    "\N{EN DASH}": r"\textendash{}",
    "★": r"$\star$",
    # After the \\ that ends a row, these would be read as its arguments.
    "[": "{[}",
    "*": "{*}",
}
_BEFORE_TYPESET = r"\begingroup\setlength{\tabcolsep}{3pt}\sbox2{%"
_AFTER_TYPESET = r"""% If the document loads graphicx, a table that is too wide shrinks to fit.
\ifdefined\resizebox\ifdim\wd2>\linewidth\sbox2{\resizebox{\linewidth}{!}{\usebox2}}\fi\fi
\noindent\usebox2\par\smallskip\footnotesize\raggedright"""

# Jupyter's own style sets every cell flush right, and parts a number from its unit.
_IN_JUPYTER = """<style>
.pqoffline .scroll { max-height: 48em; overflow: auto; }
.pqoffline .table table { table-layout: auto; margin: 0 0 .5em; }
.pqoffline .table thead { position: sticky; top: 0; }
.pqoffline .table thead th { background: var(--jp-layout-color0); }
.pqoffline .table caption { text-align: left; font-weight: bold; }
.pqoffline .table :is(th, td) { text-align: left; padding: .3em .5em; }
.pqoffline .table td { white-space: nowrap; }
.pqoffline .table td:first-child { white-space: normal; min-width: 10em; }
.pqoffline .table td.sentences { white-space: normal; min-width: 32em; }
.pqoffline .table .number { text-align: right; }
.pqoffline .table thead th[colspan] { text-align: center; vertical-align: bottom; }
.pqoffline .table thead th[colspan]:not(:empty) { border-bottom: 1px solid; }
</style>"""
_LONGEST_NAME = 50  # a column with longer text may wrap


@dataclass(frozen=True, repr=False)
class Table:
    """`cells` is for people, with units. `data` is for programs, with every digit.

    Each of `cells` is a row, or a string that heads the rows below it. `align` has an l or an r
    for each column. `spanners` has the heading above each header, which neighbours may share.
    In LaTeX, a table that `is_typeset` has rules under its spanners and shrinks to fit the page.
    """

    headers: Sequence[str]
    cells: Sequence[Sequence[str] | str]
    align: str
    notes: Sequence[str] = ()
    title: str = ""
    spanners: Sequence[str] = ()
    data: Sequence[Mapping[str, object]] = ()
    is_typeset: bool = False

    @classmethod
    def by_scheme(
        cls,
        title: str,
        columns: Sequence[tuple[str, str]],
        rows: Mapping[str, Sequence[str]],
        note: str,
    ) -> Self:
        """A row for each scheme, and a spanner and a header for each column of its figures."""
        spanners, headers = zip(("", "Scheme"), *columns, strict=True)
        cells = [[name, *row] for name, row in rows.items()]
        return cls(headers, cells, "l" + "r" * len(columns), [note], title, spanners)

    @property
    def rows(self) -> dict[str, Sequence[str]]:
        """The other cells of each row, by its first."""
        return {row[0]: row[1:] for row in self.cells if not isinstance(row, str)}

    @property
    def columns(self) -> list[tuple[str, str]]:
        """The spanner and the header of each cell in `rows`."""
        return list(zip(self.spanners or [""] * len(self.headers), self.headers, strict=True))[1:]

    @property
    def note(self) -> str:
        return " ".join(self.notes)

    def render(self, file_format: str) -> str:
        """As "text", "csv", "markdown", "latex" or "html". Any other raises InvalidOption."""
        return FORMATS[check_format(file_format)](self)

    def __repr__(self) -> str:
        return _text(self)

    def __html__(self) -> str:
        return _html(self)

    def _repr_html_(self) -> str:
        return f'<div class="pqoffline">{_IN_JUPYTER}{_html(self)}</div>'


def check_format(name: str) -> str:
    if name.lower() not in FORMATS:
        raise InvalidOption(f"unknown format {name!r}: choose from {', '.join(FORMATS)}")
    return name.lower()


def one_line(text: object) -> str:
    """Without line ends, or the control characters that a terminal or TeX would obey."""
    return "".join(c if c.isprintable() else " " for c in str(text))


def _spans(table: Table) -> list[tuple[str, int]]:
    return [(name, len(list(run))) for name, run in groupby(table.spanners)]


def _full_headers(table: Table) -> list[str]:
    """For a format with one row of headers."""
    return [table.headers[0], *(": ".join(filter(None, column)) for column in table.columns)]


def _text(table: Table) -> str:
    def line(row: Sequence[str] | str) -> str:
        if isinstance(row, str):
            return "\n" + one_line(row)
        cells = zip(row, widths, table.align, strict=True)
        return "  ".join(x.rjust(n) if side == "r" else x.ljust(n) for x, n, side in cells).rstrip()

    indent = "  " * any(isinstance(row, str) for row in table.cells)
    rows: list[Sequence[str] | str] = [list(map(one_line, table.headers))]
    for row in table.cells:
        rows.append(row if isinstance(row, str) else [*map(one_line, (indent + row[0], *row[1:]))])
    grid = (row for row in rows if not isinstance(row, str))
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    above, start = [], 0
    for name, span in _spans(table):
        width = sum(widths[start : start + span]) + 2 * (span - 1)
        widths[start] += max(len(name) - width, 0)
        above.append(one_line(name).rjust(width))
        start += span
    lines = [*filter(None, [one_line(table.title), "  ".join(above)]), *map(line, rows)]
    notes = ["", *map(one_line, table.notes)] if table.notes else []
    return "\n".join([*lines, *notes, ""])


def _csv(table: Table) -> str:
    def inert(value: object) -> object:
        """A spreadsheet runs text that starts like a formula, unless an apostrophe is first."""
        if not isinstance(value, str):
            return value
        # Where the list separator is a semicolon, one of those starts a cell too.
        return re.sub(r'(^|;)(?=[\s"]*[-=+@])', r"\1'", one_line(value))

    rows: list[Sequence[object]] = [_full_headers(table)]
    if table.data:
        names = list(dict.fromkeys(name for row in table.data for name in row))
        rows = [names, *([row.get(name) for name in names] for row in table.data)]
    else:
        rows += ([row] if isinstance(row, str) else row for row in table.cells)
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(inert, row) for row in rows)
    return buffer.getvalue()


def _markdown(table: Table) -> str:
    def escape(text: str) -> str:
        # An underscore inside a word means nothing, and names are full of them.
        special = r"[\\`*\[\]<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\."
        return re.sub(special, r"\\\g<0>", one_line(text))

    def line(row: Sequence[str] | str) -> str:
        cells = [f"**{escape(row)}**"] if isinstance(row, str) else map(escape, row)
        return f"| {' | '.join(cells)} |\n"

    title = table.title and f"**{escape(table.title)}**\n\n"
    rule = "|".join("---:" if side == "r" else "---" for side in table.align)
    notes = "".join(f"\n{escape(note)}\n" for note in table.notes)
    return f"{title}{line(_full_headers(table))}|{rule}|\n{''.join(map(line, table.cells))}{notes}"


def _latex(table: Table) -> str:
    def escape(text: str) -> str:
        return "".join(_LATEX.get(c, c) for c in one_line(text)).replace("--", "-{}-")

    def line(row: Sequence[str] | str) -> str:
        if isinstance(row, str):
            return rf"\multicolumn{{{len(table.align)}}}{{l}}{{\textbf{{{escape(row)}}}}} \\"
        return " & ".join(map(escape, row)) + r" \\"

    lines = [rf"\textbf{{{escape(table.title)}}}\par"] if table.title else []
    lines += [rf"\begin{{tabular}}{{{table.align}}}", r"\hline"]
    if above := [rf"\multicolumn{{{n}}}{{c}}{{{escape(name)}}}" for name, n in _spans(table)]:
        lines.append(" & ".join(above) + r" \\")
        if table.is_typeset:  # neighbouring \clines would join up
            rules = ((n, r"\hrulefill" * bool(name)) for name, n in _spans(table))
            lines[-1] += "[-1.8ex]"
            lines.append(" & ".join(rf"\multicolumn{{{n}}}{{c}}{{{x}}}" for n, x in rules) + r" \\")
    lines += [line(table.headers), r"\hline", *map(line, table.cells), r"\hline", r"\end{tabular}"]
    if table.is_typeset:
        notes = [rf"\noindent {escape(note)}\par" for note in table.notes]
        lines[-1] += "}%"
        lines = [_BEFORE_TYPESET, *lines, _AFTER_TYPESET, *notes, r"\endgroup"]
    else:
        lines += [rf"\par{{\footnotesize {escape(note)}}}" for note in table.notes]
    return "\n".join([*lines, ""])


def _html(table: Table) -> str:
    def tag(name: str, text: str, attributes: str = "") -> str:
        return f"<{name}{attributes}>{html.escape(one_line(text))}</{name}>"

    def line(row: Sequence[str] | str, name: str = "td") -> str:
        if isinstance(row, str):
            return "<tr>" + tag("th", row, f' colspan="{len(classes)}"') + "</tr>"
        return f"<tr>{''.join(tag(name, *cell) for cell in zip(row, classes, strict=True))}</tr>"

    def kind(column: int) -> str:
        if table.align[column] == "r":
            return f' class="number{" quoted" * (table.headers[column] == "published")}"'
        texts = (row[column] for row in table.cells if not isinstance(row, str))
        return ' class="sentences"' * any(len(str(text)) > _LONGEST_NAME for text in texts)

    classes = [kind(column) for column in range(len(table.align))]
    above = "".join(tag("th", name, f' colspan="{span}"') for name, span in _spans(table))
    lines = [
        # Without these two classes, Jupyter would typeset whatever lies between dollar signs.
        '<div class="table tex2jax_ignore mathjax_ignore"><div class="scroll"><table>',
        table.title and tag("caption", table.title),
        f"<thead>{above and f'<tr>{above}</tr>'}{line(table.headers, 'th')}</thead><tbody>",
        *map(line, table.cells),
        "</tbody></table></div>",
        *(f"<p>{tag('small', note)}</p>" for note in table.notes),
        "</div>\n",
    ]
    return "\n".join(filter(None, lines))


FORMATS: dict[str, Callable[[Table], str]] = {
    "text": _text,
    "csv": _csv,
    "markdown": _markdown,
    "latex": _latex,
    "html": _html,
}
