"""What follows from the security estimates: the budget's verdict, and the best parameters."""

from dataclasses import asdict, dataclass

from pqoffline.records.ratios import Estimate, round_costs
from pqoffline.records.units import TIMES, format_value
from pqoffline.report.table import Table
from pqoffline.schemes.estimator import MAX_SIGNATURES
from pqoffline.studies.claims import Finding, Incomparable, NotRun, Observation
from pqoffline.studies.lazy_falcon.contenders import (
    BUDGET,
    BYTES,
    FALCON,
    LAZY,
    SIGMA,
    offline_record,
)
from pqoffline.studies.lazy_falcon.estimates import LOG_SHORT_TERM_KEYS
from pqoffline.studies.results import Results, setting

COST_LIMITS = (0.25, 0.5, 1, 2, 4)  # of the authors' offline cost
TIE = 1.01  # costs this close count as equal


@dataclass(frozen=True)
class Choice:
    """Parameters for the short-term keys of oo-falcon-512, and what they cost and give."""

    sigma: float
    bound: float  # squared, over Falcon's
    budget: float
    tokens: float  # for one signature
    offline_ns: float  # for one message
    forgery_bits: float
    recovery_bits: float

    @property
    def bits(self) -> float:
        return min(self.forgery_bits, self.recovery_bits)


def has_estimates(results: Results) -> bool:
    return bool(results.select(operation="hints"))


def released(results: Results, name: str, metric: str) -> float:
    """The `squared_bound` or the `forgery_bits` of a scheme as it is."""
    return results.one(scheme=name, operation="forgery", metric=metric).samples[0]


def choices(results: Results) -> tuple[Choice, list[Choice]]:
    """The authors' choice, and every one that the run estimated."""
    token, keygen = (
        Estimate.of(round_costs(offline_record(results, LAZY, operation))).value
        for operation in ("offline", "keygen")
    )
    new_key = keygen + Estimate.of(BYTES["falcon-native"].sign(results)).value
    falcon_bound = released(results, FALCON, "squared_bound")
    hints = results.some(scheme=LAZY, operation="hints", log2_keys=LOG_SHORT_TERM_KEYS)
    recovery = {(setting(r, "sigma"), setting(r, "budget")): r.samples[0] for r in hints}

    def choice(sigma: float, bound: float, budget: float, tokens: float, forgery: float) -> Choice:
        cost = tokens * token + new_key / budget
        return Choice(
            sigma, bound / falcon_bound, budget, tokens, cost, forgery, recovery[sigma, budget]
        )

    found = []
    for record in results.some(scheme=LAZY, operation="fitted_bound", metric="tokens"):
        sigma, bound = setting(record, "sigma"), setting(record, "squared_bound")
        forgery = results.one(
            scheme=LAZY, metric="forgery_bits", sigma=sigma, squared_bound=bound
        ).samples[0]
        budgets = (budget for width, budget in recovery if width == sigma)
        found += [choice(sigma, bound, each, record.samples[0], forgery) for each in budgets]
    bound, forgery = (released(results, LAZY, name) for name in ("squared_bound", "forgery_bits"))
    # The authors' bound is five deviations above the mean, where hardly a signature is rejected.
    return choice(SIGMA, bound, BUDGET, 1, forgery), found


def best(candidates: list[Choice], offline_ns: float) -> Choice | None:
    """The most bits within an offline cost, and the cheapest of equals."""
    within = (each for each in candidates if each.offline_ns <= TIE * offline_ns)
    return max(within, key=lambda each: (each.bits, -each.offline_ns), default=None)


def choice_table(results: Results) -> Table | None:
    if not has_estimates(results):
        return None
    authors, candidates = choices(results)
    rows = {"The authors' choice": authors}
    for limit in COST_LIMITS:
        if found := best(candidates, limit * authors.offline_ns):
            rows[f"Best within {limit:g}{TIMES} its cost"] = found
    cells = [
        [
            name,
            f"{each.sigma:g}",
            f"{each.bound:.2f}{TIMES}",
            f"{each.budget:g}",
            f"{1 - 1 / each.tokens:.1%}",
            format_value(each.offline_ns, "time_ns"),
            *(f"{bits:.0f}" for bits in (each.forgery_bits, each.recovery_bits, each.bits)),
        ]
        for name, each in rows.items()
    ]
    return Table(
        ["", "Sigma", "Bound", "Budget", "Rejected", "Offline", "Forgery", "Recovery", "Least"],
        cells,
        "l" + "r" * 8,
        [
            "Modelled from measured norms and times. Bits are core-SVP upper bounds from known "
            f"attacks, for the weakest of 2^{LOG_SHORT_TERM_KEYS} short-term keys. The bound is "
            "squared, over Falcon's. Offline is a message's tokens, at their cost for sigma "
            f"{SIGMA}, and its share of a key generation and a certificate. A rejection also "
            "repeats the online step, and what it reveals is not modelled. Nor are fourth moments "
            "and power analysis, which less blinding may help. No scheme here has the other "
            "bounds, and a sigma or a budget beyond the authors' limits keeps the status broken."
        ],
        "The most bits for an offline cost (n = 512)",
        [""] * 6 + ["Bits"] * 3,
        [{"choice": name, **asdict(each), "bits": each.bits} for name, each in rows.items()],
    )


def observe_budget(results: Results) -> Finding:
    if not has_estimates(results):
        return NotRun("This run has no security estimates: measure again.")
    largest = results.one(scheme=LAZY, operation="free_budget").samples[0]
    authors, _ = choices(results)
    remark = (
        f"With {BUDGET} signatures a key, recovery costs {authors.recovery_bits:.0f} bits "
        f"and forgery {authors.forgery_bits:.0f}."
    )
    if largest == MAX_SIGNATURES:
        unblinded = results.one(
            scheme=LAZY,
            operation="hints",
            sigma=0,
            budget=MAX_SIGNATURES,
            log2_keys=LOG_SHORT_TERM_KEYS,
        ).samples[0]
        return Incomparable(
            "Missing: the authors' analysis, or an estimate that could contradict it. Ours finds "
            f"no limit up to {MAX_SIGNATURES} signatures, where it ends. {remark} Even with "
            f"{MAX_SIGNATURES} and no blinding, recovery costs {unblinded:.0f} (all modelled). The "
            "estimate uses second moments alone, while the fourth give the key away in the end."
        )
    return Observation(largest, "modelled", remark=remark)


def summarise_estimates(results: Results) -> str:
    """A paragraph, if some choice beats the authors'."""
    if not has_estimates(results):
        return ""
    authors, candidates = choices(results)
    found = best(candidates, authors.offline_ns)
    if found is None or round(found.bits) <= round(authors.bits):
        return ""
    return (
        f"Against known attacks, a sigma of {found.sigma:g}, a squared bound of "
        f"{found.bound:.2f}{TIMES} Falcon's and a budget of {found.budget:g} would give "
        f"{found.bits:.0f} bits for no more offline work (modelled).{_price(found)}"
    )


def _price(found: Choice) -> str:
    """What the bits leave out."""
    if found.sigma >= SIGMA:
        return ""
    return (
        " That is no recommendation. It is broken by the authors' limits, since with less blinding "
        "fewer signatures give the key away, and we did not analyse its power traces."
    )
