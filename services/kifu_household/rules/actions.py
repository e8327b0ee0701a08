"""An action round: the order, then each turn from its declaration to its end."""

from collections.abc import Iterator
from typing import Final

from kifu.rules import Chance
from kifu_household.rules import cards, checks, goals, powers
from kifu_household.rules.packs import Moment
from kifu_household.rules.refusals import MOST_REMARK, refusal, require_short
from kifu_household.rules.state import STOCK, Character, Flow, State
from kifu_household.rules.suits import SUITS
from kifu_household.rules.supplies import change, reckon
from kifu_household.v1 import events_pb2 as events
from kifu_household.v1.moves_pb2 import Declare
from kifu_household.v1.table_pb2 import PERIOD_LATE_NIGHT, QUANTITY_STAMINA

LATE_NIGHT_STAMINA: Final = 2


def open_round(state: State) -> Flow:
    """The holders of aces choose their places first, unless one acts alone."""
    entrants = _entrants(state)
    aces = [character.seat for character in entrants if cards.holds_ace(character)]
    if aces and len(entrants) > 1:
        return (yield events.PlacesOffered(seats=aces))
    return (yield from set_order(state))


def set_order(state: State) -> Flow:
    entrants = sorted(_entrants(state), key=cards.place)
    return (yield events.OrderSet(seats=[character.seat for character in entrants]))


def may_pass(state: State) -> bool:
    """Once in each round (R10)."""
    actor = state.actor
    return actor.card is not None and len(state.order) > 1 and not (actor.passed or actor.tapped)


def pass_turn(state: State) -> Flow:
    if not may_pass(state):
        raise refusal("cannot_pass")
    return (yield events.Passed(seat=state.actor.seat))


def declare(state: State, move: Declare, chance: Chance) -> Flow:
    actor = state.actor
    require_short(move.deed, MOST_REMARK, "a deed")
    goals.require_open(state, actor, move.goal, move.suit, 1)
    require_fix(state, move.fix)
    fee = _entry_fee(state, actor)
    if fee > actor.stamina:
        raise refusal("too_tired")
    state = yield events.ActionDeclared(
        seat=actor.seat, goal=move.goal, suit=move.suit, deed=move.deed, fix=move.fix
    )
    if fee:
        cause = events.NumberChanged.CAUSE_LATE_NIGHT
        state = yield from change(state, actor.seat, QUANTITY_STAMINA, -fee, cause)
        state = yield from reckon(state, actor.seat, chance)
    return state


def declarations(state: State) -> Iterator[Declare]:
    actor = state.actor
    if _entry_fee(state, actor) <= actor.stamina:
        for number, suit, _ in goals.openings(state, actor):
            yield Declare(goal=number, suit=suit)
        if not goals.closed_by(state, actor, STOCK):
            for suit in SUITS:
                yield Declare(goal=STOCK, suit=suit)


def require_fix(state: State, number: int) -> None:
    """0 is none. An uncanny symbol is a fix, but has no bonus to ask for."""
    if number and not (0 < number <= len(state.fixes) and state.fixes[number - 1].bonus):
        raise refusal("no_such_fix")


def roll(state: State, chance: Chance, reroll: bool = False) -> Flow:
    """A success collects, and the master may then note a fix. A failure costs nothing."""
    rolled = checks.roll(state.actor, chance, reroll)
    state = yield rolled
    if rolled.success:
        state = yield from goals.collect(state, state.actor, rolled.collected)
        if state.master_seated:
            return (yield events.FixOffered(seat=rolled.seat))
    elif powers.has_use(state, state.actor, Moment.AFTER_FAILURE):
        return (yield events.RerollOffered(seat=rolled.seat))
    return (yield from end_action(state, chance))


def end_action(state: State, chance: Chance) -> Flow:
    actor = state.actor
    again = min(actor.extra_actions, actor.stamina, actor.secret) > 0
    state = yield events.ActionEnded(seat=actor.seat, again=again)
    return (yield from reckon(state, actor.seat, chance))


def _entrants(state: State) -> list[Character]:
    # One whom a correction brought back has no card until the next turns up.
    return [
        character
        for character in state.characters
        if character.in_play
        and (character.card or not state.with_cards)
        and _entry_fee(state, character) <= character.stamina
    ]


def _entry_fee(state: State, character: Character) -> int:
    """The first action of a late night pays for the round (R16)."""
    return LATE_NIGHT_STAMINA if state.period == PERIOD_LATE_NIGHT and not character.tapped else 0
