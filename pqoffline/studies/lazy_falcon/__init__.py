"""The study of Falcon, Lazy Falcon and online/offline signatures."""

from pqoffline.records.key_forms import key_note
from pqoffline.studies.data import EXPERIMENTS
from pqoffline.studies.devices import choose_devices, has_cycles, has_energy
from pqoffline.studies.lazy_falcon import (
    device_figures,
    device_measurements,
    energy_figure,
    estimate_figures,
    estimate_findings,
    estimates,
    measurements,
    recovery,
    recovery_figure,
    side_channel,
    side_channel_figure,
    speed_figures,
    tradeoff_figures,
)
from pqoffline.studies.lazy_falcon.device_observations import omissions
from pqoffline.studies.lazy_falcon.measurements import NAME
from pqoffline.studies.lazy_falcon.observations import further_findings, observe, summarise
from pqoffline.studies.study import Drawing, Study

STUDY = Study(
    name=NAME,
    title="Lazy Falcon and online/offline signatures",
    introduction=(
        "The claims are those of Albrecht, Gama, Howe and Narayanan, “Post-Quantum Online/Offline "
        "Signatures” (CT-RSA 2025), taken from the authors' talk and repository; the paper's text "
        "was not available. Lazy Falcon replaces Falcon's sampler with a round-off, blinded by "
        "noise that is drawn before the message is known. Its keys sign only a few times, so "
        "online/offline Falcon certifies a stream of them with a long-term Falcon key. Both are "
        "research schemes, and their 1024 sets are experimental."
    ),
    key_forms=(
        f"{key_note('sign', 'online', 'verify')} The exception is the paper's scope, in which the "
        "ratios to Falcon are judged: there Falcon signs from the raw basis, and our ML-DSA from "
        "encoded keys. Beside Ed25519, a claim says how the public key is held."
    ),
    folder=EXPERIMENTS / NAME,
    experiments={
        "blinding": measurements.blinding,
        "forgery": measurements.forgery,
        "leakage": measurements.leakage,
        "key-recovery": recovery.key_recovery,
        "security-estimates": estimates.security_estimates,
        "quoted": measurements.quoted,
        "device": device_measurements.device,
        "side-channel": side_channel.side_channel,
    },
    for_target=choose_devices,
    observe=observe,
    summarise=summarise,
    html=further_findings,
    omissions=omissions,
    drawings={
        "headline": Drawing(
            speed_figures.headline,
            "The time from a message to its signature, once the offline work is done. Bars to the "
            "right of the line are faster than PyNaCl's Ed25519. The like-for-like baseline is "
            "Ed25519 from coupons. It departs from RFC 8032, and a coupon "
            "used twice gives its key away. oo-falcon-512 is the complete scheme; a "
            "bare Lazy Falcon key is spent after 4 signatures. ML-DSA-44 is shown as this package "
            "and as the cryptography library implement it; coupons depart from FIPS 204's signing.",
        ),
        "paper-scope": Drawing(
            speed_figures.paper_scope,
            "The talk's comparison, timing what the authors' benchmark times. The Falcon rows "
            "leave out hashing and encoding, and the baselines do not. “Emulated” and “native” "
            "say how doubles are computed.",
        ),
        "bytes-to-bytes": Drawing(
            speed_figures.bytes_to_bytes,
            "The same comparison as a caller sees it, with hashing, encoding and the call from "
            "Python. The integer round-off gives the same signatures without floating point.",
        ),
        "offline-cost": Drawing(
            speed_figures.offline_cost,
            "The construction moves work away from the moment of signing and does not remove it. "
            "This is what a signer pays for each message in the long run.",
        ),
        "cortex-m-paper-scope": Drawing(
            device_figures.paper_scope,
            "What the authors time on a microcontroller, with their counts beside ours. The FFT "
            "form is theirs; the integer form gives the same signatures without floating point. "
            "In this scope online/offline Falcon signs as Lazy Falcon does, and verifies twice.",
            has_cycles,
        ),
        "cortex-m-bytes-to-bytes": Drawing(
            device_figures.bytes_to_bytes,
            "The same firmware as a caller sees it, with hashing and encoding. Online/offline "
            "Falcon's offline work includes a message's share of a key generation and a "
            "certificate. The authors publish no such counts for Lazy Falcon.",
            has_cycles,
        ),
        "cortex-m-ram": Drawing(
            device_figures.ram,
            "All the RAM that an operation needs. The authors give only the stack of their online "
            "step, 20.8 kB (quoted), which leaves out its key and token.",
            has_cycles,
        ),
        "energy": Drawing(
            energy_figure.energy,
            "No meter was used: each phase is its mean cycles at an assumed, constant current. "
            "“pqoffline board trace” measures a real trace, with a PPK2 or from a recorder's file.",
            has_energy,
        ),
        "side-channel": Drawing(
            side_channel_figure.side_channel,
            "Blinding masks the point that is multiplied by the key, so its products can no longer "
            "be predicted. It does not mask the round-off's fractions, which the signature still "
            "follows, nor the key's own words. These keys sign far beyond their budget.",
            side_channel.has_traces,
        ),
        "sizes": Drawing(
            tradeoff_figures.sizes,
            "A verifier of online/offline Falcon holds only the long-term Falcon key. The 1024 "
            "sets aim at a higher security level than ML-DSA-44.",
        ),
        "sigma": Drawing(
            tradeoff_figures.sigma,
            "Wider blinding makes signatures longer, so the verifier needs a looser bound, which "
            "makes forgery cheaper. The scheme's own bound is fixed (the diamond) and it refuses "
            "a sigma that cannot meet it, so the widest values are only modelled. Narrow blinding "
            "leaks the key sooner, and gains only under a tighter bound.",
        ),
        "leakage": Drawing(
            tradeoff_figures.leakage,
            "Every Lazy Falcon signature says something about the basis, and blinding only slows "
            "that. Falcon signs with the same keys and should stay at zero. The correlation is "
            "with the basis's power spectrum, which lacks its phases: even 1 is no key recovery.",
        ),
        "key-recovery": recovery_figure.DRAWING,
        **estimate_figures.DRAWINGS,
    },
    tables={"security-choices": estimate_findings.choice_table},
)
