"""Importing the package, its build information, and what the wrapper of the core guards."""

import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

import pqoffline as pq
from pqoffline import _core
from pqoffline._core import falcon, lazy_falcon

CHECKOUT = Path(__file__).resolve().parents[1]


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )


def test_signing_loads_no_heavy_library():
    result = python(
        "import sys, pqoffline as pq; pq.scheme('oo-falcon-512').generate().sign(b'');"
        "print(*sys.modules)"
    )
    loaded = set(result.stdout.split())
    assert "pqoffline._core._native" in loaded
    assert not loaded & {"numpy", "pandas", "matplotlib", "scipy", "cryptography", "nacl", "typer"}


def test_every_public_name_exists():
    assert all(callable(getattr(pq, name)) and name in dir(pq) for name in pq.__all__)
    assert not hasattr(pq, "no_such_name")


def test_the_environment_forces_a_back_end(backend):
    code = "from pqoffline import _core; print(_core.build_info().backend)"
    assert python(code, PQOFFLINE_BACKEND=backend).stdout.strip() == backend


def test_the_fastest_back_end_is_the_default():
    code = "from pqoffline import _core; print(_core.build_info().backend)"
    assert python(code, PQOFFLINE_BACKEND="").stdout.strip() == _core.available_backends()[-1]


def test_forcing_a_missing_back_end_is_an_error():
    result = python("import pqoffline as pq; pq.scheme('falcon-512')", PQOFFLINE_BACKEND="sve2")
    assert result.returncode == 1
    assert "InvalidOption: PQOFFLINE_BACKEND is 'sve2'" in result.stderr


def test_the_build_is_described():
    build = _core.build_info()
    assert "-ffp-contract=off" in build.flags
    assert all([build.version, build.compiler, build.source_digest])


def test_edited_c_makes_the_build_stale(tmp_path):
    csrc = shutil.copytree(CHECKOUT / "csrc", tmp_path / "csrc")
    _core.check_build_is_current(csrc)
    _core.check_build_is_current(tmp_path / "no checkout")
    with (csrc / "ffi" / "glue.h").open("a") as header:
        header.write("\n")
    with pytest.raises(pq.Error, match="make install"):
        _core.check_build_is_current(csrc)


@pytest.mark.parametrize("operation", _core.INNER_OPERATIONS)
def test_inner_functions_give_a_sample_a_run(operation):
    samples = _core.time_inner(operation, logn=9, runs=3)
    assert len(samples) == 3
    assert any(samples)


@pytest.mark.parametrize(
    "bad",
    [{"operation": "x"}, {"runs": 0}, {"logn": 11}, {"arithmetic": "integer"}, {"sigma": 1000}],
)
def test_inner_timing_checks_its_arguments(bad):
    with pytest.raises(pq.InvalidOption):
        _core.time_inner(**{"operation": "falcon_sign", "logn": 9, "runs": 1, **bad})


def test_formats_that_would_overrun_a_buffer_never_reach_c():
    standard = falcon.Format.standard(10, "lazy")
    for limits in {"max_bytes": 1463}, {"max_bytes": 41}, {"logn": 11}:
        with pytest.raises(pq.InvalidOption):
            replace(standard, **limits)
    key = falcon.PrivateKey.generate(9, bytes(32), round3=False)
    for signer in falcon.Signer, lazy_falcon.Signer:
        with pytest.raises(pq.InvalidKey, match="degree"):
            signer(key, standard, "native")


def test_a_spent_token_signs_nothing():
    key = falcon.PrivateKey.generate(9, bytes(32), round3=True)
    signer = lazy_falcon.Signer(key, falcon.Format.standard(9, "lazy"), "integer")
    token = signer.draw_token(215, bytes(32))
    assert signer.sign(token, b"one")
    assert signer.sign(token, b"two") is None


def lets_other_threads_run(call):
    """Whether a waiting thread ever runs during the call, when Python itself never switches."""
    gate, ran = threading.Lock(), []
    gate.acquire()
    waiter = threading.Thread(target=lambda: ran.append(gate.acquire()))
    before = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        waiter.start()
        gate.release()
        for _ in range(500):
            call()
            if ran:
                return True
        return False
    finally:
        sys.setswitchinterval(before)
        waiter.join()


def test_calls_release_the_gil():
    assert not lets_other_threads_run(partial(sum, range(10_000)))
    message = bytes(1 << 20)
    key = pq.scheme("falcon-512").generate()
    lazy = pq.scheme("lazy-falcon-512", budget=600).generate()
    lazy.precompute(600)
    # os.urandom releases the GIL too, so these calls draw no randomness.
    for call in (
        partial(falcon.PrivateKey.generate, 9, bytes(32), round3=False),
        partial(key._signer.sign, message, draw=bytes),
        partial(key.public_key().verify, key.sign(message), message),
        partial(lazy.sign, message),
    ):
        assert lets_other_threads_run(call)
