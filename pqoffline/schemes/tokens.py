"""The private key of any scheme whose offline work is a store of tokens, also called coupons."""

import threading
from abc import abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Generic, TypeVar

from pqoffline.schemes import forks
from pqoffline.schemes.base import Holdings, PrivateKey, Scheme
from pqoffline.schemes.messages import Message
from pqoffline.schemes.threads import map_in_threads, part_size

Token = TypeVar("Token")
_LEAST_PART = 4  # all of a Lazy Falcon key's tokens


class TokenKey(PrivateKey, Generic[Token]):
    """Holds the tokens and counts the signatures, so that a subclass holds only the scheme.

    An exception at any point is safe: a token leaves the store, and a signature is counted, before
    either is used. A signature's position is the number of those before it, or 0 with no budget.
    """

    # What signing reads lies in the object itself, because a short-term key is seldom in the cache.
    __slots__ = ("_lock", "_process", "_remaining", "_tokens")

    def __init__(self, scheme: Scheme, used: int) -> None:
        super().__init__(scheme)
        self._process = forks.process
        self._lock = threading.Lock()
        self._remaining = None if scheme.budget is None else scheme.budget - used
        self._tokens: deque[Token] = deque()

    @abstractmethod
    def _draw_token(self, position: int) -> Token:
        """A new token for the signature at this position. Threads may call this at once."""

    def _draw_tokens(self, positions: Sequence[int], threads: int) -> list[Token]:
        return map_in_threads(self._draw_token, positions, threads)

    @abstractmethod
    def _encode_token(self, token: Token) -> bytes:
        """The token as a key file stores it. Every later release must decode this."""

    @abstractmethod
    def _decode_token(self, encoded: bytes) -> Token: ...

    @abstractmethod
    def _sign_from(
        self, position: int, tokens: Iterator[Token], message: Message, context: bytes
    ) -> bytes:
        """Sign with as many tokens as it takes, and do the offline work if they run out.

        Threads may call this at once. After an interruption, a token may be another position's.
        """

    @property
    def ready(self) -> int:
        return (
            self.scheme._signatures_in(len(self._tokens)) if self._process is forks.process else 0
        )

    @property
    def remaining(self) -> int | None:
        return self._remaining

    def _check_available(self) -> None:
        if self._process is not forks.process:
            if self._tokens or self._remaining is not None:
                raise forks.inherited_key_error(self.scheme.name)
            # Nothing single-use was inherited. The lock may have been, from another thread.
            self._lock, self._process = threading.Lock(), forks.process
        super()._check_available()

    def _position(self) -> int:
        return (self.scheme.budget or 0) - (self._remaining or 0)

    def _next_position(self) -> int:
        """The position that a new token is for."""
        return 0 if self._remaining is None else self._position() + len(self._tokens)

    def _precompute(self, count: int, threads: int) -> None:
        if not count:
            return
        self._check_usable()
        wanted = self.scheme._tokens_to_add(len(self._tokens), count)
        while wanted:
            with self._lock:
                start = self._next_position()
            part, budget = min(wanted, _LEAST_PART * part_size(threads)), self.scheme.budget
            positions = [0] * part if budget is None else range(start, min(start + part, budget))
            if self._unavailable or not positions:
                return
            # Outside the lock, so that other threads can sign.
            tokens = self._draw_tokens(positions, threads)
            with self._lock:
                for position, token in zip(positions, tokens, strict=True):
                    if position == self._next_position() and not self._unavailable:
                        self._tokens.append(token)
                        wanted -= 1

    def _sign(self, message: Message, context: bytes) -> bytes:
        self._check_available()
        if self._remaining is None:
            return self._sign_from(0, self._stored_tokens(), message, context)
        with self._lock:
            self._check_usable()
            position = self._position()
            self._remaining -= 1
            first = [self._tokens.popleft()] if self._tokens else []
        return self._sign_from(position, chain(first, self._stored_tokens()), message, context)

    def _stored_tokens(self) -> Iterator[Token]:
        while True:
            with self._lock:
                if not self._tokens:
                    return
                token = self._tokens.popleft()
            yield token

    def _holdings(self) -> Holdings:
        return Holdings(self._secret(), self._position(), map(self._encode_token, self._tokens))

    @contextmanager
    def _handing_over(self, path: Path) -> Iterator[Holdings]:
        with self._lock:
            self._check_available()
            yield self._holdings()
            self._unavailable = self._moved(path)
            self._remaining = self._remaining and 0
            self._tokens.clear()

    def _make_token(self, position: int) -> bytes:
        return self._encode_token(self._draw_token(position))

    def _sign_at(
        self, position: int, tokens: Iterator[bytes], message: Message, context: bytes
    ) -> bytes:
        return self._sign_from(position, map(self._decode_token, tokens), message, context)
