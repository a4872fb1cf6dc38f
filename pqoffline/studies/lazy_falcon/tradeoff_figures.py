"""The figures about what the speed costs: bytes, forgery cost and leakage."""

from collections.abc import Sequence
from itertools import cycle
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pqoffline.records.record import Record
from pqoffline.report.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    SILVER,
    SKY,
    VERMILION,
    PaperFigure,
    new_figure,
    plain_ticks,
)
from pqoffline.schemes.lazy_falcon import PAPER_MAX_BUDGET
from pqoffline.studies.lazy_falcon.contenders import ED25519, FALCON, LAZY, ML_DSA, OO, SIGMA
from pqoffline.studies.lazy_falcon.estimate_findings import released
from pqoffline.studies.results import Results, by_setting, setting

SIZE_LABELS = {
    ED25519: "Ed25519",
    FALCON: FALCON,
    "falcon-padded-512": "falcon-padded-512",
    LAZY: LAZY,
    OO: OO,
    ML_DSA: "ML-DSA-44",
    "falcon-1024": "falcon-1024",
    "lazy-falcon-1024": "lazy-falcon-1024 (experimental)",
    "oo-falcon-1024": "oo-falcon-1024 (experimental)",
}
BROKEN_SHADE = "#F1F1F1"


def sizes(results: Results) -> PaperFigure:
    signatures = [results.one(scheme=name, operation="signature").samples for name in SIZE_LABELS]
    keys = [results.one(scheme=name, operation="public_key").samples for name in SIZE_LABELS]
    figure = new_figure(
        3.5,
        "Sizes of signatures and public keys",
        f"Measured: the mean of {len(signatures[0]):,} signatures, and the largest seen where "
        "lengths vary. Grey: baselines.\n"
        "An online/offline (oo-) signature includes its short-term public key and "
        "that key's certificate.",
    )
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=[5, 2])
    colours = [SILVER if name in (ED25519, ML_DSA) else BLUE for name in SIZE_LABELS]
    for axes, samples, name in ((left, signatures, "Signature"), (right, keys, "Public key")):
        bars = axes.barh(
            list(SIZE_LABELS.values()), list(map(fmean, samples)), 0.6, color=colours, label=name
        )
        labels = [
            f"{fmean(each):,.0f}" + (f" (max {max(each):,})" if min(each) < max(each) else "")
            for each in samples
        ]
        axes.bar_label(bars, labels, padding=3)
        axes.set(xlabel=f"{name} (bytes)", xlim=(0, 1.55 * max(map(max, samples))))
        axes.tick_params(axis="y", length=0)
        plain_ticks(axes.xaxis)
    left.invert_yaxis()
    return figure


def sigma(results: Results) -> PaperFigure:
    def series(metric: str, basis: str) -> list[Record]:
        return results.some(operation="blinding", metric=metric, basis=basis)

    figure = new_figure(
        3.3,
        "What the width of the blinding costs (n = 512)",
        f"Shaded: sigma below {SIGMA} is broken. Points: means and standard deviations of "
        f"{len(series('size_bytes', 'measured')[0].samples):,} released signatures. Lines ignore "
        "the bound.\nForgery: the Falcon specification's formula, for a bound of 1.1 times the "
        "expected norm (line) and for the actual bounds. It ignores leakage.",
    )
    norm, size, forgery = figure.subplots(1, 3, sharex=True)
    falcon_bound = released(results, FALCON, "squared_bound")
    for axes, metric, scale in ((norm, "squared_norm", falcon_bound), (size, "size_bytes", 1)):
        _curve(axes, series(metric, "modelled"), "sigma", scale, color=BLUE, label="modelled")
        _curve(
            axes,
            series(metric, "measured"),
            "sigma",
            scale,
            color=INK,
            fmt="o",
            ms=3,
            label="measured",
        )
    bits = series("forgery_bits", "modelled")
    _curve(forgery, bits, "sigma", 1, color=BLUE, label="modelled")

    _level(norm, released(results, LAZY, "squared_bound") / falcon_bound, "Lazy Falcon's bound")
    _level(norm, 1, "Falcon's bound", right=True)
    falcon_size = fmean(results.one(scheme=FALCON, operation="signature").samples)
    _level(size, falcon_size, f"Falcon: {falcon_size:.0f}", right=True)
    falcon_bits, lazy_bits = (
        released(results, FALCON, "forgery_bits"),
        released(results, LAZY, "forgery_bits"),
    )
    _level(forgery, falcon_bits, f"Falcon: {falcon_bits:.0f}", right=True)
    _level(forgery, lazy_bits, f"Lazy Falcon: {lazy_bits:.0f}")
    forgery.plot(SIGMA, lazy_bits, "D", color=VERMILION, label="Lazy Falcon")

    norm.set(title="Norm", ylabel="Squared norm / Falcon's bound")
    size.set(title="Size", ylabel="Signature (bytes)")
    forgery.set(title="Forgery cost (modelled)", ylabel="Classical core-SVP (bits)")
    size.legend(loc="upper left")
    for axes in (norm, size, forgery):
        axes.axvspan(0, SIGMA, color=BROKEN_SHADE, zorder=0, label="_broken")
        _note(axes, SIGMA / 2, "broken")
        axes.set_xlabel("Sigma")
        axes.margins(y=0.13)
    return figure


def leakage(results: Results) -> PaperFigure:
    lazy = results.some(scheme=LAZY, operation="leakage")
    control = results.some(scheme=FALCON, operation="leakage")
    figure = new_figure(
        3.6,
        "Leakage of the basis's spectrum against the number of signatures (n = 512)",
        "Measured: Pearson correlation, over the FFT slots, between the signatures' mean power and "
        "the secret |f|² + |F|².\nThat spectrum is not the key. Means and standard deviations over "
        f"{len(control[0].samples)} keys.\n"
        f"Shaded: a Lazy Falcon budget above {PAPER_MAX_BUDGET} is broken.",
    )
    axes = figure.subplots()
    others = cycle([(VERMILION, "s--"), (GREEN, "D--"), (SKY, "v--"), (ORANGE, "x--")])
    for width in sorted({setting(record, "sigma") for record in lazy}):
        colour, shape = (BLUE, "o-") if width == SIGMA else next(others)
        label = f"Lazy Falcon, sigma = {width:g}" + (" (broken)" if width < SIGMA else "")
        records = [record for record in lazy if setting(record, "sigma") == width]
        _curve(axes, records, "signatures", 1, color=colour, fmt=shape, label=label)
    _curve(axes, control, "signatures", 1, color=INK, fmt="^-", label="Falcon (control)")
    counts = [setting(record, "signatures") for record in control]
    end = 1.3 * max(*counts, PAPER_MAX_BUDGET)
    axes.axvspan(PAPER_MAX_BUDGET, end, color=BROKEN_SHADE, zorder=0, label="_broken")
    _note(axes, (PAPER_MAX_BUDGET * end) ** 0.5, "Lazy Falcon is broken with such a budget")
    axes.set_ylim(min(-0.25, axes.get_ylim()[0] - 0.08), 1.05)
    axes.axhline(0, color=GREY, linewidth=0.6, zorder=1)
    axes.set_xscale("log", base=2)
    axes.set(xlim=(0.8, end), xlabel="Signatures from one key (log scale)")
    axes.set_ylabel("Correlation with the spectrum")
    plain_ticks(axes.xaxis)
    axes.legend(loc="center right")
    return figure


def _curve(axes: Axes, records: Sequence[Record], along: str, scale: float, **style: Any) -> None:
    """Means against a setting, with standard deviations where there are several samples."""
    series = by_setting(records, along)
    samples = [np.array(record.samples) / scale for record in series.values()]
    several = all(len(each) > 1 for each in samples)
    axes.errorbar(
        list(series),
        [each.mean() for each in samples],
        [each.std(ddof=1) for each in samples] if several else None,
        elinewidth=0.8,
        capsize=2,
        **style,
    )


def _note(axes: Axes, x: float, text: str) -> None:
    place = axes.get_xaxis_transform()
    axes.text(x, 0.02, text, transform=place, ha="center", color=GREY, fontsize="small")


def _level(axes: Axes, value: float, label: str, right: bool = False) -> None:
    axes.axhline(value, color=GREY, linewidth=0.8, linestyle="--", label=f"_{label}")
    axes.annotate(
        label,
        (0.99 if right else 0.06, value),
        (0, 2.5),
        xycoords=axes.get_yaxis_transform(),
        textcoords="offset points",
        ha="right" if right else "left",
        fontsize="small",
    )
