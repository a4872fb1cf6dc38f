"""Times SLH-DSA beside OpenSSL's: python -m tools.slh_dsa_speed LIBCRYPTO [SCHEME...]

LIBCRYPTO is the shared library of OpenSSL 3.5 or later. The two libraries take turns, from Python,
on the same key and messages, and each verifies what the other signed. Times are this thread's CPU
time. The exit status is 1 if any operation is slower than OpenSSL's.
"""

import ctypes
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path

import pqoffline as pq
from pqoffline.records.provenance import host_provenance
from pqoffline.records.ratios import Estimate, median_time, round_costs
from pqoffline.records.record import Record
from pqoffline.schemes.registry import built_in_names
from pqoffline.targets.host.target import host_record

SETS = [name for name in built_in_names() if name.startswith("slh-dsa-")]
OPERATIONS = ("keygen", "sign", "verify")
NANOSECONDS = 200_000_000  # for each operation of each set, within these numbers of turns
MIN_TURNS, MAX_TURNS = 3, 30
MESSAGE_BYTES = 32


class OpenSsl:
    """One parameter set and one key, through the EVP functions."""

    def __init__(self, library: ctypes.CDLL, scheme: pq.Scheme, private_key: bytes) -> None:
        self._library, self._signature_bytes = library, scheme.max_signature_bytes
        name, size = scheme.name.encode(), c_size_t(len(private_key))
        self._algorithm = self._new("EVP_SIGNATURE_fetch", None, name, None)
        self._generator = self._new("EVP_PKEY_CTX_new_from_name", None, name, None)
        self._call("EVP_PKEY_keygen_init", self._generator)
        key = self._new("EVP_PKEY_new_raw_private_key_ex", None, name, None, private_key, size)
        self._signer, self._verifier = (
            self._new("EVP_PKEY_CTX_new_from_pkey", None, key, None) for _ in range(2)
        )
        self._call("EVP_PKEY_sign_message_init", self._signer, self._algorithm, None)
        self._call("EVP_PKEY_verify_message_init", self._verifier, self._algorithm, None)

    def _new(self, function: str, *arguments: object) -> c_void_p:
        make = getattr(self._library, function)
        make.restype = c_void_p
        if not (pointer := make(*arguments)):
            raise SystemExit(f"OpenSSL's {function} failed: SLH-DSA needs version 3.5 or later")
        return c_void_p(pointer)

    def _call(self, function: str, *arguments: object) -> None:
        if getattr(self._library, function)(*arguments) != 1:
            raise SystemExit(f"OpenSSL's {function} failed")

    def generate(self) -> None:
        key = c_void_p()
        self._call("EVP_PKEY_generate", self._generator, byref(key))
        self._library.EVP_PKEY_free(key)

    def sign(self, message: bytes) -> bytes:
        out = ctypes.create_string_buffer(self._signature_bytes)
        size = byref(c_size_t(len(out)))
        self._call("EVP_PKEY_sign", self._signer, out, size, message, c_size_t(len(message)))
        return out.raw

    def verify(self, signature: bytes, message: bytes) -> None:
        signed = signature, c_size_t(len(signature)), message, c_size_t(len(message))
        self._call("EVP_PKEY_verify", self._verifier, *signed)


def take_turns(*calls: Callable[[], object]) -> list[list[int]]:
    """For each call, its nanoseconds in each turn."""
    times: list[list[int]] = [[] for _ in calls]
    end = time.thread_time_ns() + NANOSECONDS
    for turn in range(MAX_TURNS):
        if turn >= MIN_TURNS and time.thread_time_ns() > end:
            break
        for call, taken in zip(calls, times, strict=True):
            start = time.thread_time_ns()
            call()
            taken.append(time.thread_time_ns() - start)
    return times


def measure(libcrypto: Path, name: str) -> Iterator[Record]:
    """For each of OPERATIONS, our record and then OpenSSL's. A round is one turn."""
    library = ctypes.CDLL(libcrypto.resolve())
    library.OpenSSL_version.restype = ctypes.c_char_p
    peer = " ".join(library.OpenSSL_version(0).decode().split()[:2])
    scheme, message = pq.scheme(name), os.urandom(MESSAGE_BYTES)
    key = scheme.generate()
    public, theirs = key.public_key(), OpenSsl(library, scheme, key.to_bytes())
    signatures: list[bytes] = []

    def verify_all(verify: Callable[[bytes, bytes], None]) -> None:
        for signature in signatures:
            verify(signature, message)

    timings = [
        take_turns(scheme.generate, theirs.generate),
        take_turns(
            lambda: signatures.append(key.sign(message)),
            lambda: signatures.append(theirs.sign(message)),
        ),
        take_turns(lambda: verify_all(public.verify), lambda: verify_all(theirs.verify)),
    ]
    for operation, sides, calls in zip(OPERATIONS, timings, (1, 1, len(signatures)), strict=True):
        workload = {} if operation == "keygen" else {"message_bytes": MESSAGE_BYTES}
        made = host_provenance() | {"clock": "time.thread_time_ns", "rounds": len(sides[0])}
        ours, peers = ([each // calls for each in side] for side in sides)
        record = host_record(scheme, workload, operation, "time_ns", ours, made)
        yield record
        yield record.with_samples(peers, implementation=peer, options={})


def ratio(records: Sequence[Record], name: str, operation: str) -> float:
    """Our time over OpenSSL's."""
    ours, theirs = (round_costs(r) for r in records if (r.scheme, r.operation) == (name, operation))
    return Estimate.of(ours / theirs).value


def main(path: str = "", *names: str) -> int:
    if not Path(path).is_file():
        print(__doc__, file=sys.stderr)
        return 2
    print("| Scheme | Key generation | Signing | Verification |\n|---|---|---|---|")
    worst = 0.0
    for name in names or SETS:
        records = list(measure(Path(path), name))
        ratios = {r.operation: ratio(records, name, r.operation) for r in records}
        cells = (f"{median_time(r.samples)} ({ratios[r.operation]:.2f})" for r in records[::2])
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
        worst = max(worst, *ratios.values())
    print(f"\nThese are our median times, and their ratios to {records[-1].implementation}'s.")
    return int(worst > 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
