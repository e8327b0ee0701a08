"""`kifu play`."""

from pathlib import Path
from typing import Annotated

import typer

from kifu._errors import SetupError
from kifu.client._core import DEFAULT_SERVER
from kifu_cli.auditing.exporting import parse_time
from kifu_cli.auditing.output import say
from kifu_cli.connection import ServerOption, TokenOption, addresses, connect_player
from kifu_cli.game_options import OPTIONS_HELP, read_options
from kifu_cli.terminal import seating, wording
from kifu_cli.terminal.playing import Sitting, WayBack
from kifu_cli.terminal.screen import Screen, tolerate_any_encoding
from kifu_cli.terminal.seating import BotLevel
from kifu_cli.terminal.wording import Language

app = typer.Typer(add_completion=False)

_NEW, _OLD = "A new match", "A match that exists"
_CLOCKS = ("clock", "bank", "increment")
# The flags that each way into a seat has a use for.
_USES = {
    "a new match": (
        "bot",
        "seats",
        "seat",
        "friends",
        "options",
        "rated",
        "private",
        "starts_at",
        "join_by",
        *_CLOCKS,
    ),
    "--find": ("find", "seats", "rated", *_CLOCKS),
    "a match id": ("seat", "invite"),
    "--rematch": ("rematch",),
    "--decline": ("decline",),
}


@app.command()
def play(
    what: Annotated[
        str | None,
        typer.Argument(metavar="GAME", help="A game, or the id of a match to join or resume."),
    ] = None,
    bot: Annotated[
        BotLevel | None,
        typer.Option(help="How well bots play.", show_default="casual", rich_help_panel=_NEW),
    ] = None,
    seats: Annotated[
        int | None, typer.Option(min=1, max=32, help="How many seats.", rich_help_panel=_NEW)
    ] = None,
    friends: Annotated[
        int | None,
        typer.Option(min=0, max=31, help="Seats to keep for friends.", rich_help_panel=_NEW),
    ] = None,
    find: Annotated[
        bool, typer.Option("--find", help="Be paired with other people.", rich_help_panel=_NEW)
    ] = False,
    options: Annotated[str | None, typer.Option(help=OPTIONS_HELP, rich_help_panel=_NEW)] = None,
    clock: Annotated[
        int | None,
        typer.Option(min=0, max=2**32 - 1, help="Seconds for each move.", rich_help_panel=_NEW),
    ] = None,
    bank: Annotated[
        int | None,
        typer.Option(min=0, max=2**32 - 1, help="Seconds for all moves.", rich_help_panel=_NEW),
    ] = None,
    increment: Annotated[
        int | None,
        typer.Option(min=0, max=2**32 - 1, help="Seconds that a move earns.", rich_help_panel=_NEW),
    ] = None,
    starts_at: Annotated[
        str | None, typer.Option(help="A time, as 2027-01-09T18:30+09:00.", rich_help_panel=_NEW)
    ] = None,
    join_by: Annotated[
        str | None, typer.Option(help="When to stop waiting for friends.", rich_help_panel=_NEW)
    ] = None,
    rated: Annotated[
        bool | None,
        typer.Option(
            "--rated/--unrated", help="Rated by default only with --find.", rich_help_panel=_NEW
        ),
    ] = None,
    private: Annotated[
        bool | None,
        typer.Option(
            "--private/--public", help="Private by default with --friends.", rich_help_panel=_NEW
        ),
    ] = None,
    invite: Annotated[
        str | None, typer.Option(help="A private match's invite code.", rich_help_panel=_OLD)
    ] = None,
    rematch: Annotated[
        bool, typer.Option("--rematch", help="Play an ended match again.", rich_help_panel=_OLD)
    ] = False,
    decline: Annotated[
        bool, typer.Option("--decline", help="Refuse the seat kept for you.", rich_help_panel=_OLD)
    ] = False,
    seat: Annotated[int | None, typer.Option(min=0, max=31, help="Your seat, from 0.")] = None,
    name: Annotated[
        str | None, typer.Option(help="Your name as a guest.", show_default="the last one used")
    ] = None,
    language: Annotated[Language, typer.Option(help="The table's language.")] = Language.EN,
    receipts: Annotated[
        Path | None, typer.Option(help="A file for a signed receipt of each of your moves.")
    ] = None,
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """Play in the terminal: against bots by default, or with friends or strangers."""
    match_id = what if what and "-" in what else ""
    way = "--rematch" if rematch else "--decline" if decline else "a match id"
    way = way if match_id else "a new match"
    _refuse_unused(
        "--find" if find and not match_id else way,
        bot=bot,
        seats=seats,
        seat=seat,
        friends=friends,
        options=options,
        clock=clock,
        bank=bank,
        increment=increment,
        starts_at=starts_at,
        join_by=join_by,
        decline=decline or None,
        rated=rated,
        private=private,
        invite=invite,
        find=find or None,
        rematch=rematch or None,
    )
    if name and token:
        raise SetupError("--name is for a guest, but --token (or KIFU_TOKEN) says who you are.")
    wish = seating.NewMatch(
        seats=seats,
        seat=seat,
        friends=friends or 0,
        bot=bot or BotLevel.CASUAL,
        options=read_options(options),
        move_seconds=clock or 0,
        bank_seconds=bank or 0,
        increment_seconds=increment or 0,
        starts_at=parse_time(starts_at, "--starts-at"),
        join_by=parse_time(join_by, "--join-by"),
        rated=find if rated is None else rated,
        private=bool(friends) if private is None else private,
    )
    tolerate_any_encoding()
    with connect_player(server, token, name, receipts) as (client, player):
        if decline:
            client.leave_match(match_id)
            say(wording.DECLINED.into(language))
            return
        if rematch:
            match = client.rematch(match_id)
        elif match_id:
            match = seating.take_seat(client, match_id, player.player_id, seat, invite or "")
        elif find:
            game = seating.find_game(client, what)
            say(wording.SEARCHING.into(language))
            match = client.find_match(
                game.id,
                seat_count=seats or 0,
                move_seconds=wish.move_seconds,
                bank_seconds=wish.bank_seconds,
                increment_seconds=wish.increment_seconds,
                rated=wish.rated,
            )
        else:
            match = seating.open_match(client, seating.find_game(client, what), wish)
        found = addresses(server)
        way_back = WayBack(
            server=[] if found == [DEFAULT_SERVER] else ["--server", ",".join(found)],
            seat=[] if token else ["--name", player.name],
        )
        Sitting(client, Screen(client, match, player.player_id, language.value), way_back).play()


def _refuse_unused(way: str, **flags: object) -> None:
    for flag, value in flags.items():
        if value is not None and flag not in _USES[way]:
            raise SetupError(f"--{flag.replace('_', '-')} does not go with {way}.")
