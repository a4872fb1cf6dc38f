import json
import re
from dataclasses import replace

import pytest

import pqoffline as pq
from pqoffline.cli import main
from pqoffline.studies.page import render_page
from pqoffline.studies.results import Results
from pqoffline.studies.streaming import STUDY
from pqoffline.studies.streaming.key_check import time_key_check
from pqoffline.studies.streaming.rows import LABELS, PAPER, published, rows
from pqoffline.studies.study import Reproduction
from pqoffline.studies.verdicts import HOLDING
from pqoffline.targets.device.boards import load_board
from pqoffline.targets.streams import senders

TINY = {"schemes": ["falcon-512"], "slow_schemes": [], "runs": 1, "chunk_sizes": [64]}


@pytest.fixture(scope="module")
def reference(stored_run):
    return stored_run("streaming")


def test_the_reference_judges_the_claims_and_has_every_row(reference):
    claims = reference.claims.set_index("id")
    assert set(claims.verdict) <= {"reproduced", "exceeded", "inconclusive", "differs"}
    assert claims.interval["ram-budget"] is None
    ran = rows(reference.run)
    assert list(ran) == list(LABELS)
    swept = [row for row in ran.values() if len({size for _, size in row.forms if size}) >= 5]
    assert {row.name.partition(":")[0] for row in swept} == set(PAPER)


def test_a_quick_runs_one_signature_reverses_no_verdict(reference):
    first = Results([record.with_samples(record.samples[:1]) for record in reference.run.records])
    quick = {claim.id: claim for claim in STUDY.read_claims().judge(STUDY.observe(first))}
    for full in reference.verdicts:
        verdicts = {full.verdict, quick[full.id].verdict}
        assert "differs" not in verdicts or verdicts.isdisjoint(HOLDING), full.id
    # The interval of one signature is the worst error of the M3's model alone.
    one = quick["cycles-rainbow-1"]
    assert one.interval == pytest.approx((0.939 * one.ours, 1.061 * one.ours))


@pytest.mark.parametrize("name", PAPER)
def test_the_quoted_cells_add_up(name):
    cells = published(name)
    passes = 4 if name == "gemss-128" else 1
    assert cells["volume"] == passes * cells["public_key"] + cells["signature"]
    assert cells["cycles"] == pytest.approx(cells["core"] + cells["key_check"], abs=1000)
    assert cells["ram"] == cells["buffer"] + cells["static"] + cells["stack"]
    swap = {"dilithium2": "falcon-512", "falcon-512": "dilithium2"}
    printed = cells["compute_ms"] + published(swap.get(name, name))["bus_ms"]
    assert cells["streamed_ms"] == pytest.approx(printed, abs=0.1)


def test_our_cells_follow_from_the_records(reference):
    def mean(operation, metric="cycles"):
        wanted = {"scheme": "gemss-128", "passes": 4, "profile": "fast", "metric": metric}
        return reference.run.one(operation=operation, **wanted).mean

    total, check, sent = mean("stream_verify"), mean("key_check"), 4 * 352_188 + 33
    assert mean("stream_verify", "received_bytes") == sent + 33
    thousands = [f"{x / 1e3:,.0f}" for x in (total - check, check, total)]
    times = [f"{x:,.1f}" for x in (total / 1e5, total / 1e5 + sent / 2500)]
    assert reference.tables["cycles"].rows[PAPER["gemss-128"]][1::2] == [
        thousands[0],
        "\N{EN DASH}",
        *thousands[1:],
        *times,
    ]
    assert 0 < check < total


def test_the_shares_of_hashing_follow_from_the_profiles_and_can_fail(reference):
    def judged(records):
        claims = Reproduction(STUDY, Results(records)).claims.set_index("id")
        return claims.loc["hashing-sphincs-sha256-128s"]

    records = reference.run.records
    where = {"scheme": "sphincs-sha256-128s"}
    (profile,) = pq.profiles(records, where=where)
    own = judged(records)
    assert own.ours == pytest.approx(100 * profile.hash_share) and own.verdict == "reproduced"

    def is_own(record):
        return (record.scheme, record.metric) == (where["scheme"], "hash_cycles")

    halved = [r.with_samples([x // 2 for x in r.samples]) if is_own(r) else r for r in records]
    assert judged(halved).verdict == "differs"
    own = judged([record for record in records if record.metric != "hash_cycles"])
    assert own.verdict == "not run" and "no profiles" in own.reason


def test_the_page_has_the_tables_and_marks_the_swapped_cells(reference):
    page = render_page([Reproduction(replace(STUDY, drawings={}), reference.run)], {})
    assert page.count("<caption>") == 3
    assert re.findall(r">([\d.]+)\*<", page) == ["21.8", "8.2"]
    assert "22.7 ms for Dilithium2 and 7.4 ms for Falcon-512" in page


def test_broken_schemes_say_so_in_every_figure_and_table(reference):
    shown = [list(table.rows) for table in reference.tables.values()]
    for figure in reference.figures.values():
        shown.append([x.get_text() for x in figure.findobj(lambda x: hasattr(x, "get_text"))])
    for texts in [*shown, reference.claims.statement]:
        named = [text for text in texts if re.search("rainbow|gemss", text, re.IGNORECASE)]
        assert len(named) >= 2 and all("broken" in text for text in named)


def test_no_stored_key_check_costs_more_than_its_verification():
    stored = rows(pq.reproduce("streaming", results="reference").run)
    assert all(row.ours["core"] > 0 for row in stored.values())


def test_the_key_check_is_timed_in_the_verifiers_own_ram():
    board, sender = load_board("m3"), next(senders(pq.scheme("falcon-512"), 33))
    own, fast, slow = (
        time_key_check(sender, 128, board.with_fast_ram(size), None)[1]
        for size in (None, "112KiB", 0)
    )
    assert own == fast < slow


def test_a_tiny_run():
    study = pq.reproduce("streaming", parameters=TINY)
    (row,) = rows(study.run).values()
    assert set(row.forms) == {("fast", 0), ("small", 0), ("small", 64)}
    assert row.forms["small", 0][0] < row.forms["small", 64][0] < row.forms["fast", 0][0]
    # Seven permutations, each of some 10,000 to 14,000 cycles on this core.
    assert row.anchor_hash == "shake_256" and 70_000 < row.ours["key_check"] < 98_000
    judged = study.claims[study.claims.ours.notna()].id
    assert set(judged) == {
        f"{x}-falcon-512" for x in ("volume", "cycles", "ram", "code", "hashing")
    }
    again = next(senders(pq.scheme("falcon-512"), 33, seed=0))
    assert row.ours["signature"] == len(again.data["signature"])
    assert list(study.figures) == list(STUDY.drawings)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"schemes": ["ed25519"]}, "no streaming verifier"),
        ({"chunk_sizes": [2]}, "chunk_bytes"),
        ({"chunk_sizes": [20_000]}, "at most 16,384"),
    ],
)
def test_wrong_parameters_are_named(wrong, cause):
    with pytest.raises(pq.InvalidOption, match=cause):
        pq.reproduce("streaming", parameters=TINY | wrong)


def test_without_the_extra_only_the_volumes_are_judged(monkeypatch, tmp_path):
    monkeypatch.setattr("pqoffline.targets.device.find_spec", lambda name: None)
    assert main(["reproduce", "streaming", "--quick", "--out", str(tmp_path)]) == 0
    for claim in json.loads((tmp_path / "claims.json").read_text()):
        if claim["id"].startswith("volume"):
            assert claim["verdict"] == "reproduced"
        else:
            assert claim["verdict"] == "not run" and "pqoffline[device]" in claim["reason"]
