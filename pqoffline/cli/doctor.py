"""pqoffline doctor"""

import platform
import shutil
from collections.abc import Callable
from functools import partial

import pqoffline as pq
from pqoffline import _core
from pqoffline.errors import CheckFailed, MissingTool
from pqoffline.schemes.registry import built_in_names

_LIBRARIES = ("cffi", "cryptography", "pynacl", "numpy", "scipy", "pandas", "matplotlib")
_EXTRAS = {
    "cluster": ("dask", "distributed"),
    "device": ("ziglang", "unicorn", "capstone", "pyserial", "pyelftools", "pyocd", "platformdirs"),
    "hsm": ("python-pkcs11",),
    "prove": ("bitwuzla", "pypcode", "z3-solver"),
    "notebooks": ("ipykernel", "ipywidgets", "jupyterlab", "nbclient"),
    "peers": ("pqcrypto", "py-fn-dsa"),
    "testing": ("hypothesis",),
    "tls": ("pyopenssl",),
}
_DEVICE_TOOLS = ("arm-none-eabi-gcc", "openocd", "qemu-system-arm")


def doctor() -> None:
    """Describe this installation, and check that every scheme works."""
    from pqoffline.schemes import plugins  # slow to import

    build = _core.build_info()
    facts = {
        "pqoffline": build.version,
        "commit": build.commit or "unknown",
        "source digest": build.source_digest,
        "compiler": build.compiler,
        "flags": build.flags,
        "back end": f"{build.backend} (available: {', '.join(_core.available_backends())})",
        "python": f"{platform.python_version()} on {platform.platform()}",
        "libraries": _versions(_LIBRARIES),
        **{f"extra {extra}": _versions(names) for extra, names in _EXTRAS.items()},
        "TLS provider": _provider(),
        "optional tools": ", ".join(
            f"{name} {'found' if shutil.which(name) else 'not found'}" for name in _DEVICE_TOOLS
        ),
    }
    for name, value in facts.items():
        print(f"{name:<16} {value}")
    print()

    checks: dict[str, Callable[[], None]] = {
        "the extension is not older than the checkout's C, if any": _core.check_build_is_current,
        **{f"{name} signs and verifies": partial(_round_trip, name) for name in pq.scheme_names()},
    }
    failures = []
    for title, check in checks.items():
        try:
            check()
        except plugins.BrokenPlugin as fault:  # another package's fault, which harms no scheme here
            print(f"WARNING {fault}")
        except Exception as error:  # a broken library can raise anything
            failures.append(str(error))
            print(f"FAILED  {title}: {error}")
        else:
            print(f"ok      {title}")
    for each in plugins.unreachable(built_in_names()):
        print(f"WARNING {each}")
    if failures:
        raise CheckFailed(f"{len(failures)} of {len(checks)} checks failed; first, {failures[0]}")


def _provider() -> str:
    from pqoffline.tls import provider  # slow to import

    try:
        names = [name for name in provider.tls_schemes() if name != provider.CONTROL]
    except (MissingTool, OSError) as error:
        return f"not available: {error}"
    return f"{provider.module_path()} ({', '.join(names)})"


def _versions(names: tuple[str, ...]) -> str:
    from importlib import metadata  # slow to import

    found = []
    for name in names:
        try:
            found.append(f"{name} {metadata.version(name)}")
        except metadata.PackageNotFoundError:
            found.append(f"{name} not installed")
    return ", ".join(found)


def _round_trip(name: str) -> None:
    scheme = pq.scheme(name)
    key = scheme.generate()
    public = scheme.load_public_key(key.public_key().to_bytes())
    signature = key.sign(b"one message")
    public.verify(signature, b"one message")
    try:
        public.verify(signature, b"another message")
    except pq.InvalidSignature:
        return
    raise CheckFailed(f"{name} accepted a signature for the wrong message")
