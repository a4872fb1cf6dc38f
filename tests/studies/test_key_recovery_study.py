import numpy as np
import pytest
from scipy.stats import binomtest

from pqoffline.studies.claims import NotRun
from pqoffline.studies.lazy_falcon import STUDY
from pqoffline.studies.lazy_falcon.recovery import Recovery, key_recovery
from pqoffline.studies.lazy_falcon.recovery_figure import DRAWING, success_interval
from pqoffline.studies.lazy_falcon.recovery_observations import recovery_words, signatures_to_leak
from pqoffline.studies.results import Results


@pytest.fixture(scope="module")
def run():
    parameters = Recovery(sigmas={0}, int8=False, keys=1, signatures=46341, control_signatures=1024)
    return Results(list(key_recovery(parameters)))


@pytest.fixture(scope="module")
def leakage():
    return Results.stored(STUDY.name, STUDY.reference).select(operation="leakage")


def test_a_fresh_key_is_recovered_and_then_signs_no_more(run):
    lazy = run.select(scheme="lazy-falcon-512", metric="recovered")
    assert [record.samples for record in lazy] == [[0]] * (len(lazy) - 1) + [[1]]
    assert {record.provenance["security"] for record in lazy} == {"broken"}
    words = recovery_words(run)
    assert "sigma = 0, 1 of 1 by" in words and "Falcon (control), 0 of 1 by 1,024" in words


def test_the_figure_is_drawn_only_from_a_run_with_the_experiment(run, leakage):
    assert DRAWING.possible(run) and not DRAWING.possible(Results(leakage))
    assert "not run" in signatures_to_leak(Results(leakage)).remark
    labels = DRAWING.draw(run).axes[0].get_legend_handles_labels()[1]
    assert labels == ["sigma = 0", "Falcon (control)"]


@pytest.mark.parametrize("won", [0, 2, 5])
def test_the_interval_is_clopper_and_pearsons(run, won):
    record = run.records[0].with_samples([1] * won + [0] * (5 - won))
    assert success_interval(record) == pytest.approx(tuple(binomtest(won, 5).proportion_ci()))


def verdict(records):
    claims = STUDY.read_claims().judge(NotRun(""))
    found = dict.fromkeys((claim.id for claim in claims), NotRun(""))
    found["leakage"] = signatures_to_leak(Results(records))
    return next(c for c in STUDY.read_claims().judge(found) if c.id == "leakage")


def test_the_law_behind_the_leakage_claim_fits_every_measured_count(leakage):
    half = verdict(leakage).ours
    for record in Results(leakage).select(sigma=215):
        count = record.parameters["signatures"]
        assert np.mean(record.samples) == pytest.approx((count / (count + half)) ** 0.5, abs=0.04)


def test_the_leakage_verdict_is_the_same_on_any_six_keys(leakage):
    for start in range(0, 48, 6):
        few = [record.with_samples(record.samples[start : start + 6]) for record in leakage]
        assert verdict(few).verdict == "reproduced"


def test_a_scheme_that_leaks_250_times_more_slowly_differs(leakage):
    """Its 1,000 signatures say what 4 of Lazy Falcon's do, far more than Falcon's."""
    slower = [
        record.with_samples(
            record.samples, parameters={"signatures": 250 * record.parameters["signatures"]}
        )
        for record in leakage
        if record.parameters["signatures"] >= 4
    ]
    claim = verdict(slower)
    assert (claim.verdict, claim.ours) == ("differs", pytest.approx(250 * verdict(leakage).ours))
