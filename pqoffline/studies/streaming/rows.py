"""One scheme's line in the paper's tables: as published, and from a run."""

from dataclasses import dataclass, field
from statistics import fmean

from pqoffline.records.estimates import interval_of
from pqoffline.records.record import Record
from pqoffline.studies.data import read_toml
from pqoffline.studies.devices import last_device
from pqoffline.studies.results import Results, setting
from pqoffline.studies.streaming.measurements import NAME

CLOCK_HZ = 100e6  # the paper's security module
CAN, BUS = 500e3, 20e6  # its two links, in bits a second
RAM_BUDGET = 8192
ONE_PASS = "gemss-128:passes=1"
PAPER = {
    "sphincs-sha256-128s": "SPHINCS+-128s",
    "sphincs-sha256-128f": "SPHINCS+-128f",
    "rainbow-1": "Rainbow-I (broken)",
    "gemss-128": "GeMSS-128 (broken)",
    "dilithium2": "Dilithium2",
    "falcon-512": "Falcon-512",
}
# Those whose share of hashing is judged. Rainbow's and GeMSS's, 2% and 4% without the key check,
# are smaller than the error of subtracting a key check that was timed alone.
HASHING = ("sphincs-sha256-128s", "sphincs-sha256-128f", "dilithium2", "falcon-512")
LABELS = PAPER | {
    ONE_PASS: "GeMSS-128, one pass (broken)",
    "slh-dsa-sha2-128s": "SLH-DSA-128s",
    "slh-dsa-sha2-128f": "SLH-DSA-128f",
    "ml-dsa-44": "ML-DSA-44",
}

Cells = dict[str, float]


def with_times(cells: Cells) -> Cells:
    """Adds milliseconds as the paper has them: the link and the processor take turns."""
    times = {"can_ms": 8e3 * cells["volume"] / CAN, "bus_ms": 8e3 * cells["volume"] / BUS}
    if "cycles" in cells:
        times["compute_ms"] = 1e3 * cells["cycles"] / CLOCK_HZ
        times["total_ms"] = times["compute_ms"] + times["bus_ms"]
    return cells | times


def published(name: str) -> Cells:
    """Empty for a scheme that is not the paper's."""
    if name not in PAPER:
        return {}
    data = read_toml(NAME, "claims.toml")
    own = [claim for claim in data["claims"] if claim["id"].partition("-")[2] == name]
    claimed = {claim["id"].partition("-")[0]: claim["published"] for claim in own}
    return with_times(data["cells"][name] | claimed)


@dataclass(frozen=True)
class Row:
    name: str
    ours: Cells  # means, but the most of any memory; under the profile `fast`
    # RAM and cycles on one signature, by profile and chunk size, where 0 is the profile's own.
    forms: dict[tuple[str, int], tuple[float, float]]
    anchor_hash: str
    # Of the means that vary with the signature, and None where there was only one.
    intervals: dict[str, tuple[float, float] | None] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return LABELS.get(self.name, self.name)

    @property
    def paper(self) -> Cells:
        return published(self.name)


def rows(results: Results) -> dict[str, Row]:
    """The schemes that ran, with the paper's first."""
    ran = [_name(record) for record in results.some(operation="streamed")]
    ordered = dict.fromkeys([name for name in LABELS if name in ran] + ran)
    return {name: _row(name, results) for name in ordered}


def _name(record: Record) -> str:
    return ONE_PASS if record.options.get("passes") == 1 else record.scheme


def _row(name: str, results: Results) -> Row:
    own = Results([record for record in results.records if _name(record) == name])
    sizes = {"public_key": "public_key", "signature": "signature", "volume": "streamed"}
    ours = {cell: fmean(own.one(operation=operation).samples) for cell, operation in sizes.items()}
    intervals = {"volume": interval_of(own.one(operation="streamed"), "mean")}
    if (device := last_device(own)) is None:
        return Row(name, with_times(ours), {}, "", intervals)
    counted = Results(own.select(target=device.name, operation="stream_verify"))
    check = own.one(target=device.name, operation="key_check")
    whole = counted.one(profile="fast", metric="cycles")
    ours["cycles"] = fmean(whole.samples)
    ours["key_check"] = fmean(check.samples)
    ours["core"] = ours["cycles"] - ours["key_check"]
    cores = [count - ours["key_check"] for count in whole.samples]
    intervals["cycles"] = interval_of(whole, "mean")
    intervals["core"] = interval_of(whole.with_samples(cores), "mean")
    if counted.select(metric="hash_cycles"):  # a board has no profile
        hashes = counted.one(profile="fast", metric="hash_cycles").samples
        hashed = fmean(hashes)
        ours["whole_hashing"] = 100 * hashed / ours["cycles"]
        if name in HASHING:
            ours["hashing"] = 100 * (hashed - ours["key_check"]) / ours["core"]
            shares = [100 * (x - ours["key_check"]) / y for x, y in zip(hashes, cores, strict=True)]
            intervals["hashing"] = interval_of(whole.with_samples(shares), "mean")
    for cell, metric in {
        "ram": "ram_bytes",
        "buffer": "buffer_bytes",
        "stack": "stack_bytes",
        "code": "code_bytes_without_hash",
        "whole_code": "code_bytes",
    }.items():
        ours[cell] = max(counted.one(profile="fast", metric=metric).samples)
    ours["static"] = ours["ram"] - ours["buffer"] - ours["stack"]
    forms = {}
    for ram in counted.select(metric="ram_bytes"):
        profile, size = str(ram.options["profile"]), int(setting(ram, "chunk_bytes"))
        cycles = counted.one(profile=profile, chunk_bytes=size, metric="cycles")
        forms[profile, size] = ram.samples[0], cycles.samples[0]
    if ("small", 0) in forms:
        ours["small_ram"], ours["small_cycles"] = forms["small", 0]
    return Row(name, with_times(ours), forms, str(check.parameters["hash"]), intervals)
