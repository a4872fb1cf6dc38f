"""Batch signing: one signature of any base scheme covers a Merkle tree of messages."""

from pqoffline.schemes.batch.keys import BatchPrivateKey, BatchPublicKey, CachingPublicKey
from pqoffline.schemes.batch.scheme import Batch, batch_over

__all__ = ["Batch", "BatchPrivateKey", "BatchPublicKey", "CachingPublicKey", "batch_over"]
