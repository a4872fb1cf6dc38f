"""Falcon's key generation, against the known answers and against a big-integer solver."""

import hashlib
import json
import math
import os
import re

import numpy as np
import pytest

from pqoffline._core._native import ffi, lib

Q = 12289
SQUARED_BOUND = 1.17**2 * Q
DRAWS = {"everyday": lib.PQO_DRAWS_EVERYDAY, "round3": lib.PQO_DRAWS_ROUND3}

# Records where the reference's solver gives up on a candidate that has a good solution.
SKIPPED_BY_REFERENCE = {9: {50}, 10: {1, 14, 25, 35, 42, 61, 65, 83, 90, 94}}

# Keys a degree in the comparison with the exact solver. Raise it to measure the give-up rate.
SURVEY_KEYS = int(os.environ.get("PQOFFLINE_SURVEY_KEYS", "150"))

both_degrees = pytest.mark.parametrize("logn", [9, 10])


# ---- The model: Python integers, and doubles where the numbers are small ----


def multiply(a, b):
    full = np.append(np.convolve(a, b), 0)
    return full[: len(a)] - full[len(a) :]


def at_minus_x(a):
    return a * np.resize([1, -1], len(a))


def at_x_squared(a):
    return np.stack([a, 0 * a], axis=1).ravel()


def field_norm(a):
    return multiply(a, at_minus_x(a))[::2]


def tower(a):
    """The field norms of a small polynomial, from half its degree down to its resultant."""
    norms = [field_norm(a).astype(object)]
    while len(norms[-1]) > 1:
        norms.append(field_norm(norms[-1]))
    return norms


def values(a):
    return np.fft.fft(a * np.exp(1j * np.pi * np.arange(len(a)) / len(a)))


def babai_quotient(f, g, F, G):
    f, g, F, G = map(values, (f, g, F, G))
    quotient = (F * f.conj() + G * g.conj()) / (abs(f) ** 2 + abs(g) ** 2)
    return (np.fft.ifft(quotient) * np.exp(-1j * np.pi * np.arange(len(f)) / len(f))).real


def squared_norms(f, g):
    """Of (g, -f) and of its Gram-Schmidt partner."""
    return f @ f + g @ g, np.mean(Q**2 / (abs(values(f)) ** 2 + abs(values(g)) ** 2))


def solve_exactly(f, g):
    """The textbook recursion, with exact division at each depth. None for a common factor."""
    fs, gs = tower(f), tower(g)
    (resultant,), (other,) = fs.pop(), gs.pop()
    if math.gcd(resultant, other) != 1:
        return None
    F = np.array([-Q * pow(other, -1, resultant)], dtype=object)
    G = (Q + other * F) // resultant
    adjugate = np.array([1], dtype=object)  # resultant / f_d
    for f_d, g_d in zip(reversed(fs), reversed(gs), strict=True):
        adjugate = multiply(at_x_squared(adjugate), at_minus_x(f_d))
        F = multiply(at_x_squared(F), at_minus_x(g_d))
        G = multiply(at_x_squared(G), at_minus_x(f_d))
        k = (2 * multiply(F, adjugate) + resultant) // (2 * resultant)
        F, G = F - multiply(k, f_d), G - multiply(k, g_d)
    F = multiply(at_x_squared(F.astype(np.int64)), at_minus_x(g))
    G = multiply(at_x_squared(G.astype(np.int64)), at_minus_x(f))
    while (k := np.rint(babai_quotient(f, g, F, G)).astype(np.int64)).any():
        F, G = F - multiply(k, f), G - multiply(k, g)
    return F, G


def reason_to_drop(f, g):
    """The first of Falcon's tests that a candidate fails, or None."""
    if max(abs(f).max(), abs(g).max()) >= {512: 32, 1024: 16}[len(f)]:
        return "encoding"
    if f @ f + g @ g > SQUARED_BOUND or squared_norms(f, g)[1] > SQUARED_BOUND:
        return "norm"
    if tower(f)[-1][0] % Q == 0:
        return "not invertible"
    solution = solve_exactly(f, g)
    if solution is None:
        return "common factor"
    return "range" if np.abs(solution).max() > 127 else None


def assert_is_key(f, g, F, G):
    assert (multiply(f, G) - multiply(g, F)).tolist() == [Q] + [0] * (len(f) - 1)
    assert max(squared_norms(f, g)) < SQUARED_BOUND
    assert abs(babai_quotient(f, g, F, G)).max() <= 0.5
    assert f.sum() % 2 == g.sum() % 2 == 1
    assert np.abs([F, G]).max() <= 127


# ---- The C code ----


def basis(key):
    fields = (key.f, key.g, key.F, key.G)
    return np.array([np.frombuffer(ffi.buffer(a), np.int8, 1 << key.logn) for a in fields], int)


def key_of(*polynomials):
    key = ffi.new("pqo_falcon_private_key *")
    key.logn = len(polynomials[0]).bit_length() - 1
    for name, a in zip("fgFG", polynomials, strict=False):
        ffi.memmove(getattr(key, name), a.astype(np.int8), len(a))
    return key


def generate(logn, seed, draws="everyday", workspace=None):
    key = ffi.new("pqo_falcon_private_key *")
    workspace = workspace or ffi.new("pqo_falcon_keygen_workspace *")
    lib.pqo_falcon_generate(key, logn, seed, len(seed), DRAWS[draws], workspace)
    return basis(key)


def candidates(logn, seed, count, draws="everyday"):
    out = np.empty((count, 2, 1 << logn), np.int8)
    pointer = ffi.from_buffer("int8_t[]", out)
    lib.pqo_probe_keygen_sample(pointer, 2 * count, logn, seed, len(seed), DRAWS[draws])
    return out.astype(int)


def numbered_seed(number):
    return number.to_bytes(32, "little")


def known_answers(vectors, logn):
    """Yield each record's number, seed and (f, g, F, G)."""
    n, stem = 1 << logn, f"falcon/falcon{1 << logn}-KAT"
    records = json.loads((vectors / f"{stem}-seeds.json").read_text())
    keys = re.findall(r"^sk = (\w+)", (vectors / f"{stem}.rsp").read_text(), re.MULTILINE)
    assert len(records) == 100
    weights = 1 << np.arange(15 - logn)[::-1]
    weights[0] *= -1
    for record, text in zip(records, keys, strict=True):
        key = bytes.fromhex(text)
        bits = np.unpackbits(np.frombuffer(key[1:-n], np.uint8))
        f, g = bits.reshape(2, n, -1) @ weights
        F, G = (np.frombuffer(raw, np.int8) for raw in (key[-n:], bytes.fromhex(record["G"])))
        yield record["count"], bytes.fromhex(record["keygen_seed"]), np.array([f, g, F, G])


# ---- Tests ----


@both_degrees
def test_known_answers(vectors, backend, logn):
    for count, seed, expected in known_answers(vectors, logn):
        ours = generate(logn, seed, "round3")
        if count not in SKIPPED_BY_REFERENCE[logn]:
            assert np.array_equal(ours, expected), f"record {count}"
            continue
        assert_is_key(*ours)
        stream = candidates(logn, seed, 300, "round3").tolist()
        assert stream.index(ours[:2].tolist()) < stream.index(expected[:2].tolist())


@both_degrees
@pytest.mark.parametrize("draws", DRAWS)
def test_fresh_keys_are_short_reduced_bases(backend, logn, draws):
    for _ in range(10):
        seed = os.urandom(32)
        print("seed", seed.hex())
        assert_is_key(*generate(logn, seed, draws))


@both_degrees
def test_the_key_is_the_first_good_candidate_with_its_exact_solution(logn):
    seed = numbered_seed(1)
    f, g = next(pair for pair in candidates(logn, seed, 300) if reason_to_drop(*pair) is None)
    assert np.array_equal(generate(logn, seed), [f, g, *solve_exactly(f, g)])


@both_degrees
def test_the_solver_gives_up_on_no_good_candidate(logn):
    keys, reasons, batch = 0, {}, 0
    while keys < SURVEY_KEYS:
        batch += 1
        for f, g in candidates(logn, numbered_seed(batch), 200):
            key = key_of(f, g)
            if lib.pqo_probe_falcon_complete(key):
                assert_is_key(*basis(key))
                keys += 1
            else:
                reason = reason_to_drop(f, g)
                reasons[reason] = reasons.get(reason, 0) + 1
    print(keys, "keys; candidates dropped:", reasons)
    assert None not in reasons
    assert {"norm", "not invertible"} <= reasons.keys()


@pytest.mark.parametrize(
    ("reason", "logn", "number", "index"),
    [
        ("not invertible", 9, 2, 114),
        ("common factor", 9, 11, 133),
        ("range", 9, 10, 84),
        ("common factor", 10, 8, 89),
    ],
)
def test_rare_reasons_to_drop_a_candidate(reason, logn, number, index):
    f, g = candidates(logn, numbered_seed(number), index + 1)[index]
    assert reason_to_drop(f, g) == reason
    assert not lib.pqo_probe_falcon_complete(key_of(f, g))


@pytest.mark.parametrize(("logn", "number", "index"), [(9, 1005, 183), (10, 490, 117)])
def test_a_badly_conditioned_candidate_is_solved(backend, logn, number, index):
    f, g = candidates(logn, numbered_seed(number), index + 1)[index]
    assert abs(values(f)).min() < 0.1  # against 90 or so at most roots
    key = key_of(f, g)
    assert lib.pqo_probe_falcon_complete(key)
    assert_is_key(*basis(key))


def test_a_coefficient_that_cannot_be_encoded_is_refused():
    verdicts = {15: [], 16: [], -15: [], -16: []}
    for f, g in candidates(10, numbered_seed(2), 300):
        for value, accepted in verdicts.items():
            g[0] = value
            g[1] += 1 - g.sum() % 2
            accepted.append(lib.pqo_probe_falcon_complete(key_of(f, g)))
    assert {value for value, accepted in verdicts.items() if any(accepted)} == {15, -15}


@pytest.mark.parametrize(
    ("logn", "digest"),
    [(9, "f65a5a80025ca34698d5d6cda63486b4"), (10, "8d8aeca3d27f62bed26f5e2c88fa07af")],
)
def test_seeded_keys_never_change(backend, logn, digest):
    keys = np.array([generate(logn, numbered_seed(i)) for i in range(20)], np.int8)
    assert hashlib.sha256(keys).hexdigest()[:32] == digest


@both_degrees
def test_the_workspace_needs_no_value_and_comes_back_wiped(backend, logn):
    workspace = ffi.new("pqo_falcon_keygen_workspace *")
    memory = ffi.buffer(workspace)
    memory[:] = np.random.default_rng(0).bytes(len(memory))
    seed = numbered_seed(3)
    assert np.array_equal(generate(logn, seed, workspace=workspace), generate(logn, seed))
    assert not any(memory[:])


@both_degrees
def test_is_short_agrees_with_floating_point(logn):
    seen = set()
    for f, g in candidates(logn, numbered_seed(4), 1000):
        within = tuple(norm < SQUARED_BOUND for norm in squared_norms(f, g))
        assert lib.pqo_probe_falcon_is_short(key_of(f, g)) == all(within)
        seen.add(within)
    assert len(seen) == 4


@both_degrees
def test_is_short_at_the_edges(logn):
    def is_short(f, g):
        return lib.pqo_probe_falcon_is_short(key_of(np.array(f), np.array(g)))

    def constant(c):
        return [c] + [0] * ((1 << logn) - 1)

    # For constants the two squared norms are D and q^2 / D, so D must be from 8978 to 16822.
    assert is_short(constant(67), constant(67))  # 8978
    assert not is_short(constant(93), constant(18))  # 8973
    assert is_short(constant(-124), constant(38))  # 16820
    assert not is_short(constant(-128), constant(21))  # 16825
    for c in (0, 1, 4, 127, -128):
        assert not is_short([c] * (1 << logn), [c] * (1 << logn))
    # All of the norm at one root: the largest values that the FFT can meet, and the smallest.
    wave = np.cos(np.pi * np.arange(1 << logn) / (1 << logn)) * (32500 / (1 << logn)) ** 0.5
    wave = np.rint(wave)
    assert wave @ wave < SQUARED_BOUND
    assert not is_short(wave, constant(0))


@both_degrees
def test_the_final_check_is_exact(backend, logn):
    f, g, F, G = generate(logn, numbered_seed(5))
    assert lib.pqo_probe_ntru_is_solution(key_of(f, g, F, G))
    assert not lib.pqo_probe_ntru_is_solution(key_of(f, g, -F, -G))  # right modulo q
    G[-1] ^= 1
    assert not lib.pqo_probe_ntru_is_solution(key_of(f, g, F, G))
