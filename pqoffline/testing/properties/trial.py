"""What the properties share: the scheme on trial, and ways to state what must happen."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from pqoffline.errors import InvalidSignature
from pqoffline.schemes import PrivateKey, PublicKey, Scheme
from pqoffline.schemes.messages import MessageSource

MESSAGE = b"a message"


class Violation(Exception):
    """The property does not hold, in this way."""


class NotApplicable(Exception):
    """The property cannot be checked on this scheme, for this reason."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Violation(otherwise)


@contextmanager
def raises(kind: type[Exception], what: str) -> Iterator[None]:
    try:
        yield
    except kind:
        return
    except Exception as error:
        found = f"{type(error).__name__} ({error})"
        raise Violation(f"{what} raises {found}, not {kind.__name__}") from error
    raise Violation(f"{what} is accepted, and must raise {kind.__name__}")


def flipped(data: bytes, bit: int) -> bytes:
    altered = bytearray(data)
    altered[bit // 8 % len(data)] ^= 1 << bit % 8
    return bytes(altered)


@dataclass
class Trial:
    scheme: Scheme
    reference: Scheme | None
    exhaustive: bool
    strongly_unforgeable: bool
    deterministic: bool | None
    repeats_parts: bool | None
    # Keys and signatures are random, so the seed does not repeat them: a failure reports these.
    evidence: dict[str, object] = field(default_factory=dict)
    _keys: dict[int, PrivateKey] = field(default_factory=dict)

    @property
    def has_state(self) -> bool:
        return self.scheme.budget is not None or self.scheme.has_offline_phase

    def sign(
        self, message: MessageSource, context: bytes = b"", by: Scheme | None = None
    ) -> tuple[PublicKey, bytes]:
        """Sign with a key that is kept until it is spent, since keys may be slow to make."""
        scheme = by or self.scheme
        key = self._keys.get(id(scheme))
        if key is None or key.remaining == 0:
            key = self._keys[id(scheme)] = scheme.generate()
        public = key.public_key()
        return public, key.sign(message, context)

    @cached_property
    def sample(self) -> tuple[PublicKey, bytes]:
        """A public key, and its signature of MESSAGE."""
        return self.sign(MESSAGE)

    def accepts(
        self, public: PublicKey, signature: bytes, message: MessageSource, context: bytes = b""
    ) -> bool:
        self.evidence.update(signature=signature, public_key=public.to_bytes())
        try:
            result: object = public.verify(signature, message, context)  # type: ignore[func-returns-value]
        except InvalidSignature:
            return False
        require(result is None, f"verify returns {result!r}, and must return None or raise")
        return True
