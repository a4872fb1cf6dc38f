"""The record that every measurement becomes, and files of them in JSON Lines."""

import json
import math
import os
import statistics
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, Self, TypeVar, cast

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError, model_validator

from pqoffline.errors import InvalidInput
from pqoffline.inputs import FileKind, TooDeep, parse_nested
from pqoffline.schemes.options import plain

FORMAT = 1
RESULTS = "results.jsonl"  # the file of records in a folder of results

Basis = Literal["measured", "modelled", "quoted"]
Setting = bool | int | float | str | None
_Model = TypeVar("_Model", bound=BaseModel)

# Online signing by a scheme that retries, without the signatures that empty its store of coupons.
# Those are the dearest, and `online` counts them.
ONLINE_WITHIN_STORE = "online_within_store"


class InvalidResults(InvalidInput):
    """Stored results are damaged, incomplete, foreign or of a newer format."""


RESULTS_FILE = FileKind("a results.jsonl", InvalidResults, 2 << 30, "split it", max_line=1 << 25)


class Record(BaseModel):
    """The samples of one metric at one point. A failed point has `error` and no numbers."""

    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    format: int
    scheme: str
    options: dict[str, Setting]
    parameters: dict[str, Setting]
    implementation: str
    target: str
    operation: str
    metric: str
    basis: Basis
    samples: list[int | float]
    median: float | None
    mean: float | None
    provenance: dict[str, JsonValue]
    error: str | None = None

    @classmethod
    def of(cls, samples: Sequence[float], **fields: object) -> Self:
        """A record of the current format, with the median and mean of `samples` filled in."""
        for name in ("options", "parameters"):
            if isinstance(given := fields.get(name), dict):
                fields[name] = {key: plain(value) for key, value in given.items()}
        summary = _summarise([cast(float, plain(sample)) for sample in samples])
        return cls.model_validate({"format": FORMAT, **fields, **summary})

    @model_validator(mode="after")
    def _check_summary(self) -> Self:
        if bool(self.samples) == (self.error is not None):
            raise ValueError("a record needs either samples or an error")
        expected = _summarise(self.samples)
        for name, stored in (("median", self.median), ("mean", self.mean)):
            computed = expected[name]
            if isinstance(computed, float) and stored is not None:
                agrees = math.isclose(stored, computed, rel_tol=1e-9, abs_tol=1e-12)
            else:
                agrees = stored == computed
            if not agrees:
                raise ValueError(f"the {name} is not that of the samples")
        return self

    @property
    def identity(self) -> str:
        """The fields up to `metric`. They are equal for two records of the same point."""
        point = [self.scheme, self.options, self.parameters, self.implementation, self.target]
        return json.dumps([*point, self.operation, self.metric], sort_keys=True)

    def with_samples(self, samples: Sequence[float], **changes: object) -> Self:
        """A copy with other samples, their median and mean, and any other fields changed."""
        return self.of(samples, **self.model_dump(exclude={"samples"}) | changes)

    def with_provenance(self, extra: Mapping[str, JsonValue]) -> Self:
        return self.model_copy(update={"provenance": {**self.provenance, **extra}})

    def to_json(self) -> str:
        """One line, without its line end."""
        return self.model_dump_json(exclude={"error"} if self.error is None else None)


def _summarise(samples: Sequence[float]) -> dict[str, object]:
    return {
        "samples": list(samples),
        "median": float(statistics.median(samples)) if samples else None,
        "mean": statistics.fmean(samples) if samples else None,
    }


def to_jsonl(records: Iterable[Record]) -> str:
    return "".join(record.to_json() + "\n" for record in records)


def results_file(source: str | os.PathLike[str]) -> Path:
    """A file of records, or the results.jsonl in a folder."""
    path = Path(source).expanduser()
    return path / RESULTS if path.is_dir() else path


def read_records(path: Path) -> list[Record]:
    """All the records of a file, or InvalidResults naming the first line that is not one."""
    try:
        records = [
            parse_record(line, f"{path}, line {number}")
            for number, line in enumerate(RESULTS_FILE.lines(path), start=1)
            if line.strip()
        ]
    except OSError as error:
        raise InvalidResults(f"cannot read {path}: {error.strerror}") from error
    if not records:
        raise InvalidResults(f"{path} holds no records: measure again")
    return records


def parse_record(line: str, place: str) -> Record:
    try:
        fields = parse_nested(json.loads, line)
    except TooDeep as error:
        raise InvalidResults(f"{place} is not a pqoffline record: {error}") from error
    except ValueError as error:
        raise InvalidResults(
            f"{place} is not complete JSON: results hold one record a line"
        ) from error
    version = fields.get("format") if isinstance(fields, dict) else None
    if type(version) is not int or version < 1:
        raise InvalidResults(
            f"{place} is not a pqoffline record, whose `format` is a whole number: "
            "name a results.jsonl as it was written"
        )
    if version > FORMAT:
        raise InvalidResults(
            f"{place} has record format {version}, and this pqoffline reads {FORMAT}: upgrade it"
        )
    try:
        return _renamed(Record.model_validate(fields))
    except ValidationError as error:
        raise InvalidResults(f"{place} is damaged ({one_problem(error)})") from error
    except OverflowError as error:
        raise InvalidResults(f"{place} is damaged (a sample is too large)") from error


def _renamed(record: Record) -> Record:
    """The precomputation study of release 52013fe stored ONLINE_WITHIN_STORE as `online`.

    Only that study's records have `assumed_watts`, and these are the schemes that could retry.
    """
    if (
        record.operation == "online"
        and record.scheme in ("glp-1", "glp-2", "ml-dsa-44", "dilithium2")
        and "assumed_watts" in record.provenance
    ):
        return record.model_copy(update={"operation": ONLINE_WITHIN_STORE})
    return record


def stored_as(model: type[_Model], part: object, name: str) -> _Model:
    """A part of a stored record, checked against its model. `name` is for the error."""
    try:
        return model.model_validate(part)
    except ValidationError as error:
        raise InvalidResults(f"{name} is damaged ({one_problem(error)}): measure again") from error


def one_problem(error: ValidationError) -> str:
    """One complaint of a validation, in one line. For a union, the last is the most general."""
    problem = error.errors()[-1]
    message = problem["msg"].removeprefix("Value error, ")
    return f"{problem['loc'][0]}: {message}" if problem["loc"] else message
