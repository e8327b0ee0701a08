"""kifu service"""

from typing import Annotated

import typer

from kifu._runtime.settings import load_settings
from kifu_cli.lifetime import run_process
from kifu_cli.wiring import start_service

app = typer.Typer(add_completion=False)


@app.command()
def service(
    name: Annotated[
        str,
        typer.Argument(
            help="gateway, projection, workers, sequencer, archiver, or a game, as ID or game.ID."
        ),
    ],
) -> None:
    """Run one service, set by KIFU_* variables. This is what a container runs."""
    run_process(load_settings(), name, lambda process: start_service(process, name))
