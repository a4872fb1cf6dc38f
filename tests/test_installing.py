"""Whatever is missing is reported with the command that installs it."""

import shlex
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest

import pqoffline as pq
from pqoffline import _core
from pqoffline.cli import main
from pqoffline.studies.claims import ClaimsFile
from pqoffline.studies.data import EXPERIMENTS

ROOT = Path(__file__).resolve().parents[1]
PIP = f"run {shlex.quote(sys.executable)} -m pip install"


def test_doctor_gives_the_command_for_all_that_is_missing(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(metadata, "distributions", lambda **query: iter(()))
    monkeypatch.setattr(_core, "__path__", [str(tmp_path)])
    monkeypatch.setattr(pq, "scheme_names", list)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["doctor"]) == 0
    facts = {line[:17].strip(): line[18:] for line in capsys.readouterr().out.splitlines()}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for extra in project["optional-dependencies"].keys() - {"all", "studies", "test", "lint"}:
        assert facts[f"extra {extra}"].endswith(f"{PIP} 'pqoffline[{extra}]'")
    assert "unicorn" in facts["extra prove"]  # through the extra `device`
    for name, package in [
        ("TLS provider", "libssl-dev"),
        ("cc", "build-essential"),
        ("arm-none-eabi-gcc", "gcc-arm-none-eabi"),
        ("openocd", "openocd"),
        ("qemu-system-arm", "qemu-system-arm"),
        ("softhsm2-util", "softhsm2"),
    ]:
        assert f"sudo apt install {package} " in facts[name]


def test_doctor_imports_no_extra():
    script = (
        "import sys, pqoffline, pqoffline.cli; pqoffline.scheme_names = list;"
        "pqoffline.cli.main(['doctor']); print(*sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    heavy = {"OpenSSL", "distributed", "hypothesis", "matplotlib", "pandas", "pkcs11", "unicorn"}
    assert "extra device" in output
    assert not heavy & set(output.splitlines()[-1].split())


@pytest.mark.parametrize(
    ("module", "command", "extra"),
    [
        ("unicorn", "bench falcon-512 --target m4", "device"),
        ("z3", "prove", "prove"),
        ("py_fn_dsa", "bench --peers", "peers"),
    ],
)
def test_a_command_names_its_extra(monkeypatch, capsys, module, command, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert main(command.split()) in (2, 3)
    assert f"{PIP} 'pqoffline[{extra}]'" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
@pytest.mark.parametrize(
    ("setting", "failing", "package"),
    [
        ("PYTHON=absent-python", "nothing", "python3"),
        ("CC=sh", "ensurepip", "python3-venv"),
        ("CC=sh", "sysconfig", "python3-dev"),
        ("CC=absent-cc", "nothing", "build-essential"),
    ],
)
def test_make_names_what_it_lacks(tmp_path, setting, failing, package):
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\ncase "$2" in *{failing}*) exit 1;; esac\necho .\n')
    python.chmod(0o755)
    (tmp_path / "Python.h").touch()
    command = ["make", "-f", ROOT / "Makefile", "PYTHON=./python", setting, ".venv/build-tools"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode != 0
    assert f"run sudo apt install {package} " in result.stderr
    assert not (tmp_path / ".venv").exists()


@pytest.mark.parametrize("study", ["arithmetic", "precomputation", "streaming"])
def test_a_claim_that_was_not_run_names_its_extra(study):
    reasons = " ".join(claim.reason for claim in ClaimsFile(study, EXPERIMENTS / study).judge({}))
    assert f"{PIP} 'pqoffline[device]'" in reasons
    assert "$" not in reasons


@pytest.mark.parametrize("windows", ["sys.platform = 'win32'", "del os.register_at_fork"])
def test_windows_is_told_to_use_wsl(windows):
    command = [sys.executable, "-c", f"import os, sys; {windows}; import pqoffline"]
    last = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()[-1]
    assert last.startswith("ImportError") and "use WSL" in last
