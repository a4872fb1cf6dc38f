"""The core's refusals in words. A scheme adds its own, or words these more exactly."""

from pqoffline._core._native import lib

FAULTS: dict[int, str] = {
    lib.PQO_BAD_LENGTH: "it has the wrong length",
    lib.PQO_BAD_HEADER: "its first byte is not the expected header",
    lib.PQO_BAD_ENCODING: "it is not a canonical encoding",
    lib.PQO_OVER_NORM: "it is over the norm bound",
    lib.PQO_MISMATCH: "it does not match the message and the public key",
}
