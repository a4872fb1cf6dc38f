"""pqoffline reproduce"""

from pathlib import Path
from typing import Annotated

import typer

from pqoffline.cli.options import Port


def reproduce(
    studies: Annotated[
        list[str] | None,
        typer.Argument(
            help="The studies to run. Without any, all, or those in RESULTS.", metavar="STUDY"
        ),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Take fewer samples.")] = False,
    out: Annotated[
        Path,
        typer.Option(
            help="The report's folder. An earlier report there is replaced, and a run that was "
            "stopped goes on.",
            metavar="DIR",
        ),
    ] = Path("results"),
    target: Annotated[
        str,
        typer.Option(
            help="The one device to run on beside the host: m0plus, m3, m4, m7, m33 or, with "
            "--port, a board's name or file. With host, each study's own emulated cores run.",
            metavar="T",
        ),
    ] = "host",
    port: Port = None,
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
    from pqoffline.studies import report, reproduction
    from pqoffline.targets.registry import check_target

    names, left_out = (studies, []) if studies else reproduction.studies_in(stored)
    for reason in left_out:
        typer.echo(f"warning: {reason}", err=True)
    check_target(target)
    done = reproduction.reproduce(
        names, quick=quick, target=target, port=port, results=stored, out=out
    )
    if len(done.failures) < len(done):
        for name, each in done.items():
            print(f"{name}\n")
            print_claims(each.summary, each.verdicts, each.key_forms)
            print()
        for caveat in dict.fromkeys(text for each in done.values() for text in each.caveats):
            typer.echo(caveat, err=True)
        print(f"Report: {out / report.PAGE}")
    if done.failures:
        first, *others = done.failures
        for name in others:
            if done[name].summary != done[first].summary:
                typer.echo(f"{name}: {done[name].summary}", err=True)
        raise done.failures[first]  # which gives the exit status
