"""The commitments that a client was shown before it sent entropy, and the alarm if one changes."""

from collections.abc import Iterable
from typing import NamedTuple

from cachetools import LRUCache
from google.protobuf import any_pb2
from google.protobuf.message import Message

from kifu._domain import proof
from kifu._schema import url_of
from kifu.client._errors import CommitmentChanged
from kifu.v1.entry_pb2 import LifecycleEvent, MatchEnded
from kifu.v1.match_pb2 import Entry, EntryPage, Match, MoveResult, Receipt, Update
from kifu.v1.record_pb2 import Record, RecordedEntry

_LIFECYCLE = url_of(LifecycleEvent)
_HASHED = (Match, Entry, RecordedEntry, Receipt)
_MOST_HELD = 10_000


class Held(NamedTuple):
    commitment: str
    receipt: Receipt
    """Of entry 1, whose hash covers the commitment."""


class Commitments:
    def __init__(self) -> None:
        self._held: LRUCache[str, Held] = LRUCache(_MOST_HELD)

    def get(self, match_id: str) -> Held | None:
        return self._held.get(match_id)

    def hold(self, match: Match, receipt: Receipt) -> None:
        """The first that is held for a match stays."""
        self._held.setdefault(match.match_id, Held(match.commitment, receipt))
        self.check(match.match_id, match)

    def check(self, match_id: str, answer: Message) -> None:
        """Raises `CommitmentChanged` if the answer contradicts what is held for that match."""
        held = self._held.get(match_id)
        if held and (sign := _contradiction(held, answer)):
            raise changed(match_id, sign)


def changed(match_id: str, sign: str) -> CommitmentChanged:
    message = (
        f"The dice of {match_id} can't be trusted: after you were shown its commitment, {sign}."
        " Keep your receipt of entry 1, which kifu verify holds against the record."
    )
    error = CommitmentChanged("ABORTED", "commitment_changed", message)
    error.match_id = match_id
    return error


def ending_in(events: Iterable[any_pb2.Any]) -> MatchEnded | None:
    for packed in events:
        if packed.type_url == _LIFECYCLE:
            event = LifecycleEvent.FromString(packed.value)
            if event.HasField("match_ended"):
                return event.match_ended
    return None


def _contradiction(held: Held, answer: Message) -> str:
    if isinstance(answer, Match | Record) and answer.commitment != held.commitment:
        return "the server showed another"
    if isinstance(answer, _HASHED) and answer.version == 1 and answer.hash != held.receipt.hash:
        return "the server showed another first entry than it had signed"
    if isinstance(answer, Entry | RecordedEntry | MoveResult):
        ending = ending_in(answer.events)
        if ending and ending.seed and proof.commitment(ending.seed).hex() != held.commitment:
            return "the server revealed a seed that does not fit it"
    parts: Iterable[Message] = ()
    if isinstance(answer, EntryPage | Record):
        parts = answer.entries
    elif isinstance(answer, Update):
        parts = [getattr(answer, name) for name in ("entry", "match") if answer.HasField(name)]
    return next(filter(None, (_contradiction(held, part) for part in parts)), "")
