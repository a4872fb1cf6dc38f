"""The study's figures."""

import numpy as np
from matplotlib.patches import Patch

from pqoffline.analysis.zeroization import HWANGS_SHORTFALL
from pqoffline.report.style import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    ORANGE,
    SILVER,
    VERMILION,
    PaperFigure,
    footnote,
    label_beside,
    label_rows,
    new_figure,
    plain_ticks,
)
from pqoffline.studies.arithmetic.measurements import EDGES
from pqoffline.studies.arithmetic.observations import cycles, layers, m3
from pqoffline.studies.results import Results

_LEAST = 0.01  # seconds, where the proofs' axis starts
# Each kernel's label, and its count in tables 7, 9 and 11 of Hwang, Kim and Seo.
_PRODUCTS = {
    "bounded_product": ("Long product, bounded", 11),
    "long_product": ("Long product", 12),
    "montgomery": ("Montgomery", 23),
    "barrett": ("Barrett", 12),
}
_POLYNOMIALS = {
    "ntt_montgomery": ("NTT, Montgomery", 33_025),
    "ntt_barrett": ("NTT, Barrett", 21_876),
    "inverse_ntt_montgomery": ("Inverse, Montgomery", 36_609),
    "inverse_ntt_barrett": ("Inverse, Barrett", 26_524),
    "nussbaumer": ("Nussbaumer product", 46_256),
}


def kernel_cycles(results: Results) -> PaperFigure:
    figure = new_figure(
        3.3,
        "Constant-time arithmetic on the Cortex-M3",
        footnote(
            m3(results).conditions,
            "The published counts are quoted: sums of timings for one multiplication, and",
            "measured on an STM32F207 for 256 coefficients. No count depends on the data.",
        ),
    )
    titles = {"One multiplication": _PRODUCTS, "256 coefficients": _POLYNOMIALS}
    for axes, (title, rows) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        places = np.arange(len(rows))
        ours = [cycles(results, name) for name in rows]
        published = [count for _, count in rows.values()]
        for offset, counts, colour in ((-0.19, ours, BLUE), (0.19, published, SILVER)):
            bars = axes.barh(places + offset, counts, 0.36, color=colour)
            axes.bar_label(bars, [f"{count:,.0f}" for count in counts], padding=2, fontsize="small")
        label_rows(axes, [label for label, _ in rows.values()])
        axes.set(title=title, xlabel="Cycles", xlim=(0, 1.25 * max(*ours, *published)))
        plain_ticks(axes.xaxis)
    handles = [Patch(color=BLUE, label="ours"), Patch(color=SILVER, label="published")]
    figure.legend(handles=handles, loc="upper right", ncols=2)
    return figure


def barrett_error(results: Results) -> PaperFigure:
    records = results.some(metric="histogram")
    figure = new_figure(
        3.0,
        "Barrett's result against its bounds",
        footnote(
            f"Measured: {sum(records[0].samples):,.0f} uniform words and centred constants for",
            "each modulus. Shaded: outside our proved range. Dashed: the published bound (quoted).",
        ),
    )
    axes = figure.subplots()
    for record, colour, dashes in zip(
        records, (BLUE, ORANGE, GREEN), ("-", "--", ":"), strict=False
    ):
        density = np.array(record.samples) / sum(record.samples) / np.diff(EDGES)
        label = f"q = {record.parameters['q']}"
        axes.stairs(density, EDGES, color=colour, linestyle=dashes, label=label)
    for low, high, published in ((-4, -0.25, -3.75), (3.25, 4, 3.75)):
        axes.axvspan(low, high, color=FAINT, zorder=0, label="_outside the proved range")
        axes.axvline(published, color=GREY, linestyle="--", linewidth=0.9, label="_published bound")
    axes.set(xlabel="Result, in units of q", ylabel="Density", yscale="log", xlim=(-4, 4))
    plain_ticks(axes.yaxis)
    axes.legend(loc="upper left", bbox_to_anchor=(0.06, 1))
    return figure


def witnesses(results: Results) -> PaperFigure:
    entries, shortfalls = (
        np.array(results.one(metric=m).samples) for m in ("entries", "shortfalls")
    )
    wrong = sum(record.samples[0] for record in results.some(metric="wrong_products"))
    figure = new_figure(
        3.2,
        "Products that are lost by flushing before rounding",
        footnote(
            "Measured: a search over the 2,048 entries of the reference's FFT table, with a model",
            "of its multiplication. IEEE-754 rounds each of these products up to 2^-1022, and the",
            f"model gives zero. Our multiplication is wrong on {wrong:,.0f} of them.",
        ),
    )
    axes, is_hwangs = figure.subplots(), shortfalls <= HWANGS_SHORTFALL
    groups = [
        (is_hwangs, BLUE, "o", "the paper's condition"),
        (~is_hwangs, VERMILION, "x", "only against IEEE"),
    ]
    for chosen, colour, marker, label in groups:
        counted = f"{label}: {chosen.sum():,}"
        points = entries[chosen], shortfalls[chosen]
        axes.scatter(*points, s=7, c=colour, marker=marker, label=counted, linewidths=0.6)
    axes.axhline(HWANGS_SHORTFALL, color=GREY, linewidth=0.8)
    axes.set(xlabel="Entry of the table", ylabel="Shortfall from 2^-1022\n(units of 2^-1075)")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, markerscale=2)
    return figure


def range_bounds(results: Results) -> PaperFigure:
    figure = new_figure(
        3.3,
        "Bounds on the FFT's values, layer by layer",
        footnote(
            "Computed from the operations that our FFT records, for integer inputs up to 2^15.",
            "Filled: the forward transform.",
            "Hollow: the inverse of its output, whose last step is a scaling.",
        ),
    )
    low, high = figure.subplots(1, 2)
    for degree, colour, marker in ((512, ORANGE, "s"), (1024, BLUE, "o")):
        for axes, metric in ((low, "log2_least"), (high, "most")):
            forward, inverse = (
                layers(results, d, metric, degree, "sound") for d in ("forward", "inverse")
            )
            values = np.array(forward + inverse) if axes is low else np.log2(forward + inverse)
            steps = np.arange(1, len(values) + 1)
            both = f"_n = {degree}, forward and inverse"
            axes.plot(steps, values, color=colour, marker=marker, mfc="white", label=both)
            axes.plot(
                steps[: len(forward)],
                values[: len(forward)],
                color=colour,
                marker=marker,
                label=f"n = {degree}",
            )
    paper = layers(results, "forward", "log2_least", 1024, "paper")
    low.plot(range(1, len(paper) + 1), paper, "+", color=GREY, label="by the paper's rule")
    low.axhline(-1022, color=VERMILION, linestyle="--", label="least normal number")
    low.set(title="Least magnitude but zero", ylabel="Exponent of two")
    high.set(title="Greatest magnitude", ylabel="Exponent of two")
    for axes in (low, high):
        axes.set(xlabel="Layer", xticks=range(1, 20, 2))
    low.legend(loc="lower left", bbox_to_anchor=(0, 0.07), borderaxespad=0.2, handlelength=1.4)
    return figure


def proof_times(results: Results) -> PaperFigure:
    records = results.some(operation="prove")
    figure = new_figure(
        1.2 + 0.16 * len(records),
        "The proofs",
        footnote(
            "Measured CPU time, with cached cases at what they took. Functions that have the same",
            "bytes on two cores share one proof. “pqoffline prove” prints each theorem in full.",
        ),
    )
    axes, statuses = figure.subplots(), [str(each.provenance.get("status")) for each in records]
    colours = [{"proved": BLUE, "sampled": SILVER}.get(status, VERMILION) for status in statuses]
    seconds = [each.samples[0] for each in records]
    axes.barh(range(len(records)), seconds, 0.7, color=colours)
    for row, (status, took) in enumerate(zip(statuses, seconds, strict=True)):
        time = f"{took:,.{2 if took < 10 else 0}f} s" if took >= _LEAST else f"under {_LEAST:g} s"
        label_beside(axes, f"{status}, {time}", max(took, _LEAST), row, 3, fontsize="small")
    label_rows(axes, [str(each.parameters.get("theorem")) for each in records])
    axes.set(xscale="log", xlabel="CPU time (s)", xlim=(_LEAST, 10 * max(1, *seconds)))
    plain_ticks(axes.xaxis)
    return figure
