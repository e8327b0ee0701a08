"""A feed's cursor: for each game, a place in each partition of its log, and one in its ledger."""

import base64
import re
from collections.abc import Iterator
from typing import NamedTuple

from kifu._errors import Code, Refusal
from kifu._eventstore import LogEntry
from kifu._eventstore.reading import fingerprint
from kifu._paging import bad_token, read_token, write_token
from kifu._partitions import MOST_PARTITIONS, Partition, partitions_of
from kifu.rules._game import GAME_ID

# A game, a position and a fingerprint. Every release reads this kind, so it is preferred.
_RELEASED = "feed"
_FINGERPRINT = re.compile(r"[0-9a-f]{16}")
# Otherwise each game is its id, a dot, and its ledger's and partitions' places in base64.
_POSITION_BYTES, _PLACE_BYTES = 6, 9
_GAME = re.compile(rf"({GAME_ID.pattern})\.((?:[\w-]{{12}}){{2,{MOST_PARTITIONS + 1}}})", re.ASCII)
_MOST_GAMES = 256


class Place(NamedTuple):
    """The last entry that was read. Its fingerprint, or the start of that, shows if it is there."""

    position: int = 0
    fingerprint: str = ""

    @classmethod
    def of(cls, stored: LogEntry) -> "Place":
        return cls(stored.position, fingerprint(stored))

    def names(self, stored: LogEntry) -> bool:
        return stored.position == self.position and fingerprint(stored).startswith(self.fingerprint)


class Cursor(NamedTuple):
    """A partition that has no place is read from its beginning."""

    logs: dict[Partition, Place]
    ledgers: dict[Partition, Place]


def diverged(cause: str) -> Refusal:
    message = f"{cause} Read the feed from its beginning, or from now."
    return Refusal(Code.FAILED_PRECONDITION, "history_diverged", message)


def read_cursor(text: str, count: int) -> Cursor:
    """`count` is the log's number of partitions."""
    cursor = Cursor({}, {})
    for game, ledger, places in _packed(text) if "." in text else _released(text):
        if len(places) != count:
            raise diverged(
                f"This cursor is from before the log was moved from {len(places)} to {count}"
                " partitions, which gave every entry a new position."
            )
        placed = zip(partitions_of(game, count), places, strict=True)
        cursor.logs.update({partition: place for partition, place in placed if place.position})
        if ledger.position:
            cursor.ledgers[Partition(game)] = ledger
    return cursor


def _released(text: str) -> Iterator[tuple[str, Place, list[Place]]]:
    values = map(str, read_token(text, _RELEASED, str, int, str, repeat=True) if text else ())
    for game, position, had in zip(values, values, values, strict=True):
        if (
            not (GAME_ID.fullmatch(game) and _FINGERPRINT.fullmatch(had))
            or not 0 < int(position) < 256**_POSITION_BYTES
        ):
            raise bad_token()
        yield game, Place(), [Place(int(position), had)]


def _packed(text: str) -> Iterator[tuple[str, Place, list[Place]]]:
    for part in text.split("~", _MOST_GAMES):
        if not (found := _GAME.fullmatch(part)):
            raise bad_token()
        data = base64.urlsafe_b64decode(found[2])
        each = (data[start : start + _PLACE_BYTES] for start in range(0, len(data), _PLACE_BYTES))
        ledger, *places = (
            Place(int.from_bytes(one[:_POSITION_BYTES]), one[_POSITION_BYTES:].hex())
            for one in each
        )
        yield found[1], ledger, places


def write_cursor(cursor: Cursor, count: int) -> str:
    logs, ledgers = cursor
    whole = all(_FINGERPRINT.fullmatch(place.fingerprint) for place in logs.values())
    if not ledgers and (not logs or (count == 1 and whole)):
        values = (value for one in sorted(logs) for value in (one.game, *logs[one]))
        return write_token(_RELEASED, *values)
    parts = []
    for game in sorted({partition.game for partition in (*logs, *ledgers)}):
        places = [ledgers.get(Partition(game)), *map(logs.get, partitions_of(game, count))]
        data = b"".join(_pack(place or Place()) for place in places)
        parts.append(f"{game}.{base64.urlsafe_b64encode(data).decode()}")
    return "~".join(parts)


def _pack(place: Place) -> bytes:
    data = place.position.to_bytes(_POSITION_BYTES) + bytes.fromhex(place.fingerprint)
    return data[:_PLACE_BYTES].ljust(_PLACE_BYTES, b"\0")
