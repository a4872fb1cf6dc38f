import json
import math
from dataclasses import replace
from pathlib import Path

import pytest

import pqoffline as pq
from pqoffline.cli import main
from pqoffline.energy.harvesting import Costs
from pqoffline.errors import DeviceError
from pqoffline.records.record import read_records
from pqoffline.studies import reproduction
from pqoffline.studies.precomputation import STUDY, node_figures
from pqoffline.studies.precomputation.sensor_day import CUT, OFF, SERVED, TORN, DayRun
from pqoffline.studies.precomputation.setting import GLP, OO, W8, Setting
from pqoffline.studies.registry import find_study
from pqoffline.studies.results import Results
from pqoffline.studies.study import MissingTool

RELEASED = Path(__file__).with_name("precomputation-52013fe.jsonl")
BOTH = ["lazy-falcon", "precomputation"]


@pytest.fixture(scope="module")
def reference(stored_run):
    return stored_run("precomputation")


def test_the_reference_judges_every_claim(reference):
    assert not reference.claims.verdict.isin(["not run", "not comparable"]).any()
    assert set(reference.claims.basis) == {"modelled"}
    assert "does not fit" in " ".join(reference.figures["storage"].get_supxlabel().split())


def test_what_an_unknown_constant_decides_says_so(reference):
    claims = {claim.id: claim for claim in reference.verdicts}
    for name, constant in {
        "latency": "the size of a coupon",
        "energy": "the radio",
        "yield-winternitz": "the number of coupons",
        "glp-latency": "the mode",
        "w8-energy": "the radio",
    }.items():
        assert claims[name].verdict == "depends on assumptions"
        assert constant in claims[name].reason.split(".")[0]
    assert claims["w4-latency"].verdict == "reproduced"


def test_an_interval_has_the_models_error_and_widens_with_fewer_samples(reference):
    full = STUDY.observe(reference.run)["latency"]
    low, high = full.bounds
    assert low < full.value / 1.094**2 and full.value * 1.094**2 < high
    few = [
        r.with_samples([min(r.samples), max(r.samples)]) if r.operation == "online" else r
        for r in reference.run.records
    ]
    quick = STUDY.observe(Results(few))["latency"]
    assert quick.bounds[0] < low and high < quick.bounds[1]


def test_the_ratios_follow_from_the_records(reference):
    def cycles(operation):
        wanted = {"w": 8, "spacing": 8, "operation": operation, "metric": "cycles"}
        return reference.run.one(target="m4", **wanted).mean

    ours = reference.claims.set_index("id").ours
    whole, online = cycles("keygen") + cycles("sign"), cycles("online")
    assert ours["latency"] == pytest.approx(whole / online)
    each, radio = 238e-12 * 3.3, 1124 * 2e-6
    zeroing = (34_880 + 2 * 32) / 8 * 81.7e-6 * 3.5e-3 * 3.3  # the slot, and two entries of the log
    before, after = whole * each + radio, online * each + radio + zeroing
    assert ours["energy"] == pytest.approx(before / after, 1e-3)
    assert ours["yield-winternitz"] == (24 + (0.448 - 24 * after) // before) / (0.448 // before)


def test_the_stated_radio_gives_the_published_ratio():
    reference = pq.reproduce("precomputation", results=RELEASED)
    reason = reference.claims.set_index("id").reason["energy"]
    number, unit = reason.split("sending a byte costs ")[1].split()[:2]
    radio = float(number) * {"nJ.": 1e-9, "µJ.": 1e-6}[unit]
    setting = Setting(reference.run)
    node = replace(setting.node, radio_joules_per_byte=radio)
    assert setting.find(W8).energy_gain(node) == pytest.approx(11.8, 0.01)


def test_the_baselines_of_the_lattices_are_not_inflated(reference):
    setting = Setting(reference.run)
    glp, ml_dsa = (setting.find(name).costs for name in (GLP, "ml-dsa-44"))
    whole = reference.run.one(target="m4", scheme=GLP, operation="sign", metric="cycles")
    assert glp.monolithic.seconds * 24e6 == pytest.approx(whole.mean)
    quickest = min(reference.run.one(target="m4", scheme="ml-dsa-44", operation="sign").samples)
    one_attempt = ml_dsa.once + ml_dsa.attempt(partitioned=False)
    assert one_attempt.seconds * 24e6 == pytest.approx(quickest, 0.03)


def test_every_signer_has_counted_flash_on_both_cores(reference):
    for core in ("m0plus", "m4"):
        setting = Setting(reference.run, core)
        assert setting.find(OO) and all(each.costs.offline_flash for each in setting.signers)
    assert Costs.from_records(reference.run.records, GLP) == Costs.from_records(
        reference.run.records, GLP, target="m4"
    )


def test_the_stored_day_has_cuts_and_accounts_for_its_harvest(reference):
    run = DayRun.of(reference.run)
    first_cut = next(i for i, fate in enumerate(run.fates) if fate in (CUT, TORN))
    assert SERVED in run.fates[first_cut:] and max(run.coupons) == 24
    gained = (run.charge[-1] - run.charge[0]) * 0.448
    assert sum(run.joules.values()) + gained == pytest.approx(100e-6 * 86_400 / math.pi, 1e-3)
    note = " ".join(reference.figures["sensor-day"].get_supxlabel().split())
    served = run.fates.count(SERVED)
    assert f"serves {served} requests, and the simulator predicts {run.predicted.served}" in note


def test_a_run_without_counts_keeps_its_own_price_of_storage():
    setting = Setting(pq.reproduce("precomputation", results=RELEASED).run)
    costs = setting.find(W8).costs
    storage = costs.request_joules(setting.node, True) - costs.online.joules - 1124 * 2e-6
    assert storage == pytest.approx(34_820 * 20e-9, 1e-3)


def test_a_day_that_a_key_cannot_last_is_refused():
    with pytest.raises(pq.InvalidOption, match="has a budget of 1, and the day has 96"):
        pq.reproduce("precomputation", parameters={"day_scheme": W8})


def test_a_small_run_leaves_out_what_does_not_fit():
    chains = ["winternitz:w=4,spacing=4", "winternitz:w=8,spacing=1"]
    small = {
        "chains": chains,
        "lattices": [GLP],
        "chain_runs": 1,
        "lattice_runs": 2,
        "farads": 0.05,
        "storage_joules_per_byte": 20e-9,
        "other_cores": [],
        "certified": [],
        "day_scheme": GLP,
        "day_requests": 6,
        "day_charge": 0.004,  # less than the radio takes
        "stored_signatures": 2,
    }
    study = pq.reproduce("precomputation", parameters=small)
    setting = Setting(study.run)
    assert [each.token_bytes for each in setting.too_large] == [pq.scheme(chains[1]).token_bytes]
    assert setting.find(chains[0]).latency_gain > 5 and setting.node.farads == 0.05
    assert list(study.claims[study.claims.verdict != "not run"].id) == ["yield-glp"]
    assert set(STUDY.drawings) - set(study.figures) == {"day", "cores"}
    assert setting.node.write_joules_per_byte == setting.node.read_joules_per_byte == 20e-9
    assert all(each.costs.online_flash for each in setting.signers)
    assert DayRun.of(study.run).fates == [CUT, OFF, SERVED, SERVED, SERVED, SERVED]
    assert {r.scheme for r in study.run.select(operation="online")} == {"winternitz"}
    assert len(study.run.select(scheme=GLP, operation="online_within_store")) == 2


def test_a_run_of_release_52013fe_opens_whole_with_its_operations_apart():
    path = RELEASED
    written = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    study = pq.reproduce("precomputation", results=path)
    renamed = set()
    for before, record in zip(written, study.run.records, strict=True):
        after = json.loads(record.to_json())
        assert after | {"operation": before["operation"]} == before
        if after != before:
            renamed.add((record.scheme, before["operation"], record.operation))
    assert renamed == {(x, "online", "online_within_store") for x in (GLP, "glp-2", "ml-dsa-44")}
    assert "not run" not in set(study.claims.verdict)
    # These count every signature, so they stay as they are and are not compared with those.
    whole = find_study("side-by-side").reference
    assert any((r.scheme, r.operation) == ("glp-2", "online") for r in read_records(whole))
    matched = pq.compare(path, whole).dropna(subset="ratio")
    assert set(matched.query("scheme == 'glp-2'").operation) == {"offline", "sign"}


def test_without_the_extra_the_claims_name_the_cure(monkeypatch, tmp_path):
    monkeypatch.setattr("pqoffline.targets.device.find_spec", lambda name: None)
    assert main(["reproduce", "precomputation", "--out", str(tmp_path)]) == 0
    assert main(["reproduce", "--from", str(tmp_path), "--out", str(tmp_path)]) == 0
    claims = json.loads((tmp_path / "claims.json").read_text())
    assert {claim["verdict"] for claim in claims} == {"not run"}
    assert all("pqoffline[device]" in claim["reason"] for claim in claims)


def stand_in(monkeypatch, reference, error):
    """The first study ends in `error`, and the second gives its stored records."""

    def fail(*_):
        raise error

    def found(name):
        study = find_study(name)
        _, *others = study.drawings
        skipped = {x: replace(study.drawings[x], possible=lambda _: False) for x in others}
        study = replace(study, drawings={**study.drawings, **skipped})
        return replace(study, for_target=fail) if name == BOTH[0] else study

    monkeypatch.setattr(reproduction, "find_study", found)
    monkeypatch.setattr(reproduction, "run_whole", lambda *_: reference.run.records)


@pytest.mark.parametrize(
    ("error", "status"),
    [(DeviceError("<gone>"), 3), (KeyError("<gone>"), 3), (MissingTool("<gone>"), 0)],
)
@pytest.mark.usefixtures("no_painting")
def test_one_study_does_not_stop_another(monkeypatch, reference, tmp_path, capsys, error, status):
    stand_in(monkeypatch, reference, error)
    assert main(["reproduce", *BOTH, "--out", str(tmp_path)]) == status
    assert ("<gone>" in capsys.readouterr().err) == bool(status)
    for claim in json.loads((tmp_path / "claims.json").read_text()):
        skipped = claim["study"] == "lazy-falcon"
        assert (claim["verdict"] == "not run") == ("<gone>" in claim["reason"]) == skipped
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert page.count("<article") == 2 and page.count("<img") == 1 and "<gone>" not in page
    assert main(["reproduce", "--from", str(tmp_path), "--out", str(tmp_path / "again")]) == 0


@pytest.mark.usefixtures("no_painting")
def test_several_studies_from_python(monkeypatch, reference):
    stand_in(monkeypatch, reference, DeviceError("gone"))
    done = pq.reproduce(BOTH)
    assert list(done) == BOTH == list(done.claims.study.unique())
    assert list(done.failures) == ["lazy-falcon"] and len(done.results) == len(reference.results)
    assert list(done.figures) == ["precomputation-latency-energy"]
    with pytest.raises(DeviceError):
        pq.reproduce("lazy-falcon")
    with pytest.raises(pq.InvalidOption, match="parameters by study"):
        pq.reproduce(BOTH, parameters={"farads": 1})


def test_dropped_requests_are_marked_clear_of_the_charge(reference):
    monolithic, first, partitioned, second = node_figures.day(reference.run).axes[1].lines
    lowest = min(*monolithic.get_ydata(), *partitioned.get_ydata())
    assert max(*first.get_ydata(), *second.get_ydata()) < lowest < 0
