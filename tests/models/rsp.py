"""NIST's PQCgenKAT_sign program, which makes known-answer files from a scheme."""

from pqoffline import testing
from pqoffline.testing.rsp import RspRecord


def requests(total):
    """The seed and the message of each record."""
    master = testing.NistDrbg(bytes(range(48)))
    return [(master.random_bytes(48), master.random_bytes(33 * (i + 1))) for i in range(total)]


def generate(scheme, total):
    for count, (seed, message) in enumerate(requests(total)):
        drbg = testing.NistDrbg(seed)
        key = testing.derive_key(scheme, drbg.random_bytes(48))
        nonce = drbg.random_bytes(40)
        signature = testing.sign_with(key, message, nonce=nonce, seed=drbg.random_bytes(48))
        signed = testing.attach(signature, message, padded=scheme.fixed_length)
        public, private = key.public_key().to_bytes(), key.to_bytes()
        yield RspRecord(count, seed, len(message), message, public, private, len(signed), signed)


def as_text(record):
    return "".join(
        f"{name} = {value.hex().upper() if isinstance(value, bytes) else value}\n"
        for name, value in vars(record).items()
    )
