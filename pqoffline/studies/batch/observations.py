"""Our value for each claim."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from pqoffline.installing import extra_advice, program_advice
from pqoffline.records.ratios import load_warning, median_time, round_costs
from pqoffline.records.record import Record
from pqoffline.records.units import TIMES, significant
from pqoffline.schemes import registry
from pqoffline.studies.batch import readings
from pqoffline.studies.batch.measurements import NAME
from pqoffline.studies.batch.readings import (
    CAPACITY,
    JUDGED_LOAD,
    JUDGED_SIZE,
    Server,
    Servers,
    label,
    typical,
)
from pqoffline.studies.batch.uncertainty import (
    GROWTH_SCATTER,
    LATENCY_SCATTER,
    timed,
    unseen_factor,
    worst,
)
from pqoffline.studies.claims import Finding, Incomparable, NotRun, Observation
from pqoffline.studies.data import read_toml
from pqoffline.studies.results import Results, by_setting, setting
from pqoffline.studies.verdicts import Assumption

LINEAR_FROM, LINEAR_TO = 1024, 65535
JUDGED_HSM_RATE = 100
BY_CLOCK = "handshakes_per_second"
ALLOWED_SHARE, ALLOWED_NS = 0.25, 500_000
LEAST_BATCH = 2  # a server whose mean batch is smaller mostly signs one handshake at a time
OTHER_TLS_CLAIMS = ("latency", "ahead-of-ecdsa", "old-clients", "same-certificate")


def gain_claims() -> dict[str, dict[str, Any]]:
    """The claims of a gain in throughput, by their base."""
    return {x["base"]: x for x in read_toml(NAME, "claims.toml")["claims"] if "base" in x}


def observe(results: Results) -> dict[str, Finding]:
    return _unmeasured(results) | _sizes(results) | _costs(results) | _tls(results) | _hsm(results)


def summarise(results: Results) -> str:
    sentences = []
    if added := readings.added_bytes(results, "tweakable").get(JUDGED_SIZE):
        sentences.append(f"A batch of {JUDGED_SIZE} adds {added:.0f} bytes to each signature.")
    if servers := readings.servers(results).values():
        sentences.append(
            f"In TLS 1.3, a server that never waits for a batch to fill has "
            f"{_span(servers, CAPACITY)} the handshakes per CPU-second, and "
            f"{_span(servers, BY_CLOCK)} by the clock."
        )
    return " ".join(sentences) or f"This run has no handshakes and no batch of {JUDGED_SIZE}."


def omissions(results: Results) -> list[str]:
    reasons = dict.fromkeys(readings.why_no_tls(results).values())
    found = [f"The batch study left out TLS handshakes: {reason}." for reason in reasons]
    failures = results.select(operation=readings.HANDSHAKE, metric="failures")
    if failed := sum(sum(record.samples) for record in failures):
        found.append(f"{failed:,.0f} TLS handshakes failed, and the latencies leave them out.")
    if any(x.provenance.get("signer") == "software" for x in readings.hsm_rates(results).values()):
        found.append(
            "A key in software stood in for the HSM. For SoftHSM2, "
            f"{program_advice('softhsm2-util')}, and {extra_advice('hsm')}."
        )
    return found


def _unmeasured(results: Results) -> dict[str, Finding]:
    """Why a claim about TLS has no value, for those that then get none."""
    absent, found = readings.why_no_tls(results), dict[str, Finding]()
    everywhere = None if readings.servers(results) else next(iter(absent.values()), None)
    if everywhere:
        found |= dict.fromkeys(OTHER_TLS_CLAIMS, NotRun(f"No handshakes ran: {everywhere}."))
    for base, claim in gain_claims().items():
        if (name := base.partition(":")[0]) not in registry.scheme_names():
            found[claim["id"]] = NotRun(f"This version of pqoffline has no scheme {name}.")
        elif reason := absent.get(base, everywhere):
            found[claim["id"]] = NotRun(f"No handshakes ran: {reason}.")
    return found


def _sizes(results: Results) -> dict[str, Finding]:
    found = dict[str, Finding]()
    for claim, form in (
        ("added-bytes", "tweakable"),
        ("added-bytes-256", "tweakable, 32-byte nodes"),
    ):
        if JUDGED_SIZE in (added := readings.added_bytes(results, form)):
            fits = max((count for count, extra in added.items() if extra < 200), default=None)
            remark = f"The largest batch measured under 200 is of {fits:,}." if fits else ""
            found[claim] = Observation(added[JUDGED_SIZE], remark=remark)
    ietf, ours = (
        readings.lengths(results, form, "own_part").get(JUDGED_SIZE)
        for form in ("ietf", "tweakable")
    )
    if ietf and ours:
        found["half-paths"] = Observation(ietf / ours, remark=f"{ietf:.0f} and {ours:.0f} bytes.")
    return found


def _costs(results: Results) -> dict[str, Finding]:
    found = dict[str, Finding]()
    if batch := readings.batch_costs(results, "falcon-512", "time_ns").get(JUDGED_SIZE):
        plain = results.one(operation="sign", base="falcon-512")
        gain = round_costs(plain) * JUDGED_SIZE / round_costs(batch)
        found["signing-cost"] = timed(results, gain)
    for claim, metric in (("linear-time", "time_ns"), ("linear-memory", "heap_bytes")):
        growth = {
            base: _growth(results, costs[LINEAR_FROM], costs[LINEAR_TO])
            for base in readings.bases(results, "whole_batch")
            if {LINEAR_FROM, LINEAR_TO} <= set(costs := readings.batch_costs(results, base, metric))
        }
        if growth:
            each = "; ".join(f"{label(base)}: {_times(x.value)}" for base, x in growth.items())
            remark = f"{each}. Quadratic growth would give 64{TIMES}."
            found[claim] = worst(growth.values(), remark)
    return found


def _growth(results: Results, small: Record, large: Record) -> Observation:
    share = LINEAR_FROM / LINEAR_TO
    if small.metric == "time_ns":
        return timed(
            results, round_costs(large) / round_costs(small) * share, scatter=GROWTH_SCATTER
        )
    return Observation(typical(large) / typical(small) * share)


def _tls(results: Results) -> dict[str, Finding]:
    servers, claims = readings.servers(results), gain_claims()
    found: dict[str, Finding] = {
        claims[base]["id"]: _gain(results, each) for base, each in servers.items() if base in claims
    }
    if servers:
        found["latency"] = _latency(results, servers)
    control = readings.control_server(results)
    if control and control.base == "ecdsa-p256" and "ml-dsa-44" in servers:
        plain, batch, eager = servers["ml-dsa-44"]
        remark = (
            f"Without batches it is {_times(plain.gain(control, CAPACITY))}, and with full ones "
            f"{_times(batch.gain(control, CAPACITY))}. By the clock it is "
            f"{_times(eager.gain(control, BY_CLOCK))}."
        )
        found["ahead-of-ecdsa"] = _peaks(results, eager, control, CAPACITY, remark)
    for claim, certificates in (("old-clients", "all"), ("same-certificate", "batch")):
        for record in results.select(operation="tls_fallback", certificates=certificates):
            found[claim] = Observation(min(record.samples))
    return found


def _peaks(
    results: Results, server: Server, other: Server, metric: str, remark: str = ""
) -> Observation:
    """The gain that the figure shows, with the interval of the rounds' own ratios."""
    rounds = timed(results, server.over(other, metric), remark)
    return replace(rounds, value=server.gain(other, metric))


def _gain(results: Results, servers: Servers) -> Observation:
    plain, batch, eager = servers
    by_clock = _peaks(results, eager, plain, BY_CLOCK)
    signing = "".join(
        f" A plain handshake takes the server {median_time(1e9 / plain.peak(CAPACITY))}, and a "
        f"signature timed alone from Python takes {median_time(typical(record))}."
        for record in results.select(operation="sign", base=plain.base)
    )
    remark = (
        f"Ours is the eager server per CPU-second, with a mean batch of "
        f"{np.mean(eager.at_peak('batch_size').samples):.1f}. By the clock, with the client on the "
        f"same machine, it gains {_times(by_clock.value)} "
        f"({' to '.join(map(significant, by_clock.bounds))}).{signing} A server that waits for "
        f"full batches gains {_times(batch.gain(plain, CAPACITY))}, and "
        f"{_times(batch.gain(plain, BY_CLOCK))} by the clock, at a cost in latency."
    )
    return _peaks(results, eager, plain, CAPACITY, remark)


def _latency(results: Results, servers: dict[str, Servers]) -> Finding:
    if load_warning(results.records):
        return Incomparable("Missing: idle cores. On a busy machine, latency is the scheduler's.")
    rises, listed, filling, filling_rises, sizes = [], [], [], [], []
    for base, (plain, batch, eager) in servers.items():
        if JUDGED_LOAD not in plain.latencies or JUDGED_LOAD not in eager.latencies:
            return Incomparable(
                f"Missing: {label(base)} at {JUDGED_LOAD:.0%} of the plain server's peak. Keep "
                f"{JUDGED_LOAD} in loads, and measure on idle cores."
            )
        before, after = (server.median_latencies(JUDGED_LOAD) for server in (plain, eager))
        allowed = np.maximum(before * ALLOWED_SHARE, ALLOWED_NS)
        factor = unseen_factor(after, LATENCY_SCATTER)
        low, middle, high = (
            Observation.of_rounds((after * by - before) / allowed) for by in (1 / factor, 1, factor)
        )
        rises.append(replace(middle, interval=(low.bounds[0], high.bounds[1])))
        listed.append(f"{label(base)}: {median_time(before)} to {median_time(after)}")
        if JUDGED_LOAD in batch.latencies:
            filling.append(typical(batch.latencies[JUDGED_LOAD]))
            filling_rises.append(float(np.median((filling[-1] - before) / allowed)))
        if record := by_setting(eager.select("batch_size"), "load").get(JUDGED_LOAD):
            sizes.append(np.mean(record.samples))
    remark = (
        f"Both servers are offered {JUDGED_LOAD:.0%} of the plain one's peak rate, where the eager "
        f"one's mean batch is at most {max(sizes, default=1):.1f}. {'; '.join(listed)}."
    )
    if filling:
        remark += (
            f" A server that waits for full batches takes {median_time(min(filling))} to "
            f"{median_time(max(filling))}."
        )
    seen = worst(rises, remark)
    if not filling or max(sizes, default=1) >= LEAST_BATCH:
        return seen
    # A server that made no batches cannot show by itself that batches cost no latency.
    waits = {"no wait": seen.value, "a wait for full batches": max(filling_rises)}
    return replace(seen, assumption=Assumption("how long a server waits for a batch", waits))


def _hsm(results: Results) -> dict[str, Finding]:
    if not (record := readings.hsm_rates(results).get(JUDGED_SIZE)):
        return {}
    if setting(record, "rate") != JUDGED_HSM_RATE:
        return {
            "hsm": Incomparable(f"Missing: an HSM at {JUDGED_HSM_RATE} a second. Set hsm_rate.")
        }
    rate = typical(record)
    sizes = results.one(operation="hsm_sign", metric="batch_size", batch_size=JUDGED_SIZE).samples
    # A busy host leaves the HSM idle, so the interval reaches what these batches would give if not.
    ceiling = JUDGED_HSM_RATE * float(np.mean(sizes))
    seen = Observation(rate, record.basis, interval=(rate, ceiling), error=1 / len(sizes))
    return {"hsm": seen}


def _span(servers: Collection[Servers], metric: str) -> str:
    gains = [each.eager.gain(each.plain, metric) for each in servers]
    return " to ".join(dict.fromkeys(f"{x:.1f}{TIMES}" for x in (min(gains), max(gains))))


def _times(ratio: float) -> str:
    return significant(ratio) + TIMES
