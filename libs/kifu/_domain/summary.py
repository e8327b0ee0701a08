"""All that is known of a match without its game's rules: terms, seats, turns and outcome."""

from functools import lru_cache
from typing import Any, NamedTuple, Self

from msgspec import Struct, msgpack, structs

from kifu._domain.entry import DecodedEntry, Turn
from kifu.rules import Outcome
from kifu.v1.entry_pb2 import EntryBody
from kifu.v1.table_pb2 import ROLE_BOT, ROLE_PLAYER, STATUS_ENDED, STATUS_OPEN

# Roles, levels and statuses are the numbers of kifu.v1's enums.
_Enum = Any


class Actor(NamedTuple):
    role: _Enum
    id: str = ""


class Spent(Struct, frozen=True, array_like=True, gc=False):
    """A finished turn that was paid for from a bank. The fields are those of BankSet.Spent."""

    from_ms: int
    to_ms: int
    unpaid_ms: int


class Seat(Struct, frozen=True, omit_defaults=True, gc=False):
    """A seat, and whoever has it."""

    player_id: str = ""
    bot: _Enum = 0
    reserved_for: str = ""
    entropy: bytes = b""
    resigned: bool = False
    forfeited: bool = False
    named_commitment: bool = False
    stand_in: _Enum = 0
    """The level of the bot that plays for the seat's person, if one does."""
    moved: bool = False
    """Whether the seat's person has moved at all."""
    time_outs: int = 0
    """In a row, since the person last moved."""
    bank_ms: int = 0
    recent: tuple[Spent, ...] = ()
    pauses_asked: int = 0

    @property
    def bot_level(self) -> _Enum:
        """Of the bot that moves for this seat, or 0 if a person does."""
        return self.bot or self.stand_in

    @property
    def can_act(self) -> bool:
        return bool(self.stand_in) or not self.resigned


class Limits(Struct, frozen=True, array_like=True, gc=False):
    """The fields are those of kifu.v1.Limits."""

    match_entries: int
    match_bytes: int
    entry_bytes: int
    text_characters: int
    open_seconds: int
    idle_seconds: int
    absent_seconds: int = 0


class Terms(Struct, frozen=True, omit_defaults=True, gc=False):
    """What the first entry fixes. Plain values, since a parsed message holds on to its arena."""

    match_id: str
    game: str
    lifecycle: int
    rules_version: int
    limits: Limits
    creator: Actor
    created_ms: int
    key_id: str = ""
    nonce: bytes = b""
    commitment: bytes = b""
    move_seconds: int = 0
    rated: bool = False
    private: bool = False
    bank_seconds: int = 0
    increment_seconds: int = 0
    starts_at_ms: int = 0
    ladder: str = ""
    no_rematch: bool = False
    rematch_of: str = ""
    unusual_options: tuple[str, ...] = ()

    @classmethod
    def of(cls, first: EntryBody) -> Self:
        header = first.header
        limits = (getattr(header.limits, name) for name in Limits.__struct_fields__)
        return cls(
            first.match_id,
            header.game,
            header.lifecycle_version,
            header.rules_version,
            _shared_limits(*limits),
            Actor(first.actor.role, first.actor.id),
            first.time_ms,
            key_id=header.key_id,
            nonce=header.nonce,
            commitment=header.commitment,
            move_seconds=header.clock.move_seconds,
            rated=header.rated,
            private=header.private,
            bank_seconds=header.clock.bank_seconds,
            increment_seconds=header.clock.increment_seconds,
            starts_at_ms=header.starts_at_ms,
            ladder=header.ladder,
            no_rematch=header.no_rematch,
            rematch_of=header.rematch_of,
            unusual_options=tuple(header.unusual_options),
        )

    @property
    def has_clock(self) -> bool:
        return bool(self.move_seconds or self.bank_seconds)

    @property
    def creator_id(self) -> str:
        """The player who created the match, if a player did."""
        return self.creator.id if self.creator.role == ROLE_PLAYER else ""


_shared_limits = lru_cache(maxsize=16)(Limits)


class Summary(Struct, omit_defaults=True):
    """A match at one version. Others share it, so only a new `copy` may be changed."""

    terms: Terms
    version: int = 0
    hash: bytes = b""
    time_ms: int = 0
    size: int = 0
    """The bytes of all its entries' bodies."""
    chance_uses: int = 0
    status: _Enum = STATUS_OPEN
    started: bool = False
    seats: tuple[Seat, ...] = ()
    turns: tuple[Turn, ...] = ()
    join_by_ms: int = 0
    join_running_since_ms: int = 0
    """The creation, or the end of the last outage by which `join_by_ms` was put off."""
    paused_ms: int = 0
    """When the pause began, if there is one."""
    paused_by_host: bool = False
    pause_requests: tuple[int, ...] = ()
    draw_offers: tuple[int, ...] = ()
    outcome: Outcome | None = None
    counts: bool = False
    """Whether the outcome counts for ratings."""

    def copy(self) -> Self:
        return structs.replace(self)

    @property
    def ended(self) -> bool:
        return bool(self.status == STATUS_ENDED)

    @property
    def full(self) -> bool:
        return all(seat.player_id for seat in self.seats)

    @property
    def people(self) -> list[int]:
        """The seats that a person is still playing."""
        return [n for n, seat in enumerate(self.seats) if not (seat.bot_level or seat.resigned)]

    @property
    def expires_ms(self) -> int:
        """When the match will have waited for as long as it may."""
        terms, limits = self.terms, self.terms.limits
        if self.started:
            return self.time_ms + 1000 * limits.idle_seconds
        if self.join_by_ms and not self.full:
            return self.join_by_ms
        return max(self.time_ms, terms.starts_at_ms) + 1000 * limits.open_seconds

    def seat_of(self, actor: Actor) -> int | None:
        """A person's seat, even while a stand-in plays it, or the seat that a bot plays."""
        role, actor_id = actor
        if role == ROLE_PLAYER:
            return self.seat_of_player(actor_id)
        for number, seat in enumerate(self.seats):
            if role == ROLE_BOT and seat.bot_level and actor_id == str(number):
                return number
        return None

    def is_mover(self, actor: Actor) -> bool:
        """Whether it is this actor who makes a seat's moves: not so a person with a stand-in."""
        seat = self.seat_of(actor)
        return seat is not None and (actor.role == ROLE_BOT or not self.seats[seat].stand_in)

    def seat_of_player(self, player_id: str) -> int | None:
        for number, seat in enumerate(self.seats):
            if seat.player_id == player_id and player_id and not seat.bot:
                return number
        return None

    def turn_of(self, seat: int | None) -> Turn | None:
        for turn in self.turns:
            if turn.seat == seat:
                return turn
        return None

    def seat(self, number: int) -> Seat:
        """Raises `ValueError` for a seat that the match lacks, which only a bad entry names."""
        if number >= len(self.seats):
            raise ValueError(f"it names seat {number}, which the match does not have")
        return self.seats[number]

    def change_seat(self, number: int, **changes: Any) -> None:
        changed = structs.replace(self.seat(number), **changes)
        self.seats = (*self.seats[:number], changed, *self.seats[number + 1 :])

    def advance(self, entry: DecodedEntry) -> None:
        """Move on to the version of an entry whose events have been folded in."""
        body = entry.body
        self.version += 1
        self.hash, self.turns = entry.hash, entry.turns
        self.time_ms = body.time_ms
        self.size += len(entry.encoded)
        self.chance_uses += body.used_chance


encode_summary = msgpack.Encoder().encode
"""A snapshot, as the read models keep it and hand it to the workers."""

decode_summary = msgpack.Decoder(Summary).decode
