"""Checks a file of known answers, of either kind."""

import os

from pqoffline.schemes import Scheme
from pqoffline.testing.falcon_kat import check_records
from pqoffline.testing.lazy_kat import check_lazy_vectors
from pqoffline.testing.lazy_vectors import parse_lazy_vectors
from pqoffline.testing.rsp import parse_rsp
from pqoffline.testing.vector_files import Agreement, InvalidVectorFile, read_text


def check_vector_file(path: str | os.PathLike[str], scheme: Scheme | None = None) -> Agreement:
    """Recompute a Falcon .rsp file or Lazy Falcon vectors. Raises Mismatch or InvalidVectorFile."""
    try:
        text = read_text(path)
        if os.fspath(path).lower().endswith(".json") or text.lstrip().startswith("{"):
            return check_lazy_vectors(parse_lazy_vectors(text), scheme)
        return check_records(parse_rsp(text), scheme)
    except InvalidVectorFile as error:
        raise InvalidVectorFile(f"{os.fspath(path)}: {error}") from None
