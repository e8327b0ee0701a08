"""A position with one part replaced, and all the others shared."""

from typing import Any

from kifu_household.rules.state import Character, Goal, State
from kifu_household.rules.suits import Suit
from kifu_household.v1 import table_pb2 as table


def with_character(state: State, character: Character, **changes: Any) -> State:
    at, all_ = character.seat - state.first_player, state.characters
    return state._replace(characters=(*all_[:at], character, *all_[at + 1 :]), **changes)


def with_goal(state: State, goal: Goal) -> State:
    goals = state.goals
    return state._replace(goals=(*goals[: goal.number - 1], goal, *goals[goal.number :]))


def with_all(state: State, each: dict[str, Any], **changes: Any) -> State:
    return state._replace(characters=tuple(c._replace(**each) for c in state.characters), **changes)


def with_ending(state: State, seat: int, **changes: Any) -> State:
    character = state.character(seat)
    return with_character(state, character._replace(ending=character.ending._replace(**changes)))


def without(seats: tuple[int, ...], seat: int) -> tuple[int, ...]:
    return tuple([other for other in seats if other != seat])


def with_number(character: Character, quantity: int, suit: Suit, value: int) -> Character:
    if quantity == table.QUANTITY_STAMINA:
        return character._replace(stamina=value)
    if quantity == table.QUANTITY_SECRET:
        return character._replace(secret=value)
    if quantity == table.QUANTITY_BOND:
        return character._replace(bonds=character.bonds.at(suit, value))
    if quantity == table.QUANTITY_STOCK:
        return character._replace(stock=character.stock.at(suit, value))
    return character._replace(abilities=character.abilities.at(suit, value))
