"""Figures at a user's width and in their fonts, and the CSV of what they draw."""

import csv
import io
from dataclasses import replace
from itertools import combinations

import matplotlib
import numpy as np
import pytest
from matplotlib.image import imread
from matplotlib.text import Text

from pqoffline.cli import main
from pqoffline.errors import InvalidOption
from pqoffline.report import export
from pqoffline.report.style import QUICK, label_rows, paper_style
from pqoffline.studies import Drawing, Results, new_figure
from pqoffline.studies.study import Reproduction
from pqoffline.sweeps.entry_points import STUDIES, registered

COLUMN, PAGE = 3.33, 9.1  # inches


@pytest.fixture(scope="module")
def arithmetic(stored_run):
    return stored_run("arithmetic")


def drawn_texts(figure, monkeypatch):
    """Each text that is drawn, with its size in points and its box in inches."""
    found = {}

    def note(text, renderer):  # in place of painting it, which is most of the time
        if text.get_visible() and text.get_text().strip():
            found[text] = Text.get_window_extent(text, renderer).extents / figure.dpi

    with monkeypatch.context() as patch, paper_style():
        patch.setattr(Text, "draw", note)
        figure.draw_without_rendering()
    return [(text.get_text(), text.get_fontsize(), box) for text, box in found.items()]


def faults(figure, monkeypatch):
    width, height = figure.get_size_inches()
    texts = drawn_texts(figure, monkeypatch)
    assert len(texts) > 5
    return [
        (words, points)
        for words, points, (left, bottom, right, top) in texts
        if points < 6 or min(left, bottom) < 0 or right > width or top > height
    ] + [
        (one, other)
        for (one, _, a), (other, _, b) in combinations(texts, 2)
        if min(*(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]))) > 0.025  # a line's leading
    ]


def bare_height(figure):
    return figure.get_figheight() - figure._frame


@pytest.mark.parametrize("name", list(registered(STUDIES)))
def test_in_a_column_a_figure_fits_and_no_text_is_cut_covered_or_tiny(
    name, stored_run, monkeypatch
):
    study = stored_run(name)
    assert study.drawings
    for each in study.drawings:
        # These list every scheme beside each pair of panels.
        panels = [1, 2] if name == "side-by-side" else None
        figure = study.figure(each, width=COLUMN, panels=panels)
        assert figure.get_figwidth() == COLUMN and bare_height(figure) <= PAGE, each
        assert (each, faults(figure, monkeypatch)) == (each, [])


@pytest.mark.parametrize("name", list(registered(STUDIES)))
def test_at_full_width_a_figure_fits_a_page_and_no_text_is_tiny(name, stored_run):
    for each, figure in stored_run(name).figures.items():
        assert bare_height(figure) <= PAGE, each
        assert min(x.get_fontsize() for x in figure.findobj(Text) if x.get_text()) >= 6, each


@pytest.mark.parametrize("width", [7, COLUMN])
def test_a_chosen_panel_takes_over_shared_labels_and_the_legend(width, monkeypatch):
    with paper_style(width):
        figure = new_figure(5, "", "")
        grid = figure.subplots(2, 2, sharex=True, sharey=True)
        for number, axes in enumerate(grid.flat, 1):
            axes.plot([10, 20], [300, 300 + 100 * number], label="a curve")
        grid[0, 0].set_ylabel("Cycles")
        grid[1, 1].set_xlabel("Bytes")
        grid[1, 0].legend()
        figure.fit(panels=[2])
    assert [axes.lines[0].get_ydata()[1] for axes in figure.axes] == [500]
    words = {text for text, _, _ in drawn_texts(figure, monkeypatch)}
    assert words >= {"Cycles", "Bytes", "a curve", "10", "300"}
    assert faults(figure, monkeypatch) == [] and figure.axes[0].get_position().width > 0.7


def test_a_users_own_drawing_is_stacked_and_wrapped(arithmetic, monkeypatch):
    def draw(_):
        figure = new_figure(
            3, "A title that is much too long for one column of a paper", "Made up."
        )
        for axes in figure.subplots(1, 3, sharey=True):
            axes.plot([1, 2], label="a curve with a name of some length")
        figure.axes[0].set_ylabel("Cycles")
        figure.axes[2].legend(loc="upper left", bbox_to_anchor=(1, 1))
        return figure

    study = Reproduction(
        replace(arithmetic.study, drawings={"x": Drawing(draw, "")}), arithmetic.run
    )
    figure = study.figure("x", width=COLUMN)
    assert faults(figure, monkeypatch) == []
    assert [axes.get_ylabel() for axes in figure.axes] == ["Cycles"] * 3
    assert min(axes.get_position().width for axes in figure.axes) > 0.7
    with paper_style(COLUMN):
        unfitted = draw(None)
    unfitted.text(0.9, 0.5, "This runs off the edge")
    unfitted.text(0.9, 0.5, "Covered")
    unfitted.set_layout_engine("none")
    found = faults(unfitted, monkeypatch)
    assert {("This runs off the edge", 10), ("This runs off the edge", "Covered")} <= set(found)


@pytest.mark.parametrize(
    "draw",
    [
        lambda figure: figure.subplots().boxplot([1, 2, 4]),
        lambda figure: figure.subplots().pie([1, 2], labels=["a", "b"]),
        lambda figure: figure.add_subplot(projection="3d").plot([1, 2], [1, 2], [1, 2]),
        lambda figure: figure.colorbar(figure.subplots().pcolormesh([[1, 2]])),
    ],
)
def test_other_kinds_of_chart_fit_and_have_a_csv(draw):
    with paper_style(COLUMN):
        draw(figure := new_figure(3, "", ""))
        assert figure.fit().axes and marks(figure)


def test_every_size_follows_the_users_font(arithmetic, monkeypatch):
    def sizes(figure):
        return {points for _, points, _ in drawn_texts(figure, monkeypatch)}

    usual = sorted(sizes(arithmetic.figure("cycles")))
    with matplotlib.rc_context({"font.size": 17, "font.family": "monospace"}):
        doubled = arithmetic.figure("cycles", width=14)
        given = arithmetic.figure("cycles", rc={"font.size": 8.5, "font.family": "serif"})
    assert sorted(sizes(doubled)) == pytest.approx([2 * points for points in usual])
    assert sorted(sizes(given)) == usual
    for figure, font in ((doubled, b"DejaVuSansMono"), (given, b"DejaVuSerif")):
        pdf = figure.to_bytes("pdf")
        assert font in pdf and b"DejaVuSans " not in pdf and b"/Type3" not in pdf
    assert matplotlib.rcParams["font.size"] == matplotlib.rcParamsDefault["font.size"]


def test_a_bare_figures_caption_has_its_title_and_footnote_and_says_quick(arithmetic):
    quick = Reproduction(
        arithmetic.study, Results.of_run("arithmetic", arithmetic.run.records, True)
    )
    whole, bare = quick.figure("ranges"), quick.figure("ranges", bare=True)
    assert whole.get_suptitle().endswith("(quick run)") and QUICK in whole.get_supxlabel()
    assert whole.caption == quick.drawings["ranges"].caption
    assert bare.get_suptitle() == bare.get_supxlabel() == ""
    words = f"{whole.get_suptitle()}. {whole.caption} {whole.get_supxlabel()}".split()
    assert bare.caption.split() == words
    assert "quick" not in arithmetic.figure("ranges", bare=True).caption


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("cycle", {}, "no figure 'cycle': it has cycles"),
        ("cycles", {"width": 240}, "2 to 30 inches"),
        ("cycles", {"width": "3in"}, "2 to 30 inches"),
        ("cycles", {"panels": [3]}, "from 1 to 2, not"),
        ("cycles", {"panels": 1}, "a list of numbers"),
        ("cycles", {"panels": []}, "a list of numbers"),
        ("cycles", {"rc": {"fontsize": 9}}, "fontsize"),
        ("cycles", {"rc": {"font.size": "big"}}, "font.size"),
    ],
)
def test_a_wrong_argument_is_named(arithmetic, name, options, cause):
    with pytest.raises(InvalidOption, match=cause):
        arithmetic.figure(name, **options)


def marks(figure, *left_out):
    rows = csv.DictReader(io.StringIO(figure.to_csv()))
    return [" ".join(f"{k}={v}" for k, v in row.items() if v and k not in left_out) for row in rows]


def test_the_csv_has_lines_intervals_and_levels():
    figure = new_figure(3, "", "")
    axes = figure.subplots()
    axes.set(title="Cost", xlabel="n", ylabel="µs", yscale="log", xlim=(0, 5))
    axes.plot([1, 2, 3, 9], [0.1, np.nan, 1234567.891, 1], label="=1+1")
    axes.errorbar([4], [10], [2], fmt="o", capsize=2, label="mean")
    axes.axhline(7, label="_published")
    axes.axvspan(1, 2)
    axes.scatter([2], [3])
    axes.stairs([5], [0, 4])
    assert marks(figure)[0].endswith("x_axis=n y_axis=µs") and marks(figure)[0].startswith(
        "panel=Cost"
    )
    assert marks(figure, "panel", "x_axis", "y_axis") == [
        "series='=1+1 mark=line x=1 y=0.1",
        "series='=1+1 mark=line x=3 y=1234567.891",
        "series=mean mark=point x=4 y=10",
        "series=published mark=level y=7",
        "mark=shade x_low=1 x_high=2",
        "mark=step y=5 x_low=0 x_high=4",
        "series=mean mark=interval x=4 y_low=8 y_high=12",
        "mark=point x=2 y=3",
    ]


def test_the_csv_has_bars_bands_and_cells():
    figure = new_figure(3, "", "")
    rows, columns, band, heat = figure.subplots(4)
    rows.bar_label(rows.barh(0.75, 2, 0.5, left=3, label="data"), ["@5 kB"])
    rows.plot([4, 4.5], [0, 0], "|-", label="_quartiles")
    label_rows(rows, ["one", "two\nlines"])
    columns.bar(["a"], [-4])
    columns.annotate("low", ("a", -4))
    band.fill_between([0, 1], [2, 3], [4, 5])
    heat.imshow([[6], [7]])
    found = marks(figure)
    assert found[:5] == [
        "panel=1 series=quartiles mark=interval row=one y=0 x_low=4 x_high=4.5",
        "panel=1 series=data mark=bar row=two lines x=2 y=0.75 x_low=3 x_high=5",
        "panel=1 mark=label row=two lines x=5 y=0.75 value='@5 kB",
        "panel=2 mark=bar x=0 y=-4 y_low=-4 y_high=0 x_tick=a",
        "panel=2 mark=label x=0 y=-4 value=low x_tick=a",
    ]
    corners = ("x=0 y=2", "x=0 y=4", "x=1 y=3", "x=1 y=5")
    assert set(found[5:-2]) == {f"panel=3 mark=outline {each}" for each in corners}
    assert found[-2:] == [f"panel=4 mark=cell x=0 y={y} value={6 + y}" for y in (0, 1)]


@pytest.mark.parametrize("width", [7, COLUMN])
def test_a_studys_csv_has_the_published_counts(arithmetic, width):
    file = arithmetic.figure("cycles", width=width).to_files("x")["x.csv"]
    rows = csv.DictReader(io.StringIO(file.decode("utf-8-sig")))
    published = {row["row"]: row["x"] for row in rows if row["series"] == "published"}
    assert len(published) == 9
    assert (published["Montgomery"], published["NTT, Barrett"]) == ("23", "21876")


def test_the_plot_command_takes_a_width(arithmetic, tmp_path):
    stored = str(arithmetic.study.reference)
    only = ["--where", "metric=entries"]
    assert main(["plot", stored, *only, "--out", str(tmp_path), "--width", "3.5"]) == 0
    (picture,) = tmp_path.glob("figures/*.png")
    assert imread(picture).shape[1] == 3.5 * 200


def test_the_reports_files_show_what_savefig_does(arithmetic):
    figure = arithmetic.figure("ranges")
    figure.text(0.5, 0.5, "Ж")  # not among the common characters
    figure.axes[0].set_facecolor("#FBFBFB")
    files = figure.to_files("x")
    quick, exact = (
        imread(io.BytesIO(x))[..., :3] for x in (files["x.png"], figure.to_bytes("png"))
    )
    assert np.abs(quick - exact).mean() < 0.005 and (quick == exact).mean() > 0.9
    assert b"/FontFile2" in files["x.pdf"] and b"/Type3" not in files["x.pdf"]
    assert not any(text.get_fontproperties().get_file() for text in figure.findobj(Text))
    assert export.pdf(figure) == export.pdf(figure)
    assert figure.get_layout_engine() and figure.dpi == 100
