"""Any scheme of the C core, through its descriptor: see csrc/include/pqoffline/scheme.h."""

import io
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import count, takewhile
from typing import NoReturn, Self, TypeAlias

from pqoffline._core._native import ffi, lib
from pqoffline._core.direct import exported
from pqoffline._core.faults import FAULTS
from pqoffline._core.hashing import Chunks
from pqoffline._core.memory import (
    CData,
    allocate,
    allocate_public,
    allocate_unset,
    check_key_length,
    secret_copy,
)
from pqoffline._core.randomness import Draw, random_bytes
from pqoffline.errors import Error, InvalidKey, InvalidOption, InvalidSignature, UnknownScheme

Token: TypeAlias = CData

_BYTES = ffi.typeof("uint8_t[]")
_NO_TOKENS: Iterator[Token] = iter(())
_sign, _verify = exported(lib.pqo_ffi_export_schemes, "pqo_scheme *", "void *")


class Descriptor:
    """The sizes and properties of one row. `pointer` has every field."""

    def __init__(self, pointer: CData) -> None:
        self.pointer = pointer
        self.name: str = ffi.string(pointer.name).decode()  # with any options
        self.scheme_name = self.name.partition(":")[0]
        self.category: int | None = pointer.category or None
        self.budget: int | None = pointer.budget or None
        self.public_key_bytes: int = pointer.public_key_bytes
        self.private_key_bytes: int = pointer.private_key_bytes
        self.max_signature_bytes: int = pointer.max_signature_bytes
        self.max_context_bytes: int = pointer.max_context_bytes
        self.signer_bytes: int = pointer.signer_bytes
        self.verifier_bytes: int = pointer.verifier_bytes
        self.token_bytes: int = pointer.token_bytes
        self.tokens_per_signature: float = pointer.tokens_per_100_signatures / 100
        self.keygen_random_bytes: int = pointer.random.keygen
        self.precompute_random_bytes: int = pointer.random.precompute
        self.sign_random_bytes: int = pointer.random.sign
        self.can_sign = bool(pointer.sign)
        self.writes_signer = bool(pointer.budget)  # no entry may, without a budget
        self.has_offline_phase = bool(pointer.precompute)
        self.has_short_term_keys = bool(pointer.renew)
        self.has_stream_verifier = bool(pointer.stream_fast)
        self.verifier_is_encoded = bool(pointer.flags & lib.PQO_VERIFIER_IS_ENCODED)
        self.signer_has_verifier = bool(pointer.flags & lib.PQO_SIGNER_HAS_VERIFIER)
        self.rereads_message = bool(pointer.flags & lib.PQO_REREADS_MESSAGE)
        self.needs_whole_message = bool(pointer.flags & lib.PQO_WHOLE_MESSAGE)
        # For a build that binds it: its folder of csrc/schemes, its place in that family's table,
        # and the macros that size the core's structures.
        row = ffi.new("size_t *")
        family = lib.pqo_scheme_family(row, pointer)
        self.family: str = ffi.string(family).decode() if family else ""
        self.row: int = row[0]
        defines = ffi.string(pointer.defines).decode().split() if pointer.defines else []
        self.defines: dict[str, str] = dict(each.split("=") for each in defines)

    def encode_token(self, token: Token) -> bytes:
        return bytes(ffi.buffer(token, self.token_bytes))

    def decode_token(self, encoded: bytes) -> Token:
        if len(encoded) != self.token_bytes:
            raise InvalidKey(
                f"a coupon of {self.scheme_name} has {self.token_bytes} bytes, not {len(encoded)}"
            )
        return secret_copy(encoded)

    def wipe_token(self, token: Token) -> None:
        """For one that has left its store, and that no entry will be given."""
        lib.pqo_wipe(token, self.token_bytes)

    def signature_fault(self, status: int, signature: bytes) -> str:
        """Why it was refused. A family may word this and `refuse_key` more exactly."""
        if status == lib.PQO_BAD_LENGTH:
            return f"{FAULTS[status]}, {len(signature)} bytes"
        if status == lib.PQO_MISMATCH and self.max_context_bytes:
            return "it does not match the message, the context and the public key"
        return FAULTS.get(status, f"status {status}")

    def refuse_key(self, status: int, kind: str, expected: int, encoded: bytes) -> NoReturn:
        what = f"a {kind} key of {self.scheme_name}"
        if status == lib.PQO_BAD_LENGTH:
            check_key_length(what, encoded, expected)
        faults = FAULTS | {
            lib.PQO_BAD_ENCODING: "a value is out of range, or its parts do not belong together"
        }
        raise InvalidKey(f"not {what}: {faults.get(status, f'status {status}')}")

    def __reduce__(self) -> tuple[Callable[..., "Descriptor"], tuple[str, ...]]:
        return find, (self.name,)


@cache
def descriptors() -> tuple[Descriptor, ...]:
    """Every row, in the order of csrc/schemes/list.c."""
    return tuple(map(Descriptor, takewhile(bool, map(lib.pqo_scheme_at, count()))))


@cache
def find(name: str) -> Descriptor:
    """The first row with this name, or with this name before its options."""
    pointer = lib.pqo_scheme_find(name.encode())
    if not pointer:
        raise UnknownScheme(f"the C core has no descriptor named {name!r}")
    return next(each for each in descriptors() if each.pointer == pointer)


def in_profile(row: Descriptor, profile: object) -> Descriptor:
    """The row that has this one's code for a profile, or else this one."""
    name = f"{row.name}:profile={profile}"
    return next((each for each in descriptors() if each.name == name), row)


def chosen(seed: bytes, expected: int) -> Draw:
    """Gives an entry this seed, of `expected` bytes, in place of randomness."""
    if len(seed) != expected:
        raise InvalidOption(f"the seed needs {expected} bytes, not {len(seed)}")
    rest = io.BytesIO(seed)

    def draw(count: int) -> bytes:
        if len(drawn := rest.read(count)) < count:
            raise InvalidOption("the attempt with this seed failed: choose another seed")
        return drawn

    return draw


class Verifier:
    """A public key, prepared. Threads may share it."""

    def __init__(self, descriptor: Descriptor, encoded: bytes, prepared: CData = None) -> None:
        """`prepared` is a verifier of this key, which is copied and not made again."""
        self.descriptor, self.encoded = descriptor, encoded
        self._scheme = scheme = descriptor.pointer
        if descriptor.verifier_is_encoded and len(encoded) == descriptor.public_key_bytes:
            self.pointer: CData = encoded
            return
        if prepared is not None:
            self.pointer = allocate_public(_BYTES, descriptor.verifier_bytes)
            ffi.memmove(self.pointer, prepared, descriptor.verifier_bytes)
            return
        self.pointer = allocate(_BYTES, descriptor.verifier_bytes)
        if status := lib.pqo_ffi_scheme_load_public(scheme, self.pointer, encoded, len(encoded)):
            descriptor.refuse_key(status, "public", descriptor.public_key_bytes, encoded)

    def verify(self, signature: bytes, message: bytes | Chunks, context: bytes = b"") -> None:
        """Return None, or raise InvalidSignature."""
        if context:
            _check_context(self.descriptor, context)
        if self.descriptor.needs_whole_message and not isinstance(message, bytes):
            message = b"".join(message())
        if status := _verify(self._scheme, self.pointer, message, context, signature):
            _check_memory(status)
            fault = self.descriptor.signature_fault(status, signature)
            raise InvalidSignature(f"invalid signature: {fault}")


class Signer:
    """A private key, prepared, in memory that is wiped. Threads may share it.

    It counts nothing: the caller gives each position, and each token, to one call only.
    Randomness comes from the operating system unless a `draw` is given.
    """

    def __init__(self, descriptor: Descriptor, private_bytes: int, seed_bytes: int = 0) -> None:
        if not descriptor.can_sign:
            raise InvalidOption(f"{descriptor.name} only verifies")
        if descriptor.has_short_term_keys:
            raise InvalidOption(f"{descriptor.name} has short-term keys: use pq.scheme")
        self.descriptor, self._scheme = descriptor, descriptor.pointer
        # One block holds the prepared key, the encoded private key, and any seed that is kept.
        self.pointer = allocate_unset(_BYTES, descriptor.signer_bytes + private_bytes + seed_bytes)
        self._private, self._private_bytes = self.pointer + descriptor.signer_bytes, private_bytes
        self._public = ffi.new(_BYTES, descriptor.public_key_bytes)
        self._lock = threading.RLock() if descriptor.writes_signer else None
        self._is_busy = False

    @classmethod
    def generate(cls, descriptor: Descriptor, draw: Draw | None = None) -> Self:
        signer = cls(descriptor, descriptor.private_key_bytes)
        signer._generate((draw or random_bytes)(descriptor.keygen_random_bytes))
        return signer

    @classmethod
    def from_seed(cls, descriptor: Descriptor, seed: bytes) -> Self:
        """A key that keeps its seed, which is all that key generation draws."""
        signer = cls(descriptor, descriptor.private_key_bytes, len(seed))
        ffi.memmove(signer._private + signer._private_bytes, seed, len(seed))
        signer._generate(seed)
        return signer

    @classmethod
    def filled_by(cls, descriptor: Descriptor, fill: Callable[[CData, CData, CData], None]) -> Self:
        """`fill` writes what key generation would: the signer, the public and the private key."""
        signer = cls(descriptor, descriptor.private_key_bytes)
        fill(signer.pointer, signer._public, signer._private)
        return signer

    def _generate(self, drawn: bytes) -> None:
        if status := lib.pqo_ffi_scheme_keygen(
            self._scheme, self.pointer, self._public, self._private, drawn, len(drawn)
        ):
            self._fail(status)

    def seed(self) -> bytes:
        """What `from_seed` was given. Any other key has none."""
        start = self.descriptor.signer_bytes + self._private_bytes
        return bytes(ffi.buffer(self.pointer)[start:])

    @classmethod
    def decode(cls, descriptor: Descriptor, encoded: bytes) -> Self:
        """Raises InvalidKey."""
        signer = cls(descriptor, len(encoded))
        if status := lib.pqo_ffi_scheme_load_private(
            signer._scheme, signer.pointer, signer._public, encoded, len(encoded)
        ):
            _check_memory(status)
            descriptor.refuse_key(status, "private", descriptor.private_key_bytes, encoded)
        ffi.memmove(signer._private, encoded, len(encoded))
        return signer

    def encode(self, length: int | None = None) -> bytes:
        """The encoded private key, or its first bytes."""
        return bytes(ffi.buffer(self._private, self._private_bytes)[:length])

    def verifier(self) -> Verifier:
        """A new verifier, which keeps no secret alive."""
        prepared = self.pointer if self.descriptor.signer_has_verifier else None
        return Verifier(self.descriptor, ffi.buffer(self._public)[:], prepared)

    def precompute(self, position: int = 0, draw: Draw | None = None) -> Token:
        """One token, if the scheme has an offline phase."""
        if not self.descriptor.has_offline_phase:
            raise InvalidOption(f"{self.descriptor.name} has no offline phase")
        token = allocate(_BYTES, self.descriptor.token_bytes)
        drawn = (draw or random_bytes)(self.descriptor.precompute_random_bytes)
        arguments = self._scheme, token, self.pointer, position, drawn, len(drawn)
        if self._lock is None:
            status = lib.pqo_ffi_scheme_precompute(*arguments)
        else:
            with self._exclusively(self._lock, position):
                status = lib.pqo_ffi_scheme_precompute(*arguments)
        if status:
            self._fail(status)
        return token

    def sign(
        self,
        message: bytes | Chunks,
        context: bytes = b"",
        position: int = 0,
        tokens: Iterator[Token] = _NO_TOKENS,
        draw: Draw | None = None,
        upcoming: Sequence[Token] = (),
    ) -> bytes:
        """Takes and wipes tokens until one gives a signature, and goes on without if they end.

        `upcoming` is where `tokens` takes them from, which the scheme may read ahead in.
        Whoever spends a token must first take it out of there.
        """
        descriptor = self.descriptor
        if context:
            _check_context(descriptor, context)
        if descriptor.needs_whole_message and not isinstance(message, bytes):
            message = b"".join(message())
        token = next(tokens, None)
        drawn = b"" if token or draw else random_bytes(descriptor.sign_random_bytes)
        arguments = (
            self._scheme, self.pointer, message, context, position, token, tokens, upcoming, drawn,
            draw or random_bytes,
        )  # fmt: skip
        if self._lock is None:
            result: bytes | int = _sign(*arguments)
        else:
            with self._exclusively(self._lock, position):
                result = _sign(*arguments)
        if isinstance(result, int):
            self._fail(result)
        return result

    @contextmanager
    def _exclusively(self, lock: threading.RLock, position: int) -> Iterator[None]:
        if not 0 <= position < self._scheme.budget:
            raise InvalidOption(f"{self.descriptor.name} has no position {position}")
        with lock:
            if self._is_busy:
                raise Error("a signal handler or a message used the key that was signing it")
            try:
                self._is_busy = True
                yield
            finally:
                self._is_busy = False

    def _fail(self, status: int) -> NoReturn:
        _check_memory(status)
        raise Error(
            f"no attempt of {self.descriptor.scheme_name} succeeded (status {status}), "
            "so this key's memory is damaged: load it again"
        )


def sign_with_token(
    descriptor: Descriptor, signer: CData, token: Token, message: bytes | Chunks
) -> bytes | int:
    """For a signer that the caller has laid out: the signature at position 0, or a status."""
    rest = _NO_TOKENS, (), random_bytes(descriptor.sign_random_bytes), random_bytes
    result: bytes | int = _sign(descriptor.pointer, signer, message, b"", 0, token, *rest)
    return result


def _check_context(descriptor: Descriptor, context: bytes) -> None:
    if len(context) > descriptor.max_context_bytes:
        raise InvalidOption(f"a context of {len(context)} bytes is too long")


def _check_memory(status: int) -> None:
    if status == lib.PQO_FFI_NO_MEMORY:
        raise MemoryError
