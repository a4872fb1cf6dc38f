"""The figures about one request: its latency and its energy."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from pqoffline.records.key_forms import key_note
from pqoffline.records.units import TIMES, significant
from pqoffline.report.style import (
    BLUE,
    CLEAR,
    GREEN,
    GREY,
    INK,
    ORANGE,
    SKY,
    VERMILION,
    PaperFigure,
    colour_legend,
    footnote,
    label_rows,
    new_figure,
    plain_ticks,
)
from pqoffline.studies.devices import device_runs
from pqoffline.studies.precomputation.observations import published
from pqoffline.studies.precomputation.setting import (
    GLP,
    LABELS,
    W4,
    W8,
    Setting,
    Signer,
    on_several_cores,
)
from pqoffline.studies.results import Results

COLOURS = dict(zip(LABELS, (BLUE, SKY, VERMILION, ORANGE, GREEN, INK), strict=True))
MARKERS = dict(zip(LABELS, "os^vDP", strict=True))
CORE_COLOURS = (BLUE, ORANGE, GREEN, VERMILION)
MODES = {"monolithic": GREY, "partitioned": BLUE}


def mark_published(axes: Axes, claim: str, colour: str = GREY, right: bool = False) -> None:
    value = published(claim)
    axes.axhline(value, color=colour, linestyle=":", linewidth=1, label="_published")
    axes.annotate(
        f"published: {value:g}{TIMES}",
        (int(right), value),
        (-3 if right else 3, 2),
        ("axes fraction", "data"),
        "offset points",
        color=colour,
        fontsize="small",
        bbox=CLEAR,
        va="bottom",
        zorder=1,
        ha="right" if right else "left",
    )


def latency_and_energy(results: Results) -> PaperFigure:
    setting = Setting(results)
    signers, node = setting.named(*LABELS), setting.node
    figure = new_figure(
        5.0,
        "Latency and energy of a request",
        footnote(
            "Means for a 32-byte message. Monolithic Winternitz includes key generation;",
            "monolithic ML-DSA is its offline and online work together. Latency leaves",
            "out the radio and the flash's waits.",
            setting.device.conditions,
            setting.energy_conditions,
        ),
    )
    latency, energy = figure.subplots(1, 2, sharey=True)
    for row, signer in enumerate(signers.values()):
        costs = signer.costs
        for partitioned, colour in zip((False, True), MODES.values(), strict=True):
            place = row + (0.19 if partitioned else -0.19)
            time = costs.signing(partitioned).seconds * 1e3
            total = costs.request_joules(node, partitioned) * 1e3
            radio = costs.signature_bytes * node.radio_joules_per_byte * 1e3
            flash = costs.flash(online=True).joules(node) * 1e3 * partitioned
            energy.barh(place, total - radio - flash, 0.34, color=colour)
            energy.barh(place, flash, 0.34, total - radio - flash, color=GREEN)
            ends = [
                (latency, latency.barh(place, time, 0.34, color=colour), time, signer.latency_gain),
                (
                    energy,
                    energy.barh(place, radio, 0.34, total - radio, color=ORANGE),
                    total,
                    signer.energy_gain(node),
                ),
            ]
            for axes, bar, value, gain in ends:
                text = significant(value) + f"  (gain {significant(gain)}{TIMES})" * partitioned
                axes.bar_label(bar, [text], padding=3, fontsize="small")
    labels = [f"{LABELS[name]}\n{x.kilobytes} of coupons" for name, x in signers.items()]
    _label_costs(latency, energy, labels, room=1.2)
    colour_legend(figure, MODES | {"flash": GREEN, "radio": ORANGE})
    return figure


def _label_costs(latency: Axes, energy: Axes, rows: list[str], room: float) -> None:
    """Each panel is widened by the factor `room`, for the text beside its bars."""
    label_rows(latency, rows)
    for axes, label in ((latency, "Latency (ms)"), (energy, "Energy (mJ)")):
        axes.set(xlabel=label, xlim=(0, axes.get_xlim()[1] * room))


def cores(results: Results) -> PaperFigure:
    settings = [Setting(results, run.name) for run in device_runs(results)]
    figure = new_figure(
        4.8,
        "A request with coupons, on each core",
        footnote(
            "Means, with the gain over a monolithic node on the same core. Latency leaves out the",
            "radio and the flash's waits.",
            *(
                f"{x.device.conditions} It draws an assumed {x.watts * 1e3:.3g} mW at "
                f"{x.device.clock_hz / 1e6:g} MHz."
                for x in settings
            ),
            settings[-1].flash_conditions,
            key_note("sign", "online"),
        ),
    )
    latency, energy = figure.subplots(1, 2, sharey=True)
    names = on_several_cores(results)
    height = 0.76 / len(settings)
    colours = dict(zip((x.device.name for x in settings[::-1]), cycle(CORE_COLOURS), strict=False))
    for index, setting in enumerate(settings):
        for name, signer in setting.named(*names).items():
            place = names.index(name) + (index - (len(settings) - 1) / 2) * height
            joules = signer.costs.request_joules(setting.node, True)
            for axes, value, gain in (
                (latency, signer.costs.signing(True).seconds, signer.latency_gain),
                (energy, joules, signer.energy_gain(setting.node)),
            ):
                bar = axes.barh(
                    place, value * 1e3, 0.9 * height, color=colours[setting.device.name]
                )
                text = f"{significant(value * 1e3)}  (gain {significant(gain)}{TIMES})"
                axes.bar_label(bar, [text], padding=3, fontsize="small")
    _label_costs(latency, energy, [LABELS[name] for name in names], room=1.65)
    colour_legend(figure, dict(reversed(colours.items())))
    return figure


def storage(results: Results) -> PaperFigure:
    setting = Setting(results)
    missing = "; ".join(f"{x} ({(x.token_bytes or 0) / 1e3:.0f} kB)" for x in setting.too_large)
    figure = new_figure(
        4.3,
        "Gain against coupon storage",
        footnote(
            "Each Winternitz point is a spacing of checkpoints. Solid lines are against key "
            "generation and signing, and dashed ones against signing alone.",
            *[f"Not run, as the firmware does not fit the device: {missing}."] * bool(missing),
            setting.device.conditions,
            setting.energy_conditions,
        ),
    )
    latency, energy = figure.subplots(1, 2, sharex=True)

    def draw(signers: list[Signer], name: str, line: str, label: str | None) -> None:
        sizes = [each.costs.stored_bytes / 1e3 for each in signers]
        look = {"color": COLOURS[name], "linestyle": line, "marker": MARKERS[name] if label else ""}
        look["label"] = label or f"_{LABELS[name]}, against signing alone"
        latency.plot(sizes, [x.latency_gain for x in signers])[0].set(**look)
        energy.plot(sizes, [x.energy_gain(setting.node) for x in signers])[0].set(**look)

    for name, w in ((W8, 8), (W4, 4)):
        chains = setting.chains(w)
        draw(chains, name, "-", LABELS[name])
        draw(
            [setting.with_baseline(x.scheme, key_generation=False) for x in chains],
            name,
            "--",
            None,
        )
    for name, signer in setting.named(*LABELS).items():
        if name not in (W8, W4):
            draw([signer], name, "", LABELS[name])
    for axes, claim in ((latency, "latency"), (energy, "energy")):
        axes.set(xscale="log", xlabel="Coupons of one signature (kB)", title=f"Gain in {claim}")
        axes.set_xticks([2, 5, 10, 20, 50])
        plain_ticks(axes.xaxis)
        axes.grid()
        mark_published(axes, claim)
    latency.set_yscale("log")
    latency.set_yticks([3, 10, 30, 100, 300])
    energy.set_ylim(0, energy.get_ylim()[1] * 1.08)
    for axes in (latency, energy):
        plain_ticks(axes.yaxis, TIMES)
    alone = Line2D([], [], color=GREY, linestyle="--", label="against signing\nalone")
    handles = [*latency.get_legend_handles_labels()[0], alone]
    energy.legend(handles=handles, loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def glp_latency(results: Results) -> PaperFigure:
    setting = Setting(results)
    costs = setting.named(GLP)[GLP].costs
    seen = np.sort(
        results.one(
            target=setting.device.name, scheme=GLP, operation="sign", metric="cycles"
        ).samples
    )
    figure = new_figure(
        3.8,
        "GLP-I (historical): percentiles of latency",
        footnote(
            f"Lines are modelled: a geometric number of attempts with mean {costs.attempts:g}, at",
            "the firmware's cycles for each. A node that runs out of coupons goes on without them.",
            f"Dots are {len(seen)} whole monolithic signatures on the device, whose mean sets",
            "the cost of an attempt without a coupon.",
            key_note("sign", "online"),
            setting.device.conditions,
        ),
    )
    axes = figure.subplots()
    odds = np.geomspace(1.001, 10_000, 600)  # one signature in so many is slower
    attempts = np.ceil(np.log(odds) / -np.log1p(-1 / costs.attempts))
    for held, colour, line in (
        (0, GREY, "-"),
        (8, VERMILION, "--"),
        (32, ORANGE, "-."),
        (96, BLUE, "-"),
    ):
        spent = np.minimum(attempts, held)
        seconds = costs.once.seconds + spent * costs.attempt(True).seconds
        seconds += (attempts - spent) * costs.attempt(False).seconds
        label = (
            f"{held} coupons ({held * costs.coupon_bytes / 1e3:.0f} kB)" if held else "monolithic"
        )
        axes.plot(100 - 100 / odds, seconds * 1e3, line, color=colour, label=label)
    ranks = np.arange(1, len(seen) + 1) / (len(seen) + 1)
    axes.plot(
        100 * ranks,
        seen / setting.device.clock_hz * 1e3,
        ".",
        color=INK,
        markersize=3,
        label="monolithic, sampled",
    )
    axes.set(xlabel="Percentile", ylabel="Latency (ms)", xlim=(0, 99.99), ylim=(0, None))
    axes.set_xscale("function", functions=(lambda p: -np.log(100 - p), lambda x: 100 - np.exp(-x)))
    axes.set_xticks([50, 90, 99, 99.9, 99.99], ["50", "90", "99", "99.9", "99.99"])
    axes.minorticks_off()
    axes.grid()
    axes.legend()
    return figure
