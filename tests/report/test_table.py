"""One table in every format, with a title, spanners and sections."""

import csv
import io
from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pqoffline.report.table import Table, one_line

COLUMNS = [("Cycles in thousands", "paper"), ("Cycles in thousands", "ours"), ("RAM", "ours")]
COSTS = Table.by_scheme("Costs", COLUMNS, {"falcon": ["581", "1,204", "9"]}, "Modelled.")
SECTIONS = Table(["step", "time"], ["a long heading", ["sign", "3"]], "lr")


def parsed(page):
    """The tags of some HTML, and its pieces of text."""
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.handle_data = texts.append
    parser.feed(page)
    return tags, [text for text in texts if text != "\n"]


def test_text_makes_room_for_spanners_and_not_for_headings():
    assert repr(COSTS).splitlines() == [
        "Costs",
        "        Cycles in thousands   RAM",
        "Scheme         paper   ours  ours",
        "falcon           581  1,204     9",
        "",
        "Modelled.",
    ]
    assert repr(SECTIONS) == "step    time\n\na long heading\n  sign     3\n"


def test_formats_with_one_row_of_headers_join_the_spanners_to_it():
    headers = ["Scheme", "Cycles in thousands: paper", "Cycles in thousands: ours", "RAM: ours"]
    row = ["falcon", "581", "1,204", "9"]
    assert list(csv.reader(io.StringIO(COSTS.render("csv")))) == [headers, row]
    page = MarkdownIt().enable("table").render(COSTS.render("markdown"))
    assert parsed(page)[1] == ["Costs", *headers, *row, "Modelled."]


def test_latex_spans_columns():
    assert r"\multicolumn{2}{c}{Cycles in thousands} & " in COSTS.render("latex")
    assert r"\multicolumn{2}{l}{\textbf{a long heading}} \\" in SECTIONS.render("latex")


@given(st.lists(st.sampled_from(["<b>", "</td>", "&amp;", '"', "$", "\x1b", "a"]), min_size=1))
def test_an_html_parser_reads_every_text_back(pieces):
    text = "".join(pieces)
    table = Table([text], [text, [text]], "l", [text], text, [text])
    tags, texts = parsed(table.render("html"))
    assert table.render("html") in table._repr_html_()
    assert texts == [one_line(text)] * 6 and "b" not in tags
