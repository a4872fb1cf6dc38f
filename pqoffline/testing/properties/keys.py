"""Encodings of keys, copies and seeds."""

import copy
import pickle

from pqoffline.errors import InvalidKey, InvalidOption
from pqoffline.testing.properties.runner import POSITIONS, for_all
from pqoffline.testing.properties.trial import (
    MESSAGE,
    NotApplicable,
    Trial,
    flipped,
    raises,
    require,
)

SEED = bytes(range(32))


def _wrong_lengths(encoded: bytes) -> list[bytes]:
    return [b"", encoded[:1], encoded[:-1], encoded + b"\0"]


@for_all()
def public_keys(trial: Trial) -> None:
    public, signature = trial.sample
    encoded = public.to_bytes()
    twins = [trial.scheme.load_public_key(bytearray(encoded)), copy.deepcopy(public)]
    if _can_pickle(type(trial.scheme)):
        twins.append(pickle.loads(pickle.dumps(public)))
    for twin in twins:
        require(len({twin, public}) == 1, "a loaded or copied public key differs")
        require(trial.accepts(twin, signature, MESSAGE), "a loaded public key refuses a signature")
    for bad in _wrong_lengths(encoded):
        trial.evidence = {"public_key": bad}
        with raises(InvalidKey, f"a public key of {len(bad)} bytes"):
            trial.scheme.load_public_key(bad)


def _can_pickle(kind: type) -> bool:
    """A class that was defined inside a function cannot be, through no fault of the scheme."""
    try:
        pickle.dumps(kind)
    except (pickle.PicklingError, AttributeError):
        return False
    return True


@for_all(bit=POSITIONS)
def altered_public_keys(trial: Trial, bit: int) -> None:
    public, signature = trial.sample
    trial.evidence["public_key"] = altered = flipped(public.to_bytes(), bit)
    try:
        loaded = trial.scheme.load_public_key(altered)
    except InvalidKey:
        return
    require(loaded.to_bytes() == altered, "an altered public key loads as another one")
    # The signature may well verify: one of Lamport's involves only half of the key.
    trial.accepts(loaded, signature, MESSAGE)
    require(not trial.accepts(loaded, signature, MESSAGE + b"!"), "it accepts another message")


@for_all()
def private_keys(trial: Trial) -> None:
    scheme, key = trial.scheme, trial.scheme.generate()
    if not scheme.has_private_encoding:
        with raises(InvalidKey, "to_bytes, where keys have a budget or cannot be loaded,"):
            key.to_bytes()
        return
    encoded = key.to_bytes()
    loaded = scheme.load_private_key(encoded)
    require(loaded.public_key() == key.public_key(), "a loaded private key is another key")
    signs = trial.accepts(key.public_key(), loaded.sign(MESSAGE), MESSAGE)
    require(signs, "a loaded private key's signature is refused")
    for bad in _wrong_lengths(encoded):
        trial.evidence = {"private_key": bad}
        with raises(InvalidKey, f"a private key of {len(bad)} bytes"):
            scheme.load_private_key(bad)


@for_all()
def no_copies(trial: Trial) -> None:
    key = trial.scheme.generate()
    for duplicate in copy.copy, copy.deepcopy, pickle.dumps:
        with raises(TypeError, f"{duplicate.__module__}.{duplicate.__name__} of a private key"):
            duplicate(key)
    require(repr(key) == repr(trial.scheme.generate()), "a private key's repr depends on the key")


@for_all()
def seeds(trial: Trial) -> None:
    scheme = trial.scheme
    if not scheme.has_seeds:
        raise NotApplicable("the scheme has no _derive")
    trial.evidence["seed"] = SEED
    first, second = (scheme.generate(seed=SEED, used=0) for _ in range(2))
    public = first.public_key()
    require(public == second.public_key(), "one seed gives two keys")
    require(public != scheme.generate(seed=bytes(32), used=0).public_key(), "two seeds, one key")
    one, other = first.sign(MESSAGE), second.sign(MESSAGE)
    require(trial.accepts(public, one, MESSAGE), "a derived key's signature is refused")
    if trial.deterministic is not None:
        found = "the same signature" if one == other else "two signatures"
        require((one == other) == trial.deterministic, f"two keys of one seed give {found}")
    if scheme.budget is not None:
        with raises(InvalidOption, "a seed without `used`"):
            scheme.generate(seed=SEED)
        left = scheme.generate(seed=SEED, used=1).remaining
        require(left == scheme.budget - 1, f"with used=1, remaining is {left}")
