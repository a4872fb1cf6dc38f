"""Paints a figure as a PNG and a PDF, with one layout and one pass for each.

`savefig` lays a figure out and rehearses it for every format, which a report cannot afford.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import matplotlib
import numpy as np
from fontTools import subset
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import QuadMesh
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.text import Text
from PIL import Image

_EXACT = 24
_COMMON = frozenset(
    "".join(map(chr, range(32, 127)))
    + "\n±²³µ·\N{MULTIPLICATION SIGN}\N{EN DASH}\N{MINUS SIGN}\N{GREEK SMALL LETTER SIGMA}≈≤≥"
)


def png(figure: Figure, dpi: float | Literal["figure"]) -> bytes:
    """Lays it out. Without shades of colour, 256 colours do, in a third of the bytes."""
    before = figure.canvas, figure.dpi
    canvas: Any = FigureCanvasAgg(figure)
    try:
        figure.dpi = figure.dpi if dpi == "figure" else dpi
        canvas.draw()
        image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
        resolution = (figure.dpi, figure.dpi)
    finally:
        figure.set_canvas(before[0])
        figure.dpi = before[1]
    shaded = (x.images or any(isinstance(y, QuadMesh) for y in x.collections) for x in figure.axes)
    if not any(shaded) and to_rgba(figure.get_facecolor())[3] == 1:
        image = _with_palette(image)
    image.save(buffer := io.BytesIO(), "png", dpi=resolution)
    return buffer.getvalue()


def _with_palette(image: Image.Image) -> Image.Image:
    """The commonest colours stay exact, or a faint shade would merge with the paper."""
    pixels = np.asarray(image).view(np.uint32)[..., 0]
    colours, counts = np.unique(pixels[::3, ::5], return_counts=True)
    exact = colours[np.argsort(-counts, kind="stable")[:_EXACT]]
    rough = image.convert("RGB").quantize(256 - _EXACT, Image.Quantize.FASTOCTREE)
    indices, palette = np.array(rough), rough.getpalette() or []
    for colour in exact:
        np.putmask(indices, pixels == colour, len(palette) // 3)
        palette += colour.tobytes()[:3]
    image = Image.fromarray(indices)
    image.putpalette(palette)
    return image


def pdf(figure: Figure) -> bytes:
    """As it was last laid out, and without a date."""
    engine = figure.get_layout_engine()
    automatic: dict[Any, bool] = {
        "figure.autolayout": False,
        "figure.constrained_layout.use": False,
    }
    with matplotlib.rc_context(automatic):
        figure.set_layout_engine(None)  # with "none", savefig would still rehearse
    try:
        with TemporaryDirectory() as folder, _small_fonts(figure, Path(folder)):
            figure.savefig(buffer := io.BytesIO(), format="pdf", metadata={"CreationDate": None})
    finally:
        figure.set_layout_engine(engine)
    return buffer.getvalue()


@contextmanager
def _small_fonts(figure: Figure, folder: Path) -> Iterator[None]:
    """Cutting the used glyphs out of DejaVu's thousands is most of a PDF's time: do most once."""
    fonts = [
        text.get_fontproperties()
        for text in figure.findobj(Text)
        if text.get_text() and _COMMON.issuperset(text.get_text())
    ]
    fonts = [font for font in fonts if font.get_file() is None]
    try:
        for font in fonts:
            if (file := Path(findfont(font))).name.startswith("DejaVu"):
                if not (small := folder / file.name).exists():
                    small.write_bytes(_cut(file))
                font.set_file(small)
        yield
    finally:
        for font in fonts:
            font.set_file(None)


@cache
def _cut(file: Path) -> bytes:
    options = subset.Options(glyph_names=True, legacy_kern=True, hinting=False)
    options.drop_tables += ["FFTM", "MATH", "GDEF", "GPOS", "GSUB"]  # ligatures embed it again
    subsetter = subset.Subsetter(options)
    subsetter.populate(text="".join(_COMMON))
    with subset.load_font(file, options) as font:
        subsetter.subset(font)
        font.save(buffer := io.BytesIO())
    return buffer.getvalue()
