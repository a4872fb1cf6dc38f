"""What the readers and the checkers of vector files share."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pqoffline.errors import CheckFailed, InvalidInput

MAX_CHARACTERS = 64_000_000
IN_WORDS = {int: "a whole number", bool: "true or false", str: "a string", list: "a list"}


class InvalidVectorFile(InvalidInput):
    """A file cannot be read as vectors."""


class Mismatch(CheckFailed):
    """A vector differs from what this implementation computes."""

    def __init__(self, record: str, field: str, detail: str) -> None:
        super().__init__(record, field, detail)
        self.record, self.field, self.detail = record, field, detail

    def __str__(self) -> str:
        return f"{self.record}: {self.field} differs: {self.detail}"


@dataclass(frozen=True)
class Agreement:
    """What a check covered, when nothing differed."""

    scheme: str
    summary: str
    caveat: str = ""


def read_text(path: str | os.PathLike[str]) -> str:
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise InvalidVectorFile("the file is not UTF-8 text: save it as UTF-8") from None
    if len(text) > MAX_CHARACTERS:
        raise InvalidVectorFile(f"the file is over {MAX_CHARACTERS // 10**6} MB: split it")
    return text


def parse_json(text: str) -> object:
    """The JSON value, with the names of its objects in lower case."""
    try:
        return json.loads(text, object_pairs_hook=_lower_names)
    except (ValueError, RecursionError) as error:
        raise InvalidVectorFile(f"the file is not valid JSON: {error}") from None


def _lower_names(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = {name.lower(): value for name, value in pairs}
    if len(members) < len(pairs):
        raise ValueError("an object has the same name twice")
    return members


def parse_hex(value: object, where: str) -> bytes:
    try:
        if isinstance(value, str):
            return bytes.fromhex(value)
    except ValueError:
        pass
    raise InvalidVectorFile(f"{where} is not hexadecimal, with two digits a byte")


def expect_bytes(record: str, field: str, found: bytes, computed: bytes) -> None:
    """Raise Mismatch, saying where, unless the file's bytes are the computed ones."""
    for offset, (theirs, ours) in enumerate(zip(found, computed, strict=False)):
        if theirs != ours:
            detail = f"byte {offset} is {theirs:#04x} in the file, and {ours:#04x} here"
            raise Mismatch(record, field, detail)
    if len(found) != len(computed):
        detail = f"it has {len(found)} bytes in the file, and {len(computed)} here"
        raise Mismatch(record, field, detail)


def expect_verdict(record: str, field: str, valid: bool, accepted: bool) -> None:
    if valid != accepted:
        ours = "accepted" if accepted else "refused"
        detail = f"it is {str(valid).lower()} in the file, and the signature is {ours} here"
        raise Mismatch(record, field, detail)


def expect_number(record: str, field: str, found: int, computed: int) -> None:
    if found != computed:
        raise Mismatch(record, field, f"it is {found} in the file, and {computed} here")
