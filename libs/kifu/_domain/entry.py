"""The one decoder of stored entries, and the checks on an entry's place in its match.

On a move's path, a repeated field is sliced before it is iterated: protobuf ends an iteration with
an exception, which costs more than the list.
"""

from collections.abc import Sequence

from google.protobuf.message import DecodeError
from msgspec import Struct

from kifu._domain.proof import entry_hash
from kifu._time import END_OF_9999_MS
from kifu.v1 import entry_pb2
from kifu.v1.entry_pb2 import EntryBody, MatchEnded, StoredEntry

_NOT_AN_ENTRY = "its bytes are not an entry"


class BrokenHistory(Exception):
    """An entry that can't be read, or that does not follow on from the one before it."""

    def __init__(self, version: int, why: str) -> None:
        super().__init__(version, why)
        self.version = version
        self.why = why

    def __str__(self) -> str:
        return f"version {self.version}: {self.why}"


class UnknownVersion(Exception):
    """A match whose format, lifecycle or rules this installation does not have."""


class Turn(Struct, frozen=True, array_like=True, gc=False):
    """A seat that the match waits for. The fields are those of kifu.v1.Turn."""

    seat: int
    since: int
    deadline_ms: int = 0
    running_since_ms: int = 0
    began_ms: int = 0


class DecodedEntry(Struct, frozen=True, gc=False):
    """An entry's body, with the exact bytes that it was hashed from."""

    body: EntryBody
    encoded: bytes
    hash: bytes
    turns: tuple[Turn, ...]
    """Those after the entry."""


def open_envelope(data: bytes, version: int = 0) -> StoredEntry:
    """The body's bytes, and on a match's last entry the signature and the id of its key.

    Here and below, `version` is where the caller expects the entry. It only names the fault.
    """
    try:
        return StoredEntry.FromString(data)
    except DecodeError:
        raise BrokenHistory(version, _NOT_AN_ENTRY) from None


def decode_body(encoded: bytes, version: int = 0) -> DecodedEntry:
    """Refuses times that JSON can't carry, since one would spoil a whole page of a list."""
    try:
        body = EntryBody.FromString(encoded)
    except DecodeError:
        raise BrokenHistory(version, _NOT_AN_ENTRY) from None
    if not 0 <= body.time_ms <= END_OF_9999_MS:
        raise BrokenHistory(version, "its time is not between 1970 and 9999")
    turns = [
        Turn(t.seat, t.since, t.deadline_ms, t.running_since_ms, t.began_ms) for t in turns_of(body)
    ]
    for turn in turns:
        if not (0 <= turn.deadline_ms <= END_OF_9999_MS and 0 <= turn.began_ms <= END_OF_9999_MS):
            raise BrokenHistory(version, "a deadline is not between 1970 and 9999")
    if body.HasField("header"):
        header = body.header
        if not all(0 <= t <= END_OF_9999_MS for t in (header.starts_at_ms, header.join_by_ms)):
            raise BrokenHistory(version, "an appointment is not between 1970 and 9999")
    return DecodedEntry(body, encoded, entry_hash(encoded), tuple(turns))


def decode(data: bytes, match_id: str | None = None, version: int = 0) -> DecodedEntry:
    """An entry as the event store holds it. `match_id` is the match that it is stored under."""
    entry = decode_body(open_envelope(data, version).body, version)
    if match_id is not None and entry.body.match_id != match_id:
        raise BrokenHistory(version, "the entry belongs to another match")
    return entry


def is_signed(data: bytes) -> bool:
    """Whether a stored entry is its match's last, told without decoding its body."""
    try:
        return bool(open_envelope(data).signature)
    except BrokenHistory:
        return False


def ending_of(body: EntryBody) -> MatchEnded | None:
    for event in body.events:
        if event.HasField("lifecycle") and event.lifecycle.HasField("match_ended"):
            return event.lifecycle.match_ended
    return None


def turns_of(body: EntryBody) -> Sequence[entry_pb2.Turn]:
    """The turns after an entry. Lifecycle 1 keeps them beside its events, and 2 in the last."""
    events = body.events
    return (events and events[-1].lifecycle.turns_set.turns[:]) or body.turns[:]


def check_link(body: EntryBody, match_id: str, version: int, previous_hash: bytes) -> None:
    """Raise unless this is that version of that match, and follows on from that hash."""
    if body.match_id != match_id:
        raise BrokenHistory(version, "the entry belongs to another match")
    if body.version != version:
        raise BrokenHistory(version, f"the entry in its place is version {body.version}")
    if body.previous_hash != previous_hash:
        raise BrokenHistory(version, "it does not follow on from the hash of the entry before it")
