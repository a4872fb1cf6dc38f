import json
import re
import shutil
from itertools import product
from pathlib import Path

import pytest

from pqoffline.cli import main
from pqoffline.records.record import read_records
from pqoffline.studies.registry import find_study
from pqoffline.studies.verdicts import HOLDING
from pqoffline.targets.host.target import Host


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "new" / "folder"
    assert main(["reproduce", "lazy-falcon", "--quick", "--out", str(folder)]) == 0
    return folder


@pytest.fixture
def no_measuring(monkeypatch):
    monkeypatch.setattr(Host, "measure", lambda *_: pytest.fail("it measured"))


def verdicts_in(page):
    return dict(re.findall(r'<tr id="lazy-falcon-claim-(.*?)".*?"verdict .*?>(.*?)<', page, re.S))


def test_the_page_has_every_verdict_and_needs_no_other_file(report):
    page = (report / "index.html").read_text(encoding="utf-8")
    claims = json.loads((report / "claims.json").read_text(encoding="utf-8"))
    assert verdicts_in(page) == {claim["id"]: claim["verdict"] for claim in claims}
    assert (
        re.findall(r'src(?:set)?="(.{14})', page) == ["data:image/png"] * 2 * 16
    )  # wide and narrow
    assert "quick run" in page
    fields = {"study", "id", "statement", "source", "published", "ours", "basis", "tolerance"}
    assert all(fields < claim.keys() for claim in claims)


def test_a_quick_run_contradicts_no_stored_verdict_that_is_not_a_timing(report, stored_run):
    stored = {claim.id: claim.verdict for claim in stored_run("lazy-falcon").verdicts}
    claims = json.loads((report / "claims.json").read_text(encoding="utf-8"))
    assert "not run" not in {claim["verdict"] for claim in claims}
    untimed = {claim["id"]: claim["verdict"] for claim in claims if claim["quartiles"] is None}
    assert untimed.keys() >= {"leakage", "budget", "side-channel", "cycles-m4", "oo-size"}
    for name, verdict in untimed.items():
        both = {verdict, stored[name]}
        assert "differs" not in both or both.isdisjoint(HOLDING), name


def test_a_plain_run_has_the_emulated_cores(report):
    claims = {c["id"]: c for c in json.loads((report / "claims.json").read_text(encoding="utf-8"))}
    for name in ("cycles-m4", "online-m4"):
        assert claims[name]["basis"] == "modelled" and claims[name]["ours"] > 1
        assert "flash wait states" in claims[name]["reason"]
    assert claims["cycles-m7"]["verdict"] == "not comparable"
    assert "only instructions" in claims["cycles-m7"]["reason"]
    records = read_records(report / "results.jsonl")
    assert {(r.target, r.metric) for r in records if r.basis == "modelled"} >= {
        *product(["m3", "m4"], ["cycles", "ram_bytes", "energy_joules"]),
        ("m7", "instructions"),
    }
    assert {r.target for r in records if r.basis == "measured"} == {"host"}


def test_results_without_devices_redraw_and_leave_no_stale_figure(
    report, tmp_path, no_painting, capsys
):
    folder = shutil.copytree(report, tmp_path / "copy")
    stored = Path(__file__).parents[1] / "studies" / "host-only.jsonl"
    assert main(["reproduce", "--from", str(stored), "--out", str(folder)]) == 0
    assert [path.read_bytes() for path in folder.glob("figures/*.p??")] == [b"image"] * 14
    assert len(list((folder / "figures").iterdir())) == 21
    page = (folder / "index.html").read_text(encoding="utf-8")
    assert page.count("<img") == 7 and [*verdicts_in(page).values()].count("not run") == 6
    assert "pip install 'pqoffline[device]'" in capsys.readouterr().err


def test_a_missing_port_stops_the_study_before_the_host_is_timed(tmp_path, capsys, no_measuring):
    studies = ["lazy-falcon", "precomputation"]  # batch uses no device, and would go on
    board = ["--target", "stm32f4discovery", "--port", str(tmp_path / "absent")]
    assert main(["reproduce", *studies, *board, "--out", str(tmp_path / "out")]) != 0
    assert "cannot open the serial port" in capsys.readouterr().err
    # No report is written. Only the units that needed no board are kept, for resuming.
    kept = tmp_path / "out" / ".unfinished"
    assert list(tmp_path.glob("*/*")) == [kept]
    assert list(kept.iterdir()) == [kept / "precomputation.full"]


def test_every_figure_is_a_png_a_pdf_and_a_csv(report):
    starts = sorted(path.read_bytes()[:4] for path in (report / "figures").iterdir())
    assert starts == [b"%PDF"] * 16 + [b"\x89PNG"] * 16 + [b"\xef\xbb\xbfp"] * 16


def test_redrawing_in_place_keeps_the_results_the_verdicts_and_other_files(
    report, tmp_path, no_measuring, no_painting
):
    folder = shutil.copytree(report, tmp_path / "copy")
    (folder / "claims.json").write_text("stale")
    (folder / "figures" / "mine.png").write_text("mine")
    results = (folder / "results.jsonl").read_bytes().replace(b"\n", b"\r\n")
    (folder / "results.jsonl").write_bytes(results)
    assert main(["reproduce", "lazy-falcon", "--from", str(folder), "--out", str(folder)]) == 0
    assert (folder / "results.jsonl").read_bytes() == results
    assert (folder / "claims.json").read_bytes() == (report / "claims.json").read_bytes()
    assert (folder / "figures" / "mine.png").read_text() == "mine"


@pytest.mark.parametrize("name", ["index.html", "claims.json", "results.jsonl", "figures"])
def test_a_users_file_is_not_overwritten(tmp_path, name, capsys, no_measuring):
    (tmp_path / name).write_text("mine")
    assert main(["reproduce", "--out", str(tmp_path)]) == 2
    assert name in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda text: text[:-40], "not complete JSON"),
        (lambda text: text.replace('"format":1', '"format":7'), "upgrade"),
        (lambda text: '{"benchmark": 3}', "not a pqoffline record"),
        (None, "cannot read"),
    ],
)
def test_bad_results_are_one_line_and_write_nothing(tmp_path, change, complaint, capsys):
    if change:
        text = find_study("lazy-falcon").reference.read_text(encoding="utf-8")
        (tmp_path / "results.jsonl").write_text(change(text), encoding="utf-8")
    assert main(["reproduce", "--from", str(tmp_path), "--out", str(tmp_path / "out")]) == 2
    out, err = capsys.readouterr()
    assert out == "" and complaint in err and err.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_a_sweeps_results_are_refused_with_the_cause(tmp_path, capsys):
    (tmp_path / "sweep.toml").write_text('[[experiments]]\nname = "lazy-falcon.quoted"')
    assert main(["sweep", str(tmp_path / "sweep.toml"), "--out", str(tmp_path / "swept")]) == 0
    assert main(["reproduce", "--from", str(tmp_path / "swept"), "--out", str(tmp_path / "o")]) == 2
    assert "is from `pqoffline sweep`" in capsys.readouterr().err
