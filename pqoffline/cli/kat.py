"""pqoffline kat"""

from pathlib import Path
from typing import Annotated

import typer

import pqoffline as pq


def kat(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="A NIST .rsp file, ACVP JSON, or Lazy Falcon vectors. "
            "Without it, the Lazy Falcon vectors that come with the package.",
            metavar="FILE",
        ),
    ] = None,
    scheme: Annotated[
        str | None,
        typer.Option(
            help="The scheme to check, as in falcon-512:arithmetic=emulated. "
            "Without it, the file decides, but a .rsp file can tell only Falcon.",
            metavar="NAME",
        ),
    ] = None,
) -> None:
    """Check known answers, and name the first one that differs."""
    # These load cryptography, which other commands need not wait for.
    from pqoffline.testing.kat import check_vector_file
    from pqoffline.testing.lazy_vectors import LAZY_VECTOR_FILES

    chosen = None if scheme is None else pq.scheme(scheme)
    if file is not None:
        files = [file]
    elif chosen is None:
        files = list(LAZY_VECTOR_FILES.values())
    elif chosen.name in LAZY_VECTOR_FILES:
        files = [LAZY_VECTOR_FILES[chosen.name]]
    else:
        raise pq.InvalidOption(f"no vectors for {chosen.name} come with the package: give a FILE")
    for path in files:
        agreement = check_vector_file(path, chosen)
        status = pq.scheme(agreement.scheme).security.status
        print(f"{agreement.scheme} ({status}): {agreement.summary}")
        if agreement.caveat:
            print(agreement.caveat)
