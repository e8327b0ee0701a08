"""The one audience filter. Whatever leaves a running match for a caller is built here."""

from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import Any

from google.protobuf import any_pb2
from google.protobuf.message import Message

from kifu._domain.draft import LIFECYCLE_EVENTS, outcome_message
from kifu._domain.state import Actor, MatchState
from kifu._schema import url_of
from kifu._time import timestamp
from kifu._wire import Fields
from kifu.rules import Game
from kifu.v1.entry_pb2 import EntryBody, LifecycleEvent
from kifu.v1.match_pb2 import Entry, Match, MoveResult
from kifu.v1.table_pb2 import ROLE_AUDITOR, ROLE_HOST, ROLE_PLAYER, ROLE_SYSTEM, STATUS_ENDED

_ANY, _ENTRY, _MATCH, _MOVED = map(Fields, (any_pb2.Any, Entry, Match, MoveResult))

_type_of: Callable[[Any], bytes] = cache(lambda kind: _ANY.type_url(url_of(kind).encode()))
"""The first half of an Any that holds this kind of message."""


def may_know_of(match: MatchState, caller: Actor, invited: bool) -> bool:
    """Whether a match exists, as far as this caller is concerned."""
    if not match.terms.private or invited or caller.role in (ROLE_HOST, ROLE_SYSTEM):
        return True
    if caller.role == ROLE_AUDITOR:
        return match.status == STATUS_ENDED
    return (
        caller == match.terms.creator
        or match.seat_of(caller) is not None
        or (caller.role == ROLE_PLAYER and any(p.reserved_for == caller.id for p in match.places))
    )


class Sight:
    """One entry, as each seat may see it. None is a spectator's seat.

    Salts, entropy and command ids are left out: only the record has them.
    """

    __slots__ = ("_events", "_game", "_move_audience", "body", "hash", "privileged")

    def __init__(self, game: Game, body: EntryBody, digest: bytes = b"") -> None:
        self._game = game
        self.body = body
        self.hash = digest.hex().encode()
        self.privileged: set[int] = set()
        """The seats that see more than a spectator does."""
        self._move_audience = self._audience(body, "move_audience")
        self._events: list[tuple[bytes, Collection[int] | None]] = []
        for event in body.events:
            if data := event.game:
                packed = _type_of(game.event) + _ANY.value(data)
            else:
                packed = _type_of(LifecycleEvent) + _ANY.value(event.lifecycle.SerializeToString())
            self._events.append((packed, self._audience(event, "audience")))

    def _audience(self, holder: Message, field: str) -> Collection[int] | None:
        if not holder.HasField(field):
            return None
        self.privileged.update(seats := tuple(getattr(holder, field).seats))
        return seats

    def _packed_events(self, seat: int | None) -> list[bytes]:
        return [packed for packed, seats in self._events if seats is None or seat in seats]

    def events(self, seat: int | None) -> Iterator[Message]:
        """The bare events, the game's and the lifecycle's."""
        for packed in self._packed_events(seat):
            kinds = self._game.events
            if packed.startswith(_type_of(LifecycleEvent)):
                kinds = LIFECYCLE_EVENTS
            yield kinds.decode(any_pb2.Any.FromString(packed).value)

    def entry(self, seat: int | None) -> bytes:
        """An encoded Entry."""
        body, command = self.body, self.body.command
        kind = command.WhichOneof("kind") or ""
        fields = [
            _ENTRY.version(body.version),
            _ENTRY.hash(self.hash),
            _ENTRY.time(timestamp(body.time_ms).SerializeToString()),
            _ENTRY.actor(body.actor.SerializeToString()),
            _ENTRY.command(kind.encode()),
            _ENTRY.to_act(bytes([turn.seat for turn in body.turns])),
            *map(_ENTRY.events, self._packed_events(seat)),
        ]
        if body.HasField("seat"):
            fields.append(_ENTRY.seat(body.seat))
        if kind == "move" and (self._move_audience is None or seat in self._move_audience):
            fields.append(_ENTRY.move(_type_of(self._game.move) + _ANY.value(command.move)))
        return b"".join(fields)

    def move_result(self) -> bytes:
        """An encoded MoveResult, for the mover."""
        events = map(_MOVED.events, self._packed_events(self.body.seat))
        return b"".join([_MOVED.version(self.body.version), _MOVED.hash(self.hash), *events])


def view_for(match: MatchState, seat: int | None) -> Message:
    """Only from the start on."""
    view: Message = match.terms.rules.view(match.table, seat)
    return view


def encoded_match(match: MatchState, seat: int | None) -> bytes:
    """A Match without its options and legal moves, which can be joined on."""
    fields = [
        match.heading or _heading(match),
        _MATCH.version(match.version),
        _MATCH.hash(match.hash.hex().encode()),
        _MATCH.to_act(bytes([turn.seat for turn in match.turns])),
    ]
    if match.started:
        view = view_for(match, seat).SerializeToString()
        fields.append(_MATCH.view(_type_of(match.terms.game.view) + _ANY.value(view)))
    return b"".join(fields)


def encoded_legal_moves(match: MatchState, seat: int | None) -> bytes:
    """A Match with nothing else."""
    if seat is None or not match.turn_of(seat):
        return b""
    game, moves = match.terms.game, match.terms.rules.legal_moves(match.table, seat)
    kind, encode = _type_of(game.move), game.moves.encode
    return b"".join([_MATCH.legal_moves(kind + _ANY.value(encode(move))) for move in moves])


def show_match(shown: Match, match: MatchState, seat: int | None, *, legal_moves: bool) -> Match:
    """Fills an empty Match, options included."""
    terms = match.terms
    shown.MergeFromString(
        encoded_match(match, seat)
        + _MATCH.options(_type_of(terms.game.options) + _ANY.value(terms.options_bytes))
        + (encoded_legal_moves(match, seat) if legal_moves else b"")
    )
    return shown


def _heading(match: MatchState) -> bytes:
    """The fields that a plain move leaves as they are, unless there is a clock."""
    terms = match.terms
    shown = Match(
        match_id=terms.match_id,
        game=terms.game.id,
        rules_version=terms.rules.version,
        commitment=terms.commitment.hex(),
        status=match.status,
        rated=terms.rated,
        private=terms.private,
        created_at=timestamp(terms.created_ms),
        creator_id=terms.creator.id if terms.creator.role == ROLE_PLAYER else "",
    )
    match.add_seats(shown.seats)
    shown.clock.move_seconds = terms.move_seconds
    if match.outcome:
        shown.outcome.CopyFrom(outcome_message(match.outcome))
        shown.ended_at.CopyFrom(timestamp(match.time_ms))
    if not terms.move_seconds:
        match.heading = shown.SerializeToString()
        return match.heading
    for turn in match.turns:
        shown.seats[turn.seat].deadline.CopyFrom(timestamp(turn.deadline_ms))
    return shown.SerializeToString()
