import re
import tomllib
from pathlib import Path

import pytest

import pqoffline as pq
from pqoffline.cli import main
from pqoffline.studies.data import EXPERIMENTS
from pqoffline.sweeps.plan import make_plan

LAZY = 'schemes = ["lazy-falcon-512"]\n'
EXAMPLE = """\
schemes = ["falcon-512", "lazy-falcon-512", "ed25519"]
targets = ["host", "m4"]
operations = ["keygen", "offline", "verify"]
message_bytes = [32, 4096]
runs = 100
[options.lazy-falcon-512]
sigma = [170, 215, 215.0]
"""


def test_the_product_has_each_possible_point_once(tmp_path):
    (path := tmp_path / "s.toml").write_bytes(EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig"))
    plan = make_plan(path)
    found = [
        (unit.target, p.scheme, p.options.get("sigma"), p.operation, *p.parameters.values())
        for unit in plan.units
        for p in unit.points.values()
    ]
    schemes = [("falcon-512", None), ("lazy-falcon-512", 170), ("lazy-falcon-512", 215)]
    expected = {
        (target, name, sigma, *work)
        for target in ("host", "m4")
        for name, sigma in schemes + [("ed25519", None)] * (target == "host")
        for work in [("keygen",), ("verify", 32)]
        + [("offline",)] * bool(sigma)
        + [("verify", 4096)] * (target == "host")
    }
    assert len(found) == len(expected) and set(found) == expected
    skipped = "\n".join(plan.skipped)
    assert "ed25519 on m4: ed25519 runs on the host only" in skipped
    assert "falcon-512 on host: it has no operation offline" in skipped
    assert "with 4,096 bytes: a device takes up to 2,048" in skipped


def test_the_studys_file_is_a_sweep_whose_timings_are_one_unit():
    plan = make_plan(EXPERIMENTS / "lazy-falcon" / "sweep.toml", True, {"cores": ["m4"]})
    *experiments, timings = plan.units
    assert str(experiments[0]) == "lazy-falcon.device:target=m4" and len(experiments) == 8
    assert (timings.runs, len(timings.points), plan.skipped) == (60, 59, {})


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('sceme = ["falcon-512"]', "unknown key 'sceme': did you mean 'schemes'"),
        ('schemes = ["falcon512"]', "did you mean 'falcon-512'"),
        (LAZY + 'targets = ["hots"]', "did you mean 'host'"),
        (LAZY + 'operations = ["verfy"]', "did you mean 'verify'"),
        (LAZY + "[options.lazy-falcon-512]\nsgima = [1]", "did you mean 'sigma'"),
        (LAZY + "[options.lazy-falcon]\nsigma = [1]", "did you mean 'lazy-falcon-512'"),
        (LAZY + "[options.lazy-falcon-512]\nsigma = [215, 900]", "not 900"),
        (LAZY + "[options.lazy-falcon-512]\nsigma = []", "options.lazy-falcon-512.sigma"),
        (LAZY + "[options.lazy-falcon-512]\nname = 1", "option 'name'"),
        (LAZY + "[[points]]\n[[points]]\nrun = 3", "[[points]] 2: unknown key 'run'"),
        (LAZY + "[[points]]\nruns = 2\n[[points]]\nruns = 3", "with other `runs`"),
        (LAZY + "runs = 0", "runs is 0"),
        (LAZY + "runs = true", "runs is True"),
        (LAZY + "format = 2", "format is 2"),
        (LAZY + 'runs = "$rnus"\n[parameters]\nruns = 1', "did you mean 'runs'"),
        (LAZY + 'runs = "$few"\n[parameters]\nfew = -1', "the parameter few is -1"),
        (LAZY + 'targets = ["stm32f4discovery"]', "under [ports]"),
        (LAZY + 'targets = ["m4"]\nports.m4 = "unused"', "leave the port out"),
        ('schemes = ["ed25519"]\ntargets = ["m4"]', "nothing to measure: ed25519 on m4"),
        ('[[experiments]]\nname = "lazy-falcon.leakge"', "did you mean 'lazy-falcon.leakage'"),
        ('[[experiments]]\nname = "lazy-falcon.leakage"\ngrid.key = [3]', "did you mean 'keys'"),
        ('[[experiments]]\nname = "lazy-falcon.leakage"', "sigmas is missing"),
        ("", "nothing to measure"),
        ("schemes = [", "is not TOML"),
        pytest.param("a = " + "[" * 5000 + "]" * 5000, "s.toml", id="deep"),
        pytest.param("#" * (1 << 20) + "\n", "is over 1 MiB", id="long"),
    ],
)
def test_a_bad_file_is_one_line_and_nothing_runs(tmp_path, capsys, text, complaint):
    (path := tmp_path / "s.toml").write_text(text)
    assert main(["sweep", str(path), "--out", str(tmp_path / "out")]) == 2
    out, err = capsys.readouterr()
    assert out == "" and complaint in err and err.count("\n") == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "table",
    [
        {
            "schemes": "lazy-falcon-512",
            "options": {"lazy-falcon-512": {"budget": range(1, 9999), "sigma": range(255)}},
        },
        {"schemes": "ed25519", "message_bytes": range(10**12)},
        {"experiments": [{"name": "x", "grid": dict.fromkeys("abcdef", range(1000))}]},
    ],
)
def test_a_huge_product_is_refused_without_expanding_it(table, monkeypatch):
    monkeypatch.setattr("pqoffline.sweeps.plan.product", lambda *_: pytest.fail("expanded"))
    with pytest.raises(pq.InvalidOption, match="100,000 points"):
        make_plan(table)


def test_the_manuals_examples(lab, monkeypatch):
    docs = Path(__file__).parents[2] / "docs"
    text = (docs / "sweeps.md").read_text(encoding="utf-8")
    guide = (docs / "extending.md").read_text(encoding="utf-8").partition("## An experiment")[2]
    product, leakage = map(tomllib.loads, re.findall("```toml\n(.*?)```", text, re.S))
    assert len(make_plan(product).units) == 6
    frame = lab.sweep(leakage)
    assert len(frame) == 18 and list(frame["keys"]) == list(frame.samples.map(len))
    (lab.folder / "my_package.py").write_text(re.findall("```python\n(.*?)```", guide, re.S)[0])
    (info := lab.folder / "my_package-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my-package\n")
    (info / "entry_points.txt").write_text("[pqoffline.experiments]\nsizes = my_package:sizes\n")
    monkeypatch.syspath_prepend(lab.folder)
    frame = lab.sweep({"experiments": [{"name": "sizes", "grid": {"keys": [1, 2]}}]})
    assert list(frame[frame.operation == "first_signature"].samples.map(len)) == [1, 2]
