"""Our value for each claim, and the run's findings in words."""

from dataclasses import replace
from html import escape
from statistics import fmean

from pqoffline.records.ratios import Estimate, median_time, round_costs
from pqoffline.records.units import TIMES
from pqoffline.schemes.registry import scheme
from pqoffline.studies.claims import Finding, Observation
from pqoffline.studies.lazy_falcon.contenders import (
    BYTES,
    FALCON,
    LAZY,
    LIBRARY_ML_DSA,
    ML_DSA,
    OO,
    PAPER,
    PREPARED_FALCON,
    Contender,
    Rounds,
    ed25519_coupons,
    offline_record,
)
from pqoffline.studies.lazy_falcon.device_observations import observe_devices, summarise_devices
from pqoffline.studies.lazy_falcon.estimate_findings import observe_budget, summarise_estimates
from pqoffline.studies.lazy_falcon.recovery_observations import signatures_to_leak
from pqoffline.studies.lazy_falcon.side_channel import observe_side_channel
from pqoffline.studies.results import Results
from pqoffline.studies.verdicts import HOST_ERROR, Assumption, number_text

_PAPERS_SCOPE = "In the paper's scope, where only the baseline hashes and encodes,"


def observe(results: Results) -> dict[str, Finding]:
    return {
        "falcon-emulated": _against_falcon(results, "emulated", _in_integers(results)),
        "falcon-native": _against_falcon(results, "native", _online_alone(results)),
        "ed25519": _against_ed25519(results),
        "dilithium-emulated": _against_dilithium(results, "lazy-emulated"),
        "dilithium-native": _against_dilithium(results, "lazy-native"),
        "falcon-size": _size_ratio(results),
        "oo-size": _signature_size(results),
        "leakage": signatures_to_leak(results),
        "budget": observe_budget(results),
        "two-verifications": _timed(
            BYTES["falcon-native"].sign(results) / BYTES["oo"].verify(results)
        ),
        **_key_ffts(results),
        "online-ed25519-xeon": _online_against_ed25519(results),
        **observe_devices(results),
        **observe_side_channel(results),
    }


def summarise(results: Results) -> str:
    ours, theirs = BYTES["oo"].sign(results), BYTES["ed25519"].sign(results)
    coupons = ed25519_coupons(results)
    rival = (
        f", and {speed_words(coupons.sign(results), ours)} than {coupons.scheme}, which "
        "precomputes too and so departs from RFC 8032"
        if coupons
        else ""
    )
    return (
        f"Once the message arrives, {OO} signs in {median_time(ours)} with our integer round-off. "
        f"That is {speed_words(theirs, ours)} than PyNaCl's Ed25519{rival}. "
        f"The price is {median_time(round_costs(offline_record(results, OO)))} of offline work a "
        f"message and a mean signature of {fmean(_sizes(results, OO)):,.0f} bytes (all measured). "
        f"It has {scheme(OO).security.bits} bits of security, against Falcon's "
        f"{scheme(FALCON).security.bits} (modelled)."
    )


def further_findings(results: Results) -> str:
    """Markup for the study's own section: what the summary has no room for."""
    paragraphs = [
        _with_verifying(results),
        summarise_estimates(results),
        summarise_devices(results),
    ]
    body = "".join(f"<p>{escape(text)}</p>" for text in paragraphs if text)
    return f"<h3>Beyond the claims</h3>{body}"


def _with_verifying(results: Results) -> str:
    """The figures prepare our public key, which no Ed25519 here can do."""
    rivals = {"PyNaCl's Ed25519": BYTES["ed25519"]}
    if coupons := ed25519_coupons(results):
        rivals[coupons.scheme] = coupons

    def against_rivals(ours: Contender) -> str:
        return " and ".join(
            f"{speed_words(theirs.total(results), ours.total(results))} than {name}"
            for name, theirs in rivals.items()
        )

    text = (
        f"With its public key prepared, as in the figures, {OO} signs and verifies "
        f"{against_rivals(BYTES['oo'])} (measured). Ed25519 decodes its key in every call."
    )
    if alike := _from_encoded_key(results, BYTES["oo"]):
        text += f" When ours does too, it is {against_rivals(alike)}."
    return text


def _from_encoded_key(results: Results, ours: Contender) -> Contender | None:
    """One that verifies as PyNaCl does. Older runs did not time that."""
    alike = replace(ours, verifying="verify_unprepared")
    timed = results.select(scheme=ours.scheme, operation=alike.verifying, metric="time_ns")
    return alike if timed else None


def speed_words(baseline: Rounds, contender: Rounds) -> str:
    """How the contender compares: a factor, and "faster" or "slower"."""
    speed = Estimate.of(baseline / contender).value
    factor = max(speed, 1 / speed)
    decimals = 2 if factor < 1.1 else 1 if factor < 10 else 0
    return f"{factor:,.{decimals}f}{TIMES} {'faster' if speed > 1 else 'slower'}"


def _timed(ratios: Rounds, remark: str = "") -> Observation:
    return Observation.of_rounds(ratios, remark, HOST_ERROR)


def _against_falcon(results: Results, arithmetic: str, more: str) -> Observation:
    falcon, lazy = PAPER[f"falcon-{arithmetic}"], PAPER[f"lazy-{arithmetic}"]
    prepared = Estimate.of(PREPARED_FALCON[arithmetic].total(results) / lazy.total(results))
    tabled = sum(falcon.published(results)) / sum(lazy.published(results))
    remark = (
        f"The authors' own cycle counts give {tabled:.1f}{TIMES} (quoted). Their Falcon starts "
        "from the raw basis; against a prepared Falcon key we measure "
        f"{prepared.value:.1f}{TIMES}. {more}"
    )
    return _timed(falcon.total(results) / lazy.total(results), remark)


def _in_integers(results: Results) -> str:
    words = speed_words(
        BYTES["falcon-emulated"].total(results), BYTES["lazy-integer"].total(results)
    )
    return f"If Lazy Falcon rounds off in integers, whole calls with prepared keys are {words}."


def _online_alone(results: Results) -> str:
    words = speed_words(PAPER["falcon-native"].sign(results), PAPER["lazy-native"].sign(results))
    return f"Without verifying, ours is {words} than Falcon from the raw basis."


def _against_ed25519(results: Results) -> Observation:
    theirs, prepared = BYTES["ed25519"].total(results), BYTES["lazy-native"]
    alike = _from_encoded_key(results, prepared)
    keys = (
        "Both verify from an encoded public key. With ours prepared, as in the figures, it is "
        f"{speed_words(theirs, prepared.total(results))}."
        if alike
        else "Only our public key is prepared, which favours ours."
    )
    unequal = speed_words(PAPER["ed25519"].total(results), PAPER["lazy-native"].total(results))
    remark = f"{keys} {_PAPERS_SCOPE} it is {unequal}."
    return _timed(theirs / (alike or prepared).total(results), remark)


def _online_against_ed25519(results: Results) -> Observation:
    ours = BYTES["lazy-native"].sign(results)
    unequal = speed_words(PAPER["ed25519"].sign(results), PAPER["lazy-native"].sign(results))
    remark = f"{_PAPERS_SCOPE} it is {unequal}."
    if coupons := ed25519_coupons(results):
        remark += (
            f" Against {coupons.scheme}, which precomputes too and so departs from RFC 8032, the "
            f"whole call is {speed_words(coupons.sign(results), ours)}."
        )
    return _timed(BYTES["ed25519"].sign(results) / ours, remark)


def _against_dilithium(results: Results, lazy: str) -> Observation:
    def words(scope: dict[str, Contender], baseline: str) -> str:
        return speed_words(scope[baseline].total(results), scope[lazy].total(results))

    remark = (
        f"It is {words(BYTES, 'ml-dsa-library')} than {LIBRARY_ML_DSA}. {_PAPERS_SCOPE} it is "
        f"{words(PAPER, 'ml-dsa')} than our own {ML_DSA} from encoded keys, and "
        f"{words(PAPER, 'ml-dsa-library')} than that library."
    )
    return _timed(BYTES["ml-dsa"].total(results) / BYTES[lazy].total(results), remark)


def _key_ffts(results: Results) -> dict[str, Observation]:
    """The online step from the raw basis, less that from a prepared one. Older runs lack it."""
    unprepared = "online_inner_unprepared"
    if not results.select(scheme=LAZY, operation=unprepared, metric="time_ns"):
        return {}
    signature = PAPER["ml-dsa"].sign(results)
    found = {}
    for arithmetic in ("emulated", "native"):
        lazy = PAPER[f"lazy-{arithmetic}"]
        ffts = replace(lazy, signing=unprepared).sign(results) - lazy.sign(results)
        found[f"{arithmetic} doubles"] = _timed(ffts / signature)
    values = {doubles: each.value for doubles, each in found.items()}
    return {
        "key-ffts": replace(
            found["emulated doubles"],
            remark=f"With native doubles it is {number_text(values['native doubles'])}{TIMES}.",
            assumption=Assumption("how doubles are computed", values),
        )
    }


def _sizes(results: Results, name: str) -> list[int | float]:
    return results.one(scheme=name, operation="signature").samples


def _size_ratio(results: Results) -> Observation:
    theirs = fmean(_sizes(results, ML_DSA))
    remark = f"Over Lazy Falcon's mean it is {theirs / fmean(_sizes(results, LAZY)):.2f}{TIMES}."
    return Observation(theirs / fmean(_sizes(results, "falcon-padded-512")), remark=remark)


def _signature_size(results: Results) -> Observation:
    """The claim is of every signature, so the interval is their whole range."""
    sizes = _sizes(results, OO)
    remark = (
        f"The longest of {len(sizes):,} has {max(sizes):,.0f} B, and a verifier accepts at most "
        f"{scheme(OO).max_signature_bytes:,}."
    )
    return Observation(fmean(sizes), remark=remark, interval=(min(sizes), max(sizes)))
