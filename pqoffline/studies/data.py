"""The data files of the built-in studies."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

# In a checkout this is a link to the top-level folder. A wheel holds a copy.
EXPERIMENTS = Path(__file__).parent / "experiments"


@cache
def read_toml(study: str, name: str) -> dict[str, Any]:
    return tomllib.loads((EXPERIMENTS / study / name).read_text(encoding="utf-8-sig"))
