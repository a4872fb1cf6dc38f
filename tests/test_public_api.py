"""Users' scripts depend on every line of public_api.txt. It may grow, and must lose nothing."""

import inspect
import re
from pathlib import Path

import pqoffline as pq
from pqoffline import energy, plugin, records, studies, sweeps, targets, testing, tls
from pqoffline.analysis import harvesting, kernels
from pqoffline.studies.study import Reproduction

MODULES = {
    module.__name__: module
    for module in (
        pq,
        testing,
        plugin,
        kernels,
        energy,
        harvesting,
        records,
        studies,
        sweeps,
        targets,
        tls,
    )
}
PINNED = Path(__file__).with_name("public_api.txt").read_text().splitlines()
MANUAL = Path(__file__).parents[1] / "docs" / "api.md"


def objects():
    """What the public functions return, by the names that the pinned lines give them."""
    scheme, batch_key = pq.scheme("falcon-512"), pq.scheme("batch-falcon-512").generate()
    key = scheme.generate()
    return {
        "scheme": scheme,
        "security": scheme.security,
        "key": key,
        "public": key.public_key(),
        "batch_key": batch_key,
        "batch_public": batch_key.public_key(),
        "verifier": scheme.stream_verifier(key.public_key().anchor(), len(key.sign(b"")), 0),
        "BatchingSigner": pq.BatchingSigner,
        "Kernels": kernels.Kernels,
        "Reproduction": Reproduction,
        "Record": records.Record,
        "results": studies.Results([]),
    }


def arguments(value):
    """How a function or a class is called, without annotations; nothing for any other value."""
    is_class = inspect.isclass(value) and not issubclass(value, Exception)
    if not (is_class or inspect.isfunction(value) or inspect.ismethod(value)):
        return ""
    bare = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(value).parameters.values()
        if parameter.name != "self"
    ]
    return re.sub(r"<function .*? at \w+>", "<function>", str(inspect.Signature(bare)))


def split(line):
    owner, _, name = line.partition("(")[0].rpartition(".")
    return owner, name


def exported():
    return {(owner, name) for owner, module in MODULES.items() for name in module.__all__}


def test_names_and_signatures_are_as_pinned():
    owners = MODULES | objects()
    assert [
        f"{owner}.{name}{arguments(getattr(owners[owner], name))}"
        for owner, name in map(split, PINNED)
    ] == PINNED
    assert {(owner, name) for owner, name in map(split, PINNED) if owner in MODULES} == exported()


def listed_in_the_manual():
    table = MANUAL.read_text().partition("## What is public")[2].partition("\n## ")[0]
    listed, module = set(), None
    for first, names in re.findall(r"^\| (?:`([\w.]+)` )?\| (`.*?) \|", table, re.MULTILINE):
        module = first or module
        listed |= {(module, name) for name in re.findall(r"`(\w+)`", names)}
    return listed


def test_the_manual_lists_exactly_the_exported_names():
    # The manual teaches the simulator's own home. The pinned lines have its released one.
    home = {"pqoffline.analysis.harvesting": "pqoffline.energy.harvesting"}
    assert listed_in_the_manual() == {(home.get(owner, owner), name) for owner, name in exported()}


def internal_imports(text):
    """What a page imports from the package, or a module of it, that is not public."""
    imports = re.findall(r"^(?:>>> )?from (pqoffline[\w.]*) import (.*)", text, re.MULTILINE)
    names = {f"{module}.{name}" for module, listed in imports for name in listed.split(", ")}
    names |= set(re.findall(r"^(?:>>> )?import (pqoffline\.[\w.]+)", text, re.MULTILINE))
    table = listed_in_the_manual()
    return names - {module for module, _ in table} - {".".join(pair) for pair in table}


def test_no_page_teaches_an_internal_import():
    pages = [MANUAL.parents[1] / "README.md", *MANUAL.parent.glob("*.md")]
    assert {name for page in pages for name in internal_imports(page.read_text())} == set()
    lesson = ">>> from pqoffline.targets import Machine, progress\nimport pqoffline.keys\n"
    assert internal_imports(lesson) == {"pqoffline.targets.progress", "pqoffline.keys"}
