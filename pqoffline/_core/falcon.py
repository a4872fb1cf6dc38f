"""What Falcon adds to its descriptors: formats, raw bases, chosen randomness and short vectors.

Threads may share any of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import cache, cached_property
from typing import NoReturn, Self

from pqoffline._core import descriptor
from pqoffline._core._native import ffi, lib
from pqoffline._core.descriptor import Descriptor, Verifier, find, in_profile
from pqoffline._core.faults import FAULTS
from pqoffline._core.hashing import Chunks, absorb
from pqoffline._core.memory import CData, allocate, check_key_length, secret_copy
from pqoffline.errors import Error, InvalidKey, InvalidOption, InvalidSignature

NONCE_BYTES: int = lib.PQO_FALCON_NONCE_BYTES
MIN_SEED_BYTES = 32
ARITHMETICS: dict[str, int] = {
    "integer": lib.PQO_FFI_INTEGER,
    "native": lib.PQO_FFI_NATIVE,
    "emulated": lib.PQO_FFI_EMULATED,
    "fixed": lib.PQO_FFI_FIXED,
}

_PUBLIC_KEY = ffi.typeof("pqo_falcon_public_key *")
_SMALL_WORKSPACE = f"uint8_t[{lib.PQO_FALCON_SMALL_DOUBLES_BYTES}]"
_VARIANTS = {
    "compressed": lib.PQO_FALCON_COMPRESSED,
    "padded": lib.PQO_FALCON_PADDED,
    "lazy": lib.PQO_FALCON_LAZY,
}
_FAULTS = FAULTS | {
    lib.PQO_NOT_A_BASIS: "it is not an NTRU basis",
    lib.PQO_BASIS_TOO_LONG: "its basis is over Falcon's Gram-Schmidt bound",
    lib.PQO_OVER_NORM: "it does not match the message and the public key",
}


def _check_logn(logn: int) -> int:
    if logn not in (9, 10):
        raise InvalidOption(f"Falcon's logn is 9 or 10, not {logn!r}")
    return logn


def _draws(round3: bool) -> int:
    return int(lib.PQO_DRAWS_ROUND3 if round3 else lib.PQO_DRAWS_EVERYDAY)


def private_key_bytes(logn: int) -> int:
    return int(lib.pqo_falcon_private_key_bytes(_check_logn(logn)))


def _refuse_key(logn: int, status: int, kind: str, expected: int, encoded: bytes) -> NoReturn:
    what = f"a Falcon-{1 << logn} {kind} key"
    check_key_length(what, encoded, expected)
    raise InvalidKey(f"not {what}: {_FAULTS[status]}")


@dataclass(frozen=True)
class Format:
    """What a verifier accepts."""

    logn: int
    squared_bound: int
    max_bytes: int
    padded: bool

    def __post_init__(self) -> None:
        _check_logn(self.logn)
        if not NONCE_BYTES + 1 < self.max_bytes <= lib.PQO_FALCON_MAX_SIGNATURE_BYTES:
            raise InvalidOption(f"no Falcon format has signatures of {self.max_bytes} bytes")

    @classmethod
    def standard(cls, logn: int, variant: str) -> Self:
        """The "compressed", "padded" or "lazy" format."""
        found = ffi.new("pqo_falcon_format *")
        lib.pqo_falcon_get_format(found, _check_logn(logn), _VARIANTS[variant])
        return cls(logn, found.squared_bound, found.max_bytes, bool(found.padded))

    @cached_property
    def pointer(self) -> CData:
        return ffi.new("pqo_falcon_format *", vars(self))

    def __reduce__(self) -> tuple[type[Self], tuple[int, ...]]:
        return type(self), astuple(self)


class Row(Descriptor):
    """The descriptor of Falcon or Lazy Falcon, with its format. Get it from `row_of`."""

    def __init__(self, name: str, profile: str, arithmetic: str) -> None:
        super().__init__(in_profile(find(name), profile).pointer)
        self._arguments = name, profile, arithmetic
        variant = next((each for each in _VARIANTS if each in name), "compressed")
        self.format = Format.standard(int(name.rpartition("-")[2]).bit_length() - 1, variant)
        if arithmetic:
            if not (copy := lib.pqo_ffi_falcon_row(self.pointer, ARITHMETICS[arithmetic])):
                raise MemoryError
            self.pointer = ffi.gc(copy, lib.pqo_ffi_free)

    def signature_fault(self, status: int, signature: bytes) -> str:
        if status in (lib.PQO_BAD_LENGTH, lib.PQO_BAD_ENCODING):
            if self.format.padded and len(signature) != self.format.max_bytes:
                return f"it has {len(signature)} bytes, not the padded {self.format.max_bytes}"
            if not self.format.padded and signature.endswith(b"\0"):
                return "it ends in zero bytes, and this scheme takes no padding"
        return _FAULTS[status]

    def refuse_key(self, status: int, kind: str, expected: int, encoded: bytes) -> NoReturn:
        _refuse_key(self.format.logn, status, kind, expected, encoded)

    def __reduce__(self) -> tuple[Callable[..., "Row"], tuple[str, ...]]:
        return row_of, self._arguments


@cache
def row_of(name: str, profile: str = "fast", arithmetic: str = "") -> Row:
    """Only Falcon's rows take an arithmetic."""
    return Row(name, profile, arithmetic)


def signature_vectors(
    verifier: Verifier, signatures: Sequence[bytes], message: bytes
) -> memoryview:
    """The vectors behind well-formed signatures, whatever their norm: s1, s2, s1 and so on."""
    row = verifier.descriptor
    assert isinstance(row, Row)
    degree, form, length = 1 << row.format.logn, row.format.pointer, len(message)
    key, recover = ffi.cast(_PUBLIC_KEY, verifier.pointer), lib.pqo_ffi_signature_vector
    words = ffi.new("int16_t[]", 2 * degree * len(signatures))
    for index, each in enumerate(signatures):
        s1 = words + 2 * degree * index
        if status := recover(s1, s1 + degree, form, key, each, len(each), message, length):
            raise InvalidSignature(f"invalid signature: {row.signature_fault(status, each)}")
    return memoryview(ffi.buffer(words)).cast("h")


def signature_vector(
    verifier: Verifier, signature: bytes, message: bytes
) -> tuple[list[int], list[int]]:
    """The (s1, s2) of one of them."""
    words = signature_vectors(verifier, [signature], message).tolist()
    return words[: len(words) // 2], words[len(words) // 2 :]


class PrivateKey:
    """An NTRU basis that meets Falcon's bounds."""

    def __init__(self, logn: int) -> None:
        self.logn = _check_logn(logn)
        self.pointer = allocate("pqo_falcon_private_key *")

    @classmethod
    def generate(cls, logn: int, seed: bytes, *, round3: bool) -> Self:
        """With round3, the seed is used as the known-answer tests use it."""
        if len(seed) < MIN_SEED_BYTES:
            raise InvalidOption(f"the seed needs {MIN_SEED_BYTES} bytes or more, not {len(seed)}")
        key = cls(logn)
        lib.pqo_ffi_generate(key.pointer, logn, seed, len(seed), _draws(round3))
        return key

    @classmethod
    def decode(cls, logn: int, encoded: bytes) -> Self:
        key = cls(logn)
        if status := lib.pqo_ffi_decode_private(key.pointer, logn, encoded, len(encoded)):
            _refuse_key(logn, status, "private", private_key_bytes(logn), encoded)
        return key

    def encode(self) -> bytes:
        encoded = allocate("uint8_t[]", private_key_bytes(self.logn))
        lib.pqo_falcon_encode_private(encoded, self.pointer)
        return bytes(ffi.buffer(encoded, private_key_bytes(self.logn)))

    def coefficients(self) -> list[list[int]]:
        """The polynomials f, g, F and G."""
        return [ffi.unpack(getattr(self.pointer, name), 1 << self.logn) for name in "fgFG"]

    def signer(self, row: Row) -> descriptor.Signer:
        """What a row of Falcon would load from its encoding, without checking the basis again."""
        self.check_format(row.format)
        return descriptor.Signer.filled_by(
            row, lambda *outputs: lib.pqo_ffi_falcon_adopt(row.pointer, *outputs, self.pointer)
        )

    def check_format(self, format: Format) -> None:
        if format.logn != self.logn:
            raise InvalidKey(f"the key has degree {1 << self.logn}, not {1 << format.logn}")


class DerivedVerifier(Verifier):
    """The public key of a basis. It is encoded only if that is asked for."""

    def __init__(self, row: Row, key: PrivateKey) -> None:
        key.check_format(row.format)
        self.descriptor, self._scheme, self.pointer = row, row.pointer, allocate(_PUBLIC_KEY)
        lib.pqo_falcon_derive_public(self.pointer, key.pointer)

    @cached_property
    def encoded(self) -> bytes:  # type: ignore[override]
        encoded = ffi.new("uint8_t[]", self.descriptor.public_key_bytes)
        lib.pqo_falcon_encode_public(encoded, self.pointer)
        return bytes(ffi.buffer(encoded))


class Signer:
    """For tests and analysis: it takes any format, seed and draws, which no descriptor does.

    It has the key's tree, or if it is `small` only its encoding.
    """

    def __init__(
        self, key: PrivateKey, format: Format, arithmetic: str, *, small: bool = False
    ) -> None:
        key.check_format(format)
        if arithmetic not in ("native", "emulated", "fixed"):
            raise InvalidOption(
                f"Falcon's arithmetic is native, emulated or fixed, not {arithmetic!r}"
            )
        self._format, kind = format, ARITHMETICS[arithmetic]
        if small:
            self._pointer = secret_copy(key.encode())
            self._key = [self._pointer, lib.pqo_ffi_small_arithmetic(kind)]
        else:
            self._pointer = allocate("pqo_falcon_signer *")
            self._key = [self._pointer]
            lib.pqo_falcon_prepare(self._pointer, key.pointer, lib.pqo_ffi_arithmetic(kind))
        self._sign = lib.pqo_falcon_small_sign if small else lib.pqo_falcon_sign
        self._workspace = _SMALL_WORKSPACE if small else "pqo_falcon_sign_workspace *"

    def sign(self, message: bytes | Chunks, randomness: bytes, *, round3: bool) -> bytes:
        """The randomness is the nonce followed by the seed. Both must be fresh."""
        nonce, seed = randomness[:NONCE_BYTES], randomness[NONCE_BYTES:]
        if len(seed) < MIN_SEED_BYTES:
            raise InvalidOption(f"the seed needs {MIN_SEED_BYTES} bytes or more")
        signature = ffi.new("uint8_t[]", self._format.max_bytes)
        length = self._sign(
            signature,
            self._format.pointer,
            *self._key,
            nonce,
            absorb(nonce, message),
            seed,
            len(seed),
            _draws(round3),
            allocate(self._workspace),
        )
        if length < 0:
            if length not in (lib.PQO_OVER_NORM, lib.PQO_OVER_LENGTH):
                raise Error(f"this key's memory is damaged, so load it again: {_FAULTS[length]}")
            bound = "norm" if length == lib.PQO_OVER_NORM else "length"
            raise Error(
                f"no signature met the {bound} bound in {lib.PQO_FALCON_MAX_ATTEMPTS} tries"
            )
        return bytes(ffi.buffer(signature, length))
