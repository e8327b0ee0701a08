"""`kifu demo`."""

import asyncio
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from kifu._runtime.settings import Settings

app = typer.Typer(add_completion=False)


@app.command()
def demo() -> None:
    """Play a match of each game on a temporary server, and rebuild it from the log."""
    from kifu._runtime.settings import load_settings
    from kifu_cli.terminal.screen import tolerate_any_encoding

    tolerate_any_encoding()
    with _without_settings(), TemporaryDirectory(prefix="kifu-demo-") as folder:
        settings = load_settings(
            data=Path(folder), port=0, grpc_port=0, rate_limit=0, log_level="error"
        )
        try:
            with _logs_held_back(settings.log_level):
                asyncio.run(_until_told_to_stop(settings))
        except asyncio.CancelledError:
            raise typer.Exit(128 + signal.SIGTERM) from None


async def _until_told_to_stop(settings: "Settings") -> None:
    """A signal unwinds the demonstration, so that its folder is removed."""
    from kifu_cli.terminal.demonstration import demonstrate

    task = asyncio.ensure_future(demonstrate(settings))
    for number in (signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    await task


@contextmanager
def _logs_held_back(level: str) -> Iterator[None]:
    """They are shown only to explain a failure: a busy machine causes errors that pass."""
    from kifu._runtime.logs import configure_logs

    held, log_format = StringIO(), "console" if sys.stderr.isatty() else "json"
    try:
        with redirect_stderr(held):
            configure_logs("demo", level, log_format)
            yield
    except Exception:
        sys.stderr.write(held.getvalue())
        raise


@contextmanager
def _without_settings() -> Iterator[None]:
    """KIFU_* variables may name a real deployment's stores."""
    aside = {name: os.environ.pop(name) for name in [*os.environ] if name.upper()[:5] == "KIFU_"}
    try:
        yield
    finally:
        os.environ.update(aside)
