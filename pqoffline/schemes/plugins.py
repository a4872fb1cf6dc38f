"""Schemes that other packages register as entry points. Importing this module is slow."""

from collections.abc import Collection, Mapping
from importlib.metadata import EntryPoint, entry_points

from pqoffline.errors import InvalidOption, UnknownScheme
from pqoffline.schemes.base import Scheme, Security

GROUP = "pqoffline.schemes"
_DECLARATIONS = {"security": Security, "public_key_bytes": int, "max_signature_bytes": int}


class BrokenPlugin(UnknownScheme):
    """A package registers the name, but gives no usable scheme for it."""

    @classmethod
    def of(cls, entry: EntryPoint, fault: str) -> "BrokenPlugin":
        package = entry.dist.name if entry.dist else entry.module
        fault = " ".join(fault.split())
        return cls(f"the plug-in {entry.name!r} of {package} {fault}: fix or uninstall {package}")


def discover() -> dict[str, list[EntryPoint]]:
    """The entry points by name. None of them is imported."""
    found: dict[str, list[EntryPoint]] = {}
    for entry in entry_points(group=GROUP):
        found.setdefault(entry.name, []).append(entry)
    return found


def unreachable(built_in: Collection[str]) -> list[BrokenPlugin]:
    """The faults of the plug-ins that no name can ask for."""
    faults = []
    for name, (entry, *_) in sorted(discover().items()):
        if name in built_in:
            faults.append(BrokenPlugin.of(entry, "has a built-in scheme's name, and is ignored"))
        elif ":" in name:
            faults.append(BrokenPlugin.of(entry, "has ':' in its name, where options start"))
    return faults


def load(entries: list[EntryPoint], options: Mapping[str, object]) -> Scheme:
    """The scheme that these entry points of one name give. Raises BrokenPlugin."""
    entry, *rivals = entries
    if rivals:
        raise BrokenPlugin.of(entry, f"shares its name with {rivals[0].value}")
    try:
        factory = entry.load()
    except (Exception, SystemExit) as error:  # a script may exit when it is imported
        raise BrokenPlugin.of(entry, f"cannot be imported ({_described(error)})") from error
    try:
        scheme = factory(entry.name, options)
    except Exception as error:
        if options and isinstance(error, InvalidOption):  # the user's fault
            raise
        fault = f"fails when it is called with (name, options) ({_described(error)})"
        raise BrokenPlugin.of(entry, fault) from error
    if not isinstance(scheme, Scheme):
        raise BrokenPlugin.of(entry, f"gives a {type(scheme).__name__}, not a pqoffline.Scheme")
    if not hasattr(scheme, "_options"):
        raise BrokenPlugin.of(entry, "does not call Scheme.__init__")
    if scheme.name != entry.name:  # key files and records find a scheme again by its name
        raise BrokenPlugin.of(entry, f"gives a scheme with another name, {scheme.name!r}")
    for attribute, kind in _DECLARATIONS.items():
        if not isinstance(getattr(scheme, attribute, None), kind):
            raise BrokenPlugin.of(entry, f"does not set {attribute} (type {kind.__name__})")
    return scheme


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
