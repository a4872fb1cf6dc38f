"""What a reader must know to judge a paper's table: its statistics, and how its rows differ."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from pqoffline.records.estimates import CONFIDENCE
from pqoffline.records.key_forms import explain_forms
from pqoffline.records.modelled import model_notes
from pqoffline.records.pqm4 import WHOLE_SCHEME, WORKSPACE_NOTE
from pqoffline.records.quoted import is_summary, runs_of, source_notes, statistic_of
from pqoffline.records.ratios import load_warning
from pqoffline.records.record import Record
from pqoffline.report.paper.columns import COSTS, SECTIONS, Column
from pqoffline.report.paper.rows import Row

MISSING = "\N{EN DASH}"
_UNSTATED = "unstated"
_MAX_NAMED = 4
_AMPLE_RUNS = 100
_SKEWED = 1.05  # a mean this many times its median deserves a word

# The records that each row shows, and what a note calls the row.
Shown = Mapping[Row, Sequence[Record]]
Names = Mapping[Row, str]


def notes_of(shown: Shown, names: Names, columns: Sequence[Column], margins: bool) -> list[str]:
    records = [record for own in shown.values() for record in own]
    failures = (
        f"{names[row]} failed in {record.operation}: {record.error}"
        for row, own in shown.items()
        for record in own
        if record.error is not None
    )
    notes = [
        " ".join(_statistics(shown, columns, margins)),
        " ".join([*model_notes(records), *explain_forms(records), *_scopes(records)]),
        " ".join(_conditions(shown, names)),
        " ".join(source_notes(row.first for row in shown)),
        load_warning(records) or "",
        *dict.fromkeys(failures),
    ]
    if broken := dict.fromkeys(row.name for row in shown if row.security == "broken"):
        notes.insert(0, f"Broken, and not to be used: {', '.join(broken)}.")
    return list(filter(None, notes))


def runs_in(records: Iterable[Record]) -> str:
    """Of the costs, if there are any: a size is taken once."""
    records = [record for record in records if record.samples]
    costs = [record for record in records if record.metric in COSTS] or records
    counts = sorted({count for record in costs if (count := runs_of(record))})
    return " to ".join(f"{count:,}" for count in dict.fromkeys(counts[:1] + counts[-1:]))


def _statistics(shown: Shown, columns: Sequence[Column], margins: bool) -> Iterator[str]:
    if len(targets := {row.first.target for row in shown}) == 1:
        yield f"Target: {targets.pop()}."
    if len(runs := {runs_in(own) for own in shown.values()} - {""}) == 1:
        yield f"Runs: {runs.pop()}."
    if margins:
        yield (
            f"A {CONFIDENCE:.0%} confidence interval (CI) covers the variation between runs, "
            "and no other error."
        )
    cells = [(row.records.get(column.figure), column) for row in shown for column in columns]
    costs = [(r, c.statistic) for r, c in cells if r and r.metric in COSTS and r.samples]
    if margins and any(statistic == "mean" and _may_retry(r) for r, statistic in costs):
        yield f"With under {_AMPLE_RUNS} runs, it can be too narrow for a signer that retries."
    if any(is_summary(r) and statistic == "median" for r, statistic in costs):
        yield "pqm4 gives means and no medians."
    skews = [
        r.mean / r.median
        for r, statistic in costs
        if statistic in ("mean", "median") and r.mean and r.median
    ]
    if skews and max(skews) >= _SKEWED:
        yield f"Some runs take much longer: a mean is up to {max(skews):.2f} times its median."
    if any(r is None or (r.samples and statistic_of(r, c.statistic) is None) for r, c in cells):
        yield "A dash is a figure that the results do not have."
    if any(r is None and column.unit.metric.startswith("hash_") for r, column in cells):
        yield "Hashing is counted only in a run with a profile."


def _may_retry(record: Record) -> bool:
    """Whether it is a few counts of signing, which might all have missed the long runs."""
    is_count = record.metric in ("cycles", "instructions")
    is_few = len(record.samples) < _AMPLE_RUNS and len(set(record.samples)) > 1
    return is_count and is_few and record.operation.startswith("sign")


def _scopes(records: Sequence[Record]) -> Iterator[str]:
    if any(r.operation == WHOLE_SCHEME and r.metric in SECTIONS for r in records):
        yield "Own size leaves out shared code, such as hashing and the C library."
    if any(r.metric == "stack_bytes" and r.implementation == "pqoffline" for r in records):
        yield WORKSPACE_NOTE
    if any(record.metric == "ram_bytes" for record in records):
        yield "RAM has the key, the buffers and the stack."
    if any("folder_compiler" in record.provenance for record in records):
        yield "A scheme in C expands its own key in every call, inside a construction too."


def _conditions(shown: Shown, names: Names) -> Iterator[str]:
    common_flags = _common_flags(record for own in shown.values() for record in own)

    def flags(record: Record) -> str | None:
        """The optimisation, and whatever other builds by that compiler for that target lack."""
        # The last of a repeated flag stays, since it is the one that counts.
        given = str(record.provenance.get("flags") or "").split()
        words = list(dict.fromkeys(reversed(given)))[::-1]
        usual = common_flags.get(_build(record), set())
        return " ".join(x for x in words if x.startswith(("-O", "-flto")) or x not in usual) or None

    facts: dict[str, Callable[[Record], object]] = {
        "compiler": lambda r: r.provenance.get("compiler") or _UNSTATED,
        "flags": flags,
        "compiler of the folder": lambda r: r.provenance.get("folder_compiler"),
        "optimisation of the folder": _folders_optimisation,
        "processor": _processor,
        "seed": lambda r: r.provenance.get("seed"),
    }
    for title, fact in facts.items():
        yield from _state(
            title, {row: _values(map(fact, own)) for row, own in shown.items()}, names
        )
    parameters = (name for own in shown.values() for record in own for name in record.parameters)
    for name in dict.fromkeys(parameters):
        values = {
            row: _workload(own, name) for row, own in shown.items() if name not in row.workload
        }
        title = "message length in bytes" if name == "message_bytes" else name.replace("_", " ")
        yield from _state(title, values, names)


def _folders_optimisation(record: Record) -> str | None:
    """Of a scheme in C inside a construction."""
    given = str(record.provenance.get("folder_flags") or "").split()
    return " ".join(word for word in given if word.startswith("-O")) or None


def _build(record: Record) -> tuple[str, str]:
    return record.target, str(record.provenance.get("compiler"))


def _common_flags(records: Iterable[Record]) -> dict[tuple[str, str], set[str]]:
    common: dict[tuple[str, str], set[str]] = {}
    for record in records:
        words = set(str(record.provenance.get("flags") or "").split())
        common.setdefault(_build(record), words).intersection_update(words)
    return common


def _processor(record: Record) -> str | None:
    made = record.provenance
    if "cpu" not in made:
        return None
    if isinstance(clock := made.get("clock_hz"), int | float) and "wait_states" in made:
        return f"{made['cpu']} at {clock / 1e6:g} MHz with {made['wait_states']} flash wait states"
    backend = f" with the {made['backend']} back end" if made.get("backend") else ""
    return f"{made['cpu']}{backend}"


def _values(values: Iterable[object]) -> str:
    return " and ".join(dict.fromkeys(str(value) for value in values if value is not None))


def _workload(records: Sequence[Record], name: str) -> str:
    """As in "59 but 32 for stack", which is how pqm4 measures."""
    having = [record for record in records if name in record.parameters]
    others = [r for r in having if r.parameters[name] != having[0].parameters[name]]
    if not others:
        return _values(record.parameters[name] for record in having)
    usual = {record.metric for record in having if record not in others}
    exceptions = (
        f"{r.parameters[name]} for "
        f"{r.operation if r.metric in usual else r.metric.removesuffix('_bytes')}"
        for r in others
    )
    return f"{having[0].parameters[name]} but {_values(exceptions)}"


def _state(title: str, values: Mapping[Row, str], names: Names) -> Iterator[str]:
    """One sentence, which names the rows if they differ. A row with no value is passed over."""
    groups: dict[str, list[Row]] = {}
    for row, value in values.items():
        if value:
            groups.setdefault(value, []).append(row)
    if len(groups) > 1:
        parts = (f"{value} ({_describe(rows, names)})" for value, rows in groups.items())
        yield f"The rows differ in {title}: {'; '.join(parts)}."
    elif groups and _UNSTATED not in groups:
        ((value, rows),) = groups.items()
        which = "" if len(rows) == len(names) else f" ({_describe(rows, names)})"
        yield f"{title.capitalize()}: {value}{which}."


def _describe(rows: Sequence[Row], names: Names) -> str:
    """By their basis, target or source if that picks out just these rows, and otherwise by name."""
    traits: dict[str, Callable[[Row], str]] = {
        "{} rows": lambda row: row.first.basis,
        "rows on {}": lambda row: row.first.target,
    }
    # A paper's reader knows a source only if the table names it.
    if len(rows) > _MAX_NAMED or all(row.source in names[row] for row in rows):
        traits["rows from {}"] = lambda row: row.source
    for phrase, trait in traits.items():
        values = dict.fromkeys(map(trait, rows))
        if sum(trait(row) in values for row in names) == len(rows):
            return phrase.format(" and ".join(values))
    more = f" and {len(rows) - _MAX_NAMED} more" if len(rows) > _MAX_NAMED else ""
    return ", ".join(names[row] for row in rows[:_MAX_NAMED]) + more
