"""Fits a drawn figure to its width, from its artists alone, so that users' figures fit too."""

import math
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Annotation, Text
from matplotlib.ticker import LogLocator, NullFormatter
from matplotlib.transforms import ScaledTranslation

PAD = 0.07  # inches, like every length here
_NARROW_EMS, _FULL_EMS = 46, 59  # the second is 7 inches at 8.5 points
_TALL_EMS = 54  # a panel taller than this has no more space between its rows than they need


def em() -> float:
    return float(matplotlib.rcParams["font.size"]) / 72


def is_narrow(figure: Figure) -> bool:
    """Whether its panels will be stacked, as larger type also brings about."""
    return figure.get_figwidth() < _NARROW_EMS * em()


@cache
def _advance(font_file: str, character: str) -> float:
    font = get_font(font_file)
    font.set_size(72, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 72


def text_width(words: str, font: FontProperties) -> float:
    file = findfont(font)
    ems = max(sum(_advance(file, each) for each in line) for line in words.split("\n"))
    return 1.01 * ems * font.get_size_in_points() / 72  # kerning is left out


def text_height(text: Text) -> float:
    lines = len(text.get_text().splitlines())
    return 1.3 * lines * text.get_fontproperties().get_size_in_points() / 72


def wrapped(words: str, font: FontProperties, inches: float) -> str:
    """As it is if it fits, and otherwise broken afresh at spaces, or in a long word at hyphens."""
    if text_width(words, font) <= inches:
        return words
    lines = [""]
    for word in re.findall(r"\S+(?: = \S+)?", words):
        parts = word.replace("-", "- ").split() if text_width(word, font) > inches else [word]
        for index, part in enumerate(parts):
            joined = f"{lines[-1]}{'' if index else ' '}{part}".lstrip()
            if lines[-1] and text_width(joined, font) > inches:
                lines.append(part)
            else:
                lines[-1] = joined
    return "\n".join(lines)


def wrap(text: Text, inches: float) -> None:
    text.set_text(wrapped(text.get_text(), text.get_fontproperties(), inches))


def row_names(axes: Axes) -> dict[float, str]:
    """By height, if the vertical axis names rows, which run from the top down."""
    if not axes.yaxis_inverted() or axes.get_yscale() != "linear" or axes.images:
        return {}
    return tick_names(axes.yaxis, list(axes.get_yticks()))


def tick_names(axis: Axis, places: list[float]) -> dict[float, str]:
    names = axis.get_major_formatter().format_ticks(places)
    return {place: str(name) for place, name in zip(places, names, strict=True)}


def fit(
    figure: Figure, title: Text | None, frame: float, columns: int, orphans: Sequence[Legend] = ()
) -> None:
    """`frame` is the height of the title and footnote, and `columns` that of a narrow grid.

    `orphans` are legends whose panel has been removed.
    """
    engine = figure.get_layout_engine()
    if not isinstance(engine, ConstrainedLayoutEngine):
        return
    narrow = is_narrow(figure)
    legends = [*_homeless_legends(figure, title), *orphans]
    if narrow:
        figure.set_figheight(frame + _stack(figure, figure.get_figheight() - frame, columns))
    taken = 0.0
    for legend in legends:
        taken += _put_on_top(figure, legend, taken + (text_height(title) + PAD if title else 0))
    figure.set_figheight(figure.get_figheight() + taken)
    engine.set(rect=(0, 0, 1, 1 - taken / figure.get_figheight()))
    if figure.get_figwidth() < _FULL_EMS * em():
        labels = [text for axes in figure.axes for text in _value_labels(axes)]
        for label in labels:
            label.set_in_layout(False)
        engine.execute(figure)
        for axes in figure.axes:
            _wrap_labels(axes)
            _hold_value_labels(axes)
        for axes in figure.axes:
            _thin_ticks(axes)


def _homeless_legends(figure: Figure, title: Text | None) -> list[Legend]:
    """Those whose place is gone: beside the title, or in or beside a panel of the full width."""
    if is_narrow(figure):
        own = [(axes, legend) for axes in figure.axes if (legend := axes.get_legend())]
        if len(own) != 1:
            return list(figure.legends)
        ((axes, legend),) = own
        anchor = legend.get_bbox_to_anchor().transformed(axes.transAxes.inverted())
        is_inside = anchor.x0 < 0.99 and not 0.99 < anchor.y0 < 1.01 and anchor.y0 > -0.01
        stays = is_inside and len(figure.axes) > 1 and len(legend.texts) < 3
        return [*figure.legends, *([] if stays else [legend])]
    used = text_width(title.get_text(), title.get_fontproperties()) if title else math.inf
    return [
        legend
        for legend in figure.legends
        if (box := legend.get_window_extent()).y1 > 0.9 * figure.bbox.height
        and box.x0 / figure.dpi < used + PAD
    ]


def _put_on_top(figure: Figure, old: Legend, below: float) -> float:
    """Set it again above the panels, in as many columns as fit. Gives its height."""
    if not old.texts:
        return 0
    font, room = old.texts[0].get_fontproperties(), figure.get_figwidth() - 2 * PAD
    mark = 3 * font.get_size_in_points() / 72
    names = [wrapped(" ".join(x.get_text().split()), font, room - mark) for x in old.texts]
    widths = [mark + text_width(name, font) for name in names]
    lines = math.ceil(len(names) / max(1, int(room / max(widths))))
    count = len(names) if sum(widths) <= room else math.ceil(len(names) / lines)
    # A legend's own copy of an error bar has lost its marker.
    bars = {x.get_label(): x for axes in figure.axes for x in axes.containers}
    pairs = zip(old.texts, filter(None, old.legend_handles), strict=True)
    handles: list[Any] = [bars.get(text.get_text(), handle) for text, handle in pairs]
    old.remove()
    legend = figure.legend(
        handles,
        names,
        title=old.get_title().get_text(),
        prop=font,
        loc="upper left",
        bbox_to_anchor=(0, 1),
        bbox_transform=figure.transFigure
        + ScaledTranslation(PAD, -below - PAD, figure.dpi_scale_trans),
        ncols=count,
        handlelength=1.7,
        handletextpad=0.4,
        columnspacing=0.8,
        labelspacing=0.3,
        borderpad=0,
        borderaxespad=0,
    )
    legend.set_in_layout(False)
    return legend.get_window_extent().height / figure.dpi + PAD


def _stack(figure: Figure, height: float, columns: int) -> float:
    """Put the panels of one grid under each other, and give the height that they then need."""
    specs = {axes: spec for axes in figure.axes if (spec := axes.get_subplotspec())}
    blank = [x for x in specs if not (x.axison or x.has_data() or x.texts or x.get_legend())]
    grids = {spec.get_gridspec() for spec in specs.values()}
    if len(grids) != 1 or not len(blank) < len(specs) == len(figure.axes):  # as with a colour bar
        return height
    for axes in blank:
        del specs[axes]
        axes.remove()
    (old,) = grids
    shares: Any = old.get_height_ratios()
    # Panels that share the axis under them belong together. A twin has its sibling's place.
    by_column = any(not axes.xaxis.majorTicks[0].label1.get_visible() for axes in specs)
    places = list(dict.fromkeys(specs.values()))
    places.sort(key=lambda x: (x.colspan.start if by_column else 0, x.num1))
    # The names of rows get the least of the width where panels side by side label their values.
    is_crowded = len(places) > 1 and any(map(_value_labels, specs))
    names = 0.44 if columns == 1 else 0.33 if is_crowded else 0.64
    columns = min(columns, len(places))
    heights, arounds = dict.fromkeys(places, 0.0), dict.fromkeys(places, 0.0)
    for axes, spec in specs.items():
        share = sum(shares[row] for row in spec.rowspan) / sum(shares)
        around = em() * (2 + 2 * bool(axes.get_xlabel()) + 3 * bool(panel_title(axes)))
        if pitch := _wrap_rows(axes, figure.get_figwidth() * names):
            needed = max(pitch, min(share * height - around, 1.25 * pitch, _TALL_EMS * em()))
        else:
            needed = min(
                max(share * height - around, 5 * em()), (14 if columns == 1 else 11) * em()
            )
            needed *= 1.25 if len(places) == 1 else 1
        heights[spec] = max(heights[spec], needed)
        arounds[spec] = max(arounds[spec], around)
    firsts = places[::columns]
    grid = figure.add_gridspec(len(firsts), columns, height_ratios=[heights[x] for x in firsts])
    for axes, spec in specs.items():
        index = places.index(spec)
        axes.set_subplotspec(grid[index])
        if index % columns == 0 and spec.colspan.start:
            axes.tick_params(labelleft=axes.yaxis.get_ticks_position() != "right")
            beside = (x for x, at in specs.items() if at.rowspan == spec.rowspan)
            axes.set_ylabel(axes.get_ylabel() or next(beside).get_ylabel())
        elif index % columns:
            axes.set_ylabel("")
            axes.tick_params(labelleft=len(axes.get_shared_y_axes().get_siblings(axes)) == 1)
    return sum(heights[spec] + arounds[spec] for spec in firsts)


def panel_title(axes: Axes) -> str:
    return axes.get_title("left") or axes.get_title("center") or axes.get_title("right")


def _wrap_rows(axes: Axes, inches: float) -> float:
    """Gives the height that the names and the labels of their values need, or 0 without rows."""
    if not (rows := row_names(axes)):
        return 0
    font = axes.yaxis.majorTicks[0].label1.get_fontproperties().copy()
    font.set_size(min(font.get_size_in_points(), 60 * em()))
    names = [wrapped(name, font, inches) for name in rows.values()]
    axes.set_yticks(list(rows), names)
    axes.tick_params(axis="y", labelsize=font.get_size_in_points())
    lines = [name.count("\n") + 1 for name in names]
    pair = max(a + b for a, b in zip(lines, [*lines[1:], 1], strict=True)) / 2
    labels = _value_labels(axes)
    for label in labels:
        label.set_fontsize(min(label.get_fontproperties().get_size_in_points(), 60 * em()))
    levels = sorted({round(anchor(axes, label)[1], 6) for label in labels})
    closest = min((b - a for a, b in pairwise(levels)), default=1)
    tallest = max(map(text_height, labels), default=0)
    pitch = max(
        (1.25 if pair == 1 else 1.5) * pair * font.get_size_in_points() / 72,
        0.95 * tallest / closest,
    )
    return pitch * abs(axes.get_ylim()[0] - axes.get_ylim()[1])


def anchor(axes: Axes, text: Annotation) -> tuple[float, float]:
    """The point that it labels, which may have been given as a date or a name."""
    pairs: list[tuple[Any, Any]] = [(axes.xaxis, text.xy[0]), (axes.yaxis, text.xy[1])]
    x, y = (float(axis.convert_units(value)) for axis, value in pairs)
    return x, y


def _value_labels(axes: Axes) -> list[Annotation]:
    """Text at a fixed distance beside a mark or the end of a bar."""
    return [
        text
        for text in axes.texts
        if isinstance(text, Annotation) and text.xycoords == "data" and text.get_text()
        if text.anncoords == "offset points" and text.get_horizontalalignment() != "center"
    ]


def _wrap_labels(axes: Axes) -> None:
    width, height = (dots / axes.figure.dpi for dots in axes.bbox.size)
    wrap(axes.xaxis.label, width + 2 * PAD)
    wrap(axes.yaxis.label, height + 2 * em())
    for text in axes.get_children():
        if isinstance(text, Text) and text not in axes.texts:  # its titles
            font, lines = text.get_fontproperties(), text.get_text().split("\n")
            text.set_text("\n".join(wrapped(line, font, width + PAD) for line in lines))


def _hold_value_labels(axes: Axes) -> None:
    """Widen the horizontal axis until they lie within the panel."""
    scale = axes.xaxis.get_transform()
    low, high = scale.transform(axes.get_xlim())
    spans: list[tuple[float, float, float]] = []
    for text in _value_labels(axes):
        inches = text_width(text.get_text(), text.get_fontproperties()) + abs(text.xyann[0]) / 72
        share = min(0.7, (inches + 0.02) * axes.figure.dpi / axes.bbox.width)
        sides = (0, share) if text.get_horizontalalignment() == "left" else (share, 0)
        spans.append((scale.transform([anchor(axes, text)[0]])[0], *sides))
    if spans and low < high:
        if axes.get_xscale() == "log" and isinstance(axes.xaxis.get_major_locator(), LogLocator):
            # The added room gets no ticks, which would lie decades beyond any value.
            decades = range(math.ceil(low), math.floor(high) + 1)
            if len(decades) > 1:
                axes.set_xticks(scale.inverted().transform(list(decades)))
        for at, before, after in spans * 3:
            high = max(high, (at - after * low) / (1 - after))
            low = min(low, (at - before * high) / (1 - before))
        axes.set_xlim(*scale.inverted().transform([low, high]))


def _thin_ticks(axes: Axes) -> None:
    """Keep every second, third... number of the horizontal axis, until none touch."""
    low, high = sorted(axes.get_xlim())
    places = [x for x in dict.fromkeys(axes.get_xticks()) if low <= x <= high]
    names = list(tick_names(axes.xaxis, places).values())
    if not all(any(map(str.isdigit, name)) for name in names):
        return
    font = axes.xaxis.majorTicks[0].label1.get_fontproperties()
    centres = [axes.transData.transform((x, 1))[0] / axes.figure.dpi for x in places]
    marks = [(x, text_width(name, font)) for x, name in zip(centres, names, strict=True)]
    step = next((n for n in range(1, len(marks)) if _are_apart(marks[::n])), 1)
    if step > 1:
        first = next((i % step for i, x in enumerate(places) if x in (0, 1)), 0)
        axes.set_xticks(places[first::step], names[first::step])
        axes.xaxis.set_minor_formatter(NullFormatter())


def _are_apart(marks: Sequence[tuple[float, float]]) -> bool:
    return all(abs(b - a) > (v + w) / 2 + 0.4 * em() for (a, v), (b, w) in pairwise(marks))
