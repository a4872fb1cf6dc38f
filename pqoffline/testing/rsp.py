"""Reads NIST's known-answer files for signatures."""

import os
import re
from dataclasses import dataclass, fields
from typing import Any

from pqoffline.testing.vector_files import InvalidVectorFile, parse_hex, read_text


@dataclass(frozen=True)
class RspRecord:
    """One record, with the file's own field names. `sm` is the signed message."""

    count: int
    seed: bytes
    mlen: int
    msg: bytes
    pk: bytes
    sk: bytes
    smlen: int
    sm: bytes


_TYPES = {field.name: field.type for field in fields(RspRecord)}


def read_rsp(path: str | os.PathLike[str]) -> list[RspRecord]:
    """The records of a .rsp file. Raises InvalidVectorFile."""
    return parse_rsp(read_text(path))


def parse_rsp(text: str) -> list[RspRecord]:
    records: dict[int, dict[str, Any]] = {}
    current: dict[str, Any] | None = None
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if not line or line.startswith(("#", "[")):
            continue
        name, value = _parse_line(line, f"line {number}")
        if name == "count":
            if value in records:
                raise InvalidVectorFile(f"line {number}: a second record has count = {value}")
            current = records[value] = {}
        if current is None or name in current:
            raise InvalidVectorFile(f"line {number}: {name} has no count line of its own before it")
        current[name] = value
    if not records:
        raise InvalidVectorFile("the file has no records")
    for count, record in records.items():
        if missing := [name for name in _TYPES if name not in record]:
            raise InvalidVectorFile(f"record {count} has no {missing[0]}: is the file cut short?")
    return [RspRecord(**record) for record in records.values()]


def _parse_line(line: str, where: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in line.partition("="))
    name = name.lower()
    if not equals:
        raise InvalidVectorFile(
            f"{where} is not 'name = value', but {line[:30]!r}: a title or comment starts with #"
        )
    if name not in _TYPES:
        raise InvalidVectorFile(f"{where}: {name[:30]!r} is none of the fields {', '.join(_TYPES)}")
    if not value and name != "msg":
        raise InvalidVectorFile(f"{where}: {name} is empty, as in a .req file: give the .rsp file")
    if _TYPES[name] is bytes:
        return name, parse_hex(value, f"{where}: {name}")
    if not re.fullmatch(r"[0-9]{1,18}", value):
        raise InvalidVectorFile(f"{where}: {name} is {value[:30]!r}, not a whole number")
    return name, int(value)
