"""The answers that hold a game's own messages, with those unpacked."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from kifu import _json
from kifu.client._games import GameMessages
from kifu.v1 import match_pb2 as pb
from kifu.v1 import table_pb2 as table

M = TypeVar("M", bound=Message)


class _Answer(Generic[M]):
    """Has every field of its message, whether or not a subclass lists it."""

    def __init__(self, message: M, game: GameMessages) -> None:
        self.message = message
        """As it came from the server."""
        self._game = game

    def to_dict(self) -> dict[str, Any]:
        """As the JSON routes give it."""
        return _json.to_dict(self.message, self._game.learnt)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Answer) and bool(self.message == other.message)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name != "message" and name in self.message.DESCRIPTOR.fields_by_name:
                return getattr(self.message, name)
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")


class Match(_Answer[pb.Match]):
    """A match at one version, as the caller may see it."""

    match_id: str
    game: str
    rules_version: int
    version: int
    hash: str
    commitment: str
    status: table.Status.ValueType
    rated: bool
    private: bool
    created_at: Timestamp
    ended_at: Timestamp
    seats: Sequence[table.Seat]
    to_act: Sequence[int]
    outcome: table.Outcome
    clock: table.Clock
    invite_code: str
    creator_id: str
    reference: str
    reserved: Sequence[pb.ReservedSeat]
    starts_at: Timestamp
    join_by: Timestamp
    ladder: str
    rematch_of: str
    no_rematch: bool
    hosted: bool
    paused: bool
    paused_by_host: bool
    pause_requests: Sequence[int]
    draw_offers: Sequence[int]
    absent_seconds: int
    unusual_options: Sequence[str]
    lifecycle_version: int

    @cached_property
    def options(self) -> Any:
        """The game's Options."""
        return self._game.unpack(self.message.options)

    @cached_property
    def view(self) -> Any:
        """The game's View, or None before the start."""
        return self._game.unpack(self.message.view)

    @cached_property
    def legal_moves(self) -> list[Any]:
        """The caller's, as bare moves. Each can be given to `make_move`."""
        return [self._game.unwrap(move) for move in self.message.legal_moves]

    @property
    def ended(self) -> bool:
        return self.message.status == table.STATUS_ENDED

    def seat_of(self, player_id: str) -> int | None:
        taken = (n for n, seat in enumerate(self.seats) if seat.player_id == player_id)
        return next(taken, None) if player_id else None

    def __repr__(self) -> str:
        return f"<Match {self.match_id} at version {self.version}>"


class Entry(_Answer[pb.Entry]):
    """One accepted command and what it caused."""

    version: int
    hash: str
    time: Timestamp
    actor: table.Actor
    command: str
    command_id: str
    to_act: Sequence[int]
    sentences: Sequence[pb.Sentence]

    @property
    def seat(self) -> int | None:
        return self.message.seat if self.message.HasField("seat") else None

    @cached_property
    def move(self) -> Any:
        """The bare move, or None if there was none that the caller may see."""
        return self._game.unwrap(self.message.move)

    @cached_property
    def events(self) -> list[Any]:
        """Bare events: the game's, and the lifecycle's from `kifu.v1.entry_pb2`."""
        return [self._game.unwrap(event) for event in self.message.events]

    def lines(self, names: Sequence[str]) -> list[str]:
        """The sentences, if a language was asked for, with one name for each seat put in."""
        return [
            "".join(names[part.seat] if part.HasField("seat") else part.text for part in each.parts)
            for each in self.sentences
        ]

    def __repr__(self) -> str:
        return f"<Entry {self.version}: {self.command}>"


class MoveResult(_Answer[pb.MoveResult]):
    """A move that is on disk."""

    version: int
    hash: str

    def __init__(self, message: pb.MoveResult, game: GameMessages, match_id: str) -> None:
        super().__init__(message, game)
        self.match_id = match_id

    @cached_property
    def events(self) -> list[Any]:
        """As in `Entry`."""
        return [self._game.unwrap(event) for event in self.message.events]

    def __repr__(self) -> str:
        return f"<MoveResult {self.match_id} at version {self.version}>"


class Update(_Answer[pb.Update]):
    """What a watch yields. A later watch can go on from its `version` and `hash`."""

    match_id: str

    @cached_property
    def entry(self) -> Entry | None:
        """None only in a watch's first update, if that has no entry to tell of."""
        return Entry(self.message.entry, self._game) if self.message.HasField("entry") else None

    @cached_property
    def match(self) -> Match | None:
        """None while the watch is catching up, and if no view was asked for."""
        return Match(self.message.match, self._game) if self.message.HasField("match") else None

    @property
    def version(self) -> int:
        return self.message.entry.version or self.message.match.version

    @property
    def hash(self) -> str:
        return self.message.entry.hash or self.message.match.hash

    def __repr__(self) -> str:
        return f"<Update {self.match_id} at version {self.version}>"
