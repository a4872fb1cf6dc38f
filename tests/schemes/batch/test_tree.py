"""The tree in C, against known answers and the model, on both back ends."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pqoffline._core import batch as core
from tests.models import batch as model

FORMATS = [*(core.Format("tweakable", n) for n in (16, 24, 32)), core.Format("ietf", 32, 0xFE00)]
BASE = b"a base signature"

pytestmark = pytest.mark.usefixtures("backend")


def build(form, messages, randomness):
    tree = core.Tree(form, len(messages), randomness)
    tree.hash_messages(0, messages)
    return tree.statement(), tree.signatures(BASE)


def compare(form, messages):
    randomness = random.Random(len(messages)).randbytes(form.randomness_bytes(len(messages)))
    if form.kind == "ietf":
        expected, heads = model.ietf(messages, randomness, form.code_point, len(BASE))
    else:
        expected, heads = model.tweakable(messages, randomness, form.node_bytes)
    statement, signatures = build(form, messages, randomness)
    assert (statement, signatures) == (expected, [head + BASE for head in heads])
    assert {len(head) for head in heads} == {form.head_bytes(len(messages))}
    for signature, message in zip(signatures, messages, strict=True):
        assert form.statement(signature, message) == (statement, BASE)


@pytest.mark.parametrize(
    ("count", "root"),
    [
        (1, "4f150c9b3cc685e8a29ca0aa0c086236"),
        (3, "cabc68c5e048a0a77d3d8ea6ca4ab25d"),
        (5, "cc483cd22400a3c7c66d251e980518ce"),
    ],
)
def test_known_roots(count, root):
    randomness = bytes(range(16)) + b"".join(bytes([0xA0 + i]) * 16 for i in range(count))
    statement, signatures = build(FORMATS[0], [b"msg%d" % i for i in range(count)], randomness)
    assert statement[-18:-2].hex() == root
    if count == 3:
        assert (
            signatures[2][36 : -len(BASE)].hex() == "00" * 16 + "5a0f43c6c4680d0eb4bff93a497d8798"
        )


def test_the_root_of_fizzs_unit_test():
    """Its tree has no blinding, so the second leaf takes the blinding node's place."""
    statement, _ = build(FORMATS[-1], [b"Message1"], model.ietf_leaf(b"Message2"))
    root = "db1a452baff0ad476a358efeadb6f70f2c0701e4bc285a198074333b00e765fb"
    assert statement == model.ietf_statement(bytes.fromhex(root), 0xFE00)


@pytest.mark.parametrize("form", FORMATS, ids=str)
def test_every_index_of_every_size_to_65(form):
    for count in range(1, 66):
        compare(form, [b"message %d" % i for i in range(count)])


@pytest.mark.parametrize("form", FORMATS, ids=str)
def test_messages_of_unequal_lengths_around_every_block(form):
    compare(form, [bytes([length % 251]) * length for length in range(420)])

    @given(st.lists(st.integers(0, 700), min_size=1, max_size=9))
    def check(lengths):
        compare(form, [random.Random(length).randbytes(length) for length in lengths])

    check()


@pytest.mark.parametrize("form", [FORMATS[0], FORMATS[-1]], ids=str)
def test_memory_is_linear_in_the_count(form):
    for count in (1, 2, 33, 1025, 32769, 65535):
        leaves = count * (2 if form.kind == "ietf" else 1)
        nodes = core.lib.pqo_batch_nodes_bytes(form.pointer, count) // form.node_bytes
        assert 2 * leaves - 1 <= nodes <= 2 * leaves + 32


@pytest.mark.parametrize(
    ("form", "added"),
    [
        (FORMATS[0], {1: 36, 2: 52, 16: 100, 32: 116, 1024: 196}),
        (FORMATS[1], {1: 52, 2: 76, 16: 148, 32: 172, 1024: 292}),
        (FORMATS[2], {1: 68, 2: 100, 16: 196, 32: 228, 1024: 388}),
        (FORMATS[3], {16: 168, 32: 200}),
    ],
)
def test_published_sizes(form, added):
    assert {count: form.head_bytes(count) for count in added} == added
