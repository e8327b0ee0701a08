"""Progress on standard error: bars at a terminal, and elsewhere a line now and then."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, TaskID

from kifu_cli.auditing.output import say

OnProgress = Callable[[str, int, int], None]
"""Is told what is being done, how far it has come, and how far it goes."""

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def shown_progress() -> Iterator[OnProgress]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _in_lines()
        return
    tasks: dict[str, TaskID] = {}
    with Progress(console=console, transient=True, redirect_stdout=False) as bars:

        def advance(what: str, done: int, total: int) -> None:
            if what not in tasks:
                tasks[what] = bars.add_task(what)
            bars.update(tasks[what], completed=done, total=total)

        yield advance


def _in_lines() -> OnProgress:
    began, said_at = time.monotonic(), dict[str, float]()

    def advance(what: str, done: int, total: int) -> None:
        if (now := time.monotonic()) - said_at.get(what, began) >= _SECONDS_BETWEEN_LINES:
            said_at[what] = now
            say(f"{what}: {done:,} of {total:,} entries", err=True)

    return advance
