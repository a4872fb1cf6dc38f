"""The modelled energy of one message."""

from typing import Any

from pydantic import BaseModel, PositiveFloat

from pqoffline.energy.model import CAVEAT
from pqoffline.energy.plot import PHASE_COLOURS
from pqoffline.records.key_forms import key_note
from pqoffline.records.record import stored_as
from pqoffline.records.units import format_joules, format_value
from pqoffline.report.style import PaperFigure, footnote, label_rows, new_figure
from pqoffline.studies.devices import device_runs
from pqoffline.studies.lazy_falcon.devices import OO_PHASES, SIGNERS
from pqoffline.studies.results import Results

_HATCHED: dict[str, Any] = {"hatch": "////", "edgecolor": "white", "linewidth": 0}


class Assumptions(BaseModel):
    """What an energy record says of its modelled trace."""

    assumed_amperes: PositiveFloat
    assumed_volts: PositiveFloat
    assumed_from: str


def energy(results: Results) -> PaperFigure:
    name = device_runs(results, "energy_joules")[-1].name
    (device,) = (each for each in device_runs(results) if each.name == name)
    trace = OO_PHASES["online"].record(device, "energy_joules").provenance.get("trace")
    assumed = stored_as(Assumptions, trace, f"the energy of {name}")
    amperes, volts = assumed.assumed_amperes, assumed.assumed_volts
    signers = {label: steps for label, steps in SIGNERS.items() if steps["verify"].is_shown(device)}
    figure = new_figure(
        1.7 + 0.6 * len(signers),
        f"Modelled energy of one message on a {device.cpu.title}",
        footnote(
            f"Modelled, not measured: an assumed {amperes * 1e3:.3g} mA "
            f"at {volts:g} V, over {device.basis} mean cycles at "
            f"{device.clock_hz / 1e6:g} MHz.",
            f"The current is {assumed.assumed_from}.",
            CAVEAT,
            key_note("sign", "online", "verify"),
            device.conditions,
            "Only online/offline Falcon's offline phase includes a share of key generation.",
        ),
    )
    axes = figure.subplots()
    bars: dict[str, Any] = {}
    for row, steps in enumerate(signers.values()):
        for index, (phase, step) in enumerate(steps.items()):
            joules = step.mean(device, "energy_joules")
            place = row + 0.28 * (index - (len(steps) - 1) / 2)
            bars[phase] = axes.barh(
                place, joules * 1e3, 0.24, label=phase, color=PHASE_COLOURS[phase], **_HATCHED
            )
            time = format_value(step.mean(device) / device.clock_hz * 1e9, "time_ns")
            text = f"{format_joules(joules)} in {time}"
            axes.bar_label(bars[phase], [text], padding=3, fontsize="small")
    label_rows(axes, list(signers))
    axes.set_xlim(0, 1.25 * axes.get_xlim()[1])
    axes.set_xlabel(f"Modelled energy (mJ): time at an assumed {amperes * volts * 1e3:.3g} mW")
    figure.legend(list(bars.values()), list(bars), loc="upper right", ncols=len(bars))
    return figure
