"""Records as a pandas DataFrame, and DataFrames that print well."""

import os
import reprlib
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import pandas as pd

from pqoffline.records import selection
from pqoffline.records.key_forms import key_form
from pqoffline.records.quoted import source_notes, statistic_of
from pqoffline.records.record import InvalidResults, Record, Setting

_CUT_AT = 50  # characters, by pandas
_WORKLOAD = ("message_bytes", "batch_size")
_RECORD_COLUMNS = [name for name in Record.model_fields if name not in ("options", "parameters")]


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1e5 else f"{value:,.6g}"


def _readable() -> AbstractContextManager[object]:
    """Whole sentences, short lists of samples, and no exponent in a count.

    An option that the user has moved from pandas's default stands.
    """
    options: list[Any] = []
    for name, default, ours in (
        ("display.float_format", None, _number),
        ("display.max_colwidth", _CUT_AT, None),
        ("display.max_seq_items", 100, 3),
    ):
        chosen = pd.get_option(name)
        options += [name, ours if chosen == default else chosen]
    return pd.option_context(*options)


class _AnyFrame(type):
    """`assert_frame_equal` wants its first frame to be an instance of the second's type."""

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, pd.DataFrame)


class _AnySeries(type):
    """`assert_series_equal`, and so `assert_frame_equal`, wants two equal types."""

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is pd.Series

    __hash__ = type.__hash__


class Column(pd.Series, metaclass=_AnySeries):
    """A column or a row of a Frame. It differs from a Series only in how it prints."""

    _constructor = property(lambda _: Column)
    _constructor_expanddim = property(lambda _: Frame)

    def __repr__(self) -> str:
        shown = pd.Series(self)
        if self.dtype in (object, "str") and any(map(_is_long, self)):
            # pandas would set every value flush right with the longest sentence.
            texts = shown.map(_in_short)
            shown = texts.str.ljust(texts.str.len().max()).astype(self.dtype)
        with _readable():
            return "\n".join(map(str.rstrip, repr(shown).splitlines()))


def _is_long(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, str) and len(value) > _CUT_AT)


def _in_short(value: object) -> str:
    if isinstance(value, float):
        return _number(value)
    return reprlib.repr(value) if isinstance(value, list | dict) else str(value)


class Frame(pd.DataFrame, metaclass=_AnyFrame):
    """It differs from a DataFrame only in how it prints, as does any frame selected from it."""

    _constructor = property(lambda _: Frame)
    _constructor_sliced = Column

    def __repr__(self) -> str:
        brief, note = _in_brief(self)
        with _readable():
            if not note:
                return super().__repr__()
            rows = {name: pd.get_option(f"display.{name}") for name in ("max_rows", "min_rows")}
            return "\n".join([*map(str.rstrip, brief.to_string(**rows).splitlines()), "", note])

    def _repr_html_(self) -> str | None:
        brief, note = _in_brief(self)
        with _readable():
            table: str | None = pd.DataFrame._repr_html_(brief)  # type: ignore[attr-defined]
        return f"{table}<p><small>{note}</small></p>" if table and note else table


def _in_brief(frame: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Whole records in few enough columns to read, and a note that says so. Others stay whole."""
    names = list(frame.columns)
    if frame.empty or not frame.columns.is_unique or not {*_RECORD_COLUMNS} <= {*names}:
        return frame, ""
    between = names[names.index("scheme") + 1 : names.index("implementation")]
    settings = [name for name in between if name not in _RECORD_COLUMNS]
    hidden = ["format", "samples", "provenance"]
    hidden += ["implementation"] * bool(frame["implementation"].eq("pqoffline").all())
    brief = pd.DataFrame(frame).drop(columns=[*settings, *hidden]).dropna(axis=1, how="all")
    brief = brief.apply(lambda x: x if x.dtype.kind in "bif" else x.astype(object).fillna(""))
    if given := [name for name in settings if frame[name].notna().any()]:
        joined = [
            ", ".join(f"{name}={_setting(x)}" for name, x in row.items() if pd.notna(x) is True)
            for row in frame[given].to_dict("records")
        ]
        # Last and to the left, so that a long one pushes no number off the screen.
        width = max(map(len, joined))
        brief["(settings)".ljust(width)] = [text.ljust(width) for text in joined]
    return brief, (
        f"{len(frame):,} records. Each setting is a column of its own. "
        f"Not shown: {', '.join(hidden)} and empty columns."
    )


def _setting(value: object) -> object:
    """A gap in a column makes pandas hold its whole numbers as floats."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def to_frame(records: Sequence[Record]) -> pd.DataFrame:
    """One row a record. Each option and parameter is a column, empty where it does not apply.

    An option with a field's name, such as a batch's `format`, becomes `format_option`. The last
    column, `key_form`, says whether signing or verifying had a prepared or an encoded key.
    """
    fields = _RECORD_COLUMNS
    settings = dict.fromkeys(
        [name for record in records for name in _options(record)]
        + [name for record in records for name in record.parameters]
    )
    rows = [{**_options(record), **record.parameters, **record.model_dump()} for record in records]
    for row, record in zip(rows, records, strict=True):
        row |= {name: statistic_of(record, name) for name in ("median", "mean")}
    split = fields.index("implementation")
    added = [name for name in settings if name not in fields]
    frame = Frame(rows, columns=[*fields[:split], *added, *fields[split:]])
    if "key_form" not in frame:  # an experiment's own parameter of that name stands
        frame["key_form"] = [key_form(record) for record in records]
    return frame.astype({"median": float, "mean": float})


def load_results(source: str | os.PathLike[str], *, quoted_core: str | None = None) -> pd.DataFrame:
    """Stored results, or pqm4's benchmarks.csv as quoted records, with one row a record.

    `source` is a file, or a folder with a results.jsonl. `quoted_core` names the core that pqm4's
    table ran on, if its implementations' names do not. `attrs["notes"]` says what was left out.
    Raises InvalidResults if the file cannot be read.
    """
    records = selection.load_results(source, quoted_core)
    frame = to_frame(records)
    frame.attrs["notes"] = source_notes(records)
    return frame


def records_in(results: str | os.PathLike[str] | pd.DataFrame | Iterable[Record]) -> list[Record]:
    """Of stored results, of a frame from `bench` or `sweep`, or of a list."""
    if isinstance(results, str | os.PathLike):
        return selection.load_results(results)
    return as_records(results)


def as_records(results: pd.DataFrame | Iterable[Record]) -> list[Record]:
    """The rows of a frame from `to_frame`, in which every column that is no field is a setting."""
    if not isinstance(results, pd.DataFrame):
        records = list(results) if isinstance(results, Iterable) else [results]
        if strays := [each for each in records if not isinstance(each, Record)]:
            raise TypeError(
                "results are a path, a DataFrame or a list of records, not "
                f"{type(strays[0]).__name__}: give several as separate arguments"
            )
        return records
    fields = ("scheme", "implementation", "target", "operation", "metric", "basis", "provenance")
    if lacking := [name for name in (*fields, "samples") if name not in results]:
        raise InvalidResults(f"the DataFrame has no column {lacking[0]!r}: keep all of its columns")
    settings = [name for name in results if name not in (*Record.model_fields, "key_form")]
    records = []
    for row in results.to_dict("records"):
        if not isinstance(row["samples"], list):
            raise InvalidResults("the DataFrame's samples are not lists: use one that bench gave")
        given = {str(name): _setting(row[name]) for name in settings if pd.notna(row[name])}
        records.append(
            Record.of(
                row["samples"],
                **{name: row[name] for name in fields},
                options={x.removesuffix("_option"): given[x] for x in given if x not in _WORKLOAD},
                parameters={name: given[name] for name in given if name in _WORKLOAD},
                error=row["error"] if isinstance(row.get("error"), str) else None,
            )
        )
    return records


def _options(record: Record) -> dict[str, Setting]:
    return {
        f"{name}_option" if name in Record.model_fields else name: value
        for name, value in record.options.items()
    }
