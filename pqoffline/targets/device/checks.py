"""Whether a board's link, cycle counter and marker pin can be trusted."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from pqoffline.errors import CheckFailed, DeviceError, InvalidKey, InvalidSignature

if TYPE_CHECKING:
    from pqoffline.targets.device.driver import Device

# On an M3 or M4 the longest passes 2^24 cycles, so it takes the interrupt that extends the counter.
LOOP_ITERATIONS = (1_000, 30_000, 6_000_000)
# What a count may be off the line by: a share for that interrupt, and cycles for a cold cache.
_TOLERANCE, _SLACK_CYCLES = 0.01, 200
PULSES = 3
_PULSE_SECONDS, _EMULATED_PULSE_SECONDS = 0.5, 0.01


class Check(NamedTuple):
    name: str
    verdict: Literal["ok", "FAILED", "unseen"]
    detail: str


def run_checks(device: "Device") -> Iterator[Check]:
    """Each check as it ends. One that fails does not stop the next."""
    for name, check in (("link", check_link), ("counter", check_counter), ("marker", check_marker)):
        try:
            detail = check(device)
        except (CheckFailed, DeviceError) as error:
            yield Check(name, "FAILED", str(error))
        else:
            unseen = name == "marker" and device.marker_edges is None
            yield Check(name, "unseen" if unseen else "ok", detail)


def check_link(device: "Device") -> str:
    """Each side verifies the other's signature, on a message with every byte value."""
    message = bytes(range(256)) * 4
    key = device.scheme._generate()
    try:
        public = device.scheme.load_public_key(device.generate().output)
        public.verify(device.sign(message).output, message)
        device.load_public_key(key.public_key().to_bytes())
        device.verify(key.sign(message), message)
    except (InvalidKey, InvalidSignature) as error:
        raise CheckFailed(
            f"the device and the host disagree ({error}): check the board file's core and memory"
        ) from error
    return "the device and the host verify each other's signatures"


def check_counter(device: "Device") -> str:
    """A loop's count must be in proportion to its length, at a rate that the core can have."""
    board = device.board
    unit = board.counts
    counts = {length: device.spin(length).cycles for length in LOOP_ITERATIONS}
    rate = counts[LOOP_ITERATIONS[-1]] / LOOP_ITERATIONS[-1]
    least, most = board.cpu.loop_cycles
    most += 2 * board.wait_states
    if not least * (1 - _TOLERANCE) <= rate <= most * (1 + _TOLERANCE):
        raise CheckFailed(
            f"an iteration of the loop took {rate:.2f} {unit}, not {least} to {most}: "
            "check the board's core and its flash's wait states"
        )
    for length, count in counts.items():
        if abs(count - rate * length) > _TOLERANCE * rate * length + _SLACK_CYCLES:
            raise CheckFailed(
                f"{length:,} iterations of the loop took {count:,} {unit}, not about "
                f"{rate * length:,.0f}: check that no interrupt or debugger stops the core"
            )
    basis = "modelled" if board.emulated else "measured"
    return f"{rate:.2f} {unit} per iteration, {basis}; expected {least} to {most}"


def check_marker(device: "Device") -> str:
    """Only an emulator can see its own pin. A board's pulses are slow enough for a voltmeter."""
    if device.marker_edges is None:
        device.pulse_marker(PULSES, _PULSE_SECONDS)
        pin = device.board.wiring.get("marker", "the marker pin")
        return f"sent {PULSES} pulses of {_PULSE_SECONDS} s, which only a meter can confirm: {pin}"
    before = len(device.marker_edges)
    device.pulse_marker(PULSES, _EMULATED_PULSE_SECONDS)
    levels = [level for _, level in device.marker_edges[before:]]
    if levels != [1, 0] * PULSES:
        raise CheckFailed(
            f"{PULSES} pulses gave the levels {levels}: check hal_marker in the board's sources"
        )
    return f"{PULSES} pulses sent and seen"
