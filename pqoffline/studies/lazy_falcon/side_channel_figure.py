"""The figure of the traces that power analysis needs."""

from pqoffline.report.style import (
    BLUE,
    GREEN,
    GREY,
    VERMILION,
    PaperFigure,
    footnote,
    new_figure,
    plain_ticks,
)
from pqoffline.studies.lazy_falcon.contenders import BUDGET
from pqoffline.studies.lazy_falcon.side_channel import (
    BLINDED_FRACTIONS,
    BLINDED_PRODUCT,
    KEY_WEIGHTS,
    OPERATION,
    PLAIN_FRACTIONS,
    PLAIN_PRODUCT,
    SHUFFLED,
    TOKEN_KNOWN,
    needs,
)
from pqoffline.studies.results import Results

CURVES = {
    BLINDED_PRODUCT: ("Blinded: products", BLUE, "o", "-"),
    BLINDED_FRACTIONS: ("Blinded: fractions", BLUE, "s", "--"),
    PLAIN_FRACTIONS: ("No blinding (broken): fractions", VERMILION, "s", "--"),
    PLAIN_PRODUCT: ("No blinding (broken): products", VERMILION, "o", "-"),
    TOKEN_KNOWN: ("Control: blinded, token known", GREEN, "x", ":"),
    KEY_WEIGHTS: ("Blinded: weights of key words\n(not coefficients)", GREY, "d", "-."),
}


def side_channel(results: Results) -> PaperFigure:
    made = results.some(operation=OPERATION, **PLAIN_PRODUCT._asdict())[0].provenance
    by_chance = any(need.is_found for each in SHUFFLED for need in needs(results, each).values())
    figure = new_figure(
        4.0,
        "Power traces that find a secret coefficient in the online step (n = 512)",
        footnote(
            "Modelled: Hamming weights of what the integer round-off writes to registers on the "
            "emulated Cortex-M4, plus Gaussian noise.",
            f"Points: where half of the secrets are right, over {made.get('keys')} keys: "
            f"{made.get('secrets')} coefficients of f's transform for products, and all of f's own "
            "for fractions.",
            "Arrows: not found within that many traces, so a lower bound.",
            f"Shuffled traces {'also' if by_chance else 'never'} reach half.",
            "Keys are prepared. Templates and higher-order attacks are left out.",
        ),
    )
    axes = figure.subplots()
    noises = list(needs(results, PLAIN_PRODUCT))
    top = float(BUDGET)
    for trial, (label, colour, marker, line) in CURVES.items():
        series = list(needs(results, trial).values())
        found = [need.traces if need.is_found else float("nan") for need in series]
        never = "" if any(need.is_found for need in series) else " (not found)"
        axes.plot(noises, found, color=colour, marker=marker, linestyle=line, label=label + never)
        top = max(top, *(need.traces for need in series))
        for noise, need in zip(noises, series, strict=True):
            if not need.is_found:
                bound = f"_{label}, lower bound"
                axes.plot(noise, need.traces, marker, color=colour, fillstyle="none", label=bound)
                arrow = {"arrowstyle": "<-", "color": colour}
                axes.annotate(
                    "", (noise, need.traces), (0, 17), textcoords="offset points", arrowprops=arrow
                )
    axes.axhspan(0.7, BUDGET, color="#F1F1F1", zorder=0, label="_budget")
    axes.text(0.98, 0.04, f"a key signs {BUDGET} times", transform=axes.transAxes, ha="right")
    axes.set_xscale("symlog", base=2, linthresh=1, linscale=0.5)
    axes.set_xticks(noises, [f"{noise:g}" for noise in noises])
    axes.set(yscale="log", ylim=(0.7, 5 * top), ylabel="Traces (log scale)")
    axes.set_xlabel("Standard deviation of the noise (bits of Hamming weight)")
    plain_ticks(axes.yaxis)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure
