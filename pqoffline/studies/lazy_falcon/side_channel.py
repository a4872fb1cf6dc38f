"""What blinding does against first-order power analysis: the experiment and its claim.

A count of traces is the first from which on half of the coefficients are right; chance gets a tenth
of f's. The claim compares each side's better hypothesis, at the noise where blinding gains least.
As controls, a known token must succeed and shuffled traces must fail.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, model_validator

from pqoffline.analysis.power import (
    Reals,
    estimate_f,
    guess_multiplier,
    ladder,
    traces_needed,
)
from pqoffline.capacity import require_memory
from pqoffline.records.estimates import median_interval
from pqoffline.records.record import InvalidResults, Record
from pqoffline.studies.claims import Incomparable, Observation
from pqoffline.studies.devices import OnCore
from pqoffline.studies.lazy_falcon.contenders import DEGREE, LAZY, SIGMA
from pqoffline.studies.results import Results, by_setting
from pqoffline.sweeps import SampleCount
from pqoffline.targets.device.boards import load_board
from pqoffline.targets.device.provenance import board_provenance
from pqoffline.targets.progress import show_progress

if TYPE_CHECKING:
    from pqoffline.analysis.power_traces import TracedSigner

OPERATION, CORE = "power_analysis", "m4"
FOUND, NOT_FOUND = "traces", "traces_lower_bound"  # the metrics
EASY_SHARE = 4  # the tests that should succeed early get a quarter of the traces


class Trial(NamedTuple):
    """A hypothesis, the blinding that it meets, and what a control changes."""

    hypothesis: str
    sigma: int
    control: str = "none"


PLAIN_PRODUCT, BLINDED_PRODUCT = Trial("product", 0), Trial("product", SIGMA)
PLAIN_FRACTIONS, BLINDED_FRACTIONS = Trial("fractions", 0), Trial("fractions", SIGMA)
TOKEN_KNOWN = Trial("product", SIGMA, "token known")
SHUFFLED = (Trial("product", SIGMA, "shuffled"), Trial("fractions", SIGMA, "shuffled"))
KEY_WEIGHTS = Trial("key weights", SIGMA)


class SideChannel(OnCore):
    keys: SampleCount
    slots: Annotated[int, Field(ge=4, le=DEGREE)]
    traces: Annotated[int, Field(ge=4 * EASY_SHARE)]
    noises: Annotated[set[Annotated[float, Field(ge=0, le=1000)]], Field(min_length=1)]
    seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _require_room(self) -> Self:
        """A trace's fractions as doubles, and two copies of its products for each noise."""
        each = 64 * DEGREE + 96 * self.slots * len(self.noises)
        require_memory(self.traces * each, f"analysing {self.traces:,} power traces")
        return self

    def can_be_measured(self) -> bool:
        """No board can be traced, and the hypotheses are of the M4's instructions."""
        return self.target == CORE


def side_channel(parameters: SideChannel) -> Iterator[Record]:
    """The traces that each trial needs."""
    from pqoffline.analysis.power_traces import TracedSigner  # needs the extra

    random, noises = np.random.default_rng(parameters.seed), sorted(parameters.noises)
    marks: dict[Trial, list[NDArray[np.bool_]]] = defaultdict(list)
    for _ in show_progress(range(parameters.keys), "Power analysis"):
        signer = TracedSigner(random, random.choice(DEGREE, parameters.slots, replace=False))
        for trial, right in _attempts(signer, parameters.traces, noises, random):
            marks[trial].append(right)
    provenance = board_provenance(load_board(CORE)) | {
        "compiler": signer.image.compiler,
        "flags": signer.image.flags,
        "security": "broken",  # by so many signatures
        "keys": parameters.keys,
        "seed": parameters.seed,
    }
    for trial, parts in marks.items():
        answers = np.concatenate(parts, axis=-1)
        is_easy = trial.sigma == 0 or trial == TOKEN_KNOWN
        counts = ladder(parameters.traces // EASY_SHARE if is_easy else parameters.traces)
        for noise, success in zip(noises, answers.mean(axis=-1).tolist(), strict=True):
            needed = traces_needed(counts, success)
            curve = {str(n): round(share, 3) for n, share in zip(counts, success, strict=True)}
            yield Record.of(
                [needed or counts[-1]],
                scheme=LAZY,
                options={"arithmetic": "integer", "sigma": trial.sigma},
                parameters={
                    "hypothesis": trial.hypothesis,
                    "control": trial.control,
                    "noise": noise,
                },
                implementation="pqoffline.analysis",
                target=CORE,
                operation=OPERATION,
                metric=FOUND if needed else NOT_FOUND,
                basis="modelled",
                provenance=provenance | {"secrets": answers.shape[-1], "success": curve},
            )


def _attempts(
    signer: "TracedSigner", most: int, noises: Sequence[float], random: np.random.Generator
) -> Iterator[tuple[Trial, NDArray[np.bool_]]]:
    """Whether each answer is right, by level of noise, count of traces and secret."""

    def noisy(weights: NDArray[np.uint8], noise: float) -> Reals:
        return np.asarray(random.normal(weights, noise))

    def products(weights: NDArray[np.uint8], points: NDArray[np.int16]) -> NDArray[np.bool_]:
        """The weights may have leading axes, which come first in the result."""
        samples = np.stack([noisy(weights, noise) for noise in noises], axis=-4)
        operands, counts = signer.operands(points), ladder(len(points))
        guesses = [
            guess_multiplier(samples[..., slot, :], operands[:, slot], counts)
            for slot in range(len(signer.slots))
        ]
        return np.asarray(np.stack(guesses, axis=-1) == signer.multiplier[signer.slots])

    def fractions(weights: NDArray[np.uint8], halves: NDArray[np.int16]) -> NDArray[np.bool_]:
        """The mean of a value's two samples has half their variance."""
        mean, counts = weights.mean(axis=1), ladder(len(halves))
        spreads = [noise / 2**0.5 for noise in noises]
        found = [estimate_f(random.normal(mean, each), halves, each, counts) for each in spreads]
        return np.asarray(np.rint(found) == signer.f)

    few = most // EASY_SHARE
    plain = signer.record(few, 0)
    yield PLAIN_PRODUCT, products(plain.products, plain.points)
    yield PLAIN_FRACTIONS, fractions(plain.fractions, plain.halves)

    blinded, order = signer.record(most, SIGMA), random.permutation(most)
    both = products(np.stack([blinded.products, blinded.products[order]]), blinded.points)
    yield from zip((BLINDED_PRODUCT, SHUFFLED[0]), both, strict=True)
    yield BLINDED_FRACTIONS, fractions(blinded.fractions, blinded.halves)
    yield SHUFFLED[1], fractions(blinded.fractions[order], blinded.halves)
    yield TOKEN_KNOWN, products(blinded.products[:few], (blinded.points + blinded.images)[:few])

    counts = np.array(ladder(most))
    totals = [noisy(blinded.key_words, noise).cumsum(axis=0)[counts - 1] for noise in noises]
    yield KEY_WEIGHTS, np.rint(totals / counts[:, None]) == signer.key_weights


class Need(NamedTuple):
    """The traces that found half of the secrets, or else all that were tried."""

    traces: float
    is_found: bool

    def __str__(self) -> str:
        return f"{'' if self.is_found else 'more than '}{self.traces:,.0f}"


def has_traces(results: Results) -> bool:
    return bool(results.select(operation=OPERATION))


def needs(results: Results, trial: Trial) -> dict[float, Need]:
    """By rising level of noise."""
    records = by_setting(results.some(operation=OPERATION, **trial._asdict()), "noise")
    if any(record.samples[0] < 1 for record in records.values()):
        raise InvalidResults("a power analysis took no traces: measure again")
    return {noise: Need(r.samples[0], r.metric == FOUND) for noise, r in records.items()}


def observe_side_channel(results: Results) -> dict[str, Observation | Incomparable]:
    return {"side-channel": _protection(results)} if has_traces(results) else {}


def _protection(results: Results) -> Observation | Incomparable:
    """Each side gets its best hypothesis, and the level of noise with the least gain is judged."""

    def best(*trials: Trial) -> dict[float, Need]:
        each = [needs(results, trial) for trial in trials]
        return {noise: _least(one[noise] for one in each) for noise in each[0]}

    plain, blinded = best(PLAIN_PRODUCT, PLAIN_FRACTIONS), best(BLINDED_PRODUCT, BLINDED_FRACTIONS)
    known = needs(results, TOKEN_KNOWN)
    if any(need.is_found for trial in SHUFFLED for need in needs(results, trial).values()):
        return Incomparable("Shuffled traces gave the secrets, so the test shows nothing.")
    judged = [noise for noise in plain if plain[noise].is_found and known[noise].is_found]
    if not judged:
        return Incomparable(
            "Missing: a level of noise at which the controls succeed, without blinding and with "
            "the token known. Raise power_traces, or lower power_noises."
        )
    worst = min(judged, key=lambda noise: blinded[noise].traces / plain[noise].traces)
    levels = "; ".join(
        f"with noise {noise:g}, {plain[noise]} and {blinded[noise]}"
        for noise in sorted({judged[0], worst})
    )
    bound = "" if blinded[worst].is_found else "Ours is a lower bound, and so is its interval. "
    remark = (
        f"{bound}The traces without and with blinding are: {levels}. A key allows 4. Blinding "
        "does not hide the key's own words: their Hamming weights, which a template would use, "
        f"show in {needs(results, KEY_WEIGHTS)[worst]} of the traces with noise {worst:g}."
    )
    before = _best_interval(results, worst, PLAIN_PRODUCT, PLAIN_FRACTIONS)
    after = _best_interval(results, worst, BLINDED_PRODUCT, BLINDED_FRACTIONS)
    # Where the unblinded attack's interval has no upper end, the gain's has none above zero.
    least = after[0].traces / before[1].traces if before[1].is_found else 0
    return Observation(
        blinded[worst].traces / plain[worst].traces,
        "modelled",
        remark=remark,
        interval=(least, after[1].traces / before[0].traces),
    )


def _best_interval(results: Results, noise: float, *trials: Trial) -> tuple[Need, Need]:
    """A count of traces is a median over the secrets, and this is that median's 95% interval."""
    lows, highs = [], []
    for trial in trials:
        made = results.one(operation=OPERATION, noise=noise, **trial._asdict()).provenance
        secrets, curve = cast(int, made["secrets"]), cast(dict[str, float], made["success"])
        counts = sorted(map(int, curve))
        right = np.rint([curve[str(count)] * secrets for count in counts])
        ranks = median_interval(np.arange(1, secrets + 1)) or (1, secrets)
        low, high = (traces_needed(counts, (right >= rank).tolist()) for rank in ranks)
        lows.append(Need(low or counts[-1], low is not None))
        highs.append(Need(high or counts[-1], high is not None))
    return _least(lows), _least(highs)


def _least(each: Iterable[Need]) -> Need:
    """Trials get as many traces each, so one that succeeds comes before any that does not."""
    return min(each, key=lambda need: (need.traces, not need.is_found))
