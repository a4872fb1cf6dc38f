"""No token is used twice and no budget is passed: not by threads, forks or interruptions."""

import io
import itertools
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest

import pqoffline as pq
from pqoffline import testing
from tests.forking import PATIENCE_SECONDS, in_child
from tests.schemes.keyfiles.stress import MESSAGE, assert_nothing_reused
from tests.schemes.test_coupons import WITH_COUPONS, attempt

STATEFUL = ["lazy-falcon-512", "oo-falcon-512"]
# The schemes with a budget, and how many signatures a key has left when the threads start.
LEFT = {"lazy-falcon-512": 4, "lazy-falcon-1024": 4, "winternitz": 1, "lms:height=5": 32}
LEFT |= {"hss:w=2": 70}  # its last three trees


@pytest.fixture
def eager_switching():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(before)


@pytest.mark.parametrize(
    ("name", "left", "kept"),
    [
        pytest.param("lazy-falcon-512:budget=1000", 1000, "in memory", id="long"),
        *((*each, where) for each in LEFT.items() for where in ("in memory", "in a file")),
    ],
    indirect=["kept"],
)
def test_threads_get_exactly_the_budget(name, left, kept, eager_switching):
    scheme = pq.scheme(name)
    key = scheme.generate(seed=bytes(32), used=scheme.budget - left)
    key.precompute(3)
    key = kept(key)

    def sign(number):
        key.precompute(number % 3)
        return key.sign(io.BytesIO(MESSAGE) if number % 2 else MESSAGE)

    with ThreadPoolExecutor(8) as pool:
        signatures = list(pool.map(sign, range(left - 1)))
        key.precompute(9)
        rivals = [pool.submit(sign, number) for number in range(8)]
    (last,) = (each for each in rivals if not isinstance(each.exception(), pq.KeyExhausted))
    assert_nothing_reused(key, [*signatures, last.result()])
    for spent in [key, pq.open_key(key.path)] if hasattr(key, "path") else [key]:
        for use, argument in (spent.sign, b""), (spent.sign, bytearray()), (spent.precompute, 1):
            with pytest.raises(pq.KeyExhausted, match=f"budget of {scheme.budget}"):
                use(argument)
        assert (spent.ready, spent.remaining) == (0, 0)


@pytest.mark.parametrize("name", LEFT)
def test_a_seeded_key_counts_down_from_what_it_is_told_it_has_signed(name):
    scheme, left = pq.scheme(name), min(LEFT[name], 4)
    seeded = partial(scheme.generate, seed=bytes(32))
    with pytest.raises(pq.InvalidOption, match="pass used="):
        seeded()
    for used in -1, scheme.budget + 1, 1.0, True:
        with pytest.raises(pq.InvalidOption, match="used"):
            seeded(used=used)
    with pytest.raises(pq.InvalidOption, match="give the seed"):
        scheme.generate(used=1)
    key, public = seeded(used=scheme.budget - left), seeded(used=0).public_key()
    for position in range(scheme.budget - left, scheme.budget):
        if key.remaining <= 2:  # offline work stops at the budget
            key.precompute(10**9)
            key.precompute(1)
            assert key.ready == key.remaining
        public.verify(signature := key.sign(MESSAGE), MESSAGE)
        assert key.remaining == scheme.budget - position - 1
        assert scheme.name != "lms" or signature[:4] == position.to_bytes(4)
    for spent in key, seeded(used=scheme.budget):
        with pytest.raises(pq.KeyExhausted):
            spent.sign(MESSAGE)


@pytest.mark.parametrize("name", ["falcon-512", "oo-falcon-512", "ml-dsa-44", "glp-1"])
def test_threads_share_an_unlimited_key(name, eager_switching):
    key = pq.scheme(name).generate()
    key.precompute(300 if name in WITH_COUPONS else 0)

    def sign(number):
        key.precompute(5 if number % 7 == 0 else 0)
        return key.sign(MESSAGE)

    with ThreadPoolExecutor(8) as pool:
        assert_nothing_reused(key, list(pool.map(sign, range(400))))


def test_signing_does_not_wait_for_another_threads_key_generation(monkeypatch):
    key = pq.scheme("oo-falcon-512").generate()
    key.precompute(4)
    generating, may_finish = threading.Event(), threading.Event()
    generate = key.scheme.short_term._generate

    def held_up():
        generating.set()
        assert may_finish.wait(PATIENCE_SECONDS)
        return generate()

    monkeypatch.setattr(key.scheme.short_term, "_generate", held_up)
    with ThreadPoolExecutor(1) as pool:
        refill = pool.submit(key.precompute, 4)
        assert generating.wait(PATIENCE_SECONDS)
        key.sign(MESSAGE)
        may_finish.set()
        refill.result()
    assert key.ready == 7


@pytest.mark.parametrize(
    ("name", "precomputed"),
    [
        *itertools.product([*STATEFUL, "lms:height=5", "hss:w=2"], [0, 2]),
        *itertools.product(WITH_COUPONS, [2]),
    ],
)
def test_a_forked_child_cannot_use_an_inherited_key(name, precomputed):
    key = pq.scheme(name).generate()
    key.precompute(precomputed)
    outcomes = in_child(
        lambda: key.sign(MESSAGE),
        lambda: key.sign(io.BytesIO(MESSAGE)),
        lambda: key.precompute(1),
        lambda: key.ready,
        lambda: bool(key.scheme.generate().sign(MESSAGE)),
    )
    assert outcomes == ["KeyUnavailable"] * 3 + ["0", "True"]
    assert key.ready == precomputed
    key.public_key().verify(key.sign(MESSAGE), MESSAGE)


@pytest.mark.parametrize("name", STATEFUL)
def test_a_fork_while_another_thread_is_signing_does_not_hang(name):
    key = pq.scheme(name).generate()
    reading, may_finish = threading.Event(), threading.Event()

    class Slow(io.BytesIO):
        def read(self, size):
            reading.set()
            may_finish.wait(2 * PATIENCE_SECONDS)
            return super().read(size)

    with ThreadPoolExecutor(1) as pool:
        signing = pool.submit(key.sign, Slow(MESSAGE))
        assert reading.wait(PATIENCE_SECONDS)
        outcomes = in_child(lambda: key.sign(MESSAGE), lambda: key.precompute(1), lambda: repr(key))
        may_finish.set()
    assert outcomes[:2] == ["KeyUnavailable"] * 2
    assert "ready=0" in outcomes[2]
    key.public_key().verify(signing.result(), MESSAGE)


@pytest.mark.parametrize("name", ["falcon-512", "ml-dsa-44", "glp-1", "ed25519-coupons"])
def test_a_key_with_nothing_single_use_signs_in_a_child_with_other_randomness(name):
    key = pq.scheme(name).generate()
    (theirs,) = in_child(lambda: key.sign(MESSAGE).hex())
    assert key.ready == 0
    assert_nothing_reused(key, [bytes.fromhex(theirs), key.sign(MESSAGE)])


def interrupted(call, point):
    """Run the call with Ctrl-C at its nth function entry or return, which is where Python looks.

    Gives whether it was interrupted, and its result.
    """
    points = itertools.count()

    def on_event(frame, event, argument):
        ours = frame.f_globals["__name__"].startswith("pqoffline")
        if ours and event in ("call", "return", "c_return") and next(points) == point:
            raise KeyboardInterrupt

    sys.setprofile(on_event)
    try:
        return False, call()
    except KeyboardInterrupt:
        return True, None
    finally:
        sys.setprofile(None)


def stored_tokens(key):
    if key.scheme.name.startswith("oo-"):
        return [token for _, _, _, token, _ in key._queue._ready]
    return list(key._store.tokens)


@pytest.mark.parametrize("operation", ["sign", "sign precomputed", "precompute"])
@pytest.mark.parametrize("name", STATEFUL)
def test_an_interruption_at_any_point_leaves_a_safe_working_key(name, operation):
    scheme = pq.scheme(name, budget=2)
    raw = pq.scheme("falcon-512").generate().to_bytes()
    for point in itertools.count():
        key = testing.load_private_key(scheme, raw)
        key.precompute(2 if operation == "sign precomputed" else 0)
        signatures = [key.sign(MESSAGE)]
        call = (
            partial(key.precompute, 2) if operation == "precompute" else partial(key.sign, MESSAGE)
        )
        stopped, signature = interrupted(call, point)
        assert all(token.logn for token in stored_tokens(key))  # signing sets it to 0
        signatures += [signature] if signature else []
        with suppress(pq.KeyExhausted):
            key.precompute(1)
            for _ in range(2):
                signatures += [key.sign(MESSAGE)]
        assert_nothing_reused(key, signatures)
        assert len(signatures) >= 3 if key.remaining is None else len(signatures) <= 2
        if not stopped:
            break
    # A ready `oo-` signature has four points: the entry, the take, the attempt and the return.
    assert point > (3 if (name, operation) == ("oo-falcon-512", "sign precomputed") else 5)


def test_an_interruption_at_any_point_leaves_only_whole_coupons():
    scheme = pq.scheme("ml-dsa-44")
    key = scheme.generate()
    rejected, accepted = (coupon_that(key, verdict) for verdict in (False, True))
    encoded = [rejected] * 5 + [accepted] * 3  # so the signature takes a second batch
    for point in itertools.count():
        key._store.tokens.clear()
        key._store.add(0, [key._decode_token(each) for each in encoded])
        stopped, signature = interrupted(partial(key.sign, MESSAGE), point)
        left = [key._encode_token(each) for each in stored_tokens(key)]
        assert left == encoded[len(encoded) - len(left) :]
        if not stopped:
            break
    key.public_key().verify(signature, MESSAGE)
    assert len(left) == 2
    assert point > 10


def coupon_that(key, succeeds):
    while True:
        encoded = key._encode_token(coupon := key._make_token(0))
        if bool(attempt(key._signer, coupon, MESSAGE)) == succeeds:
            return encoded


def test_threads_share_a_store_of_coupons(eager_switching):
    """Deterministic signing repeats itself for a repeated coupon, and when there is none."""
    key = pq.scheme("dilithium2").generate()
    plain = key.sign(MESSAGE)
    key.precompute(200)
    coupons = stored_tokens(key)

    def drain(_):
        return list(iter(partial(key.sign, MESSAGE), plain))

    with ThreadPoolExecutor(4) as pool:
        signatures = list(itertools.chain(*pool.map(drain, range(4))))
    assert len(signatures) > 100
    assert_nothing_reused(key, signatures)
    assert not any(any(key._encode_token(coupon)) for coupon in coupons)
