"""Falcon, round 3, with compressed or padded signatures.

Keys and signatures pass both ways with PQClean's code, as packaged in pqcrypto 0.4.0. Loading a
private key recovers G, and checks that fG - gF = q and that the basis meets the Gram-Schmidt bound.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

from pqoffline._core import falcon as core
from pqoffline._core.descriptor import Descriptor, Signer, find
from pqoffline._core.memory import check_length
from pqoffline._core.randomness import random_bytes
from pqoffline.errors import InvalidOption
from pqoffline.schemes.base import Chosen, PrivateKey, Security
from pqoffline.schemes.described import DescribedPrivateKey, DescribedScheme
from pqoffline.schemes.estimator import attack_bits
from pqoffline.schemes.messages import Message
from pqoffline.schemes.options import Choice, Option
from pqoffline.schemes.streaming import PROFILES, stream_options

_ARITHMETIC = Choice("arithmetic", "run-time", "native", ("native", "emulated", "fixed"))
# Of the sets that have no streaming verifier, where it only chooses the signer.
PROFILE = Choice("profile", "run-time", "fast", PROFILES, omit_default=True)


def degree_of(name: str) -> int:
    """The degree n that ends a scheme's name."""
    return int(name.rpartition("-")[2])


class FalconFamily(DescribedScheme):
    """A scheme with Falcon's keys and Falcon's verifier."""

    _descriptor: core.Row

    def __init__(
        self, name: str, options: Mapping[str, object], declared: Sequence[Option]
    ) -> None:
        super().__init__(name, options, declared)
        self.degree = degree_of(name)
        self._format = self._descriptor.format
        self.squared_bound = self._format.squared_bound
        self.fixed_length = self._format.padded


class Falcon(FalconFamily):
    """falcon-512, falcon-1024 and their padded forms."""

    _inner_operations = ("sign_inner", "sign_inner_unprepared", "verify_inner")
    _chunk_bytes = (896, 28)

    def __init__(self, name: str, options: Mapping[str, object]) -> None:
        row = find(name)
        declared = [_ARITHMETIC, *(stream_options(name) if row.has_stream_verifier else [PROFILE])]
        super().__init__(name, options, declared)
        self.security = Security(
            "standard",
            "Round 3 of Falcon, which NIST selected. FN-DSA (FIPS 206) will have other formats.",
            bits=attack_bits(self.degree, self.squared_bound),
            category=row.category,
        )

    def _row(self, first: Descriptor) -> Descriptor:
        return core.row_of(self.name, self._options["profile"], self._options["arithmetic"])

    def _derive(self, seed: bytes, used: int) -> PrivateKey:
        """With the draws of round 3, which the descriptor's key generation does not use."""
        basis = core.PrivateKey.generate(self._format.logn, seed, round3=True)
        return self._key(basis.signer(self._descriptor))

    def _key(self, signer: Signer, used: int = 0) -> PrivateKey:
        return FalconPrivateKey(self, signer)


class FalconPrivateKey(DescribedPrivateKey):
    """Tests and analysis can also read its basis and choose its randomness."""

    scheme: Falcon

    @property
    def _basis(self) -> core.PrivateKey:
        return core.PrivateKey.decode(self.scheme._format.logn, self.to_bytes())

    @cached_property
    def _chosen_signer(self) -> core.Signer:
        form, options = self.scheme._format, self.scheme._options
        small = options["profile"] == "small"
        return core.Signer(self._basis, form, options["arithmetic"], small=small)

    def _sign_with(self, chosen: Chosen, message: Message, context: bytes) -> bytes:
        if chosen.token is not None:
            raise InvalidOption(f"{self.scheme.name} takes a nonce and a seed, not a token")
        nonce = random_bytes(core.NONCE_BYTES) if chosen.nonce is None else chosen.nonce
        seed = random_bytes(core.MIN_SEED_BYTES) if chosen.seed is None else chosen.seed
        check_length("a nonce", nonce, core.NONCE_BYTES)
        return self._chosen_signer.sign(message, nonce + seed, round3=True)
