"""Runs the platform's own lifecycle on a game's state, with no server, no keys and no clock."""

from typing import Any

from google.protobuf.message import Message

from kifu._domain import lifecycle
from kifu._domain.draft import Decision, Proposal
from kifu._domain.entry import Turn
from kifu._domain.state import MatchState
from kifu._domain.summary import Actor, Limits, Seat, Terms
from kifu.rules import Chance, Game, Rules
from kifu.v1.entry_pb2 import Command
from kifu.v1.table_pb2 import ROLE_BOT, ROLE_HOST, ROLE_PLAYER, ROLE_SYSTEM, STATUS_PLAYING

HOST, SYSTEM = Actor(ROLE_HOST), Actor(ROLE_SYSTEM)

_MOST = 2**32 - 1
_NO_LIMITS = Limits(_MOST, _MOST, _MOST, _MOST, _MOST, _MOST, absent_seconds=0)
_NOW_MS = 1


def player(seat: int) -> Actor:
    return Actor(ROLE_PLAYER, f"seat-{seat}")


def mover(match: MatchState, seat: int) -> Actor:
    """Whoever moves for a seat: its person, or their stand-in."""
    return Actor(ROLE_BOT, str(seat)) if match.seats[seat].stand_in else player(seat)


def seated(
    game: Game,
    rules: Rules[Any, Any, Any],
    options: Message,
    seats: int,
    state: Any,
    version: int | None = None,
) -> MatchState:
    """A match of that lifecycle and state, with a person in each seat. It waits for nobody yet."""
    version = version or lifecycle.latest().version
    return MatchState(
        Terms(game.id, game.id, version, rules.version, _NO_LIMITS, SYSTEM, _NOW_MS),
        version=1,
        time_ms=_NOW_MS,
        status=STATUS_PLAYING,
        started=True,
        seats=tuple(Seat(player(seat).id) for seat in range(seats)),
        game=game,
        rules=rules,
        options=options,
        state=state,
    )


def set_up(match: MatchState, chance: Chance) -> Decision:
    """Run the game's `start`, as taking the last seat does."""
    decider = lifecycle.LIFECYCLES[match.terms.lifecycle](
        match, _proposal(SYSTEM, Command(), chance)
    )
    decider.set_up()
    return decider.finish()


def send(match: MatchState, actor: Actor, command: Command, chance: Chance) -> Decision:
    """Raises `Refusal` or `RulesFailed`."""
    return lifecycle.decide(match, _proposal(actor, command, chance))


def time_out(match: MatchState, seats: list[int], chance: Chance) -> Decision:
    """Let these seats' deadlines pass together, and call time."""
    late = match.copy()
    late.turns = tuple(
        Turn(turn.seat, turn.since, _NOW_MS if turn.seat in seats else 0) for turn in match.turns
    )
    return send(late, SYSTEM, Command(time_out=Command.TimeOut(seat=seats[0])), chance)


def _proposal(actor: Actor, command: Command, chance: Chance) -> Proposal:
    return Proposal(actor, "", command, _NOW_MS, b"", b"", chance=chance)
