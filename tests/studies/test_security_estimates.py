from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import pqoffline as pq
from pqoffline.analysis.reshaping import observe_key
from pqoffline.studies.lazy_falcon import STUDY, estimates
from pqoffline.studies.lazy_falcon.estimate_figures import DRAWINGS
from pqoffline.studies.lazy_falcon.estimate_findings import best, choices
from pqoffline.studies.results import Results, setting
from pqoffline.studies.study import Reproduction


@pytest.fixture(scope="module")
def without():
    """A run from before the experiment."""
    return Results.stored("lazy-falcon", Path(__file__).with_name("host-only.jsonl"))


@pytest.fixture(scope="module")
def results(without):
    return Results([*without.records, *estimates.security_estimates(estimates.Estimates(keys=4))])


def budget_claim(results):
    return next(claim for claim in Reproduction(STUDY, results).verdicts if claim.id == "budget")


def test_a_run_without_estimates_has_no_verdict_figure_or_table(without):
    study = Reproduction(STUDY, without)
    assert budget_claim(without).verdict == "not run"
    assert not DRAWINGS.keys() & study.drawings.keys() and "security-choices" not in study.tables


def test_a_run_with_them_has_all(results):
    study = Reproduction(STUDY, results)
    assert all(study.drawings[name].draw(results).axes for name in DRAWINGS)
    assert study.tables["security-choices"].rows["The authors' choice"][-3:] == ["99", "128", "99"]
    assert "bits for no more offline work (modelled). That is no recommendation" in STUDY.html(
        results
    )


def test_an_estimate_that_finds_no_limit_does_not_reproduce_one(results):
    claim = budget_claim(results)
    assert (claim.verdict, claim.ours) == ("not comparable", None)
    assert "forgery 99. Even with 64 and no blinding, recovery costs 107" in claim.reason


@pytest.mark.parametrize(("first_cheap", "verdict"), [(5, "differs"), (6, "reproduced")])
def test_the_budget_claim_follows_the_first_budget_that_costs_bits(
    results, monkeypatch, first_cheap, verdict
):
    def cost(degree, sigma=0, signatures=0, keys=1):
        return replace(real(degree), block=100 if signatures >= first_cheap else 458)

    real = estimates.key_recovery_cost
    monkeypatch.setattr(estimates, "key_recovery_cost", cost)
    *_, largest = estimates._against_hints(512)
    others = [record for record in results.records if record.identity != largest.identity]
    assert budget_claim(Results([*others, largest])).verdict == verdict


def test_the_best_choice_keeps_to_its_cost_and_counts_rejections(results):
    authors, candidates = choices(results)
    found = best(candidates, authors.offline_ns)
    assert found.offline_ns <= 1.01 * authors.offline_ns and found.bits > authors.bits + 10
    assert best(candidates, 0) is None
    same = [each for each in candidates if (each.sigma, each.budget) == (215, 4)]
    tight, *_, wide = sorted(same, key=lambda each: each.bound)
    assert tight.offline_ns > wide.offline_ns and tight.forgery_bits > wide.forgery_bits


def test_the_modelled_tokens_are_what_counting_rejections_gives():
    scheme = pq.scheme("lazy-falcon-512", sigma=74, budget=256)
    keys = [pq.scheme("falcon-512").generate().to_bytes() for _ in range(4)]
    norms = np.array([np.sum(observe_key(scheme, key, 256)[1] ** 2, axis=(1, 2)) for key in keys])
    for record in Results(list(estimates._fitted_bounds(512, 74, norms))).some(metric="tokens"):
        accepted = np.mean(norms <= setting(record, "squared_bound"), axis=1)
        assert record.samples[0] == pytest.approx(np.mean(1 / accepted), rel=0.06)
