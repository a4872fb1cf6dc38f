"""Progress of long work."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Step = TypeVar("Step")


def show_progress(steps: Sequence[Step], description: str) -> Iterator[Step]:
    """Yield `steps` under a bar on stderr. A log file gets one line for the whole of them."""
    console = Console(stderr=True)
    live = console.is_terminal or console.is_jupyter
    if not live:
        console.print(f"{description}...", markup=False, highlight=False)
    # The bar is drawn between steps: a refresh thread would take the GIL from a timed call.
    yield from track(
        steps, description, auto_refresh=False, console=console, transient=True, disable=not live
    )
