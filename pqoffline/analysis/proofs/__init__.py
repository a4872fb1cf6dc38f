"""Machine-checked proofs about functions in a linked firmware image. See docs/proofs.md."""

from importlib.util import find_spec

from pqoffline.errors import MissingTool


def require_extra() -> None:
    if not all(map(find_spec, ("bitwuzla", "elftools", "pypcode", "unicorn", "z3"))):
        raise MissingTool("proofs need the extra `prove`: run `pip install '.[prove]'` in a clone")
