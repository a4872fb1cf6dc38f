"""The figure: every cost of every scheme on one target."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, NullLocator

from pqoffline.report import style
from pqoffline.report.style import footnote
from pqoffline.studies.results import Results
from pqoffline.studies.side_by_side.rows import WARNING, Cost, Row, view_of

_LOOKS = {
    "standard": (style.BLUE, "o"),
    "research": (style.GREEN, "D"),
    "historical": (style.ORANGE, "s"),
    "unknown": (style.GREY, "v"),
    "broken": (style.VERMILION, "X"),
    "classical": (style.GREY, "^"),
}


def costs(results: Results, on_device: bool) -> style.PaperFigure:
    view = view_of(results, on_device)
    assert view is not None
    rows = [row for row in view.rows if row.online]
    work, unit, scale = ("cycles", "", 1.0) if on_device else ("time", "s", 1e-9)
    columns = [
        ("online", f"Online\n{work}", unit, scale),
        ("offline", f"Offline\n{work}", unit, scale),
        ("stored", "Stored\nbytes", "", 1),
        ("signature", "Signature\nbytes", "", 1),
    ]
    if on_device:
        columns += [("ram", "RAM to\nsign, bytes", "", 1), ("energy", "Energy\nin all", "J", 1)]
    figure = style.new_figure(
        2.0 + 0.12 * len(rows),
        f"One signature on {view.title}",
        footnote(
            "After each name come its bits of security and its category. Offline work includes the",
            "share of a key that runs out. The axes are logarithmic.",
            *["Energy is modelled. The table says why other schemes are absent."] * on_device,
            view.conditions,
            WARNING,
        ),
    )
    figure.narrow_columns = 2
    panels = figure.subplots(1, len(columns), sharey=True, squeeze=False)[0]
    for axes, (cost, title, unit, scale) in zip(panels, columns, strict=True):
        _draw_column(axes, rows, cost, scale)
        axes.set_title(title)
        axes.xaxis.set_major_formatter(EngFormatter(unit, sep=" " if unit else ""))
    style.label_rows(panels[0], [_label(row) for row in rows])
    present = {row.status for row in rows}
    handles = [
        Line2D([], [], color=colour, marker=marker, linestyle="", label=status)
        for status, (colour, marker) in _LOOKS.items()
        if status in present
    ]
    figure.legend(
        handles=handles,
        loc="upper right",
        ncols=len(handles),
        handletextpad=0,
        columnspacing=0.5,
        fontsize=7,
    )
    return figure


def _label(row: Row) -> str:
    security = row.scheme.security
    name = row.name.replace(":profile=", ", ")
    return f"{name}  {security.bits or '?'} / {security.category or '-'}"


def _draw_column(axes: Axes, rows: Sequence[Row], cost: str, scale: float) -> None:
    values = []
    for place, row in enumerate(rows):
        colour, marker = _LOOKS[row.status]
        value = getattr(row, cost)
        if value := value.value if isinstance(value, Cost) else value:
            values.append(value * scale)
            axes.plot(values[-1], place, marker, c=colour, markersize=4)
        else:
            axes.text(
                0.05,
                place,
                "unknown" if value is None else "none",
                transform=axes.get_yaxis_transform(),
                va="center",
                size="small",
                color=style.GREY,
                bbox=style.CLEAR,
            )
    axes.set_xscale("log")
    axes.xaxis.set_minor_locator(NullLocator())
    axes.margins(x=0.15)
    axes.set_xticks(_ticks(min(values), max(values)) if values else [])
    axes.grid()
    axes.tick_params(labelsize="small")
    axes.tick_params(axis="y", length=0, labelsize="small")


def _ticks(least: float, most: float) -> list[float]:
    """Two round values near the ends, which is all that a narrow panel has room for."""
    first, last = math.ceil(2 * math.log10(least)), math.floor(2 * math.log10(most))  # half decades
    return [(1, 3)[n % 2] * 10.0 ** (n // 2) for n in (first, max(last, first + 1))]
