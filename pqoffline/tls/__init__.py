"""Plain and batch signatures in real TLS 1.3 handshakes, through an OpenSSL provider."""

from pqoffline.tls.certificates import write_certificates
from pqoffline.tls.harness import Handshakes, Probe, bench, probe

__all__ = ["Handshakes", "Probe", "bench", "probe", "write_certificates"]
