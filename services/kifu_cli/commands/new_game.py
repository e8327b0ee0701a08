"""`kifu new-game`."""

import json
import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from kifu._errors import SetupError

app = typer.Typer(add_completion=False)


@app.command()
def new_game(
    name: Annotated[str, typer.Argument(help="The game's id, such as crazy_eights.")],
    directory: Annotated[
        Path | None, typer.Option(help="A new or empty folder for it.", show_default="./NAME")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Write a small working game, as a package to make your own."""
    from kifu_cli.new_game.scaffold import package_files

    _check_name(name)
    folder = directory or Path(name)
    files = package_files(name)
    try:
        if folder.exists() and any(folder.iterdir()):
            raise SetupError(f"{str(folder)!r} is not empty. Name another with --directory.")
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, "utf-8", newline="\n")
    except OSError as error:
        raise SetupError(f"Can't write to {str(folder)!r}: {error.strerror}.") from error
    if as_json:
        written = {"game": name, "directory": str(folder), "files": list(map(str, files))}
        typer.echo(json.dumps(written, indent=2))
        return
    typer.echo(
        f"Wrote the game {name}. Its README.md says what each file is for. To try it:\n\n"
        f"  cd {shlex.quote(str(folder))}\n  pip install -e .\n  kifu check {name}\n  kifu serve"
    )


def _check_name(name: str) -> None:
    from kifu._games import installed_game_ids
    from kifu.rules._game import GAME_ID

    if not GAME_ID.fullmatch(name):
        raise SetupError(
            f"{name!r} can't be a game's id. Use up to 32 lower-case letters, digits and"
            " underscores, starting with a letter, such as crazy_eights."
        )
    if name in installed_game_ids():
        raise SetupError(f"A game named {name} is already installed. Choose another name.")
    if find_spec(f"kifu_{name}"):
        raise SetupError(f"The package kifu_{name} already exists. Choose another name.")
