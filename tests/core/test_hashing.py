"""SHAKE256, SHA-256, HashToPoint and the ChaCha20 generator against other people's code."""

import hashlib
import json

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms
from hypothesis import given
from hypothesis import strategies as st

from pqoffline._core._native import ffi, lib
from tests.core.probes import Q, centred, on_every_backend, pointer

LENGTHS = st.lists(
    st.sampled_from([0, 1, 7, 8, 135, 136, 137, 272]) | st.integers(0, 400), max_size=4
)


@given(LENGTHS, LENGTHS, st.integers(0, 2**32))
def test_shake_in_any_pieces(absorbs, squeezes, seed):
    pieces = [np.random.default_rng(seed).bytes(size) for size in absorbs]

    def shake():
        state, output = ffi.new("pqo_shake256 *"), b""
        lib.pqo_shake256_init(state)
        for piece in pieces:
            lib.pqo_shake256_absorb(state, piece, len(piece))
        lib.pqo_shake256_finish(state)
        for size in [*squeezes, 32]:
            out = ffi.new("uint8_t[]", size)
            lib.pqo_shake256_squeeze(out, size, state)
            output += ffi.buffer(out)[:]
        return output

    expected = hashlib.shake_256(b"".join(pieces)).digest(sum(squeezes) + 32)
    assert set(on_every_backend(shake)) == {expected}


def sha256(*pieces, resume_from=None):
    state, digest = ffi.new("pqo_sha256 *"), ffi.new("uint8_t[32]")
    lib.pqo_sha256_resume(state, *resume_from) if resume_from else lib.pqo_sha256_init(state)
    for piece in pieces:
        lib.pqo_sha256_update(state, piece, len(piece))
    midstate = list(state.words)
    lib.pqo_sha256_final(digest, 32, state)
    return bytes(digest), midstate


def test_sha256_at_every_length_and_cut(backend):
    data = np.random.default_rng(0).bytes(200)
    for end in range(200):
        cuts = {sha256(data[:cut], data[cut:end])[0] for cut in range(end + 1)}
        assert cuts == {hashlib.sha256(data[:end]).digest()}
    midstate = sha256(data[:128])[1]
    assert sha256(data[128:], resume_from=(midstate, 2))[0] == hashlib.sha256(data).digest()


@pytest.mark.parametrize("logn", [9, 10])
def test_hash_to_point(logn, backend):
    n, seen = 1 << logn, np.zeros(2**16, bool)
    for size in range(2000):
        data, point = bytes(size), np.full(n + 16, 9999, np.int16)
        lib.pqo_probe_hash_to_point(pointer(point), logn, data, size)
        words = np.frombuffer(hashlib.shake_256(data).digest(4 * n), ">u2")
        assert np.array_equal(point[:n], centred(words[words < 5 * Q][:n], Q))
        assert (point[n:] == 9999).all()
        seen[words[:n]] = True
    assert seen.all(), "every 16-bit word should have been tried"


def chacha20(state, fills):
    words = np.zeros(128 * fills, np.uint32)
    lib.pqo_probe_chacha20(pointer(words), fills, state)
    return words


@pytest.mark.parametrize("counter", [0, 2**32 - 3, 2**64 - 5])
def test_generator_blocks_are_chacha20(counter, backend):
    state = np.random.default_rng(0).bytes(48)
    blocks = chacha20(state + counter.to_bytes(8, "little"), 2).reshape(2, 16, 8).transpose(0, 2, 1)
    for i, block in enumerate(blocks.reshape(16, 16)):
        tail = int.from_bytes(state[40:], "little") ^ (counter + i) % 2**64
        cipher = algorithms.ChaCha20(state[:32], state[32:40] + tail.to_bytes(8, "little"))
        assert block.tobytes() == Cipher(cipher, None).encryptor().update(bytes(64))


def test_generator_vectors(vectors, backend):
    for case in json.loads((vectors / "falcon" / "prng-chacha20.json").read_text()):
        assert chacha20(bytes.fromhex(case["state56"]), 3).tobytes().hex() == "".join(
            case["buffers"]
        )
