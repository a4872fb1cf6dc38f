"""pqoffline reproduce"""

from pathlib import Path
from typing import Annotated

import typer


def reproduce(
    studies: Annotated[
        list[str] | None,
        typer.Argument(help="The studies to run. Without any, all of them.", metavar="[STUDY...]"),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Take fewer samples.")] = False,
    out: Annotated[
        Path,
        typer.Option(
            help="The report's folder. An earlier report there is replaced.", metavar="DIR"
        ),
    ] = Path("results"),
    target: Annotated[
        str,
        typer.Option(
            help="The one device to run on beside the host: m3, m4, m7 or, with --port, a board's "
            "name or file. With host, all the emulated cores run.",
            metavar="T",
        ),
    ] = "host",
    port: Annotated[
        str | None,
        typer.Option("--port", help="The board's serial port. It is flashed.", metavar="PORT"),
    ] = None,
    stored: Annotated[
        str | None,
        typer.Option(
            "--from",
            help="Redraw without measuring, from a report's folder, a results.jsonl, or "
            "'reference' for the run that comes with the package.",
            metavar="RESULTS",
        ),
    ] = None,
) -> None:
    """Run studies, judge their papers' claims and write a report."""
    # These load matplotlib, which other commands need not wait for.
    from pqoffline.cli.tables import print_claims
    from pqoffline.measure.targets import check_target
    from pqoffline.studies import report, reproduction

    names = list(dict.fromkeys(studies or reproduction.STUDIES))
    chosen = [reproduction.find_study(name) for name in names]
    check_target(target)
    sources = [] if stored is None else [reproduction.results_path(name, stored) for name in names]
    report.check_folder(out, chosen, sources)
    done = [
        reproduction.reproduce(name, quick=quick, target=target, port=port, results=stored)
        for name in names
    ]
    page = report.write_report(out, done, sources)
    for each in done:
        print_claims(each.summary, each.verdicts)
        for caveat in each.caveats:
            typer.echo(caveat, err=True)
    print(f"Report: {page}")
