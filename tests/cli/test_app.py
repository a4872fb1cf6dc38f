"""Exit statuses, error lines, and the commands that describe the installation."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import pqoffline as pq
from pqoffline import _core
from pqoffline.cli import main
from pqoffline.schemes.ed25519 import Ed25519PublicKey


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["shemes"], "No such command 'shemes'"),
        (["kat", "--frobnicate"], "--frobnicate"),
        (["kat", "no such file.rsp"], "no such file.rsp: No such file"),
        (["kat", "."], "Is a directory"),
        (["schemes", "[/red]falcon-512"], "'[/red]falcon-512': did you mean 'falcon-512'"),
        (["schemes", "lazy-falcon-512:sigma=999"], "from 1 to 255"),
    ],
)
def test_bad_usage_is_one_line_and_status_2(capsys, arguments, cause):
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (pq.InvalidSignature("the\ncause"), 1),
        (pq.InvalidKey("the cause"), 2),
        (pq.KeyExhausted("the cause"), 3),
        (OSError(28, "the cause"), 3),
        (ZeroDivisionError("the cause"), 3),
    ],
)
def test_each_kind_of_failure_has_its_status(capsys, monkeypatch, error, status):
    def fail():
        raise error

    monkeypatch.setattr(pq, "scheme_names", fail)
    assert main(["schemes"]) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert "the cause" in line
    monkeypatch.setenv("PQOFFLINE_TRACEBACK", "1")
    with pytest.raises(type(error)):
        main(["schemes"])


def test_the_installed_command_explains_a_missing_back_end():
    result = subprocess.run(
        [Path(sys.executable).with_name("pqoffline"), "doctor"],
        env=os.environ | {"PQOFFLINE_BACKEND": "sve2"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "PQOFFLINE_BACKEND is 'sve2'" in result.stderr


def test_help_and_version(capsys):
    assert main(["--help"]) == 0
    help_text = capsys.readouterr().out
    assert all(name in help_text for name in ("bench", "reproduce", "kat", "schemes", "doctor"))
    assert main([]) == 2
    assert capsys.readouterr().err == help_text
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"pqoffline {_core.build_info().version}\n"


def test_schemes_lists_every_name_with_its_status(capsys):
    assert main(["schemes"]) == 0
    rows = [line.split()[:4] for line in capsys.readouterr().out.splitlines()]
    for name in pq.scheme_names():
        assert [name, pq.scheme(name).security.status] in [row[:2] for row in rows]
    assert ["falcon-512", "standard", "120", "1"] in rows
    assert ["oo-falcon-512", "research", "99", "-"] in rows


def test_schemes_describes_weak_options_as_broken(capsys):
    assert main(["schemes", "oo-falcon-512:budget=8"]) == 0
    output = capsys.readouterr().out
    assert "security: broken" in output
    assert "budget=8: signer option" in output


def test_schemes_prints_json_lines(capsys):
    assert main(["schemes", "--json"]) == 0
    rows = {row["scheme"]: row for row in map(json.loads, capsys.readouterr().out.splitlines())}
    assert list(rows) == pq.scheme_names()
    assert rows["oo-falcon-512"]["max_signature_bytes"] == 897 + 666 + 752
    assert (rows["oo-falcon-512"]["bits"], rows["oo-falcon-512"]["category"]) == (99, None)


def test_doctor_passes_and_describes_the_build(capsys, backend):
    assert main(["doctor"]) == 0
    output = capsys.readouterr().out
    assert _core.build_info().source_digest in output
    assert f"{backend} (available: " in output


def test_doctor_notices_a_verifier_that_accepts_anything(capsys, monkeypatch):
    monkeypatch.setattr(Ed25519PublicKey, "_verify", lambda *arguments: None)
    monkeypatch.setattr(pq, "scheme_names", lambda: ["falcon-512", "ed25519", "ml-dsa-44"])
    assert main(["doctor"]) == 1
    out, err = capsys.readouterr()
    assert "FAILED  ed25519" in out
    assert "ed25519 accepted a signature for the wrong message" in err


@pytest.mark.parametrize("command", ["bench", "reproduce", "table", "schemes", "prove"])
def test_usage_marks_a_repeated_argument_once(command, capsys):
    assert main([command, "--help"]) == 0
    assert capsys.readouterr().out.splitlines()[0].count("...") == 1


def test_a_folder_without_its_dot_is_recognised_whatever_its_name(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("mine", "wots", "hawk"):
        (tmp_path / name).mkdir()
        assert main(["bench", name]) == 2
        assert f"as in ./{name}" in capsys.readouterr().err
