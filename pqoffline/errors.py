"""The exceptions of the public API."""

from typing import Self


class Error(Exception):
    """The base of every error that pqoffline defines."""

    hint: str | None = None  # what a refused input looks like; the message ends with it too

    def with_hint(self, hint: str | None) -> Self:
        """Say what the refused input looks like, unless `hint` is None. Returns this error."""
        if hint:
            self.hint, self.args = hint, (f"{self}. It looks like {hint}",)
        return self


class InvalidInput(Error, ValueError):
    """The base of the errors that blame what the caller gave. Commands exit with status 2."""


class CheckFailed(Error):
    """The base of the errors that a check ends in. Commands exit with status 1."""


class InvalidSignature(Error):
    """A signature does not verify. It may be forged, altered or malformed."""


class InvalidKey(InvalidInput):
    """Bytes are not a key of the scheme, or a key has no encoding."""


class InvalidOption(InvalidInput):
    """An option or an argument is unknown, or has a value that cannot be used."""


class UnknownScheme(InvalidInput):
    """No scheme has the name."""


class MissingRoot(Error):
    """A compact batch signature lacks the part that its batch shares. It may well be valid."""


class KeyExhausted(Error):
    """A key has made every signature that it may make."""


class KeyUnavailable(Error):
    """A key cannot sign here, because its single-use state has moved or is in use."""


class DeviceError(Error):
    """A board, an emulator or the link to one has failed."""


class SchemeFault(Error):
    """A scheme from C has crashed, overflowed its stack or a buffer, or not returned."""


class SchemeCheckFailed(SchemeFault, CheckFailed):
    """A scheme from C fails, rejects its own signature, or accepts an altered one."""


class BrokenSchemeWarning(UserWarning):
    """A key was generated for a scheme that a published attack breaks."""


class MissingTool(Error):
    """Nothing can be measured without a tool that is absent. A study reads `not run` for it."""
