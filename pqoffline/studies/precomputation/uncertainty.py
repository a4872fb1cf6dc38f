"""How far a modelled ratio may be off, and how it moves with what the talk does not give."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

from pqoffline.energy.harvesting import Node
from pqoffline.energy.harvesting.costs import Work
from pqoffline.energy.harvesting.flash import STM32G474
from pqoffline.records.estimates import interval_of
from pqoffline.records.record import ONLINE_WITHIN_STORE, Record
from pqoffline.studies.precomputation.setting import Setting, Signer
from pqoffline.studies.results import scheme_of

POWER_FACTOR = 2  # the power model is good to this factor: see energy/model.py

Ratio = Callable[[Node, Sequence[Signer]], float]


def interval(setting: Setting, ratio: Ratio, *signers: Signer) -> tuple[float, float] | None:
    """The ratio's extremes, with each side's cycles and the power at the ends of their ranges.

    The sides are one signer's two modes, or else the first signer and the others.
    """
    first, *others = signers
    values = []
    for tilt, power in product((-1, 1), (1 / POWER_FACTOR, POWER_FACTOR)):
        moved = [_moved(setting, first, tilt, tilt if others else -tilt, power)]
        moved += [_moved(setting, each, -tilt, -tilt, power) for each in others]
        values.append(ratio(setting.node, moved))
    finite = [value for value in values if math.isfinite(value)]
    return (min(finite), max(finite)) if finite else None


def other_nodes(node: Node, store: bool = False) -> dict[str, Node]:
    """Ours, each unknown constant moved alone, and several moved in favour of coupons.

    Storage is free to a request in a node that destroys its spent coupons later.
    """
    cheap = replace(node, radio_joules_per_byte=node.radio_joules_per_byte / 10)
    dear = replace(node, radio_joules_per_byte=node.radio_joules_per_byte * 10)
    free = dict.fromkeys(STM32G474.prices, 0)
    nodes = {
        "our node": node,
        "a radio at a tenth of the cost": cheap,
        "a radio at ten times the cost": dear,
        "free storage": replace(node, **free),
    }
    if not store:
        return nodes | {"the cheap radio with free storage": replace(cheap, **free)}
    held = node.stored_signatures or 0
    return nodes | {
        "a quarter of the coupons": replace(node, stored_signatures=math.ceil(held / 4)),
        "four times the coupons": replace(node, stored_signatures=held * 4),
        "a tenth of the capacitor": replace(node, farads=node.farads / 10),
        "the cheap radio with free storage and the small capacitor": replace(
            cheap, farads=node.farads / 10, **free
        ),
    }


def _moved(setting: Setting, signer: Signer, whole: int, online: int, power: float) -> Signer:
    """The monolithic and the online cycles at the top (1) or the bottom (-1) of their ranges."""
    costs = signer.costs
    timed = [r for r in setting.records if r.metric == "cycles" and scheme_of(r) == signer.scheme]

    def factor(work: Work, *operations: str) -> float:
        record = next(r for r in timed if r.operation in operations)
        noise = _margin(record) / (work.seconds * setting.device.clock_hz)
        return (1 + noise) * (1 + setting.device.error)

    def scaled(work: Work, by: float) -> Work:
        return Work(work.joules * by * power, work.seconds * by)

    before = factor(costs.signing(False), "sign") ** whole
    after = factor(costs.online, "online", ONLINE_WITHIN_STORE) ** online
    moved = replace(
        costs,
        monolithic=scaled(costs.signing(False), before),
        online=scaled(costs.online, after),
        once=scaled(costs.once, min(before, after)),
    )
    return Signer(signer.scheme, moved)


def _margin(record: Record) -> float:
    """Half the width of the mean's interval. One sample has none, and may be off by all of it."""
    ends = interval_of(record, "mean")
    return (ends[1] - ends[0]) / 2 if ends else record.samples[0]
