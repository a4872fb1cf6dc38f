"""A scheme with its options."""

from __future__ import annotations

import hashlib
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from pqoffline.errors import (
    BrokenSchemeWarning,
    InvalidKey,
    InvalidOption,
    InvalidSignature,
)
from pqoffline.keys.stores import Footprint
from pqoffline.schemes.base.security import Security, is_breakable
from pqoffline.schemes.derivation import SEED_BYTES, expand_seed
from pqoffline.schemes.framing import explain_private, explain_public
from pqoffline.schemes.messages import BytesLike, Message, as_bytes, as_encoding
from pqoffline.schemes.options import (
    Kind,
    Listed,
    Option,
    resolve_options,
    whole_number,
    with_options,
)

if TYPE_CHECKING:
    from pqoffline._core.stream import Setup
    from pqoffline.schemes.base.private_key import PrivateKey
    from pqoffline.schemes.base.public_key import PublicKey
    from pqoffline.schemes.streaming import Streaming, StreamVerifier

NO_CONTEXT = b""
# Starts the identity of a scheme from C, which is then never taken for ours of the same name.
C_PREFIX = "c/"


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
    _token_memory: int | None = None  # a token's bytes in memory, if not token_bytes
    _key_footprint = Footprint(1, 0, 0)  # of a private key that could be short-term
    _by_name: ClassVar[Callable[[str], Scheme]]  # the registry sets this
    # What builds a folder of C for an emulated core. That is a layer above, so the package sets it.
    _builder_for_core: ClassVar[Callable[[str], Callable[[Any, float], Any]]]
    _streaming: Streaming | None = None
    _identity = _warning = ""  # kept, because writing them is a large part of making a small key
    _signs_batches = False  # whether its keys have `sign_batch`
    _has_short_term_keys = False
    _inner_operations: tuple[str, ...] = ()  # of records/operations.py, which the C core times
    _only_operations: tuple[str, ...] = ()  # if it lacks some that every other scheme has
    _c_parts: tuple[Any, ...] = ()  # each CScheme that it is, or is built on
    _rereads_message = False  # whether signing may have to read the message more than once

    def __init__(self, name: str, declared: Sequence[Option], chosen: Mapping[str, object]) -> None:
        self.name = name
        self.declared_options = tuple(declared)
        self._options = resolve_options(name, declared, chosen)

    @property
    def options(self) -> dict[str, Any]:
        """Every option's value, defaults included, but see `Option.omit_default`."""
        return Listed(self.declared_options, self._options)

    @property
    def identity(self) -> str:
        """The name and the format options: all that a verifier needs to know."""
        if not self._identity:
            self._identity = self._named("format")
        return self._identity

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
        context: BytesLike = NO_CONTEXT,
    ) -> StreamVerifier:
        """A verifier that holds only `public.anchor()`, and asks for all else in chunks.

        Iterate over it for the requests, `feed` it each chunk, and then call `finish` for the
        verdict. A message has fewer than 2^64 bytes. Raises InvalidOption for a bad length, or
        unless the scheme `has_stream_verifier`.
        """
        from pqoffline._core.stream import Stream
        from pqoffline.schemes.streaming import StreamVerifier

        setup = self._stream_setup(anchor, signature_length, message_length, context)
        return StreamVerifier(Stream(setup))

    def generate(self, *, seed: BytesLike | None = None, used: int | None = None) -> PrivateKey:
        """A new key.

        A seed of 32 bytes repeats the key pair, and nothing that the key draws later. A key with a
        budget cannot know what an earlier copy did, so it then needs `used`: the number of
        signatures that the seed's key has made. A breakable scheme issues a BrokenSchemeWarning.
        """
        if is_breakable(self.security):
            self._warning = self._warning or f"{self} is {self.security}"
            warnings.warn(self._warning, BrokenSchemeWarning, stacklevel=2)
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
        data = as_encoding(data, "a public key")
        try:
            return self._load_public(data)
        except InvalidKey as error:
            explain_public(error, self, data)
            raise

    def load_private_key(self, data: BytesLike) -> PrivateKey:
        """The private key with this encoding, unless keys have a budget. Raises InvalidKey."""
        data = as_encoding(data, "a private key")
        try:
            return self._load_private(data)
        except InvalidKey as error:
            explain_private(error, self, data)
            raise

    @abstractmethod
    def _generate(self) -> PrivateKey:
        """A key from the operating system's randomness."""

    def _generate_to_precompute(self) -> PrivateKey:
        """A key whose first token is wanted next, for a scheme that makes both in one go."""
        return self._generate()

    def _generate_for_verifiers(self) -> PrivateKey:
        """A key that only gives verifiers something to check, so it may sign once and no more."""
        return self._generate()

    def _derive(self, seed: bytes, used: int) -> PrivateKey:
        """The key of an expanded seed. This must give the same key in every release."""
        raise InvalidOption(f"{self.name} does not derive keys from seeds: leave the seed out")

    @abstractmethod
    def _load_public(self, data: bytes) -> PublicKey: ...

    def _takes_keys_of(self, other: Scheme) -> bool:
        """Whether another scheme's public keys are this one's too."""
        return other.identity == self.identity

    def _load_private(self, data: bytes) -> PrivateKey:
        raise self._no_private_encoding()

    def _from_raw(self, raw: bytes, used: int) -> PrivateKey:
        """The key whose `_raw()` this is. One with a budget has spent `used` of it."""
        return self.load_private_key(raw)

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

    def _token_footprint(self, tokens: int) -> Footprint:
        encoded = self.token_bytes or 0
        return Footprint(tokens, self._token_memory or encoded, encoded)

    def _stored_bytes(self) -> float | None:
        """What one signature's offline work takes in a key file, without the file's own framing.

        None if the scheme does not give the size of its tokens.
        """
        if not self.has_offline_phase:
            return 0
        return self.token_bytes and self.token_bytes * self.tokens_per_signature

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

    def _anchor(self, public_key: bytes, length: int) -> bytes:
        """SHAKE256 of the key, unless the key is no longer than that."""
        if len(public_key) == length:
            return public_key
        return hashlib.shake_256(public_key).digest(length)

    def _stream_hints(self, public_key: bytes, signature: bytes, message: Message) -> bytes:
        return b""

    def _named(self, *kinds: Kind) -> str:
        """The name, with every option of these kinds."""
        values = self._options
        named = {
            o.name: values[o.name]
            for o in self.declared_options
            if o.kind in kinds and not (o.omit_default and values[o.name] == o.default)
        }
        return with_options(C_PREFIX * bool(self._c_parts) + self.name, named)

    def _stored_name(self) -> str:
        """What a key file says of the scheme, which must lead back to it."""
        name = self._named("format", "signer")
        if not self._c_parts and Scheme._by_name(name).identity != self.identity:
            raise InvalidOption(f"a key file names its scheme, and {name} is another scheme's name")
        return name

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
        return self._compared() == other._compared()

    def _compared(self) -> tuple[object, ...]:
        folders = [(part.source, part.target, self.implementation) for part in self._c_parts]
        return self.name, self._options, folders

    def __hash__(self) -> int:
        return hash(self.identity)

    def __str__(self) -> str:
        """The name and the options that are not at their defaults, as pq.scheme() reads them."""
        names = [o.name for o in self.declared_options if self._options[o.name] != o.default]
        return with_options(self.name, {name: self._options[name] for name in names})

    def _short_term_security(self) -> Security:
        """That of the weakest among the many keys that one long-term key may certify."""
        return self.security

    def __repr__(self) -> str:
        return f"<Scheme {self} ({self.security.status})>"
