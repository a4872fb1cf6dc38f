import re

import pytest

from pqoffline.studies.lazy_falcon import STUDY
from pqoffline.studies.page import render_page
from pqoffline.studies.results import Results
from pqoffline.studies.study import Reproduction


@pytest.fixture(scope="module")
def reference(stored_run):
    return stored_run("lazy-falcon")


def altered(reference, change):
    """The reference run, with the samples that `change` returns for a record."""
    records = [r.with_samples(change(r) or r.samples) for r in reference.run.records]
    return Reproduction(STUDY, Results(records))


def test_the_reference_is_a_full_run_with_a_verdict_for_every_claim(reference):
    assert not reference.run.quick
    assert len({claim.id for claim in reference.verdicts}) == 18
    for claim in reference.verdicts:
        assert (claim.ours is None) == (claim.verdict in ("not comparable", "not run"))
        assert claim.reason
        assert claim.verdict != "not comparable" or claim.reason.startswith("Missing: ")


def test_ratios_have_one_scope_on_both_sides(reference):
    times = {
        ("falcon-512", "sign_inner_unprepared", "native"): 70,
        ("falcon-512", "sign_inner_unprepared", "emulated"): 990,
        ("falcon-512", "verify_inner", "native"): 10,
        ("lazy-falcon-512", "online_inner", "native"): 15,
        ("lazy-falcon-512", "online_inner", "emulated"): 95,
        ("lazy-falcon-512", "verify_inner", "integer"): 5,
        ("ed25519", "sign", 64): 30,
        ("ed25519", "verify", 64): 90,
        ("ml-dsa-44-cryptography", "sign", 64): 100,
        ("ml-dsa-44-cryptography", "verify", 64): 40,
        ("ml-dsa-44", "sign_unprepared", 64): 45,
        ("ml-dsa-44", "verify_unprepared", 64): 15,
        ("falcon-512", "sign", "native"): 80,
        ("lazy-falcon-512", "online", "native"): 25,
        ("lazy-falcon-512", "online", "emulated"): 135,
        ("lazy-falcon-512", "verify", "integer"): 15,
        ("lazy-falcon-512", "verify_unprepared", "integer"): 15,
        ("oo-falcon-512", "verify", "integer"): 100,
        ("ed25519", "sign", 32): 26,
        ("ed25519", "verify", 32): 54,
        ("ml-dsa-44", "sign", 32): 150,
        ("ml-dsa-44", "verify", 32): 60,
    }

    def change(record):
        detail = record.options.get("arithmetic") or record.parameters.get("message_bytes")
        if record.metric == "time_ns":
            return [times.get((record.scheme, record.operation, detail), 1)] * len(record.samples)

    verdicts = altered(reference, change).verdicts
    found = {claim.id: (claim.ours, claim.verdict) for claim in verdicts}
    reason = next(claim.reason for claim in verdicts if claim.id == "dilithium-native")
    assert (
        "ml-dsa-44-cryptography" in reason
        and "3.0\N{MULTIPLICATION SIGN} faster than our own" in reason
    )
    assert found["falcon-native"] == (4, "reproduced")
    assert found["falcon-emulated"] == (10, "exceeded")
    assert found["ed25519"] == (2, "reproduced")
    assert found["dilithium-emulated"] == (1.4, "inconclusive")
    assert found["dilithium-native"] == (5.25, "differs")
    assert found["online-ed25519-xeon"] == (1.04, "differs")
    assert found["two-verifications"] == (0.8, "differs")


@pytest.mark.parametrize(
    ("emulated", "native", "verdict"),
    [(400, 110, "depends on assumptions"), (400, 300, "reproduced"), (150, 110, "differs")],
)
def test_the_keys_ffts_are_what_a_raw_basis_adds(reference, emulated, native, verdict):
    def judged(records):
        return Reproduction(STUDY, Results(records)).claims.set_index("id").loc["key-ffts"]

    def timed(record, time):
        return record.with_samples([time] * len(record.samples))

    raw, times = "online_inner_unprepared", {"emulated": emulated, "native": native}
    older = [
        timed(record, 100) if record.metric == "time_ns" else record
        for record in reference.run.records
        if record.operation != raw
    ]
    added = [
        timed(record, times[record.options["arithmetic"]]).model_copy(update={"operation": raw})
        for record in reference.run.select(operation="online_inner", metric="time_ns")
    ]
    assert judged(older).verdict == "not run"
    claim = judged(older + added)
    assert (claim.ours, claim.verdict) == (emulated / 100 - 1, verdict)


def test_the_m4_is_judged_on_its_own_fft_form_against_the_raw_basis(reference):
    def change(record):
        if (record.target, record.metric) == ("m4", "cycles"):
            return {
                ("online_inner", "emulated"): [14_900_000, 14_900_000, 15_200_000],
                ("sign_inner_unprepared", "emulated"): [60_000_000],
            }.get((record.operation, record.options.get("arithmetic")), [1])

    claims = altered(reference, change).claims.set_index("id")
    assert claims.loc[["cycles-m4", "online-m4"], ["ours", "basis", "verdict"]].values.tolist() == [
        [15_000_000, "modelled", "differs"],
        [4, "modelled", "reproduced"],
    ]


def test_one_long_signature_or_no_leakage_changes_the_verdict(reference):
    def change(record):
        if (record.scheme, record.operation) == ("oo-falcon-512", "signature"):
            return [*record.samples, 2420]
        if record.operation == "leakage":
            noise = 0.06 if record.scheme == "falcon-512" else -0.06
            return [0.001 * (noise < 0) + noise * (-1) ** i for i in range(6)]

    before = reference.claims.set_index("id").verdict
    after = altered(reference, change).claims.set_index("id").verdict
    assert before.compare(after).to_dict("index") == {
        "oo-size": {"self": "reproduced", "other": "inconclusive"},
        "leakage": {"self": "reproduced", "other": "differs"},
    }


def test_the_summary_is_short_and_has_the_size_of_its_claim(reference):
    assert len(re.findall(r"\.(?: |$)", reference.summary)) <= 4
    size = reference.claims.set_index("id").ours["oo-size"]
    assert f"{size:,.0f} bytes" in reference.summary


@pytest.mark.parametrize(("online", "words"), [(25, "4.0. faster"), (300, "3.0. slower")])
def test_the_headline_says_what_was_measured(reference, online, words):
    def change(record):
        if record.metric == "time_ns":
            return [online if record.operation == "online" else 100] * len(record.samples)

    study = altered(reference, change)
    title = STUDY.drawings["headline"].draw(study.run).get_suptitle()
    assert re.search(f"{words} than PyNaCl's Ed25519", title)
    assert re.search(f"{words} than PyNaCl's Ed25519", study.summary)


def test_stored_text_stays_text(reference):
    text = "<script>alert(1)</script> $\\oops{$"
    records = [record.with_provenance({"cpu": text}) for record in reference.run.records]
    study = Reproduction(STUDY, Results(records))
    assert study.figures["headline"]._repr_png_().startswith(b"\x89PNG")
    page = render_page([study], {(STUDY.name, name): b"" for name in STUDY.drawings})
    assert "<script" not in page and "&lt;script&gt;alert(1)" in page
