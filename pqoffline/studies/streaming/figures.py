"""The figures: ours against the paper, memory against cycles, and time against link speed."""

import math

import numpy as np

from pqoffline.records.key_forms import key_note
from pqoffline.report.style import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    INK,
    ORANGE,
    SILVER,
    SKY,
    VERMILION,
    PaperFigure,
    footnote,
    label_rows,
    new_figure,
    plain_ticks,
)
from pqoffline.studies.devices import device_runs
from pqoffline.studies.results import Results
from pqoffline.studies.streaming.rows import BUS, CAN, ONE_PASS, PAPER, RAM_BUDGET, Row, rows

_LOOKS = {
    "gemss-128": (VERMILION, "-"),
    ONE_PASS: (VERMILION, "--"),
    "rainbow-1": (ORANGE, "-."),
    "sphincs-sha256-128f": (SKY, "--"),
    "sphincs-sha256-128s": (BLUE, "-"),
    "dilithium2": (GREEN, "-."),
    "falcon-512": (INK, "-"),
}


def swept(results: Results) -> list[Row]:
    return [row for row in rows(results).values() if len(row.forms) > 2]


def against_paper(results: Results) -> PaperFigure:
    ran = list(rows(results).values())
    figure = new_figure(
        5.6,
        "Cycles and RAM, against the paper",
        footnote(
            "Published values are quoted. Cycles include the key check, with a 33-byte message:",
            "for fast, the mean, and for small, one signature. RAM is chunk buffer, static data",
            "and stack. The shade is beyond the budget of 8,192 bytes.",
            _conditions(results),
        ),
    )
    figure.narrow_columns = 2
    cycles, ram = figure.subplots(1, 2, sharey=True)
    for axes, cell, unit in ((cycles, "cycles", 1e3), (ram, "ram", 1)):
        for shift, colour, label, values in (
            (-0.28, SILVER, "published", [row.paper.get(cell) for row in ran]),
            (0, BLUE, "ours, fast", [row.ours.get(cell) for row in ran]),
            (0.28, ORANGE, "ours, small", [row.ours.get(f"small_{cell}") for row in ran]),
        ):
            shown = {place + shift: x / unit for place, x in enumerate(values) if x}
            if shown:
                bars = axes.barh(list(shown), list(shown.values()), 0.26, color=colour, label=label)
                axes.bar_label(bars, fmt="{:,.0f}", padding=2, fontsize="small")
    cycles.set(xscale="log", xlabel="Thousands of cycles", xlim=(100, 600_000))
    ram.set(xlabel="RAM (bytes)", xlim=(0, 1.2 * max(RAM_BUDGET, ram.get_xlim()[1])))
    # It goes on past the panel's end, which a narrow figure moves.
    ram.axvspan(RAM_BUDGET, 4 * ram.get_xlim()[1], color=FAINT, zorder=0, label="_over budget")
    plain_ticks(cycles.xaxis)
    plain_ticks(ram.xaxis)
    label_rows(cycles, [row.label for row in ran])
    figure.legend(*ram.get_legend_handles_labels(), loc="upper right", ncols=3, handlelength=1)
    return figure


def memory_cycles(results: Results) -> PaperFigure:
    ran = swept(results)
    lines = math.ceil(len(ran) / 3)
    figure = new_figure(
        1.3 + 2.1 * lines,
        "Memory against cycles",
        footnote(
            "The line is the profile small, with its own chunks and with other sizes, each marked.",
            "A verifier asks for no more than it can use, so some marks coincide.",
            "All points of a panel verify the same signature.",
            "The vertical axes do not start at zero.",
            _conditions(results),
        ),
    )
    figure.narrow_columns = 2
    for place, row in enumerate(ran, start=1):
        axes = figure.add_subplot(lines, min(3, len(ran)), place)
        curve = sorted(point for (profile, _), point in row.forms.items() if profile == "small")
        for points, style, colour, label in (
            (curve, ".-", GREY, "chunk sizes"),
            ([row.forms["small", 0]], "s", ORANGE, "small"),
            ([row.forms["fast", 0]], "D", BLUE, "fast"),
        ):
            x, y = np.transpose(points)
            axes.plot(x, y / 1e3, style, color=colour, label=label)
        axes.set(xlabel="RAM (bytes)", xlim=(0, 1.05 * max(RAM_BUDGET, curve[-1][0])))
        sizes = [size for _, size in row.forms if size]
        span = f"chunks of {min(sizes):,} to {max(sizes):,} B"
        axes.set_title(f"{row.label}\n{span}", loc="right", fontsize="small")
        axes.set_ylabel("Thousands of cycles" if place % 3 == 1 else "")
        axes.set_xticks([0, 4096, RAM_BUDGET])
        axes.margins(y=0.12)
        plain_ticks(axes.xaxis)
        plain_ticks(axes.yaxis)
        axes.grid()
    figure.legend(*axes.get_legend_handles_labels(), loc="upper right", ncols=3)
    return figure


def link_speed(results: Results) -> PaperFigure:
    ran = rows(results)
    figure = new_figure(
        4.2,
        "Total time against link speed",
        footnote(
            "Modelled: cycles at 100 MHz under the profile fast, plus the bits of key, signature",
            "and hints over the rate, with no framing or overlap. A dot marks where the link and",
            "the processor take equally long. Crosses follow from the paper's quoted figures.",
            _conditions(results),
        ),
    )
    axes = figure.subplots()
    rates, marked = np.geomspace(1e4, 1e9, 200), np.array([CAN, BUS])
    for name in [x for x in _LOOKS if x in ran] or list(ran):
        row, (colour, line) = ran[name], _LOOKS.get(name, (GREY, "-"))
        bits, compute = 8e3 * row.ours["volume"], row.ours["compute_ms"]
        axes.plot(rates / 1e6, compute + bits / rates, line, color=colour, label=row.label)
        axes.plot(
            bits / compute / 1e6, 2 * compute, "o", color=colour, label=f"_{row.label}, balance"
        )
        if name in PAPER:
            theirs = row.paper["compute_ms"] + 8e3 * row.paper["volume"] / marked
            axes.plot(marked / 1e6, theirs, "x", color=colour, label=f"_{row.label}, paper")
    for rate, label in ((CAN, " CAN"), (BUS, " on-package\n bus")):
        axes.axvline(rate / 1e6, color=GREY, linestyle=":", linewidth=1)
        place = axes.get_xaxis_transform()
        axes.text(rate / 1e6, 0.99, label, transform=place, va="top", color=GREY, size="small")
    axes.set(xscale="log", yscale="log", xlabel="Link (Mbit/s)", ylabel="Total time (ms)")
    axes.set_xlim(0.01, 1000)
    plain_ticks(axes.xaxis)
    plain_ticks(axes.yaxis)
    axes.grid()
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def _conditions(results: Results) -> str:
    return footnote(key_note("stream_verify"), device_runs(results)[-1].conditions)
