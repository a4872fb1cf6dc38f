"""The verdict on what blinding does against power analysis."""

import io

import pytest
from pydantic import ValidationError

from pqoffline.studies.claims import NotRun
from pqoffline.studies.lazy_falcon import STUDY
from pqoffline.studies.lazy_falcon import side_channel as experiment
from pqoffline.studies.lazy_falcon.side_channel import SideChannel, needs, side_channel
from pqoffline.studies.results import Results
from pqoffline.sweeps.plan import make_plan

SMALL = {"target": "m4", "keys": 1, "slots": 4, "traces": 96, "noises": [0, 1, 100]}


@pytest.fixture(scope="module")
def results():
    return Results(list(side_channel(SideChannel(**SMALL))))


def claim(results):
    everything = STUDY.read_claims().judge(NotRun(""))
    others = {each.id: NotRun("") for each in everything if each.id != "side-channel"}
    claims = STUDY.read_claims().judge(others | experiment.observe_side_channel(results))
    return next(each for each in claims if each.id == "side-channel")


def changed(results, trial, traces, metric):
    """The trial gets every secret at this count of traces, or else none at any."""

    def change(record):
        found = metric == experiment.FOUND
        curve = {n: float(found and int(n) >= traces) for n in record.provenance["success"]}
        return record.with_samples([traces], metric=metric).with_provenance({"success": curve})

    chosen = results.some(**trial._asdict())
    return Results([change(r) if r in chosen else r for r in results.records])


def test_the_controls_succeed_and_chance_does_not(results):
    for trial in (experiment.PLAIN_PRODUCT, experiment.TOKEN_KNOWN):
        found = needs(results, trial)
        assert found[0].is_found and found[0].traces <= 4
        assert str(found[100]) == "more than 24"
    for trial in (experiment.BLINDED_PRODUCT, *experiment.SHUFFLED):
        assert set(needs(results, trial).values()) == {(96, False)}
    assert needs(results, experiment.KEY_WEIGHTS)[0] == (1, True)
    assert {record.basis for record in results.records} == {"modelled"}


def test_a_gain_that_was_not_reached_is_a_lower_bound(results):
    judged = claim(results)
    assert (judged.verdict, judged.basis) == ("reproduced", "modelled")
    assert judged.ours == 96 / needs(results, experiment.PLAIN_PRODUCT)[1].traces
    assert "lower bound" in judged.reason
    figure = STUDY.drawings["side-channel"].draw(results)
    assert "Blinded: products (not found)" in figure.axes[0].get_legend_handles_labels()[1]
    figure.savefig(io.BytesIO())


@pytest.mark.parametrize(
    ("trial", "traces", "metric", "verdict"),
    [
        (experiment.BLINDED_PRODUCT, 4, experiment.FOUND, "differs"),
        (experiment.BLINDED_FRACTIONS, 4, experiment.FOUND, "differs"),
        (experiment.SHUFFLED[0], 50, experiment.FOUND, "not comparable"),
        (experiment.TOKEN_KNOWN, 24, experiment.NOT_FOUND, "not comparable"),
    ],
)
def test_the_claim_can_fail(results, trial, traces, metric, verdict):
    assert claim(changed(results, trial, traces, metric)).verdict == verdict


@pytest.mark.parametrize(
    ("last", "interval", "verdict"), [(0.75, (6, 24), "reproduced"), (0.7, (0, 24), "inconclusive")]
)
def test_the_interval_is_that_of_the_median_secret(results, last, interval, verdict):
    """Of 20 secrets, the sign test's interval runs from the 6th found to the 15th."""
    shares = {"2": 0.25, "4": 0.3, "8": 0.5, "16": last}
    plain = results.some(**experiment.PLAIN_PRODUCT._asdict())
    records = [
        r.with_samples([8]).with_provenance({"secrets": 20, "success": shares}) if r in plain else r
        for r in changed(results, experiment.PLAIN_FRACTIONS, 24, experiment.NOT_FOUND).records
    ]
    judged = claim(Results(records))
    assert (judged.ours, judged.interval, judged.verdict) == (96 / 8, interval, verdict)


@pytest.mark.parametrize(("cores", "traced"), [(["m3", "m4"], ["m4"]), (["m3"], []), ([], [])])
def test_only_the_emulated_m4_is_traced(cores, traced):
    units = make_plan(STUDY.folder / "sweep.toml", True, {"cores": cores}).units
    runs = [unit for unit in units if getattr(unit, "name", "") == "lazy-falcon.side-channel"]
    assert [run.varied["target"] for run in runs] == traced


def test_results_without_traces_leave_the_claim_not_run():
    judged = claim(Results([]))
    assert judged.verdict == "not run" and "core m4" in judged.reason
    assert not STUDY.drawings["side-channel"].possible(Results([]))


@pytest.mark.parametrize("bad", [{"slots": 513}, {"traces": 3}, {"noises": []}, {"noises": [-1]}])
def test_bad_parameters_are_refused(bad):
    with pytest.raises(ValidationError, match=next(iter(bad))):
        SideChannel(**SMALL | bad)
