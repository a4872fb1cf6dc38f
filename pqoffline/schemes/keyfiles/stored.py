"""Private keys whose state lives in a key file.

Whatever a signature spends is erased and counted in a transaction of its own, before the message
is read. So a crash can lose a token and a signature of the budget, and can never repeat one.
"""

import os
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from pqoffline.errors import InvalidOption, KeyUnavailable
from pqoffline.schemes import forks, registry
from pqoffline.schemes.base import Holdings, PrivateKey, PublicKey, Scheme
from pqoffline.schemes.batch import Batch, BatchPrivateKey
from pqoffline.schemes.keyfiles import database
from pqoffline.schemes.keyfiles.ledger import ROOT, Counters, Label, Ledger, move_rows
from pqoffline.schemes.messages import Message, prefixed
from pqoffline.schemes.online_offline import OnlineOffline, OnlineOfflinePrivateKey
from pqoffline.schemes.threads import map_in_threads

# Offline work is done outside the lock and stored in parts of this many signatures a thread, so
# that other processes can sign meanwhile and a crash loses little.
_SIGNATURES_PER_COMMIT = 64


def save_key(key: PrivateKey, path: Path) -> None:
    scheme = key.scheme
    name = scheme._named("format", "signer")
    if registry.scheme(name).identity != scheme.identity:
        raise InvalidOption(f"a key file names its scheme, and {name} is another scheme's name")
    with (
        database.new_file(path, has_the_key=lambda: key._unavailable == key._moved(path)),
        key._handing_over(path) as holdings,
        database.first_transaction(path) as connection,
    ):
        ledger = Ledger.create(connection, path, name, key.public_key().to_bytes())
        root = _store(ledger, ROOT, holdings)
        for short_term in holdings.short_term:
            _add_short_term(ledger, root, short_term)
        if root.used == scheme.budget:
            ledger.erase(root)


def open_key(path: str | os.PathLike[str], **options: object) -> "StoredKey":
    """The key in a key file, with any run-time options. Processes that share the file take turns.

    Raises InvalidKey for a file that is damaged, foreign or of a newer format.
    """
    path = Path(path).resolve()
    with database.transaction(path, write=False) as connection:
        label = Ledger.read_label(connection, path)
        scheme = registry.scheme(label.scheme.decode())
        if fixed := options.keys() & {
            option.name for option in scheme.declared_options if option.kind != "run-time"
        }:
            raise InvalidOption(
                f"{min(fixed)} is fixed in the key file: give run-time options only"
            )
        scheme = registry.scheme(label.scheme.decode(), **options)
        ledger = Ledger(connection, path, label.mac_key)
        is_spent = ledger.counters(ROOT).used == scheme.budget
        secret = None if is_spent else ledger.secret(ROOT)
    base = scheme.base if isinstance(scheme, Batch) else scheme
    kind = _StoredOnlineOffline if isinstance(base, OnlineOffline) else _StoredSingle
    key = kind(base, path, label, secret)
    return _StoredBatch(scheme, key) if isinstance(scheme, Batch) else key


class StoredKey(PrivateKey):
    """A key that `open_key` gave. Close it, or use it in a `with` block."""

    @abstractmethod
    def check(self) -> None:
        """Read the whole file, and raise InvalidKey for any damage."""

    @abstractmethod
    def discard_ready(self) -> None:
        """Erase all tokens and short-term keys, damaged or not. The budget stays as it is."""

    @abstractmethod
    def close(self) -> None:
        """Wipe the key from memory. Everything is on disk already."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


class _StoredBatch(BatchPrivateKey, StoredKey):
    _base: StoredKey

    def check(self) -> None:
        self._base.check()

    def discard_ready(self) -> None:
        self._base.discard_ready()

    def save(self, path: str | os.PathLike[str]) -> None:
        self._base.save(path)

    def close(self) -> None:
        self._base.close()


class _InFile(StoredKey):
    def __init__(self, scheme: Scheme, path: Path, label: Label, secret: bytes | None) -> None:
        super().__init__(scheme)
        self.path = path
        self._label = label
        self._public = scheme.load_public_key(label.public_key)
        self._restored = None if secret is None else scheme._restore(secret)
        self._process = forks.process
        self._has_state = scheme.has_offline_phase or scheme.budget is not None

    @property
    def ready(self) -> int:
        if self._unavailable or self._process is not forks.process:
            return 0
        with self._ledger(write=False) as ledger:
            return self._count_ready(ledger)

    @property
    def remaining(self) -> int | None:
        if self.scheme.budget is None:
            return None
        if self._unavailable:
            return 0
        with self._ledger(write=False) as ledger:
            return self.scheme.budget - ledger.counters(ROOT).used

    def public_key(self) -> PublicKey:
        return self._public

    def to_bytes(self) -> bytes:
        return super().to_bytes() if self.scheme.budget else self._key().to_bytes()

    def check(self) -> None:
        with self._ledger(write=False) as ledger:
            ledger.check_everything()

    def discard_ready(self) -> None:
        with self._ledger(write=True) as ledger:
            ledger.erase_offline_work()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Move the key into a new key file, and remove the old one."""
        self._check_available()
        path = Path(path)
        with (
            # A transaction that is undone leaves the new file empty.
            database.new_file(path, has_the_key=lambda: path.stat().st_size > 0),
            database.joint_transaction(self.path, path) as connection,
        ):
            self._check_label(Ledger.read_label(connection, self.path))
            move_rows(connection)
        self._unavailable, self._restored = self._moved(path), None
        self.path.unlink()

    def close(self) -> None:
        self._unavailable = self._unavailable or f"{self.path} was closed: open it again"
        self._restored = None

    @abstractmethod
    def _count_ready(self, ledger: Ledger) -> int: ...

    def _key(self) -> PrivateKey:
        """The key in memory, which holds no count and no token."""
        key = self._restored
        self._check_available()
        if key is None:
            raise self._exhausted()
        return key

    def _check_available(self) -> None:
        super()._check_available()
        if self._has_state and self._process is not forks.process:
            raise KeyUnavailable(f"this key was inherited through fork: open {self.path} again")

    def _check_label(self, label: Label) -> None:
        if label != self._label:
            raise KeyUnavailable(f"{self.path} now holds another key: open it again")

    @contextmanager
    def _ledger(self, *, write: bool) -> Iterator[Ledger]:
        PrivateKey._check_available(self)
        if not self.path.exists():
            raise KeyUnavailable(f"{self.path} was moved or removed: open it where it is now")
        with database.transaction(self.path, write=write) as connection:
            self._check_label(Ledger.read_label(connection, self.path))
            yield Ledger(connection, self.path, self._label.mac_key)

    def _tokens(self, first: bytes | None, holder: int) -> Iterator[bytes]:
        """The token that a signature took, and one more for each retry while the file has any."""
        token = first
        while token is not None:
            yield token
            with self._ledger(write=True) as ledger:
                if not ledger.has(holder):
                    return
                counters = ledger.counters(holder)
                if (token := ledger.pop_token(counters)) is not None:
                    ledger.save(counters)

    def _top_up(
        self, holder: int, key: PrivateKey, budget: int | None, count: int, threads: int
    ) -> int:
        """Store up to `count` more tokens for a holder, and say how many."""
        stored = 0
        while stored < count:
            with self._ledger(write=False) as ledger:
                if not ledger.has(holder):
                    break
                counters = ledger.counters(holder)
            start = counters.used + counters.held
            part = min(
                count - stored, _SIGNATURES_PER_COMMIT * threads, (budget or 1 << 62) - start
            )
            if part <= 0:
                break
            tokens = map_in_threads(key._make_token, range(start, start + part), threads)
            with self._ledger(write=True) as ledger:
                if not ledger.has(holder):
                    break
                counters = ledger.counters(holder)
                for position, token in enumerate(tokens, start):
                    # Under a budget a token may belong to one signature, and another process may
                    # have made that signature or its token meanwhile.
                    if budget is None or position == counters.used + counters.held:
                        ledger.push_token(counters, token)
                        stored += 1
                ledger.save(counters)
        return stored


class _StoredSingle(_InFile):
    """The file's own key signs."""

    def _count_ready(self, ledger: Ledger) -> int:
        return self.scheme._signatures_in(ledger.counters(ROOT).held)

    def _precompute(self, count: int, threads: int) -> None:
        if count and self.scheme.has_offline_phase:
            self._check_usable()
            with self._ledger(write=False) as ledger:
                tokens = self.scheme._tokens_to_add(ledger.counters(ROOT).held, count)
            self._top_up(ROOT, self._key(), self.scheme.budget, tokens, threads)

    def _sign(self, message: Message, context: bytes) -> bytes:
        key = self._key()
        if not self._has_state:
            return key._sign(message, context)
        with self._ledger(write=True) as ledger:
            counters = ledger.counters(ROOT)
            if counters.used == self.scheme.budget:
                raise self._exhausted()
            position, token = _spend(ledger, counters, self.scheme.budget)
        return key._sign_at(position, self._tokens(token, ROOT), message, context)


class _StoredOnlineOffline(_InFile):
    """The oldest short-term key signs. Its secret follows the header of its signatures."""

    scheme: OnlineOffline

    def _count_ready(self, ledger: Ledger) -> int:
        return sum(counters.held for counters in ledger.short_term_counters())

    def _precompute(self, count: int, threads: int) -> None:
        self._check_usable()
        each = self.scheme.signatures_per_key
        with self._ledger(write=False) as ledger:
            unfinished = {
                counters.holder: ledger.secret(counters.holder)
                for counters in ledger.short_term_counters()
                if counters.used + counters.held < each
            }
        for holder, secret in unfinished.items():
            count -= self._top_up(holder, self._short_term(secret), each, count, threads)
        while count:
            part = min(count, max(1, _SIGNATURES_PER_COMMIT // each) * each * threads)
            self._append(map_in_threads(self._certify, self.scheme._shares(part), threads))
            count -= part

    def _sign(self, message: Message, context: bytes) -> bytes:
        signer = self._signer()
        while True:
            with self._ledger(write=True) as ledger:
                if (holder := ledger.first_short_term()) is not None:
                    secret, counters = ledger.secret(holder), ledger.counters(holder)
                    position, token = _spend(ledger, counters, self.scheme.signatures_per_key)
                    break
            self._append([self._certify(0)])
        signature = self._short_term(secret)._sign_at(
            position, self._tokens(token, holder), prefixed(signer._id, message), b""
        )
        return secret[: self.scheme._header_bytes] + signature

    def _signer(self) -> OnlineOfflinePrivateKey:
        key = self._key()
        assert isinstance(key, OnlineOfflinePrivateKey)
        return key

    def _short_term(self, secret: bytes) -> PrivateKey:
        return self.scheme.short_term._restore(secret[self.scheme._header_bytes :])

    def _certify(self, tokens: int) -> Holdings:
        entry = self._signer()._certify(to_precompute=tokens > 0)
        made = [entry.key._make_token(position) for position in range(tokens)]
        return Holdings(entry.header + entry.key._secret(), 0, made)

    def _append(self, short_term_keys: list[Holdings]) -> None:
        with self._ledger(write=True) as ledger:
            root = ledger.counters(ROOT)
            for holdings in short_term_keys:
                _add_short_term(ledger, root, holdings)


def _store(ledger: Ledger, holder: int, holdings: Holdings) -> Counters:
    counters = Counters(holder, holdings.used)
    ledger.put_secret(holder, holdings.secret)
    for token in holdings.tokens:
        ledger.push_token(counters, token)
    ledger.save(counters)
    return counters


def _add_short_term(ledger: Ledger, root: Counters, holdings: Holdings) -> None:
    root.used += 1  # a number is never given twice, so a retry cannot take another key's token
    ledger.save(root)
    _store(ledger, root.used, holdings)


def _spend(ledger: Ledger, counters: Counters, budget: int | None) -> tuple[int, bytes | None]:
    """Count one signature, and give its position and its token."""
    position, token = counters.used, ledger.pop_token(counters)
    counters.used += 1
    if counters.used == budget:
        ledger.erase(counters)
    else:
        ledger.save(counters)
    return position, token
