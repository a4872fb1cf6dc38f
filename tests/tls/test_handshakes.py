"""Real handshakes under pyOpenSSL. They assert counts, never times."""

import os
import re
import stat
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest
from cryptography import x509

import pqoffline as pq
from pqoffline import _core, tls
from pqoffline.cli import main
from pqoffline.errors import MissingTool
from pqoffline.sweeps.experiments import find_experiment
from pqoffline.tls import harness, provider
from tests.native import tool

pytestmark = pytest.mark.usefixtures("tools")


@pytest.mark.parametrize(
    "name",
    [
        "falcon-512:arithmetic=emulated",
        "falcon-512:arithmetic=fixed",
        "ml-dsa-44",
        "ml-dsa-65",
        "ml-dsa-87",
        "sphincs-sha256-128f",
        "ecdsa-p256",
    ],
)
def test_a_plain_scheme_signs_every_handshake(name):
    run = tls.bench(name, 30, handshakes=20)
    assert (run.completed, run.errors, run.base_signatures) == (20, {}, 20)
    assert max(run.signature_bytes) <= 72 or name != "ecdsa-p256"


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("batch-falcon-512:arithmetic=emulated", harness.MAX_BATCH),
        ("batch-falcon-1024", 5),
        ("batch-sphincs-sha256-128f", 4),
        ("batch-slh-dsa-sha2-256f", 3),
    ],
)
def test_full_batches_share_one_signature(name, size):
    run = tls.bench(name, 30, handshakes=2 * size, max_batch=size, max_delay_seconds=1)
    assert (run.completed, run.errors, run.batch_sizes) == (2 * size, {}, [size, size])


def test_the_manual_has_every_code_point_and_none_is_taken():
    """The manual's table is the released one, so this also pins it."""
    manual = (Path(__file__).parents[2] / "docs" / "tls.md").read_text()
    row = r"^\| `(\S+)`.* (0x\w+), (0x\w+) \| 2.999.1.(\d+), 2.999.1.(\d+) \| (\d+) B"
    listed = {}
    for base, *points, plain_oid, batch_oid, node_bytes in re.findall(row, manual, re.M):
        listed[base] = int(points[0], 16), int(plain_oid)
        listed[f"batch-{base}"] = int(points[1], 16), int(batch_oid)
        assert pq.scheme(f"batch-{base}").options["node_bytes"] == int(node_bytes)
    own = [each for each in provider.tls_schemes().values() if each.name != provider.CONTROL]
    assert listed == {each.name: (each.code_point, int(each.private_oid[8:])) for each in own}
    taken = {0xFE00, 0xFE6F}  # by batch signatures outside TLS
    assert len({each.code_point for each in own} - taken) == len(own)
    for each in own:
        scheme = pq.scheme(each.name)
        assert scheme.budget is None
        assert scheme.max_signature_bytes < 1 << 16


def test_a_batch_of_32_adds_116_bytes_and_the_rest_leaves_at_the_deadline():
    run = tls.bench("batch-ml-dsa-44", 30, handshakes=33, max_delay_seconds=0.5)
    assert run.batch_sizes == [32, 1]
    assert sorted(run.signature_bytes) == [2420 + 36] + [2420 + 116] * 32


def test_the_experiment_accounts_for_every_offered_handshake():
    experiment = find_experiment("tls")
    model = experiment.model(scheme="batch-falcon-512", seconds=0.5, offered_rate=100)
    samples = {record.metric: record.samples for record in experiment.function(model)}
    completed = len(samples["latency_ns"])
    assert completed + samples["not_started"][0] == 50
    assert sum(samples["batch_size"]) == len(samples["signature_bytes"]) == completed
    assert samples["failures"] == [0]
    assert {"handshakes_per_second", "handshakes_per_cpu_second"} < samples.keys()


def test_another_scheme_than_the_one_asked_for_is_a_failure(monkeypatch):
    every = provider.offering(provider.preference(pq.scheme("falcon-512")))
    monkeypatch.setattr(provider, "offering", lambda _: every)
    run = tls.bench("falcon-512", 30, handshakes=3)
    assert (run.completed, run.errors) == (0, {"the server chose scheme 0xfe61": 3})


@pytest.mark.parametrize(
    ("base", "standard"), [("falcon-512", "ecdsa-p256"), ("ml-dsa-65", "ml-dsa-65")]
)
def test_each_client_gets_the_best_scheme_that_it_knows(base, standard):
    for client, scheme in ("unmodified", standard), ("plain", base), ("batch", f"batch-{base}"):
        assert tls.probe(f"batch-{base}", client) == tls.Probe(True, scheme, None)


def test_an_unmodified_client_needs_the_fallback():
    found = tls.probe(fallback=False)
    assert (found.connected, found.scheme) == (False, None)
    assert found.error


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("ed25519", {}, "TLS has no ed25519"),
        ("batch-falcon-512:format=ietf", {}, "default format only"),
        ("falcon-512", {"seconds": float("nan")}, "seconds must be"),
        ("falcon-512", {"max_batch": 129}, "max_batch must be"),
        ("falcon-512", {"max_batch": True}, "max_batch must be"),
        ("falcon-512", {"handshakes": 2.5}, "handshakes must be a whole number"),
        ("falcon-512", {"seconds": True}, "seconds must be"),
        ("falcon-512", {"offered_rate": -1}, "offered_rate must be"),
    ],
)
def test_bad_settings_are_refused(name, settings, cause):
    with pytest.raises(pq.InvalidOption, match=cause):
        tls.bench(name, **settings)


def test_a_run_names_the_profile_that_the_provider_used():
    with pytest.warns(UserWarning, match="in the profile fast only"):
        run = tls.bench("batch-falcon-512:arithmetic=emulated,profile=small", handshakes=2)
    assert str(run.scheme) == "batch-falcon-512:arithmetic=emulated"


def test_settings_may_be_numpys_numbers():
    settings = {"max_batch": np.uint8(128), "max_delay_seconds": np.float32(0)}
    run = tls.bench("batch-falcon-512", np.int64(60), handshakes=np.int64(3), **settings)
    assert (run.completed, run.failures) == (3, 0)


def test_openssl_lists_the_provider_without_a_warning(tmp_path):
    (tmp_path / "openssl.cnf").write_text(provider.configuration(pq.scheme("falcon-512"), {}))
    program = os.environ.get("PQOFFLINE_TEST_OPENSSL") or tool("openssl")
    if subprocess.check_output([program, "version"]).startswith((b"LibreSSL", b"OpenSSL 1")):
        pytest.skip("providers need OpenSSL 3")
    listed = subprocess.run(
        [program, "list", "-providers", "-verbose"],
        env=os.environ | {"OPENSSL_CONF": str(tmp_path / "openssl.cnf")},
        capture_output=True,
        text=True,
    )
    assert (listed.returncode, listed.stderr) == (0, "")
    ours = " ".join(listed.stdout.partition("\n  pqoffline\n")[2].split())
    version = metadata.version("pqoffline")
    assert ours.startswith(f"name: pqoffline research provider version: {version} status: active")


def test_a_missing_provider_names_the_cure(monkeypatch):
    model = find_experiment("tls").model(scheme="falcon-512")
    monkeypatch.setattr(_core, "__path__", [])
    with pytest.raises(MissingTool, match="libssl-dev"):
        model.tools()


def test_certificates_have_their_own_private_keys_and_replace_nothing(tmp_path):
    paths = tls.write_certificates("falcon-512", tmp_path)
    keys = [path for path in paths if path.suffix == ".key"]
    assert [stat.S_IMODE(key.stat().st_mode) for key in keys] == [0o600] * 3
    assert keys[0].read_text().splitlines()[2] != keys[1].read_text().splitlines()[2]
    authority = x509.load_pem_x509_certificate((tmp_path / "ca.crt").read_bytes())
    leaf = x509.load_pem_x509_certificate((tmp_path / "batch-falcon-512.crt").read_bytes())
    leaf.verify_directly_issued_by(authority)
    assert leaf.public_key_algorithm_oid.dotted_string == "2.999.1.1"

    last = paths.pop()
    content = last.read_bytes()
    for path in paths:
        path.unlink()
    with pytest.raises(pq.InvalidOption, match="File exists"):
        tls.write_certificates("falcon-512", tmp_path)
    assert (list(tmp_path.iterdir()), last.read_bytes()) == ([last], content)


def test_the_command_compares_plain_with_batch(monkeypatch, capsys):
    arguments = "pqoffline tls bench falcon-512 batch-falcon-512 --handshakes 8 --max-batch 4"
    monkeypatch.setattr(sys, "argv", arguments.split())
    try:
        status = main()
    except SystemExit as stop:
        status = stop.code
    output = capsys.readouterr().out
    assert not status
    assert output.count(" 0 failed") == 2
    assert "Batching falcon-512:" in output
