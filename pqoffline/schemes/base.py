"""The interface of every scheme. It checks arguments, so that subclasses hold only the scheme."""

from __future__ import annotations

import hashlib
import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, NoReturn, TypeAlias, get_args

from pqoffline.errors import (
    BrokenSchemeWarning,
    InvalidKey,
    InvalidOption,
    InvalidSignature,
    KeyExhausted,
    KeyUnavailable,
)
from pqoffline.schemes.derivation import SEED_BYTES, expand_seed
from pqoffline.schemes.messages import BytesLike, Message, MessageSource, as_bytes, open_message
from pqoffline.schemes.options import Kind, Option, resolve_options, whole_number, with_options
from pqoffline.schemes.threads import MAX_THREADS

if TYPE_CHECKING:
    from pqoffline._core.stream import Setup
    from pqoffline.schemes.streaming import Streaming, StreamVerifier

_NO_CONTEXT = b""

Status: TypeAlias = Literal["broken", "historical", "research", "standard"]


def weakest(*statuses: Status) -> Status:
    return min(statuses, key=get_args(Status).index)


@dataclass(frozen=True)
class Security:
    """How far a scheme, with its options, can be trusted."""

    status: Status
    note: str

    def __str__(self) -> str:
        return f"{self.status}: {self.note}"


class Holdings(NamedTuple):
    """All that a private key holds, as a key file stores it."""

    secret: bytes
    used: int = 0
    tokens: Iterable[bytes] = ()  # in the order of their use
    short_term: Iterable[Holdings] = ()


class Scheme(ABC):
    """A signature scheme with its options chosen. It holds no secret."""

    security: Security
    public_key_bytes: int
    max_signature_bytes: int
    fixed_length = False  # whether every signature has max_signature_bytes
    implementation = "pqoffline"  # or the library that does the work
    budget: int | None = None  # the signatures that one key may make; None if unlimited
    has_offline_phase = False
    token_bytes: int | None = None  # what one token, or coupon, takes to store
    tokens_per_signature = 1.0  # the mean, to two decimals, where attempts often fail
    signatures_per_key = 1  # of each short-term key, if it has them
    max_context_bytes = 0
    _streaming: Streaming | None = None
    _warns_on_generate = False  # for a scheme that is broken whatever its options
    _rereads_message = False  # whether signing may have to read the message more than once

    def __init__(self, name: str, declared: Sequence[Option], chosen: Mapping[str, object]) -> None:
        self.name = name
        self.declared_options = tuple(declared)
        self._options = resolve_options(name, declared, chosen)

    @property
    def options(self) -> dict[str, Any]:
        """Every option's value, defaults included."""
        return dict(self._options)

    @property
    def identity(self) -> str:
        """The name and the format options: all that a verifier needs to know."""
        return self._named("format")

    @property
    def has_seeds(self) -> bool:
        """Whether `generate` takes a seed."""
        return type(self)._derive is not Scheme._derive

    @property
    def has_private_encoding(self) -> bool:
        """Whether private keys convert to and from bytes."""
        return self.budget is None and type(self)._load_private is not Scheme._load_private

    @property
    def has_stream_verifier(self) -> bool:
        return self._streaming is not None

    def stream_verifier(
        self,
        anchor: BytesLike,
        signature_length: int,
        message_length: int,
        context: BytesLike = _NO_CONTEXT,
    ) -> StreamVerifier:
        """A verifier that holds only `public.anchor()`, and asks for all else in chunks."""
        from pqoffline._core.stream import Stream
        from pqoffline.schemes.streaming import StreamVerifier

        setup = self._stream_setup(anchor, signature_length, message_length, context)
        return StreamVerifier(Stream(setup))

    def generate(self, *, seed: BytesLike | None = None, used: int | None = None) -> PrivateKey:
        """A new key.

        A seed of 32 bytes repeats the key pair, and nothing that the key draws later. A key with a
        budget cannot know what an earlier copy did, so it then needs `used`: the number of
        signatures that the seed's key has made.
        """
        if self._warns_on_generate:
            warnings.warn(f"{self} is {self.security}", BrokenSchemeWarning, stacklevel=2)
        spent = 0 if used is None else whole_number(used)
        if spent is None:
            raise InvalidOption(f"used must be a whole number, 0 or more, not {used!r}")
        if seed is None:
            if spent:
                raise InvalidOption("used counts the signatures of a seed's key: give the seed too")
            return self._generate()
        seed = as_bytes(seed, "a seed")
        if len(seed) != SEED_BYTES:
            raise InvalidOption(f"a seed has {SEED_BYTES} bytes, and this has {len(seed)}")
        if self.budget is not None and used is None:
            raise InvalidOption(
                f"a {self.name} key may sign only {self.budget} times, and a seed would reset the "
                "count: pass used=<signatures already made>, which is 0 for a new seed"
            )
        if self.budget is not None and spent > self.budget:
            raise InvalidOption(f"used={spent} is over this key's budget of {self.budget}")
        return self._derive(expand_seed(self.identity, seed), spent)

    def load_public_key(self, data: BytesLike) -> PublicKey:
        """The public key with this encoding. Raises InvalidKey."""
        return self._load_public(as_bytes(data, "a public key"))

    def load_private_key(self, data: BytesLike) -> PrivateKey:
        """The private key with this encoding, unless keys have a budget. Raises InvalidKey."""
        return self._load_private(as_bytes(data, "a private key"))

    @abstractmethod
    def _generate(self) -> PrivateKey:
        """A key from the operating system's randomness."""

    def _generate_to_precompute(self) -> PrivateKey:
        """A key whose first token is wanted next, for a scheme that makes both in one go."""
        return self._generate()

    def _derive(self, seed: bytes, used: int) -> PrivateKey:
        """The key of an expanded seed. This must give the same key in every release."""
        raise InvalidOption(f"{self.name} does not derive keys from seeds: leave the seed out")

    @abstractmethod
    def _load_public(self, data: bytes) -> PublicKey: ...

    def _load_private(self, data: bytes) -> PrivateKey:
        raise self._no_private_encoding()

    def _restore(self, secret: bytes) -> PrivateKey:
        """The key of a key file's secret, which `PrivateKey._secret` gave."""
        return self._load_private(secret)

    def _nist_signature(self, signed: bytes, message: bytes) -> bytes:
        """The signature in the `sm` of a .rsp file. By default it precedes or follows `msg`."""
        if signed.endswith(message):
            return signed.removesuffix(message)
        if signed.startswith(message):
            return signed.removeprefix(message)
        raise InvalidSignature("it neither starts nor ends with msg")

    def _nist_record(
        self, random_bytes: Callable[[int], bytes], message: bytes
    ) -> tuple[bytes, bytes, bytes] | None:
        """The `pk`, `sk` and `sm` that NIST's generator leads to, if the scheme can follow it."""
        return None

    def _signatures_in(self, tokens: int) -> int:
        """The signatures that so many tokens are expected to make."""
        return 100 * tokens // round(100 * self.tokens_per_signature)

    def _tokens_to_add(self, held: int, signatures: int) -> int:
        """The fewest tokens that make a store ready for so many more signatures, 1 or more."""
        total = self._signatures_in(held) + signatures
        return -(-total * round(100 * self.tokens_per_signature) // 100) - held

    def _required_streaming(self) -> Streaming:
        if self._streaming is None:
            raise InvalidOption(f"{self.name} has no streaming verifier: use public.verify")
        return self._streaming

    def _stream_setup(
        self, anchor: BytesLike, signature_length: int, message_length: int, context: BytesLike
    ) -> Setup:
        streaming = self._required_streaming()
        return streaming.setup(
            anchor, signature_length, message_length, self._check_context(context)
        )

    def _named(self, *kinds: Kind) -> str:
        """The name, with every option of these kinds."""
        names = [option.name for option in self.declared_options if option.kind in kinds]
        return with_options(self.name, {name: self._options[name] for name in names})

    def _no_private_encoding(self) -> InvalidKey:
        reason = ", because a copy would sign past the key's budget" if self.budget else ""
        return InvalidKey(f"{self.name} private keys do not convert to or from bytes{reason}")

    def _check_context(self, context: BytesLike) -> bytes:
        context = as_bytes(context, "a context")
        if len(context) <= self.max_context_bytes:
            return context
        if not self.max_context_bytes:
            raise InvalidOption(f"{self.name} has no contexts: leave the context empty")
        raise InvalidOption(
            f"a context of {self.name} has at most {self.max_context_bytes} bytes, "
            f"and this has {len(context)}"
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Scheme):
            return NotImplemented
        return (self.name, self._options) == (other.name, other._options)

    def __hash__(self) -> int:
        return hash(self.identity)

    def __str__(self) -> str:
        """The name and the options that are not at their defaults, as pq.scheme() reads them."""
        names = [o.name for o in self.declared_options if self._options[o.name] != o.default]
        return with_options(self.name, {name: self._options[name] for name in names})

    def __repr__(self) -> str:
        return f"<Scheme {self} ({self.security.status})>"


class PublicKey(ABC):
    """Verifies signatures. It can be compared, hashed, pickled and shared between threads."""

    def __init__(self, scheme: Scheme) -> None:
        self.scheme = scheme

    def verify(
        self, signature: BytesLike, message: MessageSource, context: BytesLike = _NO_CONTEXT
    ) -> None:
        """Return None if the signature is valid for the message, or raise InvalidSignature."""
        if type(signature) is bytes and type(message) is bytes and context is _NO_CONTEXT:
            return self._verify(signature, message, _NO_CONTEXT)
        signature = as_bytes(signature, "a signature")
        context = self.scheme._check_context(context)
        with open_message(message) as opened:
            return self._verify(signature, opened, context)

    @abstractmethod
    def to_bytes(self) -> bytes:
        """The scheme's standard encoding."""

    def anchor(self) -> bytes:
        """All that a streaming verifier stores of this key."""
        return self._anchor(self.scheme._required_streaming().kind.anchor_bytes)

    def stream_hints(self, signature: BytesLike, message: MessageSource) -> bytes:
        """What a sender computes to spare the verifier work. It is empty for most schemes."""
        self.scheme._required_streaming()
        with open_message(message) as opened:
            return self._stream_hints(as_bytes(signature, "a signature"), opened)

    def _anchor(self, length: int) -> bytes:
        return hashlib.shake_256(self.to_bytes()).digest(length)

    def _stream_hints(self, signature: bytes, message: Message) -> bytes:
        return b""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a new .pub file, which `pq.open_public_key` reads."""
        from pqoffline.schemes.keyfiles.public import save_public_key

        save_public_key(self, Path(path))

    @abstractmethod
    def _verify(self, signature: bytes, message: Message, context: bytes) -> None: ...

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PublicKey):
            return NotImplemented
        return (self.scheme.identity, self.to_bytes()) == (other.scheme.identity, other.to_bytes())

    def __hash__(self) -> int:
        return hash(self.to_bytes())

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return self.scheme.load_public_key, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<PublicKey {self.scheme} ({self.scheme.security.status})>"


class PrivateKey(ABC):
    """Signs. Threads may share it. It cannot be copied or pickled."""

    _unavailable: str | None = None  # why it can no longer be used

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
        """Offline: get ready for `count` more signatures, or as many as the key has left."""
        checked = whole_number(count)
        if checked is None:
            raise InvalidOption(f"the count must be a whole number, 0 or more, not {count!r}")
        workers = whole_number(threads)
        if not workers or workers > MAX_THREADS:
            raise InvalidOption(
                f"threads must be a number from 1 to {MAX_THREADS}, not {threads!r}"
            )
        self._check_available()
        self._precompute(checked, workers)

    def sign(self, message: MessageSource, context: BytesLike = _NO_CONTEXT) -> bytes:
        """Sign a bytes-like object or a binary file. Any missing offline work is done first."""
        if type(message) is bytes and context is _NO_CONTEXT and not self._unavailable:
            return self._sign(message, _NO_CONTEXT)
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

    def save(self, path: str | os.PathLike[str]) -> None:
        """Move the key, with its tokens, into a new key file, which `pq.open_key` reads.

        This object then raises KeyUnavailable. If saving fails, it is as it was.
        """
        from pqoffline.schemes.keyfiles.stored import save_key

        self._check_available()
        self._check_storable()
        save_key(self, Path(path))

    @abstractmethod
    def _sign(self, message: Message, context: bytes) -> bytes:
        """Sign, and enforce the single-use rules."""

    def _sign_owned(self, message: Message, header: bytes) -> bytes:
        """The header and a signature, for a sole holder that guards threads and forks itself."""
        return header + self._sign(message, _NO_CONTEXT)

    def _precompute(self, count: int, threads: int) -> None:  # noqa: B027
        """A scheme with no offline phase has nothing to do."""

    def _check_usable(self) -> None:
        """Raise what signing would, before a message that cannot be read again is consumed."""
        self._check_available()
        if self.remaining == 0:
            raise self._exhausted()

    def _check_available(self) -> None:
        """Raise KeyUnavailable if the key's state belongs to another holder."""
        if self._unavailable:
            raise KeyUnavailable(self._unavailable)

    def _exhausted(self) -> KeyExhausted:
        return KeyExhausted(
            f"this {self.scheme.name} key has spent its budget of {self.scheme.budget} "
            "signatures: generate a new key, or use an oo- scheme, which does that itself"
        )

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

    def _holdings(self) -> Holdings:
        return Holdings(self._secret(), (self.scheme.budget or 0) - (self.remaining or 0))

    @contextmanager
    def _handing_over(self, path: Path) -> Iterator[Holdings]:
        """Keep the key still while the block stores it, and give it up if the block succeeds."""
        yield self._holdings()
        self._unavailable = self._moved(path)

    def _moved(self, path: Path) -> str:
        return f"this key has moved into {path}: use pq.open_key"

    def _make_token(self, position: int) -> bytes:
        """A new token for the key's signature with this number. The key's own state is not used."""
        return b""

    def _sign_at(
        self, position: int, tokens: Iterator[bytes], message: Message, context: bytes
    ) -> bytes:
        """Sign with these tokens and then with fresh ones. The caller has done the counting."""
        return self._sign(message, context)

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError("a private key cannot be copied or pickled")

    def __repr__(self) -> str:
        return (
            f"<PrivateKey {self.scheme} ({self.scheme.security.status}), "
            f"ready={self.ready}, remaining={self.remaining}>"
        )
