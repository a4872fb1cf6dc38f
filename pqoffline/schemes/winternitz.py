"""Winternitz signatures as RFC 8554 has them: alone, under a tree, or certified by Falcon.

A signature shows one value from each of P chains of 2^w values: with values of n = 32 bytes, P is
265, 133, 67 or 34 for w = 1, 2, 4 or 8. Chains start as in the RFC's appendix A. A coupon has 4 + n
P 2^w / spacing bytes. Signing wipes it, and refuses it for any other leaf. `oo-winternitz` gets a
public key and its coupon from one walk, and the others walk the chains again. A tree has 2^(height
+ 1) n bytes, and a key file holds it, so that opening is quick.

Each hash passes both ways with pyhsslms, and the RFCs' test cases verify.
"""

import hashlib
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from pqoffline._core import winternitz as core
from pqoffline._core.descriptor import Descriptor, Token, Verifier
from pqoffline._core.memory import check_key_length
from pqoffline._core.randomness import random_bytes
from pqoffline._core.stream import Kind
from pqoffline.capacity import require_memory
from pqoffline.errors import InvalidKey, InvalidOption
from pqoffline.keys.stores import Footprint
from pqoffline.schemes.base import Chosen, PrivateKey, PublicKey, Security
from pqoffline.schemes.derivation import SEED_BYTES, hash_fields
from pqoffline.schemes.described import (
    DescribedKey,
    DescribedPublicKey,
    DescribedScheme,
    DescribedTokenKey,
)
from pqoffline.schemes.falcon import Falcon
from pqoffline.schemes.messages import Message
from pqoffline.schemes.one_path import OnePathKey
from pqoffline.schemes.online_offline import OnlineOffline
from pqoffline.schemes.options import Choice, Option, resolve_options, with_options
from pqoffline.schemes.streaming import stream_options
from pqoffline.schemes.type_codes import options_of

W = Choice("w", "format", 4, (4, 1, 2, 8))
HEIGHT = Choice("height", "format", 10, (10, 5, 15, 20, 25))
HASH = Choice("hash", "format", "sha256", core.HASHES)
_MAX_QUICK_HEIGHT, _MAX_GENERATED_HEIGHT = 15, 20

_LATER_HASH = replace(HASH, omit_default=True)
_ID_LABEL = b"pqoffline lms identifier v1"


def spacing_option(chosen: Mapping[str, object]) -> Option:
    """Its values and its default depend on w."""
    w = int(W.accept(chosen.get("w")) or W.default)
    return Choice("spacing", "signer", w, (w, *(1 << k for k in range(w + 1) if 1 << k != w)))


class HashBased(DescribedScheme):
    """A scheme whose private key is SEED and I, and the tree or the one-time key that they give."""

    fixed_length = True
    _chunk_bytes = (2304, 32)  # of the profiles "fast" and "small"
    _descriptor: core.Row
    _note: ClassVar[str]
    _q = b""  # what follows SEED and I in a new raw key

    def __init__(self, name: str, declared: Sequence[Option], chosen: Mapping[str, object]) -> None:
        super().__init__(name, chosen, declared)
        row = self._descriptor
        # Of its one-time key, its tree, or each of its trees.
        self._tree = tree = core.row(row.hash, row.w, row.height, 0, row.spacing)
        self.security = Security("standard", self._note, 8 * row.n, row.category)
        self._key_footprint = Footprint(1, tree.generated_bytes, tree.generated_bytes)

    def _row(self, first: Descriptor) -> Descriptor:
        options = ("hash", "w", "height", "levels", "spacing")
        return core.row(*(self._options.get(option, 0) for option in options))

    @abstractmethod
    def _built(self, signer: core.Signer, used: int, coupon: Token | None) -> PrivateKey: ...

    def _generate(self) -> PrivateKey:
        return self._from_raw(self._random_raw(), 0)

    def _generate_to_precompute(self) -> PrivateKey:
        return self._from_raw(self._random_raw(), 0, with_coupon=True)

    def _generate_for_verifiers(self) -> PrivateKey:
        if self._tree.height <= _MAX_QUICK_HEIGHT:
            return self._generate()
        return OnePathKey(self, self._descriptor, self._digest)

    def _derive(self, seed: bytes, used: int) -> PrivateKey:
        n = self._tree.n
        if len(seed) in (n, SEED_BYTES):
            seed = seed[:n] + hash_fields(_ID_LABEL, seed[:n])[: core.ID_BYTES]
        return self._from_raw(seed + self._q, used)

    def _random_raw(self) -> bytes:
        return random_bytes(self._tree.n + core.ID_BYTES) + self._q

    def _from_raw(self, raw: bytes, used: int, *, with_coupon: bool = False) -> PrivateKey:
        if self._tree.height > _MAX_QUICK_HEIGHT:
            self._check_tall_tree()
        signer = core.Signer.unbuilt(self._tree, raw)
        return self._built(signer, used, signer.build(with_coupon=with_coupon))

    def _check_tall_tree(self) -> None:
        height, size = self._tree.height, self._tree.generated_bytes
        if height > _MAX_GENERATED_HEIGHT:
            raise InvalidOption(
                f"{self} only verifies: a signer keeps its whole tree, and at height {height} that "
                f"is {size >> 20:,} MiB, more than a key file holds. To sign that often, use hss "
                "with more levels of a lower height"
            )
        require_memory(size, f"a tree of height {height}")

    def _restore(self, secret: bytes) -> PrivateKey:
        raw_bytes = len(secret) - self._tree.generated_bytes
        signer = core.Signer.unbuilt(self._tree, secret[: max(0, raw_bytes)])
        signer.restore(secret[raw_bytes:])
        return self._built(signer, 0, None)

    def _anchor(self, public_key: bytes, length: int) -> bytes:
        return self._digest(public_key)

    def _digest(self, data: bytes) -> bytes:
        """32 bytes of the scheme's hash function, whatever n is."""
        if self._tree.is_shake:
            return hashlib.shake_256(data).digest(32)
        return hashlib.sha256(data).digest()


class Winternitz(HashBased):
    """LM-OTS."""

    _note = "LM-OTS of RFC 8554. A key signs once: a second signature allows forgeries."
    _q = bytes(4)

    def __init__(self, name: str, options: Mapping[str, object]) -> None:
        super().__init__(name, self._declared(spacing_option(options)), options)

    def _declared(self, spacing: Option) -> list[Option]:
        return [W, _LATER_HASH, spacing]

    def _generate(self) -> PrivateKey:
        if self._tree.height:
            return super()._generate()
        return WinternitzPrivateKey(self, core.Signer.generate(self._tree), 0)  # in one call

    def _built(self, signer: core.Signer, used: int, coupon: Token | None) -> PrivateKey:
        return WinternitzPrivateKey(self, signer, used, coupon)

    def _load_public(self, data: bytes) -> PublicKey:
        types = self._tree.type_codes
        if not data.startswith(types) and len(data) >= len(types):
            raise self._other_types(data)
        if len(data) != self.public_key_bytes:  # naming the scheme takes longer than loading a key
            check_key_length(f"a public key of {self}", data, self.public_key_bytes)
        return DescribedPublicKey(self, Verifier(self._descriptor, data))

    def _other_types(self, data: bytes) -> InvalidKey:
        types = self._tree.type_codes
        text = f"a public key of {self.identity} starts with {types.hex()}, and this does not"
        if len(data) in (52, 60) and options_of(data[4:], is_lms=True):
            alone = ", or use `data[4:]`" if int.from_bytes(data[:4]) == 1 else ""
            return InvalidKey(text).with_hint(f"a key of hss: name that scheme{alone}")
        if own := options_of(data, is_lms=bool(self._tree.lms_type)):
            text += f": give the scheme the key's own options, as in {with_options(self.name, own)}"
        return InvalidKey(text)


class Lms(Winternitz):
    """A Merkle tree of LM-OTS keys."""

    _note = (
        "LMS of RFC 8554. It is stateful: a copy of a key repeats leaves, which allows forgeries."
    )
    _q = b""

    def __init__(self, name: str, options: Mapping[str, object]) -> None:
        super().__init__(name, options)
        if self._tree.is_shake:
            self._streaming = replace(self._required_streaming(), kind=Kind("lms_shake256"))

    def _declared(self, spacing: Option) -> list[Option]:
        streaming = (replace(option, omit_default=True) for option in stream_options("lms"))
        return [W, HEIGHT, _LATER_HASH, spacing, *streaming]


def oo_winternitz(name: str, options: Mapping[str, object]) -> OnlineOffline:
    resolved = resolve_options(name, [W, _LATER_HASH, spacing_option(options)], options)
    return OnlineOffline(name, Falcon("falcon-padded-512", {}), Winternitz("winternitz", resolved))


class HashBasedKey(DescribedKey):
    """Its signer has the one-time key, the tree, or the top tree."""

    _has_leaves = True
    _signer: core.Signer

    def _raw(self) -> bytes:
        return self._signer.encode()

    def _secret(self) -> bytes:
        return self._raw() + bytes(self._signer.generated())

    def _sign_with(self, chosen: Chosen, message: Message, context: bytes) -> bytes:
        if chosen.seed is not None or chosen.token is not None:
            raise InvalidOption(f"{self.scheme.name} takes a nonce, not a seed or a token")
        if not 0 <= (leaf := chosen.leaf or 0) < (leaves := self.scheme.budget or 0):
            raise InvalidOption(f"this key has leaves 0 to {leaves - 1}, not {leaf}")
        nonce = random_bytes(self._signer.descriptor.n) if chosen.nonce is None else chosen.nonce
        return self._sign_from_seed(leaf, message, nonce)

    @abstractmethod
    def _sign_from_seed(self, position: int, message: Message, randomiser: bytes) -> bytes: ...


class WinternitzPrivateKey(HashBasedKey, DescribedTokenKey):
    """The signature at a position uses the leaf with that number."""

    def __init__(
        self, scheme: Winternitz, signer: core.Signer, used: int, coupon: Token | None = None
    ) -> None:
        super().__init__(scheme, signer, used)
        self._from_generation = {} if coupon is None else {0: coupon}

    def _make_token(self, position: int) -> Token:
        coupon = self._from_generation.pop(position, None)
        return self._signer.make_coupon(position) if coupon is None else coupon

    def _sign_at(
        self, position: int, tokens: Iterator[Token], message: Message, context: bytes
    ) -> bytes:
        return self._signer.sign_at(position, message, next(tokens, None))

    def _sign_from_seed(self, position: int, message: Message, randomiser: bytes) -> bytes:
        return self._signer.sign_from_seed(position, message, randomiser)
