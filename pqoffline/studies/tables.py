"""A paper's table beside our values, for the report and for Jupyter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined


@dataclass(frozen=True)
class Table:
    """Each column has a quantity, and says whose value it is. Rows are named by their keys."""

    title: str
    columns: Sequence[tuple[str, str]]
    rows: Mapping[str, Sequence[str]]
    note: str

    @property
    def groups(self) -> dict[str, int]:
        """The number of columns of each quantity."""
        names = [name for name, _ in self.columns]
        return {name: names.count(name) for name in names}

    def _repr_html_(self) -> str:
        return templates().get_template("table.html.jinja").render(table=self)


def templates() -> Environment:
    return Environment(
        loader=FileSystemLoader(Path(__file__).parent, encoding="utf-8-sig"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
