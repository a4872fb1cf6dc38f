"""Our value for each claim, and the run's finding in a sentence."""

from dataclasses import replace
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
        "falcon-emulated": _against_falcon(results, "emulated"),
        "falcon-native": _against_falcon(results, "native"),
        "ed25519": _against_ed25519(results),
        "dilithium-emulated": _against_dilithium(results, "lazy-emulated"),
        "dilithium-native": _against_dilithium(results, "lazy-native"),
        "falcon-size": _size_ratio(results),
        "oo-size": _largest_signature(results),
        "leakage": signatures_to_leak(results),
        "budget": observe_budget(results),
        "two-verifications": _timed(
            BYTES["falcon-native"].sign(results) / BYTES["oo"].verify(results)
        ),
        **_key_ffts(results),
        "online-ed25519-xeon": _online_against_ed25519(results),
        "online-xeon": _online_against_falcon(results),
        **observe_devices(results),
        **observe_side_channel(results),
    }


def summarise(results: Results) -> str:
    ours, theirs = BYTES["oo"], BYTES["ed25519"]
    offline = median_time(round_costs(offline_record(results, OO)))
    return (
        f"Once the message arrives, {OO} signs in "
        f"{median_time(ours.sign(results))}, "
        f"{speed_words(theirs.sign(results), ours.sign(results))} than PyNaCl's Ed25519, "
        "which precomputes nothing. "
        f"Signing and verifying together are "
        f"{speed_words(theirs.total(results), ours.total(results))}. "
        f"{_against_coupons(results)}The price is "
        f"{offline} of offline work a message and a "
        f"{fmean(_sizes(results, OO)):,.0f}-byte signature. All of these are measured, with "
        "prepared keys, but PyNaCl decodes its public key in every call. "
        f"It has {scheme(OO).security.bits} bits of security, against Falcon's "
        f"{scheme(FALCON).security.bits} (modelled)."
        f"{summarise_estimates(results)}"
        f"{summarise_devices(results)}"
    )


def _against_coupons(results: Results) -> str:
    if (theirs := ed25519_coupons(results)) is None:
        return ""
    ours = BYTES["oo"]
    return (
        f"Against {theirs.scheme}, which precomputes too and so departs from RFC 8032, signing is "
        f"{speed_words(theirs.sign(results), ours.sign(results))}, and with verifying "
        f"{speed_words(theirs.total(results), ours.total(results))}. "
    )


def speed_words(baseline: Rounds, contender: Rounds) -> str:
    """How the contender compares: a factor, and "faster" or "slower"."""
    speed = Estimate.of(baseline / contender).value
    factor = max(speed, 1 / speed)
    decimals = 2 if factor < 1.1 else 1 if factor < 10 else 0
    return f"{factor:,.{decimals}f}{TIMES} {'faster' if speed > 1 else 'slower'}"


def _timed(ratios: Rounds, remark: str = "") -> Observation:
    return Observation.of_rounds(ratios, remark, HOST_ERROR)


def _against_falcon(results: Results, arithmetic: str) -> Observation:
    falcon, lazy = PAPER[f"falcon-{arithmetic}"], PAPER[f"lazy-{arithmetic}"]
    prepared = Estimate.of(PREPARED_FALCON[arithmetic].total(results) / lazy.total(results))
    tabled = sum(falcon.published(results)) / sum(lazy.published(results))
    remark = (
        f"The authors' own cycle counts give {tabled:.1f}{TIMES} (quoted). Their Falcon starts "
        "from the raw basis; against a prepared Falcon key we measure "
        f"{prepared.value:.1f}{TIMES}."
    )
    return _timed(falcon.total(results) / lazy.total(results), remark)


def _online_against_falcon(results: Results) -> Observation:
    online = PAPER["lazy-native"].sign(results)
    prepared = speed_words(PREPARED_FALCON["native"].sign(results), online)
    remark = f"Falcon starts from the raw basis; against a prepared key it is {prepared}."
    return _timed(PAPER["falcon-native"].sign(results) / online, remark)


def _against_ed25519(results: Results) -> Observation:
    theirs = BYTES["ed25519"].total(results)
    unequal = speed_words(PAPER["ed25519"].total(results), PAPER["lazy-native"].total(results))
    remark = (
        f"{_PAPERS_SCOPE} it is {unequal}. The whole {OO}, with integer round-off, is "
        f"{speed_words(theirs, BYTES['oo'].total(results))}."
    )
    return _timed(theirs / BYTES["lazy-native"].total(results), remark)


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


def _largest_signature(results: Results) -> Observation:
    sizes = _sizes(results, OO)
    return Observation(max(sizes), remark=f"The mean of {len(sizes):,} is {fmean(sizes):,.0f} B.")
