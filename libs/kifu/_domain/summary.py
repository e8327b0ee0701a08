"""All that is known of a match without its game's rules: terms, seats, turns and outcome."""

from copy import copy
from functools import lru_cache
from typing import Any, NamedTuple, Self

from msgspec import Struct, msgpack, structs

from kifu._domain.entry import DecodedEntry
from kifu.rules import Outcome
from kifu.v1.entry_pb2 import EntryBody
from kifu.v1.table_pb2 import ROLE_BOT, ROLE_PLAYER, STATUS_ENDED, STATUS_OPEN

# Roles, levels and statuses are the numbers of kifu.v1's enums.
_Enum = Any


class Actor(NamedTuple):
    role: _Enum
    id: str = ""


class Seat(Struct, frozen=True, omit_defaults=True, gc=False):
    """A seat, and whoever has it."""

    player_id: str = ""
    bot: _Enum = 0
    reserved_for: str = ""
    entropy: bytes = b""
    resigned: bool = False

    @property
    def can_act(self) -> bool:
        return not self.resigned


class Turn(Struct, frozen=True, array_like=True, gc=False):
    """A seat that the match waits for. The fields are those of kifu.v1.Turn."""

    seat: int
    since: int
    deadline_ms: int = 0
    running_since_ms: int = 0


class Limits(Struct, frozen=True, array_like=True, gc=False):
    """The fields are those of kifu.v1.Limits."""

    match_entries: int
    match_bytes: int
    entry_bytes: int
    text_characters: int
    open_seconds: int
    idle_seconds: int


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
        )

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
    outcome: Outcome | None = None

    def copy(self) -> Self:
        return copy(self)

    @property
    def ended(self) -> bool:
        return bool(self.status == STATUS_ENDED)

    @property
    def expires_ms(self) -> int:
        """When the match will have lain idle for as long as it may."""
        limits = self.terms.limits
        return self.time_ms + 1000 * (limits.idle_seconds if self.started else limits.open_seconds)

    def seat_of(self, actor: Actor) -> int | None:
        role, actor_id = actor
        for number, seat in enumerate(self.seats):
            if seat.bot:
                if role == ROLE_BOT and actor_id == str(number):
                    return number
            elif actor_id == seat.player_id and role == ROLE_PLAYER and actor_id:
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
        self.hash = entry.hash
        self.time_ms = body.time_ms
        self.size += len(entry.encoded)
        self.chance_uses += body.used_chance


encode_summary = msgpack.Encoder().encode
"""A snapshot, as the read models keep it and hand it to the workers."""

decode_summary = msgpack.Decoder(Summary).decode
