"""A feed's cursor: for each game, a place in each partition of its log, and one in its ledger."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from kifu._errors import Code, Refusal
from kifu._eventstore import LogEntry
from kifu._eventstore.reading import fingerprint
from kifu._paging import bad_token, read_token, write_token
from kifu.rules._game import GAME_ID

# A game, a position and a fingerprint. Every release reads this kind, so it is preferred.
_LOGS_ONLY = "feed"
# A game, its log's places with a space between partitions, and its ledger's place.
_WHOLE = "feed 2"
_PLACE = re.compile(r"0:|[1-9][0-9]{0,17}:[0-9a-f]{16}")


class Place(NamedTuple):
    """The last entry that was read. Its fingerprint shows whether it is still there."""

    position: int = 0
    fingerprint: str = ""

    @classmethod
    def of(cls, stored: LogEntry) -> "Place":
        return cls(stored.position, fingerprint(stored))

    def __str__(self) -> str:
        return f"{self.position}:{self.fingerprint}"


class Cursor(NamedTuple):
    """Places by game. A game that has none is read from its beginning."""

    logs: dict[str, Place]
    ledgers: dict[str, Place]


def diverged(cause: str) -> Refusal:
    message = f"{cause} Read the feed from its beginning, or from now."
    return Refusal(Code.FAILED_PRECONDITION, "history_diverged", message)


def read_cursor(text: str) -> Cursor:
    cursor = Cursor({}, {})
    for game, log, ledger in _rows(text) if text else ():
        partitions = log.split(" ")
        if not (GAME_ID.fullmatch(game) and all(map(_PLACE.fullmatch, (*partitions, ledger)))):
            raise bad_token()
        if len(partitions) != 1:
            raise diverged(f"This cursor is of a log with {len(partitions)} partitions.")
        for places, place in (cursor.logs, partitions[0]), (cursor.ledgers, ledger):
            position, _, had = place.partition(":")
            if had:
                places[game] = Place(int(position), had)
    return cursor


def _rows(text: str) -> list[tuple[str, str, str]]:
    with suppress(Refusal):
        return list(_threes(read_token(text, _WHOLE, str, str, str, repeat=True)))
    rows = list(_threes(read_token(text, _LOGS_ONLY, str, int, str, repeat=True)))
    if not all(had for _, _, had in rows):
        raise bad_token()
    return [(game, f"{position}:{had}", str(Place())) for game, position, had in rows]


def _threes(values: list[object]) -> Iterator[tuple[str, str, str]]:
    each = map(str, values)
    return zip(each, each, each, strict=True)


def write_cursor(cursor: Cursor) -> str:
    logs, ledgers = cursor
    if not ledgers:
        values = (value for game in sorted(logs) for value in (game, *logs[game]))
        return write_token(_LOGS_ONLY, *values)
    rows = [
        (game, str(logs.get(game, Place())), str(ledgers.get(game, Place())))
        for game in sorted({*logs, *ledgers})
    ]
    return write_token(_WHOLE, *(value for row in rows for value in row))
