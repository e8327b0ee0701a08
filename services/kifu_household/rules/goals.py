"""Which goals are open to whom, and how successes get into them."""

from collections.abc import Iterator

from kifu_household.rules.cards import is_hectic
from kifu_household.rules.refusals import refusal, require_suit
from kifu_household.rules.state import SCENARIO, STOCK, Character, Flow, Goal, State
from kifu_household.rules.suits import SUITS, Suit
from kifu_household.rules.supplies import change
from kifu_household.v1.events_pb2 import GoalMet, NumberChanged, SuccessesPut, SuperModeBegan
from kifu_household.v1.moves_pb2 import Deposit
from kifu_household.v1.table_pb2 import QUANTITY_STOCK
from kifu_household.v1.view_pb2 import GoalView


def closed_by(state: State, character: Character, number: int) -> str | None:
    """The rule that keeps a goal, or the stock, from a character. A hectic day comes first (R6)."""
    if number in (STOCK, SCENARIO):
        return "hectic_day" if is_hectic(character) and _has_duties(state, character) else None
    if state.goal(number).owner == character.seat:
        return None
    if not state.super_mode:
        return "goal_not_open"
    return "hectic_day" if is_hectic(character) else None


def room(character: Character, goal: Goal, suit: Suit) -> int:
    """How many successes a goal takes from a character. On a hectic day a task takes upkeep."""
    upkeep_only = goal.kind == GoalView.KIND_TASK and is_hectic(character)
    return max(0, (goal.upkeep if upkeep_only else goal.needs).of(suit) - goal.collected.of(suit))


def openings(state: State, character: Character) -> Iterator[tuple[int, Suit, int]]:
    """Each open goal's number, with each suit that it takes, and how many."""
    for goal in state.goals:
        if not goal.met and not closed_by(state, character, goal.number):
            for suit in SUITS:
                if count := room(character, goal, suit):
                    yield goal.number, suit, count


def require_open(state: State, character: Character, number: int, suit: Suit, count: int) -> None:
    require_suit(suit)
    if not STOCK <= number <= len(state.goals):
        raise refusal("no_such_goal")
    if rule := closed_by(state, character, number):
        raise refusal(rule)
    if number != STOCK and count > room(character, goal := state.goal(number), suit):
        needed = goal.needs.of(suit) - goal.collected.of(suit)
        raise refusal("hectic_day" if count <= needed else "suit_not_needed")


def collect(state: State, character: Character, count: int) -> Flow:
    """An action's successes go to its goal, and any surplus to stock (R5)."""
    seat, number, suit = character.seat, character.in_hand.goal, character.in_hand.suit
    taken = 0 if number == STOCK else min(count, room(character, state.goal(number), suit))
    if taken:
        state = yield SuccessesPut(seat=seat, goal=number, suit=suit, count=taken)
        state = yield from note_if_met(state, number)
    if count > taken:
        cause = NumberChanged.CAUSE_ACTION
        state = yield from change(state, seat, QUANTITY_STOCK, count - taken, cause, suit)
    return state


def deposit(state: State, seat: int, move: Deposit) -> Flow:
    """It is free, and goes into a goal that is open to one (R5)."""
    character = state.character(seat)
    if move.goal == STOCK:
        raise refusal("no_such_goal")
    if move.count < 1:
        raise refusal("bad_amount", "Deposit 1 or more.")
    require_open(state, character, move.goal, move.suit, move.count)
    if move.count > character.stock.of(move.suit):
        raise refusal("not_enough_stock", f"You hold {character.stock.of(move.suit)}.")
    state = yield SuccessesPut(
        seat=seat, goal=move.goal, suit=move.suit, count=move.count, from_stock=True
    )
    return (yield from note_if_met(state, move.goal))


def deposits(state: State, character: Character) -> Iterator[Deposit]:
    if any(character.stock):
        for number, suit, count in openings(state, character):
            for amount in range(min(count, character.stock.of(suit)), 0, -1):
                yield Deposit(goal=number, suit=suit, count=amount)


def note_if_met(state: State, number: int) -> Flow:
    if state.goal(number).met:
        state = yield GoalMet(goal=number)
        if number == SCENARIO and not state.super_mode:
            state = yield SuperModeBegan()
    return state


def _has_duties(state: State, character: Character) -> bool:
    return any(
        not (goal.kept_up if goal.kind == GoalView.KIND_TASK else goal.met)
        for goal in state.goals
        if goal.owner == character.seat
    )
