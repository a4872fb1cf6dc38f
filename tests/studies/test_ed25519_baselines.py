"""Ed25519 in the lazy-falcon study: from coupons on the host, and quoted on the Cortex-M4."""

import pytest
from matplotlib.text import Text

from pqoffline.studies.lazy_falcon import STUDY, measurements
from pqoffline.studies.lazy_falcon.observations import summarise
from pqoffline.studies.results import Results
from pqoffline.sweeps import Parameters

CYCLES = ["cortex-m-paper-scope", "cortex-m-bytes-to-bytes"]


@pytest.fixture(scope="module")
def older(stored_run):
    """A run from before either baseline."""
    return [
        record
        for record in stored_run("lazy-falcon").run.records
        if record.scheme != "ed25519-coupons"
        and (record.scheme, record.basis) != ("ed25519", "quoted")
    ]


def words_of(name, records):
    figure = STUDY.drawings[name].draw(Results(records))
    return " ".join(word for text in figure.findobj(Text) for word in text.get_text().split())


@pytest.mark.parametrize(
    ("theirs", "signing", "both"),
    [(25, "4.0× slower", "1.6× slower"), (300, "3.0× faster", "2.0× faster")],  # noqa: RUF001
)
def test_the_headline_and_summary_say_how_coupons_compare(older, theirs, signing, both):
    records = [
        r.with_samples([100] * len(r.samples)) if r.metric == "time_ns" else r for r in older
    ]
    for record in Results(records).some(scheme="ml-dsa-44", metric="time_ns"):
        copy = record.model_copy(update={"scheme": "ed25519-coupons", "options": {}})
        is_online = record.operation == "online"
        records.append(copy.with_samples([theirs] * len(copy.samples)) if is_online else copy)
    drawn, summary = words_of("headline", records), summarise(Results(records))
    assert f"and {signing} than an Ed25519 that precomputes too" in drawn
    assert "not RFC 8032" in drawn
    assert f"and {signing} than ed25519-coupons, which precomputes too" in summary
    assert f"and {both} than ed25519-coupons" in STUDY.html(Results(records))


def test_both_sides_verify_from_an_encoded_key_where_a_run_timed_that(older):
    def is_ours(record, operation):
        is_lazy = record.scheme in ("lazy-falcon-512", "oo-falcon-512")
        return is_lazy and (record.operation, record.metric) == (operation, "time_ns")

    prepared = [
        r.with_samples([100] * len(r.samples)) if r.metric == "time_ns" else r
        for r in older
        if not is_ours(r, "verify_unprepared")
    ]
    encoded = [
        r.with_samples([300] * len(r.samples), operation="verify_unprepared")
        for r in prepared
        if is_ours(r, "verify")
    ]
    unlike, alike = (STUDY.observe(Results(x))["ed25519"] for x in (prepared, prepared + encoded))
    assert (unlike.value, alike.value) == (1, 0.5) and "favours ours" in unlike.remark
    assert "does too, it is 2.0\N{MULTIPLICATION SIGN} slower" in STUDY.html(
        Results(prepared + encoded)
    )


def published():
    return [record for record in measurements.quoted(Parameters()) if record.scheme == "ed25519"]


@pytest.mark.parametrize("name", CYCLES)
def test_published_cycles_are_drawn_with_their_source(older, name):
    drawn = words_of(name, [*older, *published()])
    assert all(text in drawn for text in ("240 k", "720 k", "Ed25519: sign", "Owens et al."))


def test_the_page_gives_the_published_cycles(older):
    assert "Ed25519 signs there in 240 k cycles (quoted)" in STUDY.html(
        Results(older + published())
    )


def test_they_are_not_drawn_beside_other_cores_alone(older):
    records = [record for record in older if record.target != "m4"]
    assert "Ed25519" not in words_of(CYCLES[0], [*records, *published()])


def test_older_runs_are_drawn_without_either(older):
    assert "RFC 8032" not in words_of("headline", older) + summarise(Results(older))
    assert "Ed25519" not in words_of(CYCLES[1], older)
