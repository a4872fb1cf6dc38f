import json

import pytest

import pqoffline as pq
from pqoffline.studies.batch import STUDY, observations, readings
from pqoffline.studies.claims import judge
from pqoffline.studies.results import Results

EMULATED = "falcon-512:arithmetic=emulated"
TINY = {
    "bases": ["falcon-512"],
    "batch_sizes": [1, 32],
    "rounds": 1,
    "tls_seconds": 0.3,
    "hsm_batch_sizes": [4],
    "hsm_seconds": 0.1,
}


@pytest.fixture(scope="module")
def reference():
    return pq.reproduce("batch", results="reference")


def rejudged(reference, value, **wanted):
    """The claims, had these records' samples all been `value(record)`."""
    chosen = {record.identity for record in reference.run.select(**wanted)}
    assert chosen
    records = [
        r.model_copy(update={"samples": [value(r)], "median": value(r), "mean": value(r)})
        if r.identity in chosen
        else r
        for r in reference.run.records
    ]
    results = Results(records)
    return results, {claim.id: claim for claim in judge("batch", STUDY.observe(results))}


def test_the_reference_judges_every_claim_that_has_a_scheme_and_draws_every_figure(reference):
    claims = reference.claims.set_index("id")
    lacking = {
        claim["id"]
        for base, claim in observations.gain_claims().items()
        if base.partition(":")[0] not in pq.scheme_names()
    }
    assert set(claims[claims.verdict.isin(["not run", "not comparable"])].index) == lacking
    assert all("has no scheme sphincs-sha256-128f" in claims.reason[name] for name in lacking)
    assert list(claims[claims.basis == "modelled"].index) == ["hsm"]
    assert list(reference.figures) == list(STUDY.drawings)


def test_the_sizes_are_the_published_ones(reference):
    """The 32-byte and IETF figures are those of the two drafts for TLS."""
    added = {form: readings.added_bytes(reference.run, form)[32] for form in readings.FORMS}
    assert list(added.values()) == [116, 228, 200]
    assert readings.compact_bytes(reference.run, "tweakable")[16] == 82 + (666 + 18) / 16
    verdicts = reference.claims.set_index("id").verdict
    assert list(verdicts[["added-bytes", "added-bytes-256"]]) == ["reproduced", "differs"]


@pytest.mark.parametrize(
    ("gain", "verdict"), [(2, "differs"), (3.2, "reproduced"), (5, "exceeded")]
)
def test_throughput_is_judged_per_cpu_second(reference, gain, verdict):
    rates = {"plain": 500, "batch": 500 * gain}
    wanted = {"base": EMULATED, "metric": "handshakes_per_cpu_second"}
    _, claims = rejudged(reference, lambda r: rates[r.parameters["mode"]], **wanted)
    claim = claims["throughput-falcon-512-emulated"]
    assert (claim.ours, claim.verdict) == (pytest.approx(gain), verdict)


@pytest.mark.parametrize(
    ("plain", "batch", "verdict"),
    [(1, 1.4, "reproduced"), (1, 1.6, "differs"), (8, 9.9, "reproduced"), (8, 10.1, "differs")],
)
def test_latency_may_rise_by_a_quarter_or_half_a_millisecond(reference, plain, batch, verdict):
    def latency(record):
        slow = (record.parameters["base"], record.parameters["mode"]) == (EMULATED, "batch")
        return 1e6 * (batch if slow else plain)

    _, claims = rejudged(reference, latency, operation="tls_handshake", metric="latency_ns")
    assert claims["latency"].verdict == verdict


@pytest.mark.parametrize(("power", "verdict"), [(1, "reproduced"), (1.5, "differs")])
def test_growth_beyond_linear_is_noticed(reference, power, verdict):
    _, claims = rejudged(
        reference, lambda r: r.parameters["batch_size"] ** power, base=EMULATED, metric="heap_bytes"
    )
    assert claims["linear-memory"].verdict == verdict


def test_failed_handshakes_and_a_refused_client_are_reported(reference):
    results, _ = rejudged(reference, lambda _: 7, metric="failures", mode="control")
    assert "7 TLS handshakes failed" in STUDY.omissions(results)[0]
    _, claims = rejudged(reference, lambda _: 0, metric="connected")
    assert claims["old-clients"].verdict == "differs"


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"bases": ["lazy-falcon-512"]}, "without a budget"),
        ({"bases": ["falcon512"]}, "did you mean"),
        ({"batch_sizes": [65536]}, "65535"),
        ({"loads": [0]}, "greater than 0"),
    ],
)
def test_bad_parameters_are_refused(parameters, cause):
    with pytest.raises(pq.Error, match=cause):
        pq.reproduce("batch", parameters=parameters)
