"""What a few Lazy Falcon signatures tell an observer about the short row (g, -f) of the basis.

In each FFT slot the basis B is a 2 by 2 complex matrix, and a signature has the covariance
B*B / 12 + sigma^2 I. Both rows are in it. The long row (G, -F) is mu times the short one plus a
small orthogonal part, and |mu|^2 is about n / 12. So the long row makes the covariance's major axis
stand out, and the short row lies close to that axis.

The observer has only the sample covariance of k signatures. Bayes's rule turns it into a covariance
of the short row, noise included. As with the hints of Dachman-Soled, Ducas, Gong and Rossi, the
observer then reshapes the lattice to make that covariance round. At the same volume, the key is
shorter. Slots are taken as independent, and the round-off's error as Gaussian.

The weakest of N keys is taken as sqrt(2 ln N) deviations from the mean, which extrapolates a normal
tail. analysis/reshaping.py checks the model on real signatures.
"""

import math
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from pqoffline.errors import InvalidOption
from pqoffline.schemes.estimator.reduction import Q, key_width

# The sizes of the quadratures: kinds of slot, and points for each kind.
KINDS = 12
POINTS = 24
# Multiples of these, modulo 1, fill the unit cube evenly. They come from the root of x^4 = x + 1.
_STEPS = tuple(1.2207440846057596**-power for power in (1, 2, 3))


class Slot(NamedTuple):
    """The eigenvalues of B*B / 12, and the short row's mean power along their axes."""

    major: float
    minor: float
    along: float
    across: float


@lru_cache(maxsize=4096)  # a study's claims, figures and tables ask for the same few hundred
def narrowing(degree: int, sigma: float, signatures: int, keys: int = 1) -> float:
    """The key's length after reshaping, over its length before, for the weakest of `keys` keys."""
    if not (0 <= sigma <= 1e6 and 0 <= signatures <= 2**64 and keys >= 1):
        raise InvalidOption(
            "an estimate needs a sigma from 0 to a million, 0 to 2^64 signatures and at least "
            f"one key, not {sigma}, {signatures} and {keys}"
        )
    if signatures == 0:
        return 1.0
    return _weakest(degree, keys, _observed(degree, sigma, signatures))


def least_narrowing(degree: int, keys: int) -> float:
    """What `narrowing` tends to as the observer's covariance becomes exact."""
    return _weakest(degree, keys, [(slot.along, slot.across) for slot in _slots(degree)])


def posterior(
    degree: int, sigma: float, signatures: int, major: float, minor: float
) -> tuple[float, float]:
    """The short row's variances along the axes of a sample covariance with these eigenvalues.

    Both are relative to the variance before any signature.
    """
    terms = []
    for slot in _slots(degree):
        high, low = slot.major + sigma**2, slot.minor + sigma**2
        # The squared sine between the true axis and the sample's is exponential, cut off at 1.
        rate = max(1e-6, signatures * (major - minor) * (1 / low - 1 / high))
        mass = -math.expm1(-rate)
        sine = 1 / rate - (1 - mass) / mass
        fit = math.log(mass / rate) - signatures * (
            math.log(high * low) + major / high + minor / low
        )
        moved = sine * (slot.along - slot.across)
        terms.append((fit, slot.along - moved, slot.across + moved))
    best = max(terms)[0]
    total = along = across = 0.0
    for fit, first, second in terms:
        weight = math.exp(fit - best)
        total += weight
        along += weight * first
        across += weight * second
    return along / total, across / total


def _weakest(degree: int, keys: int, posteriors: list[tuple[float, float]]) -> float:
    """The observer sees what each key's hints are worth, and attacks the key where that is most.

    The worth is a mean over n / 2 slots, so it is close to normal, and the best of N is about
    sqrt(2 ln N) deviations from the mean.
    """
    values = [math.log(along * across) / 4 for along, across in posteriors]
    mean = sum(values) / len(values)
    variance = sum((value - mean) ** 2 for value in values) / len(values)
    return math.exp(mean - math.sqrt(2 * math.log(keys) * variance / (degree / 2)))


@lru_cache(maxsize=16)
def _observed(degree: int, sigma: float, signatures: int) -> list[tuple[float, float]]:
    """Equally likely posteriors of a slot, whose sample covariance has Wishart's distribution."""
    values = []
    for index, (u, v, w) in enumerate(_points(KINDS * POINTS)):
        slot = _slots(degree)[index // POINTS]
        high, low = slot.major + sigma**2, slot.minor + sigma**2
        # Bartlett's decomposition takes two gamma variables and an exponential one.
        radius, angle = math.sqrt(-2 * math.log(u)), 2 * math.pi * v
        first = high * _gamma(signatures, radius * math.cos(angle)) / signatures
        second = low * _gamma(signatures - 1, radius * math.sin(angle)) / signatures
        trace = first + second - low * math.log(w) / signatures
        values.append(posterior(degree, sigma, signatures, *_eigenvalues(trace, first * second)))
    return values


@cache
def _slots(degree: int) -> list[Slot]:
    """Equally likely kinds of slot, from the weakest major axis to the strongest."""
    variance = degree * key_width(degree) ** 2
    drawn = []
    for u, v, w in _points(KINDS * POINTS):
        short, mu_squared = -variance * math.log(u * v), -degree / 12 * math.log(w)
        major, minor = _eigenvalues(short * (1 + mu_squared) + Q**2 / short, Q**2)
        across = minor * (major - short) / (major - minor)  # as the row b has b (B*B)^-1 b* = 1
        drawn.append((major / 12, minor / 12, short - across, across))
    drawn.sort()
    prior = sum(along + across for _, _, along, across in drawn) / (2 * len(drawn))
    kinds = []
    for start in range(0, len(drawn), POINTS):
        columns = zip(*drawn[start : start + POINTS], strict=True)
        major, minor, along, across = (sum(column) / POINTS for column in columns)
        kinds.append(Slot(major, minor, along / prior, across / prior))
    return kinds


def _points(count: int) -> Iterator[list[float]]:
    return ([(0.5 + index * step) % 1 for step in _STEPS] for index in range(count))


def _gamma(shape: int, normal: float) -> float:
    """Wilson and Hilferty's map from a normal variable."""
    return shape and shape * max(0.0, 1 - 1 / (9 * shape) + normal / math.sqrt(9 * shape)) ** 3


def _eigenvalues(trace: float, determinant: float) -> tuple[float, float]:
    gap = math.sqrt(max(0.0, trace**2 - 4 * determinant))
    return (trace + gap) / 2, (trace - gap) / 2
