"""Certificates for localhost, from a throw-away ECDSA authority."""

import base64
import os
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

from pqoffline.errors import InvalidOption
from pqoffline.tls import provider

LOOPBACK = "127.0.0.1"
_DAYS = 90
_AUTHORITY = x509.Name.from_rfc4514_string("CN=pqoffline test authority")
_INTEGER, _BIT_STRING, _OCTET_STRING, _OID, _SEQUENCE = 2, 3, 4, 6, 0x30
_ECDSA_WITH_SHA256 = bytes.fromhex("2a8648ce3d040302")


def write_certificates(scheme: str, folder: str | os.PathLike[str]) -> list[Path]:
    """Write ca.crt, openssl.cnf, and a .crt and a .key for the batch, plain and ECDSA schemes.

    Each certificate has a key of its own. If any of the files exists, nothing is written.
    """
    chosen, folder = provider.resolve(scheme), Path(folder)
    offered = provider.preference(chosen)
    authority = ec.generate_private_key(ec.SECP256R1())
    files = {
        "ca.crt": _authority_certificate(authority),
        "openssl.cnf": provider.configuration(chosen, provider.offering(offered)).encode(),
    }
    for each in offered:
        public, private = _new_key(each)
        files[f"{each.name}.crt"] = _pem("CERTIFICATE", _leaf(authority, public))
        files[f"{each.name}.key"] = _pem("PRIVATE KEY", private)
    written: list[Path] = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            mode = 0o600 if name.endswith(".key") else 0o644
            descriptor = os.open(folder / name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
            written.append(folder / name)
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
    except OSError as error:
        for path in written:
            path.unlink()
        raise InvalidOption(
            f"cannot write {error.filename or folder}: {error.strerror}: name a new folder"
        ) from error
    return written


def _new_key(scheme: provider.TlsScheme) -> tuple[bytes, bytes]:
    """A SubjectPublicKeyInfo and its PrivateKeyInfo."""
    if scheme.name == provider.CONTROL:
        control = ec.generate_private_key(ec.SECP256R1())
        private = control.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())
        return _public_info(control), private
    key = provider.resolve(scheme.name).generate()
    algorithm = _der(_SEQUENCE, _der(_OID, scheme.oid))
    return (
        _der(_SEQUENCE, algorithm, _der(_BIT_STRING, b"\0", key.public_key().to_bytes())),
        _der(_SEQUENCE, _der(_INTEGER, b"\0"), algorithm, _der(_OCTET_STRING, key.to_bytes())),
    )


def _builder(authority: ec.EllipticCurvePrivateKey, subject: x509.Name) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return x509.CertificateBuilder(
        issuer_name=_AUTHORITY,
        subject_name=subject,
        public_key=authority.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - timedelta(hours=1),
        not_valid_after=now + timedelta(days=_DAYS),
    ).add_extension(x509.BasicConstraints(ca=subject == _AUTHORITY, path_length=None), True)


def _authority_certificate(authority: ec.EllipticCurvePrivateKey) -> bytes:
    certificate = _builder(authority, _AUTHORITY).sign(authority, hashes.SHA256())
    return certificate.public_bytes(Encoding.PEM)


def _leaf(authority: ec.EllipticCurvePrivateKey, public_info: bytes) -> bytes:
    """The builder refuses unknown kinds of key, so ours takes the place of one that it knows."""
    names = [x509.DNSName("localhost"), x509.IPAddress(ip_address(LOOPBACK))]
    template = (
        _builder(authority, x509.Name.from_rfc4514_string("CN=localhost"))
        .add_extension(x509.SubjectAlternativeName(names), False)
        .sign(authority, hashes.SHA256())
        .tbs_certificate_bytes
    )
    fields = template[2 + (template[1] & 0x7F) :]  # its length is in the long form
    body = _der(_SEQUENCE, fields.replace(_public_info(authority), public_info))
    signature = authority.sign(body, ec.ECDSA(hashes.SHA256()))
    algorithm = _der(_SEQUENCE, _der(_OID, _ECDSA_WITH_SHA256))
    return _der(_SEQUENCE, body, algorithm, _der(_BIT_STRING, b"\0", signature))


def _public_info(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)


def _der(tag: int, *parts: bytes) -> bytes:
    content = b"".join(parts)
    length = len(content).to_bytes(max(1, (len(content).bit_length() + 7) // 8))
    prefix = [tag] if len(content) < 0x80 else [tag, 0x80 | len(length)]
    return bytes(prefix) + length + content


def _pem(label: str, der: bytes) -> bytes:
    text = base64.b64encode(der).decode()
    lines = [text[start : start + 64] for start in range(0, len(text), 64)]
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----\n"]).encode()
