"""The figures about time."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from pqoffline.records.key_forms import key_note
from pqoffline.records.ratios import Estimate, median_time, round_costs
from pqoffline.records.units import TIMES, significant
from pqoffline.report.style import (
    BLUE,
    CLEAR,
    GREEN,
    GREY,
    INK,
    ORANGE,
    SILVER,
    SKY,
    VERMILION,
    WIDTH_INCHES,
    PaperFigure,
    footnote,
    label_beside,
    label_rows,
    marker_legend,
    new_figure,
    plain_ticks,
)
from pqoffline.schemes.registry import scheme
from pqoffline.studies.lazy_falcon.contenders import (
    BYTES,
    ED25519,
    FALCON,
    LAZY,
    LIBRARY_ML_DSA,
    ML_DSA,
    OO,
    PAPER,
    Contender,
    ed25519_coupons,
    offline_record,
)
from pqoffline.studies.lazy_falcon.observations import speed_words
from pqoffline.studies.results import Results, setting

COLOURS = {FALCON: ORANGE, LAZY: SKY, OO: BLUE, ML_DSA: GREEN, LIBRARY_ML_DSA: GREEN, ED25519: GREY}
SPREAD = "Medians and quartiles over interleaved rounds; ratios are taken within a round."
_DASHED = "The dashed line is Ed25519's time for both."


def headline(results: Results) -> PaperFigure:
    baseline, ours = BYTES["ed25519"], BYTES["oo"]
    rival = ed25519_coupons(results)
    rows = {
        **({"Ed25519 from coupons\nonline, not RFC 8032": rival} if rival else {}),
        f"{OO}\nonline": ours,
        f"{LAZY}\nonline, no certificate": BYTES["lazy-integer"],
        "Ed25519, PyNaCl": baseline,
        FALCON: BYTES["falcon-native"],
        "ML-DSA-44, ours\nonline, from coupons": BYTES["ml-dsa-online"],
        "ML-DSA-44, ours": BYTES["ml-dsa"],
        "ML-DSA-44,\ncryptography": BYTES["ml-dsa-library"],
    }
    offline, coupons = (median_time(round_costs(offline_record(results, s))) for s in (OO, ML_DSA))
    title = (
        f"With {offline} spent offline, signing is "
        f"{speed_words(baseline.sign(results), ours.sign(results))} than PyNaCl's Ed25519"
    )
    spent = f"ML-DSA's coupons take {coupons} offline"
    if rival:
        words = speed_words(rival.sign(results), ours.sign(results))
        title += f",\nand {words} than an Ed25519 that precomputes too"
        spent += (
            f", and Ed25519's {median_time(round_costs(offline_record(results, rival.scheme)))}"
        )
    figure = new_figure(
        5.3 if rival else 4.7,
        title,
        footnote(
            "PyNaCl precomputes nothing, and AWS-LC's Ed25519 is faster: see “make speed”.",
            f"{OO} has {scheme(OO).security.bits} bits of security (modelled), where {FALCON} has "
            f"{scheme(FALCON).security.bits}. {spent}.",
            "From Python, bytes to bytes, for one 32-byte message. Keys are prepared, but PyNaCl "
            "decodes Ed25519's public key in every call, which favours the others in verifying.",
            f"{_measured_on(results)} {SPREAD}",
        ),
    )
    panels = figure.subplots(1, 2, sharey=True, sharex=True)
    phases = {"Signing": Contender.sign, "Signing and verifying": Contender.total}
    reach = 1.0
    for axes, (title, phase) in zip(panels, phases.items(), strict=True):
        theirs = phase(baseline, results)
        for row, contender in enumerate(rows.values()):
            times = phase(contender, results)
            speed = Estimate.of(theirs / times)
            reach = max(reach, speed.high, 1 / speed.low)
            text = median_time(times)
            if contender is not baseline:
                colour = BLUE if speed.value > 1 else VERMILION
                axes.barh(row, speed.value - 1, 0.62, left=1, color=colour, label="_median speed")
                _whisker(axes, row, speed)
                text = f"{speed_words(theirs, times)}\n{text}"
            # The label goes on the side of the line that the bar leaves empty.
            x, points = (min(1, speed.low), -5) if speed.value > 1 else (max(1, speed.high), 5)
            weight = "bold" if contender is ours else "normal"
            label_beside(axes, text, x, row, points, fontweight=weight)
        axes.axvline(1, color=INK, linewidth=1)
        axes.set(xscale="log", title=title, xlabel="Speed relative to PyNaCl (log scale)")
        axes.spines["left"].set_visible(False)
        plain_ticks(axes.xaxis, TIMES)
        label_rows(axes, list(rows))
    panels[0].set_xticks([0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100])
    panels[0].set_xlim(1 / max(12, 1.2 * reach), max(12, 1.2 * reach))
    return figure


def paper_scope(results: Results) -> PaperFigure:
    figure = new_figure(
        4.0,
        "Signing and verifying in the paper's scope",
        "Falcon and Lazy Falcon (online): inner functions, n = 512. Baselines: whole calls, "
        "64-byte message.\nFalcon signs from the raw basis, and our ML-DSA starts from encoded "
        f"keys. All other keys are prepared. {_DASHED}\n{_measured_on(results)} {SPREAD}",
    )
    ours, theirs = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    contenders = list(PAPER.values())
    _measured_dots(ours, results, contenders)
    ours.set_title("This run (measured)")
    for row, contender in enumerate(contenders):
        if contender.arithmetic is None:
            place = theirs.get_yaxis_transform()
            theirs.text(
                0.5,
                row,
                "not available",
                transform=place,
                color=GREY,
                bbox=CLEAR,
                ha="center",
                va="center",
            )
            continue
        sign, verify = (cycles / 1e6 for cycles in contender.published(results))
        total = Estimate(*[sign + verify] * 3)
        _dots(theirs, row, COLOURS[contender.scheme], sign, verify, total, " M")
    _finish_dots(theirs, "Million cycles (log scale)")
    theirs.set_title("Paper's Cortex-A53 (quoted)")
    return figure


def bytes_to_bytes(results: Results) -> PaperFigure:
    figure = new_figure(
        4.8,
        "Signing and verifying from bytes to bytes",
        "From Python, n = 512, prepared keys, 32-byte message. Offline work is left out.\n"
        "Online/offline Falcon verifies its certificate and its short-term signature every time.\n"
        f"{_DASHED}\n{_measured_on(results)} {SPREAD}",
    )
    axes = figure.subplots()
    _measured_dots(axes, results, list(BYTES.values()))
    return figure


def offline_cost(results: Results) -> PaperFigure:
    keygen = offline_record(results, LAZY, "keygen")
    budget = setting(keygen, "budget")
    online, tokens = ("online", BLUE, ""), ("offline: tokens", ORANGE, "")
    keys = (f"offline: key generation / {budget:g}", SKY, "")
    together = (f"offline: token + (key generation + certificate) / {budget:g}", SKY, "////")
    whole = ("signing with no offline phase", SILVER, "")
    rows = {
        OO: [
            (online, BYTES["oo"].sign(results)),
            (together, round_costs(offline_record(results, OO))),
        ],
        LAZY: [
            (online, BYTES["lazy-integer"].sign(results)),
            (tokens, round_costs(offline_record(results, LAZY))),
            (keys, round_costs(keygen) / budget),
        ],
        "ML-DSA-44, ours,\nfrom coupons": [
            (online, BYTES["ml-dsa-online"].sign(results)),
            (tokens, round_costs(offline_record(results, ML_DSA))),
        ],
        "ML-DSA-44, ours": [(whole, BYTES["ml-dsa"].sign(results))],
        "ML-DSA-44,\ncryptography": [(whole, BYTES["ml-dsa-library"].sign(results))],
        FALCON: [(whole, BYTES["falcon-native"].sign(results))],
        "Ed25519": [(whole, BYTES["ed25519"].sign(results))],
    }
    figure = new_figure(
        4.3,
        "The whole cost of a signature, offline work included",
        f"A Lazy Falcon key signs {budget:g} messages, so each pays for that share of a key "
        f"generation.\n{key_note('sign', 'online')}\n{_measured_on(results)} {SPREAD}",
    )
    axes = figure.subplots()
    handles = {}
    for row, parts in enumerate(rows.values()):
        costs = [Estimate.of(times / 1e3).value for _, times in parts]
        for index, ((label, colour, hatch), _) in enumerate(parts):
            handles[label] = axes.barh(
                row,
                costs[index],
                0.55,
                sum(costs[:index]),
                color=colour,
                hatch=hatch,
                label=label,
                edgecolor="white",
                linewidth=0,
            )
        total = Estimate.of(sum(times for _, times in parts) / 1e3)
        _whisker(axes, row, total)
        text = " + ".join(map(significant, costs)) + " µs"
        label_beside(axes, text, max(total.high, sum(costs)), row, 5, bbox=CLEAR)
    axes.set(xlim=(0, axes.get_xlim()[1] * 1.3), xlabel="Signer's time for one message (µs)")
    axes.grid(axis="x")
    label_rows(axes, list(rows))
    labels = [part[0] for part in (online, whole, tokens, keys, together)]
    axes.legend(
        [handles[label] for label in labels],
        labels,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=2,
        columnspacing=1,
        handlelength=1.4,
        handletextpad=0.5,
    )
    return figure


def _measured_on(results: Results) -> str:
    machine = results.machine
    return f"Measured on {machine.get('cpu')} ({machine.get('backend')})."


def _whisker(axes: Axes, row: int, estimate: Estimate) -> None:
    axes.plot(
        [estimate.low, estimate.high],
        [row, row],
        "|-",
        color=INK,
        linewidth=0.8,
        zorder=5,
        label="_quartiles",
    )


def _measured_dots(axes: Axes, results: Results, contenders: Sequence[Contender]) -> None:
    for row, each in enumerate(contenders):
        phases = (each.sign, each.verify, each.total)
        sign, verify, total = (Estimate.of(phase(results) / 1e3) for phase in phases)
        _dots(axes, row, COLOURS[each.scheme], sign.value, verify.value, total, " µs")
        if each.scheme == ED25519:
            axes.axvline(
                total.value, color=GREY, linewidth=0.8, linestyle="--", zorder=1, label="_Ed25519"
            )
    _finish_dots(axes, "Time (µs, log scale)")
    label_rows(axes, [each.label for each in contenders])
    marker_legend(axes, {"sign": ("v", INK), "verify": ("^", "white"), "both": ("o", INK)})


def _dots(
    axes: Axes, row: int, colour: str, sign: float, verify: float, total: Estimate, unit: str
) -> None:
    """Stacked bars would lie on a logarithmic axis, so the parts are marks beside their sum."""
    axes.plot(
        [min(sign, verify), total.value], [row, row], color=colour, linewidth=0.8, label="_guide"
    )
    axes.plot(sign, row - 0.2, "v", color=colour, label="_sign")
    axes.plot(verify, row + 0.2, "^", color=colour, markerfacecolor="white", label="_verify")
    axes.plot(total.value, row, "o", color=colour, markersize=7, label="_both")
    if total.low < total.high:
        _whisker(axes, row, total)
    label_beside(axes, significant(total.value) + unit, total.high, row, 7, bbox=CLEAR | {"pad": 1})


def _finish_dots(axes: Axes, label: str) -> None:
    axes.set(xscale="log", xlabel=label)
    low, high = axes.get_xlim()
    inches = axes.get_position().width * WIDTH_INCHES
    axes.set_xlim(low, high * (high / low) ** (0.6 / inches))  # room for the last label
    axes.grid(axis="x")
    plain_ticks(axes.xaxis)
