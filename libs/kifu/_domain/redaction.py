"""Who may see what. All that leaves a running match for a caller has been asked about here.

A viewer is a seat's number, or None for a spectator. Only the record shows salts and entropy.
"""

from collections.abc import Collection, Iterator

from google.protobuf.message import Message

from kifu._domain.draft import LIFECYCLE_EVENTS
from kifu._domain.summary import Actor, Summary
from kifu.rules import Audience, Game
from kifu.v1.entry_pb2 import EntryBody, Event
from kifu.v1.table_pb2 import ROLE_AUDITOR, ROLE_HOST, ROLE_PLAYER, ROLE_SYSTEM


def may_know_of(match: Summary, caller: Actor, invited: bool) -> bool:
    """Whether a match exists, as far as this caller is concerned."""
    if not match.terms.private or invited or caller.role in (ROLE_HOST, ROLE_SYSTEM):
        return True
    if caller.role == ROLE_AUDITOR:
        return match.ended
    return (
        caller == match.terms.creator
        or match.seat_of(caller) is not None
        or (caller.role == ROLE_PLAYER and any(s.reserved_for == caller.id for s in match.seats))
    )


def may_look_from_any_seat(match: Summary, support: bool) -> bool:
    """Anyone may once the match has ended, and the host's support desk always."""
    return match.ended or support


def sees(viewer: int | None, audience: Audience) -> bool:
    return audience is None or viewer in audience


def event_audience(event: Event) -> Collection[int] | None:
    return event.audience.seats[:] if event.HasField("audience") else None


def move_audience(body: EntryBody) -> Collection[int] | None:
    return body.move_audience.seats[:] if body.HasField("move_audience") else None


def bare_event(game: Game, event: Event) -> Message:
    """The member of the game's Event, or of LifecycleEvent. Raises `DecodeError`."""
    if event.HasField("lifecycle"):
        return LIFECYCLE_EVENTS.unwrap(event.lifecycle)
    return game.events.decode(event.game)


def events_seen(game: Game, body: EntryBody, viewer: int | None) -> Iterator[Message]:
    """An entry's bare events, less those that the viewer may not see."""
    return (bare_event(game, one) for one in body.events[:] if sees(viewer, event_audience(one)))
