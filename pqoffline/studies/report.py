"""The report's folder: index.html, claims.json, results.jsonl and figures/."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from pqoffline.errors import InvalidOption
from pqoffline.records.record import RESULTS, to_jsonl
from pqoffline.report.page import FIGURE_SUFFIXES, write_files
from pqoffline.studies.page import NARROW, SIGNATURE, render_page
from pqoffline.studies.registry import usable_studies
from pqoffline.studies.study import Reproduction, Study
from pqoffline.targets.progress import show_progress

PAGE, CLAIMS, FIGURES = "index.html", "claims.json", "figures"
_PHONE_INCHES = 3.33


def check_folder(folder: Path, sources: Sequence[Path]) -> None:
    """Make sure that a report can go there, before any time is spent on it.

    A report replaces an earlier report's files and nothing else. `sources` are being redrawn.
    """
    names = [PAGE, CLAIMS] if _is_source(folder / RESULTS, sources) else [PAGE, CLAIMS, RESULTS]
    names += [name for study in usable_studies() for name in _figure_files(study)]
    is_report = (folder / PAGE).is_file() and SIGNATURE in (folder / PAGE).read_bytes()
    taken = [name for name in names if (folder / name).exists()]
    if taken and not is_report:
        raise InvalidOption(
            f"{folder / taken[0]} is not part of a pqoffline report and would be overwritten: "
            "choose another --out"
        )
    deepest = (folder / FIGURES).absolute()
    existing = next(path for path in (deepest, *deepest.parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InvalidOption(f"{existing} is not a folder that can be written: choose another --out")


def render(reproduction: Reproduction) -> dict[str, bytes]:
    """The files of a study's figures. What would spoil the whole report raises here."""
    study = reproduction.study
    files: dict[str, bytes] = {}
    names = list(reproduction.drawings)
    for name in show_progress(names, f"Drawing {study.name}") if names else ():
        files |= reproduction.figures[name].to_files(f"{FIGURES}/{study.name}-{name}")
        narrow = reproduction.figure(name, width=_PHONE_INCHES)
        files[_figure_file(study, name, NARROW)] = narrow.to_png()
    _texts([reproduction], files)
    return files


def _texts(reproductions: Sequence[Reproduction], figures: Mapping[str, bytes]) -> dict[str, bytes]:
    pngs = {
        (each.study.name, name): figures[_figure_file(each.study, name, "png")]
        for each in reproductions
        for name in each.drawings
    }
    claims = [asdict(claim) for each in reproductions for claim in each.verdicts]
    return {
        PAGE: render_page(reproductions, pngs, figures).encode(),
        CLAIMS: (json.dumps(claims, indent=2) + "\n").encode(),
    }


def write_report(
    folder: Path,
    reproductions: Sequence[Reproduction],
    figures: Mapping[str, bytes],
    sources: Sequence[Path],
) -> None:
    """Write into a checked folder. `figures` has what `render` gave for each study."""
    files = _texts(reproductions, figures)
    files |= {name: data for name, data in figures.items() if not name.endswith(f".{NARROW}")}
    if not _is_source(folder / RESULTS, sources):
        files[RESULTS] = to_jsonl(r for each in reproductions for r in each.run.records).encode()
    # The page goes first: it marks the folder as a report's, even if the rest is interrupted.
    write_files(folder, files)
    for study in usable_studies():  # an earlier report's figure must not pass for one of this run
        for name in _figure_files(study):
            if name not in files:
                (folder / name).unlink(missing_ok=True)


def _figure_file(study: Study, name: str, suffix: str) -> str:
    return f"{FIGURES}/{study.name}-{name}.{suffix}"


def _figure_files(study: Study) -> list[str]:
    return [_figure_file(study, name, x) for name in study.drawings for x in FIGURE_SUFFIXES]


def _is_source(path: Path, sources: Sequence[Path]) -> bool:
    return path.exists() and any(source.exists() and path.samefile(source) for source in sources)
