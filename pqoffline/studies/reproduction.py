"""Running a study, or reading a stored run of it."""

import os
from collections.abc import Mapping
from pathlib import Path

from pqoffline.errors import InvalidOption
from pqoffline.measure.benchmark import suggest
from pqoffline.studies import lazy_falcon
from pqoffline.studies.data import reference_path
from pqoffline.studies.results import Results
from pqoffline.studies.study import Reproduction, Study

STUDIES = {study.name: study for study in [lazy_falcon.STUDY]}


def reproduce(
    study: str = "lazy-falcon",
    *,
    quick: bool = False,
    target: str = "host",
    port: str | None = None,
    parameters: Mapping[str, object] | None = None,
    results: str | os.PathLike[str] | None = None,
) -> Reproduction:
    """Run a study, and return its `results`, `claims` and `figures`. It writes no file.

    `quick` takes fewer samples, and `parameters` overrides those in the study's sweep.toml.
    The host is always timed. A `target` other than "host", such as a board with its `port`, takes
    the place of the study's emulated cores.
    With `results`, nothing is measured: it is a report's folder, a results.jsonl, or "reference"
    for the run that ships with pqoffline.
    """
    chosen = find_study(study)
    if results is None:
        records = chosen.measure(target, port, quick, parameters or {})
        return Reproduction(chosen, Results.of_run(study, records, quick))
    if parameters or port is not None or target != "host":
        raise InvalidOption(
            "stored results are redrawn as they were measured: give no target, port or parameters"
        )
    return Reproduction(chosen, Results.stored(study, results_path(study, results)))


def find_study(name: str) -> Study:
    if name not in STUDIES:
        raise InvalidOption(f"unknown study {name!r}: {suggest(name, STUDIES)}")
    return STUDIES[name]


def results_path(study: str, results: str | os.PathLike[str]) -> Path:
    if results == "reference":
        return reference_path(study)
    path = Path(results).expanduser()
    return path / "results.jsonl" if path.is_dir() else path
