"""pqoffline bench"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pqoffline.cli import options
from pqoffline.cli.options import FastRam, Flash, Limit, Port, Ram
from pqoffline.cli.profile import FlameGraph, HashFunctions, Profile, print_profiles
from pqoffline.cli.streams import print_table
from pqoffline.errors import Error, InvalidOption

if TYPE_CHECKING:
    from pqoffline.records.record import Record
    from pqoffline.schemes import Scheme
    from pqoffline.targets.benchmark import Request


def bench(
    schemes: Annotated[
        list[str] | None,
        typer.Argument(
            help="Names, with any options, as in lazy-falcon-512:arithmetic=native,budget=2; "
            "or a ./FOLDER of C.",
            metavar="SCHEME",
        ),
    ] = None,
    target: Annotated[
        str,
        typer.Option(
            help="Where to measure: host; the emulated m0plus, m3, m4, m7 or m33; or, with "
            "--port, a board's name or file.",
            metavar="T",
        ),
    ] = "host",
    port: Port = None,
    toolchain: Annotated[
        str | None,
        typer.Option(
            help="What builds firmware: zig (the default) or gcc (the default in pqm4).",
            metavar="NAME",
        ),
    ] = None,
    ram: Ram = None,
    flash: Flash = None,
    fast_ram: FastRam = None,
    limit: Limit = None,
    operation: Annotated[
        list[str] | None,
        typer.Option(
            help="Measure only this, such as keygen, offline, online, sign, verify or signature "
            "(its size). Repeat it for several.",
            metavar="OP",
        ),
    ] = None,
    runs: Annotated[
        int | None,
        typer.Option(
            help="Samples of each operation: 200; 10 on a device; 1000 with --peers.", metavar="N"
        ),
    ] = None,
    message_bytes: Annotated[
        int | None,
        typer.Option(help="The messages' length: 32; 33 for stream_verify.", metavar="N"),
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(
            help="On a device, fix every key, message and draw, so that compare can pair runs.",
            metavar="N",
        ),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(
            help="Measure this git commit too, and print the working tree's ratios to it.",
            metavar="COMMIT",
        ),
    ] = None,
    define: options.Define = None,
    include: options.Include = None,
    flags: options.Flags = None,
    profile: Profile = False,
    hash_function: HashFunctions = None,
    flame_graph: FlameGraph = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the records, one a line, not a table.")
    ] = False,
    peers: Annotated[
        bool, typer.Option("--peers", help="Compare with other libraries' signers.")
    ] = False,
    file_format: options.Format = "text",
    paper: options.Paper = False,
    columns: options.Columns = None,
    statistic: options.Statistic = None,
    no_intervals: options.NoIntervals = False,
    beside: options.Beside = None,
    quoted_core: options.QuotedCore = None,
) -> None:
    """Measure times and sizes, or cycles and memory, side by side."""
    # These load numpy and pydantic, which other commands need not wait for.
    from pqoffline.cli import tables
    from pqoffline.records.record import to_jsonl
    from pqoffline.report.profile import flame_graph_path
    from pqoffline.targets.benchmark import Request
    from pqoffline.targets.settings import Settings

    settings = Settings.of(
        toolchain=toolchain,
        ram=ram,
        flash=flash,
        fast_ram=fast_ram,
        limit=limit,
        seed=seed,
        profile=profile or flame_graph is not None,
        hash_functions=hash_function,
    )
    given = {"define": define, "include": include, "flags": flags}
    c_options = {name: value for name, value in given.items() if value}
    request = Request(
        schemes or [], c_options, target, port, operation, runs, message_bytes, settings
    )
    if flame_graph is not None:
        flame_graph_path(flame_graph)
    print_paper = tables.paper_printer(
        file_format, columns, statistic, not no_intervals, beside, quoted_core
    )
    paper = any((paper, columns, statistic, no_intervals, beside))
    is_text = file_format.lower() == "text"
    if against is not None:
        from pqoffline.sweeps.against import compare_with_commit

        if any((peers, as_json, paper, quoted_core)):
            raise InvalidOption("--against prints a table of ratios, which takes only --format")
        if flame_graph is not None:
            raise InvalidOption("--against prints only ratios: leave --flame-graph out")
        print_table(compare_with_commit(request, against), file_format)
        return
    if (paper or not is_text) and (as_json or peers):
        raise InvalidOption(
            "--json and --peers print no paper's table: save the records, and give them to "
            "`pqoffline table`"
        )

    chosen = [] if peers else request.resolve()
    records = _measure_peers(request) if peers else request.measure(chosen)
    if as_json:
        print(to_jsonl(records), end="")
    elif peers:
        tables.print_peers(records)
    elif paper or not is_text or any(each._c_parts for each in chosen):
        print_paper(records)
    elif "board" in records[0].provenance:
        tables.print_device_records(records)
    else:
        tables.print_records(chosen, records)
    if settings.profile:
        _report_profiles(records, flame_graph, prints=is_text and not as_json)
    _report_problems(chosen, records)


def _measure_peers(request: "Request") -> Sequence["Record"]:
    from pqoffline.targets.host.peers import RUNS, measure_peers
    from pqoffline.targets.points import MESSAGE_BYTES

    is_on_host = request.target == "host" and request.port is None and not request.settings.given()
    chooses = request.schemes or request.c_options or request.operations
    if chooses or not is_on_host or request.message_bytes not in (None, MESSAGE_BYTES):
        raise InvalidOption("--peers is a fixed comparison: it takes only --runs and --json")
    return measure_peers(RUNS if request.runs is None else request.runs)


def _report_profiles(
    records: Sequence["Record"], flame_graph: Path | None, *, prints: bool
) -> None:
    from pqoffline.report.profile import TOP, profiles_of

    if not prints and flame_graph is None:
        return
    found = profiles_of(records)
    if prints:
        print()
        print_profiles(found, "text", TOP)
    if flame_graph is None:
        typer.echo("For a flame graph, add --flame-graph FILE.folded.", err=True)
    else:
        found.save_flame_graph(flame_graph)


def _report_problems(schemes: Sequence["Scheme"], records: Sequence["Record"]) -> None:
    """Warn of a busy machine and of each scheme that is no standard. Raises the first failure."""
    from pqoffline.records.ratios import load_warning

    for warning in load_warning(records), *(each.security.caution(each) for each in schemes):
        if warning:
            typer.echo(warning, err=True)
    for record in records:
        if record.error is not None:
            raise Error(f"{record.operation} of {record.scheme} failed: {record.error}")
