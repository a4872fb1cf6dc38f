"""A user's own figure, in the style of ours."""

import pytest

from pqoffline.report.style import PaperFigure, new_figure, paper_style


@pytest.mark.parametrize("draw", [PaperFigure.fit, PaperFigure.to_png, PaperFigure._repr_png_])
@pytest.mark.parametrize(("values", "label"), [([5, 50_000], "10,000"), ([18, 45], "30")])
def test_a_logarithmic_axis_shows_numbers_and_no_markup(draw, values, label):
    with paper_style():
        figure = new_figure(2, "A title", "Measured.")
        axes = figure.subplots()
        axes.loglog(values, values)
        draw(figure)
    for axis in (axes.xaxis, axes.yaxis):
        labels = [each.get_text() for each in axis.get_ticklabels(which="both")]
        assert label in labels and "$" not in "".join(labels)
        assert len(list(filter(None, labels))) < 15
