"""A run's signers on their device, in the node that was assumed.

- Monolithic Winternitz is key generation and signing. The partitioned node makes the key and then
  its coupon offline, which walks the chains twice.
- Monolithic GLP is the mean of whole signatures, whose retries leave a standard error of 9%, or 29%
  in a quick run. Monolithic ML-DSA is its offline and online work together, which is the same work
  with less noise.
- Online GLP and ML-DSA split the cycles of `online_within_store` into a fixed part and a part for
  each attempt, and take them at the expected number of attempts. That operation leaves out the
  signatures that empty the device's store, so its mean is below that of `online`. Records that this
  study once stored as `online` are read under its name.
- A signature of oo-falcon-512 has a quarter of a short-term key's work and flash, in both nodes.
- A signer whose single coupon does not fit the device's RAM is not run. One that the sensor cannot
  hold, or whose run has no counts, is taken to write, read and erase each coupon once.

At a low charge the gain in yield has peaks, because the monolithic node's yield is a small whole
number.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import fmean

from pqoffline.energy.harvesting import Costs, Node, dark_yield
from pqoffline.energy.harvesting.flash import STM32G474
from pqoffline.records.key_forms import key_note
from pqoffline.records.record import InvalidResults, stored_as
from pqoffline.records.units import format_joules
from pqoffline.schemes import Scheme, registry
from pqoffline.studies.devices import device_runs
from pqoffline.studies.precomputation.measurements import Assumed
from pqoffline.studies.results import Results, scheme_of

# Each Winternitz has the closest checkpoints that fit in 36 kB, so the two store alike.
W8, W4, GLP = "winternitz:w=8,spacing=8", "winternitz:w=4,spacing=1", "glp-1"
OO = "oo-falcon-512"
LABELS = {
    W8: "Winternitz, w = 8",
    W4: "Winternitz, w = 4",
    GLP: "GLP-I (historical)",
    "glp-2": "GLP-II (historical)",
    "ml-dsa-44": "ML-DSA-44",
    OO: "oo-Falcon-512",
}
SEEDS = 20  # a yield with random attempts is the mean of this many
_dark_yield = lru_cache(maxsize=8192)(dark_yield)  # a figure asks again at each width


@dataclass(frozen=True)
class Signer:
    scheme: Scheme
    costs: Costs

    @property
    def latency_gain(self) -> float:
        return self.costs.signing(False).seconds / self.costs.signing(True).seconds

    @property
    def kilobytes(self) -> str:
        """What one signature's coupons take, in words."""
        return f"{self.costs.stored_bytes / 1e3:.1f} kB"

    @property
    def flash_seconds(self) -> float:
        """A request's wait for the quoted flash, which latency leaves out. 0 if not counted."""
        return STM32G474.seconds(self.costs.online_flash) if self.costs.online_flash else 0.0

    def energy_gain(self, node: Node) -> float:
        return self.costs.request_joules(node, False) / self.costs.request_joules(node, True)

    def yields(self, node: Node, charge: float = 1.0) -> tuple[float, float]:
        """Monolithic and partitioned."""
        seeds = range(SEEDS if self.costs.attempts > 1 else 1)
        monolithic, partitioned = (
            fmean(_dark_yield(each, self.costs, charge, seed) for seed in seeds)
            for each in (replace(node, stored_signatures=0), node)
        )
        return monolithic, partitioned

    def yield_gain(self, node: Node, charge: float = 1.0) -> float:
        """NaN where the monolithic node signs nothing."""
        monolithic, partitioned = self.yields(node, charge)
        return partitioned / monolithic if monolithic else float("nan")


class Setting:
    """With several devices in a run, it is the one named, or else the last."""

    def __init__(self, results: Results, target: str | None = None) -> None:
        self.device = [run for run in device_runs(results) if target in (None, run.name)][-1]
        self.records = results.select(target=self.device.name)
        self.assumed = stored_as(Assumed, results.one(scheme="node").parameters, "the assumed node")
        self.node = self.assumed.node()
        timed = results.some(target=self.device.name, operation="offline", metric="cycles")
        watts = timed[0].provenance.get("assumed_watts")
        if not isinstance(watts, float):
            raise InvalidResults(f"the records of {self.device.name} lack its power: measure again")
        self.watts = watts
        self.signers = [self.with_baseline(scheme_of(record)) for record in timed]
        self.too_large = [scheme_of(r) for r in self.records if "does_not_fit" in r.provenance]

    def with_baseline(self, scheme: Scheme, key_generation: bool = True) -> Signer:
        """As in the talk, a one-time key is made for each message: at its request, or offline."""
        keygen = ["keygen"] if scheme.budget == 1 and key_generation else []
        # Retries make the mean of `sign` noisy. ML-DSA does the same work in both modes, so its
        # steadier parts stand in. GLP's would overstate it: a coupon's masks are expanded twice.
        signing = ["offline", "online"] if scheme.name == "ml-dsa-44" else ["sign"]
        costs = Costs.from_records(
            self.records,
            scheme,
            watts=self.watts,
            offline=[*keygen, "offline"],
            monolithic=[*keygen, *signing],
        )
        if costs.offline_flash and scheme.name.startswith("oo-"):
            # The firmware stores a short-term key prepared, which a key file does not.
            costs = replace(costs, coupon_bytes=round(costs.offline_flash.programmed_bytes))
        return Signer(scheme, costs)

    def find(self, name: str) -> Signer | None:
        wanted = registry.scheme(name)
        return next((each for each in self.signers if each.scheme == wanted), None)

    def named(self, *names: str) -> dict[str, Signer]:
        """Those that ran."""
        return {name: found for name in names if (found := self.find(name))}

    def chains(self, w: int) -> list[Signer]:
        """Winternitz at each spacing, from the smallest coupon up."""
        own = [
            x for x in self.signers if x.scheme.name == "winternitz" and x.scheme.options["w"] == w
        ]
        return sorted(own, key=lambda each: each.costs.coupon_bytes)

    @property
    def energy_conditions(self) -> str:
        return (
            f"Energy is modelled, with an assumed {self.watts * 1e3:.3g} mW at "
            f"{self.device.clock_hz / 1e6:g} MHz and "
            f"{format_joules(self.node.radio_joules_per_byte)} a byte sent. "
            f"{self.flash_conditions} {key_note('sign', 'online')}"
        )

    @property
    def flash_conditions(self) -> str:
        write, erase = self.node.write_joules_per_byte, self.node.erase_joules_per_byte
        prices = (
            f"A byte of flash takes {format_joules(write)} to program and {format_joules(erase)} "
            f"to erase (quoted, {STM32G474.name})."
            if self.assumed.storage_joules_per_byte == "quoted"
            else f"Each write, read and erasure of a byte takes an assumed {write * 1e9:g} nJ."
        )
        uncounted = [str(each.scheme) for each in self.signers if not each.costs.online_flash]
        if len(uncounted) == len(self.signers):
            return f"{prices} A coupon is written, read and erased once."
        zeroes = any(record.provenance.get("zeroable") for record in self.records)
        return (
            f"{prices} The bytes are counted in the sensor's firmware, which "
            f"{'zeroes a coupon as it signs' if zeroes else 'erases spent coupons later'}"
            + (f", but not for {', '.join(uncounted)}." if uncounted else ".")
        )

    @property
    def store_conditions(self) -> str:
        return (
            f"The assumed capacitor has {self.node.farads:g} F ({self.node.usable_joules:.3g} J "
            f"usable), and the store holds coupons for {self.assumed.stored_signatures} signatures."
        )


def on_several_cores(results: Results) -> list[str]:
    """The labelled signers that more than one device ran."""
    settings = [Setting(results, run.name) for run in device_runs(results)]
    return [name for name in LABELS if sum(bool(each.find(name)) for each in settings) > 1]
