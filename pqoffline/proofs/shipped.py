"""The theorems about our own firmware."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from pqoffline.errors import InvalidOption
from pqoffline.proofs import (
    addition,
    barrett,
    constant_time,
    fft_range,
    fixed_range,
    multiplication,
)
from pqoffline.proofs.theorems import Subject, Theorem
from pqoffline.schemes.options import suggest
from pqoffline.targets.device.cores import CORES, KERNEL_CORES, MODELLED_CORES
from pqoffline.targets.device.images import build_image

_EMULATED = "falcon-512:arithmetic=emulated"
_DOUBLES = ["secret"] * 4
_POLYNOMIAL = ["secret:1024", "pqo_ring32_mldsa"]
# For each, the scheme in whose image it is read, the function and its arguments.
_CONSTANT_TIME = {
    "add": (_EMULATED, "pqo_soft_add", _DOUBLES),
    "multiply": (_EMULATED, "pqo_soft_multiply", _DOUBLES),
    "divide": (_EMULATED, "pqo_soft_divide", _DOUBLES),
    "sqrt": (_EMULATED, "pqo_soft_sqrt", _DOUBLES[:2]),
    "barrett": ("ml-dsa-44", "pqo_barrett_multiply_armv7m", ["secret"] * 4),
    "ntt": ("ml-dsa-44", "pqo_ring32_forward_armv7m", _POLYNOMIAL),
    "inverse-ntt": ("ml-dsa-44", "pqo_ring32_inverse_armv7m", _POLYNOMIAL),
}


def theorems(toolchain: str = "zig", starts: Sequence[str] = ()) -> list[Theorem]:
    """Those whose names start so, or else all. The quick ones come first.

    Only the images that they read are built. Raises InvalidOption if no name has one of the starts.
    """
    image = cache(lambda scheme, core: build_image(core, scheme, toolchain).elf)

    def state(theorem: Callable[[Subject], Theorem], name: str, core: str) -> Theorem:
        scheme, function, _ = _CONSTANT_TIME[name]
        return theorem(Subject(image(scheme, core), function, core))

    known: dict[str, Callable[[], Theorem]] = {}
    for name, (scheme, _, arguments) in _CONSTANT_TIME.items():
        kind = f"constant-time-{name}"
        theorem = partial(constant_time.theorem, arguments=arguments, name=kind)
        for core in MODELLED_CORES:  # ML-DSA's functions are assembly, which not every core has
            if scheme == _EMULATED or CORES[core].backend == "armv7m":
                known[f"{kind}/{core}"] = partial(state, theorem, name, core)
    for direction, degree in fft_range.LIMITS:
        known[f"range-{direction}/{degree}"] = partial(fft_range.theorem, direction, degree)
    for degree in fixed_range.LIMITS:
        known[f"range-fixed/{degree}"] = partial(fixed_range.theorem, degree)
    for name, module in {"barrett": barrett, "multiply": multiplication, "add": addition}.items():
        for core in KERNEL_CORES:
            known[f"{name}/{core}"] = partial(state, module.theorem, name, core)

    for start in starts:
        if not any(name.startswith(start) for name in known):
            kinds = dict.fromkeys(name.partition("/")[0] for name in known)
            raise InvalidOption(f"no theorem's name starts with {start!r}: {suggest(start, kinds)}")
    return [make() for name, make in known.items() if name.startswith(tuple(starts) or "")]
