"""What a signature's phases cost the processor, given by hand or read from records."""

import math
import os
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Self

from pqoffline.energy.harvesting import retries
from pqoffline.energy.harvesting.flash import STORE_OFFLINE, STORE_ONLINE, FlashUse
from pqoffline.energy.harvesting.limits import check, store_plain_numbers
from pqoffline.energy.harvesting.node import Node
from pqoffline.energy.model import assumed_power, joules
from pqoffline.errors import InvalidOption
from pqoffline.records.record import ONLINE_WITHIN_STORE, InvalidResults, Record
from pqoffline.records.selection import load_results
from pqoffline.records.units import format_settings
from pqoffline.schemes import Scheme, registry
from pqoffline.targets.device.boards import load_board


@dataclass(frozen=True)
class Work:
    joules: float
    seconds: float = 0.0

    def __post_init__(self) -> None:
        store_plain_numbers(self)
        check("joules", self.joules)
        check("seconds", self.seconds)

    def __add__(self, other: "Work") -> "Work":
        return Work(self.joules + other.joules, self.seconds + other.seconds)

    def __mul__(self, factor: float) -> "Work":
        return Work(self.joules * factor, self.seconds * factor)


NO_WORK = Work(0.0)
_FLASH_METRICS = {field.name for field in fields(FlashUse)}


@dataclass(frozen=True, kw_only=True)
class Costs:
    """The processor's mean work for one signature. The node adds its radio and storage.

    `monolithic` is by default `offline` and `online` together. A signature takes a geometric number
    of attempts, whose mean is `attempts`, and each takes a coupon of `coupon_bytes`. `once` is the
    part of `online` and of `monolithic` that no further attempt repeats.

    `offline_flash` and `online_flash` are the bytes that a signature's coupons read, program and
    erase. By default they are programmed offline, and read and erased online. A request without a
    coupon uses no flash.
    """

    offline: Work
    online: Work
    monolithic: Work | None = None
    attempts: float = 1.0
    once: Work = NO_WORK
    coupon_bytes: int = 0
    signature_bytes: int = 0
    offline_flash: FlashUse | None = None
    online_flash: FlashUse | None = None

    def __post_init__(self) -> None:
        store_plain_numbers(self)
        check("attempts", self.attempts, 1, 1000)
        check("coupon_bytes", self.coupon_bytes)
        check("signature_bytes", self.signature_bytes)
        for whole in (self.online, self.signing(partitioned=False)):
            if self.once.joules > whole.joules or self.once.seconds > whole.seconds:
                raise InvalidOption("once is a part of online and of monolithic: make it smaller")

    @property
    def stored_bytes(self) -> float:
        """The coupons of a mean signature."""
        return self.coupon_bytes * self.attempts

    def flash(self, online: bool) -> FlashUse:
        """What a mean signature's coupons ask of the store, as they are spent or made."""
        size = self.stored_bytes
        if online:
            return self.online_flash or FlashUse(read_bytes=size, erased_bytes=size)
        return self.offline_flash or FlashUse(programmed_bytes=size)

    def signing(self, partitioned: bool) -> Work:
        """From a request to its signature."""
        return self.online if partitioned else self.monolithic or self.offline + self.online

    def request_joules(self, node: Node, partitioned: bool) -> float:
        """Signing, reading and destroying its coupons, and sending."""
        storage = self.flash(online=True).joules(node) if partitioned else 0
        sending = self.signature_bytes * node.radio_joules_per_byte
        return self.signing(partitioned).joules + storage + sending

    def attempt(self, partitioned: bool) -> Work:
        whole = self.signing(partitioned)
        repeated = Work(whole.joules - self.once.joules, whole.seconds - self.once.seconds)
        return repeated * (1 / self.attempts)

    @classmethod
    def from_records(
        cls,
        records: str | os.PathLike[str] | Iterable[Record],
        scheme: Scheme | str,
        *,
        target: str | None = None,
        watts: float | None = None,
        offline: Sequence[str] = ("offline",),
        monolithic: Sequence[str] | None = None,
        coupon_bytes: int | None = None,
    ) -> Self:
        """From a results file's gross `energy_joules`, or else its `cycles` at `watts`.

        By default `watts` is what is assumed for the emulated core of that kind, at that clock.
        `offline` and `monolithic` name the operations that add up to each. By default the
        monolithic cost is `sign`, or if that was not measured, offline and online together.
        A scheme with no offline phase has no coupons, and does all of its signing online.
        Counted flash operations are taken too, unless `coupon_bytes` is given.

        `target` is by default the only one, or the one that a run of the precomputation study
        judges. `coupon_bytes` is by default the scheme's token, and under oo- also its share of the
        short-term key and certificate. The study's `online_within_store` records count each
        signature's attempts, and replace `online` where they are present. In a trace, each
        signature is taken to follow one offline phase, which makes `attempts` coupons, rounded up.
        """
        if watts is not None:
            watts = check("watts", watts)
        if isinstance(records, str | os.PathLike):
            records = load_results(records)
        scheme = registry.as_scheme(scheme)
        own = _records_of(list(records), scheme, target)
        if not scheme.has_offline_phase:
            offline = [name for name in offline if name != "offline"]
        if monolithic is None:
            monolithic = ["sign"] if _candidates(own, "sign") else [*offline, "online"]
        signing = _online_operation(own, scheme)

        def work(operation: str) -> Work:
            record = _record(own, operation)
            share = retries.offline_share(record, scheme) if operation == "offline" else 1
            return _work(record, watts) * share

        online = work(signing)
        once = NO_WORK
        if split := _split_online(own, signing):
            # This takes the luck of the sampled attempts out of the mean.
            once = online * split[0]
            online = once + online * (split[1] * scheme.tokens_per_signature)
        elif signing == "online" and scheme.tokens_per_signature > 1 and "offline" in offline:
            ratio = work("offline").seconds / online.seconds
            online *= retries.online_share(_record(own, signing), scheme, ratio)

        def total(operations: Sequence[str]) -> Work:
            parts = (online if x == "online" else work(x) for x in operations)
            return sum(parts, NO_WORK)

        counted = own if coupon_bytes is None else []
        return cls(
            offline=total(offline),
            online=online,
            monolithic=total(monolithic),
            attempts=scheme.tokens_per_signature,
            once=once,
            coupon_bytes=coupon_size(scheme) if coupon_bytes is None else coupon_bytes,
            signature_bytes=scheme.max_signature_bytes,
            offline_flash=_flash_use(counted, STORE_OFFLINE),
            online_flash=_flash_use(counted, STORE_ONLINE),
        )


def _flash_use(records: list[Record], operation: str) -> FlashUse | None:
    means = {r.metric: statistics.fmean(r.samples) for r in records if r.operation == operation}
    return FlashUse(**means) if means.keys() == _FLASH_METRICS else None


def coupon_size(scheme: Scheme) -> int:
    """Under oo-, that includes a signature's share of the short-term key and its certificate."""
    if (stored := scheme._stored_bytes()) is None:
        raise InvalidOption(f"{scheme.name} does not say its token_bytes: give coupon_bytes")
    return math.ceil(round(stored / scheme.tokens_per_signature, 6))


def _online_operation(records: list[Record], scheme: Scheme) -> str:
    """The simulator charges attempts without a coupon itself, so records that have none lead."""
    if _candidates(records, ONLINE_WITHIN_STORE):
        return ONLINE_WITHIN_STORE
    return "online" if scheme.has_offline_phase or _candidates(records, "online") else "sign"


def _records_of(records: list[Record], scheme: Scheme, target: str | None) -> list[Record]:
    metrics = {"cycles", "energy_joules", "attempts", *_FLASH_METRICS}
    usable = [r for r in records if r.samples and r.metric in metrics]
    named = [r for r in usable if r.scheme == scheme.name and target in (None, r.target)]
    # A board may have replaced the run-time options, and an imported trace may have no options.
    wanted = scheme.options
    unstated = {
        option.name: option.default if option.omit_default else wanted[option.name]
        for option in scheme.declared_options
        if option.kind != "run-time"
    }
    own = [r for r in named if all(r.options.get(x, unstated[x]) == wanted[x] for x in unstated)]
    if not own:
        held = sorted(
            {f"{r.scheme} on {r.target} {format_settings(r.options)}".strip() for r in usable}
        )
        raise InvalidResults(
            f"the records have no cycles or energy of {scheme} on {target or 'a device'}: measure "
            f"it, or choose from what they have ({'; '.join(held[:8]) or 'none'})"
        )
    if all(record.provenance.get("study") == "precomputation" for record in own):
        last = [record.target for record in own if record.metric == "cycles"][-1:]
        own = [record for record in own if record.target in last] or own  # the one that it judges
    if len(targets := sorted({record.target for record in own})) > 1:
        raise InvalidOption(f"the records are of {' and '.join(targets)}: choose a target")
    for option in ("arithmetic", "profile"):  # where the records have several, the scheme's own
        value = scheme._options.get(option)
        for each in (value, "fixed") if value == "native" else (value,):
            known = {r.operation for r in own if each and r.options.get(option) == each}
            own = [
                r for r in own if r.operation not in known or r.options.get(option, each) == each
            ]
    return own


def _candidates(records: list[Record], operation: str) -> list[Record]:
    """The node sleeps between tasks, so a task is charged all that the board drew during it."""
    own = [r for r in records if r.operation == operation]
    gross = [r for r in own if r.metric == "energy_joules" and r.parameters.get("energy") != "net"]
    return gross or [r for r in own if r.metric == "cycles"]


def _record(records: list[Record], operation: str) -> Record:
    found = _candidates(records, operation)
    if not found:
        held = ", ".join(dict.fromkeys(record.operation for record in records))
        raise InvalidResults(
            f"the records of {records[0].scheme} have no cost of {operation!r}, only of {held}: "
            "measure that operation too"
        )
    if len(found) > 1:
        raise InvalidResults(
            f"the records of {records[0].scheme} have {len(found)} costs of {operation!r}: "
            "measure that operation, once and at one message length"
        )
    return found[0]


def _work(record: Record, watts: float | None) -> Work:
    mean, made = statistics.fmean(record.samples), record.provenance
    lengths, clock_hz, core = made.get("seconds"), made.get("clock_hz"), made.get("core")
    if record.metric == "energy_joules" and isinstance(lengths, list) and lengths:
        return Work(mean, statistics.fmean(x for x in lengths if isinstance(x, int | float)))
    if record.metric != "cycles" or type(clock_hz) is not int or clock_hz <= 0:
        raise InvalidResults(
            f"{record.operation} of {record.scheme} has no duration: measure again"
        )
    if watts is None:
        if (power := assumed_power(load_board(str(core)), clock_hz)) is None:
            raise InvalidOption(f"no power is assumed for a Cortex-{str(core).upper()}: give watts")
        watts = power.watts
    return Work(joules(mean, clock_hz, watts), mean / clock_hz)


def _split_online(records: list[Record], operation: str) -> tuple[float, float] | None:
    """The shares of the mean online cost that are paid once, and by each attempt.

    It needs an `attempts` record, with the attempts of each sample of the operation.
    """
    counts = [r.samples for r in records if (r.operation, r.metric) == (operation, "attempts")]
    costs = _record(records, operation).samples
    if len(counts) != 1 or len(counts[0]) != len(costs):
        return None
    mean = statistics.fmean(costs)
    if len(set(counts[0])) > 1:
        each, once = statistics.linear_regression(counts[0], costs)
        if once >= 0 and each > 0:
            return once / mean, each / mean
    return 0.0, 1 / statistics.fmean(counts[0])
