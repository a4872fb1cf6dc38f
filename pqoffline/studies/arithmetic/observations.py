"""Our value for each claim."""

import math

from pqoffline.analysis.zeroization import HWANGS_SHORTFALL
from pqoffline.studies.claims import Finding, Observation
from pqoffline.studies.results import Results


def has_cycles(results: Results) -> bool:
    return bool(results.select(metric="cycles", target="m3"))


def cycles(results: Results, kernel: str) -> float:
    return results.one(operation=kernel, metric="cycles", target="m3").samples[0]


def layers(results: Results, direction: str, metric: str, degree: int, rule: str) -> list[float]:
    return results.one(
        operation=f"{direction}_fft", metric=metric, degree=degree, rule=rule
    ).samples


def observe(results: Results) -> dict[str, Finding]:
    shortfalls = results.one(metric="shortfalls").samples
    least, most = (layers(results, "forward", m, 1024, "paper") for m in ("log2_least", "most"))
    extremes = [abs(x) for record in results.some(metric="extremes") for x in record.samples]
    tried = results.some(metric="wrong_products")
    inverse = min(layers(results, "inverse", "log2_least", 1024, "sound"))
    found: dict[str, Finding] = {
        "barrett-bound": Observation(max(extremes), remark="Ours is the largest of random pairs."),
        "witnesses": Observation(sum(each <= HWANGS_SHORTFALL for each in shortfalls)),
        "witnesses-ieee": Observation(len(shortfalls)),
        "repaired": Observation(
            sum(record.samples[0] for record in tried),
            remark=f"All {len(shortfalls):,} ran on {' and '.join(r.target for r in tried)}.",
        ),
        "lower-bound": Observation(min(least)),
        "lower-bound-printed": Observation(min(least)),
        "upper-bound": Observation(max(most)),
        "upper-bound-printed": Observation(math.log2(max(most))),
        "no-underflow": Observation(
            min(layers(results, "forward", "log2_least", 1024, "sound")),
            remark="The inverse of its output, which the paper leaves out, "
            f"stays above 2^{math.floor(inverse)}.",
        ),
    }
    if has_cycles(results):
        counts = {
            "long-product": "bounded_product",
            "montgomery": "montgomery",
            "barrett": "barrett",
            "ntt": "ntt_barrett",
            "inverse-ntt": "inverse_ntt_barrett",
            "nussbaumer": "nussbaumer",
        }
        found |= {id: Observation(cycles(results, k), "modelled") for id, k in counts.items()}
        for id, start in {"barrett": "", "ntt": "ntt_", "inverse-ntt": "inverse_ntt_"}.items():
            gain = cycles(results, f"{start}montgomery") / cycles(results, f"{start}barrett")
            found[f"{id}-gain"] = Observation(gain, "modelled")
    if statuses := _statuses(results):
        partly = "This run tried only a sample of the addition's cases." * ("sampled" in statuses)
        found["proofs"] = Observation(statuses.count("failed"), remark=partly)
    return found


def summarise(results: Results) -> str:
    sentences = []
    if has_cycles(results):
        barrett, montgomery = (cycles(results, f"ntt_{form}") for form in ("barrett", "montgomery"))
        sentences.append(
            f"On the modelled M3, ML-DSA's constant-time NTT takes {barrett:,.0f} cycles in "
            f"Barrett's form and {montgomery:,.0f} in Montgomery's."
        )
    lost = len(results.one(metric="shortfalls").samples)
    sentences.append(f"Flushing before rounding loses a product for {lost:,} of 2,048 constants.")
    if statuses := _statuses(results):
        sentences.append(
            f"{statuses.count('proved')} of {len(statuses)} theorems were proved in full."
        )
    return " ".join(sentences)


def omissions(results: Results) -> list[str]:
    lacking = {"device": not has_cycles(results), "prove": not _statuses(results)}
    subject = {"device": "No kernel ran on the M3", "prove": "Nothing was proved"}
    return [
        f"{subject[extra]}: that needs the extra `{extra}`." for extra in lacking if lacking[extra]
    ]


def _statuses(results: Results) -> list[object]:
    return [record.provenance.get("status") for record in results.select(operation="prove")]
