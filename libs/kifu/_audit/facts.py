"""What a record in which no fault was found says of its match, beyond who won."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from typing import NamedTuple

from kifu._audit.chain import Chain
from kifu._domain.entry import BrokenHistory, UnknownVersion
from kifu._domain.fold import fold_summary
from kifu._domain.lifecycle.creation import unusual_options
from kifu._domain.state import RulesFailed
from kifu._domain.summary import Summary
from kifu._errors import Refusal
from kifu.rules import Game
from kifu.v1.entry_pb2 import Command, EntryBody, Header, Limits
from kifu.v1.table_pb2 import ROLE_HOST, ROLE_SYSTEM

_HOSTS_COMMANDS = ("abort", "adjudicate", "forfeit", "pause", "resume", "stand_in")


class Intervention(NamedTuple):
    """A command by which the host, or the system in its name, stepped in."""

    version: int
    command: str
    actor: str
    """A server key's id. Empty for the system."""
    seat: int | None
    note: str


class Facts(NamedTuple):
    lifecycle: int
    places: Sequence[int]
    scores: Sequence[float]
    teams: Sequence[int]
    counts: bool
    ladder: str
    entropies: Sequence[bytes]
    """Each seat's, as the draws use it."""
    named_commitment_seats: Sequence[int]
    """Of the seats that added entropy."""
    last_entropy_seat: int | None
    stand_in_seats: Sequence[int]
    """Those that a bot played at some time."""
    interventions: Sequence[Intervention]
    unusual_options: Sequence[str]


def facts_of(chain: Chain, game: Game | None) -> Facts | None:
    """None if this installation can't read the match's lifecycle. `game` has its rules."""
    try:
        match: Summary | None = reduce(fold_summary, chain.entries, None)
    except (BrokenHistory, UnknownVersion):
        return None
    if match is None or (outcome := match.outcome) is None:
        return None
    events = [event.lifecycle for body in chain.bodies for event in body.events]
    seated = [event.seat_taken.seat for event in events if event.HasField("seat_taken")]
    stood_in = {one.stand_in_seated.seat for one in events if one.HasField("stand_in_seated")}
    header = chain.bodies[0].header
    unusual = [*header.unusual_options]
    if game:
        # Format 1 does not list them, and in format 2 the list is the operator's word.
        unusual += _unusual(game, header.rules_version, header.seat_count, header.options)
    return Facts(
        match.terms.lifecycle,
        outcome.places,
        outcome.scores,
        outcome.teams,
        match.counts,
        match.terms.ladder,
        [seat.entropy for seat in match.seats],
        [n for n, seat in enumerate(match.seats) if seat.named_commitment and seat.entropy],
        next((seat for seat in reversed(seated) if match.seat(seat).entropy), None),
        sorted(stood_in),
        list(filter(None, map(_intervention, chain.bodies))),
        list(dict.fromkeys(unusual)),
    )


def _intervention(body: EntryBody) -> Intervention | None:
    command, kind, role = body.command, body.command.WhichOneof("kind") or "", body.actor.role
    if kind == "release" and any(one.lifecycle.HasField("seat_forfeited") for one in body.events):
        kind = "forfeit"
    if role not in (ROLE_HOST, ROLE_SYSTEM) or kind not in _HOSTS_COMMANDS:
        return None
    seat = body.seat if body.HasField("seat") else None
    note = command.forfeit.note or command.adjudicate.note
    return Intervention(body.version, kind, body.actor.id, seat, note)


@lru_cache(maxsize=16)
def _unusual(game: Game, rules_version: int, seat_count: int, options: bytes) -> list[str]:
    preset = Header(rules_version=rules_version, limits=Limits(text_characters=2**32 - 1))
    with suppress(Refusal, RulesFailed):
        asked = Command.Create(seat_count=seat_count, options=options)
        return [option.json_name for option in unusual_options(game, asked, preset)]
    return []
