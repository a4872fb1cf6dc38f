"""Raw keys and chosen randomness. These ignore budgets, and reusing randomness reveals a key."""

from collections.abc import Sequence
from typing import NamedTuple

from pqoffline._core import falcon
from pqoffline._core.descriptor import Verifier
from pqoffline.errors import Error, InvalidOption
from pqoffline.schemes import PrivateKey, PublicKey, Scheme, registry
from pqoffline.schemes.base import Chosen
from pqoffline.schemes.described import DescribedPublicKey
from pqoffline.schemes.falcon import FalconFamily, FalconPrivateKey
from pqoffline.schemes.lazy_falcon import LazyFalconPrivateKey
from pqoffline.schemes.messages import BytesLike, MessageSource, as_bytes, open_message, whole


class Token(NamedTuple):
    """The offline choices behind one Lazy Falcon signature."""

    nonce: bytes
    u0: Sequence[int]
    u1: Sequence[int]


class Basis(NamedTuple):
    """A Falcon private key, in which fG - gF = q."""

    f: list[int]
    g: list[int]
    F: list[int]
    G: list[int]


class OverBound(Error):
    """The chosen token gives a signature over the norm or length bound, which is withheld."""


def load_private_key(scheme: Scheme | str, raw: BytesLike) -> PrivateKey:
    """Like scheme.load_private_key(), but Lazy Falcon takes Falcon's bytes, its budget unspent.

    So do lms and hss, which take the top tree's SEED and I, and winternitz: SEED, I and q.
    """
    return registry.as_scheme(scheme)._from_raw(as_bytes(raw, "a private key"), 0)


def private_key_bytes(key: PrivateKey) -> bytes:
    """Like key.to_bytes(), but a key with a budget gives what load_private_key() takes."""
    return key._raw()


def private_basis(key: PrivateKey) -> Basis:
    """The polynomials of a Falcon or Lazy Falcon key."""
    if not isinstance(key, FalconPrivateKey | LazyFalconPrivateKey):
        raise InvalidOption(f"a Falcon or Lazy Falcon key is needed, not one of {key.scheme.name}")
    return Basis(*key._basis.coefficients())


def derive_key(scheme: Scheme | str, seed: BytesLike) -> PrivateKey:
    """The key that the scheme's own specification derives from a seed, with no expansion first.

    Falcon's seed is the 48 bytes that a known-answer test draws, or any 32 bytes or more.
    That of the broken GeMSS is its private key of 16 bytes.
    That of SPHINCS+ and SLH-DSA is SK.seed, SK.prf and PK.seed.
    That of lms, hss and winternitz is RFC 8554's SEED, and then I unless that is to be derived.
    """
    return registry.as_scheme(scheme)._derive(as_bytes(seed, "a seed"), 0)


def sign_with(
    key: PrivateKey,
    message: MessageSource,
    *,
    nonce: BytesLike | None = None,
    seed: BytesLike | None = None,
    token: Token | None = None,
    leaf: int | None = None,
    context: BytesLike = b"",
) -> bytes:
    """Sign with chosen randomness. What is not chosen comes from the operating system.

    Falcon takes `nonce` and `seed`, and uses them as the known-answer tests of round 3 do,
    except that the arithmetic "fixed" has draws of its own.
    Lazy Falcon takes a `token` or the `seed` of one, tries it alone and may raise OverBound.
    ML-DSA takes FIPS 204's rnd as `seed`; 32 zero bytes give its deterministic form.
    SPHINCS+ and SLH-DSA take the n bytes of opt_rand as `seed`; PK.seed makes them deterministic.
    lms and winternitz take RFC 8554's C as `nonce`, and lms the q of any `leaf`, by default 0.
    So does hss, for its bottom tree: its `leaf` counts through all the trees of that level.
    GLP takes the `seed` of its masks.
    The key's own tokens and budget are untouched.
    """
    nonce = None if nonce is None else as_bytes(nonce, "a nonce")
    seed = None if seed is None else as_bytes(seed, "a seed")
    context = key.scheme._check_context(context)
    if leaf is not None and not key._has_leaves:
        raise InvalidOption(f"a key of {key.scheme.name} has no leaves")
    with open_message(message, rereadable=key.scheme._rereads_message) as opened:
        signature = key._sign_with(Chosen(nonce, seed, token, leaf), opened, context)
    if signature is None:
        raise OverBound(f"this token's signature is over the bounds of {key.scheme.name}")
    return signature


def signature_vector(
    public: PublicKey, signature: BytesLike, message: MessageSource
) -> tuple[list[int], list[int]]:
    """The (s1, s2) of a Falcon or Lazy Falcon signature, whatever its norm.

    They satisfy s1 + s2 h = HashToPoint(nonce, message) modulo q, and s2 is the half that is sent.
    """
    verifier = falcon_verifier(public)
    with open_message(message) as opened:
        return falcon.signature_vector(verifier, as_bytes(signature, "a signature"), whole(opened))


def falcon_verifier(public: PublicKey) -> Verifier:
    if not isinstance(public, DescribedPublicKey) or not isinstance(public.scheme, FalconFamily):
        raise InvalidOption(f"signatures of {public.scheme.name} are not one short vector")
    return public._verifier
