"""Progress bars on standard error, shown only where the command line asks for them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

visible = False


@contextmanager
def hidden() -> Iterator[None]:
    global visible
    before, visible = visible, False
    try:
        yield
    finally:
        visible = before


@contextmanager
def bar(task: str, unit: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yields a function that adds to the work done. Bars inside this one stay hidden."""
    if not visible:
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn(task), BarColumn(), TextColumn(f"{{task.completed:,}} {unit}")
    console = Console(stderr=True)
    with (
        hidden(),
        Progress(
            *columns, TimeElapsedColumn(), console=console, transient=True, redirect_stdout=False
        ) as progress,
    ):
        handle = progress.add_task(task, total=total)
        yield lambda done: progress.advance(handle, done)
