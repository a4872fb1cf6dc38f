"""Cuts a drawn figure down to some of its panels."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.legend import Legend

from pqoffline.errors import InvalidOption


def keep(figure: Figure, numbers: Sequence[int], frame: float) -> list[Legend]:
    """Panels count from 1. Gives the legends that have lost their panel and are still needed.

    `frame` is the height of the title and footnote.
    """
    specs = {axes: spec for axes in figure.axes if (spec := axes.get_subplotspec())}
    grids = {spec.get_gridspec() for spec in specs.values()}
    if len(grids) != 1 or len(specs) < len(figure.axes):
        raise InvalidOption("this figure's panels are not one grid, so none can be chosen")
    places = sorted({spec for axes, spec in specs.items() if axes.axison}, key=lambda x: x.num1)
    known = range(1, len(places) + 1)
    is_list = isinstance(numbers, Sequence) and len(numbers) > 0
    if not is_list or not all(type(x) is int and x in known for x in numbers):
        raise InvalidOption(f"panels is a list of numbers from 1 to {len(places)}, not {numbers!r}")
    chosen = [places[number - 1] for number in numbers]
    rows = sorted({row for spec in chosen for row in spec.rowspan})
    columns = sorted({column for spec in chosen for column in spec.colspan})
    old: Any = grids.pop()
    heights = [old.get_height_ratios()[row] for row in rows]
    widths = [old.get_width_ratios()[column] for column in columns]
    grid = figure.add_gridspec(len(rows), len(columns), height_ratios=heights, width_ratios=widths)
    share = max(sum(heights) / sum(old.get_height_ratios()), 0.5)
    figure.set_figheight(frame + share * (figure.get_figheight() - frame))

    kept = [axes for axes, spec in specs.items() if spec in chosen]
    for axes in kept:  # it takes over the labels that a neighbour had for both
        spec = specs[axes]
        beside = [x for x, at in specs.items() if at.rowspan == spec.rowspan]
        under = [x for x, at in specs.items() if at.colspan == spec.colspan and at.num1 > spec.num1]
        if not any(x in kept and specs[x].num1 < spec.num1 for x in beside):
            axes.tick_params(labelleft=axes.yaxis.get_ticks_position() != "right")
            axes.set_ylabel(axes.get_ylabel() or beside[0].get_ylabel())
        if under and not any(x in kept for x in under):
            axes.tick_params(labelbottom=True)
            axes.set_xlabel(axes.get_xlabel() or under[-1].get_xlabel())
        top, left = rows.index(spec.rowspan.start), columns.index(spec.colspan.start)
        axes.set_subplotspec(grid[top : top + len(spec.rowspan), left : left + len(spec.colspan)])
    legends = {axes: legend for axes in specs if (legend := axes.get_legend())}
    for axes in specs:
        if axes not in kept:
            axes.remove()
    return list(legends.values()) if len(legends) == 1 and legends.keys().isdisjoint(kept) else []
