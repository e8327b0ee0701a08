"""Asks a gateway for records."""

import json
from collections.abc import Iterable, Iterator

from kifu._errors import Refusal
from kifu._ids import split_match_id
from kifu.client import Client, KifuError, Unavailable
from kifu.v1.table_pb2 import STATUS_ENDED
from kifu_cli.auditing.exporting import Fetched, Selection


def named(client: Client, match_ids: Iterable[str], invite_code: str = "") -> Iterator[Fetched]:
    """A refusal of one match is given as such. One that all would meet is raised."""
    for match_id in match_ids:
        try:
            # The id becomes a file's name, and may have come from the server.
            split_match_id(match_id)
            record = client.get_record_file(match_id, invite_code=invite_code)
        except (KifuError, Refusal) as error:
            if isinstance(error, Unavailable) or error.code == "UNAUTHENTICATED":
                raise
            yield Fetched(match_id, why_not=error.message)
            continue
        if _is_of(match_id, record):
            yield Fetched(match_id, record)
        else:
            yield Fetched(match_id, why_not="The server's answer is not that match's record.")


def selected(client: Client, selection: Selection) -> Iterator[Fetched]:
    matches = client.list_matches(
        game=selection.game,
        status=STATUS_ENDED,
        player=selection.player,
        ended_after=selection.ended_after,
        ended_before=selection.ended_before,
    )
    return named(client, (match.match_id for match in matches))


def _is_of(match_id: str, record: bytes) -> bool:
    try:
        return bool(json.loads(record)["matchId"] == match_id)
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
