"""Our value for each claim."""

import math

from pqoffline.analysis.kernels import MODULI
from pqoffline.analysis.zeroization import HWANGS_SHORTFALL
from pqoffline.studies.claims import Finding, Observation
from pqoffline.studies.devices import DeviceRun, device_runs
from pqoffline.studies.results import Results

# The cycles of the paper's baselines, by Greconici, Kannwischer and Sprenkels, from its table 9.
PUBLISHED_MONTGOMERY = {"ntt": 33_025, "inverse_ntt": 36_609}
_PROVED_BARRETT_BOUND = 13 / 4  # in units of q, by the theorem `barrett`


def has_cycles(results: Results) -> bool:
    return bool(results.select(metric="cycles", target="m3"))


def m3(results: Results) -> DeviceRun:
    return next(device for device in device_runs(results) if device.name == "m3")


def cycles(results: Results, kernel: str) -> float:
    return results.one(operation=kernel, metric="cycles", target="m3").samples[0]


def layers(results: Results, direction: str, metric: str, degree: int, rule: str) -> list[float]:
    return results.one(
        operation=f"{direction}_fft", metric=metric, degree=degree, rule=rule
    ).samples


def observe(results: Results) -> dict[str, Finding]:
    shortfalls = results.one(metric="shortfalls").samples
    least, most = (layers(results, "forward", m, 1024, "paper") for m in ("log2_least", "most"))
    tried = results.some(metric="wrong_products")
    inverse = min(layers(results, "inverse", "log2_least", 1024, "sound"))
    found: dict[str, Finding] = {
        "witnesses": Observation(sum(each <= HWANGS_SHORTFALL for each in shortfalls)),
        "witnesses-ieee": Observation(len(shortfalls)),
        "repaired": Observation(
            sum(record.samples[0] for record in tried),
            remark=f"All {len(shortfalls):,} ran on {' and '.join(r.target for r in tried)}.",
        ),
        "lower-bound": Observation(min(least)),
        "upper-bound": Observation(math.log2(max(most)), remark=f"Ours is {max(most):,.1f}."),
        "no-underflow": Observation(
            min(layers(results, "forward", "log2_least", 1024, "sound")),
            remark="The inverse of its output, which the paper leaves out, "
            f"does not fall below 2^{math.floor(inverse)}.",
        ),
    }
    if has_cycles(results):
        montgomery, barrett = cycles(results, "montgomery"), cycles(results, "barrett")
        found |= {
            "long-product": Observation(cycles(results, "bounded_product"), "modelled"),
            "barrett-gain": Observation(
                montgomery / barrett,
                "modelled",
                remark=f"Ours take {barrett:g} and {montgomery:g} cycles.",
            ),
            "ntt-gain": _transform_gain(results, "ntt"),
            "inverse-ntt-gain": _transform_gain(results, "inverse_ntt"),
            "nussbaumer": _in_either_ram(results, "nussbaumer"),
        }
    if statuses := _statuses(results):
        failed, sampled = statuses.count("failed"), statuses.count("sampled")
        found["barrett-bound"] = _barrett_bound(results)
        found["proofs"] = Observation(
            failed + sampled,
            remark=f"This run tried only a sample of the cases of {sampled}." * bool(sampled),
            interval=(failed, failed + sampled),
        )
    return found


def _in_either_ram(results: Results, kernel: str) -> Observation:
    """The count in fast RAM, with an interval up to that in slow RAM, which older runs lack."""
    fast, error = cycles(results, kernel), m3(results).error
    if not results.select(operation=f"{kernel}_slow_ram", target="m3"):
        return Observation(fast, "modelled", error=error)
    slow = cycles(results, f"{kernel}_slow_ram")
    remark = f"In slow RAM it takes {slow:,.0f} cycles, which the interval includes."
    return Observation(fast, "modelled", remark=remark, interval=(fast, slow), error=error)


def _transform_gain(results: Results, transform: str) -> Observation:
    """A slow baseline of our own must not add to the gain."""
    barrett = _in_either_ram(results, f"{transform}_barrett")
    own = cycles(results, f"{transform}_montgomery")
    baseline = min(own, PUBLISHED_MONTGOMERY[transform])
    least, most = barrett.bounds
    remark = f"Our Montgomery form takes {own:,.0f} cycles, and Barrett's {barrett.value:,.0f}."
    return Observation(
        baseline / barrett.value,
        "modelled",
        remark=f"{remark} {barrett.remark}".strip(),
        interval=(baseline / most, baseline / least),
    )


def _barrett_bound(results: Results) -> Observation:
    """Random pairs can refute a bound, and only the theorem can show one."""
    seen = max(abs(x) for record in results.some(metric="extremes") for x in record.samples)
    remark = f"The largest result of random pairs is {seen:.2f} q."
    theorem = results.one(operation="prove", theorem="barrett/m3")
    if theorem.provenance.get("status") == "proved":
        return Observation(max(seen, _PROVED_BARRETT_BOUND), remark=f"Ours is proved. {remark}")
    word = 2**31 / min(MODULI)  # the most that a result can hold
    return Observation(seen, remark=remark, interval=(seen, word))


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
