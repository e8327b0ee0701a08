"""What the read models know of one match, and how an entry changes it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from kifu._domain.proof import entry_hash
from kifu._domain.state import FORMAT_VERSION, LIFECYCLE_VERSION, check_link
from kifu._time import timestamp
from kifu.rules._game import MOST_SEATS
from kifu.v1.entry_pb2 import EntryBody, LifecycleEvent, MatchEnded, Turn
from kifu.v1.match_pb2 import MatchSummary
from kifu.v1.projection_service_pb2 import Unfinished
from kifu.v1.table_pb2 import (
    LEVEL_UNSPECIFIED,
    ROLE_PLAYER,
    STATUS_ENDED,
    STATUS_OPEN,
    STATUS_PLAYING,
    Level,
    Outcome,
    Status,
)
from kifu_projection.reading import BadEntry

_LONGEST_WORD = 200


class SeatRow(NamedTuple):
    player_id: str = ""
    bot: Level.ValueType = LEVEL_UNSPECIFIED
    reserved_for: str = ""
    resigned: bool = False
    added_entropy: bool = False
    won: bool = False


@dataclass(slots=True)
class MatchRow:
    """Its fields, up to the seats, are the columns of its table."""

    number: int
    match_id: str
    rules_version: int
    rated: bool
    private: bool
    creator_id: str
    move_seconds: int
    open_seconds: int
    idle_seconds: int
    created_ms: int
    status: Status.ValueType = STATUS_OPEN
    outcome: Outcome.Kind.ValueType = Outcome.KIND_UNSPECIFIED
    reason: str = ""
    version: int = 0
    hash: bytes = b""
    updated_ms: int = 0
    turns: bytes = b""
    seats: tuple[SeatRow, ...] = ()

    def keep_turns(self, turns: Iterable[Turn]) -> None:
        self.turns = Unfinished(turns=turns).SerializeToString()

    def unfinished(self) -> Unfinished:
        shown = Unfinished(
            match_id=self.match_id,
            version=self.version,
            time_ms=self.updated_ms,
            open_seconds=self.open_seconds,
            idle_seconds=self.idle_seconds,
        )
        shown.MergeFromString(self.turns)
        return shown

    def summary(self, game: str) -> MatchSummary:
        shown = MatchSummary(
            match_id=self.match_id,
            game=game,
            status=self.status,
            version=self.version,
            rules_version=self.rules_version,
            rated=self.rated,
            private=self.private,
            created_at=timestamp(self.created_ms),
            updated_at=timestamp(self.updated_ms),
            creator_id=self.creator_id,
        )
        shown.clock.move_seconds = self.move_seconds
        turns = {turn.seat: turn for turn in Unfinished.FromString(self.turns).turns}
        shown.to_act.extend(turns)
        for number, seat in enumerate(self.seats):
            turn = turns.get(number)
            shown.seats.add(
                player_id=seat.player_id,
                bot=seat.bot,
                reserved_for=seat.reserved_for,
                resigned=seat.resigned,
                added_entropy=seat.added_entropy,
                deadline=timestamp(turn.deadline_ms) if turn and turn.deadline_ms else None,
            )
        if self.status == STATUS_ENDED:
            shown.ended_at.CopyFrom(shown.updated_at)
            shown.outcome.kind, shown.outcome.reason = self.outcome, self.reason
            shown.outcome.winners.extend(n for n, seat in enumerate(self.seats) if seat.won)
        return shown


def storable(word: str) -> str:
    """PostgreSQL refuses a NUL or a long key, and one refused row would stop the whole game."""
    return word[:_LONGEST_WORD].replace("\0", "\ufffd")


def fold(before: MatchRow | None, position: int, body: EntryBody, encoded: bytes) -> MatchRow:
    """The match after an entry, but for its turns.

    A plain move changes `before` itself; anything else gives a new row. Raises `BadEntry` or
    `BrokenHistory`, and then has changed nothing.
    """
    if before is None:
        check_link(body, body.match_id, 1, b"")
        match = _open(position, body)
    else:
        check_link(body, before.match_id, before.version + 1, before.hash)
        if before.status == STATUS_ENDED:
            raise BadEntry("it comes after the match's end")
        match = before
    for event in body.events:
        if event.HasField("lifecycle"):
            if match is before:
                match = replace(match)
            _evolve(match, event.lifecycle)
    if not match.seats:
        raise BadEntry("it does not create a match")
    match.version += 1
    match.hash = entry_hash(encoded)
    match.updated_ms = body.time_ms
    return match


def _open(position: int, body: EntryBody) -> MatchRow:
    header = body.header
    if not body.HasField("header"):
        raise BadEntry("it does not create a match")
    if (header.format_version, header.lifecycle_version) != (FORMAT_VERSION, LIFECYCLE_VERSION):
        raise BadEntry(
            f"format {header.format_version} with lifecycle {header.lifecycle_version}"
            " needs a later Kifu"
        )
    return MatchRow(
        number=position,
        match_id=body.match_id,
        rules_version=header.rules_version,
        rated=header.rated,
        private=header.private,
        creator_id=storable(body.actor.id) if body.actor.role == ROLE_PLAYER else "",
        move_seconds=header.clock.move_seconds,
        open_seconds=header.limits.open_seconds,
        idle_seconds=header.limits.idle_seconds,
        created_ms=body.time_ms,
    )


def _evolve(match: MatchRow, event: LifecycleEvent) -> None:
    match event.WhichOneof("kind"):
        case "match_created":
            created = event.match_created.seats
            if match.seats or len(created) > MOST_SEATS:
                raise BadEntry("it sets out seats that the match can't have")
            match.seats = tuple(SeatRow(reserved_for=storable(s.reserved_for)) for s in created)
        case "seat_taken":
            taken = event.seat_taken
            kept_for = _seat(match, taken.seat).reserved_for
            seat = SeatRow(
                storable(taken.player_id), taken.bot, kept_for, False, taken.added_entropy
            )
            _put(match, taken.seat, seat)
        case "seat_vacated":
            number = event.seat_vacated.seat
            _put(match, number, SeatRow(reserved_for=_seat(match, number).reserved_for))
        case "match_started":
            match.status = STATUS_PLAYING
        case "seat_resigned":
            number = event.seat_resigned.seat
            _put(match, number, _seat(match, number)._replace(resigned=True))
        case "match_ended":
            _end(match, event.match_ended)


def _end(match: MatchRow, ending: MatchEnded) -> None:
    outcome = ending.outcome
    if not Outcome.KIND_WIN <= outcome.kind <= Outcome.KIND_NO_RESULT:
        raise BadEntry("its outcome is of no known kind")
    match.status, match.outcome, match.reason = STATUS_ENDED, outcome.kind, storable(outcome.reason)
    for number in outcome.winners:
        _put(match, number, _seat(match, number)._replace(won=True))


def _seat(match: MatchRow, number: int) -> SeatRow:
    if number >= len(match.seats):
        raise BadEntry(f"it names seat {number}, which the match does not have")
    return match.seats[number]


def _put(match: MatchRow, number: int, seat: SeatRow) -> None:
    match.seats = (*match.seats[:number], seat, *match.seats[number + 1 :])
