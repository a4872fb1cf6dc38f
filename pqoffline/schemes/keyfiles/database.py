"""The SQLite database under a key file: durable transactions, for one process at a time."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pqoffline.errors import Error, InvalidKey, InvalidOption, KeyUnavailable

FORMAT = 1
APPLICATION_ID = b"pqok"
PATIENCE_SECONDS = 60.0

_MAGIC = b"SQLite format 3\0"
_ROLLBACK_JOURNAL = b"\1\1"  # the header has 2 and 2 for a write-ahead log
_SETTINGS = (
    # A commit is the removal of the journal. Without EXTRA a power cut can bring the journal back,
    # and with it the token that was spent.
    "synchronous = EXTRA",
    "fullfsync = ON",
    "secure_delete = ON",
    "temp_store = MEMORY",
    "trusted_schema = OFF",
    "cell_size_check = ON",
)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CONSTRAINT)

# SQLite's locks belong to the process: closing any descriptor of the file drops them, and a fork
# corrupts their bookkeeping. So reading the header and forking both wait for a transaction's end.
_turn = threading.RLock()
os.register_at_fork(
    before=_turn.acquire, after_in_parent=_turn.release, after_in_child=_turn.release
)


def damaged(path: Path, fault: str) -> InvalidKey:
    return InvalidKey(
        f"{path} is damaged ({fault}): generate a new key, since an older copy would reuse state"
    )


def is_database(path: Path) -> bool:
    with _turn, path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


@contextmanager
def transaction(path: Path, *, write: bool) -> Iterator[sqlite3.Connection]:
    """The file, alone if `write`. Changes are on disk at the block's end, or else undone."""
    with _explaining(path), _taking_turn(path, write) as connection:
        yield connection
        connection.execute("COMMIT")


@contextmanager
def new_file(path: Path, has_the_key: Callable[[], bool]) -> Iterator[None]:
    """An empty file that only its owner can read.

    It is removed again if the block fails, unless the key has moved in: Ctrl-C can come after that.
    """
    if path.name.lower().endswith(("-journal", "-wal")):
        raise InvalidOption(
            f"SQLite would take {path} for another key's journal, and remove it: use a name that "
            "does not end in -journal or -wal"
        )
    journal = path.with_name(f"{path.name}-journal")
    if journal.exists() and not path.exists():
        raise InvalidKey(f"{journal} belongs to an earlier key file: move it, or use another name")
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
    try:
        yield
    except BaseException:
        if not has_the_key():
            path.unlink()
            journal.unlink(missing_ok=True)
        raise


@contextmanager
def first_transaction(path: Path) -> Iterator[sqlite3.Connection]:
    """The transaction that makes a key file of an empty one."""
    with _explaining(path), _turn, closing(_connect(path)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        stamp(connection, "main")
        yield connection
        connection.execute("COMMIT")


@contextmanager
def joint_transaction(path: Path, empty: Path) -> Iterator[sqlite3.Connection]:
    """One atomic transaction over a key file and an empty file, whose schema is named `new`."""
    with _explaining(path), _taking_turn(path, True, empty) as connection:
        stamp(connection, "new")
        yield connection
        connection.execute("COMMIT")


def stamp(connection: sqlite3.Connection, schema: str) -> None:
    connection.execute(f"PRAGMA {schema}.application_id = {int.from_bytes(APPLICATION_ID)}")
    connection.execute(f"PRAGMA {schema}.user_version = {FORMAT}")


def _uri(path: Path) -> str:
    return f"{path.absolute().as_uri()}?mode=rw"


def _connect(path: Path, attached: Path | None = None) -> sqlite3.Connection:
    # SQLite's own waiting is deaf to Ctrl-C, so it is kept short and repeated.
    connection = sqlite3.connect(_uri(path), uri=True, isolation_level=None, timeout=0.02)
    try:
        connection.text_factory = bytes
        for setting in _SETTINGS:
            connection.execute(f"PRAGMA {setting}")
        if attached is not None:
            connection.execute("ATTACH ? AS new", [_uri(attached)])
            connection.execute(f"PRAGMA new.{_SETTINGS[0]}")
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def _taking_turn(
    path: Path, write: bool, attached: Path | None = None
) -> Iterator[sqlite3.Connection]:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        with _turn:
            _check_header(path)
            if connection := _try_to_begin(path, write, attached):
                with closing(connection):
                    yield connection
                return
        if time.monotonic() > deadline:
            raise KeyUnavailable(
                f"another program has held {path} for {PATIENCE_SECONDS:.0f} seconds: end it, or "
                "try again later"
            )
        time.sleep(0.001)


def _try_to_begin(path: Path, write: bool, attached: Path | None) -> sqlite3.Connection | None:
    connection = None
    try:
        connection = _connect(path, attached)
        connection.execute("BEGIN EXCLUSIVE" if write else "BEGIN")
        # Reading takes the lock, and undoes what a crashed process left half done.
        (pages,) = connection.execute("PRAGMA page_count").fetchone()
        (page_bytes,) = connection.execute("PRAGMA page_size").fetchone()
        if path.stat().st_size < pages * page_bytes:
            raise damaged(path, "it is cut short")
        return connection
    except BaseException as error:
        if connection is not None:
            connection.close()
        if _code(error) == sqlite3.SQLITE_BUSY:
            return None
        raise


def _check_header(path: Path) -> None:
    """Refuse a file before SQLite sees it, because SQLite may write to any database it opens."""
    # Without O_NONBLOCK, opening a named pipe would wait for ever.
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
        header, names = file.read(100) or b"", os.fstat(file.fileno()).st_nlink
    if len(header) < 100 and header.startswith(_MAGIC):
        raise damaged(path, "it is cut short")
    if not header.startswith(_MAGIC) or header[68:72] != APPLICATION_ID:
        raise InvalidKey(f"{path} is not a key file: name the KEY that `pqoffline keygen` wrote")
    version = int.from_bytes(header[60:64])
    if version > FORMAT:
        raise InvalidKey(
            f"{path} has key file format {version}, and this pqoffline reads {FORMAT}: upgrade it"
        )
    if version < 1:
        raise damaged(path, "it has no format version")
    if header[18:20] != _ROLLBACK_JOURNAL:
        raise InvalidKey(
            f"{path} has been switched to a write-ahead log, which would keep spent tokens: "
            "run `PRAGMA journal_mode = DELETE` on it"
        )
    if names > 1:
        raise InvalidKey(
            f"{path} has {names} hard links, and recovery from a crash needs one name: "
            "remove the others, or make them symbolic links"
        )


def _code(error: BaseException) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:  # SQLite's complaint quotes a damaged schema
        raise damaged(path, "its schema is unreadable") from error
    except sqlite3.Error as error:
        if _code(error) in (*_DAMAGE, sqlite3.SQLITE_ERROR):
            raise damaged(path, " ".join(str(error).split())[:80]) from error
        raise Error(
            f"cannot update {path} ({error}): it and its folder must be "
            "writable, on a disk with free space"
        ) from error
