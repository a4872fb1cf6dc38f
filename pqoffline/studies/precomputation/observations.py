"""Our value for each claim, with the conditions under which the published one would arise."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace

from pqoffline.energy.harvesting import Costs, Node
from pqoffline.energy.harvesting.flash import STM32G474
from pqoffline.records.units import TIMES, format_joules, format_value
from pqoffline.studies.claims import Incomparable, Observation
from pqoffline.studies.data import read_toml
from pqoffline.studies.devices import has_cycles
from pqoffline.studies.precomputation.measurements import NAME
from pqoffline.studies.precomputation.setting import GLP, W4, W8, Setting, Signer
from pqoffline.studies.precomputation.uncertainty import Ratio, interval, other_nodes
from pqoffline.studies.results import Results
from pqoffline.studies.verdicts import Assumption

LOW_CHARGE = 0.1
MOST_SIGNATURES = 2000  # the largest store that is tried
MODES = {"a partitioned node": True, "a monolithic node": False}


def published(claim: str) -> float:
    claims = read_toml(NAME, "claims.toml")["claims"]
    return float(next(entry["published"] for entry in claims if entry["id"] == claim))


def observe(results: Results) -> dict[str, Observation | Incomparable]:
    if not has_cycles(results):
        return {}
    setting, found = Setting(results), dict[str, Observation | Incomparable]()
    w8, w4, glp = (setting.find(name) for name in (W8, W4, GLP))
    if w8:
        found["latency"], found["energy"] = _latency(setting, w8), _energy(setting, w8)
        found["yield-winternitz"] = _yield(setting, w8, published("yield-winternitz"))
        found["yield-low-charge"] = _low_charge(setting, w8)
    if glp:
        found["yield-glp"] = _yield(setting, glp, published("yield-glp"))
    if w8 and w4 and glp:
        found |= _against_glp(setting, glp, w8, w4)
    if w8 and w4:
        found |= _digit_sizes(setting, w8, w4)
    return found


def summarise(results: Results) -> str:
    if not has_cycles(results) or not (w8 := (setting := Setting(results)).find(W8)):
        return "This run has no cycle counts of Winternitz at w = 8, on which the claims rest."
    return (
        f"On a {setting.device.cpu.title}, a coupon of {w8.kilobytes} cuts "
        f"Winternitz's latency {w8.latency_gain:.0f}{TIMES} ({setting.device.basis}). In a node "
        f"with an assumed radio, it cuts a request's energy "
        f"{_times(w8.energy_gain(setting.node))}."
    )


def _latency(setting: Setting, signer: Signer) -> Observation:
    others = ", ".join(f"{_times(x.latency_gain)} with {x.kilobytes}" for x in setting.chains(8))
    sending = signer.costs.signature_bytes * setting.node.radio_seconds_per_byte
    before, after = (signer.costs.signing(x).seconds + sending for x in (False, True))
    waiting = signer.costs.signing(True).seconds + signer.flash_seconds
    flash = (
        f" With the waits of an {STM32G474.name}'s flash it is "
        f"{_times(signer.costs.signing(False).seconds / waiting)}."
    ) * bool(signer.flash_seconds)
    remark = (
        f"Ours has w = 8 and a coupon of {signer.kilobytes}, against key generation and signing. "
        f"Storage sets the ratio: {others}. Against signing alone it is "
        f"{_times(setting.with_baseline(signer.scheme, key_generation=False).latency_gain)}, and "
        f"with transmission {_times(before / after)}.{flash} {setting.device.conditions}"
    )
    sizes = {each.kilobytes: each.latency_gain for each in setting.chains(8)}
    return Observation(
        signer.latency_gain,
        setting.device.basis,
        remark=remark,
        interval=interval(setting, lambda _, each: each[0].latency_gain, signer),
        assumption=Assumption("the size of a coupon", sizes),
    )


def _energy(setting: Setting, signer: Signer) -> Observation:
    goal, silent = published("energy"), replace(setting.node, radio_joules_per_byte=0)
    before, after = (signer.costs.request_joules(silent, x) for x in (False, True))
    radio = (before - goal * after) / (goal - 1) / signer.costs.signature_bytes
    condition = (
        f"{goal:g}{TIMES} arises if sending a byte costs {format_joules(radio)}."
        if radio > 0
        else f"Even a free radio does not give {goal:g}{TIMES}."
    )
    free = replace(setting.node, **dict.fromkeys(STM32G474.prices, 0))
    remark = (
        f"{setting.energy_conditions} {condition} With no radio it is {_times(before / after)}, "
        f"and with the radio but free storage {_times(signer.energy_gain(free))}."
    )
    return _of_node(setting, lambda node, each: each[0].energy_gain(node), signer, remark)


def _yield(setting: Setting, signer: Signer, goal: float) -> Observation | Incomparable:
    monolithic, partitioned = signer.yields(setting.node)
    if not monolithic:
        return Incomparable("Missing: a charge that pays for one signature. Raise farads.")
    size = bisect_left(
        range(MOST_SIGNATURES + 1),
        goal,
        key=lambda held: signer.yield_gain(replace(setting.node, stored_signatures=held)),
    )
    condition = (
        f"{goal:g}{TIMES} arises with coupons for {size} signatures "
        f"({size * signer.costs.stored_bytes / 1e6:.2g} MB)."
        if size <= MOST_SIGNATURES
        else f"No store of up to {MOST_SIGNATURES:,} signatures gives {goal:g}{TIMES}."
    )
    remark = (
        f"A full charge gives {partitioned:.3g} signatures against {monolithic:.3g}, with no "
        f"harvest. {setting.store_conditions} {condition} The limit is the gain in a request's "
        f"energy, {_times(signer.energy_gain(setting.node))}."
    )
    return _of_node(
        setting, lambda node, each: each[0].yield_gain(node), signer, remark, store=True
    )


def _low_charge(setting: Setting, signer: Signer) -> Observation | Incomparable:
    node = setting.node
    least, most = (signer.costs.request_joules(node, x) / node.usable_joules for x in (True, False))
    low = signer.yield_gain(node, LOW_CHARGE)
    if math.isnan(low):
        return Incomparable(
            f"Missing: a monolithic signature at {LOW_CHARGE:.0%} charge. Raise farads."
        )
    remark = (
        f"Ours is Winternitz's gain at {LOW_CHARGE:.0%} charge, {_times(low)}, over that at full "
        f"charge. From {least:.1%} to {most:.1%}, only the partitioned node signs at all."
    )

    def ratio(node: Node, each: Sequence[Signer]) -> float:
        return each[0].yield_gain(node, LOW_CHARGE) / each[0].yield_gain(node)

    return _of_node(setting, ratio, signer, remark, store=True)


def _of_node(
    setting: Setting, ratio: Ratio, signer: Signer, remark: str, store: bool = False
) -> Observation:
    """A ratio between one signer's two modes, which the node's constants enter."""
    values = {name: ratio(x, [signer]) for name, x in other_nodes(setting.node, store).items()}
    return Observation(
        ratio(setting.node, [signer]),
        "modelled",
        remark=remark,
        interval=interval(setting, ratio, signer),
        assumption=Assumption(
            "the radio, the storage, the capacitor and the number of coupons"
            if store
            else "the radio and the storage",
            {name: value for name, value in values.items() if math.isfinite(value)},
        ),
    )


def _lead(setting: Setting, energy: bool, signers: list[Signer], remark: str) -> Observation:
    """The cheapest of the other signers over the first, in a partitioned node.

    The talk names no mode for its comparisons, so that is an assumption too.
    """

    def lead(partitioned: bool) -> Ratio:
        def ratio(node: Node, each: Sequence[Signer]) -> float:
            first, *others = (
                x.costs.request_joules(node, partitioned)
                if energy
                else x.costs.signing(partitioned).seconds
                for x in each
            )
            return min(others) / first

        return ratio

    values = {mode: lead(x)(setting.node, signers) for mode, x in MODES.items()}
    if energy:
        _, *changed = other_nodes(setting.node).items()
        values |= {name: lead(True)(node, signers) for name, node in changed}
    return Observation(
        lead(True)(setting.node, signers),
        "modelled" if energy else setting.device.basis,
        remark=remark,
        interval=interval(setting, lead(True), *signers),
        assumption=Assumption(
            "the mode, the radio and the storage" if energy else "the mode", values
        ),
    )


def _against_glp(setting: Setting, *signers: Signer) -> dict[str, Observation]:
    """GLP, which comes first, beats Winternitz only if it beats both digit sizes."""

    def listing(text: Callable[[Costs, bool], str]) -> str:
        return " ".join(
            "In {}, GLP-I takes {} on average, and Winternitz {} at w = 8 and {} at w = 4.".format(
                mode, *(text(each.costs, partitioned) for each in signers)
            )
            for mode, partitioned in MODES.items()
        )

    times = listing(lambda costs, x: format_value(costs.signing(x).seconds * 1e9, "time_ns"))
    joules = listing(lambda costs, x: format_joules(costs.request_joules(setting.node, x)))
    return {
        "glp-latency": _lead(setting, False, [*signers], times),
        "glp-energy": _lead(setting, True, [*signers], joules),
    }


def _digit_sizes(setting: Setting, w8: Signer, w4: Signer) -> dict[str, Observation]:
    silent = replace(setting.node, radio_joules_per_byte=0)
    saved = w4.costs.signature_bytes - w8.costs.signature_bytes
    extra = [
        w8.costs.request_joules(silent, x) - w4.costs.request_joules(silent, x)
        for x in (True, False)
    ]
    even = [format_joules(max(joules, 0) / saved) for joules in extra]
    monolithic = w8.costs.signing(False).seconds / w4.costs.signing(False).seconds
    stored = f"Partitioned, with coupons of {w8.kilobytes} and {w4.kilobytes}."
    return {
        "w8-energy": _lead(
            setting,
            True,
            [w8, w4],
            f"{stored} w = 8 sends {saved:,} fewer bytes, and wins if a byte costs over "
            f"{even[0]}; in a monolithic node, over {even[1]}. We assume "
            f"{format_joules(setting.node.radio_joules_per_byte)}.",
        ),
        "w4-latency": _lead(
            setting,
            False,
            [w4, w8],
            f"{stored} Monolithic, it is {_times(monolithic)}. Transmission is left out.",
        ),
    }


def _times(ratio: float) -> str:
    return f"{ratio:.3g}{TIMES}"
