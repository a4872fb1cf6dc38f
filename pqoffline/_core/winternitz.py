"""What LM-OTS, LMS and HSS need beside their descriptors: any options, and trees built in steps."""

from collections.abc import Callable
from functools import cache
from typing import Any, Self

from pqoffline._core import descriptor
from pqoffline._core._native import ffi, lib
from pqoffline._core.descriptor import Token
from pqoffline._core.faults import FAULTS
from pqoffline._core.hashing import Chunks
from pqoffline._core.memory import CData, allocate, check_length
from pqoffline.errors import InvalidKey, InvalidOption

ID_BYTES: int = lib.PQO_LMS_ID_BYTES
MAX_LEVELS: int = lib.PQO_HSS_MAX_LEVELS
MAX_HSS_SIGNATURE_BYTES: int = lib.PQO_HSS_MAX_SIGNATURE_BYTES
HASHES = ("sha256", "sha256-192", "shake256", "shake256-192")  # in the order of PQO_HASH_*
WS = (1, 2, 4, 8)
HEIGHTS = (5, 10, 15, 20, 25)

_FAULTS = FAULTS | {
    lib.PQO_BAD_HEADER: "its type codes are not those of the public key",
    lib.PQO_BAD_ENCODING: "its leaf is outside the tree",
}
_HSS_FAULTS = _FAULTS | {
    lib.PQO_BAD_HEADER: "its number of levels or its type codes are not those of the public keys"
}
_LEAVES_A_CALL = 32  # Python sees Ctrl-C only between calls
_BYTES = ffi.typeof("uint8_t[]")
_LEAF = ffi.typeof("pqo_lmots_leaf *")
_SIGNER = ffi.typeof("lms_signer *")


class Row(descriptor.Descriptor):
    """The descriptor of any options. LMS has 0 levels, and LM-OTS also a height of 0."""

    def __init__(self, hash: str, w: int, height: int, levels: int, spacing: int) -> None:
        self.hash, self.w, self.height, self.levels, self.spacing = hash, w, height, levels, spacing
        pointer, self._set = ffi.new("pqo_scheme *"), ffi.new("hss_set *")
        options = HASHES.index(hash), w, height, levels, spacing
        lib.pqo_ffi_describe_winternitz(pointer, self._set, *options)
        super().__init__(pointer)
        self.writes_signer = bool(levels)  # so threads and signal handlers share any other
        self.n: int = self._set.tree.n
        self.ots_type: int = self._set.tree.ots_type
        self.lms_type: int = self._set.tree.lms_type
        self.signed_keys_bytes: int = self._set.signed_keys_bytes
        self.type_codes = b"".join(t.to_bytes(4) for t in (self.lms_type, self.ots_type) if t)
        # What key generation works out: the tree, or a one-time public key.
        self.generated_bytes = self.signer_bytes - ffi.sizeof("lms_signer") or self.public_key_bytes
        # The core has each function twice, once for each hash function.
        self.is_shake: bool = self.ots_type >= lib.PQO_LMOTS_FIRST_SHAKE_TYPE
        infix = "shake_" if self.is_shake else ""
        self._init = getattr(lib, f"pqo_lmots_{infix}init")
        self._generate = getattr(lib, f"pqo_lmots_{infix}generate")
        self._generate_leaves = getattr(lib, f"pqo_lms_{infix}generate_leaves")
        self._finish_tree = getattr(lib, f"pqo_lms_{infix}finish_tree")
        self._encode_public = getattr(lib, f"pqo_lms_{infix}encode_public")
        self._add_path = getattr(lib, f"pqo_lms_{infix}add_path")

    def signature_fault(self, status: int, signature: bytes) -> str:
        return (_HSS_FAULTS if self.levels else _FAULTS)[status]

    def __reduce__(self) -> tuple[Callable[..., "Row"], Any]:
        return row, (self.hash, self.w, self.height, self.levels, self.spacing)


@cache
def row(hash: str, w: int, height: int, levels: int, spacing: int) -> Row:
    return Row(hash, w, height, levels, spacing)


class Signer(descriptor.Signer):
    """Of LM-OTS or LMS. Threads may share it, but not a coupon."""

    descriptor: Row

    @property
    def _fields(self) -> CData:
        return ffi.cast(_SIGNER, self.pointer)

    @classmethod
    def unbuilt(cls, row: Row, raw: bytes | memoryview) -> Self:
        """The start of `decode`, which Ctrl-C could not stop. Call `build` or `restore` next."""
        if len(raw) != (expected := row.private_key_bytes):
            parts = "SEED and I" if row.height else "SEED, I and q"
            raise InvalidKey(f"the raw key is {parts}, in {expected} bytes, not {len(raw)}")
        signer, q = cls(row, expected), int.from_bytes(raw[row.n + ID_BYTES :])
        ffi.memmove(signer._private, raw, expected)
        ffi.memmove(signer._fields.seed, raw, row.n)
        row._init(ffi.cast(_LEAF, signer.pointer), row.ots_type, signer._private + row.n, q)
        return signer

    def build(self, *, with_coupon: bool = False) -> Token | None:
        """Work out the public key. The same walk can give a one-time key's coupon."""
        row, leaf, seed = self.descriptor, ffi.cast(_LEAF, self.pointer), self._fields.seed
        if row.height:
            tree = self._fields.tree, row.lms_type, leaf
            for first in range(0, 1 << row.height, _LEAVES_A_CALL):
                row._generate_leaves(*tree, seed, first, _LEAVES_A_CALL)
            row._finish_tree(*tree)
            row._encode_public(self._public, row.lms_type, leaf, self._fields.tree)
            return None
        coupon = allocate(_BYTES, row.token_bytes) if with_coupon else ffi.NULL
        row._generate(self._public, coupon, leaf, seed, row.spacing)
        return coupon if with_coupon else None

    def generated(self) -> CData:
        """A buffer over what `build` works out."""
        row = self.descriptor
        return ffi.buffer(self._fields.tree if row.height else self._public, row.generated_bytes)

    def restore(self, generated: bytes) -> None:
        self.generated()[:] = generated
        if (row := self.descriptor).height:
            row._encode_public(self._public, row.lms_type, self._leaf(0), self._fields.tree)

    def public_key(self) -> bytes:
        encoded: bytes = ffi.buffer(self._public)[:]
        return encoded

    def make_coupon(self, position: int) -> Token:
        return self.precompute(self._checked(position), bytes)  # no draw, not even of 0 bytes

    def sign_from_seed(self, position: int, message: bytes | Chunks, randomiser: bytes) -> bytes:
        check_length("the nonce, C,", randomiser, self.descriptor.n)
        return self.sign(message, b"", self._checked(position), draw=lambda _: randomiser)

    def sign_at(self, position: int, message: bytes | Chunks, coupon: Token | None) -> bytes:
        """A coupon is wiped. With none, or another leaf's, the chains start from the seed."""
        self._checked(position)
        if coupon is not None:
            q = ffi.cast(_LEAF, self.pointer).q + position
            if int.from_bytes(ffi.buffer(coupon, 4)) == q + 1:
                return self.sign(message, b"", position, iter((coupon,)))
            self.descriptor.wipe_token(coupon)
        return self.sign(message, b"", position)

    def path(self, position: int) -> bytes:
        """What follows a leaf's one-time signature: the tree's type, and the path."""
        row = self.descriptor
        signature = ffi.new(_BYTES, row.max_signature_bytes)
        row._add_path(signature, row.lms_type, self._leaf(position), self._fields.tree)
        path: bytes = ffi.buffer(signature)[-4 - row.height * row.n :]
        return path

    def make_child(self, q: int) -> tuple["Signer", bytes]:
        """HSS's tree below a leaf, and its signed public key. Every call gives the same bytes."""
        row, n = self.descriptor, self.descriptor.n
        derived = allocate(_BYTES, n + ID_BYTES + n)
        identifier, randomiser = derived + n, derived + n + ID_BYTES
        lib.pqo_hss_derive_child(derived, identifier, randomiser, self._leaf(q), self._fields.seed)
        child = Signer.unbuilt(row, memoryview(ffi.buffer(derived, n + ID_BYTES)))
        child.build()
        key = child.public_key()
        return child, self.sign_from_seed(q, key, bytes(ffi.buffer(randomiser, n))) + key

    def _leaf(self, q: int) -> CData:
        leaf = ffi.new(_LEAF, self._fields.leaf)
        leaf.q = self._checked(q)
        return leaf

    def _checked(self, position: int) -> int:
        if not 0 <= position < (leaves := 1 << self.descriptor.height):
            raise InvalidOption(f"this key has leaves 0 to {leaves - 1}, not {position}")
        return position


def sign_online(
    one_time: Row, identifier: bytes, q: int, coupon: Token, message: bytes | Chunks
) -> bytes:
    """A one-time signature from the leaf's coupon alone, which is wiped."""
    signer = ffi.new(_SIGNER)  # with a coupon, it needs no seed
    one_time._init(ffi.cast(_LEAF, signer), one_time.ots_type, identifier, q)
    signed = descriptor.sign_with_token(one_time, signer, coupon, message)
    if isinstance(signed, int):
        raise InvalidKey("the coupon is spent, or is another leaf's")
    return signed
