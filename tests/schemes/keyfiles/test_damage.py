"""Files that are damaged, foreign or too new are refused in one line, and left as they are."""

import itertools
import json
import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

import pqoffline as pq
from tests.schemes.keyfiles.stress import MESSAGE, assert_nothing_reused


@pytest.fixture(scope="module", params=["lazy-falcon-512", "oo-falcon-512"])
def original(request, tmp_path_factory):
    key, path = pq.scheme(request.param).generate(), tmp_path_factory.mktemp("original") / "key"
    key.precompute(4)
    key.sign(MESSAGE)
    key.save(path)
    return path


@pytest.fixture
def path(original, tmp_path):
    return shutil.copy(original, tmp_path / "key")


def edit(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def assert_refused(path, cause, error=pq.InvalidKey):
    before = {each: each.read_bytes() for each in path.parent.iterdir()}
    with pytest.raises(error, match=cause) as refusal:
        pq.open_key(path).sign(MESSAGE)
    assert "\n" not in str(refusal.value)
    assert str(path) in str(refusal.value)
    assert {each: each.read_bytes() for each in path.parent.iterdir()} == before


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("UPDATE tokens SET token = zeroblob(length(token))", "`tokens` fails its MAC"),
        ("UPDATE tokens SET token = 'text'", "`tokens` fails its MAC"),
        ("UPDATE tokens SET mac = NULL", "`tokens` fails its MAC"),
        ("DELETE FROM tokens WHERE serial = 0", "`tokens` is missing"),
        (
            "DELETE FROM tokens WHERE serial = 0; UPDATE tokens SET serial = 0 WHERE serial = 1",
            "`tokens` fails its MAC",
        ),
        ("UPDATE counters SET used = 0", "`counters` fails its MAC"),
        ("UPDATE counters SET first = 1", "`counters` fails its MAC"),
        ("UPDATE counters SET used = 0.5", "`counters` fails its MAC"),
        ("DELETE FROM counters", "`counters` is missing"),
        ("UPDATE secrets SET secret = zeroblob(length(secret))", "`secrets` fails its MAC"),
        ("UPDATE key SET scheme = CAST('lazy-falcon-512:budget=9' AS BLOB)", "`key` fails its MAC"),
        ("UPDATE key SET mac_key = zeroblob(32), mac = zeroblob(32)", "`key` fails its MAC"),
        ("UPDATE key SET mac_key = 5", "unreadable"),
        ("DROP TABLE tokens", "no such table"),
        ("PRAGMA user_version = 2", "format 2, and this pqoffline reads 1: upgrade"),
        ("PRAGMA user_version = 0", "no format version"),
        ("PRAGMA application_id = 7", "not a key file"),
        ("PRAGMA journal_mode = WAL", "write-ahead log"),
    ],
)
def test_an_edited_file(path, script, cause):
    edit(path, script)
    assert_refused(path, cause)


def test_every_kind_of_truncation(path):
    whole = path.read_bytes()
    for size in [0, 5, 16, 99, 100, 101, *range(4096, len(whole), 4096), len(whole) - 1]:
        path.write_bytes(whole[:size])
        assert_refused(path, "not a key file" if size < 16 else "damaged")


@pytest.mark.usefixtures("unsynced")
def test_random_damage_is_refused_or_harmless(path, original):
    whole, choices, refusals = original.read_bytes(), random.Random(0), 0
    with pq.open_key(path) as key:
        public, remaining = key.public_key(), key.remaining
        expected = key.sign(MESSAGE)
    used = [i for i, byte in enumerate(whole) if byte or i % 4096 < 24]
    for position in [*range(16, 130), *choices.sample(used, 400)]:
        altered = bytearray(whole)
        altered[position] ^= choices.choice([1, 0x80, 0xFF])
        path.write_bytes(altered)
        try:
            with pq.open_key(path) as key:
                key.check()
                assert (key.public_key(), key.remaining) == (public, remaining)
                signature = key.sign(MESSAGE)
        except pq.InvalidKey as error:
            refusals += 1
            assert "\n" not in str(error)
            assert path.read_bytes() == altered
        else:
            assert signature == expected
    assert refusals > 300


def test_damaged_offline_work_can_be_replaced(path):
    edit(path, "UPDATE tokens SET token = zeroblob(9) WHERE serial = 2")
    with pq.open_key(path) as key:
        with pytest.raises(pq.InvalidKey, match="--afresh"):
            key.check()
        remaining = key.remaining
        key.discard_ready()
        key.precompute(2)
        key.check()
        assert (key.ready, key.remaining) == (2, remaining)
        assert_nothing_reused(key, [key.sign(MESSAGE) for _ in range(3)])


def test_foreign_files(tmp_path):
    path = tmp_path / "other"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE key (a)")
        assert_refused(path, "not a key file")
    for content in (b"", b"-----BEGIN PRIVATE KEY-----\n", random.Random(0).randbytes(5000)):
        path.write_bytes(content)
        assert_refused(path, "not a key file")
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(pq.InvalidKey, match="not a key file"):
        pq.open_key(tmp_path / "pipe")
    with pytest.raises(FileNotFoundError):
        pq.open_key(tmp_path / "missing")
    assert not (tmp_path / "missing").exists()


@pytest.mark.parametrize("connection", [0, 1])
def test_a_file_that_is_removed_as_it_is_opened(path, connection, monkeypatch):
    connect, count = sqlite3.connect, itertools.count()

    def too_late(*arguments, **options):
        if next(count) == connection:
            path.unlink()
        return connect(*arguments, **options)

    monkeypatch.setattr(sqlite3, "connect", too_late)
    with pytest.raises(FileNotFoundError):
        pq.open_key(path)


def test_a_second_name_is_refused_and_a_symbolic_link_is_not(path):
    path.with_name("soft").symlink_to(path)
    assert pq.open_key(path.with_name("soft")).ready == 3
    path.with_name("hard").hardlink_to(path)
    assert_refused(path, "hard links")


def test_an_earlier_files_journal_is_not_inherited(tmp_path):
    (tmp_path / "key-journal").write_bytes(b"old")
    with pytest.raises(pq.InvalidKey, match="earlier key file"):
        pq.scheme("ed25519").generate().save(tmp_path / "key")


@pytest.fixture
def public_file(tmp_path):
    public = pq.scheme("lazy-falcon-512:budget=9,arithmetic=native").generate().public_key()
    public.save(tmp_path / "key.pub")
    return public, tmp_path / "key.pub"


def test_a_public_key_file_has_only_format_options(public_file):
    public, path = public_file
    assert json.loads(path.read_text())["scheme"] == "lazy-falcon-512"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert pq.open_public_key(path) == public
    with pytest.raises(FileExistsError):
        public.save(path)
    assert pq.open_public_key(path) == public


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "upgrade"),
        ({"format": "1"}, "damaged"),
        ({"scheme": None}, "damaged"),
        ({"scheme": "falcon-1024"}, "has 1793 bytes"),
        ({"public_key": "é"}, "not base64"),
        ({"public_key": 5}, "not base64"),
        ({"kind": "other"}, "not a public key file"),
    ],
)
def test_an_edited_public_key_file(public_file, change, cause):
    _, path = public_file
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(pq.InvalidKey, match=cause):
        pq.open_public_key(path)


def test_other_files_are_not_public_key_files(public_file):
    _, path = public_file
    cut = path.read_bytes()[:-9]
    for content, cause in ((cut, "damaged"), (b"[" * 10**6, "not a"), (bytes(17 << 20), "16 MiB")):
        path.write_bytes(content)
        with pytest.raises(pq.InvalidKey, match=cause):
            pq.open_public_key(path)
