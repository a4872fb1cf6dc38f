"""The look of every figure: at a paper's widths, colour-blind-safe, with embedded fonts."""

import io
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import Formatter, FuncFormatter, LogFormatterMathtext, NullFormatter

from pqoffline.errors import InvalidOption
from pqoffline.report import export, fitting
from pqoffline.report.drawn import drawn_csv
from pqoffline.report.panels import keep

# From Okabe and Ito's palette. Shapes or labels repeat whatever a colour says.
BLUE, SKY, GREEN, ORANGE, VERMILION = "#0072B2", "#56B4E9", "#009E73", "#E69F00", "#D55E00"
INK, GREY, SILVER, FAINT = "#222222", "#666666", "#B5B5B5", "#E4E4E4"

WIDTH_INCHES = 7.0
CLEAR = {"facecolor": "white", "linewidth": 0, "pad": 0}  # a box: no line runs through its label

QUICK = "A quick run, with few samples: do not quote it."
_POINTS = 8.5
# As shares of font.size. Other text is "small" or "medium", and so follows it too.
_SIZES = {
    "font.size": 1,
    "axes.titlesize": 1.06,
    "legend.fontsize": 0.94,
    "figure.titlesize": 1.2,
    "figure.labelsize": 0.82,
}
_SETTINGS: dict[Any, Any] = {
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # or each pass measures the axes again to place it
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "figure.titleweight": "bold",
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "text.color": INK,
    "text.hinting": "no_hinting",  # so text is as wide at any resolution as when it was wrapped
    "text.parse_math": False,  # a dollar sign in stored results is a dollar sign
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "savefig.dpi": 200,
}


@dataclass(frozen=True)
class _Form:
    width: float = WIDTH_INCHES
    bare: bool = False
    quick: bool = False
    rc_names: tuple[str, ...] = ()


_FORM: ContextVar[_Form] = ContextVar("form")


@contextmanager
def paper_style(
    width: float = WIDTH_INCHES,
    rc: Mapping[str, Any] | None = None,
    bare: bool = False,
    quick: bool = False,
) -> Iterator[None]:
    """The form of the figures that are made within.

    `rc` comes first, then each of Matplotlib's rcParams that is not at its default, then ours.
    """
    if isinstance(width, bool) or not isinstance(width, Real) or not 2 <= width <= 30:
        raise InvalidOption(f"a figure's width is from 2 to 30 inches, not {width!r}")
    try:
        given: dict[Any, Any] = dict(matplotlib.RcParams(rc or {}))
    except (KeyError, TypeError, ValueError) as error:
        raise InvalidOption(f"rc takes Matplotlib's rcParams: {error.args[0]}") from error
    now: Any = matplotlib.rcParams
    default: Any = matplotlib.rcParamsDefault
    size = now["font.size"] if now["font.size"] != default["font.size"] else None
    size = given.get("font.size", size or (_POINTS if width >= 5 else 8))
    sizes = {name: share * size for name, share in _SIZES.items()}
    ours = {k: value for k, value in (_SETTINGS | sizes).items() if now[k] == default[k]}
    token = _FORM.set(_Form(float(width), bare, quick, tuple(given)))
    try:
        with matplotlib.rc_context(ours | given):
            yield
    finally:
        _FORM.reset(token)


class _PlainPowers(Formatter):
    """Labels the ticks that `powers` would, without the markup that our text does not parse."""

    def __init__(self, powers: Formatter) -> None:
        self._powers = powers

    def set_locs(self, locs: list[float]) -> None:
        self._powers.set_locs(locs)

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self._powers(x, pos) and f"{x:,.10g}"


class PaperFigure(Figure):
    """Keeps its style when a user saves it, and shows itself in Jupyter without pyplot."""

    caption = ""  # what goes under it, which for a bare figure includes its title and footnote
    narrow_columns = 1  # how many panels stay side by side at a column's width
    _rc: Mapping[Any, Any] = _SETTINGS
    _title: Text | None = None
    _frame = 0.0  # the height of its title and footnote
    _left_out = ("", "")

    def fit(self, caption: str = "", panels: Sequence[int] | None = None) -> Self:
        """Once it is drawn: stack panels, wrap labels and move legends as its width needs."""
        title, note = self._left_out
        parts = (title and title.rstrip(".") + ".", caption, note)
        self.caption = " ".join(" ".join(parts).split())
        self._write_powers_plainly()
        orphans = [] if panels is None else keep(self, panels, self._frame)
        fitting.fit(self, self._title, self._frame, self.narrow_columns, orphans)
        return self

    def draw(self, renderer: RendererBase) -> None:
        self._write_powers_plainly()
        super().draw(renderer)

    def _write_powers_plainly(self) -> None:
        for axis in (each for axes in self.axes for each in (axes.xaxis, axes.yaxis)):
            if isinstance(major := axis.get_major_formatter(), LogFormatterMathtext):
                axis.set_major_formatter(_PlainPowers(major))
            if isinstance(minor := axis.get_minor_formatter(), LogFormatterMathtext):
                axis.set_minor_formatter(_PlainPowers(minor))

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with matplotlib.rc_context(dict(self._rc)):
            super().savefig(*args, **kwargs)

    def to_bytes(self, file_format: str, **options: Any) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format=file_format, **options)
        return buffer.getvalue()

    def to_png(self, dpi: int | None = None) -> bytes:
        """As a report has it: quicker to make than `savefig`'s, and smaller."""
        with matplotlib.rc_context(dict(self._rc)):
            return export.png(self, dpi or matplotlib.rcParams["savefig.dpi"])

    def to_csv(self) -> str:
        """Exactly what it draws: a line for each point, bar, interval, shade or label."""
        return drawn_csv(self)

    def to_files(self, stem: str) -> dict[str, bytes]:
        """A PNG, a PDF and a CSV, by name. None has a date, so equal results give equal files."""
        png, pdf = self.to_png(), export.pdf(self)
        csv = self.to_csv().encode("utf-8-sig")  # or Excel reads it in the system's code page
        return {f"{stem}.png": png, f"{stem}.pdf": pdf, f"{stem}.csv": csv}

    def _repr_png_(self) -> bytes:
        return self.to_png(130)

    def _ipython_display_(self) -> None:
        """Once a control or pyplot has run, IPython would draw it smaller, and crop its width."""
        from IPython.display import publish_display_data

        publish_display_data({"image/png": self._repr_png_(), "text/plain": repr(self)})


def new_figure(height_inches: float, title: str, footnote: str) -> PaperFigure:
    """The footnote says what is measured, modelled or quoted, so the figure can travel alone.

    The height is that at 7 inches wide. It follows the size of the type and the lines of text.
    """
    form = _FORM.get(_Form())
    figure = PaperFigure(figsize=(form.width, height_inches))
    figure.set_layout_engine("constrained", h_pad=fitting.PAD, w_pad=fitting.PAD)
    now: Any = matplotlib.rcParams
    kept = [*_SETTINGS, *_SIZES, *form.rc_names, *now.find_all(r"^font\.")]
    figure._rc = {name: now[name] for name in kept} | ({} if _FORM.get(None) else _SETTINGS)
    lines = sum(len(textwrap.wrap(line, 135)) for line in footnote.splitlines())
    usual = 0.19 * len(title.splitlines()) + 0.128 * lines + 4 * fitting.PAD
    panels = max(height_inches - usual, height_inches / 3)
    panels *= now["font.size"] / _POINTS if _FORM.get(None) else 1
    if form.quick:
        title, footnote = f"{title} (quick run)", f"{QUICK} {footnote}"
    if form.bare:
        figure._left_out = title, footnote
    else:
        left: dict[str, Any] = {"x": fitting.PAD / form.width, "ha": "left"}
        figure._title = figure.suptitle(title, **left)
        note = figure.supxlabel(footnote, **left, color=GREY, linespacing=1.3)
        for text in (figure._title, note):
            fitting.wrap(text, form.width - 2 * fitting.PAD)
            figure._frame += fitting.text_height(text) + 2 * fitting.PAD
    figure.set_figheight(panels + figure._frame)
    return figure


def footnote(*sentences: str) -> str:
    return " ".join(sentences)


def label_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Name the rows at y = 0, 1, ..., from the top down, in every panel that shares them."""
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.6)
    for panel in axes.get_shared_y_axes().get_siblings(axes):
        panel.tick_params(axis="y", length=0)


def label_beside(axes: Axes, text: str, x: float, y: float, points: float, **style: Any) -> None:
    """Write so many typographic points to the right of a mark, or with fewer than 0 to its left."""
    side = "right" if points < 0 else "left"
    axes.annotate(
        text, (x, y), (points, 0), textcoords="offset points", ha=side, va="center", **style
    )


def marker_legend(axes: Axes, marks: Mapping[str, tuple[str, str]]) -> None:
    """One row in the figure's corner, from the marker and the fill of each label."""
    handles = [
        Line2D([], [], linestyle="", marker=marker, color=INK, markerfacecolor=fill, label=label)
        for label, (marker, fill) in marks.items()
    ]
    axes.figure.legend(
        handles=handles, loc="upper right", ncols=len(marks), handletextpad=0, columnspacing=0.8
    )


def colour_legend(figure: Figure, colours: Mapping[str, str]) -> None:
    """One row in the figure's corner, from the colour of each label's bars."""
    handles = [Patch(color=colour, label=label) for label, colour in colours.items()]
    figure.legend(
        handles=handles, loc="upper right", ncols=len(handles), columnspacing=1, handlelength=1
    )


def plain_ticks(axis: Axis, suffix: str = "") -> None:
    """Write 1,000 rather than a power of ten on a logarithmic axis."""

    def plain(value: float, _: object) -> str:
        is_small = 1e-7 < abs(value) < 1e-4  # "g" would write these with an exponent
        return (f"{value:.10f}".rstrip("0") if is_small else f"{value:,.10g}") + suffix

    axis.set_major_formatter(FuncFormatter(plain))
    axis.set_minor_formatter(NullFormatter())
