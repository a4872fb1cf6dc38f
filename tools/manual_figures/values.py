"""The numbers that stand in the manual's sentences, by name."""

import math
from statistics import fmean

import pqoffline as pq
from pqoffline.records.units import significant
from pqoffline.schemes.estimator import SHORT_TERM_KEYS, key_recovery_cost
from pqoffline.studies.lazy_falcon.contenders import BUDGET, DEGREE, LAZY, OO, SIGMA
from pqoffline.studies.lazy_falcon.estimate_findings import best, choices
from pqoffline.targets.device.boards import load_board
from pqoffline.targets.device.families import firmware_for
from tools.aarch64.counts import BACK_ENDS
from tools.manual_figures.records import stored, stored_run

Values = dict[str, str]


def lazy_falcon() -> Values:
    results = stored_run("lazy-falcon")

    def recovery(operation: str, **point: int) -> float:
        return results.one(scheme=LAZY, operation=operation, **point).samples[0]

    authors, candidates = choices(results)
    tighter = best(candidates, authors.offline_ns) or authors
    numbers = {
        "oo-bytes": fmean(results.one(scheme=OO, operation="signature").samples),
        "oo-bits": pq.scheme(OO).security.bits,
        "falcon-bits": pq.scheme("falcon-512").security.bits,
        "forgery-bits": authors.forgery_bits,
        "no-hints-bits": recovery("no_hints"),
        "hints-bits": recovery("hints", sigma=SIGMA, budget=BUDGET, log2_keys=0),
        "weakest-key-bits": authors.recovery_bits,
        "exact-moments-bits": key_recovery_cost(DEGREE, 0, 2**40, SHORT_TERM_KEYS).bits,
        "tighter-sigma": tighter.sigma,
        "tighter-budget": tighter.budget,
        "tighter-bits": tighter.bits,
    }
    whole = {name: f"{number:,.0f}" for name, number in numbers.items()}
    return whole | {"tighter-bound": f"{tighter.bound:.2f}"}


def aarch64() -> Values:
    """Each tuned back end's least and greatest share of the portable one's instructions."""
    records = stored("aarch64")
    portable, *tuned = (
        [r.samples[0] for r in records if r.parameters["backend"] == name] for name in BACK_ENDS
    )
    found = {"aarch64-gcc": str(records[0].provenance["compiler"]).removeprefix("GCC ")}
    for name, counts in zip(("neon", "sha3"), tuned, strict=True):
        ratios = [count / base for count, base in zip(counts, portable, strict=True)]
        found |= {f"{name}-least": f"{min(ratios):.2f}", f"{name}-most": f"{max(ratios):.2f}"}
    return found


def ml_dsa_coupons() -> Values:
    """Attempts are geometric, and one signature in 100 needs more than the `tail`."""
    found = {}
    for level in (44, 65, 87):
        scheme = pq.scheme(f"ml-dsa-{level}")
        mean = scheme.tokens_per_signature
        found |= {
            f"bytes-{level}": f"{scheme.token_bytes:,}",
            f"mean-{level}": f"{mean:.2f}",
            f"tail-{level}": f"{math.floor(math.log(0.01, 1 - 1 / mean))}",
        }
    return found


def device_stores() -> Values:
    """The coupons that the firmware holds, and the one signature in how many that needs more."""
    found = {}
    for name in ("ml-dsa-44", "ml-dsa-65", "ml-dsa-87", "glp-1", "glp-2"):
        firmware = firmware_for(load_board("m4"), name)
        chance = (1 - 1 / firmware.scheme.tokens_per_signature) ** firmware.max_tokens
        found[f"store-{name}"] = f"{firmware.max_tokens}"
        found[f"exhausts-{name}"] = significant(1 / chance, 1 if chance > 0.1 else 2)
    return found


def values() -> Values:
    return lazy_falcon() | aarch64() | ml_dsa_coupons() | device_stores()
