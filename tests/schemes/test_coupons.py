"""What holds for every scheme whose keys have coupons and no budget."""

import random
from contextlib import suppress

import numpy as np
import pytest
from scipy import stats

import pqoffline as pq
from pqoffline import testing
from tests.schemes.keyfiles.stress import MESSAGE, assert_nothing_reused

# The schemes that reject most coupons, and how many they store for 100 signatures.
STORED = {
    "dilithium2": 436,
    "ml-dsa-44": 436,
    "ml-dsa-65": 510,
    "ml-dsa-87": 392,
    "glp-1": 744,
    "glp-2": 740,
}
WITH_COUPONS = [*STORED, "ed25519-coupons"]


class Rejected(Exception):
    pass


def attempt(signer, coupon, message):
    """The signature, or None. Signing draws randomness only once its coupons have run out."""

    def refuse(count):
        raise Rejected

    with suppress(Rejected):
        return signer.sign(message, tokens=iter([coupon]), draw=refuse)
    return None


def check_rejection_sampling(key, count, response, bound):
    """The share of coupons that sign, which `ready` must assume. Their responses are uniform."""
    signer, rng, rate = key._signer, random.Random(0), 1 / key.scheme.tokens_per_signature
    coupons = (signer.precompute(draw=rng.randbytes) for _ in range(count))
    accepted = list(filter(None, (attempt(signer, each, rng.randbytes(64)) for each in coupons)))
    assert stats.binomtest(len(accepted), count, rate).pvalue > 0.01
    assert stats.binomtest(len(accepted), count, 1.1 * rate).pvalue < 0.001
    z = np.concatenate([response(signature) for signature in accepted])
    assert (z.min(), z.max()) == (-bound, bound)
    assert stats.chisquare(np.bincount(z + bound)).pvalue > 0.01
    return len(accepted) / count


@pytest.mark.parametrize("name", STORED)
def test_a_coupon_is_wiped_whether_or_not_it_is_accepted_and_then_never_signs(name, backend):
    signer, verdicts, rng = testing.derive_key(name, bytes(32))._signer, set(), random.Random(0)
    for number in range(200):
        coupon = signer.precompute(draw=rng.randbytes)
        verdicts.add(attempt(signer, coupon, MESSAGE) is None)
        encoded = signer.descriptor.encode_token(coupon)
        assert not any(encoded)
        for wiped in coupon, signer.descriptor.decode_token(encoded):
            assert attempt(signer, wiped, bytes([number])) is None
    assert verdicts == {True, False}


@pytest.mark.parametrize("name", STORED)
def test_signing_spends_coupons_and_then_goes_on_without(name):
    key = pq.scheme(name).generate()
    plain = key.sign(MESSAGE)
    key.precompute(100)
    assert (key.ready, len(key._store.tokens)) == (100, STORED[name])
    signatures = []
    while key._store.tokens:
        signatures.append(key.sign(MESSAGE))
    assert 40 < len(signatures) < 200 and key.ready == 0
    later = [key.sign(MESSAGE), key.sign(MESSAGE)]
    if name == "dilithium2":  # deterministic, so only a coupon's signature differs
        assert later == [plain] * 2 and plain not in signatures[:-1]
        later = []
    assert_nothing_reused(key, signatures + later)


@pytest.mark.parametrize("name", WITH_COUPONS)
def test_a_message_that_fails_wipes_the_coupon_that_was_taken_for_it(name):
    class Failing:
        def read(self, size):
            raise OSError("planted")

    def is_wiped(coupon):  # Ed25519's encoding starts with R, which is public
        return not any(coupon.memory if name == "ed25519-coupons" else key._encode_token(coupon))

    key = pq.scheme(name).generate()
    key.precompute(2)
    first, *rest = key._store.tokens
    assert not is_wiped(first)
    with pytest.raises(OSError, match="planted"):
        key.sign(Failing())
    assert list(key._store.tokens) == rest
    assert is_wiped(first) and not any(map(is_wiped, rest))
    key.public_key().verify(key.sign(MESSAGE), MESSAGE)
    assert is_wiped(rest[0])
