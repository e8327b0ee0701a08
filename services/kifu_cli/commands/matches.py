"""`kifu matches`."""

from enum import StrEnum
from typing import Annotated

import typer

from kifu._errors import SetupError
from kifu._json import to_dict
from kifu.v1.requests_pb2 import ListMatchesResponse
from kifu.v1.table_pb2 import Status
from kifu_cli.auditing.exporting import parse_time
from kifu_cli.auditing.output import say, say_json
from kifu_cli.connection import ServerOption, TokenOption, connect
from kifu_cli.terminal.listing import say_matches

app = typer.Typer(add_completion=False)

_PAGE_ROWS = 50
_TIME = "a date, or a time such as 2026-09-01T18:30+09:00. Without a zone it is UTC."


class Stage(StrEnum):
    OPEN = "open"
    PLAYING = "playing"
    ENDED = "ended"


@app.command()
def matches(
    game: Annotated[str, typer.Option(help="Only this game's.")] = "",
    status: Annotated[Stage | None, typer.Option(case_sensitive=False, help="Only these.")] = None,
    player: Annotated[str, typer.Option(help="Only those of the player with this id.")] = "",
    mine: Annotated[bool, typer.Option("--mine", help="Only your own.")] = False,
    reference: Annotated[str, typer.Option(help="The host's reference; needs a server key.")] = "",
    ended_after: Annotated[str | None, typer.Option(help=f"Ended from then on: {_TIME}")] = None,
    ended_before: Annotated[str | None, typer.Option(help="Ended before then.")] = None,
    limit: Annotated[int, typer.Option(min=0, help="At most so many; 0 lists all.")] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """List a server's matches, newest first."""
    if mine and player:
        raise SetupError("Give --mine or --player, not both.")
    since, until = (
        parse_time(ended_after, "--ended-after"),
        parse_time(ended_before, "--ended-before"),
    )
    found = ListMatchesResponse()
    with connect(server, token) as client:
        more = bool(client.token) or not mine  # Who has never signed in has no matches.
        while more and not 0 < limit <= len(found.matches):
            page = client.list_matches(
                game=game,
                status=Status.Value(f"STATUS_{status.name if status else 'UNSPECIFIED'}"),
                player="me" if mine else player,
                reference=reference,
                ended_after=since,
                ended_before=until,
                page_size=min(_PAGE_ROWS, limit - len(found.matches)) if limit else 0,
            ).page(found.next_page_token)
            found.MergeFrom(page)
            found.next_page_token = page.next_page_token
            more = bool(page.next_page_token)
    if as_json:
        say_json(to_dict(found))
    elif found.matches:
        say_matches(found.matches, found.names)
        if more:
            say("There are more: raise --limit, or give --limit 0 for all.", err=True)
    else:
        say("No matches.")
