"""The manual's links resolve, its examples run, and its table of schemes is true."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
import typer

import pqoffline as pq
from pqoffline.cli import main
from pqoffline.cli.app import build_app
from pqoffline.errors import MissingTool
from pqoffline.schemes.hsm.softhsm import find_softhsm, throwaway_token
from pqoffline.tls import provider
from tools.manual_figures import pages as generated
from tools.manual_figures.tables import TABLES
from tools.manual_figures.values import values

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
SOURCES = ["csrc", "experiments", "firmware", "notebooks", "pqoffline", "tests", "tools"]

# A block after a line such as "`xor.S`:" is a file for the reader to save.
BLOCK = re.compile(r"(?:^`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```", re.S | re.M)

# Commands that are parsed and not run, and what they need.
ONLY_PARSED = {
    r"--port ": "a board",
    r"--scheduler ": "a cluster",
    r"--toolchain gcc": "another compiler",
    r"--against ": "a git repository",
    r"^board time .*crypto_sign/": "a checkout of pqm4",
    r"--elf |--csv (scope|js)\.csv|my-ed25519|my-board": "the reader's own files",
    r"\./crypto_sign/ml-dsa|mine\.jsonl": "a pqm4 checkout",
    r"^bench \S+ [^-]\S* .*--target m|^sweep sweep.toml": "several images",
    r"^reproduce(?!.*--from)|^prove|--peers": "minutes",
}
FEWER_SAMPLES = {"bench": "--runs 1", "tls bench": "--seconds 0.2 --handshakes 40 --rounds 1"}
EXAMPLE_MODULE = "/usr/lib/softhsm/libsofthsm2.so"


def read(path):
    return path.read_text(encoding="utf-8")


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", read(page)), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def resolves(target, page):
    name, _, anchor = target.partition("#")
    path = page.parent / name if name else page
    return path.exists() and (not anchor or anchor in anchors(path))


def links(page):
    return re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", read(page)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    assert [target for target in links(page) if not resolves(target, page)] == []


def test_the_readme_links_to_every_page():
    assert {ROOT / target for target in links(PAGES[0])} >= set(PAGES[1:])


def test_each_figure_stands_once_and_follows_from_the_records_or_the_code():
    pages = generated.pages()
    manual = "".join(pages.values())
    for marker, names in [(generated.TABLE, TABLES), (generated.VALUE, values())]:
        assert sorted(found["name"] for found in marker.finditer(manual)) == sorted(names)
    assert {page: read(page) for page in pages} == pages, "run python -m tools.manual_figures"


def test_pages_that_the_source_names_exist():
    suffixes = {".py", ".c", ".h", ".S", ".inc", ".toml", ".ipynb", ".jinja"}
    named = {
        (target, path)
        for folder in SOURCES
        for path in (ROOT / folder).rglob("*")
        if path.suffix in suffixes
        for target in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", read(path))
    }
    assert named
    assert [(target, path) for target, path in named if not resolves(target, PAGES[0])] == []


def commands(block):
    """The arguments of each pqoffline command in a shell block, and the output shown after it."""
    block = block.replace("\\\n", "")
    prompted = re.findall(r"^\$ pqoffline (.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
    bare = [(line, "") for line in re.findall(r"^pqoffline (.*)", block, re.M)]
    for line, output in prompted + bare:
        yield shlex.split(line.partition("&&")[0], comments=True), output


def parse(arguments):
    command = typer.main.get_command(build_app(arguments[0]))
    while hasattr(command, "commands"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    command.make_context("pqoffline", list(arguments))


def run_command(arguments, shown, capsys):
    arguments, saved = (arguments[:-2], arguments[-1]) if ">" in arguments else (arguments, None)
    parse(arguments)
    line = " ".join(arguments)
    if any(re.search(pattern, line) for pattern in ONLY_PARSED):
        return
    for start, options in FEWER_SAMPLES.items():
        if line.startswith(start):
            arguments = [*arguments, *options.split()]
    capsys.readouterr()
    status = main(arguments)
    output, errors = capsys.readouterr()
    assert status == 0, f"{line}: {errors}"
    assert not shown or output == shown
    if saved:
        Path(saved).write_text(output)


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """A working folder with a message, and a PPK2 export of one round's four phases."""
    monkeypatch.chdir(tmp_path)
    Path("report.pdf").write_bytes(b"a report")
    rows = (f"{i / 100},{1000 + 4000 * (i // 200 % 2)},{i // 200 % 2}\n" for i in range(1800))
    Path("ppk.csv").write_text("Timestamp(ms),Current(uA),D0\n" + "".join(rows))


def run_with_hsm(code, names, monkeypatch):
    if not (module := find_softhsm()):
        pytest.skip("needs SoftHSM2 (apt install softhsm2) and the hsm extra")
    with throwaway_token(module) as token:
        monkeypatch.setenv("PQOFFLINE_HSM_PIN", token.pin)
        exec(code.replace(EXAMPLE_MODULE, token.module), names)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(read(page))], ids=lambda page: page.name
)
def test_examples(page, readers_folder, capsys, monkeypatch):
    """A page's blocks run in order, in one folder and with one set of names."""
    if page.name == "tls.md":
        try:
            provider.module_path()
        except MissingTool as error:
            pytest.skip(str(error))
    if page.name == "harvesting.md":
        pytest.importorskip("pvlib")
    names = {"__name__": "example"}
    for file, language, code in BLOCK.findall(read(page)):
        if file:
            Path(file).parent.mkdir(exist_ok=True)
            Path(file).write_text(code)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(
                test, clear_globs=False
            )
            assert result.attempted > 0 and result.failed == 0
            names = test.globs
        elif language == "python" and EXAMPLE_MODULE in code:
            run_with_hsm(code, names, monkeypatch)
        elif language == "python":
            exec(code, names)
        elif language in ("sh", "console"):
            for arguments, shown in commands(code):
                run_command(arguments, shown, capsys)


def test_a_wrong_example_is_noticed(capsys):
    with pytest.raises(typer.TyperException):
        run_command(["prove", "--quickly"], "", capsys)
    [(arguments, shown)] = commands("$ pqoffline schemes \\\n  ed25519\nsomething else\n")
    assert (arguments, shown) == (["schemes", "ed25519"], "something else\n")
    with pytest.raises(AssertionError):
        run_command(arguments, shown, capsys)
    assert not resolves("cli.md#no-such-heading", DOCS / "api.md")


@pytest.mark.parametrize("name", pq.scheme_names())
def test_the_table_of_schemes(name):
    scheme = pq.scheme(name)
    cells = [
        f"`{name}`",
        scheme.security.status,
        scheme.security.bits,
        scheme.security.category or "none",
        scheme.public_key_bytes,
        "none" if scheme.budget else len(scheme.generate().to_bytes()),
        f"{'' if scheme.fixed_length else 'at most '}{scheme.max_signature_bytes}",
        scheme.budget or "unlimited",
    ]
    assert f"| {' | '.join(map(str, cells))} |" in (DOCS / "schemes.md").read_text().splitlines()
