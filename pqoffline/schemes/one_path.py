"""A key of LMS or HSS with no tree, for measuring verifiers where a tree takes too long to build.

Any path leads to some root, so it draws a leaf and a path at random, and signs once. A verifier
does the same work as for any other signature.
"""

from collections.abc import Callable, Iterator

from pqoffline._core import winternitz as core
from pqoffline._core.randomness import random_bytes
from pqoffline.keys.memory import MemoryStore
from pqoffline.keys.stores import Token
from pqoffline.schemes.base import PublicKey, Scheme
from pqoffline.schemes.messages import Message
from pqoffline.schemes.tokens import SpendingKey

_D_LEAF, _D_INTR = b"\x82\x82", b"\x83\x83"


class _Path:
    """One leaf of a tree, and the LMS public key that its path leads to: RFC 8554, section 5.3."""

    def __init__(self, row: core.Row, digest: Callable[[bytes], bytes]) -> None:
        n = row.n
        identifier = random_bytes(core.ID_BYTES)
        q = int.from_bytes(random_bytes(4)) % (1 << row.height)
        self._q, self._path = q.to_bytes(4), row.lms_type.to_bytes(4)
        self._leaf = core.Signer.decode(
            core.row(row.hash, row.w, 0, 0, 1), random_bytes(n) + identifier + self._q
        )
        r = (1 << row.height) + q
        node = digest(identifier + r.to_bytes(4) + _D_LEAF + self._leaf.public_key()[-n:])[:n]
        while r > 1:
            self._path += (sibling := random_bytes(n))
            children = sibling + node if r % 2 else node + sibling
            r //= 2
            node = digest(identifier + r.to_bytes(4) + _D_INTR + children)[:n]
        self.public_key = row.type_codes + identifier + node

    def sign(self, message: Message) -> bytes:
        return self._q + self._leaf.sign(message) + self._path


class OnePathKey(SpendingKey):
    def __init__(self, scheme: Scheme, row: core.Row, digest: Callable[[bytes], bytes]) -> None:
        super().__init__(scheme, MemoryStore(scheme.budget, (scheme.budget or 1) - 1))
        self._bottom = top = _Path(row, digest)
        self._signed_keys, encoded = b"", top.public_key
        if levels := row.levels:
            for _ in range(levels - 1):
                child, top = top.public_key, _Path(row, digest)
                self._signed_keys = top.sign(child) + child + self._signed_keys
            self._signed_keys = (levels - 1).to_bytes(4) + self._signed_keys
            encoded = levels.to_bytes(4) + top.public_key
        self._public = scheme.load_public_key(encoded)

    def public_key(self) -> PublicKey:
        return self._public

    def _sign_at(
        self, position: int, tokens: Iterator[Token], message: Message, context: bytes
    ) -> bytes:
        return self._signed_keys + self._bottom.sign(message)
