"""HSS (RFC 8554, section 6): levels of LMS trees, in which a leaf signs the key of a tree below.

A leaf above the bottom must sign one message only. Its child, and the randomiser with which it
signs that child, follow from the seed alone. So any process, thread or signal handler may build a
child again and gets the same bytes, and the count of signatures is a key's only state.

A coupon carries its signed keys and its path, so a signature that `ready` counts builds nothing,
even from a key file. With no coupon, a key first builds the lower trees that it lacks: one for
every 2^height signatures, and all of them after it is opened. Children are derived as in the RFC's
second test case.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from pqoffline._core import winternitz as core
from pqoffline._core.descriptor import Token, Verifier
from pqoffline._core.memory import check_key_length
from pqoffline._core.randomness import random_bytes
from pqoffline.errors import InvalidKey
from pqoffline.schemes.base import PrivateKey, PublicKey, Scheme
from pqoffline.schemes.described import DescribedPublicKey
from pqoffline.schemes.messages import Message
from pqoffline.schemes.options import Choice
from pqoffline.schemes.streaming import stream_options
from pqoffline.schemes.threads import map_in_threads
from pqoffline.schemes.tokens import TokenKey
from pqoffline.schemes.type_codes import options_of
from pqoffline.schemes.winternitz import HASH, HEIGHT, HashBased, HashBasedKey, W, spacing_option

_LEVELS = Choice("levels", "format", 2, (2, 1, *range(3, core.MAX_LEVELS + 1)))
_HEIGHT = replace(HEIGHT, default=5, values=core.HEIGHTS)
_POSITION_BYTES = 8


class Hss(HashBased):
    """Its options shape new keys. A public key that is loaded brings its own."""

    _note = (
        "HSS of RFC 8554. It is stateful: a copy of a key repeats leaves, which allows forgeries."
    )

    def __init__(self, name: str, options: Mapping[str, object]) -> None:
        formats = [_LEVELS, _HEIGHT, W, HASH]
        super().__init__(name, [*formats, spacing_option(options), *stream_options("hss")], options)
        row, tree = self._descriptor, self._tree
        self._levels = row.levels
        self._one_time = core.row(row.hash, row.w, 0, 0, row.spacing)
        # A key file holds a coupon in this form, and not in the descriptor's.
        self._coupon_start = _POSITION_BYTES + row.signed_keys_bytes + 4 + tree.height * tree.n
        self.token_bytes = self._coupon_start + tree.token_bytes
        self.signatures_per_key = 1 << tree.height if self._levels > 1 else 1

    def _built(self, signer: core.Signer, used: int, coupon: Token | None) -> PrivateKey:
        return HssPrivateKey(self, signer, used)

    def _takes_keys_of(self, other: Scheme) -> bool:
        return isinstance(other, Hss)

    def _load_public(self, data: bytes) -> PublicKey:
        levels, top = int.from_bytes(data[:4]), options_of(data[4:], is_lms=True)
        if top is None or not 1 <= levels <= core.MAX_LEVELS:
            raise InvalidKey(
                f"a public key of {self.name} starts with its number of levels, 1 to "
                f"{core.MAX_LEVELS}, and two type codes of one hash, and this "
                f"{'does not' if data else 'with nothing'}"
            ).with_hint(_lms_hint(data))
        scheme, own = self, top | {"levels": levels}
        if not own.items() <= self._options.items():
            kept = (option.name for option in self.declared_options if option.kind == "run-time")
            scheme = Hss(self.name, own | {name: self._options[name] for name in kept})
        check_key_length(f"a public key of {scheme}", data, scheme.public_key_bytes)
        return HssPublicKey(scheme, Verifier(scheme._descriptor, data))


def _lms_hint(data: bytes) -> str | None:
    if not options_of(data, is_lms=True):
        return None
    return "a key of lms: name that scheme, or use `(1).to_bytes(4) + data`"


class HssPublicKey(DescribedPublicKey):
    """It fixes the number of levels and the top tree. Each signature describes the other trees."""

    def _longest_signature(self) -> int:
        return core.MAX_HSS_SIGNATURE_BYTES


class _Tree(NamedTuple):
    number: int  # among the trees of its level
    signer: core.Signer
    signed_keys: bytes  # how a signature starts: Nspk, and the signed keys down to this tree's


class _Coupon(NamedTuple):
    """All of a signature that does not depend on its message, so that signing needs no tree."""

    position: int
    signed_keys: bytes
    path: bytes  # after the bottom tree's type
    checkpoints: Token


class HssPrivateKey(HashBasedKey, TokenKey[_Coupon]):
    """A position, in digits of `height` bits, gives the leaf of each level."""

    scheme: Hss

    def __init__(self, scheme: Hss, top: core.Signer, used: int) -> None:
        super().__init__(scheme, used)
        self._signer, self._sizes = top, top.descriptor
        encoded = scheme._levels.to_bytes(4) + top.public_key()
        self._public = HssPublicKey(scheme, Verifier(scheme._descriptor, encoded))
        # The newest tree of each level. It only saves work, so any caller may replace an entry.
        self._newest = {0: _Tree(0, top, (scheme._levels - 1).to_bytes(4))}

    def _tree(self, level: int, number: int) -> _Tree:
        """Algorithm 7, and step 1 of algorithm 8, for the trees that this one needs."""
        tree = self._newest.get(level)
        if tree is None or tree.number != number:
            above, q = divmod(number, 1 << self._sizes.height)
            parent = self._tree(level - 1, above)
            signer, signed_key = parent.signer.make_child(q)
            self._newest[level] = tree = _Tree(number, signer, parent.signed_keys + signed_key)
        return tree

    def _bottom_tree(self, number: int) -> _Tree:
        return self._tree(self.scheme._levels - 1, number)

    def _leaf_at(self, position: int) -> tuple[int, int]:
        """The number of a bottom tree, and q."""
        return divmod(position, 1 << self._sizes.height)

    def _make_token(self, position: int) -> _Coupon:
        return self._make_tokens([position], 1)[0]

    def _make_tokens(self, positions: Sequence[int], threads: int) -> list[_Coupon]:
        """The threads share out the trees, and then the coupons, so that none builds another's."""
        numbers = sorted({position >> self._sizes.height for position in positions})
        # Only the caller's thread sees Ctrl-C, so it alone builds trees that take long.
        is_quick = self._sizes.height == min(core.HEIGHTS)
        built = map_in_threads(self._bottom_tree, numbers, threads if is_quick else 1)
        trees = {tree.number: tree for tree in built}
        if built:  # whichever thread was last, the next part goes on from here
            self._newest[self.scheme._levels - 1] = built[-1]

        def make(position: int) -> _Coupon:
            number, q = self._leaf_at(position)
            _, signer, signed_keys = trees[number]
            return _Coupon(position, signed_keys, signer.path(q), signer.make_coupon(q))

        return map_in_threads(make, positions, threads)

    def _encode_token(self, token: _Coupon) -> bytes:
        checkpoints = self._sizes.encode_token(token.checkpoints)
        return (
            token.position.to_bytes(_POSITION_BYTES) + token.signed_keys + token.path + checkpoints
        )

    def _decode_token(self, encoded: bytes) -> _Coupon:
        keys_end, path_end = (
            _POSITION_BYTES + self.scheme._descriptor.signed_keys_bytes,
            self.scheme._coupon_start,
        )
        return _Coupon(
            int.from_bytes(encoded[:_POSITION_BYTES]),
            encoded[_POSITION_BYTES:keys_end],
            encoded[keys_end:path_end],
            self._sizes.decode_token(encoded[path_end:]),
        )

    def _sign_at(
        self, position: int, tokens: Iterator[_Coupon], message: Message, context: bytes
    ) -> bytes:
        """Algorithm 8. After a race the coupon can be another position's, and is then wiped."""
        sizes, coupon = self._sizes, next(tokens, None)
        if coupon is not None and coupon.position == position:
            signed_keys, q = coupon.signed_keys, self._leaf_at(position)[1]
            key = signed_keys if self.scheme._levels > 1 else self._signer.public_key()
            identifier = key[-sizes.n - core.ID_BYTES : -sizes.n]
            one_time = core.sign_online(
                self.scheme._one_time, identifier, q, coupon.checkpoints, message
            )
            return b"".join((signed_keys, q.to_bytes(4), one_time, coupon.path))
        if coupon is not None:
            sizes.wipe_token(coupon.checkpoints)
        return self._sign_from_seed(position, message, random_bytes(sizes.n))

    def _sign_from_seed(self, position: int, message: Message, randomiser: bytes) -> bytes:
        number, q = self._leaf_at(position)
        _, signer, signed_keys = self._bottom_tree(number)
        return signed_keys + signer.sign_from_seed(q, message, randomiser)
