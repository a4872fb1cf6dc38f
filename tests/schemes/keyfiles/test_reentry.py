"""A signal handler, a finaliser or a message's `read` may use a key in the middle of any call."""

import fcntl
import inspect
import io
import itertools
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial

import pytest

import pqoffline as pq
from pqoffline.keys import database, ledger
from tests.schemes.keyfiles import stress
from tests.schemes.keyfiles.stress import MESSAGE, assert_nothing_reused

NAMES = ["lazy-falcon-512:budget=9999", "oo-winternitz", "lms:w=1", "ml-dsa-44"]


@pytest.fixture
def stored(tmp_path):
    key = pq.scheme("lms:height=5").generate()
    key.precompute(4)
    key.save(tmp_path / "key")
    return pq.open_key(tmp_path / "key")


def at_point(point, handler, call):
    """Run the call, and the handler at its nth function entry or return, where Python would.

    Says whether the call had so many.
    """
    points, reached = itertools.count(), []

    def on_event(frame, event, argument):
        module = frame.f_globals.get("__name__", "")
        # The rows' MACs take most of the calls, and each is like the last.
        ours = module.startswith(("pqoffline", "contextlib")) and frame.f_code.co_name != "_mac"
        # Python swallows what a generator's frame raises while it is being finalised.
        ours &= not frame.f_code.co_flags & inspect.CO_GENERATOR
        if ours and event in ("call", "return", "c_return") and next(points) == point:
            reached.append(True)
            handler()

    sys.setprofile(on_event)
    try:
        call()
    finally:
        sys.setprofile(None)
    return bool(reached)


def every_point(handler, call, step=1):
    points = itertools.count(0, step)
    assert sum(1 for _ in itertools.takewhile(lambda n: at_point(n, handler, call), points)) > 5


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.usefixtures("unsynced")
def test_a_handler_signs_at_any_point(name, kept):
    key, signatures = kept(pq.scheme(name).generate()), []

    def sign():
        signatures.append(key.sign(MESSAGE))

    def handler():
        assert repr(key)
        with suppress(pq.KeyUnavailable):
            sign()

    def call():
        key.precompute(1)
        sign()

    every_point(handler, call, step=7 if hasattr(key, "path") else 1)
    assert_nothing_reused(key, signatures)


@pytest.mark.parametrize("name", ["lms:w=1", "oo-winternitz"])
@pytest.mark.usefixtures("unsynced")
def test_the_counts_answer_at_any_point_of_signing(name, kept):
    key, seen = kept(pq.scheme(name).generate()), set()
    key.precompute(300)

    def call():
        before = key.ready
        seen.clear()
        key.sign(MESSAGE)
        assert seen <= {before, before - 1}

    every_point(
        lambda: seen.add(key.ready) or key.remaining, call, 3 if hasattr(key, "path") else 1
    )


@pytest.mark.usefixtures("unsynced")
def test_ctrl_c_at_any_point_leaves_the_file_unlocked(stored, tmp_path, monkeypatch):
    pq.scheme("ml-dsa-44").generate().save(tmp_path / "other")
    key, errors = pq.open_key(tmp_path / "other"), []
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 0)

    def interrupt():
        raise KeyboardInterrupt

    for point in itertools.count():
        try:
            at_point(point, interrupt, partial(key.sign, MESSAGE))
            break
        except KeyboardInterrupt as error:
            errors.append(error)  # as a notebook does, so that no frame is finalised
        key.discard_ready()
    assert point > 100


@pytest.mark.parametrize("name", ["lms:height=5", "oo-winternitz"])
@pytest.mark.usefixtures("unsynced")
def test_ctrl_c_at_any_point_of_saving_leaves_the_key_in_one_place(name, kept, tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    key, signatures, stayed = kept(pq.scheme(name).generate()), [], 0
    key.precompute(3)
    for point in itertools.count(0, 3):
        path = tmp_path / f"{point}.key"
        with suppress(KeyboardInterrupt):
            if not at_point(point, interrupt, partial(key.save, path)):
                break
        if path.exists() and path.stat().st_size:
            break
        stayed += 1
        assert key._check_available() is None
    with pytest.raises(pq.KeyUnavailable, match="has moved"):
        key.sign(MESSAGE)
    with pq.open_key(path) as moved:
        moved.check()
        signatures += [moved.sign(MESSAGE) for _ in range(4)]
        assert_nothing_reused(moved, signatures)
    assert stayed > 20


@pytest.mark.parametrize("name", [*NAMES, "oo-falcon-512", "glp-1", "batch-lms:height=5"])
def test_a_message_signs_while_it_is_read(name, kept):
    key, signatures = kept(pq.scheme(name).generate()), []
    key.precompute(3)

    class Message(io.BytesIO):
        def read(self, size):
            if not signatures:
                signatures.append(key.sign(MESSAGE))
                key.precompute(1)
                assert key.ready and repr(key)
            return super().read(size)

    signatures.append(key.sign(Message(MESSAGE)))
    assert_nothing_reused(key, signatures)


@pytest.mark.parametrize("name", NAMES)
def test_a_child_that_is_forked_in_the_middle_releases_nothing(name, kept):
    key, parent, children = kept(pq.scheme(name).generate()), os.getpid(), []
    key.precompute(1)

    class Message(io.BytesIO):
        def read(self, size):
            children or children.append(os.fork())
            return super().read(size)

    outcome = 1
    try:
        key.sign(Message(MESSAGE))
    except pq.KeyUnavailable:
        outcome = 7
    finally:
        if os.getpid() != parent:
            os._exit(outcome)
    assert (outcome, os.waitstatus_to_exitcode(os.waitpid(children[0], 0)[1])) == (1, 7)


def test_a_handler_never_waits_for_the_batching_signer_that_it_interrupted():
    key = pq.scheme("batch-ed25519").generate()
    with pq.BatchingSigner(key) as signer, signer._changed:
        with pytest.raises(pq.KeyUnavailable, match="has interrupted"):
            signer.sign(MESSAGE)
        future = signer.submit(MESSAGE)
        signer.close()
    key.public_key().verify(future.result(), MESSAGE)


def test_a_handlers_failure_does_not_hide_that_of_the_call_it_interrupted():
    class Failing(io.BytesIO):
        def read(self, size):
            try:
                raise OSError(self.getvalue().decode())
            finally:
                if self.getvalue() == b"outer":
                    with pytest.raises(OSError, match="inner"):
                        key.sign(Failing(b"inner"))

    key = pq.scheme("ml-dsa-44").generate()
    with pytest.raises(OSError, match="outer"):
        key.sign(Failing(b"outer"))


def during_a_transaction(monkeypatch, action):
    """Once, between reading the counters and writing them."""
    save, pending = ledger.Ledger.save, [action]

    def interrupted(*arguments):
        while pending:
            pending.pop()()
        save(*arguments)

    monkeypatch.setattr(ledger.Ledger, "save", interrupted)


def test_signing_inside_a_transaction_fails_at_once(stored, monkeypatch):
    def handler():
        for key in (stored, pq.open_key(stored.path)):
            assert (key.ready, key.remaining) == (4, 32)
            with pytest.raises(pq.KeyUnavailable, match="has interrupted another"):
                key.sign(MESSAGE)

    during_a_transaction(monkeypatch, handler)
    assert int.from_bytes(stored.sign(MESSAGE)[:4]) == 0
    assert (stored.ready, stored.remaining) == (3, 31)


OTHER_PROCESS = """
import sys, pqoffline as pq
from pqoffline._core import descriptor
from pqoffline.keys import database
database.PATIENCE_SECONDS = 0.05
pq.open_key(sys.argv[1]).sign(b"")
"""


def test_closing_the_file_lets_no_other_process_in(stored, monkeypatch):
    def handler():
        stored.path.read_bytes()
        with pytest.raises(subprocess.CalledProcessError) as refusal:
            command = [sys.executable, "-c", OTHER_PROCESS, stored.path]
            subprocess.run(command, capture_output=True, check=True)
        assert b"another program has held" in refusal.value.stderr

    during_a_transaction(monkeypatch, handler)
    stored.sign(MESSAGE)
    assert stored.remaining == 31


def test_only_sqlite_opens_a_key_file(stored, tmp_path):
    script = f"""
import sys, pqoffline as pq
from pqoffline.cli import main
sys.addaudithook(lambda event, how: event == "open" and print("opened", how[0]))
with pq.open_key({str(stored.path)!r}) as key:
    key.precompute(1), key.sign(b""), key.ready, key.check()
main(["inspect", {str(stored.path)!r}])
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert f"opened {tmp_path}/.key.pqlock" in run.stdout.splitlines()
    assert f"opened {stored.path}" not in run.stdout.splitlines()


def test_a_count_does_not_wait_long_for_another_thread(stored, monkeypatch):
    def handler():
        with ThreadPoolExecutor(1) as pool, pytest.raises(pq.KeyUnavailable, match="thread"):
            pool.submit(lambda: stored.ready).result()

    monkeypatch.setattr(database, "SHORT_PATIENCE_SECONDS", 0.01)
    during_a_transaction(monkeypatch, handler)
    stored.sign(MESSAGE)
    assert stored.ready == 3


def test_repr_needs_no_file_and_a_count_does_not_wait_long(stored, monkeypatch):
    monkeypatch.setattr(database, "SHORT_PATIENCE_SECONDS", 0)
    with closing(sqlite3.connect(stored.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        for key in (stored, pq.batch_key(stored), pq.rate_limited(stored)):
            assert str(stored.path) in repr(key)
            for count in ("ready", "remaining"):
                with pytest.raises(pq.KeyUnavailable, match="another program"):
                    getattr(key, count)


def test_the_counts_answer_while_another_process_checks_the_file(stored):
    with stored.path.with_name(".key.pqlock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert (stored.ready, stored.remaining) == (4, 32)


def test_the_lock_belongs_to_the_owner_of_the_key(stored):
    owner = os.geteuid() or 12345  # only root can give a file away
    os.chown(stored.path, owner, -1)
    lock = stored.path.with_name(".key.pqlock")
    assert stored._file.read(lambda _: lock.stat().st_uid) == owner


@pytest.mark.parametrize("name", stress.FAMILIES)
def test_kills_at_random_moments(name, tmp_path):
    assert stress.kills(name, tmp_path, 25)["signatures"]


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("name", stress.FAMILIES)
def test_signals_at_random_moments(name, stored, tmp_path):
    assert stress.signals(name, tmp_path, 150, stored=stored)["signatures"]
