"""DataFrames of results, as a terminal and Jupyter show them."""

import html
import pickle

import pandas as pd

from pqoffline.records.frames import to_frame
from tests.records.made_up import record

FRAME = to_frame([record([x] * 200, metric="cycles") for x in (11, 0.00125, 11_890_123_456)])


def test_counts_have_no_exponent_and_samples_are_not_listed():
    part = FRAME.query("metric == 'cycles'")[["median", "samples"]]
    for text in (repr(part), part._repr_html_()):
        assert "11,890,123,456" in text and "0.00125" in text and "e+" not in text
        assert len(text) < 1000


def test_statements_are_whole(stored_run):
    claims = stored_run("arithmetic").claims
    shown = html.unescape(claims[["statement", "ours"]]._repr_html_())
    assert max(map(len, claims.statement)) > 50
    assert all(statement in shown for statement in claims.statement)


def test_the_users_own_options_stand_and_ours_do_not_leak():
    with pd.option_context("display.float_format", "{:.1e}".format):
        assert "1.1e+01" in repr(FRAME[["median"]])
    repr(FRAME)
    assert pd.get_option("display.float_format") is None


def test_scripts_get_every_digit():
    assert FRAME[["median"]].to_csv(index=False).split()[1:] == ["11.0", "0.00125", "11890123456.0"]
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(FRAME)), pd.DataFrame(FRAME))
    assert FRAME.groupby("metric")["median"].max().to_dict() == {"cycles": 11_890_123_456}


def test_whole_records_print_with_their_settings_and_with_any_column_of_the_users():
    frame = to_frame([record([11], options={"w": 8}), record([12], parameters={"batch_size": 32})])
    frame["doubled"] = 2 * frame["median"]
    for text in (repr(frame), frame._repr_html_()):
        assert all(part in text for part in ("w=8", "batch_size=32", "doubled", "24", "provenance"))
        assert "NaN" not in text and "32.0" not in text


def test_a_single_column_or_row_prints_as_its_frame_does(stored_run):
    assert repr(FRAME["median"]).split()[1:6:2] == ["11", "0.00125", "11,890,123,456"]
    mean, greatest = FRAME["mean"], FRAME.groupby("metric")["mean"].max()
    for derived in (2 * mean, mean.to_frame(), greatest):
        assert "e+" not in repr(derived)
    assert "11,890,123,456" in repr(FRAME.iloc[2]) and " " * 30 not in repr(FRAME.iloc[2])
    claims = stored_run("arithmetic").claims
    lines = repr(claims.statement).splitlines()
    assert [line[len(str(len(claims))) + 4 :] for line in lines[:-1]] == list(claims.statement)
    assert claims.statement[0] in repr(claims.iloc[0])


def test_a_column_is_still_a_series():
    plain = pd.DataFrame(FRAME)
    pd.testing.assert_series_equal(plain["median"], pickle.loads(pickle.dumps(FRAME["median"])))
    pd.testing.assert_series_equal(FRAME["median"], plain["median"])
    pd.testing.assert_frame_equal(plain, FRAME)
