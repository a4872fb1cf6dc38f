"""The manual's examples run, and its table of schemes is true."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

import pqoffline as pq
from pqoffline.cli import main

DOCS = Path(__file__).resolve().parents[1] / "docs"


PAGES = [
    page for page in [*DOCS.glob("*.md"), DOCS.parent / "README.md"] if ">>>" in page.read_text()
]


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testfile(
        str(page), module_relative=False, optionflags=doctest.ELLIPSIS, encoding="utf-8"
    )
    assert result.attempted > 0
    assert result.failed == 0


def test_command_examples(capsys):
    examples = re.findall(
        r"^\$ pqoffline (.*?)\n(.*?)```", (DOCS / "cli.md").read_text(), re.S | re.M
    )
    assert examples
    for arguments, output in examples:
        assert main(shlex.split(arguments)) == 0
        assert capsys.readouterr().out == output


@pytest.mark.parametrize("name", pq.scheme_names())
def test_the_table_of_schemes(name):
    scheme = pq.scheme(name)
    cells = [
        f"`{name}`",
        scheme.security.status,
        scheme.public_key_bytes,
        "none" if scheme.budget else len(scheme.generate().to_bytes()),
        f"{'' if scheme.fixed_length else 'at most '}{scheme.max_signature_bytes}",
        scheme.budget or "unlimited",
    ]
    assert f"| {' | '.join(map(str, cells))} |" in (DOCS / "schemes.md").read_text().splitlines()
