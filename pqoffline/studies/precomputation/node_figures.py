"""The figures about a node: what its charge delivers, and its day."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from pqoffline.energy.harvesting import Harvest, Requests, simulate
from pqoffline.records.units import TIMES
from pqoffline.report.style import FAINT, GREY, PaperFigure, footnote, new_figure, plain_ticks
from pqoffline.studies.precomputation.cost_figures import COLOURS, MARKERS, MODES, mark_published
from pqoffline.studies.precomputation.setting import GLP, LABELS, SEEDS, W8, Setting
from pqoffline.studies.results import Results

CLAIMS = {W8: "yield-winternitz", GLP: "yield-glp"}
SETTLING_DAYS = 3
RATES = (24, 96)  # requests a day: the talk's, and a load beyond what a night's charge serves


def yields(results: Results) -> PaperFigure:
    setting = Setting(results)
    figure = new_figure(
        4.9,
        "Yield against starting charge",
        footnote(
            "Simulated: signatures delivered with no harvest, from a full coupon store. GLP's are "
            f"means of {SEEDS} seeds. In the shade, a mean monolithic signature is out of reach.",
            setting.store_conditions,
            setting.energy_conditions,
        ),
    )
    signers = setting.named(*CLAIMS)
    panels = figure.subplots(2, len(signers), sharex=True, squeeze=False).T
    for (counts, gain), (name, signer) in zip(panels, signers.items(), strict=True):
        percents = np.linspace(0, 100, 201) if name == W8 else np.linspace(0, 10, 21) ** 2
        both = np.array([signer.yields(setting.node, percent / 100) for percent in percents]).T
        for values, (mode, colour), line in zip(both, MODES.items(), ("--", "-"), strict=True):
            counts.plot(percents, values, line, color=colour, label=mode)
        gain.plot(
            percents,
            both[1] / np.where(both[0] >= 1, both[0], np.nan),
            color=COLOURS[name],
            label=LABELS[name],
        )
        mark_published(gain, CLAIMS[name], right=True)
        reach = signer.costs.request_joules(setting.node, False) / setting.node.usable_joules
        for axes in (counts, gain):
            axes.axvspan(0, 100 * reach, color=FAINT, linewidth=0, label="_out of reach")
            axes.set(xlim=(0, 100), ylim=(0, axes.get_ylim()[1] * 1.1))
            axes.grid()
        counts.set(title=LABELS[name], ylabel="Signatures")
        gain.set(xlabel="Starting charge (% of usable energy)", ylabel="Gain")
        plain_ticks(gain.yaxis, TIMES)
        counts.legend(loc="upper left", bbox_to_anchor=(0.05, 1.04))
    return figure


def conditions(results: Results) -> PaperFigure:
    setting = Setting(results)
    node = setting.node
    figure = new_figure(
        3.9,
        "Where the published ratios arise",
        footnote(
            "Each panel varies one constant. Its vertical line is the assumed value.",
            setting.store_conditions,
            setting.energy_conditions,
        ),
    )
    energy, gain = figure.subplots(1, 2)
    radios, sizes = np.geomspace(0.01, 100, 41), [2**n for n in range(10)]
    for name, signer in setting.named(*LABELS).items():
        gains = [signer.energy_gain(replace(node, radio_joules_per_byte=x * 1e-6)) for x in radios]
        energy.plot(
            radios,
            gains,
            color=COLOURS[name],
            marker=MARKERS[name],
            markevery=5,
            label=LABELS[name],
        )
        if name in CLAIMS:
            gains = [signer.yield_gain(replace(node, stored_signatures=x)) for x in sizes]
            gain.plot(sizes, gains, color=COLOURS[name], marker=MARKERS[name], label=LABELS[name])
            mark_published(gain, CLAIMS[name], COLOURS[name])
    mark_published(energy, "energy", COLOURS[W8])
    energy.set(title="Gain in a request's energy", xlabel="Radio (µJ a byte)")
    gain.set(title="Gain in yield, from a full charge", xlabel="Coupon store (signatures)")
    for axes, assumed in (
        (energy, node.radio_joules_per_byte * 1e6),
        (gain, node.stored_signatures),
    ):
        axes.set(xscale="log", ylim=(0, axes.get_ylim()[1] * 1.05))
        axes.axvline(assumed, color=GREY, linewidth=0.8, label="_assumed")
        axes.grid()
        plain_ticks(axes.xaxis)
        plain_ticks(axes.yaxis, TIMES)
    gain.legend(*energy.get_legend_handles_labels(), loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def shade_night(axes: Axes) -> None:
    for dusk in (0, 18):
        axes.axvspan(dusk, dusk + 6, color=FAINT, alpha=0.6, linewidth=0, label="_night")


def day(results: Results) -> PaperFigure:
    setting = Setting(results)
    costs, days = setting.named(W8)[W8].costs, SETTLING_DAYS + 1
    figure = new_figure(
        5.2,
        "Charge and coupons over a day: Winternitz, w = 8",
        footnote(
            f"Simulated: day {days}, with a half sine of sunlight that peaks at "
            f"{setting.assumed.peak_watts * 1e6:g} µW. Night is shaded, and a cross is a dropped "
            f"request. Coupons are made above {setting.node.refill_above:.0%} charge. Below 0%, "
            "losses have drained the capacitor past its least working voltage.",
            setting.store_conditions,
            setting.energy_conditions,
        ),
    )
    harvest = Harvest.daylight(setting.assumed.peak_watts)
    nodes = (replace(setting.node, stored_signatures=0), setting.node)
    panels = figure.subplots(2, 2, sharex=True, sharey="row", height_ratios=(2, 1)).T
    for (charge, coupons), rate in zip(panels, RATES, strict=True):
        for node, (mode, colour), level in zip(nodes, MODES.items(), (-18, -25), strict=True):
            run = simulate(node, costs, harvest, Requests.periodic(rate, days), days=days)
            hours, asked = (
                x / 3600 - 24 * SETTLING_DAYS for x in (run.seconds, run.arrival_seconds)
            )
            lost = asked[(asked >= 0) & np.isnan(run.latency_seconds)]
            label = f"{mode}: {rate - len(lost)} served"
            charge.plot(hours, run.charge * 100, color=colour, label=label)
            charge.plot(
                lost,
                np.full(len(lost), level),
                "x",
                color=colour,
                markersize=3,
                label=f"_{mode}: dropped",
            )
        coupons.plot(hours, run.coupons, color=colour, label=mode)
        for axes in (charge, coupons):
            shade_night(axes)
        charge.set(title=f"{rate} requests a day", ylim=(-31, 150), yticks=range(0, 101, 25))
        charge.legend(loc="upper center", borderpad=0, borderaxespad=0)
        coupons.set(xlabel="Hour", xlim=(0, 24), xticks=range(0, 25, 6))
    panels[0][0].set_ylabel("Charge (%)")
    panels[0][1].set_ylabel("Coupons")
    return figure
