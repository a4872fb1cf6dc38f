"""All that a scheme in another package needs. docs/extending.md is the guide."""

from pqoffline.schemes.base import PrivateKey, PublicKey, Scheme, Security
from pqoffline.schemes.messages import Message, chunks, whole
from pqoffline.schemes.options import Choice, Count, Option

__all__ = [
    "Choice",
    "Count",
    "Message",
    "Option",
    "PrivateKey",
    "PublicKey",
    "Scheme",
    "Security",
    "chunks",
    "whole",
]
