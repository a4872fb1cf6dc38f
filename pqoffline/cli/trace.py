"""pqoffline board trace"""

import os
import re
import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pqoffline.errors import InvalidOption

if TYPE_CHECKING:
    from pqoffline.energy.records import Recording

_DEVICE = {"scheme", "target", "port", "rounds", "toolchain"}
_FLASHING = {"flasher", "probe"}
_RESULTS = {"out", "as_json", "operation", "allow_lost"}
_LAYOUT = {"time", "time_unit", "rate", "current", "current_unit", "shunt", "volts", "voltage"}
_LAYOUT |= {"voltage_unit", "marker", "threshold", "decimal", "dates"}
# Each source's option, and the others that go with it. With none of them the trace is modelled.
_ACCEPTS = {
    "stored": {"phase", "window", "idle"} | _RESULTS,
    "csv": {"scheme", "target", "phase", "window", "idle"} | _LAYOUT | _RESULTS,
    "alone": {"gap"} | _DEVICE | _FLASHING,
    "ppk2": {"volts", "power", "marker"} | _DEVICE | _FLASHING | _RESULTS,
    "model": {"volts", "assume_current", "assume_idle"} | _DEVICE | _RESULTS,
}


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


Text = str | None
Texts = list[str] | None
Number = float | None


def trace(
    context: typer.Context,
    scheme: Annotated[Text, typer.Argument(help="What runs.", metavar="[SCHEME]")] = None,
    target: Annotated[Text, _option("T", "An emulated core (m4 by default) or a board.")] = None,
    port: Annotated[Text, _option("PORT", "The board's serial port.", "--port")] = None,
    rounds: Annotated[int | None, _option("N", "Keys to make and sign with: 1 by default.")] = None,
    operation: Annotated[
        Texts, _option("OP", "Report only this phase. Repeat it for more.")
    ] = None,
    out: Annotated[
        Path | None, _option("DIR", "Where the files go: trace, or else trace-2 and so on.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print records, not a table.")] = False,
    volts: Annotated[Number, _option("V", "The supply at the chip: measure it.")] = None,
    assume_current: Annotated[Text, _option("12mA", "Model: the current at work.")] = None,
    assume_idle: Annotated[Text, _option("2mA", "Model: the idle current, else 0.")] = None,
    ppk2: Annotated[Text, _option("PORT", "Measure with the PPK2 on this port.")] = None,
    power: Annotated[
        bool, typer.Option("--power", help="PPK2: supply --volts, rather than pass a supply on.")
    ] = False,
    marker: Annotated[Text, _option("D0|COL", "The marker's PPK2 input (D0) or column.")] = None,
    alone: Annotated[
        bool, typer.Option("--alone", help="Only run the phases, for another recorder.")
    ] = False,
    gap: Annotated[Text, _option("50ms", "Alone: the pause before and after a phase.")] = None,
    csv: Annotated[Path | None, _option("FILE", "Import a CSV export or a .ppk2 session.")] = None,
    time: Annotated[Text, _option("COL", "CSV: the times, by heading or number from 1.")] = None,
    time_unit: Annotated[Text, _option("UNIT", "CSV: s, ms, us or ns.")] = None,
    rate: Annotated[Number, _option("HZ", "CSV: samples a second, instead of times.")] = None,
    current: Annotated[Text, _option("COL", "CSV: the current, or a shunt's voltage.")] = None,
    current_unit: Annotated[Text, _option("UNIT", "CSV: A, mA or uA; V or mV at a shunt.")] = None,
    shunt: Annotated[Number, _option("OHMS", "CSV: the shunt's resistance.")] = None,
    voltage: Annotated[Text, _option("COL", "CSV: the supply, instead of --volts.")] = None,
    voltage_unit: Annotated[Text, _option("UNIT", "CSV: V or mV.")] = None,
    threshold: Annotated[Number, _option("X", "CSV: the marker is high above this.")] = None,
    decimal: Annotated[Text, _option("point|comma", "CSV: the decimal mark.")] = None,
    dates: Annotated[Text, _option("ORDER", "CSV: day-first or month-first.")] = None,
    phase: Annotated[
        Texts, _option("NAME", "Name the marker's pulses: repeat it for each one of a round.")
    ] = None,
    window: Annotated[
        Texts, _option("NAME=1ms:2ms", "A phase by its times, instead of a marker. Repeat it.")
    ] = None,
    idle: Annotated[Text, _option("0s:1ms", "A time when the board is idle.")] = None,
    stored: Annotated[Path | None, _option("FILE", "Cut a trace.npz again.", "--from")] = None,
    allow_lost: Annotated[
        bool, typer.Option("--allow-lost", help="Leave out phases that miss samples, and go on.")
    ] = False,
    toolchain: Annotated[Text, _option("zig|gcc", "The compiler: zig by default.")] = None,
    flasher: Annotated[
        Text, _option("NAME", "pyocd, openocd, or none if the board has the image.")
    ] = None,
    probe: Annotated[Text, _option("SERIAL", "The debug probe's serial number.")] = None,
) -> None:
    """Record, import or model a current trace, and find each phase's energy.

    Alone, the board sleeps for 50 ms around each phase by default. With --from, only --operation,
    --phase, --window, --idle and --allow-lost change the cut.

    In a file, the times and the current are by default the columns named timestamp, time or
    current, or else the only ones in such a unit. col2 always means the second column. A unit must
    be stated unless the file gives it, and --current-unit overrides what a scope's header implies.
    A marker that is not 0 or 1 needs a --threshold, which it must pass by 10%. It may be the
    current's column.

    A window is on the file's own axis, which starts at 0 s with dates, clock times or --rate. The
    idle draw is taken from --idle or a phase named idle, or else between the pulses. Windows alone
    give no net records.
    """
    source, given = _source(context)
    from pqoffline.energy import tracing as energy
    from pqoffline.energy.records import Recording
    from pqoffline.energy.result import TRACE_FILE, EnergyTrace
    from pqoffline.energy.units import parse_quantity
    from pqoffline.records.record import to_jsonl

    def pick(*names: str) -> dict[str, Any]:
        return {name: given[name] for name in names if name in given}

    device = pick("rounds", "toolchain", *_FLASHING)
    if alone and scheme is not None:
        pause = parse_quantity(gap or "50ms", "s")
        names = energy.run_alone(
            scheme, target or "m4", port, gap_seconds=pause, ready=_await_recorder, **device
        )
        print(f"Each round's marker pulses: {', '.join(names)}")
        return

    folder = _free_folder(out)
    windows = [_window(text) for text in window or ()]
    quiet = _times(idle) if idle else None
    operations = tuple(operation or ())
    recording: Recording
    if stored is not None:
        recording = Recording.load(stored / TRACE_FILE if stored.is_dir() else stored)
        recording = recording.recut(phase or (), windows, quiet, operations)
    elif csv is not None:
        recording = energy.read_recording(
            csv,
            phases=phase or (),
            windows=windows,
            idle=quiet,
            operations=operations,
            **pick("scheme", "target", *_LAYOUT),
        )
    else:
        assert scheme is not None
        recording = energy.record(
            scheme,
            target or "m4",
            operations=operations,
            amperes=parse_quantity(assume_current, "A") if assume_current else None,
            idle_amperes=parse_quantity(assume_idle, "A") if assume_idle else None,
            channel=_channel(marker or "D0"),
            **pick("port", "volts", "ppk2", "power"),
            **device,
        )

    # A meter's samples cannot be had again, so they are kept even if they are then rejected.
    if source == "ppk2":
        _keep(recording, folder / TRACE_FILE)
        typer.echo(f"Kept the samples in {folder / TRACE_FILE}", err=True)
    result = EnergyTrace(recording, allow_lost)
    if source != "ppk2":
        _keep(recording, folder / TRACE_FILE)
    result.save(folder)
    if as_json:
        print(to_jsonl(result.records), end="")
        typer.echo("\n".join(result.notes), err=True)
    else:
        from pqoffline.cli.tables import print_energy

        print_energy(result.records, result.notes)
    if (status := recording.run.provenance.get("security", "standard")) != "standard":
        typer.echo(f"{recording.run.scheme} is {status}: see `pqoffline schemes`", err=True)
    typer.echo(f"Wrote the trace, its records and its figure to {folder}", err=True)


def _source(context: typer.Context) -> tuple[str, dict[str, Any]]:
    """Where the trace comes from, and the options given. None may be silently ignored."""
    given = {
        name: value
        for name, value in context.params.items()
        if value is not None and value is not False and value not in ((), [])
    }
    flags = {each.name: each.opts[0] for each in context.command.params} | {"scheme": "a scheme"}
    source = next((name for name in _ACCEPTS if name in given), "model")
    if stray := [name for name in given if name not in {source, *_ACCEPTS[source]}]:
        homes = [flags.get(name, "a model") for name in _ACCEPTS if stray[0] in _ACCEPTS[name]]
        advice = f"it is for {' or '.join(homes)}" if homes else "choose one of them"
        raise InvalidOption(
            f"{flags[stray[0]]} does not go with {flags.get(source, 'a modelled trace')}: {advice}"
        )
    if source not in ("stored", "csv") and "scheme" not in given:
        raise InvalidOption("name a scheme to run, such as lazy-falcon-512, or a file with --csv")
    return source, given


def _free_folder(out: Path | None) -> Path:
    """A measurement is never overwritten."""
    from pqoffline.energy.result import RESULT_FILES, TRACE_FILE

    if out is None:
        names = (Path("trace" if number == 1 else f"trace-{number}") for number in count(1))
        out = next(name for name in names if not name.exists())
    for name in (TRACE_FILE, *RESULT_FILES):
        if (out / name).exists():
            raise InvalidOption(f"{out / name} exists: remove it, or give --out another folder")
    parent = next(each for each in (out, *out.absolute().parents) if each.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InvalidOption(f"cannot write in {parent}: give --out another folder")
    return out


def _keep(recording: "Recording", path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    recording.save(path)


def _await_recorder() -> None:
    """A board's marker floats while it is flashed, so a recorder should start after that."""
    if sys.stdin is not None and sys.stdin.isatty():
        typer.echo("The board is ready. Start the recorder, then press Enter.", err=True)
        sys.stdin.readline()


def _channel(marker: str) -> int:
    if not re.fullmatch("[Dd][0-7]", marker):
        raise InvalidOption(f"a PPK2 has no input {marker!r}: give --marker one of D0 to D7")
    return int(marker[1])


def _window(text: str) -> tuple[str, float, float]:
    name, _, times = text.rpartition("=")
    if not name.strip():
        raise InvalidOption(f"write the window {text!r} with its name, as in online=12ms:30.5ms")
    return name.strip(), *_times(times)


def _times(text: str) -> tuple[float, float]:
    from pqoffline.energy.units import parse_quantity

    start, colon, end = text.partition(":")
    if not colon:
        raise InvalidOption(f"write {text!r} as a start and an end, as in 12ms:30.5ms")
    return parse_quantity(start, "s"), parse_quantity(end, "s")
