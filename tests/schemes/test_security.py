import warnings

import pytest

import pqoffline as pq
from pqoffline.plugin import Security
from pqoffline.schemes.online_offline import OnlineOffline


@pytest.mark.parametrize(
    ("name", "bits", "category"),
    [
        ("falcon-512", 120, 1),
        ("falcon-padded-1024", 273, 5),  # key recovery, which is cheaper than forgery's 278
        ("lazy-falcon-512", 99, None),
        ("oo-falcon-512", 99, None),
        ("lazy-falcon-1024", 222, None),  # the attack on a small modulus
        ("oo-falcon-1024", 222, None),
        ("lazy-falcon-1024:sigma=0,budget=64", 222, None),
        ("oo-falcon-1024:sigma=0,budget=64", 221, None),  # recovery of the weakest short-term key
        ("oo-falcon-512:budget=6", 99, None),
        ("oo-falcon-512:budget=65", None, None),
        ("batch-lazy-falcon-512:sigma=0", 99, None),
        ("oo-winternitz", 120, 1),
        ("batch-ml-dsa-44", 123, 1),
        ("batch-ml-dsa-44:node_bytes=24", 123, 2),
        ("batch-falcon-1024", 256, 5),
        ("batch-falcon-1024:node_bytes=16", 128, 1),
        ("lms:hash=shake256", 256, 5),
        ("lms:hash=sha256-192", 192, 3),
        ("hss:hash=shake256-192", 192, 3),
        ("batch-lms:node_bytes=24", 192, 3),
        ("batch-lms:format=ietf", 128, 2),
        ("batch-ed25519", 126, None),
    ],
)
def test_bits_and_category_are_those_of_the_weakest_part(name, bits, category):
    security = pq.scheme(name).security
    assert (security.bits, security.category) == (bits, category)


def test_a_status_and_a_note_are_enough():
    security = Security("research", "An example.")
    assert (security.bits, security.category) == (None, None)


@pytest.mark.parametrize(
    "scheme",
    [
        pq.scheme("lazy-falcon-512:budget=6"),
        pq.scheme("lazy-falcon-512:sigma=214"),
        pq.scheme("oo-falcon-512:sigma=100,budget=2"),
        pq.scheme("batch-oo-falcon-512:sigma=100,budget=2"),
        pq.scheme("glp-1"),
        pq.scheme("batch-glp-1"),
        *map(pq.scheme, ["rainbow-1", "batch-rainbow-1", "gemss-128"]),
        OnlineOffline("oo-glp", pq.scheme("falcon-padded-512"), pq.scheme("glp-1")),
    ],
    ids=str,
)
@pytest.mark.parametrize("arguments", [{}, {"seed": bytes(32), "used": 0}])
def test_a_breakable_scheme_warns_once_at_the_callers_line(scheme, arguments):
    with warnings.catch_warnings(record=True, action="always") as caught:
        key = scheme.generate(**arguments)
        if scheme.name != "gemss-128":  # which takes a second
            key.sign(b"with a short-term key made on demand")
        key.precompute(3)
    assert [(each.category, each.filename) for each in caught] == [
        (pq.BrokenSchemeWarning, __file__)
    ]
    assert str(caught[0].message) == f"{scheme} is {scheme.security}"
    status = "historical" if "glp" in scheme.name else "broken"
    assert str(scheme.security).startswith(status) and status in repr(key)


@pytest.mark.parametrize("name", ["oo-falcon-512:budget=5", "glp-2", "dilithium2", "batch-ed25519"])
def test_other_schemes_do_not_warn(name):
    with warnings.catch_warnings(record=True, action="always") as caught:
        pq.scheme(name).generate().sign(b"message")
    assert not caught
