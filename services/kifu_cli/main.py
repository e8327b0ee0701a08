"""The `kifu` command. A command's module is imported only when it runs, so start-up stays quick."""

import atexit
import gc
import sys
from importlib import import_module
from importlib.metadata import entry_points, version
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from kifu._errors import Refusal, SetupError

# Each is the module kifu_cli.commands.NAME, whose `app` is a Typer.
_COMMANDS = (
    *("serve", "up", "service", "demo"),
    *("play", "watch", "matches", "host"),
    *("export", "verify", "replay", "audit", "witness"),
    *("rebuild", "archive", "backup", "restore", "keys"),
    *("new-game", "check", "arena"),
)
_PLUGGED_IN = "kifu.commands"


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return [*_COMMANDS, *sorted(entry_points(group=_PLUGGED_IN).names - set(_COMMANDS))]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name in _COMMANDS:
            found = import_module(f"kifu_cli.commands.{cmd_name.replace('-', '_')}").app
        elif points := entry_points(group=_PLUGGED_IN, name=cmd_name):
            found = points[cmd_name].load()
        else:
            return None
        command = typer.main.get_command(found)
        command.name = cmd_name
        return command


app = typer.Typer(
    cls=_Commands, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"kifu {version('kifu')}")
        raise typer.Exit


@app.callback()
def _kifu(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Turn-based tabletop games in which a match is its history."""


def run() -> None:
    # Imports make many objects and little garbage. Searching them for cycles while they load, and
    # again at exit, would take a third of a short command's time.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="kifu")
    except (SetupError, Refusal) as error:
        typer.echo(f"kifu: {error}", err=True)
        sys.exit(1)
