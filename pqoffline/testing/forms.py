"""Converts between the forms of a Falcon signature. Nothing here verifies one."""

from pqoffline._core.falcon import NONCE_BYTES, Format
from pqoffline.errors import InvalidSignature

_DETACHED_HEADER = 0x30  # plus logn
_ATTACHED_HEADER = 0x20


def _logn(part: bytes, header: int) -> int:
    if not part or part[0] - header not in (9, 10):
        raise InvalidSignature(
            f"not a Falcon signature: its header is neither {header + 9:#x} nor {header + 10:#x}"
        )
    return part[0] - header


def _padded_bytes(signature: bytes) -> int:
    return Format.standard(_logn(signature, _DETACHED_HEADER), "padded").max_bytes


def to_padded(signature: bytes) -> bytes:
    """A falcon-* signature as a falcon-padded-* one. A rare one is too long for that."""
    length = _padded_bytes(signature)
    if len(signature) > length:
        raise InvalidSignature(f"{len(signature)} bytes do not fit the padded form's {length}")
    return signature.ljust(length, b"\0")


def to_compressed(signature: bytes) -> bytes:
    """A falcon-padded-* signature as a falcon-* one."""
    length = _padded_bytes(signature)
    if len(signature) != length:
        raise InvalidSignature(f"a padded signature has {length} bytes, not {len(signature)}")
    return signature.rstrip(b"\0")  # the last coefficient ends in a one bit


def attach(signature: bytes, message: bytes, *, padded: bool = False) -> bytes:
    """The signed message of NIST's interface: the `sm` of a .rsp file."""
    if padded:
        return to_padded(signature) + message
    header = _ATTACHED_HEADER + _logn(signature, _DETACHED_HEADER)
    nonce, tail = signature[1 : 1 + NONCE_BYTES], bytes([header]) + signature[1 + NONCE_BYTES :]
    if len(nonce) < NONCE_BYTES or len(tail) > 0xFFFF:
        raise InvalidSignature(f"no Falcon signature has {len(signature)} bytes")
    return len(tail).to_bytes(2, "big") + nonce + message + tail


def detach(signed: bytes, *, padded: bool = False) -> tuple[bytes, bytes]:
    """The signature and the message in a signed message."""
    if padded:
        length = _padded_bytes(signed)
        if len(signed) < length:
            raise InvalidSignature(f"a padded signed message has {length} bytes or more")
        return signed[:length], signed[length:]
    start, end = 2 + NONCE_BYTES, len(signed) - int.from_bytes(signed[:2], "big")
    if end < start:
        raise InvalidSignature("the signed message is shorter than its first two bytes say")
    header = _DETACHED_HEADER + _logn(signed[end:], _ATTACHED_HEADER)
    return bytes([header]) + signed[2:start] + signed[end + 1 :], signed[start:end]
