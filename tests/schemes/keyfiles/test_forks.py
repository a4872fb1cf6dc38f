"""A signal handler may fork in the middle of any call, and both processes may return from it."""

import itertools
import os
import subprocess
import sys
from functools import partial

import pytest

import pqoffline as pq
from pqoffline.keys import database
from tests.schemes.keyfiles.stress import MESSAGE
from tests.schemes.keyfiles.test_reentry import at_point


def forking(point, call, *, child_first, afterwards=lambda: None):
    """Both processes finish the call, in turn. The child lives on while the parent checks."""
    parent, children = os.getpid(), []
    to_child, to_parent = os.pipe(), os.pipe()

    def run_child():
        os.write(to_child[1], b".")
        os.read(to_parent[0], 1)

    def handler():
        children.append(os.fork())
        if os.getpid() != parent:
            os.close(to_child[1])
            os.read(to_child[0], 1)
        elif child_first:
            run_child()

    try:
        try:
            reached = at_point(point, handler, call)
        finally:
            if os.getpid() != parent:
                os.write(to_parent[1], b".")
                os.read(to_child[0], 1)
                os._exit(0)
        if reached and not child_first:
            run_child()
        afterwards()
        return reached
    finally:
        for descriptor in (*to_child, *to_parent):
            os.close(descriptor)
        for child in children:
            os.waitpid(child, 0)


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 0)


@pytest.mark.parametrize(("name", "child_first"), [("oo-winternitz", True), ("ml-dsa-44", False)])
@pytest.mark.usefixtures("unsynced")
def test_only_the_parent_stores_the_offline_work(name, child_first, tmp_path):
    pq.scheme(name).generate().save(tmp_path / "key")
    key = pq.open_key(tmp_path / "key")

    def check():
        assert key.ready == 1
        key.check()
        key.discard_ready()

    run = partial(forking, call=partial(key.precompute, 1), child_first=child_first)
    for point in itertools.count(0, 37):
        if not run(point, afterwards=check):
            break
    assert point > 100


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("child_first", [False, True])
@pytest.mark.usefixtures("unsynced")
def test_only_the_parent_saves(stored, child_first, tmp_path):
    for point in itertools.count(0, 37):
        key, path = pq.scheme("winternitz").generate(), tmp_path / f"{point}.key"
        if stored:
            key.save(tmp_path / f"{point}.old")
            key = pq.open_key(tmp_path / f"{point}.old")
        try:
            if not forking(point, partial(key.save, path), child_first=child_first):
                break
        except FileExistsError:  # the child took the name, and nothing else
            assert not path.stat().st_size
        else:
            assert key.remaining == 0
            key = pq.open_key(path)
        key.public_key().verify(key.sign(MESSAGE), MESSAGE)
    assert point > 100


EXITING_CHILD = """
import os, sys, pqoffline as pq
from pqoffline.keys.ledger import Ledger
key, save = pq.open_key(sys.argv[1]), Ledger.save
def save_and_fork(*arguments):
    save(*arguments)
    os.wait() if os.fork() else sys.exit()
Ledger.save = save_and_fork
key.sign(b"")
"""


def test_a_child_that_exits_leaves_the_transaction_alone(tmp_path):
    pq.scheme("lms:height=5").generate().save(tmp_path / "key")
    subprocess.run([sys.executable, "-c", EXITING_CHILD, tmp_path / "key"], check=True)
    assert pq.open_key(tmp_path / "key").remaining == 31
