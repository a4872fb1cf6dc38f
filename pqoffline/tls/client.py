"""The load generator's process. It takes a port and no host: it only ever reaches loopback."""

import json
import math
import select
import socket
import sys
import time
from collections import Counter
from dataclasses import dataclass
from typing import Any

from cryptography.hazmat.bindings.openssl.binding import Binding
from OpenSSL import SSL

from pqoffline.tls.certificates import LOOPBACK

_HANDSHAKE, _CERTIFICATE_VERIFY = 22, 15
_ffi: Any = Binding.ffi


@dataclass
class _Attempt:
    link: socket.socket
    connection: SSL.Connection
    start: float
    code_point: int | None = None
    signature_bytes: int = 0


class Load:
    def __init__(self, port: int, authority: str, expected: int | None) -> None:
        self._port, self._expected = port, expected
        self._context = SSL.Context(SSL.TLS_CLIENT_METHOD)
        self._context.load_verify_locations(authority)
        self._context.set_verify(SSL.VERIFY_PEER)
        # pyOpenSSL has no call that tells the negotiated scheme, so it is read from the message.
        kind = "void (*)(int, int, int, void *, size_t, SSL *, void *)"
        self._observer = _ffi.callback(kind, self._observe)
        Binding.lib.SSL_CTX_set_msg_callback(self._context._context, self._observer)
        self._readers: dict[int, _Attempt] = {}
        self._writers: dict[int, _Attempt] = {}
        self._current: _Attempt
        self._latencies: list[int] = []
        self._sizes: list[int] = []
        self._code_point: int | None = None
        self._errors: Counter[str] = Counter()

    def run(
        self, seconds: float, grace: float, rate: float, connections: int, limit: int | None
    ) -> dict[str, Any]:
        """With a rate, handshake i is due at i / rate, and its latency counts from then."""
        total = min(limit or math.inf, math.ceil(seconds * rate) if rate else math.inf)
        begin, started = time.monotonic(), 0
        end = begin + seconds
        while (now := time.monotonic()) < end + grace:
            running = len(self._readers) + len(self._writers)
            due = begin + started / rate if rate else now
            more = started < total and now < end
            if not more and not running:
                break
            timeout = end + grace - now
            if more and running < connections:
                timeout = max(0.0, due - now)
                if due <= now:
                    started += 1
                    self._start(due)
            readable, writable, _ = select.select(self._readers, self._writers, (), timeout)
            for descriptor in readable + writable:
                waiting = self._readers if descriptor in self._readers else self._writers
                self._advance(waiting.pop(descriptor))
        self._errors.update("timed out" for _ in (*self._readers, *self._writers))
        return {
            "seconds": max(time.monotonic() - begin, started / rate if rate else 0),
            "latency_ns": self._latencies,
            "signature_bytes": self._sizes,
            "code_point": self._code_point,
            "errors": self._errors,
            "not_started": total - started if rate else 0,
            "openssl": SSL.OpenSSL_version(SSL.OPENSSL_VERSION).decode(),
        }

    def _start(self, due: float) -> None:
        link = socket.socket()
        link.setblocking(False)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link.connect_ex((LOOPBACK, self._port))  # a failure shows in the handshake
        connection = SSL.Connection(self._context, link)
        connection.set_connect_state()
        self._advance(_Attempt(link, connection, due))

    def _advance(self, attempt: _Attempt) -> None:
        self._current = attempt
        try:
            attempt.connection.do_handshake()
        except SSL.WantReadError:
            self._readers[attempt.link.fileno()] = attempt
            return
        except SSL.WantWriteError:
            self._writers[attempt.link.fileno()] = attempt
            return
        except SSL.Error as error:
            self._errors[str(error)] += 1
        else:
            self._code_point = attempt.code_point
            if self._expected in (None, attempt.code_point):
                self._latencies.append(round((time.monotonic() - attempt.start) * 1e9))
                self._sizes.append(attempt.signature_bytes)
            else:
                self._errors[f"the server chose scheme {attempt.code_point or 0:#06x}"] += 1
        attempt.link.close()

    def _observe(self, sent: int, _: int, kind: int, data: Any, size: int, *rest: object) -> None:
        if kind == _HANDSHAKE and not sent and size >= 8:
            head = _ffi.buffer(data, 8)[:]
            if head[0] == _CERTIFICATE_VERIFY:
                self._current.code_point = int.from_bytes(head[4:6])
                self._current.signature_bytes = int.from_bytes(head[6:8])


def main() -> None:
    job = json.loads(sys.argv[1])
    load = Load(job.pop("port"), job.pop("authority"), job.pop("expected"))
    print(json.dumps(load.run(**job)))


if __name__ == "__main__":
    main()
