"""A match's state, and how entries fold into it. Nothing here judges or rolls."""

from dataclasses import dataclass, field, fields
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from google.protobuf.message import Message

from kifu._domain.proof import entry_hash
from kifu._ids import bot_player_id
from kifu.rules import Game, Outcome, OutcomeKind, Rules
from kifu.v1.entry_pb2 import EntryBody, LifecycleEvent
from kifu.v1.table_pb2 import (
    LEVEL_UNSPECIFIED,
    ROLE_BOT,
    ROLE_PLAYER,
    STATUS_ENDED,
    STATUS_OPEN,
    STATUS_PLAYING,
    Level,
    Role,
    Seat,
    Status,
)

if TYPE_CHECKING:
    from google.protobuf.internal.containers import RepeatedCompositeFieldContainer

FORMAT_VERSION = 1
LIFECYCLE_VERSION = 1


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


class Actor(NamedTuple):
    role: Role.ValueType
    id: str = ""


class Place(NamedTuple):
    """A seat, and whoever has it."""

    player_id: str = ""
    bot: Level.ValueType = LEVEL_UNSPECIFIED
    reserved_for: str = ""
    entropy: bytes = b""
    resigned: bool = False


class Turn(NamedTuple):
    seat: int
    since: int
    deadline_ms: int
    running_since_ms: int


class Limits(NamedTuple):
    match_entries: int
    match_bytes: int
    entry_bytes: int
    text_characters: int
    open_seconds: int
    idle_seconds: int


class Terms(NamedTuple):
    """What the first entry fixes. Plain values, since a parsed message holds on to its arena."""

    match_id: str
    game: Game
    rules: Rules[Any, Any, Any]
    options: Message
    options_bytes: bytes
    move_seconds: int
    limits: Limits
    key_id: str
    nonce: bytes
    commitment: bytes
    rated: bool
    private: bool
    creator: Actor
    created_ms: int


@dataclass(slots=True)
class MatchState:
    """Once an entry has been folded in, a state is shared and never changed: work on a `copy`."""

    terms: Terms
    version: int = 0
    hash: bytes = b""
    time_ms: int = 0
    size: int = 0
    chance_uses: int = 0
    status: Status.ValueType = STATUS_OPEN
    places: tuple[Place, ...] = ()
    turns: tuple[Turn, ...] = ()
    table: Any = None
    """The game's own state, from the start on."""
    started: bool = False
    outcome: Outcome | None = None
    heading: bytes = field(default=b"", compare=False)
    """Kept by `sight.py`: what it has encoded of all that only the lifecycle's events change."""

    def copy(self) -> "MatchState":
        return MatchState(*_all_fields(self))

    def add_seats(self, seats: "RepeatedCompositeFieldContainer[Seat]") -> None:
        for player_id, bot, reserved_for, entropy, resigned in self.places:
            seat = seats.add()
            seat.player_id, seat.bot, seat.reserved_for = player_id, bot, reserved_for
            seat.resigned, seat.added_entropy = resigned, bool(entropy)

    def seat_of(self, actor: Actor) -> int | None:
        role, actor_id = actor
        for seat, place in enumerate(self.places):
            if place.bot:
                if role == ROLE_BOT and actor_id == str(seat):
                    return seat
            elif actor_id == place.player_id and role == ROLE_PLAYER and actor_id:
                return seat
        return None

    def turn_of(self, seat: int | None) -> Turn | None:
        for turn in self.turns:
            if turn.seat == seat:
                return turn
        return None


_all_fields = attrgetter(*(one.name for one in fields(MatchState)))
_all_limits = attrgetter(*Limits._fields)


@lru_cache(maxsize=64)
def _shared_options(game: Game, encoded: bytes) -> tuple[Message, bytes]:
    return game.options.FromString(encoded), encoded


def before_first(game: Game, first: EntryBody) -> MatchState:
    """The state into which a match's first entry folds."""
    header = first.header
    if not first.HasField("header") or header.game != game.id:
        raise BrokenHistory(1, f"it does not open a match of {game.id}")
    if (header.format_version, header.lifecycle_version) != (FORMAT_VERSION, LIFECYCLE_VERSION):
        raise UnknownVersion(
            f"format {header.format_version} with lifecycle {header.lifecycle_version}"
            " needs a later Kifu"
        )
    if (rules := game.rules_of(header.rules_version)) is None:
        raise UnknownVersion(f"version {header.rules_version} of {game.id} is not installed")
    terms = Terms(
        first.match_id,
        game,
        rules,
        *_shared_options(game, header.options),
        move_seconds=header.clock.move_seconds,
        limits=Limits._make(_all_limits(header.limits)),
        key_id=header.key_id,
        nonce=header.nonce,
        commitment=header.commitment,
        rated=header.rated,
        private=header.private,
        creator=Actor(first.actor.role, first.actor.id),
        created_ms=first.time_ms,
    )
    return MatchState(terms)


def evolve(match: MatchState, event: LifecycleEvent, body: EntryBody) -> None:
    """Fold one of the lifecycle's events into a copy."""
    match.heading = b""
    match event.WhichOneof("kind"):
        case "match_created":
            match.places = tuple(
                Place(reserved_for=seat.reserved_for) for seat in event.match_created.seats
            )
        case "seat_taken":
            taken = event.seat_taken
            player_id = bot_player_id(taken.bot) if taken.bot else taken.player_id
            entropy = body.command.join.entropy
            _change(match, taken.seat, player_id=player_id, bot=taken.bot, entropy=entropy)
        case "seat_vacated":
            _change(match, event.seat_vacated.seat, player_id="", entropy=b"")
        case "match_started":
            match.status, match.started = STATUS_PLAYING, True
            match.table = match.terms.rules.initial(match.terms.options, len(match.places))
        case "seat_resigned":
            _change(match, event.seat_resigned.seat, resigned=True)
        case "match_ended":
            outcome = event.match_ended.outcome
            match.status = STATUS_ENDED
            match.outcome = Outcome(
                OutcomeKind(outcome.kind), tuple(outcome.winners), outcome.reason
            )


def _change(match: MatchState, seat: int, **changes: Any) -> None:
    places = list(match.places)
    places[seat] = places[seat]._replace(**changes)
    match.places = tuple(places)


def advance(match: MatchState, body: EntryBody, encoded: bytes) -> None:
    """Move a copy on to an entry whose events it has folded, but for its turns."""
    match.version += 1
    match.hash = entry_hash(encoded)
    match.time_ms = body.time_ms
    match.size += len(encoded)
    match.chance_uses += body.used_chance


def check_link(body: EntryBody, match_id: str, version: int, previous_hash: bytes) -> None:
    """Raise unless this is that version of that match, and follows on from that hash."""
    if body.match_id != match_id:
        raise BrokenHistory(version, "the entry belongs to another match")
    if body.version != version:
        raise BrokenHistory(version, f"the entry in its place is version {body.version}")
    if body.previous_hash != previous_hash:
        raise BrokenHistory(version, "it does not follow on from the hash of the entry before it")


def fold_entry(game: Game, match: MatchState | None, body: EntryBody, encoded: bytes) -> MatchState:
    """The state after a stored entry, from its events alone. `match` is None before the first."""
    version = match.version + 1 if match else 1
    try:
        after = match.copy() if match else before_first(game, body)
        check_link(body, after.terms.match_id, version, after.hash)
        if after.status == STATUS_ENDED:
            raise BrokenHistory(version, "it comes after the match's end")
        for event in body.events:
            if event.HasField("lifecycle"):
                evolve(after, event.lifecycle, body)
            else:
                after.table = after.terms.rules.evolve(after.table, game.events.decode(event.game))
    except (BrokenHistory, UnknownVersion):
        raise
    except Exception as error:
        raise BrokenHistory(version, f"its events can't be folded ({error!r})") from error
    advance(after, body, encoded)
    after.turns = tuple(
        [Turn(t.seat, t.since, t.deadline_ms, t.running_since_ms) for t in body.turns]
    )
    return after
