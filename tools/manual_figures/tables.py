"""The manual's generated tables, in Markdown."""

from collections.abc import Sequence

from pqoffline.records.record import Record
from pqoffline.records.units import format_value, significant
from pqoffline.report.table import Table
from pqoffline.studies.lazy_falcon import side_channel
from pqoffline.studies.lazy_falcon.recovery_observations import recovery_series
from pqoffline.targets.benchmark import resolve_schemes
from pqoffline.targets.host.peers import COMPARISONS, Comparison
from tools import slh_dsa_speed
from tools.manual_figures.records import CORES, ON_CORES, SEED, stored, stored_run

# The README's rows, by the labels and key forms of both sides.
HEADLINE = {
    ("falcon-512 keygen", "py-fn-dsa keygen"): ("Falcon-512 key generation", "py-fn-dsa"),
    ("falcon-512 sign", "py-fn-dsa sign"): ("Falcon-512 signing, encoded key", "py-fn-dsa"),
    ("falcon-512 verify", "py-fn-dsa verify"): ("Falcon-512 verifying, encoded key", "py-fn-dsa"),
    ("oo-falcon-512 online", "Ed25519 (PyNaCl) sign"): (
        "`oo-falcon-512` online",
        "PyNaCl's Ed25519, which precomputes nothing",
    ),
    ("oo-falcon-512 online", "Ed25519 (AWS-LC) sign"): ("The same", "AWS-LC's, the fastest such"),
    ("oo-falcon-512 online", "ed25519-coupons online"): ("The same", "Ed25519 with coupons"),
    ("oo-falcon-512 offline+online", "Ed25519 (AWS-LC) sign"): (
        "The same with its offline work",
        "AWS-LC's Ed25519",
    ),
    ("ml-dsa-44 online", "our ml-dsa-44 sign"): ("ML-DSA-44 online", "Our own, with no coupons"),
}


def speed() -> str:
    records = stored("speed")
    cells: list[list[str] | str] = []
    for title, rows in COMPARISONS.items():
        cells += [title, *(_speed_row(row, records) for row in rows)]
    made = records[0].provenance
    table = Table(["Ours", "Peer", "Keys", "Time", "Ratio", "Goal"], cells, "lllrrr")
    return (
        f"{_markdown(table)}\nMeasured on {made['cpu']}, with {made['compiler']}. The back end is "
        f"{made['backend']}, with the extensions: {made['extensions'] or 'none'}.\n"
    )


def _speed_row(row: Comparison, records: Sequence[Record]) -> list[str]:
    ours, _, ratio = row.costs(records)
    goal = f"{row.goal:.2g}{', missed' * (ratio.value > row.goal)}" if row.goal else ""
    keys = " over ".join(dict.fromkeys([row.ours.keys, row.theirs.keys]))
    time = format_value(ours.value, "time_ns")
    return [row.ours.label, row.theirs.label, keys, time, significant(ratio.value), goal]


def headline() -> str:
    records = stored("speed")
    rows = {(x.ours.label, x.theirs.label): x for group in COMPARISONS.values() for x in group}
    return _markdown(
        Table(
            ["Ours", "Peer", "Ratio"],
            [
                [*words, significant(rows[sides].costs(records)[2].value, 2)]
                for sides, words in HEADLINE.items()
            ],
            "llr",
        )
    )


def cortex_m() -> str:
    records = stored("cortex-m")
    cells = []
    for name, operations in ON_CORES.items():
        scheme = resolve_schemes(name)[0]
        for operation in operations:
            found = {
                (r.target, r.metric): r
                for r in records
                if (r.scheme, r.operation) == (scheme.name, operation)
                and (r.options.get("profile") == "small") == name.endswith("small")
            }
            cycles = (significant(found[core, "cycles"].mean / 1000) for core in CORES)
            sizes = (f"{max(found['m4', x].samples):,.0f}" for x in ("ram_bytes", "code_bytes"))
            cells.append([name, operation, *cycles, *sizes])
    headers = ["Scheme", "Operation", "M0+", "M3", "M4", "M33", "RAM", "Code"]
    return (
        f"{_markdown(Table(headers, cells, 'llrrrrrr'))}\n"
        f"Cycles are modelled means, in thousands, of 10 to 100 runs with seed {SEED}: from bytes "
        f"to bytes, on 32-byte messages, in fast RAM, with {records[0].provenance['compiler']}.\n"
        "Keys are prepared, except in the `_unprepared` operations. RAM and code are the M4's, in "
        "bytes.\n"
    )


def slh_dsa() -> str:
    records = stored("slh-dsa")
    cells = []
    for family in ("sha2", "shake"):
        names = [name for name in slh_dsa_speed.SETS if family in name]
        ratios = (
            [slh_dsa_speed.ratio(records, name, operation) for name in names]
            for operation in slh_dsa_speed.OPERATIONS
        )
        cells.append([family.upper(), *(f"{min(x):.2f} to {max(x):.2f}" for x in ratios)])
    table = Table(["Sets", *slh_dsa_speed.OPERATIONS], cells, "lrrr")
    peer = records[-1]
    return (
        f"{_markdown(table)}\nThese are ratios of CPU time to {peer.implementation}'s, measured on "
        f"{peer.provenance['cpu']}.\n"
    )


def key_recovery() -> str:
    results = stored_run("lazy-falcon")
    cells = []
    for fallen, errors in zip(
        *(recovery_series(results, metric) for metric in ("recovered", "coefficient_error")),
        strict=True,
    ):
        keys = fallen.records[-1].samples
        close = (
            f"{count:,}"
            for count, record in zip(errors.counts, errors.records, strict=True)
            if min(record.samples) <= 1
        )
        share = f"{sum(keys):g} of {len(keys)}"
        cells.append([fallen.label, share, f"{fallen.counts[-1]:,}", next(close, "none")])
    headers = ["Blinding", "Keys recovered", "Within signatures", "First close estimate"]
    return _markdown(Table(headers, cells, "lrrr"))


def power_analysis() -> str:
    """The traces that the better hypothesis needs."""
    results = stored_run("lazy-falcon")
    trials = {
        "Traces without blinding": (side_channel.PLAIN_PRODUCT, side_channel.PLAIN_FRACTIONS),
        "With blinding": (side_channel.BLINDED_PRODUCT, side_channel.BLINDED_FRACTIONS),
    }
    noises = side_channel.needs(results, side_channel.PLAIN_PRODUCT)
    cells = []
    for title, hypotheses in trials.items():
        by_noise = zip(*(side_channel.needs(results, x).values() for x in hypotheses), strict=True)
        fewest = (min(each, key=lambda x: (x.traces, not x.is_found)) for each in by_noise)
        cells.append([title, *map(str, fewest)])
    headers = ["Noise, in bits", *(f"{noise:g}" for noise in noises)]
    return _markdown(Table(headers, cells, "l" + "r" * len(noises)))


def _markdown(table: Table) -> str:
    """Without the padding and the escapes of a table for users' text."""
    rule = ["---:" if side == "r" else "---" for side in table.align]
    blank = [""] * (len(rule) - 1)
    rows = [[f"**{row}**", *blank] if isinstance(row, str) else row for row in table.cells]
    return "".join(f"|{'|'.join(row)}|\n" for row in [table.headers, rule, *rows])


TABLES = {
    "speed": speed,
    "headline": headline,
    "cortex-m": cortex_m,
    "slh-dsa": slh_dsa,
    "key-recovery": key_recovery,
    "power-analysis": power_analysis,
}
