"""Our value for each claim."""

from pqoffline.studies.claims import Finding, NotRun, Observation
from pqoffline.studies.devices import DeviceRun, last_device
from pqoffline.studies.results import Results
from pqoffline.studies.streaming.rows import HASHING, ONE_PASS, PAPER, Row, rows


def observe(results: Results) -> dict[str, Finding]:
    ran, device = rows(results), last_device(results)
    papers = [row for name, row in ran.items() if name in PAPER]
    found: dict[str, Finding] = {
        f"volume-{row.name}": Observation(row.ours["volume"], interval=row.intervals["volume"])
        for row in papers
    }
    if device is None:
        return found
    for row in papers:
        for cell, remark in _remarks(row, ran.get(ONE_PASS)).items():
            elsewhere = f" Ours ran on a {device.cpu.title}." * (device.core != "m3")
            found[f"{cell}-{row.name}"] = Observation(
                row.ours[cell],
                device.basis,
                remark=(remark + elsewhere).strip(),
                interval=row.intervals.get(cell),
                error=device.error if cell in ("cycles", "core") else 0.0,  # bytes are exact
            )
    found |= _hashing([row for row in papers if row.name in HASHING], device)
    if len(papers) == len(PAPER):
        found |= _across_schemes(papers, device)
    return found


def summarise(results: Results) -> str:
    device = last_device(results)
    ran = [row for row in rows(results).values() if row.paper]
    if device is None or not ran:
        return "This run has no counts of the paper's verifiers on a Cortex-M."
    ratios = [row.ours["cycles"] / row.paper["cycles"] for row in ran]
    return (
        f"On a {device.cpu.title}, {len(ran)} of the paper's {len(PAPER)} verifiers ran, "
        f"in at most {max(row.ours['ram'] for row in ran):,.0f} bytes of RAM and "
        f"{min(ratios):.0%} to {max(ratios):.0%} of the published cycles ({device.basis})."
    )


def _remarks(row: Row, one_pass: Row | None) -> dict[str, str]:
    ours = row.ours
    remarks = {
        "cycles": "",
        "core": f"Ours is the total less {ours['key_check'] / 1e3:,.0f} k cycles of "
        f"{row.anchor_hash}, timed alone.",
        "ram": "Ours is the profile fast, as for the cycles. Neither is a minimum, since both "
        "spend spare RAM on speed.",
        "code": f"With the hash, ours is {ours['whole_code']:,.0f} bytes.",
    }
    if "small_ram" in ours:
        remarks["ram"] += f" The profile small takes {ours['small_ram']:,.0f} bytes."
    if row.name == "gemss-128" and one_pass:
        remarks["cycles"] = f"In one pass, with hints: {one_pass.ours['cycles'] / 1e3:,.0f} k."
    return remarks


def _hashing(ran: list[Row], device: DeviceRun) -> dict[str, Finding]:
    if not all("hashing" in row.ours for row in ran):
        lack = NotRun("This run has no profiles, which only an emulated core gives: measure on m3.")
        return dict.fromkeys((f"hashing-{row.name}" for row in ran), lack)
    elsewhere = f" Ours ran on a {device.cpu.title}." * (device.core != "m3")
    found: dict[str, Finding] = {}
    for row in ran:
        remark = f"With the key check, hashing is {row.ours['whole_hashing']:.0f}%."
        share = row.ours["hashing"]
        found[f"hashing-{row.name}"] = Observation(
            share,
            device.basis,
            remark=(remark * bool(row.ours["key_check"]) + elsewhere).strip(),
            interval=_share_bounds(device, *(row.intervals["hashing"] or (share, share))),
        )
    return found


def _share_bounds(device: DeviceRun, low: float, high: float) -> tuple[float, float]:
    """Percentages of the cycles, widened by the model's error on the ratio of part to rest."""
    factor = device.ratio_bounds(1)[1]
    return (
        100 * low / (low + (100 - low) * factor),
        100 * high / (high + (100 - high) / factor),
    )


def _across_schemes(papers: list[Row], device: DeviceRun) -> dict[str, Observation]:
    found = {}
    for cell in ("ram", "code"):
        most = max(papers, key=lambda row: row.ours[cell])
        remark = f"Ours is the largest, that of {most.label}."
        found[f"{cell}-budget"] = Observation(most.ours[cell], device.basis, remark=remark)
    by_name = {row.name: row.ours for row in papers}
    shares = [by_name[x]["key_check"] / by_name[x]["cycles"] for x in ("rainbow-1", "gemss-128")]
    found["key-check-dominates"] = Observation(
        100 * min(shares),
        device.basis,
        remark="It is {:.0%} of Rainbow's cycles and {:.0%} of GeMSS's.".format(*shares),
        interval=_share_bounds(device, 100 * min(shares), 100 * min(shares)),
    )
    falcon = by_name["falcon-512"]["total_ms"]
    rival = min((x for x in papers if x.name != "falcon-512"), key=lambda x: x.ours["total_ms"])
    found["falcon-fastest"] = Observation(
        rival.ours["total_ms"] / falcon,
        "modelled",
        remark=f"At 100 MHz it takes {falcon:.1f} ms, and {rival.label} "
        f"{rival.ours['total_ms']:.1f} ms.",
        interval=device.ratio_bounds(rival.ours["total_ms"] / falcon),
    )
    return found
