"""The private key of every scheme, and what a key file needs of it."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from pqoffline.errors import (
    InvalidKey,
    InvalidOption,
    KeyExhausted,
    KeyUnavailable,
)
from pqoffline.keys import forks
from pqoffline.keys.stores import Holdings, Token
from pqoffline.schemes.base.public_key import PublicKey
from pqoffline.schemes.base.scheme import NO_CONTEXT, Scheme
from pqoffline.schemes.messages import BytesLike, Message, MessageSource, open_message
from pqoffline.schemes.options import whole_number
from pqoffline.schemes.threads import MAX_THREADS, map_in_threads


class Chosen(NamedTuple):
    """The arguments of `testing.sign_with`, which says what each scheme takes."""

    nonce: bytes | None
    seed: bytes | None
    token: tuple[BytesLike, Sequence[int], Sequence[int]] | None
    leaf: int | None


class PrivateKey(ABC):
    """Signs. Threads may share it. It cannot be copied or pickled."""

    _unavailable: str | None = None  # why it can no longer be used
    _has_leaves = False  # whether `_sign_with` takes a leaf

    def __init__(self, scheme: Scheme) -> None:
        self.scheme = scheme

    @property
    def ready(self) -> int:
        """The signatures that need no offline work, unless one of them has to retry."""
        return 0

    @property
    def remaining(self) -> int | None:
        """The signatures left in the key's life; None if it is unlimited."""
        return None

    def precompute(self, count: int, *, threads: int = 1) -> None:
        """Offline: get ready for `count` more signatures, or as many as the key has left.

        Raises InvalidOption, before any work, if the memory or the key file's disk is too small.
        """
        checked = whole_number(count)
        if checked is None:
            raise InvalidOption(f"the count must be a whole number, 0 or more, not {count!r}")
        workers = whole_number(threads)
        if not workers or workers > MAX_THREADS:
            raise InvalidOption(
                f"threads must be a number from 1 to {MAX_THREADS}, not {threads!r}"
            )
        self._check_available()
        self._check_room(checked)
        self._precompute(checked, workers)

    def sign(self, message: MessageSource, context: BytesLike = NO_CONTEXT) -> bytes:
        """Sign a bytes-like object or a binary file. Any missing offline work is done first."""
        if type(message) is bytes and context is NO_CONTEXT and not self._unavailable:
            return self._sign(message, NO_CONTEXT)
        context = self.scheme._check_context(context)
        self._check_usable()
        with open_message(message, rereadable=self.scheme._rereads_message) as opened:
            return self._sign(opened, context)

    @abstractmethod
    def public_key(self) -> PublicKey:
        """The key that verifies this one's signatures."""

    def to_bytes(self) -> bytes:
        """The scheme's standard encoding, unencrypted. A key with a budget raises InvalidKey."""
        raise self.scheme._no_private_encoding()

    def to_der(self, *, form: str | None = None) -> bytes:
        """The key alone, without its tokens, as unencrypted PKCS#8.

        ML-DSA's `form` is "seed" (the default, if the seed is known), "expanded" or "both".
        Falcon's is "oqs-provider" (the default) or "bouncy-castle". Raises InvalidOption for any
        other, and InvalidKey if the key has state or its scheme has no standard identifier.
        """
        from pqoffline.schemes.pkix import identifiers, layouts, structures

        if self.scheme.budget is not None:
            raise InvalidKey(
                f"a private key of {self.scheme.name} has state, so it is never exported: a copy "
                "would spend the same signatures again. Move its key file instead"
            )
        self._check_available()
        name = identifiers.labelled_name(self.scheme.identity)
        secret, public = self._kept_seed() or self.to_bytes(), self.public_key().to_bytes()
        return structures.private_key_info(name, layouts.write_private(name, secret, public, form))

    def to_pem(self, *, form: str | None = None) -> bytes:
        """`to_der(form=form)` as a PRIVATE KEY block."""
        from pqoffline.schemes.pkix import pem

        return pem.encode("PRIVATE KEY", self.to_der(form=form))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Move the key, with its tokens, into a new key file, which `pq.open_key` reads.

        This object then raises KeyUnavailable. If saving fails, it is as it was.
        """
        from pqoffline.keys import key_file  # SQLite is slow to import

        self._check_available()
        self._check_storable()
        scheme, owner = self.scheme, self._owner()
        name, public = scheme._stored_name(), self.public_key().to_bytes()
        secret = owner._kept_seed() or owner._secret()

        def fill(process: object) -> None:
            holdings, each = owner._hand_over(secret), scheme.signatures_per_key
            key_file.fill(Path(path), name, public, holdings, scheme.budget, each, process)

        owner._move(Path(path), fill)

    @abstractmethod
    def _sign(self, message: Message, context: bytes) -> bytes:
        """Sign, and enforce the single-use rules."""

    def _sign_with(self, chosen: Chosen, message: Message, context: bytes) -> bytes | None:
        """For tests only: it ignores the single-use rules. None if a token misses the bounds."""
        raise InvalidOption(f"the randomness of {self.scheme.name} cannot be chosen")

    def _precompute(self, count: int, threads: int) -> None:  # noqa: B027
        """A scheme with no offline phase has nothing to do."""

    def _check_room(self, count: int) -> None:  # noqa: B027
        """Raise InvalidOption if the offline work of so many signatures could not be kept."""

    def _check_usable(self) -> None:
        """Raise what signing would, before a message that cannot be read again is consumed."""
        self._check_available()
        if self.remaining == 0:
            raise self._exhausted()

    def _check_available(self) -> None:
        """Raise KeyUnavailable if the key has been moved, closed or inherited by a fork."""
        if self._unavailable:
            raise KeyUnavailable(self._unavailable)

    def _exhausted(self) -> KeyExhausted:
        return KeyExhausted(
            f"this {self.scheme.name} key has spent its budget of {self.scheme.budget} "
            "signatures: generate a new key, or use an oo- scheme, which does that itself"
        )

    def _raw(self) -> bytes:
        """What firmware loads. It holds no count, so a copy of a key with a budget starts anew."""
        return self.to_bytes()

    def _kept_seed(self) -> bytes | None:
        """The seed that `load_private_key` takes in place of `to_bytes()`, if the key keeps one."""
        return None

    # What a key file needs. The defaults serve a key that has no budget and no offline phase.

    def _check_storable(self) -> None:
        kind = type(self.scheme)
        if kind._restore is Scheme._restore and kind._load_private is Scheme._load_private:
            raise self.scheme._no_private_encoding()  # the key would move into a file for good

    def _secret(self) -> bytes:
        """The part of the key that never changes."""
        if self.scheme.budget is not None or self.scheme.has_offline_phase:
            raise InvalidKey(f"{self.scheme.name} does not say how a key file is to hold its state")
        return self.to_bytes()

    def _move(self, path: Path, fill: Callable[[object], None]) -> None:
        """Give the key up, have a new file filled, and take the key back if that fails."""
        from pqoffline.keys import database

        reason, process = f"this key has moved into {path}: use pq.open_key", forks.process
        self._check_available()
        database.create_empty(path)
        try:
            # One step, so that of two calls at once only one gets the key.
            if (earlier := vars(self).setdefault("_unavailable", reason)) is not reason:
                raise KeyUnavailable(earlier)
            fill(process)
            self._end_hand_over(moved=True)
        except BaseException:
            if (
                process is not forks.process
            ):  # a signal handler has forked: the file is the parent's
                raise
            moved = not database.remove_unless_filled(path)
            if self._unavailable is reason:
                self._end_hand_over(moved=moved)
                if not moved:
                    del self._unavailable
            raise

    def _owner(self) -> PrivateKey:
        """The key that has the state, where this one only wraps it."""
        return self

    def _hand_over(self, secret: bytes) -> Holdings:
        """Give the state up. The key is unavailable already."""
        return Holdings(secret, (self.scheme.budget or 0) - (self.remaining or 0))

    def _end_hand_over(self, *, moved: bool) -> None:  # noqa: B027
        """Forget what was handed over, or take it back if the file did not get it."""

    def _make_token(self, position: int) -> Token:
        """A new token for the signature at this position. The key's own state is not used."""
        return b""

    def _make_tokens(self, positions: Sequence[int], threads: int) -> list[Token]:
        return map_in_threads(self._make_token, positions, threads)

    def _encode_token(self, token: Token) -> bytes:
        """The token as a key file stores it. Every later release must decode this."""
        return bytes(token)

    def _decode_token(self, encoded: bytes) -> Token:
        return encoded

    def _sign_at(
        self, position: int, tokens: Iterator[Token], message: Message, context: bytes
    ) -> bytes:
        """Sign with these tokens and then with fresh ones. The caller has done the counting."""
        return self._sign(message, context)

    def _describe_state(self) -> str:
        """For `repr`, which a signal handler or a logger may call: it must take no lock."""
        return f"ready={self.ready}, remaining={self.remaining}"

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError("a private key cannot be copied or pickled")

    def __repr__(self) -> str:
        status = self.scheme.security.status
        return f"<PrivateKey {self.scheme} ({status}), {self._describe_state()}>"
