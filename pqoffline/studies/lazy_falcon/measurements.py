"""Everything that the study measures, models or quotes, as records."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from pqoffline.analysis.blinding import BlindingModel, sample_signatures
from pqoffline.analysis.forgery import forgery_cost
from pqoffline.analysis.leakage import correlations
from pqoffline.measure.host import Host, host_record
from pqoffline.measure.progress import show_progress
from pqoffline.measure.provenance import host_provenance
from pqoffline.measure.records import Record, Setting
from pqoffline.schemes import Scheme, scheme
from pqoffline.schemes.falcon import Falcon
from pqoffline.schemes.lazy_falcon import LazyFalcon
from pqoffline.studies.data import read_toml
from pqoffline.studies.lazy_falcon.contenders import DEGREE, FALCON, LAZY, SIGMA
from pqoffline.studies.lazy_falcon.device_measurements import choose_boards, measure_board
from pqoffline.studies.lazy_falcon.plan import NAME, Parameters, read_parameters, read_points
from pqoffline.studies.results import setting

# The columns of the authors' tables, as our schemes and operations.
QUOTED = {
    "presign": (LAZY, "offline_inner"),
    "online": (LAZY, "online_inner"),
    "falcon": (FALCON, "sign_inner_unprepared"),
    "verify": (FALCON, "verify_inner"),
}


def measure(
    target: str, port: str | None, quick: bool, overrides: Mapping[str, object]
) -> list[Record]:
    parameters = read_parameters(quick, overrides)
    # The schemes are made first, so that a sigma that they refuse stops the study at once.
    blinded = [scheme(LAZY, sigma=sigma) for sigma in sorted(parameters.sigmas)]
    leaking = [
        scheme(LAZY, sigma=sigma, budget=max(parameters.leakage_counts))
        for sigma in sorted(parameters.leakage_sigmas | {SIGMA})
    ]
    host, boards = Host(), choose_boards(target, port, parameters.cores)
    # Devices go before the host, so that a wrong port costs no time.
    counts = [r for board in boards for r in measure_board(board, port, parameters.device_runs)]
    timings = host.measure(read_points(), parameters.runs)
    blinding = list(_blinding(blinded, parameters.signatures_per_sigma))
    return [
        *timings,
        *blinding,
        *_modelled_blinding(blinding[0], sorted(parameters.modelled_sigmas)),
        *_forgery(),
        *_leakage([*leaking, scheme(FALCON)], parameters),
        *counts,
        *_quoted(),
    ]


def _blinding(schemes: Sequence[Scheme], count: int) -> Iterator[Record]:
    provenance = host_provenance()
    for each in show_progress(schemes, "Norm and size against sigma"):
        norms, sizes = sample_signatures(each, count)
        yield host_record(each, {}, "blinding", "squared_norm", norms, provenance)
        yield host_record(each, {}, "blinding", "size_bytes", sizes, provenance)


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
            record = _modelled(LAZY, {"sigma": sigma}, "blinding", metric, value)
            yield record.with_provenance({"security": "broken"} if sigma < SIGMA else {})


def _forgery() -> Iterator[Record]:
    for degree in (512, 1024):
        for each in (Falcon(f"falcon-{degree}", {}), LazyFalcon(f"lazy-falcon-{degree}", {})):
            bound = each.squared_bound
            cost = forgery_cost(degree, bound)
            values = {"squared_bound": bound, "bkz_block": cost.block, "forgery_bits": cost.bits}
            for metric, value in values.items():
                record = _modelled(each.name, {}, "forgery", metric, value)
                yield record.with_provenance({"optimistic": cost.optimistic})


def _modelled(
    name: str, options: dict[str, Setting], operation: str, metric: str, value: float
) -> Record:
    return Record.of(
        [value],
        scheme=name,
        options=options,
        parameters={},
        implementation="pqoffline.analysis",
        target="host",
        operation=operation,
        metric=metric,
        basis="modelled",
        provenance={},
    )


def _leakage(schemes: Sequence[Scheme], parameters: Parameters) -> Iterator[Record]:
    """A sample is one key. Every scheme signs with the same keys."""
    counts = sorted(parameters.leakage_counts)
    by_key = []
    for _ in show_progress(range(parameters.leakage_keys), "Leakage"):
        private_key = scheme(FALCON).generate().to_bytes()
        by_key.append([correlations(each, private_key, counts) for each in schemes])
    provenance = host_provenance()
    for row, each in enumerate(schemes):
        for column, count in enumerate(counts):
            samples = [round(table[row][column], 4) for table in by_key]
            workload: dict[str, Setting] = {"signatures": count}
            yield host_record(each, workload, "leakage", "correlation", samples, provenance)


def _quoted() -> Iterator[Record]:
    data = read_toml(NAME, "claims.toml")
    for row in data["quoted"]:
        for column, (name, operation) in QUOTED.items():
            yield Record.of(
                [row["cycles"][column]],
                scheme=name,
                options={"arithmetic": row["arithmetic"]},
                parameters={},
                implementation="jameshoweee/online-offline-sigs",
                target=row["target"],
                operation=operation,
                metric="cycles",
                basis="quoted",
                provenance={"source": data["sources"][row["source"]]},
            )
    for row in data["quoted_calls"]:
        for operation, cycles in row["cycles"].items():
            yield Record.of(
                [cycles],
                scheme=row["scheme"],
                options={},
                parameters={},
                implementation="mupq/pqm4",
                target=row["target"],
                operation=operation,
                metric="cycles",
                basis="quoted",
                provenance={"source": data["sources"][row["source"]]},
            )
