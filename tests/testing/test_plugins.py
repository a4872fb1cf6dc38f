"""Schemes from other packages, installed as real distributions and used from a new process."""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from pqoffline.schemes.registry import built_in_names

GUIDE = (Path(__file__).parents[2] / "docs" / "extending.md").read_text()

MORE = """
from my_scheme import *
from pqoffline.plugin import Choice

class Key(MyPrivateKey):
    def to_bytes(self):
        return self.key.private_bytes_raw()

class Full(MyScheme):
    def __init__(self, name, options):
        pq.Scheme.__init__(self, name, [Choice("level", "format", 1, (1, 2))], options)
    def _generate(self):
        return Key(self, ed25519.Ed25519PrivateKey.generate())
    def _load_private(self, data):
        return Key(self, ed25519.Ed25519PrivateKey.from_private_bytes(data))

class Sizeless(MyScheme):
    public_key_bytes = None

class Uninitialised(MyScheme):
    def __init__(self, name, options):
        pass

def number(name, options):
    return 7

def impostor(name, options):
    return pq.scheme("ed25519")
"""
BROKEN = {
    "absent": ("nowhere:Scheme", "cannot be imported (ModuleNotFoundError"),
    "raises": ("raises:Scheme", "RuntimeError: two lines"),
    "exits": ("exits:Scheme", "SystemExit"),
    "module": ("more", "not callable"),
    "number": ("more:number", "not a pqoffline.Scheme"),
    "impostor": ("more:impostor", "another name, 'ed25519'"),
    "sizeless": ("more:Sizeless", "does not set public_key_bytes"),
    "uninitialised": ("more:Uninitialised", "does not call Scheme.__init__"),
    "twice": ("more:Full", "shares its name"),
}


def block(language):
    return re.search(f"```{language}\n(.*?)```", GUIDE, re.S)[1]


def install(site, name, entries):
    info = site / f"{name.replace('-', '_')}-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    lines = (f"{entry} = {target}\n" for entry, target in entries.items())
    (info / "entry_points.txt").write_text("[pqoffline.schemes]\n" + "".join(lines))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    site, folder = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("work")
    project = tomllib.loads(block("toml"))["project"]
    install(site, project["name"], project["entry-points"]["pqoffline.schemes"])
    targets = {name: target for name, (target, _) in BROKEN.items()}
    install(site, "more", targets | dict.fromkeys(["full", "falcon-512", "a:b"], "more:Full"))
    install(site, "rival", {"twice": "my_scheme:MyScheme"})
    (site / "my_scheme.py").write_text(block("python"))
    (site / "more.py").write_text(MORE)
    (site / "raises.py").write_text("raise RuntimeError('two\\nlines')")
    (site / "exits.py").write_text("raise SystemExit(0)")
    (folder / "message").write_text("a message")

    def run(command, status=0):
        program, *arguments = shlex.split(command)
        result = subprocess.run(
            [sys.executable, *([] if program == "python" else ["-m", program]), *arguments],
            env=os.environ | {"PYTHONPATH": str(site)},
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert result.returncode == status, result.stderr
        return result

    return run


def test_the_guide_works(run):
    _, bench, check = block("sh").splitlines()
    records = [json.loads(line) for line in run(f"{bench} --json").stdout.splitlines()]
    mine = {record["operation"]: record for record in records if record["scheme"] == "my-ed25519"}
    assert {"keygen", "sign", "verify"} <= mine.keys()
    assert mine["signature"]["median"] == 64
    assert not any(record.get("error") for record in records)
    assert run(check).stdout == block("text")


def test_key_files_find_the_scheme_and_its_options(run):
    run("pqoffline keygen full:level=2 key")
    run("pqoffline sign key message --out signature")
    run("pqoffline verify key.pub message signature")
    run("pqoffline verify key.pub key.pub signature", status=1)
    assert "full:level=2" in run("pqoffline inspect key").stdout
    assert "level of full must be 1 or 2" in run("pqoffline keygen full:level=3 k", 2).stderr
    assert "do not convert" in run("pqoffline keygen my-ed25519 k", 2).stderr


def test_a_built_in_scheme_wins_and_reads_no_metadata(run):
    code = (
        "import sys, pqoffline as pq; print(pq.scheme('falcon-512').public_key_bytes, *sys.modules)"
    )
    size, *modules = run(f'python -c "{code}"').stdout.split()
    assert size == "897"
    assert "importlib.metadata" not in modules


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_plug_in_is_explained_in_one_line(run, name):
    (line,) = run(f"pqoffline keygen {name} k", status=2).stderr.splitlines()
    assert f"the plug-in {name!r} of " in line
    assert BROKEN[name][1] in line


def test_broken_plug_ins_break_nothing_else(run):
    listing, doctor = run("pqoffline schemes --json"), run("pqoffline doctor").stdout
    listed = [json.loads(line)["scheme"] for line in listing.stdout.splitlines()]
    assert listed == sorted([*built_in_names(), "full", "my-ed25519"])
    assert "ok      my-ed25519 signs" in doctor
    for output in listing.stderr, doctor:
        warned = re.findall(r"(?im)^warning:? the plug-in '(.*?)'", output)
        assert sorted(warned) == sorted([*BROKEN, "falcon-512", "a:b"])
    assert "did you mean 'my-ed25519'" in run("pqoffline schemes my-ed2551", 2).stderr


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_sweep_measures_plug_ins_on_the_host(run, jobs, tmp_path):
    (tmp_path / "sweep.toml").write_text(
        'schemes = ["my-ed25519", "full"]\ntargets = ["host", "m4"]\noperations = "signature"\n'
        "runs = 2\noptions.full.level = [1, 2]"
    )
    result = run(f"pqoffline sweep {tmp_path}/sweep.toml --out {tmp_path}/out --jobs {jobs}")
    assert "Skipped my-ed25519" in result.stderr
    lines = (tmp_path / "out" / "results.jsonl").read_text().splitlines()
    found = [(r["scheme"], r["options"].get("level"), r["median"]) for r in map(json.loads, lines)]
    assert sorted(found) == [("full", 1, 64), ("full", 2, 64), ("my-ed25519", None, 64)]
