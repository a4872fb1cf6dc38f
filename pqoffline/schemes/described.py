"""The scheme of any descriptor of the C core. A subclass adds only what is particular to it."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence

from pqoffline._core import descriptor as core
from pqoffline._core.stream import Kind
from pqoffline.errors import InvalidOption
from pqoffline.schemes.base import Chosen, PrivateKey, PublicKey, Scheme, Security
from pqoffline.schemes.derivation import SEED_BYTES
from pqoffline.schemes.messages import Message
from pqoffline.schemes.options import Option, parse_options, resolve_options
from pqoffline.schemes.streaming import Streaming, stream_options
from pqoffline.schemes.tokens import TokenKey


class DescribedScheme(Scheme):
    """Takes its sizes, its operations and its streaming verifiers from the row of its name.

    `declared` are a subclass's own options. Those of the kind "format" choose among the rows.
    Without any, the profile does, if it has a row of its own. The options of streaming come
    first, unless `declared` places them itself.
    """

    _chunk_bytes = (4096, 128)  # of the profiles "fast" and "small"

    def __init__(
        self, name: str, options: Mapping[str, object], declared: Sequence[Option] = ()
    ) -> None:
        first = core.find(name)
        has_profile = any(option.name == "profile" for option in declared)
        streaming = stream_options(name) if first.has_stream_verifier and not has_profile else []
        super().__init__(name, [*streaming, *declared], options)
        self._descriptor = row = self._row(first)
        if not hasattr(self, "security"):
            note = "Its descriptor gives no more than a category."
            self.security = Security("research", note, category=row.category)
        self.public_key_bytes = row.public_key_bytes
        self.max_signature_bytes = row.max_signature_bytes
        self.max_context_bytes = row.max_context_bytes
        self.budget = row.budget
        self._rereads_message = row.rereads_message
        if row.has_offline_phase:
            self.has_offline_phase = True
            self.token_bytes = row.token_bytes
            self.tokens_per_signature = row.tokens_per_signature
        if row.has_stream_verifier:
            kind = Kind(row.name.partition(":profile=")[0], self._options["profile"])
            self._streaming = Streaming.of(kind, self._options, self._chunk_bytes)

    def _row(self, first: core.Descriptor) -> core.Descriptor:
        formats = [option.name for option in self.declared_options if option.kind == "format"]
        if not formats:
            return core.in_profile(first, self._options.get("profile"))
        for row in core.descriptors():
            if row.scheme_name == self.name:
                written = parse_options(row.name.partition(":")[2])
                values = resolve_options(self.name, self.declared_options, written)
                if all(values[name] == self._options[name] for name in formats):
                    return row
        raise InvalidOption(f"the C core has no descriptor of {self.identity}")

    def _generate(self) -> PrivateKey:
        return self._key(core.Signer.generate(self._descriptor))

    def _derive(self, seed: bytes, used: int) -> PrivateKey:
        """A seed is all that key generation draws. One of a user's length is stretched to that."""
        wanted = self._descriptor.keygen_random_bytes
        if len(seed) == SEED_BYTES != wanted:
            seed = hashlib.shake_256(seed).digest(wanted)
        return self._key(core.Signer.generate(self._descriptor, core.chosen(seed, wanted)), used)

    def _load_public(self, data: bytes) -> PublicKey:
        return DescribedPublicKey(self, core.Verifier(self._descriptor, data))

    def _load_private(self, data: bytes) -> PrivateKey:
        if self.budget is not None:
            raise self._no_private_encoding()
        return self._key(core.Signer.decode(self._descriptor, data))

    def _restore(self, secret: bytes) -> PrivateKey:
        if self.budget is None:
            return self._load_private(secret)
        return self._key(core.Signer.decode(self._descriptor, secret))

    def _key(self, signer: core.Signer, used: int = 0) -> PrivateKey:
        if self.has_offline_phase or self.budget is not None:
            return DescribedTokenKey(self, signer, used)
        return DescribedPrivateKey(self, signer)


class DescribedPublicKey(PublicKey):
    def __init__(self, scheme: DescribedScheme, verifier: core.Verifier) -> None:
        super().__init__(scheme)
        self._verifier = verifier

    def to_bytes(self) -> bytes:
        return self._verifier.encoded

    def _verify(self, signature: bytes, message: Message, context: bytes) -> None:
        self._verifier.verify(signature, message, context)


class DescribedKey(PrivateKey):
    """What both kinds of private key share."""

    scheme: DescribedScheme
    _signer: core.Signer
    _public: PublicKey | None = None

    def public_key(self) -> PublicKey:
        if self._public is None:
            self._public = DescribedPublicKey(self.scheme, self._signer.verifier())
        return self._public

    def to_bytes(self) -> bytes:
        """The key alone, unless it has a budget. Tokens never leave."""
        return self._signer.encode() if self.scheme.budget is None else super().to_bytes()

    def _secret(self) -> bytes:
        return self._signer.encode()

    def _sign_with(self, chosen: Chosen, message: Message, context: bytes) -> bytes:
        if chosen.nonce is not None or chosen.token is not None:
            raise InvalidOption(f"{self.scheme.name} takes only a seed")
        wanted = self._signer.descriptor.sign_random_bytes
        draw = None if chosen.seed is None else core.chosen(chosen.seed, wanted)
        return self._signer.sign(message, context, draw=draw)


class DescribedPrivateKey(DescribedKey):
    """It keeps nothing between signatures, so it needs no lock and survives a fork."""

    def __init__(self, scheme: DescribedScheme, signer: core.Signer) -> None:
        super().__init__(scheme)
        self._signer = signer

    def _sign(self, message: Message, context: bytes) -> bytes:
        return self._signer.sign(message, context)


class DescribedTokenKey(DescribedKey, TokenKey[core.Token]):
    """A key with tokens, a budget or both."""

    def __init__(self, scheme: DescribedScheme, signer: core.Signer, used: int) -> None:
        super().__init__(scheme, used)
        self._signer = signer

    def _make_token(self, position: int) -> core.Token:
        return self._signer.precompute(position)

    def _encode_token(self, token: core.Token) -> bytes:
        return self._signer.descriptor.encode_token(token)

    def _decode_token(self, encoded: bytes) -> core.Token:
        return self._signer.descriptor.decode_token(encoded)

    def _sign_at(
        self, position: int, tokens: Iterator[core.Token], message: Message, context: bytes
    ) -> bytes:
        return self._signer.sign(message, context, position, tokens, None, self._store.tokens)
