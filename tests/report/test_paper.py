"""A paper's table."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from scipy import stats

import pqoffline as pq
from pqoffline.cli import main
from pqoffline.records.estimates import interval_of
from pqoffline.records.frames import to_frame
from pqoffline.records.record import InvalidResults
from pqoffline.targets import benchmark
from pqoffline.targets.device.cores import M4_MODEL
from tests.c_schemes import PQCLEAN
from tests.records.made_up import record, stored
from tests.records.test_pqm4 import SAMPLE
from tests.report.test_table import parsed

DASH = "\N{EN DASH}"
MADE = {"compiler": "gcc 12", "flags": "-O3"}
MADE["model_error_percent"] = {"mean": 2.5, "worst": 7, "on": "AES alone"}


def counted(samples=(2e6, 3e6, 7e6), **fields):
    usual = {"scheme": "ml-dsa-44", "implementation": "m4f", "target": "m4", "basis": "modelled"}
    usual |= {"operation": "sign_unprepared", "metric": "cycles", "provenance": MADE}
    return record(samples, **usual | {"parameters": {"message_bytes": 32}} | fields)


OURS = [
    counted([1500] * 3, operation="keygen", parameters={}),
    counted(),
    counted([2e5, 6e5, 63e5], metric="hash_cycles"),
    counted([100, 300, 200], metric="stack_bytes"),
]


def test_our_row_stands_beside_pqm4s_and_the_notes_say_what_differs():
    table = pq.table(OURS, beside=SAMPLE, columns="keygen,sign,sign:stack,sign:hashing,size")
    ours, theirs = (" ".join(filter(None, row)) for row in table.cells)
    assert ours == f"ml-dsa-44 m4f modelled 3 1,500 ±0 4,000,000 ±6,572,411 300 40.0 {DASH}"
    assert theirs == "ml-dsa-44 m4f quoted 100 1,400,000 4,000,000 45,000 60.5 19,500"
    assert [*dict.fromkeys(table.spanners)][1:3] == ["Mean cycles", "Maximum stack (bytes)"]
    for words in (
        "Target: m4.",
        "on AES alone of 2.5% on average and 7% at worst",
        "compiler: gcc 12 (modelled rows); unstated (quoted rows)",
        "32 (modelled rows); 59 but 32 for stack (quoted rows)",
        "a mean is up to 1.33 times its median",
        "Encoded key",
        "key encapsulation",
    ):
        assert words in table.note


def test_a_mean_is_never_shown_as_a_median():
    table = pq.table(OURS, beside=SAMPLE, columns="sign,sign:min:kcycles", statistic="median")
    assert [row[-2:] for row in table.cells] == [["3,000,000", "2,000"], [DASH, "1,800"]]
    assert "no medians" in table.note
    assert table.data[1]["sign_unprepared_cycles_median"] is None


def test_rows_are_chosen_ordered_and_marked():
    table = pq.table(SAMPLE, rows=["rain*", "ml-dsa-44/m4f"], columns="sign:stack")
    assert [(row[0], row[-1]) for row in table.cells] == [
        ("rainbow-I [broken]", DASH),
        ("ml-dsa-44", "45,000"),
    ]
    assert table.notes[0].startswith("Broken") and table.data[0]["security"] == "broken"
    theirs = counted(scheme="rainbowI-classic", provenance={"security": "unknown"})
    assert pq.table([theirs]).cells[0][0] == "rainbowI-classic [broken]"
    assert "has no scheme named other" in pq.table([counted(scheme="other")], beside=SAMPLE).note


def test_the_key_form_is_one_that_every_row_has_or_else_is_named():
    prepared = counted([5], operation="sign", implementation="pqoffline")
    encoded = counted([9], implementation="pqoffline")

    def last(*records, columns="sign"):
        table = pq.table(records, columns=columns, intervals=False)
        return dict(zip(table.headers, table.cells[0], strict=True))

    assert last(prepared, encoded)["sign"] == "5"
    assert last(prepared, encoded, counted())["sign"] == "9"
    assert last(prepared, encoded, counted(), columns="sign_prepared")["sign"] == "5"
    both = last(prepared, counted())
    assert (both["sign (prepared key)"], both["sign (encoded key)"]) == ("5", DASH)


def test_nothing_that_differs_is_merged():
    other = counted([1], provenance={"compiler": "gcc 12", "flags": "-O3 -DFAST"})
    table = pq.table([counted()], [other], [OURS[0]])
    assert [row["source"] for row in table.data] == ["results 1", "results 2"]
    assert [row["keygen_cycles_mean"] for row in table.data] == [1500, None]
    assert "-O3 (rows from results 1); -O3 -DFAST (rows from results 2)" in table.note
    apart = [counted(), counted(implementation="clean"), counted(target="m3")]
    assert [row[2] for row in pq.table(apart).cells] == ["m4", "m4", "m3"]
    assert len(pq.table([*apart, counted(options={"w": 4})]).cells) == 4
    with pytest.raises(InvalidResults, match="twice"):
        pq.table([counted(), counted()])


def test_each_workload_has_a_row_with_the_key_generation():
    records = [*OURS[:2], counted([8], parameters={"message_bytes": 99})]
    rows = [(row["scheme"], row["keygen_cycles_mean"]) for row in pq.table(records).data]
    assert rows == [("ml-dsa-44 message_bytes=32", 1500), ("ml-dsa-44 message_bytes=99", 1500)]
    [row] = pq.table(records, where={"message_bytes": 99}).data
    assert (row["keygen_cycles_mean"], row["sign_unprepared_cycles_mean"]) == (1500, 8)


def test_a_failure_is_no_number():
    table = pq.table([OURS[0], counted(error="the stack overflowed")])
    assert table.cells[0][-1] == "failed" and "the stack overflowed" in table.note
    assert table.data[0]["sign_unprepared_cycles_mean"] is None


def test_a_frame_gives_the_table_of_its_records():
    records = [*OURS, counted(scheme="batch-x", options={"format": "ietf", "w": 4}, error="no")]
    assert repr(pq.table(to_frame(records))) == repr(pq.table(records))
    joined = pd.concat([pq.load_results(SAMPLE), to_frame(OURS)])
    assert pq.table(joined).cells == pq.table(SAMPLE, OURS).cells
    with pytest.raises(InvalidResults, match="no column 'provenance'"):
        pq.table(joined.drop(columns="provenance"))


def test_users_text_stays_text():
    name = r"=\input{x}|<b>50%_$"
    table = pq.table([counted(scheme=name, provenance={"compiler": name})])
    assert r"=\textbackslash{}input\{x\}\textbar{}" in table.render("latex")
    assert not re.search(r"\\input|50%|[^\x00-\x7f]", table.render("latex"))
    tags, texts = parsed(MarkdownIt().enable("table").render(table.render("markdown")))
    assert name in texts and "b" not in tags
    [row] = csv.DictReader(io.StringIO(table.render("csv")))
    assert row["scheme"] == row["compiler"] == f"'{name}"


@pytest.mark.parametrize("count", [6, 7, 10, 30, 201])
def test_intervals_are_scipys(count):
    samples = np.random.default_rng(count).exponential(1000, count)
    each = record(samples.tolist())
    mean = stats.ttest_1samp(samples, 0).confidence_interval()
    median = stats.quantile_test(samples).confidence_interval()
    assert interval_of(each, "mean") == pytest.approx(tuple(mean))
    assert interval_of(each, "median") == pytest.approx(tuple(median))


def test_a_round_is_one_observation_and_too_few_give_no_interval():
    rounds = record([10] * 50 + [20] * 50, provenance={"rounds": 2})
    assert interval_of(rounds, "mean") == interval_of(record([10, 20]), "mean")
    assert interval_of(record([1]), "mean") is None
    assert interval_of(record([1, 2, 3, 4, 5]), "median") is None


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ("--columns=stak", "did you mean 'stack'"),
        ("--columns=sign:verify", "more than one operation"),
        ("--statistic=mode", "unknown statistic"),
        ("--format=pdf", "unknown format"),
        ("--beside=absent.csv", "cannot read absent.csv"),
    ],
)
def test_a_slip_is_found_before_measuring(option, complaint, capsys, monkeypatch):
    monkeypatch.delattr(benchmark, "bench_records")
    for command in (["bench", "ed25519"], ["table", str(SAMPLE)]):
        assert main([*command, option]) == 2
        assert complaint in capsys.readouterr().err


def test_table_takes_several_files(tmp_path, capsys):
    ours = stored(tmp_path / "ours.jsonl", *OURS)
    assert main(["table", ours, str(SAMPLE), "--rows", "*/m4f", "--format", "markdown"]) == 0
    assert capsys.readouterr().out.count("| ml-dsa-44 | m4f |") == 2


def test_a_c_folder_gets_the_table_unasked(capsys):
    assert main(["bench", f"batch-{PQCLEAN}", "--operation", "keygen", "--runs", "2"]) == 0
    assert re.search(r"^batch-toy\S* +clean +measured", capsys.readouterr().out, re.MULTILINE)


def test_bench_quotes_the_error_of_the_model_that_it_ran(capsys):
    command = "bench falcon-512 --target m4 --operation verify --runs 2 --format latex"
    assert main(command.split()) == 0
    output = capsys.readouterr().out
    assert r" & modelled & " in output and r"$\pm$" in output
    assert rf"{M4_MODEL.mean_error:g}\% on average and {M4_MODEL.worst_error:g}\%" in output


def test_an_interval_of_few_signatures_has_a_caution():
    def cautions(samples, **fields):
        return "can be too narrow" in pq.table([counted(samples, **fields)]).note

    assert cautions([5, 6] * 5)
    assert not cautions([5, 6] * 50)
    assert not cautions([5] * 10)
    assert not cautions([5, 6] * 5, operation="verify_unprepared")


def test_a_construction_over_c_names_the_folders_own_build():
    made = MADE | {"folder_compiler": "zig 1", "folder_flags": "-O3 -fno-common -Os"}
    note = pq.table([counted(operation="verify", provenance=made)]).note
    assert "Compiler of the folder: zig 1. Optimisation of the folder: -O3 -Os." in note
    assert "expands its own key in every call" in note


def test_a_column_of_hashing_without_a_profile_says_what_it_needs():
    assert "profile" in pq.table([counted()], columns="sign,sign:hashing").note
    assert "profile" not in pq.table(OURS, columns="sign:hashing,size").note


def test_a_note_calls_rows_what_the_table_calls_them():
    fast = counted(implementation="fast", provenance=MADE | {"flags": "-O3 -DFAST"})
    note = pq.table([counted()], [fast]).note
    assert "results 2" not in note and re.search(r"-DFAST \([^)]*fast\)", note)
