"""The study's sweep.toml, checked."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveInt, ValidationError

from pqoffline.device.boards import Core
from pqoffline.errors import InvalidOption
from pqoffline.measure.benchmark import suggest
from pqoffline.measure.points import MESSAGE_BYTES, Point
from pqoffline.measure.records import one_problem
from pqoffline.schemes import scheme
from pqoffline.studies.data import read_toml

NAME = "lazy-falcon"

Sigmas = Annotated[set[NonNegativeFloat], Field(min_length=1)]


class Parameters(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    runs: PositiveInt
    cores: set[Core]
    device_runs: PositiveInt
    sigmas: Sigmas
    modelled_sigmas: Annotated[set[Annotated[float, Field(ge=0, le=1000)]], Field(min_length=1)]
    # With fewer, chance decides the model's round-off variance, even its sign.
    signatures_per_sigma: Annotated[int, Field(ge=4)]
    leakage_sigmas: Sigmas
    leakage_keys: Annotated[int, Field(ge=3)]
    leakage_counts: Annotated[set[PositiveInt], Field(min_length=1)]


def read_parameters(quick: bool, overrides: Mapping[str, object]) -> Parameters:
    for name in overrides:
        if name not in Parameters.model_fields:
            cure = suggest(name, Parameters.model_fields)
            raise InvalidOption(f"{NAME} has no parameter {name!r}: {cure}")
    sweep = read_toml(NAME, "sweep.toml")
    try:
        return Parameters(
            **{**sweep["parameters"], **(sweep["quick"] if quick else {}), **overrides}
        )
    except ValidationError as error:
        raise InvalidOption(f"bad parameter for {NAME} ({one_problem(error)})") from error


def read_points() -> list[Point]:
    return [
        Point(scheme(name), operation, block.get("message_bytes", MESSAGE_BYTES))
        for block in read_toml(NAME, "sweep.toml")["points"]
        for name in block["schemes"]
        for operation in block["operations"]
    ]
