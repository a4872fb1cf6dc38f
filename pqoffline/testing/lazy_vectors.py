"""Reads Lazy Falcon's vectors, which are JSON."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pqoffline.testing.raw import Token
from pqoffline.testing.vector_files import (
    IN_WORDS,
    InvalidVectorFile,
    parse_hex,
    parse_json,
    read_text,
)

# The files that come with the package, by scheme.
LAZY_VECTOR_FILES = {
    name: Path(__file__).with_name("vectors") / f"{name}.json"
    for name in ("lazy-falcon-512", "lazy-falcon-1024")
}


@dataclass(frozen=True)
class LazyCase:
    """A token and the signature that it determines. One that is not valid is over the bound."""

    message: bytes
    token: Token
    signature: bytes
    squared_norm: int
    valid: bool


@dataclass(frozen=True)
class LazyKey:
    private_key: bytes
    public_key: bytes
    cases: list[LazyCase]


@dataclass(frozen=True)
class LazyVectors:
    scheme: str
    squared_bound: int
    keys: list[LazyKey]


def read_lazy_vectors(path: str | os.PathLike[str]) -> LazyVectors:
    """The vectors in a file, such as one of LAZY_VECTOR_FILES. Raises InvalidVectorFile."""
    return parse_lazy_vectors(parse_json(read_text(path)))


def parse_lazy_vectors(top: object) -> LazyVectors:
    where = "the file"
    return LazyVectors(
        _field(top, "scheme", str, where).strip().lower(),
        _field(top, "squared_bound", int, where),
        [_key(key, f"key {index}") for index, key in enumerate(_field(top, "keys", list, where))],
    )


def _key(key: object, where: str) -> LazyKey:
    cases = _field(key, "cases", list, where)
    return LazyKey(
        _hex(key, "private_key", where),
        _hex(key, "public_key", where),
        [_case(case, f"{where}, case {index}") for index, case in enumerate(cases)],
    )


def _case(case: object, where: str) -> LazyCase:
    blinding = [_field(case, name, list, where) for name in ("u0", "u1")]
    if any(type(coefficient) is not int for half in blinding for coefficient in half):
        raise InvalidVectorFile(f"{where}: u0 and u1 must hold only whole numbers")
    return LazyCase(
        _hex(case, "message", where),
        Token(_hex(case, "nonce", where), *blinding),
        _hex(case, "signature", where),
        _field(case, "squared_norm", int, where),
        _field(case, "valid", bool, where),
    )


def _field(owner: object, name: str, kind: type, where: str) -> Any:
    if not isinstance(owner, dict) or name not in owner:
        raise InvalidVectorFile(f"{where} has no {name!r}, which Lazy Falcon vectors need")
    if type(owner[name]) is not kind:
        raise InvalidVectorFile(f"{where}: {name} is not {IN_WORDS[kind]}")
    if owner[name] == []:
        raise InvalidVectorFile(f"{where}: {name} is empty")
    return owner[name]


def _hex(owner: object, name: str, where: str) -> bytes:
    return parse_hex(_field(owner, name, str, where), f"{where}: {name}")
