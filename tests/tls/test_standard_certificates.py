"""Plain ML-DSA under the identifiers of RFC 9881, and under the private ones of the release.

`released/` is what that release's `tls certs ml-dsa-44` wrote, but for the ECDSA pair and the
module's path. Its keys protect nothing.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import load_pem_private_key

import pqoffline as pq
from pqoffline import tls
from pqoffline.schemes.pkix.identifiers import IDENTIFIERS
from pqoffline.tls import provider
from tests.native import tool
from tests.tls.test_stock_openssl import OPENSSL, negotiated, openssl, serving

SETS = ["ml-dsa-44", "ml-dsa-65", "ml-dsa-87"]
RELEASED = Path(__file__).with_name("released")

pytestmark = pytest.mark.usefixtures("tools")
needs_3_5 = pytest.mark.skipif(not OPENSSL, reason="set PQOFFLINE_TEST_OPENSSL to an openssl 3.5")


@pytest.mark.parametrize("name", SETS)
def test_cryptography_reads_the_certificate_and_the_key(name, tmp_path):
    tls.write_certificates(name, tmp_path)
    authority, leaf = (
        x509.load_pem_x509_certificate((tmp_path / f"{each}.crt").read_bytes())
        for each in ("ca", name)
    )
    leaf.verify_directly_issued_by(authority)
    key = load_pem_private_key((tmp_path / f"{name}.key").read_bytes(), None)
    assert type(key).__name__ == f"MLDSA{name[-2:]}PrivateKey"
    pq.scheme(name).load_public_key(leaf.public_key().public_bytes_raw()).verify(
        key.sign(b"hello"), b"hello"
    )


@needs_3_5
@pytest.mark.parametrize("name", SETS)
def test_stock_openssl_needs_no_provider_at_either_end(name, tmp_path):
    tls.write_certificates(name, tmp_path)
    assert openssl(tmp_path, f"verify -CAfile ca.crt {name}.crt", os.devnull).returncode == 0
    for configuration in os.devnull, "openssl.cnf":
        with serving(tmp_path, name, "ecdsa-p256", configuration) as client:
            assert negotiated(openssl(tmp_path, client, os.devnull)) == name.replace("-", "")


@pytest.mark.parametrize("name", SETS)
def test_the_systems_openssl_signs_and_verifies_with_the_provider(name, tmp_path):
    """Debian 12 has OpenSSL 3.0, where the provider reads the standard identifiers."""
    program = tool("openssl")
    if subprocess.check_output([program, "version"]).startswith((b"LibreSSL", b"OpenSSL 1")):
        pytest.skip("providers need OpenSSL 3")
    tls.write_certificates(name, tmp_path)
    (tmp_path / "message").write_bytes(b"hello")
    sign = f"pkeyutl -sign -rawin -in message -inkey {name}.key -out signature"
    verify = f"pkeyutl -verify -rawin -in message -certin -inkey {name}.crt -sigfile signature"
    for command in sign, verify, f"verify -CAfile ca.crt {name}.crt":
        done = openssl(tmp_path, command, program=program)
        assert done.returncode == 0, done.stdout
    leaf = x509.load_pem_x509_certificate((tmp_path / f"{name}.crt").read_bytes())
    leaf.public_key().verify((tmp_path / "signature").read_bytes(), b"hello")
    (tmp_path / "message").write_bytes(b"other")
    assert openssl(tmp_path, verify, program=program).returncode == 1


def test_the_manual_has_the_standard_names():
    manual = (Path(__file__).parents[2] / "docs" / "tls.md").read_text()
    listed = re.findall(r"^\| `(\S+)` \| `(\w+)` \| (0x\w+) \| ([\d.]+) \|", manual, re.M)
    own = provider.tls_schemes().values()
    assert listed == [
        (each.name, each.openssl_name, f"{each.code_point:#06x}", IDENTIFIERS[each.name])
        for each in map(provider.standard_form, own)
        if each not in own
    ]
    assert [row[0] for row in listed] == SETS


@needs_3_5
@pytest.mark.parametrize("configuration", ["openssl.cnf", "new/openssl.cnf"])
def test_the_releases_certificates_still_shake_hands(configuration, tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "released")
    text = (folder / "openssl.cnf").read_text()
    (folder / "openssl.cnf").write_text(text.replace("MODULE", str(provider.module_path())))
    tls.write_certificates("ml-dsa-44", folder / "new")
    with serving(folder, "batch-ml-dsa-44", "ml-dsa-44", configuration) as client:
        for name in "pqo-batch-ml-dsa-44", "pqo-ml-dsa-44":
            command = f"{client} -no_check_time -sigalgs {name}"
            assert negotiated(openssl(folder, command, configuration)) == name
