"""Writes a page that needs no other file, and the files beside it."""

import base64
import operator
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

# The files that a figure may have under figures/.
FIGURE_SUFFIXES = ("png", "pdf", "csv")


def render(template: Path, **context: object) -> str:
    """The template extends base.html.jinja. Every value is escaped, and a Table shows itself."""
    return _environment(template.parent).get_template(template.name).render(context)


@cache  # with the templates that it has compiled
def _environment(folder: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([folder, Path(__file__).parent], encoding="utf-8-sig"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        png=lambda image: "data:image/png;base64," + base64.b64encode(image).decode("ascii"),
        count="{:,}".format,
    )
    environment.tests["contains"] = operator.contains
    return environment


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """In order, and by renaming, so that a run that is killed leaves no half of a file."""
    for name, contents in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(contents)
        partial.replace(path)
