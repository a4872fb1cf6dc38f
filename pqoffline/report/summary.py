"""A folder's CSV file, figures and page, made from any records."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pqoffline.errors import InvalidOption
from pqoffline.records import labels
from pqoffline.records.key_forms import operation_label
from pqoffline.records.record import Record
from pqoffline.records.units import format_settings
from pqoffline.report.page import FIGURE_SUFFIXES, render, write_files
from pqoffline.report.plots import plan_plots
from pqoffline.report.results import results_table
from pqoffline.report.style import WIDTH_INCHES
from pqoffline.report.table import Table

MAX_FIGURES = 24
MAX_TABLE_ROWS = 500
MAX_CONDITIONS = 20
# How a file is known to be a summary's, which the next one may replace.
_SIGNATURES = {
    "index.html": b'<meta name="generator" content="pqoffline summary">',
    "results.csv": ",".join(labels.FIELDS).encode(),
}
_CONDITIONS = ("machine", "cpu", "backend", "compiler", "commit")


def write_summary(records: Sequence[Record], folder: Path, width: float = WIDTH_INCHES) -> None:
    """Write results.csv, index.html and figures/, in place of an earlier summary's."""
    for name, signature in _SIGNATURES.items():
        if (path := folder / name).exists() and signature not in path.read_bytes():
            raise InvalidOption(
                f"{path} is not from a summary of a sweep or a benchmark, and is not replaced: "
                "choose another --out, or redraw a study's report with `pqoffline reproduce --from`"
            )
    page = folder / "index.html"
    earlier = page.read_text(encoding="utf-8-sig") if page.exists() else ""
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    table = results_table(records)
    # Without the byte-order mark, Excel reads the file in the system's code page.
    write_files(folder, {"results.csv": table.render("csv").encode("utf-8-sig")})

    plots = plan_plots(records)
    figures: dict[str, dict[str, object]] = {}
    for plot in plots[:MAX_FIGURES]:
        name = "-".join(re.findall("[a-z0-9]+", plot.title.lower()))[:80]
        name += f"-{len(figures) + 1}" if name in figures else ""
        figure, shown = plot.draw(width)
        write_files(folder, files := figure.to_files(f"figures/{name}"))
        figures[name] = {"plot": plot, "shown": shown, "files": files}

    failed = [record for record in records if record.error is not None]
    text = render(
        Path(__file__).with_name("summary.html.jinja"),
        records=records,
        failed=failed,
        failures=_failures(failed[:MAX_TABLE_ROWS]),
        bases=Counter(record.basis for record in records if record.error is None),
        unsafe=sorted(
            {labels.marked_name(r) for r in records if labels.marked_name(r) != r.scheme}
        ),
        conditions=Counter(map(_conditions, records)).most_common(),
        table=replace(table, cells=table.cells[:MAX_TABLE_ROWS], notes=()),
        notes=table.notes,
        figures=figures,
        planned=len(plots),
        max_rows=MAX_TABLE_ROWS,
        max_conditions=MAX_CONDITIONS,
    )
    write_files(folder, {page.name: text.encode(errors="replace")})
    for name in set(re.findall(r'href="figures/([a-z0-9-]+)\.pdf"', earlier)) - set(figures):
        for suffix in FIGURE_SUFFIXES:
            (folder / "figures" / f"{name}.{suffix}").unlink(missing_ok=True)


def _conditions(record: Record) -> str:
    made = {name: record.provenance[name] for name in _CONDITIONS if record.provenance.get(name)}
    return f"{record.target}: {format_settings(made) or 'not recorded'}"


def _failures(records: Sequence[Record]) -> Table:
    cells = []
    for record in records:
        point = [
            labels.marked_name(record),
            format_settings(labels.settings(record)),
            record.target,
        ]
        cells.append([*point, operation_label(record), record.metric, str(record.error)])
    return Table(["scheme", "settings", "target", "operation", "metric", "error"], cells, "l" * 6)
