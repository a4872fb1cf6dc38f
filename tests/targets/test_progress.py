"""One bar for nested work, which never moves back."""

import re

import pytest

import pqoffline as pq
from pqoffline.targets.progress import no_progress, overall_progress, show_progress
from tests.c_schemes import NIST, PQCLEAN


def work():
    with overall_progress(["[first]", "second"], "All") as steps:
        for step in steps:
            for part in ("a", "b"):
                assert list(show_progress([1, 2], f"{step} {part}")) == [1, 2]


@pytest.fixture
def terminal(monkeypatch):
    for name, value in {"TTY_COMPATIBLE": "1", "TTY_INTERACTIVE": "1", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)


def test_a_terminal_has_one_bar_for_all_of_the_steps(terminal, capsys):
    work()
    out, err = capsys.readouterr()
    shares = [int(share) for share in re.findall(r"(\d+)%", err)]
    assert shares == sorted(shares) and {0, 25, 50, 75} == set(shares)
    assert "[first] b" in err and err.count("\x1b[?25l") == 1 and out == ""


def test_a_failure_closes_the_bar(terminal, capsys):
    with pytest.raises(KeyError), overall_progress([1], "All") as steps:
        raise KeyError(next(steps))
    work()
    err = capsys.readouterr().err
    assert err.count("\x1b[?25l") == err.count("\x1b[?25h") == 2  # the cursor hides, and is back


def test_a_log_has_a_line_for_each_loop(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    work()
    assert capsys.readouterr().err == "[first] a...\n[first] b...\nsecond a...\nsecond b...\n"


def test_it_can_be_silenced(terminal, capsys):
    with no_progress():
        work()
    assert capsys.readouterr().err == ""


def test_folders_of_c_share_the_bar_with_other_schemes(terminal, capsys):
    pq.bench([NIST, PQCLEAN, "ml-dsa-44"], target="m4", operations="verify_unprepared", runs=1)
    err = capsys.readouterr().err
    shares = [int(share) for share in re.findall(r"(\d+)%", err)]
    assert err.count("\x1b[?25l") == 1 and shares == sorted(shares) and {33, 67} <= {*shares}
