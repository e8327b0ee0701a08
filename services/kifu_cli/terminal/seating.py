"""The ways into a seat: a new match, one that exists, its rematch, or matchmaking."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from kifu._errors import SetupError
from kifu.client import Client, Match
from kifu.v1.game_pb2 import Game
from kifu.v1.table_pb2 import Level
from kifu_cli.auditing.output import printable


class BotLevel(StrEnum):
    RANDOM = "random"
    CASUAL = "casual"
    STRONG = "strong"


@dataclass(frozen=True)
class NewMatch:
    seats: int | None
    seat: int | None
    friends: int
    bot: BotLevel
    options: dict[str, Any]
    move_seconds: int
    bank_seconds: int
    increment_seconds: int
    starts_at: datetime | None
    join_by: datetime | None
    rated: bool
    private: bool


def find_game(client: Client, game_id: str | None) -> Game:
    games = {game.id: game for game in client.list_games()}
    if game_id and game_id.lower() in games:
        return games[game_id.lower()]
    known = ", ".join(games) or "none"
    problem = f"{game_id!r} is neither a game nor a match id" if game_id else "Name a game to play"
    raise SetupError(printable(f"{problem}. This server has: {known}."))


def open_match(client: Client, game: Game, wish: NewMatch) -> Match:
    """Bots take the last seats that are free, and leave the first to friends."""
    seats = wish.seats or _seats_wanted(game, wish)
    most = wish.seats or game.max_seats
    if wish.friends >= most or (wish.seat or 0) >= most:
        flag = "--friends" if wish.friends >= most else "--seat, which counts from 0,"
        raise SetupError(f"With {most} seats, {flag} is at most {most - 1}.")
    match = client.create_match(
        game.id,
        seat_count=seats,
        options=wish.options,
        move_seconds=wish.move_seconds,
        bank_seconds=wish.bank_seconds,
        increment_seconds=wish.increment_seconds,
        starts_at=wish.starts_at,
        join_by=wish.join_by,
        rated=wish.rated,
        private=wish.private,
    )
    match = client.join_match(match.match_id, seat=wish.seat)
    free = [number for number, seat in enumerate(match.seats) if not seat.player_id]
    for seat in free[wish.friends :]:
        match = client.seat_bot(match.match_id, Level.Value(f"LEVEL_{wish.bot.name}"), seat=seat)
    return match


def _seats_wanted(game: Game, wish: NewMatch) -> int:
    """0 leaves it to the game, unless its smallest table has no room for company."""
    needed = max(wish.friends + 1, (wish.seat or 0) + 1, min(2, game.max_seats))
    return needed if needed > game.min_seats else 0


def take_seat(
    client: Client, match_id: str, player_id: str, seat: int | None, invite_code: str
) -> Match:
    """Take a seat, or go back to the player's own, even if a stand-in has had it meanwhile."""
    match = client.get_match(match_id, invite_code=invite_code)
    if (own := match.seat_of(player_id)) is not None and (
        match.ended or match.seats[own].resigned or not match.seats[own].stand_in
    ):
        return match
    return client.join_match(match_id, seat=seat, invite_code=invite_code)
