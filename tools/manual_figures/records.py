"""The records behind the manual: those of docs/records/, and the studies' stored runs."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from pqoffline.records.record import Record, read_records, to_jsonl
from pqoffline.studies.registry import find_study
from pqoffline.studies.results import Results
from pqoffline.targets.benchmark import bench_records, resolve_schemes
from pqoffline.targets.host.peers import measure_peers
from pqoffline.targets.settings import Settings
from tools import slh_dsa_speed
from tools.aarch64 import counts

ROOT = Path(__file__).resolve().parents[2]
RECORDS = ROOT / "docs" / "records"

CORES = ("m0plus", "m3", "m4", "m33")
SEED = 1
# Each scheme's operations, and the runs of each. Signing that retries needs many.
ON_CORES = {
    "lazy-falcon-512": {"offline": 10, "online": 10},
    "oo-falcon-512": {"offline": 16, "online": 10, "verify": 10},
    "falcon-512": {"keygen": 10, "sign": 10, "sign_unprepared": 10, "verify_unprepared": 10},
    "falcon-512:profile=small": {"sign_unprepared": 10},
    "ml-dsa-44": {"keygen": 10, "online": 100, "sign_unprepared": 100, "verify_unprepared": 10},
    "ml-dsa-44:profile=small": {"online": 100, "sign_unprepared": 100},
    "lms:height=5": {"online": 10, "verify": 10},
}


def measure_cores() -> list[Record]:
    return [
        record
        for core in CORES
        for name, operations in ON_CORES.items()
        for operation, runs in operations.items()
        for record in bench_records(
            resolve_schemes(name), core, None, operation, runs, None, Settings(seed=SEED)
        )
    ]


def measure_slh_dsa(libcrypto: Path) -> list[Record]:
    return [r for name in slh_dsa_speed.SETS for r in slh_dsa_speed.measure(libcrypto, name)]


# Each takes OpenSSL's library. The part that needs it is first, so that a wrong one costs no time.
PARTS: dict[str, Callable[[Path], Iterable[Record]]] = {
    "slh-dsa": measure_slh_dsa,
    "speed": lambda _: measure_peers(),
    "aarch64": lambda _: counts.records(),
    "cortex-m": lambda _: measure_cores(),
}


def renew(part: str, libcrypto: Path) -> None:
    (RECORDS / f"{part}.jsonl").write_text(to_jsonl(PARTS[part](libcrypto)), encoding="utf-8")


def stored(part: str) -> Sequence[Record]:
    return read_records(RECORDS / f"{part}.jsonl")


@cache
def stored_run(study: str) -> Results:
    return Results.stored(study, find_study(study).reference)
