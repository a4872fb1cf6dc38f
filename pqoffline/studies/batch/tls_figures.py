"""The figures about TLS handshakes."""

import math

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from pqoffline.records.units import TIMES
from pqoffline.report.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PaperFigure,
    colour_legend,
    footnote,
    label_rows,
    new_figure,
    plain_ticks,
)
from pqoffline.studies.batch import readings
from pqoffline.studies.batch.figures import PERCENTILES
from pqoffline.studies.batch.observations import gain_claims
from pqoffline.studies.batch.readings import CAPACITY, Server, label
from pqoffline.studies.results import Results, setting

COLOURS = {"plain": GREY, "batch": BLUE, "eager": ORANGE}
COLUMNS = 3
MARKERS = dict(zip(PERCENTILES, "o^x", strict=True))


def handshakes(results: Results) -> PaperFigure:
    rows: dict[str, tuple[Server, ...]] = dict(readings.servers(results))
    if control := readings.control_server(results):
        rows[control.base] = (control,)
    figure = new_figure(
        1.7 + 0.55 * len(rows),
        "TLS 1.3 handshakes, plain against batch",
        footnote(
            "Measured on loopback, at the highest rate reached. The client shares the machine and",
            "caps the rate by the clock, so compare the rate per CPU-second with the paper,",
            "whose clients had their own machines. Its gains are quoted in the row names.",
            "The claims are judged on the eager server.",
            _modes(results),
        ),
    )
    panels = figure.subplots(1, 2, sharey=True)
    names = {CAPACITY: "Per server CPU-second", "handshakes_per_second": "Per second"}
    for axes, (metric, name) in zip(panels, names.items(), strict=True):
        for row, servers in enumerate(rows.values()):
            for place, server in enumerate(servers):
                value, y = server.peak(metric), row + 0.28 * (place - (len(servers) - 1) / 2)
                gain = f"  ({value / servers[0].peak(metric):.1f}{TIMES})" if place else ""
                bar = axes.barh(
                    y, value, 0.25, color=COLOURS.get(server.mode, GREY), label=server.mode
                )
                axes.bar_label(bar, [f"{value:,.0f}{gain}"], padding=3, fontsize="small")
        axes.set(xlabel=name, xlim=(0, axes.get_xlim()[1] * 1.35))
    notes = {base: f"\npublished: {x['published']:g}{TIMES}" for base, x in gain_claims().items()}
    notes |= {control.base: "\ncontrol"} if control else {}
    label_rows(panels[0], [label(base) + notes.get(base, "") for base in rows])
    colour_legend(figure, COLOURS)
    return figure


def latency(results: Results) -> PaperFigure:
    bases = readings.servers(results)
    rows = math.ceil(len(bases) / COLUMNS)
    figure = new_figure(
        1.3 + 2 * rows,
        "Percentiles of handshake latency against the offered rate",
        footnote(
            "Measured on loopback, from each handshake's scheduled start. A server is not offered",
            "more than it sustained, so a curve ends near its capacity.",
            _modes(results),
        ),
    )
    figure.narrow_columns = 2
    panels = figure.subplots(rows, COLUMNS, squeeze=False).flatten()
    for axes, (base, servers) in zip(panels, bases.items(), strict=False):
        for server in servers:
            records = server.latencies.values()
            rates = [setting(record, "offered_rate") for record in records]
            for rank, line in PERCENTILES.items():
                values = [np.percentile(record.samples, rank) / 1e6 for record in records]
                look, name = line + MARKERS[rank], f"{server.mode}, {rank}th percentile"
                axes.plot(rates, values, look, ms=3, color=COLOURS[server.mode], label=name)
        axes.set(title=label(base), xlabel="Offered a second", yscale="log")
        low, high = np.log10(axes.get_ylim())
        axes.set(xlim=(0, None), ylim=(10 ** np.floor(low), 10 ** np.ceil(high)))
        plain_ticks(axes.yaxis)
        axes.grid()
    for axes in panels[: len(bases) : COLUMNS]:
        axes.set_ylabel("Latency (ms)")
    for axes in panels[len(bases) :]:
        axes.set_axis_off()
    modes = [Patch(color=colour, label=mode) for mode, colour in COLOURS.items()]
    ranks = [
        Line2D([], [], color=INK, linestyle=line, marker=MARKERS[rank], label=f"{rank}th")
        for rank, line in PERCENTILES.items()
    ]
    figure.legend(handles=[*modes, *ranks], loc="outside right center")
    return figure


def _modes(results: Results) -> str:
    record = results.some(operation=readings.HANDSHAKE, mode="batch")[0]
    return (
        f"The batch server waits up to {setting(record, 'max_delay_seconds') * 1e3:g} ms for "
        f"{setting(record, 'max_batch'):g} handshakes. The eager one signs whenever it is idle."
    )
