"""The `pqoffline` command: runs a subcommand, and turns a failure into one line and a status."""

import os
import sys
import warnings
from collections.abc import Sequence

import typer

from pqoffline.errors import BrokenSchemeWarning, CheckFailed, Error, InvalidInput, InvalidSignature

_BAD_PATHS = (
    FileExistsError,
    FileNotFoundError,
    IsADirectoryError,
    NotADirectoryError,
    PermissionError,
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    try:
        # Imported here because it loads the extension, which can fail too.
        from pqoffline.cli.app import build_app

        arguments = sys.argv[1:] if arguments is None else arguments
        app = build_app(arguments[0] if arguments else "")
        # Each command says in a line of its own that a scheme is broken.
        with warnings.catch_warnings(action="ignore", category=BrokenSchemeWarning):
            return app(args=arguments, prog_name="pqoffline", standalone_mode=False) or 0
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("PQOFFLINE_TRACEBACK"):
            raise
        print("error:", *_describe(error).splitlines(), file=sys.stderr)
        return _status(error)


def _status(error: Exception) -> int:
    if isinstance(error, InvalidSignature | CheckFailed):
        return 1
    if isinstance(error, (InvalidInput, typer.TyperException, *_BAD_PATHS)):
        return 2
    return 3


def _describe(error: Exception) -> str:
    if isinstance(error, typer.TyperException):
        return f"{error.format_message()} (see --help)"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, Error):
        return str(error)
    return f"{type(error).__name__}: {error} (set PQOFFLINE_TRACEBACK=1 to see where)"
