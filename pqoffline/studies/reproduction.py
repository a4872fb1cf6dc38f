"""Running a study, or reading a stored run of it."""

import os
import shutil
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import overload

from pqoffline.errors import Error, InvalidOption, MissingTool
from pqoffline.inputs import read_toml
from pqoffline.records.record import InvalidResults, read_records, results_file
from pqoffline.studies import report
from pqoffline.studies.registry import check_study, find_study
from pqoffline.studies.results import Results
from pqoffline.studies.study import Reproduction, Reproductions, Study
from pqoffline.sweeps.engine import run_whole
from pqoffline.sweeps.entry_points import STUDIES, BrokenEntry, ignored, registered
from pqoffline.sweeps.plan import make_plan
from pqoffline.targets.progress import overall_progress

# In a report's folder, the units of the runs that are not in the report yet.
UNFINISHED = ".unfinished"


@overload
def reproduce(
    study: str = ...,
    *,
    quick: bool = ...,
    target: str = ...,
    port: str | None = ...,
    parameters: Mapping[str, object] | None = ...,
    results: str | os.PathLike[str] | None = ...,
    out: str | os.PathLike[str] | None = ...,
) -> Reproduction: ...
@overload
def reproduce(
    study: list[str] | tuple[str, ...],
    *,
    quick: bool = ...,
    target: str = ...,
    port: str | None = ...,
    parameters: Mapping[str, object] | None = ...,
    results: str | os.PathLike[str] | None = ...,
    out: str | os.PathLike[str] | None = ...,
) -> Reproductions: ...
def reproduce(
    study: str | list[str] | tuple[str, ...] = "lazy-falcon",
    *,
    quick: bool = False,
    target: str = "host",
    port: str | None = None,
    parameters: Mapping[str, object] | None = None,
    results: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Reproduction | Reproductions:
    """Run a study, and return its `results`, `claims` and `figures`.

    `quick` takes fewer samples, and `parameters` overrides those in the study's sweep.toml.
    A `target` other than "host", such as a board with its `port`, takes
    the place of the study's emulated cores.
    With `results`, nothing is measured: it is a report's folder, a results.jsonl, or "reference"
    for the run that ships with the study.
    With `out`, the report is written to that folder, and a run that was stopped goes on from it.
    Without, no file is written.

    Given a list of names, it runs each, and `parameters` maps a name to that study's. A study that
    fails is then put in `failures`, its claims read "not run", and the others go on.
    """
    parameters = parameters or {}
    if results is not None and (parameters or port is not None or target != "host"):
        raise InvalidOption(
            "stored results are redrawn as they were measured: give no target, port or parameters"
        )
    if isinstance(study, str):
        names, parameters = [study], {study: parameters}
    else:
        names = list(dict.fromkeys(study))
    for name in names:
        check_study(name)
    own = {name: x for name, x in parameters.items() if name in names and isinstance(x, Mapping)}
    if not names or len(own) < len(parameters):
        raise InvalidOption(
            "name one study or more, and give parameters by study, as in "
            '{"precomputation": {"farads": 0.2}}'
        )
    folder = None if out is None else Path(out).expanduser()
    sources = [] if results is None or results == "reference" else [results_file(results)]
    if folder is not None:
        report.check_folder(folder, sources)
    run = partial(_run, quick=quick, target=target, port=port, results=results, out=folder)
    done = []
    figures: dict[str, bytes] = {}
    draws = folder is not None or not isinstance(study, str)  # else only measuring has a bar
    with overall_progress(names, "Reproducing") if draws else nullcontext(names) as steps:
        for name in steps:
            found = _stand_in(name)
            try:
                found = find_study(name)
                reproduction = run(found, own.get(name, {}))
                # A figure that cannot be drawn fails its own study only.
                if folder is not None:
                    figures |= report.render(reproduction)
                elif not isinstance(study, str):
                    _ = reproduction.figures
            except (Exception, SystemExit) as error:  # a user's study can raise anything
                if isinstance(study, str):
                    raise
                failure = (
                    error if isinstance(error, Exception) else Error(f"{name} exited ({error})")
                )
                reproduction = _failed(found, failure)
            done.append(reproduction)
    # With nothing to show, an earlier report is worth more than a new one.
    if folder is not None and not all(each.failure for each in done):
        report.write_report(folder, done, figures, sources)
        for each in done:
            if each.run.records and results is None:
                _forget(_unfinished(folder, each.study, quick))
    return done[0] if isinstance(study, str) else Reproductions(done)


def _failed(study: Study, failure: Exception) -> Reproduction:
    """With its claims as "not run", unless they are what no report can show."""
    with suppress(Exception):
        report.render(reproduction := Reproduction(study, failure))
        return reproduction
    return Reproduction(_stand_in(study.name), failure)


def _stand_in(name: str) -> Study:
    """For a study that cannot be loaded. It has no claims."""
    nowhere = Path(os.devnull)
    return Study(
        name=name, title=name, introduction="", folder=nowhere, observe=lambda _: {}, summarise=str
    )


def _run(
    study: Study,
    parameters: Mapping[str, object],
    *,
    quick: bool,
    target: str,
    port: str | None,
    results: str | os.PathLike[str] | None,
    out: Path | None,
) -> Reproduction:
    claims = study.read_claims()
    claims.check([*study.drawings, *study.tables])
    if results == "reference" and not study.reference.exists():
        raise InvalidResults(f"{study.name} comes with no stored run: measure it")
    if results is not None:
        path = study.reference if results == "reference" else results_file(results)
        return Reproduction(study, Results.stored(study.name, path), claims)
    try:
        source = study.folder / "sweep.toml"
        is_quick = quick and bool(read_toml(source, "sweep file").get("quick"))
        plan = make_plan(source, is_quick, {**parameters, **study.for_target(target, port)})
        records = run_whole(plan, out and _unfinished(out, study, quick))
    except MissingTool as error:
        return Reproduction(study, error, claims)
    return Reproduction(study, Results.of_run(study.name, records, is_quick), claims)


def _unfinished(out: Path, study: Study, quick: bool) -> Path:
    return out / UNFINISHED / f"{study.name}.{'quick' if quick else 'full'}"


def _forget(unfinished: Path) -> None:
    shutil.rmtree(unfinished, ignore_errors=True)
    with suppress(OSError):  # it may hold other runs
        unfinished.parent.rmdir()


def studies_in(results: str | None) -> tuple[list[str], list[str]]:
    """The studies that stored results hold a run of, or without results all that can be loaded.

    The second list says what is left out, and why.
    """
    if results is not None and results != "reference":
        records = read_records(results_file(results))
        held = dict.fromkeys(str(r.provenance["study"]) for r in records if "study" in r.provenance)
        names = [name for name in registered(STUDIES) if name in held]
        absent = [f"the study {name!r} is not installed" for name in held if name not in names]
        # Asking for any one study's run says why there is none.
        return (names, absent) if names else ([*held, *registered(STUDIES)][:1], [])
    names, faults = [], [str(fault) for fault in ignored(STUDIES)]
    for name in registered(STUDIES):
        try:
            if find_study(name).reference.exists() or results is None:
                names.append(name)
        except BrokenEntry as error:
            faults.append(str(error))
    return names, faults
