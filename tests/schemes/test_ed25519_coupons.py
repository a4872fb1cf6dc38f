"""What is particular to Ed25519 with coupons. test_interface.py has the rest."""

import hashlib
import io
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given, settings
from hypothesis import strategies as st
from nacl.signing import SigningKey

import pqoffline as pq
from pqoffline._core.randomness import seeded
from pqoffline.cli import main

SCHEME, PLAIN = pq.scheme("ed25519-coupons"), pq.scheme("ed25519")


def stocked(count):
    key = SCHEME.generate()
    key.precompute(count)
    return key, [coupon.point for coupon in key._store.tokens]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.binary(min_size=32, max_size=32), st.binary(max_size=300), st.integers(0, 1))
def test_three_verifiers_accept_it(seed, message, coupons):
    key = SCHEME.load_private_key(seed)
    key.precompute(coupons)
    for signature in (key.sign(message), key.sign(io.BytesIO(message))):
        assert SigningKey(seed).verify_key.verify(message, signature) == message
        Ed25519PrivateKey.from_private_bytes(seed).public_key().verify(signature, message)
        PLAIN.load_public_key(key.public_key().to_bytes()).verify(signature, message)


def test_a_stored_coupon_with_the_nonce_of_rfc_8032_gives_its_signature():
    """This pins a coupon's encoding too: R, then r."""
    seed, order = bytes(range(32)), 2**252 + 27742317777372353535851937790883648493
    expected = SigningKey(seed).sign(b"m").signature
    digest = hashlib.sha512(hashlib.sha512(seed).digest()[32:] + b"m").digest()
    encoded = expected[:32] + (int.from_bytes(digest, "little") % order).to_bytes(32, "little")
    key = SCHEME.load_private_key(seed)
    coupon = key._decode_token(encoded)
    assert key._encode_token(coupon) == encoded
    assert key._sign_at(0, iter([coupon]), b"m", b"") == expected


def test_the_random_bytes_alone_do_not_give_the_nonce():
    one, other = SCHEME.generate(), SCHEME.generate()
    points = [seeded(b"same", lambda key=key: key.sign(b"m"))[:32] for key in (one, one, other)]
    assert points[0] == points[1] != points[2]


def test_threads_and_signal_handlers_share_no_coupon():
    (key, points), interrupting = stocked(1000), []
    interval = sys.getswitchinterval()
    previous = signal.signal(signal.SIGPROF, lambda *_: interrupting.append(key.sign(b"m")))
    sys.setswitchinterval(1e-6)
    signal.setitimer(signal.ITIMER_PROF, 1e-4, 1e-3)
    try:
        with ThreadPoolExecutor(3) as pool:
            signatures = list(pool.map(key.sign, [b"m"] * 500))
        while key.ready or not interrupting:
            signatures.append(key.sign(b"m"))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
        sys.setswitchinterval(interval)
    signatures += interrupting
    used = {signature[:32] for signature in signatures}
    assert len(used) == len(signatures) and used >= set(points)
    public = key.public_key()
    for signature in signatures:
        public.verify(signature, b"m")


def test_two_openings_of_a_key_file_spend_each_coupon_once(tmp_path):
    key, points = stocked(4)
    key.save(tmp_path / "key")
    with pq.open_key(tmp_path / "key") as one, pq.open_key(tmp_path / "key") as other:
        assert [each.sign(b"m")[:32] for each in (one, other, other, one)] == points
        assert one.sign(b"m")[:32] not in points


def test_the_command_line_warns_and_exports_a_plain_key(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").write_bytes(b"m")
    assert main(["keygen", "ed25519-coupons", "key"]) == 0
    assert "departs from RFC 8032" in " ".join(capsys.readouterr().err.split())
    assert main(["precompute", "key", "2"]) == 0
    assert main(["sign", "key", "file", "--out", "file.sig"]) == 0
    assert main(["verify", "key.pub", "file", "file.sig", "--scheme", "ed25519"]) == 0
    capsys.readouterr()
    assert main(["export", "key.pub"]) == 0
    pem = capsys.readouterr().out.encode()
    serialization.load_pem_public_key(pem).verify((tmp_path / "file.sig").read_bytes(), b"m")
    assert pq.load_public_key(pem).scheme == PLAIN
    assert pq.load_public_key(pem, scheme=SCHEME) == pq.open_public_key("key.pub")
