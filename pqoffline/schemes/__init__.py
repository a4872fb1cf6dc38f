"""Signature schemes behind one interface. A scheme's module is imported when it is asked for."""

from pqoffline.schemes.base import PrivateKey, PublicKey, Scheme, Security
from pqoffline.schemes.registry import scheme, scheme_names

__all__ = ["PrivateKey", "PublicKey", "Scheme", "Security", "scheme", "scheme_names"]
