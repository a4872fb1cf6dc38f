import pytest
from matplotlib.text import Text

import pqoffline as pq
from pqoffline.errors import MissingTool
from pqoffline.records.record import to_jsonl
from pqoffline.studies.batch import STUDY, observations, readings, uncertainty
from pqoffline.studies.data import read_toml
from pqoffline.studies.results import Results
from pqoffline.tls import provider

EMULATED = "falcon-512:arithmetic=emulated"
TINY = {
    "bases": ["falcon-512"],
    "batch_sizes": [1, 32],
    "rounds": 1,
    "tls_seconds": 0.2,
    "tls_rounds": 1,
    "loads": [],
    "hsm_batch_sizes": [4],
    "hsm_seconds": 0.1,
}


@pytest.fixture(scope="module")
def reference(stored_run):
    return stored_run("batch")


def rejudged(reference, value, rounds=1, **wanted):
    """The claims, had these records' samples all been `value(record)`."""
    chosen = {record.identity for record in reference.run.select(**wanted)}
    assert chosen
    records = [
        r.with_samples([value(r)] * rounds) if r.identity in chosen else r
        for r in reference.run.records
    ]
    results = Results(records)
    claims = STUDY.read_claims().judge(STUDY.observe(results))
    return results, {claim.id: claim for claim in claims}


def test_the_reference_judges_every_claim_and_draws_every_figure(reference):
    claims = reference.claims.set_index("id")
    assert not claims.verdict.isin(["not run", "not comparable"]).any()
    assert list(claims[claims.basis == "modelled"].index) == ["hsm"]
    assert all(figure.to_bytes("png", dpi=30) for figure in reference.figures.values())


def test_a_quick_run_has_the_scheme_of_every_claim():
    assert set(observations.gain_claims()) <= set(
        read_toml("batch", "sweep.toml")["quick"]["bases"]
    )


def test_the_sizes_are_the_published_ones(reference):
    """The 32-byte and IETF figures are those of the two drafts for TLS."""
    added = {form: readings.added_bytes(reference.run, form)[32] for form in readings.FORMS}
    assert list(added.values()) == [116, 228, 200]
    assert readings.compact_bytes(reference.run, "tweakable")[16] == 82 + (666 + 18) / 16
    verdicts = reference.claims.set_index("id").verdict
    assert list(verdicts[["added-bytes", "added-bytes-256"]]) == ["reproduced", "differs"]


def test_a_records_format_does_not_hide_its_batchs(reference):
    sizes = reference.results.query("operation == 'own_part' and batch_size == 32")
    assert list(sizes.format_option) == ["tweakable", "ietf", "tweakable"]
    assert set(sizes.format) == {1}


@pytest.mark.parametrize(
    ("gain", "rounds", "verdict"),
    [
        (2.2, 6, "differs"),
        (2.6, 6, "inconclusive"),
        (3.2, 6, "reproduced"),
        (5, 6, "exceeded"),
        (2.2, 1, "inconclusive"),
        (3.2, 1, "inconclusive"),
    ],
)
def test_throughput_is_the_eager_servers_per_cpu_second(reference, gain, rounds, verdict):
    rates = {"plain": 500, "batch": 5000, "eager": 500 * gain}
    wanted = {"base": EMULATED, "metric": "handshakes_per_cpu_second"}
    _, claims = rejudged(reference, lambda r: rates[r.parameters["mode"]], rounds, **wanted)
    claim = claims["throughput-falcon-512-emulated"]
    assert (claim.ours, claim.verdict) == (pytest.approx(gain), verdict)
    assert "By the clock" in claim.reason


def test_a_small_gain_does_not_reproduce_a_large_one(reference):
    wanted = {"base": "falcon-512", "metric": "handshakes_per_cpu_second"}
    _, claims = rejudged(
        reference, lambda r: 1.13 if r.parameters["mode"] == "eager" else 1, 6, **wanted
    )
    assert claims["throughput-falcon-512"].verdict == "differs"


@pytest.mark.parametrize(
    ("plain", "eager", "rounds", "verdict"),
    [
        (1, 1.4, 6, "reproduced"),
        (1, 1.6, 6, "differs"),
        (8, 9.9, 6, "reproduced"),
        (8, 10.1, 6, "differs"),
        (8, 8, 1, "inconclusive"),
        (8, 12, 1, "inconclusive"),
        (8, 30, 1, "differs"),
    ],
)
def test_latency_may_rise_by_a_quarter_or_half_a_millisecond(
    reference, plain, eager, rounds, verdict
):
    batching, _ = rejudged(reference, lambda _: 4, metric="batch_size", load=readings.JUDGED_LOAD)
    records = [r for r in batching.records if r.metric != readings.MEDIAN_LATENCY]
    for record in reference.run.select(metric="latency_ns", load=readings.JUDGED_LOAD):
        slow = (record.parameters["base"], record.parameters["mode"]) == (EMULATED, "eager")
        medians = [1e6 * (eager if slow else plain)] * rounds
        records.append(record.with_samples(medians, metric=readings.MEDIAN_LATENCY))
    claims = STUDY.read_claims().judge(STUDY.observe(Results(records)))
    assert {claim.id: claim.verdict for claim in claims}["latency"] == verdict


def test_a_server_that_made_no_batches_does_not_reproduce_their_latency(reference):
    level, _ = rejudged(reference, lambda _: 1e6, 6, metric=readings.MEDIAN_LATENCY)
    for size, verdict in ((1, "depends on assumptions"), (4, "reproduced")):
        records = [r.with_samples([size]) if r.metric == "batch_size" else r for r in level.records]
        claims = STUDY.read_claims().judge(STUDY.observe(Results(records)))
        assert {claim.id: claim.verdict for claim in claims}["latency"] == verdict


def test_a_gain_is_the_one_in_its_figure(reference):
    drawn = [text.get_text() for text in reference.figures["handshakes"].findobj(Text)]
    ours = reference.claims.set_index("id").ours
    for base, claim in observations.gain_claims().items():
        rate = readings.servers(reference.run)[base].eager.peak(readings.CAPACITY)
        gain = f"{ours[claim['id']]:.1f}\N{MULTIPLICATION SIGN}"
        assert [text for text in drawn if f"{rate:,.0f}" in text and gain in text]


def test_a_full_run_needs_none_of_the_allowances(reference, monkeypatch):
    monkeypatch.setattr(uncertainty, "BUSY_DRIFT", 0.99)
    for name in ("GROWTH_SCATTER", "LATENCY_SCATTER"):
        monkeypatch.setattr(observations, name, 99)
    assert STUDY.read_claims().judge(STUDY.observe(reference.run)) == reference.verdicts


def test_a_run_without_the_medians_of_its_rounds_is_still_judged(reference):
    records = [r for r in reference.run.records if r.metric != readings.MEDIAN_LATENCY]
    low, high = STUDY.observe(Results(records))["latency"].bounds
    assert low < high


def test_a_busy_machine_widens_a_gain_and_leaves_latency_unjudged(reference):
    records = [r.with_provenance({"cpu_share": 0.5}) for r in reference.run.records]
    idle, busy = STUDY.observe(reference.run), STUDY.observe(Results(records))
    assert "idle cores" in busy["latency"].reason
    assert busy["throughput-sphincs"].bounds[0] < 0.6 * idle["throughput-sphincs"].bounds[0]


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


def test_a_tiny_run_leaves_out_of_tls_only_the_base_that_it_lacks():
    try:
        provider.module_path(), provider.pyopenssl_version()
    except MissingTool as missing:
        pytest.skip(str(missing))
    study = pq.reproduce("batch", parameters=TINY | {"bases": ["falcon-512", "ed25519"]})
    claims = study.claims.set_index("id")
    assert list(claims.ours[["added-bytes", "old-clients", "same-certificate"]]) == [116, 1, 0]
    plain, batch, _ = readings.servers(study.run)["falcon-512"]
    assert plain.peak("batch_size") == 1 < batch.peak("batch_size")
    assert claims.ours["throughput-falcon-512"] > 0
    assert claims.verdict["latency"] == "not comparable"
    assert [text for text in study.caveats if "TLS has no ed25519" in text]
    assert not any(record.samples[0] for record in study.run.select(metric="failures"))
    assert set(STUDY.drawings) - set(study.drawings) == {"latency"}


def test_without_the_provider_only_the_tls_claims_name_the_cure(monkeypatch, tmp_path):
    def absent():
        raise MissingTool("install the headers")

    monkeypatch.setattr(provider, "library", absent)
    study = pq.reproduce("batch", parameters=TINY | {"hsm_batch_sizes": [32]})
    (tmp_path / "results.jsonl").write_text(to_jsonl(study.run.records))
    claims = pq.reproduce("batch", results=tmp_path).claims.set_index("id")
    cured = claims[claims.reason.str.contains("install the headers")]
    assert set(cured.verdict) == {"not run"}
    assert {"throughput-falcon-512", "throughput-ml-dsa", *observations.OTHER_TLS_CLAIMS} < {
        *cured.index
    }
    assert claims.ours[["added-bytes", "half-paths", "signing-cost", "hsm"]].notna().all()
    assert set(STUDY.drawings) - set(study.figures) == {"handshakes", "latency"}


@pytest.mark.parametrize("signer", ["software", "softhsm2"])
def test_a_stand_in_for_softhsm_comes_with_the_cure(reference, signer):
    results = Results([r.with_provenance({"signer": signer}) for r in reference.run.records])
    said = " ".join(STUDY.omissions(results))
    for advice in ("apt install softhsm2", "pip install 'pqoffline[hsm]'"):
        assert (advice in said) == (signer == "software")
