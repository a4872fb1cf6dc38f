"""The figures about cycles and memory on a Cortex-M."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullLocator

from pqoffline.records.units import significant
from pqoffline.report.style import (
    CLEAR,
    FAINT,
    GREY,
    INK,
    SILVER,
    PaperFigure,
    colour_legend,
    footnote,
    label_beside,
    label_rows,
    marker_legend,
    new_figure,
)
from pqoffline.studies.devices import DeviceRun, device_runs
from pqoffline.studies.lazy_falcon import devices as on
from pqoffline.studies.lazy_falcon.contenders import ED25519, LAZY, ML_DSA, OO
from pqoffline.studies.lazy_falcon.devices import PUBLISHED, Step
from pqoffline.studies.lazy_falcon.speed_figures import COLOURS
from pqoffline.studies.results import Results

FN_DSA = "fn-dsa-512"
_COUNT: dict[str, Any] = {"fontsize": "small", "bbox": CLEAR}  # the look of a mark's label


@dataclass(frozen=True)
class Row:
    label: str
    scheme: str  # for its colour
    steps: Sequence[Step]  # ours, added up
    quoted: Step | None = None


def _ours(label: str, step: Step, quoted: Step | None = None) -> Row:
    return Row(label, step.scheme, [step], quoted)


# A faint line parts the groups.
INNER_ROWS = [
    [
        _ours("Falcon: sign, raw basis", on.FALCON_RAW, on.FALCON_RAW),
        _ours("Falcon: sign, prepared", on.FALCON_PREPARED),
        _ours("Lazy Falcon: online, FFT form", on.FFT_INNER, on.FFT_INNER),
        _ours("Lazy and online/offline Falcon:\nonline, integer form", on.INTEGER_INNER),
    ],
    [_ours("Lazy Falcon: offline (a token)", on.TOKEN_INNER, Step(LAZY, "offline_inner", True))],
    [
        _ours("Lazy Falcon: verify", on.LAZY_CHECK, on.FALCON_CHECK),
        Row(
            "Online/offline Falcon: verify\n(two checks, added)",
            OO,
            [on.FALCON_CHECK, on.LAZY_CHECK],
        ),
    ],
]
WHOLE_ROWS = [
    [
        _ours(
            "Falcon, doubles: sign, encoded key", on.UNPREPARED["sign"], Step(FN_DSA, "sign", False)
        ),
        _ours("Falcon, doubles: sign", on.FALCON_PHASES["sign"]),
        _ours("Falcon, fixed point: sign, encoded key", on.FIXED_UNPREPARED["fast"]),
        _ours("The same, small profile", on.FIXED_UNPREPARED["small"]),
        _ours("Falcon, fixed point: sign", on.FIXED_PHASES["sign"]),
        _ours("Lazy Falcon: online, FFT form", on.FFT_PHASES["online"]),
        _ours("Lazy Falcon: online, integer form", on.INTEGER_PHASES["online"]),
        _ours("Online/offline Falcon: online", on.OO_PHASES["online"]),
        _ours(
            "ML-DSA-44: sign, encoded key",
            on.ML_DSA_STEPS["sign_unprepared"],
            Step(ML_DSA, "sign", False),
        ),
        _ours("ML-DSA-44: online, from coupons", on.ML_DSA_STEPS["online"]),
    ],
    [
        _ours("Lazy Falcon: offline", on.INTEGER_PHASES["offline"]),
        _ours("Online/offline Falcon: offline", on.OO_PHASES["offline"]),
        _ours("ML-DSA-44: offline, coupons", on.ML_DSA_STEPS["offline"]),
    ],
    [
        _ours(
            "Falcon: verify, encoded key", on.UNPREPARED["verify"], Step(FN_DSA, "verify", False)
        ),
        _ours("Falcon: verify", on.FALCON_PHASES["verify"]),
        _ours("Lazy Falcon: verify", on.INTEGER_PHASES["verify"]),
        _ours("Online/offline Falcon: verify", on.OO_PHASES["verify"]),
        _ours(
            "ML-DSA-44: verify, encoded key",
            on.ML_DSA_STEPS["verify_unprepared"],
            Step(ML_DSA, "verify", False),
        ),
    ],
]


def _whole_rows(results: Results) -> list[list[Row]]:
    devices = device_runs(results)
    return [[row for row in group if row.steps[0].is_shown(*devices)] for group in WHOLE_ROWS]


def paper_scope(results: Results) -> PaperFigure:
    return _cycles(
        results,
        INNER_ROWS,
        4.7,
        "Cortex-M cycles in the paper's scope",
        "Inner functions, n = 512: no hashing and no encoding. Keys are prepared unless a row says "
        "raw.",
        "the authors' code, whose offline step also prepares the key,",
    )


def bytes_to_bytes(results: Results) -> PaperFigure:
    return _cycles(
        results,
        _whole_rows(results),
        8.0,
        "Cortex-M cycles from bytes to bytes",
        "n = 512, 32-byte message; keys are prepared unless a row says encoded. Our ML-DSA "
        "also recomputes the public key from an encoded private key, and has "
        f"{on.ML_DSA_RUNS} times the runs, since its attempts vary.",
        "pqm4's FN-DSA-512 (in Falcon's rows) and ML-DSA-44, from encoded keys, run by the authors",
    )


def ram(results: Results) -> PaperFigure:
    devices, groups = device_runs(results), _whole_rows(results)
    figure = new_figure(
        5.9,
        "Cortex-M RAM from bytes to bytes",
        footnote(
            "The most seen, for n = 512 and a 32-byte message; 1 kB is 1,000 bytes. Data is the "
            "prepared key, tokens, workspace, input, output and the core's variables. The stack's "
            "peak is found by painting it. ML-DSA's offline and online rows hold its whole store "
            "of coupons. Keys are prepared unless a row says encoded."
        ),
    )
    panels = _panels(figure, devices, groups)
    for axes, device in zip(panels, devices, strict=True):
        for place, row in enumerate(row for group in groups for row in group):
            total, stack = (
                max(row.steps[0].record(device, metric).samples) / 1e3
                for metric in ("ram_bytes", "stack_bytes")
            )
            axes.barh(place, stack, 0.6, color=INK, label="stack")
            bar = axes.barh(
                place, total - stack, 0.6, stack, color=COLOURS[row.scheme], label="data"
            )
            axes.bar_label(bar, [f"{total:.1f}"], padding=3, **_COUNT)
        axes.set_xlabel("RAM (kB)")
    panels[0].set_xlim(0, panels[0].get_xlim()[1] * 1.25)
    colour_legend(figure, {"stack": INK, "data (in colour)": SILVER})
    return figure


def _cycles(
    results: Results,
    groups: Sequence[Sequence[Row]],
    height: float,
    title: str,
    scope: str,
    quoted_subject: str,
) -> PaperFigure:
    devices = device_runs(results)
    quoting = [
        device
        for device in devices
        if any(_quoted(device, row) for group in groups for row in group)
    ]
    rows = [row for group in groups for row in group]
    ed25519 = next(filter(None, map(on.published_ed25519, devices)), [])
    baseline = [Row(f"Ed25519: {each.operation}, whole call", ED25519, []) for each in ed25519]
    runs = len(on.FFT_INNER.record(devices[0]).samples)
    doubles = devices[0].cpu.doubles
    figure = new_figure(
        height + 0.4 * len(baseline),
        title,
        footnote(
            scope,
            f"Doubles are {doubles}.",
            f"Means of {runs} runs, with their range." if runs > 1 else "One run.",
            *(device.conditions for device in devices),
            *(f"Quoted: {quoted_subject} on {PUBLISHED[each.core][1]}." for each in quoting),
            *(
                f"Ed25519 is quoted from {each.provenance['source']}, which rounds its counts and "
                "names no board. No nonce is made in advance."
                for each in ed25519[:1]
            ),
        ),
    )
    panels = _panels(figure, devices, [*groups, baseline] if baseline else groups)
    for axes, device in zip(panels, devices, strict=True):
        for place, row in enumerate(rows):
            _draw_row(axes, device, place, row)
        for place, record in enumerate(on.published_ed25519(device), len(rows)):
            _draw_quoted(axes, record.samples[0], place)
        for place in range(len(rows), len(rows) + len(baseline)):
            if not on.published_ed25519(device):
                where = axes.get_yaxis_transform()
                axes.text(
                    0.05, place, "none quoted", transform=where, va="center", c=GREY, **_COUNT
                )
        axes.set(xscale="log", xlabel="Cycles (log scale)")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _short(value, 1)))
        axes.xaxis.set_minor_locator(NullLocator())
    low, high = panels[0].get_xlim()
    panels[0].set_xlim(low / 1.2, high * (high / low) ** (0.14 * len(panels)))  # room for labels
    quoted = {"quoted": ("D", "white")} if quoting or ed25519 else {}
    marker_legend(panels[0], {f"ours, {devices[0].basis}": ("o", INK), **quoted})
    return figure


def _panels(
    figure: PaperFigure, devices: Sequence[DeviceRun], groups: Sequence[Sequence[Row]]
) -> list[Axes]:
    figure.narrow_columns = 2 if sum(map(len, groups)) > 12 else 1
    panels = list(figure.subplots(1, len(devices), sharex=True, sharey=True, squeeze=False)[0])
    for axes, device in zip(panels, devices, strict=True):
        axes.set_title(f"{device.title} ({device.basis})")
        axes.grid(axis="x")
        for count in range(1, len(groups)):
            axes.axhline(
                sum(map(len, groups[:count])) - 0.5, color=FAINT, linewidth=1, label="_guide"
            )
        label_rows(axes, [row.label for group in groups for row in group])
    return panels


def _quoted(device: DeviceRun, row: Row) -> float | None:
    if row.quoted is None or device.core not in PUBLISHED:
        return None
    found = device.results.select(
        basis="quoted",
        target=PUBLISHED[device.core][0],
        scheme=row.quoted.scheme,
        operation=row.quoted.operation,
        **({"arithmetic": row.quoted.arithmetic(device.core)} if row.quoted.doubles else {}),
    )
    return found[0].mean if found else None


def _draw_row(axes: Axes, device: DeviceRun, place: int, row: Row) -> None:
    quoted = _quoted(device, row)
    shift = 0.21 if quoted else 0
    mean = sum(step.mean(device) for step in row.steps)
    low, high = (sum(f(step.record(device).samples) for step in row.steps) for f in (min, max))
    axes.plot(
        [low, high], [place - shift] * 2, color=COLOURS[row.scheme], linewidth=1, label="range"
    )
    axes.plot(
        mean,
        place - shift,
        "o",
        color=COLOURS[row.scheme],
        markersize=6,
        label=f"ours, {device.basis}",
    )
    label_beside(axes, _short(mean), high, place - shift, 6, color=INK, **_COUNT)
    if quoted:
        _draw_quoted(axes, quoted, place + shift)


def _draw_quoted(axes: Axes, cycles: float, place: float) -> None:
    axes.plot(cycles, place, "D", color=GREY, markerfacecolor="white", markersize=4, label="quoted")
    label_beside(axes, _short(cycles), cycles, place, 6, color=GREY, **_COUNT)


def _short(cycles: float, digits: int = 3) -> str:
    size, unit = (1e6, "M") if cycles >= 999_500 else (1e3, "k")
    return f"{significant(cycles / size, digits)} {unit}"
