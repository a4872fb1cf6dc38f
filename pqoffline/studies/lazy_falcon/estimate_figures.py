"""The figures of the security estimates."""

from collections.abc import Sequence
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
    VERMILION,
    PaperFigure,
    new_figure,
    plain_ticks,
)
from pqoffline.schemes.estimator.reduction import Q
from pqoffline.schemes.lazy_falcon import PAPER_MAX_BUDGET
from pqoffline.studies.lazy_falcon.contenders import BUDGET, LAZY, SIGMA
from pqoffline.studies.lazy_falcon.estimate_findings import (
    best,
    choices,
    has_estimates,
    released,
)
from pqoffline.studies.lazy_falcon.estimates import (
    CHECKED_SIGMAS,
    DEGREES,
    LOG_SHORT_TERM_KEYS,
    MARGINS,
)
from pqoffline.studies.results import Results, by_setting, setting
from pqoffline.studies.study import Drawing

BITS = "Classical core-SVP (bits)"
BROKEN = f"A sigma below {SIGMA} or a budget above {PAPER_MAX_BUDGET} has the status broken."
BUDGET_STYLES = {1: (GREEN, "^-"), 4: (BLUE, "o-"), 16: (ORANGE, "s-"), 64: (VERMILION, "v-")}
SIGMA_STYLES = dict(zip(CHECKED_SIGMAS, [(VERMILION, "s"), (GREEN, "D"), (BLUE, "o")], strict=True))


def against_sigma(results: Results) -> PaperFigure:
    figure = new_figure(
        3.9,
        "Key recovery and forgery against sigma and the budget",
        f"Modelled: upper bounds from known attacks, for the weakest of 2^{LOG_SHORT_TERM_KEYS} "
        f"keys.\nA fitted bound is {max(MARGINS)} deviations above the measured squared norm. "
        f"{BROKEN}",
    )
    for axes, degree in zip(figure.subplots(1, 2), DEGREES, strict=True):
        name = f"lazy-falcon-{degree}"
        plain = results.one(scheme=name, operation="no_hints").samples[0]
        axes.axhline(plain, color=GREY, linestyle=":", label="Recovery, no signature")
        for budget, (colour, shape) in BUDGET_STYLES.items():
            records = results.some(
                scheme=name, operation="hints", budget=budget, log2_keys=LOG_SHORT_TERM_KEYS
            )
            _line(axes, records, "sigma", shape, color=colour, label=f"Recovery, budget {budget}")
        fitted = results.some(scheme=name, operation="fitted_bound", metric="forgery_bits")
        fitted.sort(key=lambda record: setting(record, "squared_bound"))  # the widest stands
        _line(axes, fitted, "sigma", "--", color=INK, label="Forgery, fitted bound")
        bits = released(results, name, "forgery_bits")
        axes.plot(SIGMA, bits, "D", color=INK, label="Forgery, released bound")
        axes.set(title=f"n = {degree}", xlabel="Sigma", ylabel=BITS)
    figure.axes[1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def hints(results: Results) -> PaperFigure:
    keys = len(results.some(operation="reshaping", basis="measured")[0].samples)
    figure = new_figure(
        3.6,
        "What signatures are worth as hints (n = 512)",
        f"Lines are modelled. Points with bars are measured: means and standard deviations over "
        f"{keys} keys.\n{BROKEN}",
    )
    left, right = figure.subplots(1, 2)
    for sigma, (colour, marker) in SIGMA_STYLES.items():
        modelled = results.some(operation="reshaping", basis="modelled", sigma=sigma)
        _line(left, modelled, "budget", "-", color=colour, label=f"_Sigma {sigma}, modelled")
        measured = results.some(operation="reshaping", basis="measured", sigma=sigma)
        left.errorbar(
            [setting(record, "signatures") for record in measured],
            [np.mean(record.samples) for record in measured],
            [np.std(record.samples, ddof=1) for record in measured],
            fmt=marker,
            color=colour,
            ms=3,
            capsize=2,
            label=f"Sigma {sigma}",
        )
        many = results.some(scheme=LAZY, operation="hints", sigma=sigma, budget=BUDGET)
        _line(
            right, many, "log2_keys", f"{marker}-", color=colour, label=f"Sigma {sigma}, modelled"
        )
    left.set_xscale("log", base=2)
    left.set(title="Reshaping", xlabel="Signatures from one key", ylim=(0.4, 1))
    left.set_ylabel("The key's length, after over before")
    left.legend(loc="lower left", ncols=3, columnspacing=0.6, handletextpad=0.2)
    plain_ticks(left.xaxis)
    right.set(title=f"The weakest of N keys, budget {BUDGET}", xlabel="log2 N", ylabel=BITS)
    return figure


def against_cost(results: Results) -> PaperFigure:
    figure = new_figure(
        3.6,
        "What the bound and the offline work buy",
        "Modelled from measured norms and times: upper bounds from known attacks. Diamonds: the "
        f"released schemes.\nGrey: every sigma, bound and budget tried. {BROKEN}",
    )
    *by_degree, right = figure.subplots(1, 3, width_ratios=[2, 2, 3])
    for axes, degree in zip(by_degree, DEGREES, strict=True):
        name = f"lazy-falcon-{degree}"
        falcon = released(results, f"falcon-{degree}", "squared_bound")
        scaled = results.some(scheme=name, operation="scaled_bound")
        _line(axes, scaled, "factor", "-", color=BLUE, label="_forgery")
        factor = released(results, name, "squared_bound") / falcon
        axes.plot(
            factor, released(results, name, "forgery_bits"), "D", color=INK, label="_released"
        )
        if Q**2 / falcon < factor:
            axes.axvline(Q**2 / falcon, color=GREY, linestyle=":", label="q²")
            axes.legend(loc="upper right")
        axes.set(title=f"Forgery, n = {degree}", xlabel="Squared bound / Falcon's")
    for axes in figure.axes:
        axes.set_ylabel(BITS)
    authors, candidates = choices(results)
    costs = [each.offline_ns / 1000 for each in candidates]
    right.plot(costs, [each.bits for each in candidates], ".", color=SILVER, ms=3, label="tried")
    front = [
        (cost, found.bits) for cost in sorted(costs) if (found := best(candidates, 1000 * cost))
    ]
    right.step(*zip(*front, strict=True), where="post", color=BLUE, label="best within the cost")
    right.plot(authors.offline_ns / 1000, authors.bits, "D", color=INK, label="_released")
    right.set(title="Cheaper attack, n = 512", xlabel="Offline work a message (µs)")
    right.set_xlim(left=0)
    return figure


def _line(axes: Axes, records: Sequence[Record], along: str, shape: str, **style: Any) -> None:
    series = by_setting(records, along)
    axes.plot(list(series), [record.samples[0] for record in series.values()], shape, ms=3, **style)


DRAWINGS = {
    "security-sigma": Drawing(
        against_sigma,
        "Blinding makes key recovery dearer and forgery cheaper, and a scheme has the lower of the "
        "two. It is strongest where the curve for its budget crosses the forger's.",
        has_estimates,
    ),
    "security-hints": Drawing(
        hints,
        "An observer reshapes the lattice by what signatures show of the basis, which makes the "
        "key shorter and so easier to find. Certificates never expire, so the observer can pick "
        "the short-term key whose signatures showed the most.",
        has_estimates,
    ),
    "security-cost": Drawing(
        against_cost,
        "A tighter bound makes forgery dearer and rejects more signatures. A larger budget shares "
        "a key generation among more messages, and leaks more. The stepped line is the best "
        "choice within each cost.",
        has_estimates,
    ),
}
