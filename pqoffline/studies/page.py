"""The report as one HTML page that needs no other file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pqoffline.records import labels
from pqoffline.records.key_forms import explain_forms, operation_label
from pqoffline.records.record import Record
from pqoffline.records.units import format_settings, format_value
from pqoffline.report.page import render
from pqoffline.report.table import Table
from pqoffline.studies import outline
from pqoffline.studies.claims import HEADINGS, tally
from pqoffline.studies.study import Reproduction
from pqoffline.studies.verdicts import MEANINGS

_EXPERIMENTAL = ("lazy-falcon-1024", "oo-falcon-1024")
# How a folder is known to hold a report, which the next one may replace.
SIGNATURE = b'<meta name="generator" content="pqoffline">'
# The suffix of a figure's PNG for phones, which is in the page and is not written beside it.
NARROW = "narrow"


def render_page(
    reproductions: Sequence[Reproduction],
    pngs: Mapping[tuple[str, str], bytes],
    files: Mapping[str, bytes] | None = None,
) -> str:
    """`pngs` has the image of each figure, by the names of its study and itself.

    `files` has what `report.render` gave: the files to link to, and the narrow forms.
    """
    return render(
        Path(__file__).with_name("page.html.jinja"),
        reproductions=reproductions,
        pngs=pngs,
        files=files or {},
        narrow=NARROW,
        outline=outline,
        meanings=MEANINGS,
        headings=HEADINGS,
        tally=tally,
        records_table=_records_table,
        settings=format_settings,
    )


def _records_table(records: Sequence[Record]) -> Table:
    cells = []
    for r in records:
        name = labels.marked_name(r) + " [experimental]" * (r.scheme in _EXPERIMENTAL)
        point = [name, format_settings(labels.settings(r)), r.target, operation_label(r), r.metric]
        values = (r.median, r.mean, max(r.samples, default=None))
        figures = ("failed" if x is None else format_value(x, r.metric) for x in values)
        cells.append([*point, r.basis, str(len(r.samples)), *figures])
    headers = ["Scheme", "Settings", "Target", "Operation", "Metric", "Basis"]
    headers += ["Samples", "Median", "Mean", "Maximum"]
    return Table(headers, cells, "llllllrrrr", explain_forms(records))
