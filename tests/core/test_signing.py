"""What the C signers do on their rare paths."""

import numpy as np
import pytest

from pqoffline._core._native import ffi, lib
from pqoffline._core.hashing import absorb
from tests.core.probes import Keys, on_every_backend

RANDOMNESS = bytes(range(88))
DRAWS = [lib.PQO_DRAWS_EVERYDAY, lib.PQO_DRAWS_ROUND3]


@pytest.fixture(scope="module", params=[9, 10])
def keys(request):
    return Keys(request.param)


def squared_norm(keys, signature):
    return int((keys.vector(signature) ** 2).sum())


def verify(keys, form, signature):
    hashed, workspace = absorb(signature[1:41], b""), ffi.new("pqo_falcon_verify_workspace *")
    return lib.pqo_falcon_verify(form, keys.public, signature, len(signature), hashed, workspace)


def test_everyday_signatures_do_not_depend_on_back_end_or_arithmetic(keys):
    rng = np.random.default_rng(7)
    seeds, emulated = [rng.bytes(72) for _ in range(50)], Keys(keys.logn, arithmetic="emulated")
    expected = [emulated.sign(seed) for seed in seeds]
    assert all(r == expected for r in on_every_backend(lambda: [keys.sign(s) for s in seeds]))


@pytest.mark.parametrize("draws", DRAWS)
@pytest.mark.parametrize("field", ["squared_bound", "max_bytes"])
def test_falcon_retries_just_beyond_each_bound(keys, field, draws, backend):
    form, first = keys.format(), keys.sign(RANDOMNESS, draws=draws)
    limit = squared_norm(keys, first) if field == "squared_bound" else len(first)
    setattr(form, field, limit)
    assert keys.sign(RANDOMNESS, form, draws) == first
    assert verify(keys, form, first) == lib.PQO_OK

    setattr(form, field, limit - 1)
    second = keys.sign(RANDOMNESS, form, draws)
    assert second != first
    assert second[:41] == first[:41]
    assert verify(keys, form, second) == lib.PQO_OK
    assert verify(keys, form, first) in (lib.PQO_OVER_NORM, lib.PQO_BAD_LENGTH)


@pytest.mark.parametrize(
    ("field", "status"), [("squared_bound", lib.PQO_OVER_NORM), ("max_bytes", lib.PQO_OVER_LENGTH)]
)
def test_an_impossible_bound_ends_in_an_error_and_spends_the_token(keys, field, status):
    form, token = keys.format(lib.PQO_FALCON_LAZY), keys.token(bytes(32))
    setattr(form, field, 100)
    assert keys.sign(RANDOMNESS, form) == status
    assert keys.sign_lazily(token, form) == status
    assert not any(ffi.buffer(token)[:])


def test_a_token_signs_once(keys):
    token = keys.token(bytes(32))
    assert verify(keys, keys.format(lib.PQO_FALCON_LAZY), keys.sign_lazily(token)) == lib.PQO_OK
    assert not any(ffi.buffer(token)[:])
    assert keys.sign_lazily(token) == lib.PQO_TOKEN_SPENT


def test_degrees_must_match(keys):
    other = Keys(19 - keys.logn)
    assert keys.sign(RANDOMNESS, other.format()) == lib.PQO_BAD_ARGUMENT
    assert keys.sign_lazily(other.token(bytes(32))) == lib.PQO_BAD_ARGUMENT
    assert verify(keys, other.format(), other.sign(RANDOMNESS)) == lib.PQO_BAD_ARGUMENT


def test_the_workspace_comes_back_wiped(keys):
    workspace, hashed = ffi.new("pqo_falcon_sign_workspace *"), ffi.new("pqo_shake256 *")
    out, form = ffi.new("uint8_t[]", 1462), keys.format()
    assert (
        lib.pqo_falcon_sign(out, form, keys.signer, bytes(40), hashed, RANDOMNESS, 32, 0, workspace)
        > 0
    )
    assert not any(ffi.buffer(workspace)[:])
