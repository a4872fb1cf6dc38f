"""Noiseless traces of Lazy Falcon's integer round-off, from the firmware on the emulated M4.

It needs the device extra. Its keys sign far beyond their budget, so they are made here and dropped.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pqoffline._core import falcon, lazy_falcon
from pqoffline.analysis.power import Integers, Q, from_slots, product_steps, to_slots, weights
from pqoffline.errors import DeviceError
from pqoffline.schemes.registry import scheme
from pqoffline.targets.device.emulator import Machine
from pqoffline.targets.device.emulator.tracing import TracingMachine, Writes
from pqoffline.targets.device.images import build_image

CORE, LOGN, N = "m4", 9, 512
_WINDOW = ("pqo_ring_multiply_armv7m", "pqo_ntt_inverse_64", "pqo_ntt_forward_64")
_POLYNOMIAL = 2 * N  # bytes
_SURVEYS = 4  # signatures whose values tell one place in a trace from all others
# Where the firmware's structures are put, from its symbol `memory`.
_KEY, _BASIS, _TOKEN, _WORKSPACE = 0x0000, 0x1000, 0x3000, 0x4000

Shorts = NDArray[np.int16]
Weights = NDArray[np.uint8]


@dataclass(frozen=True)
class Traces:
    """Hamming weights and public values. The first axis of each is the signature."""

    products: Weights  # by slot and step, of the transformed point times the multiplier of f
    key_words: Weights  # of each pair of that multiplier's coefficients, as it is loaded
    fractions: Weights  # by copy (as it is written, and as it is loaded), a or b, and coefficient
    points: Shorts  # the hash of the nonce and the message
    halves: Shorts  # the half of the signature that is sent
    images: Shorts  # of the tokens: secret, and only for a control


class TracedSigner:
    """A new key in the firmware. `slots` are those of the NTT whose products are traced.

    `f`, its prepared transform `multiplier` and the `key_weights` of that one's words are secret:
    they are for marking answers.
    """

    def __init__(self, random: np.random.Generator, slots: ArrayLike) -> None:
        self.image = build_image(CORE, scheme("lazy-falcon-512", arithmetic="integer"))
        self._random, self.slots = random, np.asarray(slots)
        self._key = falcon.PrivateKey.generate(LOGN, random.bytes(48), round3=False)
        self._host = lazy_falcon.Signer(self._key, falcon.Format.standard(LOGN, "lazy"), "integer")
        bits = np.unpackbits(np.frombuffer(self._host.verifier.encoded[1:], np.uint8))
        self._h = to_slots(bits.reshape(N, 14) @ 2 ** np.arange(13, -1, -1))
        self.f = np.array(self._key.coefficients()[0])
        self._keyless = Machine(self.image.elf, CORE)
        self._memory = self._keyless.symbol("memory")
        # The first survey finds the instructions that matter, and the second traces only those.
        addresses = None
        for _ in range(2):
            self._machine = TracingMachine(self.image.elf, CORE, _WINDOW, addresses)
            self.multiplier = self._load_key()
            addresses, self._places = self._survey()
        self.key_weights = weights(self.multiplier.view("<u4"))

    def record(self, count: int, sigma: float) -> Traces:
        """Sign random messages, each with a new token of this width."""
        tokens, points, signatures = self._sign_on_host(count, sigma)
        products, key_words, fractions = samples = [
            np.empty((count, *each.shape), np.uint8) for each in self._places
        ]
        for index in range(count):
            written = weights(self._run(tokens[index], points[index], signatures[index]).values)
            for kept, places in zip(samples, self._places, strict=True):
                kept[index] = written[places]
        return Traces(products, key_words, fractions, points, signatures[:, 1], tokens[:, 2])

    def operands(self, points: Shorts) -> Shorts:
        """The traced slots of the points' transforms, as the firmware gives them without a key."""
        found = np.empty((len(points), len(self.slots)), np.int16)
        for row, point in zip(found, points, strict=True):
            self._keyless.write(self._memory, point.tobytes())
            self._keyless.call("pqo_ring_forward_armv7m", self._memory, LOGN, "pqo_ring_q")
            row[:] = np.frombuffer(self._keyless.read(self._memory, _POLYNOMIAL), "<i2")[self.slots]
        return found

    def _load_key(self) -> Shorts:
        machine, memory = self._machine, self._memory
        key = np.array(self._key.coefficients(), np.int8).tobytes() + LOGN.to_bytes(4, "little")
        machine.write(memory + _KEY, key)
        machine.call("pqo_lazy_prepare", memory + _BASIS, memory + _KEY)
        return np.frombuffer(machine.read(memory + _BASIS + _POLYNOMIAL, _POLYNOMIAL), "<i2")

    def _sign_on_host(self, count: int, sigma: float) -> tuple[Shorts, Shorts, Shorts]:
        """Tokens (u0, u1 and their image), hashed points, and the released signatures' vectors."""
        tokens, vectors = np.empty((count, 3, N), np.int16), np.empty((count, 2, N), np.int16)
        for index in range(count):
            signature = None
            while signature is None:  # one that misses a bound is withheld
                message = self._random.bytes(32)
                token = self._host.draw_token(sigma, self._random.bytes(lazy_falcon.SEED_BYTES))
                blinding = lazy_falcon.encode_token(token)[falcon.NONCE_BYTES :]
                signature = self._host.sign(token, message)
            tokens[index, :2] = np.frombuffer(blinding, "<i2").reshape(2, N)
            vectors[index] = falcon.signature_vector(self._host.verifier, signature, message)
        tokens[:, 2] = tokens[:, 0] + (self._times_h(tokens[:, 1]) + Q // 2) % Q - Q // 2
        points = (vectors[:, 0] + self._times_h(vectors[:, 1])) % Q
        return tokens, points.astype(np.int16), vectors

    def _times_h(self, polynomials: Shorts) -> Integers:
        return np.rint(from_slots(to_slots(polynomials) * self._h)).astype(np.int64)

    def _run(self, token: Shorts, point: Shorts, signature: Shorts) -> Writes:
        machine, memory = self._machine, self._memory
        machine.write(memory + _TOKEN, token.tobytes())
        machine.write(memory + _WORKSPACE + _POLYNOMIAL, point.tobytes())
        writes = machine.trace(
            "pqo_lazy_round_off", memory + _WORKSPACE, memory + _BASIS, memory + _TOKEN
        )
        if machine.read(memory + _WORKSPACE, 2 * _POLYNOMIAL) != signature.tobytes():
            raise DeviceError("the traced round-off does not give the host's signature")
        return writes

    def _survey(self) -> tuple[set[int], list[Integers]]:
        """The instructions that write the wanted values, and the values' places in a trace.

        Signing takes the same path with every key, so an evaluator can find these with its own.
        """
        tokens, points, signatures = self._sign_on_host(_SURVEYS, 0)
        runs = [self._run(*each) for each in zip(tokens, points, signatures, strict=True)]
        places = defaultdict(list)
        for place, values in enumerate(zip(*(run.values.tolist() for run in runs), strict=True)):
            places[values].append(place)

        def find(values: ArrayLike, copy: int = 0) -> Integers:
            words = np.asarray(values).astype(np.uint32)
            found = [places[tuple(each)] for each in words.reshape(_SURVEYS, -1).T.tolist()]
            if min(map(len, found)) <= copy:
                raise DeviceError(
                    "the firmware no longer writes a value that the analysis predicts"
                )
            return np.array([each[copy] for each in found]).reshape(words.shape[1:])

        f, g, big_f, big_g = to_slots(self._key.coefficients())
        s0, s1 = to_slots(signatures).swapaxes(0, 1)
        a_and_b = np.stack([-s0 * big_f - s1 * big_g, s0 * f + s1 * g], axis=1)
        fractions = np.rint(from_slots(a_and_b)).astype(np.int64)
        steps = product_steps(self.operands(points), self.multiplier[self.slots])
        wanted = [
            find(np.moveaxis(steps, 0, -1)),
            find(np.tile(self.multiplier.view("<u4"), (_SURVEYS, 1))),
            np.stack([find(fractions, copy) for copy in range(2)]),
        ]
        addresses = {int(at) for each in wanted for at in runs[0].addresses[each].flat}
        return addresses, wanted
