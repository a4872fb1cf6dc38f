"""The generator behind NIST's known-answer tests."""

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from pqoffline.errors import InvalidOption

SEED_BYTES = 48


class NistDrbg:
    """CTR_DRBG of SP 800-90A with AES-256, no derivation function and no reseeding."""

    def __init__(self, seed: bytes) -> None:
        if len(seed) != SEED_BYTES:
            raise InvalidOption(f"the generator's seed has {SEED_BYTES} bytes, not {len(seed)}")
        self._key, self._counter = bytes(32), 0
        self._update(seed)

    def random_bytes(self, count: int) -> bytes:
        """The next bytes. The state moves on after each call, so two calls differ from one."""
        output = self._blocks(-(-count // 16))[:count]
        self._update(bytes(SEED_BYTES))
        return output

    def _blocks(self, count: int) -> bytes:
        counters = [(self._counter + step) % 2**128 for step in range(1, count + 1)]
        self._counter += count
        aes = Cipher(algorithms.AES(self._key), modes.ECB()).encryptor()
        return aes.update(b"".join(counter.to_bytes(16, "big") for counter in counters))

    def _update(self, provided: bytes) -> None:
        state = bytes(a ^ b for a, b in zip(self._blocks(3), provided, strict=True))
        self._key, self._counter = state[:32], int.from_bytes(state[32:], "big")
