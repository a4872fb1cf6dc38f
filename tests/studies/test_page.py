"""The report's page and a sweep's, as Chromium shows them on a phone and on a desktop."""

import copy
import re
from dataclasses import replace
from urllib.parse import unquote

import pytest
from matplotlib.text import Text

from pqoffline.cli.tables import print_claims
from pqoffline.errors import DeviceError
from pqoffline.report.summary import write_summary
from pqoffline.studies import outline, report
from pqoffline.studies.claims import Paper
from pqoffline.studies.page import render_page
from pqoffline.studies.results import Results
from pqoffline.studies.study import Reproduction
from pqoffline.studies.verdicts import MEANINGS
from tests.browser import browser as browser

ODD = '<img src=x onerror="alert(1)"> 100% #&'
WIDTHS = [390, 1280]


def variant(study, /, **attributes):
    changed = copy.copy(study)
    vars(changed).update(attributes)
    return changed


def thinned(study, /, **attributes):
    """With one record of each kind, since a browser is slow to lay out thousands."""
    kinds = {(r.operation, r.metric, *r.parameters): r for r in reversed(study.run.records)}
    return variant(study, run=Results(list(kinds.values())), **attributes)


@pytest.fixture(scope="module")
def studies(stored_run):
    """Streaming whole, three studies' tables, one with every verdict and odd text, one failed."""
    streaming, batch, side = map(stored_run, ("streaming", "batch", "side-by-side"))
    claims = [
        replace(batch.verdicts[0], id=f"{n}{ODD}", statement=ODD, verdict=verdict, own=n > 4)
        for n, verdict in enumerate(MEANINGS)
    ]
    claims = [replace(x, headline=x is claims[0], interval=(1.25, 7.5)) for x in claims]
    claims[0] = replace(claims[0], tolerance=0.005)
    odd = thinned(batch, drawings={}, verdicts=claims, paper=Paper(ODD, ODD, ODD, f"Out: {ODD}"))
    form = replace(side.study, html=lambda _: side.study.html(side.run))
    others = [
        thinned(stored_run("precomputation"), drawings={}),
        thinned(side, drawings={}, study=form),
    ]
    failed = Reproduction(stored_run("arithmetic").study, DeviceError(ODD))
    return [
        thinned(streaming, figures=streaming.figures, figure=streaming.figure),
        odd,
        *others,
        failed,
    ]


@pytest.fixture(scope="module")
def pages(studies, tmp_path_factory):
    folder, swept = tmp_path_factory.mktemp("report"), tmp_path_factory.mktemp("sweep")
    report.write_report(folder, studies, report.render(studies[0]), [])
    write_summary([r for r in studies[0].run.records if r.metric == "ram_bytes"][:6], swept)
    return {"report": folder / "index.html", "sweep": swept / "index.html"}


@pytest.fixture
def show(browser, pages):
    """Opens a page, and gives a function that runs a script in it."""

    def show(page="report", width=1280, scheme="light", unfold=True):
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 500}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        browser.get(pages[page].as_uri())

        def run(script):
            return browser.execute_script(
                "const all = (selector) => [...document.querySelectorAll(selector)];" + script
            )

        if unfold:
            run("for (const each of all('details')) each.open = true")
        return run

    yield show
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})


CUT = """
const width = document.documentElement.clientWidth;
for (const frame of all(".scroll")) frame.scrollLeft = frame.scrollWidth;
const outside = (x) => {
  const { left, right } = x.getBoundingClientRect();
  return left < 0 || right > width;
};
return [
  ...all("caption, p, figcaption, picture img, .scroll, .verdict").filter(outside),
  ...all("td, th").filter((cell) => cell.scrollWidth > cell.clientWidth + 1),
].map((each) => each.textContent.slice(0, 80));
"""


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("page", ["report", "sweep"])
def test_nothing_is_cut_off(show, page, width):
    run = show(page, width)
    assert run("return document.documentElement.scrollWidth") <= width
    assert run(CUT) == []
    if width == 1280:  # on a phone, a wide table scrolls in its frame
        assert run("return all('.scroll').filter((x) => x.scrollWidth > x.clientWidth)") == []


@pytest.mark.parametrize("width", WIDTHS)
def test_the_smallest_text_of_a_figure_is_legible(show, studies, width):
    sizes = "[x.alt, [x.width, x.naturalWidth]]"
    widths = dict(show(width=width)(f"return all('figure img').map((x) => {sizes})"))
    assert len(widths) == len(studies[0].figures)
    for name, wide in studies[0].figures.items():
        figure = studies[0].figure(name, width=3.33) if width == 390 else wide
        shown, pixels = widths[wide.get_suptitle()]
        assert pixels == pytest.approx(200 * figure.get_figwidth(), abs=1)
        points = min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text())
        assert points / 72 * shown / figure.get_figwidth() >= 9


COLOURS = """
const behind = (x) => {
  const colour = getComputedStyle(x).backgroundColor;
  return colour === "rgba(0, 0, 0, 0)" ? behind(x.parentElement) : colour;
};
const hasText = (x) => [...x.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
const pairs = all("body *").filter(hasText).map((x) => `${getComputedStyle(x).color};${behind(x)}`);
return [behind(document.body), ...new Set(pairs)];
"""


def luminance(colour):
    """As WCAG 2 defines it."""
    channels = (int(x) / 255 for x in re.findall(r"\d+", colour))
    red, green, blue = (
        x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in channels
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("page", ["report", "sweep"])
def test_all_text_has_the_contrast_of_wcag_aa(show, page, scheme):
    background, *pairs = show(page, scheme=scheme)(COLOURS)
    assert (luminance(background) < 0.05) == (scheme == "dark") and len(pairs) >= 3
    for pair in pairs:
        low, high = sorted(map(luminance, pair.split(";")))
        assert (high + 0.05) / (low + 0.05) >= 4.5, pair


@pytest.mark.parametrize("page", ["report", "sweep"])
def test_every_link_has_a_target_and_no_image_is_there_twice(show, pages, page):
    run, folder = show(page), pages[page].parent
    ids = run("return all('[id]').map((x) => x.id)")
    links = run("return all('a').map((x) => x.getAttribute('href'))")
    assert len(set(ids)) == len(ids)
    assert {unquote(link[1:]) for link in links if link[0] == "#"} <= set(ids)
    files = {folder / link for link in links if link[0] != "#"} - {folder / "results.csv"}
    assert files == set((folder / "figures").iterdir())
    images = run("return all('[src]').map((x) => x.naturalWidth && x.src)")
    assert len(set(images)) == len(images) == len(list(folder.glob("figures/*.pdf"))) > 0
    assert all(image.startswith("data:") for image in images)


def test_it_opens_with_the_legend_and_each_papers_headline(show, studies):
    run, streaming = show(), studies[0]
    order = run("return all('#legend, article, .claims').map((x) => x.tagName)")
    assert order[:7] == ["ASIDE", *["ARTICLE"] * 5, "TABLE"]
    assert run("return all('#legend dd').map((x) => x.innerText)") == list(MEANINGS.values())
    first, odd, _, plain, failed = run("return all('article').map((x) => x.innerText)")
    [headline] = [claim for claim in streaming.verdicts if claim.headline]
    for text in (streaming.paper.title, streaming.paper.authors, headline.statement):
        assert text in first
    assert f"{headline.verdict.capitalize()} Ours is {headline.ours_text}" in first
    figure = next(name for name in headline.evidence if name in streaming.drawings)
    assert run("return all('article figure').map((x) => x.id)") == [f"streaming-{figure}"]
    assert odd.count(ODD) == 4 and "interval 1.25 to 7.50" in odd
    assert "a tolerance of 0.5%." in odd
    assert "1 depends on assumptions 1 differs\n" in odd
    assert "own targets: 1 not comparable 1 not run" in odd
    assert f"Left out. Out: {ODD}" in run("return all('#batch')[0].innerText")
    assert plain.startswith(studies[3].study.title) and f"The study failed: {ODD}" in failed


def test_each_claim_links_to_its_evidence_and_back(show, studies):
    run, streaming = show(), studies[0]
    links = "[x.id, [...x.querySelectorAll('a[href^=\"#\"]')].map((a) => a.hash.slice(1))]"
    claims = dict(run(f"return all('#streaming .claims tr[id]').map((x) => {links})"))
    evidence = dict(run(f"return all('figure, .evidence').map((x) => {links})"))
    assert {name: len(targets) for name, targets in claims.items()} == {
        f"streaming-claim-{claim.id}": len(claim.evidence) for claim in streaming.verdicts
    }
    forth = {(claim, target) for claim, targets in claims.items() for target in targets}
    assert forth == {(claim, target) for target, back in evidence.items() for claim in back}


def test_a_link_unfolds_a_folded_claim(show):
    run = show(unfold=False)
    row = "all('.more tr[id]')[0]"
    assert not run(f"return {row}.checkVisibility()")
    run(f"all('a').find((link) => link.hash === '#' + {row}.id).click()")
    assert run(f"return {row}.checkVisibility()")


def test_a_long_run_is_folded_but_not_its_findings(studies):
    verdicts = ["reproduced", "exceeded", "differs", "inconclusive", "reproduced"]
    like = [
        replace(studies[0].verdicts[0], id=f"ram-{n}", verdict=verdict, headline=False)
        for n, verdict in enumerate(verdicts)
    ]
    assert list(outline.runs(like)) == [([like[0], like[2], like[3]], [like[1], like[4]])]
    assert list(outline.runs(short := [*like[:2], like[4]])) == [(short, [])]


def test_a_study_without_a_paper_or_a_headline_opens_with_its_first_figure(studies):
    claims = [replace(x, headline=False, evidence=()) for x in studies[0].verdicts]
    study = variant(studies[0], paper=None, verdicts=claims)
    page = render_page([study], {("streaming", name): b"" for name in study.drawings})
    [opening] = re.findall("<article.*</article>", page, re.S)
    first, *_ = study.drawings
    assert study.study.title in opening and f'id="streaming-{first}"' in opening
    assert page.count('href="#streaming.records"') == len(claims)


def test_a_figures_csv_is_neither_overwritten_nor_left_stale(studies, tmp_path):
    name = next(iter(studies[0].drawings))
    (path := tmp_path / "figures" / f"streaming-{name}.csv").parent.mkdir()
    path.write_text("mine")
    with pytest.raises(ValueError, match=r"\.csv is not part of a pqoffline report"):
        report.check_folder(tmp_path, [])
    report.write_report(tmp_path, studies[-1:], {}, [])
    assert not path.exists()


def test_the_terminal_marks_the_headline_and_sets_own_targets_apart(studies, capsys):
    print_claims("", studies[1].verdicts[::-1])
    papers, own = capsys.readouterr().out.split("own targets")
    assert f"0{ODD} (headline)" in papers and papers.count("(headline)") == 1
    assert (papers.count(ODD), own.count(ODD)) == (5, 2)
