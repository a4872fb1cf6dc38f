"""The online/offline construction with padded Falcon over Lazy Falcon."""

from collections.abc import Mapping

from pqoffline.schemes.falcon import Falcon, degree_of
from pqoffline.schemes.lazy_falcon import LazyFalcon, declared_options
from pqoffline.schemes.online_offline import OnlineOffline
from pqoffline.schemes.options import resolve_options


def oo_falcon(name: str, options: Mapping[str, object]) -> OnlineOffline:
    """oo-falcon-512 or oo-falcon-1024."""
    degree = degree_of(name)
    resolved = resolve_options(name, declared_options(degree), options)
    # Falcon has no integer form, so certificates use the CPU's doubles unless told to emulate them.
    reals = "emulated" if resolved["arithmetic"] == "emulated" else "native"
    return OnlineOffline(
        name,
        long_term=Falcon(f"falcon-padded-{degree}", {"arithmetic": reals}),
        short_term=LazyFalcon(f"lazy-falcon-{degree}", resolved),
    )
