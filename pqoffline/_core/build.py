"""What the extension was built from, and whether the sources have changed since."""

from dataclasses import dataclass
from pathlib import Path

from pqoffline._core._native import ffi, lib
from pqoffline._core.backends import current_backend
from pqoffline._core.source_digest import source_digest
from pqoffline.errors import Error

_CHECKOUT_SOURCES = Path(__file__).resolve().parents[2] / "csrc"


@dataclass(frozen=True)
class BuildInfo:
    """The provenance of the code that is running."""

    version: str
    commit: str | None  # None for a build made outside a git checkout
    compiler: str
    flags: str
    backend: str
    source_digest: str


def build_info() -> BuildInfo:
    """Describe the extension in use."""
    from importlib.metadata import version  # slower to import than the rest of the package

    return BuildInfo(
        version=version("pqoffline"),
        commit=ffi.string(lib.pqo_ffi_commit()).decode() or None,
        compiler=ffi.string(lib.pqo_ffi_compiler()).decode(),
        flags=ffi.string(lib.pqo_ffi_flags()).decode(),
        backend=current_backend(),
        source_digest=ffi.string(lib.pqo_ffi_source_digest()).decode(),
    )


def check_build_is_current(csrc: Path = _CHECKOUT_SOURCES) -> None:
    """Raise Error if the package runs from a checkout whose C is not what was compiled."""
    if not (csrc / "include" / "pqoffline").is_dir():
        return
    if source_digest(csrc) != ffi.string(lib.pqo_ffi_source_digest()).decode():
        raise Error(f"the extension was built from other C than that in {csrc}: run `make install`")
