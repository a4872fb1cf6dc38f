"""What is particular to the hash-based schemes on a device."""

from statistics import mean

import pytest

import pqoffline as pq
from pqoffline.targets.device.session import open_device


def test_online_signing_is_82_times_cheaper_with_36_kb():
    whole, online = [], []
    with open_device("m4", None, "winternitz:w=8,spacing=8") as device:
        for number in range(12):
            seed = bytes([number]) * 32
            keygen, plain = device.generate(seed=seed), device.sign(seed, seed=seed)
            device.generate(seed=seed)
            device.precompute()
            quick = device.sign(seed, seed=seed)
            assert quick.output == plain.output
            whole.append(keygen.cycles + plain.cycles)
            online.append(quick.cycles)
    assert device.scheme.token_bytes <= 36_000
    assert mean(whole) >= 82 * mean(online)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("lms", "billions of cycles"),
        ("winternitz:w=8,spacing=2", "raise the spacing"),
        ("oo-winternitz:w=8,spacing=4", "raise the spacing"),
    ],
)
def test_what_cannot_sign_verifies_and_says_why(name, reason):
    key = pq.scheme(name).generate()
    with open_device("m4", None, name) as device:
        device.load_public_key(key.public_key().to_bytes())
        signature = key.sign(b"message")
        device.verify(signature, b"message")
        with pytest.raises(pq.InvalidSignature):
            device.verify(signature, b"another")
        with pytest.raises(pq.InvalidOption, match=f"only verifies on m4: .*{reason}"):
            device.generate()
