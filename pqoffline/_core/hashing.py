"""Messages, as the core takes them."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from pqoffline._core._native import ffi, lib
from pqoffline._core.memory import CData

# A message that need not fit in memory. Each call reads it from its start.
Chunks: TypeAlias = Callable[[], Iterable[bytes]]


def add_message(update: Callable[..., None], state: CData, message: bytes | Chunks) -> None:
    for chunk in (message,) if isinstance(message, bytes) else message():
        update(state, chunk, len(chunk))


def absorb(nonce: bytes, message: bytes | Chunks) -> CData:
    """A SHAKE256 state that has absorbed the nonce and then the message."""
    state = ffi.new("pqo_shake256 *")
    lib.pqo_shake256_init(state)
    lib.pqo_shake256_absorb(state, nonce, len(nonce))
    add_message(lib.pqo_shake256_absorb, state, message)
    return state
