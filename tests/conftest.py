"""Fixtures and settings that all tests share.

`backend` runs a test on the portable back end, and on AVX2 or NEON. Get a peer with
`pytest.importorskip`, and a compiler with `tests.native.compiler`, which first builds and runs a
small program with your flags. tests/library/ uses the CMake that PQOFFLINE_TEST_CMAKE names, which
in CI is 3.20.

These are longer checks: of Falcon's dropped candidates, of GeMSS on the emulator with every vector,
of each fuzzing harness, and of kills and signals at random moments.

    PQOFFLINE_SURVEY_KEYS=20000 make test ARGS="-s -k 'gives_up and 9'"
    PQOFFLINE_TEST_EVERY_PASS=1 make test
    PQOFFLINE_FUZZ_SECONDS=300 make assurance ARGS="-k test_fuzzing"
    python -m tests.schemes.keyfiles.stress 10000
"""

import gc
import os
import signal
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

import pqoffline as pq
from pqoffline._core._native import lib
from tests.native import tool

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

# A shell starts a background job with SIGINT ignored, which the tests' own children would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

NO_VECTORS = "the third-party vectors are not in ../shared/vectors: see docs/development.md"
BACKENDS = {"portable": lib.PQO_BACKEND_PORTABLE} | (
    {"neon": lib.PQO_BACKEND_NEON}
    if lib.pqo_backend_is_available(lib.PQO_BACKEND_NEON)
    else {"avx2": lib.PQO_BACKEND_AVX2}
)


@pytest.fixture(scope="session")
def vectors():
    """The folder of third-party vectors, which lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "vectors"
    if not folder.is_dir():
        pytest.skip(NO_VECTORS)
    return folder


@pytest.fixture(scope="session")
def stored_run():
    """A study's stored run by its name, judged and drawn once. Tests must not change it."""
    return cache(lambda name: pq.reproduce(name, results="reference"))


@pytest.fixture
def no_painting(monkeypatch):
    """Figures are drawn, but not laid out or painted, which is slow. Each file is b"image"."""
    monkeypatch.setattr("pqoffline.report.fitting.fit", lambda *_: None)
    for file_format in ("png", "pdf"):
        monkeypatch.setattr(f"pqoffline.report.export.{file_format}", lambda *_: b"image")


@pytest.fixture(params=list(BACKENDS))
def backend(request):
    """Run the test once on each back end, whose name this is."""
    before = lib.pqo_backend_get()
    if lib.pqo_backend_select(BACKENDS[request.param]) != lib.PQO_OK:
        pytest.skip(f"this CPU cannot run the {request.param} back end")
    yield request.param
    lib.pqo_backend_select(before)


@pytest.fixture(params=["zig", "gcc"])
def toolchain(request):
    """Run the test once with each compiler for Cortex-M, whose name this is."""
    if request.param == "gcc":
        tool("arm-none-eabi-gcc")
    return request.param


def pytest_collection_finish():
    """Otherwise a tenth of Python's time goes to searching the same objects for cycles."""
    gc.freeze()
    gc.set_threshold(20_000, 5, 5)


def pytest_sessionfinish(session, exitstatus):
    """CI installs all that a test can need but the vectors, so there any other skip fails."""
    if os.environ.get("CI") != "true" or exitstatus != 0:
        return
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    reasons = [str(report.longrepr) for report in reporter.stats.get("skipped", ())]
    if others := [reason for reason in reasons if NO_VECTORS not in reason]:
        reporter.write_line(f"\nFAILED: CI=true does not allow this skip: {others[0]}", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
    elif reasons:
        reporter.write_line(f"\nSkipped for want of ../shared/vectors: {len(reasons)}", yellow=True)
