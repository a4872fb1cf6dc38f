"""pqoffline compare, table and plot: they read stored results, and measure nothing."""

from pathlib import Path
from typing import Annotated

import typer

from pqoffline.cli import options
from pqoffline.cli.streams import print_table

_SOURCE = "A folder with a results.jsonl, a file of records, or pqm4's benchmarks.csv."
Results = Annotated[Path, typer.Argument(help=_SOURCE, metavar="RESULTS")]
Where = Annotated[
    list[str] | None,
    typer.Option(help="Take only such points, as in target=m4. Repeatable.", metavar="NAME=VALUE"),
]


def compare(
    a: Annotated[Path, typer.Argument(help=f"The baseline. {_SOURCE}", metavar="A")],
    b: Annotated[Path, typer.Argument(help="What is divided by it.", metavar="B")],
    across: Annotated[
        list[str] | None,
        typer.Option(
            help="Let matching points differ in this, such as target, scheme or an option.",
            metavar="FIELD",
        ),
    ] = None,
    where_a: Where = None,
    where_b: Where = None,
    file_format: options.Format = "text",
    quoted_core: options.QuotedCore = None,
) -> None:
    """Print the ratios B/A of two result sets, with confidence intervals."""
    from pqoffline.records.selection import load_results, parse_conditions
    from pqoffline.report.comparison import comparison_table

    conditions = parse_conditions(where_a), parse_conditions(where_b)
    first, second = (load_results(path, quoted_core) for path in (a, b))
    ratios = comparison_table(first, second, across or (), *conditions)
    print_table(ratios, file_format)


def table(
    results: Annotated[
        list[Path], typer.Argument(help=f"{_SOURCE} Several imply --paper.", metavar="RESULTS")
    ],
    where: Where = None,
    file_format: options.Format = "text",
    quoted_core: options.QuotedCore = None,
    paper: options.Paper = False,
    columns: options.Columns = None,
    rows: Annotated[
        list[str] | None,
        typer.Option(
            help="The rows to show, in order, as in 'ml-dsa-*/m4f,hawk512'.",
            metavar="LIST",
        ),
    ] = None,
    statistic: options.Statistic = None,
    no_intervals: options.NoIntervals = False,
    beside: options.Beside = None,
) -> None:
    """Print stored results, or a paper's table, as text, CSV, Markdown, LaTeX or HTML."""
    from pqoffline.records.selection import load_results, parse_conditions, select
    from pqoffline.report.results import results_table

    conditions = parse_conditions(where)
    if paper or columns or rows or statistic or no_intervals or beside or len(results) > 1:
        from pqoffline.report.paper import Layout, paper_table, selected, source_at

        layout = Layout.of(columns, rows, statistic, not no_intervals)
        sources = selected([source_at(path, quoted_core) for path in results], conditions)
        shown = paper_table(sources, layout, source_at(beside, quoted_core) if beside else None)
    else:
        shown = results_table(select(load_results(results[0], quoted_core), conditions))
    print_table(shown, file_format)


def plot(
    results: Results,
    out: Annotated[
        Path | None,
        typer.Option(help="Where to write. By default, the folder RESULTS.", metavar="DIR"),
    ] = None,
    where: Where = None,
    quoted_core: options.QuotedCore = None,
    width: Annotated[
        float,
        typer.Option(help="Of the figures. A column's is 3.33.", metavar="INCHES", min=2, max=30),
    ] = 7,
) -> None:
    """Redraw the page, figures and CSV file of stored results."""
    from pqoffline.errors import InvalidOption
    from pqoffline.records.selection import load_results, parse_conditions, select
    from pqoffline.report.summary import write_summary

    records = select(load_results(results, quoted_core), parse_conditions(where))
    if out is None and (where or not results.is_dir()):
        raise InvalidOption("a file or a part of the results needs its own folder: give --out DIR")
    write_summary(records, out or results, width)
    print((out or results) / "index.html")
