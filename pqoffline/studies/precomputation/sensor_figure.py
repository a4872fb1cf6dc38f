"""The figure of the sensor's day, beside the simulator's prediction."""

import numpy as np

from pqoffline.records.units import format_joules
from pqoffline.report.fitting import is_narrow
from pqoffline.report.style import (
    BLUE,
    GREY,
    VERMILION,
    PaperFigure,
    footnote,
    label_rows,
    new_figure,
)
from pqoffline.studies.precomputation.node_figures import shade_night
from pqoffline.studies.precomputation.sensor_day import (
    CUT,
    OFF,
    SECONDS,
    SERVED,
    TORN,
    DayRun,
    energy_parts,
)
from pqoffline.studies.results import Results

PARTS = {
    "requests": "requests\nserved",
    "offline": "making\ncoupons",
    "recovery": "boots",
    "cut": "lost in cuts",
    "idle": "sleep and\nleakage",
    "spilled": "spilled",
}


def sensor_day(results: Results) -> PaperFigure:
    run = DayRun.of(results)
    day, predicted, fates = run.day, run.predicted, np.array(run.fates)
    figure = new_figure(
        6.0,
        f"The sensor's firmware through a day (modelled): {run.scheme}",
        footnote(
            _gap(run),
            "Both have the same capacitor and a half sine of sunlight that peaks at "
            f"{day.peak_watts * 1e6:g} µW. Night is shaded. The emulated firmware boots for each "
            "task, and the host has verified each signature.",
            run.setting.store_conditions,
            run.setting.device.conditions,
            run.setting.energy_conditions,
        ),
    )
    panels = figure.subplot_mosaic(
        [["charge", "energy"], ["requests", "energy"], ["coupons", "energy"]],
        width_ratios=(5, 2),
        height_ratios=(5, 1.3, 2.5),
    )
    charge, requests, coupons, energy = (
        panels[name] for name in ("charge", "requests", "coupons", "energy")
    )
    hours, asked = SECONDS / 3600, predicted.arrival_seconds / 3600
    lost = np.isnan(predicted.latency_seconds)
    for row, (name, colour, line, charges, held, missed, joules) in enumerate(
        (
            (
                "simulator",
                GREY,
                "--",
                predicted.charge,
                predicted.coupons,
                lost,
                energy_parts(predicted.joules),
            ),
            ("firmware", BLUE, "-", run.charge, run.coupons, fates != SERVED, run.joules),
        )
    ):
        label = f"{name}: {(~missed).sum()} of {day.requests} served"
        charge.plot(hours, np.array(charges) * 100, line, color=colour, label=label)
        coupons.plot(hours, np.array(held), line, color=colour)
        requests.plot(
            asked[~missed],
            np.full((~missed).sum(), row),
            "|",
            color=colour,
            markersize=6,
            label=name,
        )
        places = np.arange(len(PARTS)) + 0.38 * (row - 0.5)
        bars = energy.barh(places, [joules[x] * 1e3 for x in PARTS], 0.34, color=colour, label=name)
        energy.bar_label(bars, fmt="{:,.0f}", padding=2, fontsize="small")
    cuts = asked[np.isin(fates, (CUT, TORN))]
    look = {"linestyle": "", "marker": "x", "color": VERMILION, "markersize": 4}
    requests.plot(cuts, np.ones(len(cuts)))[0].set(**look)
    charge.plot(cuts, np.zeros(len(cuts)), label=f"power cut ({len(cuts)})")[0].set(**look)
    for axes in (charge, requests, coupons):
        shade_night(axes)
        axes.set(xlim=(0, 24), xticks=range(0, 25, 6))
        axes.tick_params(labelbottom=axes is coupons)
    charge.set(
        ylabel="Charge (%)",
        ylim=(None, 110 if is_narrow(figure) else 150),
        yticks=range(0, 101, 25),
    )
    charge.legend(loc="upper left")
    label_rows(requests, ["simulator", "firmware"])
    requests.set_title("Requests served", fontsize="small", loc="left", pad=2)
    coupons.set(xlabel="Hour", ylabel="Coupons")
    label_rows(energy, list(PARTS.values()))
    energy.set(xlabel="Energy (mJ)", xlim=(0, energy.get_xlim()[1] * 1.25))
    return figure


def _gap(run: DayRun) -> str:
    served, predicted = run.fates.count(SERVED), run.predicted.served
    torn, cuts = run.fates.count(TORN), run.fates.count(CUT) + run.fates.count(TORN)
    boots, lost = (format_joules(run.joules[part]) for part in ("recovery", "cut"))
    return (
        f"The firmware serves {served} requests, and the simulator predicts {predicted}; nothing "
        f"is fitted. Of the rest, {run.fates.count(OFF)} found no charge and {cuts} lost power"
        f"{f' ({torn} while the flash was written)' if torn else ''}. The simulator leaves out the "
        f"boots ({boots}) and the work lost in cuts ({lost}), and charges each request the mean, "
        "where the firmware's vary."
    )
