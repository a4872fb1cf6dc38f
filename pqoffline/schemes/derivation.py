"""Hashing for domain separation. The bytes are pinned: keys and signatures depend on them."""

import hashlib

SEED_BYTES = 32
_SEED_LABEL = b"pqoffline seed v1"


def hash_fields(*fields: bytes) -> bytes:
    """32 bytes of SHAKE256 over the fields, each after its length as 4 big-endian bytes."""
    state = hashlib.shake_256()
    for field in fields:
        state.update(len(field).to_bytes(4, "big"))
        state.update(field)
    return state.digest(32)


def expand_seed(identity: str, seed: bytes) -> bytes:
    """Turn a user's seed into one that belongs to a single scheme."""
    return hash_fields(_SEED_LABEL, identity.encode(), seed)
