"""Lazy Falcon: a few signatures a key, each a round-off blinded by a token made in advance."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pqoffline._core import falcon as falcon_core
from pqoffline._core import lazy_falcon as core
from pqoffline.errors import Error
from pqoffline.schemes import forks
from pqoffline.schemes.base import Holdings, PrivateKey, PublicKey, Security
from pqoffline.schemes.falcon import FalconFamily, FalconPublicKey, degree_of
from pqoffline.schemes.messages import Message
from pqoffline.schemes.options import Choice, Count, Option, Width

PAPER_SIGMA = 215
PAPER_MAX_BUDGET = 5

# The mean squared norm is the round-off's plus 2 n sigma^2. It reaches the bound near sigma = 262
# for n = 512 and 277 for n = 1024. These leave room for a key whose round-off is longer than most.
MAX_SIGMA = {512: 255, 1024: 270}
MAX_ATTEMPTS = 1000


def declared_options(degree: int) -> list[Option]:
    return [
        Count("budget", "signer", 4),
        Width("sigma", "signer", PAPER_SIGMA, MAX_SIGMA[degree]),
        Choice("arithmetic", "run-time", "integer", ("integer", "native", "emulated")),
    ]


def _security(degree: int, budget: int, sigma: float) -> Security:
    faults = []
    if budget > PAPER_MAX_BUDGET:
        faults.append(f"a budget of {budget} is over the authors' limit of {PAPER_MAX_BUDGET}")
    if sigma < PAPER_SIGMA:
        faults.append(f"a sigma of {sigma} is under the authors' {PAPER_SIGMA}")
    if faults:
        return Security("broken", f"Signatures can give the key away: {' and '.join(faults)}.")
    note = (
        f"Every Lazy Falcon signature leaks part of its key, so a key has a budget of {budget}. "
        "Forgery is easier than against Falcon."
    )
    if degree == 1024:
        note += " The 1024 set is experimental: its bound is not the authors', and exceeds q^2."
    return Security("research", note)


class LazyFalcon(FalconFamily):
    """lazy-falcon-512 and lazy-falcon-1024."""

    budget: int
    has_offline_phase = True
    _rereads_message = True  # a retry has another nonce, and the nonce is hashed first

    def __init__(self, name: str, options: Mapping[str, object]) -> None:
        super().__init__(name, "lazy", declared_options(degree_of(name)), options)
        self.budget = self._options["budget"]
        self.security = _security(self.degree, self.budget, self._options["sigma"])

    def _key(self, basis: falcon_core.PrivateKey, used: int) -> PrivateKey:
        return LazyFalconPrivateKey(self, basis, used)


class LazyFalconPrivateKey(PrivateKey):
    """Holds the tokens and counts the signatures.

    An exception at any point is safe. A token leaves the list before it is used, and a signature
    is counted before it is returned.
    """

    # What signing reads lies in the object itself, because a short-term key is seldom in the cache.
    __slots__ = ("_remaining", "_signer", "_spent", "_tokens")

    def __init__(self, scheme: LazyFalcon, basis: falcon_core.PrivateKey, used: int) -> None:
        super().__init__(scheme)
        self._basis = basis
        self._sigma = scheme.options["sigma"]
        self._signer = core.Signer(basis, scheme._format, scheme.options["arithmetic"])
        self._public = FalconPublicKey(scheme, self._signer.public_key)
        self._process = forks.process
        self._lock = threading.Lock()
        self._remaining = scheme.budget - used
        self._tokens: list[core.Token] = []
        # Signing has wiped these. Freeing them takes time, so it waits for the next offline work.
        self._spent: list[core.Token] = []

    @property
    def ready(self) -> int:
        return len(self._tokens) if self._process is forks.process else 0

    @property
    def remaining(self) -> int:
        return self._remaining

    def public_key(self) -> PublicKey:
        return self._public

    def _check_available(self) -> None:
        if self._process is not forks.process:
            raise forks.inherited_key_error(self.scheme.name)
        super()._check_available()

    def _draw_token(self) -> core.Token:
        self._spent.clear()
        return self._signer.draw_token(self._sigma, os.urandom(core.SEED_BYTES))

    def _precompute(self, count: int) -> None:
        if count:
            self._check_usable()
        for _ in range(min(count, self._remaining - len(self._tokens))):
            token = self._draw_token()  # outside the lock, so that other threads can sign meanwhile
            with self._lock:
                if len(self._tokens) >= self._remaining:
                    return
                self._tokens.append(token)

    def _sign(self, message: Message, context: bytes) -> bytes:
        if self._process is not forks.process:
            raise forks.inherited_key_error(self.scheme.name)
        with self._lock:
            return self._sign_owned(message)

    def _sign_owned(self, message: Message) -> bytes:
        if not self._remaining:
            self._check_usable()
        attempts = 0
        while attempts < MAX_ATTEMPTS:
            token = self._tokens.pop() if self._tokens else self._draw_token()
            signature = self._signer.sign(token, message)
            self._spent.append(token)
            if signature is not None:
                self._remaining -= 1
                return signature
            attempts += 1
        raise self._no_luck()

    def _no_luck(self) -> Error:
        return Error(
            f"{MAX_ATTEMPTS} tokens in a row missed the bounds of {self.scheme.name}, and nothing "
            f"was signed: use a sigma under {self._sigma}, or another key"
        )

    def _secret(self) -> bytes:
        return self._basis.encode()

    def _holdings(self) -> Holdings:
        used = self.scheme.options["budget"] - self._remaining
        return Holdings(self._secret(), used, map(core.encode_token, self._tokens))

    @contextmanager
    def _handing_over(self, path: Path) -> Iterator[Holdings]:
        with self._lock:
            self._check_available()
            yield self._holdings()
            self._unavailable, self._remaining = self._moved(path), 0
            self._tokens.clear()

    def _make_token(self, position: int) -> bytes:
        return core.encode_token(self._draw_token())

    def _sign_at(
        self, position: int, tokens: Iterator[bytes], message: Message, context: bytes
    ) -> bytes:
        for _ in range(MAX_ATTEMPTS):
            stored = next(tokens, None)
            token = self._draw_token() if stored is None else self._signer.decode_token(stored)
            with self._lock:
                if signature := self._signer.sign(token, message):
                    return signature
        raise self._no_luck()
