"""What a seated master does. Each deed is an event with its reason, for an audit to show."""

from collections.abc import Iterator
from typing import Final

from kifu.rules import Chance
from kifu_household.rules import actions, goals
from kifu_household.rules.checks import SIDES
from kifu_household.rules.packs import KEPT_BY_SUIT
from kifu_household.rules.refusals import (
    MOST_REMARK,
    MOST_STORY,
    refusal,
    require_short,
    require_suit,
)
from kifu_household.rules.rolling import roll_if_no_choice
from kifu_household.rules.sheets import MOST_FUEL
from kifu_household.rules.state import FULL_BOND, Flow, State
from kifu_household.rules.suits import NO_SUIT
from kifu_household.rules.supplies import MOST_STOCK, reckon
from kifu_household.v1 import events_pb2 as events
from kifu_household.v1 import table_pb2 as table
from kifu_household.v1 import view_pb2 as view
from kifu_household.v1.moves_pb2 import Correct, Judge, Narrate, NoteFix, SetChoreModifier

MODIFIERS: Final = (0, -2, -1, 1, 2)
FIX_BONUS: Final = 1

# However much the master says, a match must reach its closing within the platform's limits.
MOST_INTERJECTIONS: Final = 1500
MOST_INTERJECTED_BYTES: Final = 400_000

MOST_CORRECTED: Final = {
    table.QUANTITY_STAMINA: MOST_FUEL,
    table.QUANTITY_SECRET: MOST_FUEL,
    table.QUANTITY_BOND: FULL_BOND,
    table.QUANTITY_STOCK: MOST_STOCK,
    table.QUANTITY_ABILITY: SIDES,
}


def judge(state: State, move: Judge, chance: Chance, by_default: bool = False) -> Flow:
    if move.modifier not in MODIFIERS:
        raise refusal("bad_modifier")
    actions.require_fix(state, move.fix)
    require_short(move.reason, MOST_REMARK, "a reason")
    seat = state.actor.seat
    state = yield events.ActionJudged(
        seat=seat, modifier=move.modifier, fix=move.fix, reason=move.reason, by_default=by_default
    )
    return (yield from roll_if_no_choice(state, seat, chance))


def rulings(state: State) -> Iterator[Judge]:
    """Any fix may be allowed, but the list has only the one asked for and the latest."""
    latest = next((fix.number for fix in reversed(state.fixes) if fix.bonus), 0)
    for fix in sorted({0, state.actor.in_hand.asked_fix, latest}):
        for modifier in MODIFIERS:
            yield Judge(modifier=modifier, fix=fix)


def note_fix(state: State, move: NoteFix, chance: Chance) -> Flow:
    require_short(move.text, MOST_REMARK, "a fix")
    require_short(move.reason, MOST_REMARK, "a reason")
    actor, number = state.actor, len(state.fixes) + 1
    text = move.text or actor.in_hand.deed
    fix = table.Fix(number=number, seat=actor.seat, text=text, bonus=FIX_BONUS)
    state = yield events.FixNoted(fix=fix, reason=move.reason)
    return (yield from actions.end_action(state, chance))


def narrate(state: State, move: Narrate) -> Flow:
    _require_sayable(state, move.text, MOST_STORY, "narration")
    return (yield events.Narrated(text=move.text))


def set_chore_modifier(state: State, move: SetChoreModifier) -> Flow:
    """It is set beforehand and stands, so that no chore waits for a ruling (R22)."""
    if not state.version.chore_modifiers:
        raise refusal("no_chore_modifiers")
    if state.step in (view.STEP_LAST_DEPOSITS, view.STEP_EPISODES):
        raise refusal("wrong_step", "No chores are left.")
    if move.modifier not in MODIFIERS:
        raise refusal("bad_modifier")
    require_short(move.reason, MOST_REMARK, "a reason")
    seat = move.seat if move.HasField("seat") else None
    if seat is not None:
        _require_character(state, seat)
    # However much has been said, no table is left with modifiers that nobody can lift.
    lifts_all = seat is None and not move.modifier
    if not (lifts_all and any(character.chore_modifier for character in state.characters)):
        _require_room(state, move.reason)
    return (yield events.ChoreModifierSet(seat=seat, modifier=move.modifier, reason=move.reason))


def correct(state: State, move: Correct, chance: Chance) -> Flow:
    """The new number has the consequences that it would have had in play (R20)."""
    if state.step in (view.STEP_CHARACTERS, view.STEP_EPISODES):
        raise refusal("wrong_step", "Correct between the set-up and the verdicts.")
    _require_sayable(state, move.reason, MOST_REMARK, "a reason")
    event = events.NumberCorrected(quantity=move.quantity, value=move.value, reason=move.reason)
    if move.quantity == table.QUANTITY_COLLECTED:
        if not 0 < move.goal <= len(state.goals):
            raise refusal("no_such_goal")
        require_suit(move.suit)
        goal = state.goal(move.goal)
        _require_within(move.value, goal.needs.of(move.suit))
        event.goal, event.suit, event.was = move.goal, move.suit, goal.collected.of(move.suit)
        state = yield event
        return state if goal.met else (yield from goals.note_if_met(state, move.goal))

    if move.quantity not in MOST_CORRECTED:
        raise refusal("no_such_quantity")
    _require_character(state, move.seat)
    suit = NO_SUIT
    if move.quantity in (*KEPT_BY_SUIT, table.QUANTITY_ABILITY):
        require_suit(suit := move.suit)
    _require_within(move.value, MOST_CORRECTED[move.quantity])
    event.seat, event.suit = move.seat, suit
    event.was = state.character(move.seat).holds(move.quantity, suit)
    state = yield event
    return (yield from reckon(state, move.seat, chance))


def _require_character(state: State, seat: int) -> None:
    if not any(c.seat == seat and not c.resigned for c in state.characters):
        raise refusal("no_such_character")


def _require_within(value: int, most: int) -> None:
    if not 0 <= value <= most:
        raise refusal("bad_amount", f"It can be from 0 to {most}.")


def _require_sayable(state: State, text: str, most: int, what: str) -> None:
    if not text.strip():
        raise refusal("text_needed", f"Give {what}.")
    require_short(text, most, what)
    _require_room(state, text)


def _require_room(state: State, text: str) -> None:
    _, count, size = state.story
    if count >= MOST_INTERJECTIONS or size + len(text.encode()) > MOST_INTERJECTED_BYTES:
        raise refusal("master_said_enough")
