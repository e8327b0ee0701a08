"""The one audience filter. Whatever leaves a running match for a caller is built here."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from google.protobuf import any_pb2
from google.protobuf.message import Message

from kifu._match.draft import LIFECYCLE_EVENTS, outcome_message
from kifu._match.state import Actor, MatchState
from kifu._schema import url_of
from kifu._time import timestamp
from kifu.rules import Game
from kifu.v1.entry_pb2 import EntryBody, Event, LifecycleEvent
from kifu.v1.match_pb2 import Entry, Match
from kifu.v1.table_pb2 import ROLE_AUDITOR, ROLE_HOST, ROLE_PLAYER, ROLE_SYSTEM, STATUS_ENDED

_url: Callable[[Any], str] = cache(url_of)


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


def privileged_seats(body: EntryBody) -> set[int]:
    """The seats that see more of an entry than a spectator does."""
    seats = set(body.move_audience.seats)
    for event in body.events:
        if event.HasField("audience"):
            seats.update(event.audience.seats)
    return seats


def _visible(body: EntryBody, seat: int | None) -> list[Event]:
    return [e for e in body.events if not e.HasField("audience") or seat in e.audience.seats]


def events_for(game: Game, body: EntryBody, seat: int | None) -> Iterator[Message]:
    """The bare events, the game's and the lifecycle's, that a seat may see."""
    for event in _visible(body, seat):
        if event.HasField("lifecycle"):
            yield LIFECYCLE_EVENTS.unwrap(event.lifecycle)
        else:
            yield game.events.decode(event.game)


def entry_for(game: Game, body: EntryBody, digest: bytes, seat: int | None) -> Entry:
    """Salts, entropy and command ids are not copied: only the record has them."""
    command = body.command.WhichOneof("kind") or ""
    entry = Entry(
        version=body.version,
        hash=digest.hex(),
        time=timestamp(body.time_ms),
        actor=body.actor,
        command=command,
        to_act=[turn.seat for turn in body.turns],
    )
    if body.HasField("seat"):
        entry.seat = body.seat
    if command == "move" and (
        not body.HasField("move_audience") or seat in body.move_audience.seats
    ):
        entry.move.type_url, entry.move.value = _url(game.move), body.command.move
    add_events(entry.events, game, body, seat)
    return entry


def add_events(events: Any, game: Game, body: EntryBody, seat: int | None) -> None:
    """Fill a repeated Any with the events that a seat may see."""
    add, game_event = events.add, _url(game.event)
    for event in _visible(body, seat):
        if event.HasField("lifecycle"):
            add(type_url=_url(LifecycleEvent), value=event.lifecycle.SerializeToString())
        else:
            add(type_url=game_event, value=event.game)


def view_for(match: MatchState, seat: int | None) -> Message:
    """Only from the start on."""
    view: Message = match.terms.rules.view(match.table, seat)
    return view


def legal_moves_for(match: MatchState, seat: int | None) -> list[any_pb2.Any]:
    if seat is None or not match.turn_of(seat):
        return []
    game = match.terms.game
    url, encode = _url(game.move), game.moves.encode
    moves = match.terms.rules.legal_moves(match.table, seat)
    return [any_pb2.Any(type_url=url, value=encode(move)) for move in moves]


def match_for(match: MatchState, seat: int | None, *, options: bool, legal_moves: bool) -> Match:
    terms = match.terms
    shown = Match(
        match_id=terms.match_id,
        game=terms.game.id,
        rules_version=terms.rules.version,
        version=match.version,
        hash=match.hash.hex(),
        commitment=terms.commitment.hex(),
        status=match.status,
        rated=terms.rated,
        private=terms.private,
        created_at=timestamp(terms.created_ms),
        seats=[place.public() for place in match.places],
        to_act=[turn.seat for turn in match.turns],
        creator_id=terms.creator.id if terms.creator.role == ROLE_PLAYER else "",
    )
    shown.clock.move_seconds = terms.move_seconds
    if terms.move_seconds:
        for turn in match.turns:
            shown.seats[turn.seat].deadline.CopyFrom(timestamp(turn.deadline_ms))
    if match.started:
        shown.view.type_url = _url(terms.game.view)
        shown.view.value = view_for(match, seat).SerializeToString()
    if match.outcome:
        shown.outcome.CopyFrom(outcome_message(match.outcome))
        shown.ended_at.CopyFrom(timestamp(match.time_ms))
    if options:
        shown.options.type_url, shown.options.value = _url(terms.game.options), terms.options_bytes
    if legal_moves:
        shown.legal_moves.extend(legal_moves_for(match, seat))
    return shown
