"""The seed expansion and the oo-falcon signature, as docs/formats.md gives them."""

import hashlib

from tests.models import falcon, lazy_falcon

LABEL = b"pqoffline online/offline v1"
KEY_BYTES = {512: 897, 1024: 1793}
CERTIFICATE_BYTES = {512: 666, 1024: 1280}


def hash_fields(*fields):
    framed = b"".join(len(field).to_bytes(4, "big") + field for field in fields)
    return hashlib.shake_256(framed).digest(32)


def expand_seed(name, seed):
    return hash_fields(b"pqoffline seed v1", name.encode(), seed)


def split(signature, n):
    """The short-term public key, the certificate and the short-term signature."""
    first, second = KEY_BYTES[n], KEY_BYTES[n] + CERTIFICATE_BYTES[n]
    return signature[:first], signature[first:second], signature[second:]


def key_id(public_key, n):
    return hash_fields(LABEL, b"falcon-padded-%d" % n, b"lazy-falcon-%d" % n, public_key)


def verify(public_key, signature, message, n):
    short_key, certificate, short_signature = split(signature, n)
    bound_to = key_id(public_key, n)
    return falcon.verify(
        public_key, certificate.rstrip(b"\0"), LABEL + bound_to + short_key, n
    ) and lazy_falcon.verify(short_key, short_signature, bound_to + message, n)
