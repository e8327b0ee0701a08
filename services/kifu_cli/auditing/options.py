"""The options that `kifu verify` and `kifu audit` share."""

from pathlib import Path
from typing import Annotated

import typer

from kifu_cli.auditing.cores import MOST_JOBS

ReceiptsOption = Annotated[
    list[str] | None,
    typer.Option("--receipt", metavar="FILE", help="Players' receipts: JSON or JSON Lines."),
]
WitnessedOption = Annotated[
    list[Path] | None,
    typer.Option("--witnessed", metavar="FILE", help="The file of a `kifu witness`."),
]
PlayersOption = Annotated[
    list[str] | None, typer.Option("--player", metavar="ID", help="Show this player's luck.")
]
JobsOption = Annotated[
    int | None,
    typer.Option(min=1, max=MOST_JOBS, help="How many processes.", show_default="all cores"),
]
