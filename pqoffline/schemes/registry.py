"""Schemes by name."""

import pkgutil
from collections.abc import Callable, Mapping

from pqoffline.errors import InvalidOption, UnknownScheme
from pqoffline.schemes.base import Scheme
from pqoffline.schemes.options import nearest, parse_options

# Each target is called with the scheme's name and the options that the user chose.
_FACTORIES = {
    "ecdsa-p256": "pqoffline.schemes.ecdsa:EcdsaP256",
    "ed25519": "pqoffline.schemes.ed25519:Ed25519",
    "falcon-512": "pqoffline.schemes.falcon:Falcon",
    "falcon-1024": "pqoffline.schemes.falcon:Falcon",
    "falcon-padded-512": "pqoffline.schemes.falcon:Falcon",
    "falcon-padded-1024": "pqoffline.schemes.falcon:Falcon",
    "lazy-falcon-512": "pqoffline.schemes.lazy_falcon:LazyFalcon",
    "lazy-falcon-1024": "pqoffline.schemes.lazy_falcon:LazyFalcon",
    "ml-dsa-44": "pqoffline.schemes.ml_dsa:MlDsa44",
    "oo-falcon-512": "pqoffline.schemes.oo_falcon:oo_falcon",
    "oo-falcon-1024": "pqoffline.schemes.oo_falcon:oo_falcon",
}


def scheme_names() -> list[str]:
    """The name of every scheme, sorted."""
    return sorted(_FACTORIES)


def scheme(name: str, **options: object) -> Scheme:
    """The scheme with this name and these options.

    Options may also follow the name, as in "lazy-falcon-512:budget=2,sigma=230".
    """
    if not isinstance(name, str):
        raise TypeError(f"a scheme's name is a str, not {type(name).__name__}")
    name, _, text = name.partition(":")
    if name not in _FACTORIES:
        if guess := nearest(name, _FACTORIES):
            raise UnknownScheme(f"no scheme is named {name!r}: did you mean {guess!r}?")
        raise UnknownScheme(f"no scheme is named {name!r}: choose from {', '.join(scheme_names())}")
    written = parse_options(text)
    if twice := written.keys() & options.keys():
        raise InvalidOption(f"the option {min(twice)!r} is given twice")
    factory: Callable[[str, Mapping[str, object]], Scheme] = pkgutil.resolve_name(_FACTORIES[name])
    return factory(name, {**written, **options})
