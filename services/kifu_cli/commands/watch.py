"""`kifu watch`."""

import json
from contextlib import suppress
from typing import Annotated

import typer

from kifu.client import Client, KifuError, Watch
from kifu_cli.connection import ServerOption, TokenOption, connect
from kifu_cli.terminal import wording
from kifu_cli.terminal.screen import RECENT_ENTRIES, Screen, tolerate_any_encoding
from kifu_cli.terminal.wording import Language

app = typer.Typer(add_completion=False)

# Moves that come in a rush, as bots' do, share one board.
_LULL_SECONDS = 0.2


@app.command()
def watch(
    match_id: Annotated[str, typer.Argument(metavar="MATCH", help="The match's id.")],
    after: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=2**32 - 1,
            help="Tell what came after this version; 0 tells all.",
            show_default="the last few entries",
        ),
    ] = None,
    invite: Annotated[str, typer.Option(help="A private match's invite code.")] = "",
    board: Annotated[bool, typer.Option(help="Show the board as it changes.")] = True,
    language: Annotated[Language, typer.Option(help="The table's language.")] = Language.EN,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON an update.")
    ] = False,
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """Follow a match until it ends. One in which you have a seat is shown from that seat."""
    tolerate_any_encoding()
    with connect(server, token) as client:
        match = client.get_match(match_id, invite_code=invite)
        if after is None:
            after = max(0, match.version - RECENT_ENTRIES)
        elif after > match.version:
            raise typer.BadParameter(
                f"the match is at version {match.version}", param_hint="--after"
            )
        with client.watch(
            match_id, after=after, view=board, language=language.value, invite_code=invite
        ) as updates:
            if as_json:
                for update in updates:
                    typer.echo(json.dumps(update.to_dict()))
            else:
                _show(Screen(client, match, _player_id(client), language.value), updates, board)


def _show(screen: Screen, updates: Watch, board: bool) -> None:
    screen.open()
    board_is_due = False
    while True:
        with suppress(TimeoutError):
            if update := updates.next(_LULL_SECONDS if board_is_due else None):
                screen.tell(update)
                board_is_due = board and update.match is not None
                continue
            if not board_is_due:
                return
        screen.show_board()
        board_is_due = False
        if screen.match.to_act:
            screen.say(wording.TO_ACT, screen.named(screen.match.to_act))


def _player_id(client: Client) -> str:
    with suppress(KifuError):  # A server key is nobody's.
        return client.get_player().player_id if client.token else ""
    return ""
