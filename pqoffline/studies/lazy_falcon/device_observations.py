"""Our value for each claim about a Cortex-M."""

from pqoffline.installing import extra_advice
from pqoffline.records.estimates import interval_of
from pqoffline.records.units import TIMES, format_value
from pqoffline.studies.claims import Incomparable, Observation
from pqoffline.studies.devices import DeviceRun, device_runs, has_cycles, has_energy, last_device
from pqoffline.studies.lazy_falcon.contenders import OO
from pqoffline.studies.lazy_falcon.devices import (
    FALCON_PHASES,
    FALCON_PREPARED,
    FALCON_RAW,
    FFT_INNER,
    FIXED_PHASES,
    INTEGER_INNER,
    INTEGER_PHASES,
    OO_PHASES,
    PUBLISHED,
    Step,
    published_ed25519,
)
from pqoffline.studies.results import Results


def observe_devices(results: Results) -> dict[str, Observation | Incomparable]:
    found: dict[str, Observation | Incomparable] = {}
    for device in device_runs(results, "instructions"):
        found["cycles-m7"] = Incomparable(
            "Missing: cycles from a Cortex-M7 board. The emulated m7 counts only instructions, "
            "since nothing models its dual issue and caches: the online step takes "
            f"{FFT_INNER.mean(device, 'instructions'):,.0f} with native doubles."
        )
    for device in device_runs(results):
        if device.core in PUBLISHED:
            found[f"cycles-{device.core}"] = _online_cycles(device)
        if device.core == "m4":
            found["online-m4"] = _against_falcon(device)
    return found


def summarise_devices(results: Results) -> str:
    """A paragraph, if any device counted cycles."""
    if (device := last_device(results)) is None:
        return ""
    falcon = (
        FIXED_PHASES["sign"] if FIXED_PHASES["sign"].is_shown(device) else FALCON_PHASES["sign"]
    )
    return (
        f"On a {device.cpu.title}, {OO} signs in {_cycles(device, OO_PHASES['online'])} "
        f"and Falcon, {'with doubles' if falcon.doubles else 'in fixed point'}, in "
        f"{_cycles(device, falcon)} ({device.basis}). That gain comes "
        "from our integer round-off, not from the authors' FFT form."
    ) + "".join(
        f" Ed25519 signs there in {format_value(record.samples[0], 'cycles')} (quoted), with no "
        "offline work."
        for record in published_ed25519(device)
        if record.operation == "sign"
    )


def omissions(results: Results) -> list[str]:
    if not has_cycles(results):
        return [
            "This run counted no Cortex-M cycles, so their figures and the energy trace are left "
            f"out. For the device extra, {extra_advice('device')}, and measure "
            "again with the cores m3 and m4 (the default) or a board."
        ]
    if not has_energy(results):
        return [
            "No current is assumed for this board, so the energy trace is left out. Give its "
            "file a [power] table, or measure it with `pqoffline board trace`."
        ]
    return []


def _cycles(device: DeviceRun, step: Step) -> str:
    return format_value(step.mean(device), "cycles")


def _online_cycles(device: DeviceRun) -> Observation:
    remark = (
        f"{device.conditions} The integer form takes {_cycles(device, INTEGER_INNER)}, or "
        f"{_cycles(device, INTEGER_PHASES['online'])} from bytes to bytes."
    )
    return Observation(
        FFT_INNER.mean(device),
        device.basis,
        remark=remark,
        interval=interval_of(FFT_INNER.record(device), "mean"),
        error=device.error,
    )


def _against_falcon(device: DeviceRun) -> Observation:
    falcon, online = FALCON_RAW.mean(device), FFT_INNER.mean(device)
    remark = (
        f"Our Falcon takes {_cycles(device, FALCON_RAW)}. {device.conditions} "
        "Against a prepared Falcon key it is "
        f"{FALCON_PREPARED.mean(device) / online:.1f}{TIMES}; the integer form, against the raw "
        f"basis, gives {falcon / INTEGER_INNER.mean(device):,.0f}{TIMES}."
    )
    # Only Falcon's count varies from one signature to the next.
    least, most = interval_of(FALCON_RAW.record(device), "mean") or (falcon, falcon)
    interval = device.ratio_bounds(least / online)[0], device.ratio_bounds(most / online)[1]
    return Observation(falcon / online, device.basis, remark=remark, interval=interval)
