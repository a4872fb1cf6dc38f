"""Lazy Falcon: a few signatures a key, each a round-off blinded by a token made in advance.

The name alone fixes the bounds: 3 times Falcon's squared norm of 34,034,726, or for n = 1024, 4
times its 70,265,242. After 1000 attempts in a row over the norm or length bound, signing raises
Error with the budget unspent. A token takes about 6 kB of memory.
"""

from collections.abc import Iterator, Mapping, Sequence

from pqoffline._core import falcon as falcon_core
from pqoffline._core import lazy_falcon as core
from pqoffline._core.descriptor import Descriptor
from pqoffline._core.randomness import random_bytes
from pqoffline.errors import Error, InvalidOption
from pqoffline.keys.stores import Footprint
from pqoffline.schemes.base import Chosen, PrivateKey, PublicKey, Security
from pqoffline.schemes.described import DescribedPublicKey
from pqoffline.schemes.estimator import SHORT_TERM_KEYS, attack_bits
from pqoffline.schemes.falcon import FalconFamily, degree_of
from pqoffline.schemes.messages import Message, as_bytes
from pqoffline.schemes.options import Choice, Count, Option, Width
from pqoffline.schemes.tokens import TokenKey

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
        # The integer round-off is exact, so it serves under "fixed" too.
        Choice("arithmetic", "run-time", "integer", ("integer", "native", "emulated", "fixed")),
    ]


def _security(degree: int, squared_bound: int, budget: int, sigma: float, keys: int) -> Security:
    bits = attack_bits(degree, squared_bound, sigma, budget, keys)
    faults = []
    if budget > PAPER_MAX_BUDGET:
        faults.append(f"a budget of {budget} is over the authors' limit of {PAPER_MAX_BUDGET}")
    if sigma < PAPER_SIGMA:
        faults.append(f"a sigma of {sigma} is under the authors' {PAPER_SIGMA}")
    if faults:
        note = f"Signatures may give the key away: {' and '.join(faults)}."
        return Security("broken", note, bits=bits)
    note = (
        f"Every Lazy Falcon signature leaks part of its key, so a key has a budget of {budget}. "
        "Forgery is easier than against Falcon."
    )
    if degree == 1024:
        note += " The 1024 set is experimental: its bound is not the authors', and exceeds q^2."
    return Security("research", note, bits=bits)


class LazyFalcon(FalconFamily):
    """lazy-falcon-512 and lazy-falcon-1024.

    Public keys are the descriptor's. Private keys are not, because a row's budget, sigma and
    arithmetic are fixed when it is compiled, and online signing has a faster call of its own.
    """

    budget: int
    _inner_operations = ("offline_inner", "online_inner", "online_inner_unprepared", "verify_inner")
    _token_memory = core.TOKEN_MEMORY

    def __init__(self, name: str, options: Mapping[str, object]) -> None:
        super().__init__(name, options, declared_options(degree_of(name)))
        self.budget = self._options["budget"]
        self.token_bytes = falcon_core.NONCE_BYTES + 4 * self.degree
        self._key_footprint = Footprint(1, core.KEY_MEMORY, self._descriptor.private_key_bytes)
        self.security = self._weakest_of(1)

    def _short_term_security(self) -> Security:
        return self._weakest_of(SHORT_TERM_KEYS)

    def _weakest_of(self, keys: int) -> Security:
        return _security(self.degree, self.squared_bound, self.budget, self._options["sigma"], keys)

    def _row(self, first: Descriptor) -> Descriptor:
        return falcon_core.row_of(self.name)

    def _generate(self) -> PrivateKey:
        seed = random_bytes(self._descriptor.keygen_random_bytes)
        basis = falcon_core.PrivateKey.generate(self._format.logn, seed, round3=False)
        return LazyFalconPrivateKey(self, basis, 0)

    def _derive(self, seed: bytes, used: int) -> PrivateKey:
        basis = falcon_core.PrivateKey.generate(self._format.logn, seed, round3=True)
        return LazyFalconPrivateKey(self, basis, used)

    def _from_raw(self, raw: bytes, used: int) -> PrivateKey:
        basis = falcon_core.PrivateKey.decode(self._format.logn, raw)
        return LazyFalconPrivateKey(self, basis, used)

    def _restore(self, secret: bytes) -> PrivateKey:
        return self._from_raw(secret, 0)


class LazyFalconPrivateKey(TokenKey[core.Token]):
    _refunds = True  # the budget limits what is published, and no token belongs to a position

    def __init__(self, scheme: LazyFalcon, basis: falcon_core.PrivateKey, used: int) -> None:
        super().__init__(scheme, used)
        self._basis = basis
        self._sigma = scheme._options["sigma"]
        self._signer = core.Signer(basis, scheme._format, scheme._options["arithmetic"])
        self._attempt = self._signer.attempt
        self._public = DescribedPublicKey(scheme, self._signer.verifier)

    def public_key(self) -> PublicKey:
        return self._public

    def _raw(self) -> bytes:
        return self._secret()

    def _secret(self) -> bytes:
        return self._basis.encode()

    def _make_token(self, position: int) -> core.Token:
        return self._signer.draw_token(self._sigma, random_bytes(core.SEED_BYTES))

    def _make_tokens(self, positions: Sequence[int], threads: int) -> list[core.Token]:
        if threads > 1:
            return super()._make_tokens(positions, threads)
        return self._signer.draw_tokens(self._sigma, random_bytes(core.SEED_BYTES * len(positions)))

    def _encode_token(self, token: core.Token) -> bytes:
        return core.encode_token(token)

    def _decode_token(self, encoded: bytes) -> core.Token:
        return self._signer.decode_token(encoded)

    def _sign_at(
        self, position: int, tokens: Iterator[core.Token], message: Message, context: bytes
    ) -> bytes:
        for token in tokens:
            if signature := self._signer.sign(token, message):
                return signature
        for _ in range(MAX_ATTEMPTS):
            if signature := self._signer.sign(self._make_token(position), message):
                return signature
        raise Error(
            f"{MAX_ATTEMPTS} tokens in a row missed the bounds of {self.scheme.name}, and nothing "
            f"was signed: use a sigma under {self._sigma}, or another key"
        )

    def _sign_with(self, chosen: Chosen, message: Message, context: bytes) -> bytes | None:
        if chosen.nonce is not None or (chosen.seed is not None and chosen.token is not None):
            raise InvalidOption(f"{self.scheme.name} takes a token or a seed, which sets the nonce")
        if chosen.token is None:
            seed = random_bytes(core.SEED_BYTES) if chosen.seed is None else chosen.seed
            token = self._signer.draw_token(self._sigma, seed)
        else:
            nonce, u0, u1 = chosen.token
            token = self._signer.build_token(as_bytes(nonce, "a nonce"), u0, u1)
        return self._signer.sign(token, message)
