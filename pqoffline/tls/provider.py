"""The OpenSSL provider: where it is, which schemes it has, and the file that loads it."""

import ctypes
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from itertools import count, takewhile
from pathlib import Path

from pqoffline import _core
from pqoffline.errors import InvalidOption, MissingTool
from pqoffline.installing import extra_advice, package_advice
from pqoffline.schemes import Scheme, scheme

CONTROL = "ecdsa-p256"  # signed by OpenSSL itself
_FIRST_CODE_POINT = 0xFE60


@dataclass(frozen=True)
class TlsScheme:
    name: str  # as pq.scheme() knows it
    openssl_name: str
    code_point: int

    @property
    def private_oid(self) -> str | None:
        """None for a scheme under its standard name, whose keys have their standard OID."""
        number = self.code_point - _FIRST_CODE_POINT
        return f"2.999.1.{number}" if number >= 0 else None


class _Standard(ctypes.Structure):
    """A pqo_tls_standard."""

    _fields_ = (
        ("base", ctypes.c_char_p),
        ("name", ctypes.c_char_p),
        ("code_point", ctypes.c_uint16),
        ("arc", ctypes.c_uint8),
    )


def module_path() -> Path:
    for folder in _core.__path__:
        if (path := Path(folder, "pqoffline-tls.so")).is_file():
            return path.resolve()
    raise MissingTool(
        "pqoffline was built without its OpenSSL provider, which needs the headers of OpenSSL 3: "
        f"{package_advice('libssl-dev')}, then build again in the clone, with `make clean install` "
        "or `pip install .`"
    )


def pyopenssl_version() -> str:
    try:
        return metadata.version("pyopenssl")
    except metadata.PackageNotFoundError:
        raise MissingTool(f"TLS handshakes need pyOpenSSL: {extra_advice('tls')}") from None


@cache
def library() -> ctypes.CDLL:
    """The functions that csrc/tls/schemes.h exports."""
    loaded = ctypes.CDLL(str(module_path()))
    loaded.pqo_tls_base_name.argtypes = [ctypes.c_size_t]
    loaded.pqo_tls_base_name.restype = ctypes.c_char_p
    loaded.pqo_tls_number_of.argtypes = [ctypes.c_size_t]
    loaded.pqo_tls_number_of.restype = ctypes.c_uint8
    loaded.pqo_tls_standard_of.argtypes = [ctypes.c_size_t]
    loaded.pqo_tls_standard_of.restype = ctypes.POINTER(_Standard)
    loaded.pqo_tls_base_signatures.restype = ctypes.c_size_t
    loaded.pqo_tls_last_batch_size.restype = ctypes.c_size_t
    loaded.pqo_tls_set_waiter.restype = None
    return loaded


def tls_schemes() -> dict[str, TlsScheme]:
    """The provider's schemes, and the control."""
    bases = takewhile(bool, map(library().pqo_tls_base_name, count()))
    names = [prefix + base.decode() for base in bases for prefix in ("", "batch-")]
    found = [
        TlsScheme(name, f"pqo-{name}", _FIRST_CODE_POINT + library().pqo_tls_number_of(i))
        for i, name in enumerate(names)
    ]
    found.append(TlsScheme(CONTROL, "ecdsa_secp256r1_sha256", 0x0403))
    return {each.name: each for each in found}


def standard_form(scheme: TlsScheme) -> TlsScheme:
    """The scheme under its standard name and code point, or as it is if it has none."""
    if scheme.private_oid is None:
        return scheme
    found = library().pqo_tls_standard_of(list(tls_schemes()).index(scheme.name))
    return TlsScheme(scheme.name, found[0].name.decode(), found[0].code_point) if found else scheme


def resolve(name: str) -> Scheme:
    """The scheme of a name with options as the provider runs it, if TLS can use it."""
    chosen = scheme(name)
    if chosen.name not in tls_schemes():
        raise InvalidOption(f"TLS has no {chosen.name}: choose from {', '.join(tls_schemes())}")
    if chosen.identity != scheme(chosen.name).identity:
        raise InvalidOption(f"TLS has {chosen.name} in its default format only, not as {chosen}")
    if chosen.options.get("profile", "fast") != "fast":
        warnings.warn(
            f"TLS has {chosen.name} in the profile fast only, and uses that", stacklevel=2
        )
        return scheme(chosen.name, **{**chosen.options, "profile": "fast"})
    return chosen


def configuration(chosen: Scheme, tls_settings: Mapping[str, str], *, load: bool = True) -> str:
    """The text of a file for OPENSSL_CONF. Without `load`, OpenSSL stays as it was shipped."""
    sections = {
        "start": {"providers": "providers", "ssl_conf": "ssl"},
        "providers": {"default": "builtin"},
        "builtin": {"activate": "1"},
        "ssl": {"system_default": "tls"},
        "tls": {"MinProtocol": "TLSv1.3", **tls_settings},
    }
    if load:
        sections["providers"]["pqoffline"] = "pqoffline"
        sections["pqoffline"] = {
            "module": re.sub(r"""[\\$#"'`]""", r"\\\g<0>", str(module_path())),
            "arithmetic": chosen.options.get("arithmetic", "native"),
            "activate": "1",
        }
    lines = ["config_diagnostics = 1", "openssl_conf = start"]
    for title, settings in sections.items():
        lines += ["", f"[{title}]", *(f"{name} = {value}" for name, value in settings.items())]
    return "\n".join(lines) + "\n"


def preference(chosen: Scheme) -> list[TlsScheme]:
    """Batch, plain and the control, best first, under the provider's own names."""
    base = chosen.name.removeprefix("batch-")
    names = [CONTROL] if base == CONTROL else [f"batch-{base}", base, CONTROL]
    return [tls_schemes()[name] for name in names]


def certified(chosen: Scheme) -> list[TlsScheme]:
    """The schemes of a user's folder of certificates: `preference`, standard where it can be."""
    return [standard_form(each) for each in preference(chosen)]


def offering(schemes: list[TlsScheme]) -> dict[str, str]:
    return {"SignatureAlgorithms": ":".join(each.openssl_name for each in schemes)}
