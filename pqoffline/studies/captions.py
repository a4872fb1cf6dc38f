"""Words under a study's figures."""

import textwrap


def footnote(*sentences: str) -> str:
    """The sentences, wrapped to a figure's width."""
    return textwrap.fill(" ".join(sentences), 124)
