"""A key in a file behaves as one in memory does, and never repeats what it has spent."""

import copy
import io
import os
import resource
import shutil
import signal
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pqoffline as pq
from pqoffline._core import lazy_falcon
from pqoffline.keys import database, forks, key_file
from tests.forking import in_child
from tests.schemes.keyfiles.stress import MESSAGE, assert_nothing_reused

SAMPLES = Path(__file__).with_name("format-1")
STATEFUL = ["lazy-falcon-512:budget=300", "oo-falcon-512"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a key? #1"


def saved(name, path, ready=0):
    key = pq.scheme(name).generate()
    key.precompute(ready)
    key.save(path)
    return pq.open_key(path)


def column(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return [value for (value,) in connection.execute(query)]


@pytest.mark.parametrize("name", [*pq.scheme_names(), "glp-2:compressed=false"])
def test_saving_moves_a_key_with_its_tokens(name, path):
    key = pq.scheme(name).generate()
    key.precompute(3)
    public, ready, remaining = key.public_key(), key.ready, key.remaining
    key.save(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert key.ready == 0
    for use in (lambda: key.sign(b""), lambda: key.precompute(1), lambda: key.save(f"{path}2")):
        with pytest.raises(pq.KeyUnavailable, match="has moved into"):
            use()
    with pq.open_key(path) as stored:
        assert (stored.scheme, stored.public_key()) == (key.scheme, public)
        assert (stored.ready, stored.remaining) == (ready, remaining)
        public.verify(stored.sign(io.BytesIO(MESSAGE)), MESSAGE)
        assert stored.ready < ready or not ready
        with pytest.raises(TypeError):
            copy.copy(stored)
    with pytest.raises(pq.KeyUnavailable, match="closed"):
        stored.sign(MESSAGE)
    assert [each.name for each in path.parent.iterdir()] == [path.name]
    public.save(f"{path}.pub")
    assert pq.open_public_key(f"{path}.pub").scheme == key.scheme


@pytest.mark.parametrize("name", ["lazy-falcon-512:budget=9", "oo-falcon-512:budget=3"])
@given(
    before=st.lists(st.integers(0, 5), max_size=4), after=st.lists(st.integers(0, 5), max_size=8)
)
@settings(max_examples=15)
def test_a_file_counts_as_memory_does(name, before, after, tmp_path_factory):
    """A step of 0 signs, and any other precomputes."""

    def play(key, steps):
        for step in steps:
            if key.remaining != 0:
                key.precompute(step) if step else signatures.append(key.sign(MESSAGE))
            yield key.ready, key.remaining

    path, signatures = tmp_path_factory.mktemp("keys") / "key", []
    expected = list(play(pq.scheme(name).generate(), before + after))
    signatures.clear()
    key = pq.scheme(name).generate()
    seen = list(play(key, before))
    key.save(path)
    with pq.open_key(path) as stored:
        assert seen + list(play(stored, after)) == expected
        stored.check()
        if signatures:
            assert_nothing_reused(stored, signatures)


def test_the_stored_tokens_are_the_ones_that_sign(path):
    with saved("lazy-falcon-512", path, 2) as key:
        key.precompute(2)
        nonces = [token[:40] for token in column(path, "SELECT token FROM tokens")]
        assert [key.sign(MESSAGE)[1:41] for _ in range(4)] == nonces


def test_a_spent_key_opens_without_its_secret(path):
    with saved("lazy-falcon-512:budget=2", path, 1) as key, pq.open_key(path) as other:
        (secret,) = column(path, "SELECT secret FROM secrets")
        signatures = [key.sign(MESSAGE), other.sign(MESSAGE)]
        for each in (key, other, pq.open_key(path)):
            assert (each.remaining, each.ready) == (0, 0)
            assert_nothing_reused(each, signatures)
            with pytest.raises(pq.KeyExhausted):
                each.sign(MESSAGE)
            with pytest.raises(pq.KeyExhausted):
                each.precompute(1)
    assert secret[100:132] not in path.read_bytes()


@pytest.mark.parametrize("name", STATEFUL)
def test_what_is_spent_leaves_no_trace(name, path):
    queries = "SELECT token FROM tokens", "SELECT secret FROM secrets"
    with saved(name, path, 30) as key:
        known = set()
        for step in range(80):
            known |= {blob for query in queries for blob in column(path, query)}
            key.sign(MESSAGE)
            key.precompute(7 * (step % 9 == 0))
        spent = known - {blob for query in queries for blob in column(path, query)}
    content = path.read_bytes()
    assert len(spent) >= 80
    assert not any(blob[i : i + 24] in content for blob in spent for i in (0, 400, len(blob) - 24))


def test_a_token_is_gone_from_the_disk_before_the_message_is_read(path):
    class Message(io.BytesIO):
        def read(self, size):
            assert column(path, "SELECT used FROM counters") == [1]
            assert len(column(path, "SELECT token FROM tokens")) == 1
            raise OSError("unreadable")

    with saved("lazy-falcon-512", path, 2) as key:
        with pytest.raises(OSError, match="unreadable"):
            key.sign(Message())
        assert (key.ready, key.remaining) == (1, 3)


@pytest.mark.parametrize("name", ["lazy-falcon-512", "oo-falcon-512"])
def test_a_retry_takes_a_token_and_no_budget(name, path, monkeypatch):
    sign, misses = lazy_falcon.Signer.sign, iter([True, True, True])
    monkeypatch.setattr(
        lazy_falcon.Signer, "sign", lambda *a: None if next(misses, 0) else sign(*a)
    )
    with saved(name, path, 2) as key:
        key.public_key().verify(key.sign(MESSAGE), MESSAGE)
        assert key.ready == 0
        assert column(path, "SELECT used FROM counters")[-1] == 1


@pytest.mark.parametrize("name", STATEFUL)
def test_threads_take_turns(name, path):
    def sign(number):
        key = keys[number % 2]
        key.precompute(number % 3)
        return key.sign(MESSAGE)

    keys = [saved(name, path, 5), pq.open_key(path)]
    with ThreadPoolExecutor(4) as pool:
        assert_nothing_reused(keys[0], list(pool.map(sign, range(60))))
    keys[0].check()


@pytest.mark.parametrize("name", STATEFUL)
def test_saving_while_threads_sign(name, path):
    key = pq.scheme(name).generate()
    key.precompute(200)

    def use(number):
        try:
            return key.save(path) if number == 50 else key.sign(MESSAGE)
        except pq.KeyUnavailable:
            return None

    with ThreadPoolExecutor(4) as pool:
        signatures = [each for each in pool.map(use, range(150)) if each]
    with pq.open_key(path) as stored:
        assert len(signatures) + stored.ready == 200
        assert_nothing_reused(stored, signatures + [stored.sign(MESSAGE) for _ in range(9)])


def test_a_crash_in_the_middle_of_a_commit_is_undone(path):
    def crash(connection):
        connection.execute("PRAGMA cache_size = 2")  # so that pages reach the file early
        connection.execute("DELETE FROM tokens WHERE serial > 0")
        os.kill(os.getpid(), signal.SIGKILL)

    with saved("lazy-falcon-512:budget=300", path, 300) as key:
        before = path.read_bytes()
        if not (pid := os.fork()):
            database.write(path, crash, forks.process)
        os.waitpid(pid, 0)
        assert path.read_bytes() != before
        key.check()
        assert key.ready == 300


@contextmanager
def disk_with_room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("name", STATEFUL)
def test_a_full_disk_releases_nothing_and_loses_nothing(name, path):
    key, signatures, refusals = saved(name, path, 30), [], 0
    for room in range(0, path.stat().st_size + 40_000, 9_000):
        for use, change in ((lambda: signatures.append(key.sign(MESSAGE)), -1), (None, 8)):
            ready = key.ready
            try:
                with disk_with_room_for(room):
                    use() if use else key.precompute(8)
            except pq.Error as error:
                assert "free space" in str(error)
                assert key.ready in (ready, ready + 1, ready + 2, ready + 3)  # one key topped up
                refusals += 1
            else:
                assert key.ready == ready + change
            key.check()
    assert refusals
    assert_nothing_reused(key, signatures + [key.sign(MESSAGE) for _ in range(key.ready)])


@pytest.mark.parametrize("name", ["falcon-512", *STATEFUL])
def test_a_failed_save_leaves_the_key_as_it_was(name, path):
    key = pq.scheme(name).generate()
    key.precompute(3)
    ready = key.ready
    with pytest.raises(pq.Error, match="free space"), disk_with_room_for(5000):
        key.save(path)
    assert list(path.parent.iterdir()) == []
    path.write_bytes(b"mine")
    with pytest.raises(FileExistsError):
        key.save(path)
    assert (path.read_bytes(), key.ready) == (b"mine", ready)
    key.public_key().verify(key.sign(MESSAGE), MESSAGE)


def test_a_stored_key_moves_to_another_file(path, tmp_path):
    key, other = saved("oo-falcon-512", path, 6), pq.open_key(path)
    key.save(tmp_path / "new")
    assert [each.name for each in tmp_path.iterdir()] == ["new"]
    for each in (key, other):
        with pytest.raises(pq.KeyUnavailable, match="moved"):
            each.sign(MESSAGE)
    with pq.open_key(tmp_path / "new") as moved:
        moved.check()
        assert (moved.ready, moved.public_key()) == (6, key.public_key())


def interrupt_after(monkeypatch, name):
    """Ctrl-C just as a transaction has committed."""
    original = getattr(database, name)

    def interrupted(*arguments):
        original(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(database, name, interrupted)


@pytest.mark.parametrize("stored", [False, True])
def test_ctrl_c_at_the_end_of_a_move_keeps_the_only_copy(stored, path, tmp_path, monkeypatch):
    if stored:
        key = saved("oo-falcon-512", path)
        interrupt_after(monkeypatch, "move")
    else:
        key = pq.scheme("oo-falcon-512").generate()
        interrupt_after(monkeypatch, "fill")
    key.precompute(3)
    with pytest.raises(KeyboardInterrupt):
        key.save(tmp_path / "new")
    with pytest.raises(pq.KeyUnavailable):
        key.sign(MESSAGE)
    with pq.open_key(tmp_path / "new") as moved:
        assert (moved.ready, moved.public_key()) == (3, key.public_key())


def test_a_failed_move_leaves_the_key_in_its_file(path, tmp_path):
    key = saved("oo-falcon-512", path, 3)
    with pytest.raises(pq.Error, match="free space"), disk_with_room_for(5000):
        key.save(tmp_path / "new")
    assert not list(tmp_path.glob("new*"))
    key.check()
    assert key.ready == 3


@pytest.mark.parametrize("ending", ["-journal", "-wal"])
def test_a_key_cannot_take_a_name_that_sqlite_would_remove(ending, path):
    first, key = saved("lazy-falcon-512", path), pq.scheme("ed25519").generate()
    with pytest.raises(pq.InvalidOption, match=ending):
        key.save(f"{path}{ending}")
    for each in (first, key):
        each.public_key().verify(each.sign(MESSAGE), MESSAGE)


def test_a_replaced_file_is_noticed(path):
    key = saved("lazy-falcon-512", path)
    path.unlink()
    saved("lazy-falcon-512", path)
    with pytest.raises(pq.KeyUnavailable, match="another key"):
        key.sign(MESSAGE)


def test_a_forked_child_opens_the_file_again(path):
    key = saved("lazy-falcon-512", path, 2)
    outcomes = in_child(lambda: key.sign(MESSAGE), lambda: bool(pq.open_key(path).sign(MESSAGE)))
    assert outcomes == ["KeyUnavailable", "True"]
    assert (key.ready, key.remaining) == (1, 3)


def test_waiting_for_another_program_ends(path, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 0.1)
    key = saved("lazy-falcon-512", path)
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(pq.KeyUnavailable, match="another program"):
            key.sign(MESSAGE)
    assert key.remaining == 4


def test_only_run_time_options_are_chosen_on_opening(path):
    saved("lazy-falcon-512:sigma=230,arithmetic=native", path)
    assert str(pq.open_key(path).scheme) == "lazy-falcon-512:sigma=230"
    assert pq.open_key(path, arithmetic="emulated").scheme.options["arithmetic"] == "emulated"
    with pytest.raises(pq.InvalidOption, match="budget is fixed"):
        pq.open_key(path, budget=100)


@pytest.mark.parametrize("name", ["lazy-falcon-512:budget=9999", "oo-winternitz"])
def test_no_operation_takes_more_steps_in_a_large_file(name, tmp_path, monkeypatch):
    """Counts the instructions of SQLite's virtual machine."""
    keys = [saved(name, tmp_path / str(n), n) for n in (10, 1000)]
    connect, steps = database._connect, []

    def counting(*arguments):
        connection = connect(*arguments)
        connection.set_progress_handler(lambda: steps[-1].append(None), 1)
        return connection

    monkeypatch.setattr(database, "_connect", counting)
    for operation in (
        lambda key: pq.open_key(key.path).sign(MESSAGE),
        lambda key: key.precompute(1),
        lambda key: key.ready,
    ):
        for key in keys:
            steps.append([])
            operation(key)
        assert 0 < len(steps[-1]) <= len(steps[-2])


@pytest.mark.parametrize("source", ["new", "format-1"])
@pytest.mark.parametrize("how", ["signing", "discarding"])
def test_a_file_gives_its_free_space_back(source, how, path):
    if source == "new":
        key = saved("oo-winternitz", path)
    else:
        key = pq.open_key(shutil.copy(SAMPLES / "oo-winternitz.key", path))
    small = path.stat().st_size
    key.precompute(60)
    assert path.stat().st_size > small + 100_000
    if how == "signing":
        assert_nothing_reused(key, [key.sign(MESSAGE) for _ in range(key.ready)])
    else:
        key.discard_ready()
    assert path.stat().st_size <= small + 16_384
    key.check()


def test_ready_is_exact_when_a_key_in_the_middle_lacks_tokens(path):
    """As two processes leave a file when they precompute at once."""
    key = saved("oo-falcon-512", path, 5)
    key._key()._add_keys([2, 4], 1)
    key.sign(MESSAGE)
    assert key.ready == len(column(path, "SELECT 1 FROM tokens")) == 10
    key.precompute(5)
    assert key.ready == 15
    assert column(path, "SELECT next - first FROM counters WHERE holder") == [3, 4, 4, 4]


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("name", ["ml-dsa-44", "glp-1", "oo-falcon-512", "batch-oo-winternitz"])
def test_an_impossible_count_is_refused_before_any_work(name, stored, path):
    key = saved(name, path) if stored else pq.scheme(name).generate()
    with pytest.raises(pq.InvalidOption, match=f"needs .* TB of {'disk' if stored else 'memory'}"):
        key.precompute(10**12)
    assert key.ready == 0


@pytest.mark.parametrize("name", ["ml-dsa-44", "oo-falcon-512", "oo-winternitz", "lms"])
def test_the_disk_that_is_asked_for_is_about_what_is_used(name, path, monkeypatch):
    key, asked = saved(name, path), []
    monkeypatch.setattr(key_file, "require_disk", lambda _, size, what: asked.append(size))
    before = path.stat().st_size
    key.precompute(200)
    assert 0.9 < asked[0] / (path.stat().st_size - before) < 1.5


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.key")), ids=lambda path: path.stem)
def test_files_of_format_1_open_whole(sample, path):
    """Each was saved after one signature, with two more ready where the scheme allows."""
    public = pq.open_public_key(f"{sample}.pub")
    assert public.scheme.name == sample.stem
    with pq.open_key(shutil.copy(sample, path)) as key:
        key.check()
        assert key.public_key() == public
        assert key.ready == min(2, key.scheme.budget or 2) * key.scheme.has_offline_phase
        assert key.remaining == (key.scheme.budget and max(1, key.scheme.budget - 1))
        assert_nothing_reused(key, [key.sign(MESSAGE) for _ in range(min(3, key.remaining or 3))])
