"""Schemes by name.

To add a built-in scheme:

1. For C, give the family a folder in csrc/schemes/ with a descriptor.h, as pqoffline/scheme.h
   describes, and name it in csrc/schemes/list.c and csrc/cmake/schemes.cmake. A further parameter
   set is a row of its table. `DescribedScheme` then gives keys, tokens, key files and streams.
   Subclass it to state `security` or to add options, as glp.py does.
2. For Python, write the three classes of docs/extending.md, as ed25519.py does. A key with tokens
   or a budget subclasses `TokenKey` in tokens.py, which counts, guards threads and forks, and
   serves key files. Set `_rereads_message` if signing may read a message twice.
3. Add a line to `_FACTORIES`. tests/schemes/test_interface.py then runs on the scheme.
4. Pin the key of the test seed in tests/schemes/pinned_formats.json, add known answers, and add a
   row to docs/schemes.md.

A scheme in C can go further:

- Its descriptor already runs on the cores. Set PQO_SLOW_SIGNER if it should only verify there, and
  `stack_bytes` if it needs over 3 KiB. Add a new family to IMAGES in
  tests/targets/test_firmware.py, which compares every operation with the host's.
- For a streaming verifier, write the three functions of csrc/stream/parts.h, and name it in the
  descriptor as `stream_fast` and `stream_small`.
- For TLS, if it has no budget, add its name and a new even number to `bases` in csrc/tls/schemes.c.
- For a tuned kernel, declare it with PQO_KERNEL in a contract header that states its ranges. Write
  NAME_portable beside it, and call it through PQO_DISPATCH. A back end replaces only the kernels
  that it wants to: write NAME_avx2, NAME_neon or NAME_armv7m in its folder of arch/, and list it in
  that folder's kernels.h, and a new file in csrc/cmake/schemes.cmake. Test both forms through a
  probe, or for NEON in tests/assurance/neon_kernels.c.
"""

import os
import pkgutil
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from pqoffline.errors import InvalidOption, UnknownScheme
from pqoffline.schemes.base import Scheme
from pqoffline.schemes.base.scheme import C_PREFIX
from pqoffline.schemes.options import nearest, parse_options

BATCH_PREFIX = "batch-"
_PATH = r"(?:(?:\.\.?|~)?/|\.\.?(?:$|:))"
_NAMES_A_FOLDER = re.compile(rf"(?:batch-)?(?:oo-(?:[^:]*\+)?)?{_PATH}")

# Each target is called with the scheme's name and the options that the user chose.
_FACTORIES = {
    "dilithium2": "pqoffline.schemes.ml_dsa:MlDsa",
    "ecdsa-p256": "pqoffline.schemes.ecdsa:EcdsaP256",
    "ed25519": "pqoffline.schemes.ed25519:Ed25519",
    "ed25519-coupons": "pqoffline.schemes.ed25519_coupons:Ed25519Coupons",
    "falcon-512": "pqoffline.schemes.falcon:Falcon",
    "falcon-1024": "pqoffline.schemes.falcon:Falcon",
    "falcon-padded-512": "pqoffline.schemes.falcon:Falcon",
    "falcon-padded-1024": "pqoffline.schemes.falcon:Falcon",
    "gemss-128": "pqoffline.schemes.gemss:Gemss",
    "glp-1": "pqoffline.schemes.glp:Glp",
    "glp-2": "pqoffline.schemes.glp:Glp",
    "hss": "pqoffline.schemes.hss:Hss",
    "lazy-falcon-512": "pqoffline.schemes.lazy_falcon:LazyFalcon",
    "lazy-falcon-1024": "pqoffline.schemes.lazy_falcon:LazyFalcon",
    "lms": "pqoffline.schemes.winternitz:Lms",
    "ml-dsa-44": "pqoffline.schemes.ml_dsa:MlDsa",
    "ml-dsa-44-cryptography": "pqoffline.schemes.ml_dsa_library:LibraryMlDsa",
    "ml-dsa-65": "pqoffline.schemes.ml_dsa:MlDsa",
    "ml-dsa-65-cryptography": "pqoffline.schemes.ml_dsa_library:LibraryMlDsa",
    "ml-dsa-87": "pqoffline.schemes.ml_dsa:MlDsa",
    "ml-dsa-87-cryptography": "pqoffline.schemes.ml_dsa_library:LibraryMlDsa",
    "oo-falcon-512": "pqoffline.schemes.oo_falcon:oo_falcon",
    "oo-falcon-1024": "pqoffline.schemes.oo_falcon:oo_falcon",
    "oo-winternitz": "pqoffline.schemes.winternitz:oo_winternitz",
    "rainbow-1": "pqoffline.schemes.rainbow:Rainbow",
    "slh-dsa-sha2-128f": "pqoffline.schemes.sphincs:Sphincs",
    "slh-dsa-sha2-128s": "pqoffline.schemes.sphincs:Sphincs",
    "slh-dsa-sha2-192f": "pqoffline.schemes.sphincs:Sphincs",
    "slh-dsa-sha2-192s": "pqoffline.schemes.sphincs:Sphincs",
    "slh-dsa-sha2-256f": "pqoffline.schemes.sphincs:Sphincs",
    "slh-dsa-sha2-256s": "pqoffline.schemes.sphincs:Sphincs",
    "slh-dsa-shake-128f": "pqoffline.schemes.sphincs:Sphincs",
    "slh-dsa-shake-128s": "pqoffline.schemes.sphincs:Sphincs",
    "slh-dsa-shake-192f": "pqoffline.schemes.sphincs:Sphincs",
    "slh-dsa-shake-192s": "pqoffline.schemes.sphincs:Sphincs",
    "slh-dsa-shake-256f": "pqoffline.schemes.sphincs:Sphincs",
    "slh-dsa-shake-256s": "pqoffline.schemes.sphincs:Sphincs",
    "sphincs-sha256-128f": "pqoffline.schemes.sphincs:Sphincs",
    "sphincs-sha256-128s": "pqoffline.schemes.sphincs:Sphincs",
    "winternitz": "pqoffline.schemes.winternitz:Winternitz",
}


def built_in_names() -> list[str]:
    """The names of this package's own schemes, sorted."""
    return sorted(_FACTORIES)


def scheme_names() -> list[str]:
    """The name of every scheme, those of plug-ins too, sorted. `batch-` may precede any."""
    from pqoffline.schemes import plugins

    return sorted({*_FACTORIES, *(name for name in plugins.discover() if ":" not in name)})


def scheme(name: str, **options: object) -> Scheme:
    """The scheme with this name and these options.

    Options may also follow the name, as in "lazy-falcon-512:budget=2,sigma=230". No name compiles
    anything, so it may come from a file: `c_scheme` takes a folder.
    """
    if not isinstance(name, str):
        raise TypeError(f"a scheme's name is a str, not {type(name).__name__}")
    name, _, text = name.partition(":")
    factory = _factory(name)
    written = parse_options(text)
    if twice := written.keys() & options.keys():
        raise InvalidOption(f"the option {min(twice)!r} is given twice")
    return factory({**written, **options})


Scheme._by_name = scheme


def online_offline(long_term: Scheme | str, short_term: Scheme | str) -> Scheme:
    """The scheme `oo-LONG+SHORT`, in which keys of one scheme certify short-term keys of another.

    Raises InvalidOption if the long-term scheme's keys run out, or if either is a batch or has a +.
    """
    from pqoffline.schemes.online_offline import pair

    return pair(as_scheme(long_term), as_scheme(short_term))


def names_a_folder(text: str) -> bool:
    return bool(_NAMES_A_FOLDER.match(text))


def as_scheme(
    given: Scheme | str | os.PathLike[str],
    options: Mapping[str, object] | None = None,
    locate: Callable[[Path], Path] = Path,
) -> Scheme:
    """A scheme as the user names it, which may be a folder of C. `locate` finds each path.

    That compiles the folder, so never pass a name from a key file, a .pub file or a record.
    """
    if isinstance(given, Scheme):
        return given
    if isinstance(given, os.PathLike):
        given = str(path) if (path := Path(given).expanduser()).is_absolute() else f"./{path}"
    if not (isinstance(given, str) and names_a_folder(given)):
        return scheme(given, **(options or {}))
    from pqoffline.schemes.c_source import written

    name, *text = re.split(r":(?=\s*\w+\s*=)", given, maxsplit=1)
    chosen: dict[str, object] = {**parse_options("".join(text))}
    for option, value in (options or {}).items():
        if option in chosen and option not in written.LISTS:
            raise InvalidOption(f"the option {option!r} is given twice")
        is_joined = option in chosen
        chosen[option] = (
            written.words(value) + written.words(chosen[option]) if is_joined else value
        )
    own = {option: chosen.pop(option) for option in written.OPTIONS if option in chosen}

    def factory(part: str) -> Callable[[Mapping[str, object]], Scheme]:
        if re.match(_PATH, part):
            return partial(written.written_scheme, part, locate, own)
        return _factory(part)

    return _over_folders(name, factory)(chosen)


def _over_folders(
    name: str, factory: Callable[[str], Callable[[Mapping[str, object]], Scheme]]
) -> Callable[[Mapping[str, object]], Scheme]:
    from pqoffline.schemes.batch import batch_over
    from pqoffline.schemes.online_offline import pair_over

    if name.startswith(BATCH_PREFIX):
        return partial(batch_over, _over_folders(name.removeprefix(BATCH_PREFIX), factory))
    if not name.startswith("oo-"):
        return factory(name)
    # A path may have a + of its own.
    halves = re.fullmatch(rf"oo-(.+?)\+({_PATH}.*)", name) or re.fullmatch(
        r"oo-(.+)\+([^/]+)", name
    )
    if not halves:
        raise UnknownScheme(f"{name!r} does not have two parts: write oo-LONGTERM+SHORTTERM")
    return partial(pair_over, factory(halves[1]), factory(halves[2]))


def _factory(name: str) -> Callable[[Mapping[str, object]], Scheme]:
    if name.startswith(C_PREFIX):
        raise UnknownScheme(
            f"{name[:80]!r} is a scheme from C, which a name never compiles: give its folder, with "
            "--scheme ./FOLDER or scheme=pq.c_scheme(folder)"
        )
    if names_a_folder(name):
        raise UnknownScheme(f"{name[:80]!r} is a folder, not a name: pq.c_scheme compiles one")
    if name in _FACTORIES:
        return partial(pkgutil.resolve_name(_FACTORIES[name]), name)
    if name.startswith(BATCH_PREFIX):
        return _batch_factory(name.removeprefix(BATCH_PREFIX))
    from pqoffline.schemes import plugins  # only now, so that a built-in scheme starts fast

    if entries := plugins.discover().get(name):
        return partial(plugins.load, entries)
    if name.startswith("oo-") and "+" in name:
        return _pair_factory(name)
    raise _unknown(name)


def _batch_factory(base_name: str) -> Callable[[Mapping[str, object]], Scheme]:
    from pqoffline.schemes.batch import batch_over

    if base_name.startswith(BATCH_PREFIX):
        raise UnknownScheme("a batch of batches is only a larger batch: write batch- once")
    try:
        return partial(batch_over, _factory(base_name))
    except UnknownScheme:
        if "+" in base_name:  # the error names the half that is unknown
            raise
        raise _unknown(BATCH_PREFIX + base_name) from None


def _pair_factory(name: str) -> Callable[[Mapping[str, object]], Scheme]:
    from pqoffline.schemes.online_offline import pair_over

    parts = name.removeprefix("oo-").split("+")
    if len(parts) != 2 or not all(parts):
        raise UnknownScheme(f"{name[:80]!r} does not have two parts: write oo-LONGTERM+SHORTTERM")
    return partial(pair_over, _factory(parts[0]), _factory(parts[1]))


def _unknown(name: str) -> UnknownScheme:
    from pqoffline.schemes.not_implemented import why_missing

    if os.path.isdir(name):  # noqa: PTH112
        return UnknownScheme(
            f"no scheme is named {name!r}: a folder starts with ./, as in ./{name}"
        )
    if reason := why_missing(name.removeprefix(BATCH_PREFIX)):
        return UnknownScheme(reason)
    names = scheme_names()
    if name.startswith("oo-") and (short_term := name.removeprefix("oo-")) in names:
        return UnknownScheme(
            f"{name} names one scheme: write a pair, as in oo-ml-dsa-44+{short_term}, "
            "and put any options after both names"
        )
    if len(family := [each for each in names if each.startswith(f"{name.lower()}-")]) > 1:
        return UnknownScheme(f"no scheme is named {name!r}: choose from {', '.join(family)}")
    # The prefix alone makes any two batch names look alike, so it is left out of the comparison.
    prefix = BATCH_PREFIX if name.lower().startswith("batch") else ""
    if guess := nearest(name[len(prefix) :], names):
        return UnknownScheme(f"no scheme is named {name!r}: did you mean {prefix + guess!r}?")
    return UnknownScheme(
        f"no scheme is named {name!r}: choose from {', '.join(names)}, or put batch- before one"
    )
