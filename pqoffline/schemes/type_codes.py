"""What the type codes in a public key of LMS or LM-OTS stand for."""

from functools import cache
from itertools import product

from pqoffline._core import winternitz as core
from pqoffline.schemes.options import Value


@cache
def _rows() -> dict[bytes, core.Row]:
    every = product(core.HASHES, core.WS, (0, *core.HEIGHTS))
    return {row.type_codes: row for row in (core.row(*each, 0, 1) for each in every)}


def options_of(public_key: bytes, *, is_lms: bool) -> dict[str, Value] | None:
    """The format options that a key's type codes stand for, if they are known and agree."""
    row = _rows().get(public_key[: 8 if is_lms else 4])
    if row is None or is_lms != bool(row.height):
        return None
    return {"hash": row.hash, **({"height": row.height} if is_lms else {}), "w": row.w}
