"""The exceptions of the public API."""


class Error(Exception):
    """The base of every error that pqoffline defines."""


class InvalidSignature(Error):
    """A signature does not verify. It may be forged, altered or malformed."""


class InvalidKey(Error, ValueError):
    """Bytes are not a key of the scheme, or a key has no encoding."""


class InvalidOption(Error, ValueError):
    """An option or an argument is unknown, or has a value that cannot be used."""


class UnknownScheme(Error, ValueError):
    """No scheme has the name."""


class KeyExhausted(Error):
    """A key has made every signature that it may make."""


class KeyUnavailable(Error):
    """A key cannot sign here, because its single-use state belongs to another holder."""


class DeviceError(Error):
    """A board, an emulator or the link to one has failed."""
