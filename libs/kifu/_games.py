"""Finds installed games by their `kifu.games` entry points."""

from functools import cache
from importlib.metadata import entry_points
from importlib.resources import files

import structlog

from kifu._errors import SetupError
from kifu.rules import Game

_GROUP = "kifu.games"

log = structlog.get_logger()


class GameNotInstalled(SetupError):
    pass


def installed_game_ids() -> list[str]:
    return sorted(entry_points(group=_GROUP).names)


@cache
def load_game(game_id: str) -> Game:
    found = entry_points(group=_GROUP, name=game_id)
    if not found:
        known = ", ".join(installed_game_ids()) or "none"
        raise GameNotInstalled(f"No game named {game_id!r} is installed. Installed: {known}.")
    point = found[game_id]
    try:
        game = point.load()
        if isinstance(game, Game) and game.assets is not None:
            files(game.assets)
    except Exception as error:
        raise SetupError(f"The game {game_id} ({point.value}) does not load: {error!r}") from error
    if not isinstance(game, Game) or game.id != game_id:
        raise SetupError(f"{point.value} must be a kifu.rules.Game whose id is {game_id!r}.")
    return game


def installed_games() -> dict[str, Game]:
    """Every game that loads. A broken one is logged, and keeps none of the others out."""
    games = {}
    for game_id in installed_game_ids():
        try:
            games[game_id] = load_game(game_id)
        except SetupError as error:
            log.error("game_left_out", game=game_id, cause=str(error))
    return games
