"""Everything that the study measures, models or quotes, as records."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Annotated, Any

from pydantic import Field, PositiveInt

from pqoffline.analysis.blinding import BlindingModel, sample_signatures
from pqoffline.analysis.leakage import correlations
from pqoffline.capacity import require_memory
from pqoffline.records.provenance import host_provenance
from pqoffline.records.record import Record, Setting
from pqoffline.schemes import scheme
from pqoffline.schemes.estimator import forgery_cost
from pqoffline.schemes.falcon import Falcon
from pqoffline.schemes.lazy_falcon import PAPER_MAX_BUDGET, LazyFalcon
from pqoffline.studies.data import read_toml
from pqoffline.studies.lazy_falcon.contenders import DEGREE, FALCON, LAZY, SIGMA
from pqoffline.studies.results import setting
from pqoffline.sweeps import Parameters, SampleCount
from pqoffline.sweeps.experiments import checked_by
from pqoffline.targets.host.target import host_record
from pqoffline.targets.progress import show_progress

NAME = "lazy-falcon"
AUTHORS_CODE = "jameshoweee/online-offline-sigs"

# The columns of the authors' tables, as our schemes and operations.
QUOTED = {
    "presign": (LAZY, "offline_inner"),
    "online": (LAZY, "online_inner"),
    "falcon": (FALCON, "sign_inner_unprepared"),
    "verify": (FALCON, "verify_inner"),
}


def _require_room(count: int) -> None:
    """The spectra of one key's signatures are computed at once, 16 bytes to a coefficient."""
    require_memory(count * DEGREE * 16, f"correlating {count:,} signatures")


Sigma = Annotated[float, checked_by(lambda sigma: scheme(LAZY, sigma=sigma))]
Sigmas = Annotated[set[Sigma], Field(min_length=1)]


class Blinding(Parameters):
    sigmas: Sigmas
    modelled_sigmas: Annotated[set[Annotated[float, Field(ge=0, le=1000)]], Field(min_length=1)]
    # With fewer, chance decides the model's round-off variance, even its sign.
    signatures: Annotated[SampleCount, Field(ge=4)]


class Leakage(Parameters):
    sigmas: Sigmas
    keys: Annotated[SampleCount, Field(ge=3)]
    counts: Annotated[set[Annotated[PositiveInt, checked_by(_require_room)]], Field(min_length=1)]


def blinding(parameters: Blinding) -> list[Record]:
    """Norm and size against sigma, measured and then modelled."""
    provenance, records = host_provenance(), []
    for sigma in show_progress(sorted(parameters.sigmas), "Norm and size against sigma"):
        each = scheme(LAZY, sigma=sigma)
        norms, sizes = sample_signatures(each, parameters.signatures)
        records.append(host_record(each, {}, "blinding", "squared_norm", norms, provenance))
        records.append(host_record(each, {}, "blinding", "size_bytes", sizes, provenance))
    return [*records, *_modelled_blinding(records[0], sorted(parameters.modelled_sigmas))]


def _modelled_blinding(norms: Record, sigmas: Sequence[float]) -> Iterator[Record]:
    """The model takes one number from the run: the mean norm at the lowest measured sigma."""
    model = BlindingModel.from_norm(DEGREE, setting(norms, "sigma"), fmean(norms.samples))
    for sigma in sigmas:
        values = {
            "squared_norm": model.squared_norm(sigma),
            "size_bytes": model.size_bytes(sigma),
            "forgery_bits": forgery_cost(DEGREE, model.fitted_squared_bound(sigma)).bits,
        }
        for metric, value in values.items():
            yield modelled(LAZY, "blinding", metric, value, sigma=sigma)


def forgery(_: Parameters) -> Iterator[Record]:
    """The modelled cost of a forgery under each scheme's bound."""
    for degree in (512, 1024):
        for each in (Falcon(f"falcon-{degree}", {}), LazyFalcon(f"lazy-falcon-{degree}", {})):
            bound = each.squared_bound
            cost = forgery_cost(degree, bound)
            values = {"squared_bound": bound, "bkz_block": cost.block, "forgery_bits": cost.bits}
            for metric, value in values.items():
                yield modelled(each.name, "forgery", metric, value)


def modelled(name: str, operation: str, metric: str, value: float, **point: float) -> Record:
    """Of the point's settings, sigma and budget are the scheme's options, and can break it."""
    is_broken = point.get("sigma", SIGMA) < SIGMA or point.get("budget", 1) > PAPER_MAX_BUDGET
    options: dict[str, Setting] = {k: point.pop(k) for k in ("sigma", "budget") if k in point}
    return Record.of(
        [value],
        scheme=name,
        options=options,
        parameters=dict(point),
        implementation="pqoffline.analysis",
        target="host",
        operation=operation,
        metric=metric,
        basis="modelled",
        provenance={"security": "broken"} if is_broken else {},
    )


def leakage(parameters: Leakage) -> Iterator[Record]:
    """A sample is one key. Every scheme signs with the same keys."""
    counts = sorted(parameters.counts)
    sigmas = sorted(parameters.sigmas | {SIGMA})
    schemes = [*(scheme(LAZY, sigma=sigma, budget=counts[-1]) for sigma in sigmas), scheme(FALCON)]
    by_key = []
    for _ in show_progress(range(parameters.keys), "Leakage"):
        private_key = scheme(FALCON).generate().to_bytes()
        by_key.append([correlations(each, private_key, counts) for each in schemes])
    provenance = host_provenance()
    for row, each in enumerate(schemes):
        for column, count in enumerate(counts):
            samples = [round(table[row][column], 4) for table in by_key]
            workload: dict[str, Setting] = {"signatures": count}
            yield host_record(each, workload, "leakage", "correlation", samples, provenance)


def quoted(_: Parameters) -> Iterator[Record]:
    """The published counts that the figures show beside ours."""
    data = read_toml(NAME, "claims.toml")

    def count(
        row: dict[str, Any], name: str, operation: str, cycles: int, code: str, **options: Setting
    ) -> Record:
        return Record.of(
            [cycles],
            scheme=name,
            options=options,
            parameters={},
            implementation=code,
            target=row["target"],
            operation=operation,
            metric="cycles",
            basis="quoted",
            provenance={"source": data["sources"][row["source"]]},
        )

    for row in data["quoted"]:
        for column, (name, operation) in QUOTED.items():
            cycles = row["cycles"][column]
            yield count(row, name, operation, cycles, AUTHORS_CODE, arithmetic=row["arithmetic"])
    for row in data["quoted_calls"]:
        for operation, cycles in row["cycles"].items():
            yield count(row, row["scheme"], operation, cycles, row["code"])
