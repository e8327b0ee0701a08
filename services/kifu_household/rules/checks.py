"""A check: its target, the fuel spent on it, and the die."""

from functools import lru_cache
from typing import Final, NamedTuple

from kifu.rules import Chance
from kifu_household.rules.refusals import refusal
from kifu_household.rules.state import Build, Character, Check, Flow, State
from kifu_household.rules.suits import CLUBS, SPADES, SUITS, Suit, Suits
from kifu_household.rules.supplies import change, reckon
from kifu_household.v1 import table_pb2
from kifu_household.v1.events_pb2 import CheckRolled, NumberChanged
from kifu_household.v1.table_pb2 import QUANTITY_SECRET, QUANTITY_STAMINA, Quantity

SIDES: Final = 10
BEST_TARGET: Final = 9
"""A 10 always fails, so no higher target helps."""


class Terms(NamedTuple):
    """Their sum is the target."""

    ability: int
    fuel: int
    modifier: int
    symbols: int
    fix: int
    card: int
    passed: int
    effects: int

    def message(self) -> table_pb2.Terms:
        return table_pb2.Terms(**self._asdict())


def terms(character: Character, check: Check) -> Terms:
    suit, action, build = check.suit, not check.chore, character.build
    return Terms(
        character.abilities.of(suit),
        check.spent,
        check.modifier,
        (build.action_symbols if action else build.chore_symbols).of(suit),
        check.fix_bonus,
        1 if action and character.card_bonus == suit else 0,
        -1 if action and character.passed else 0,
        check.power_bonus + character.accident_bonus,
    )


def action_targets(character: Character) -> Suits:
    """The target of an action in each suit, before the master, fuel and powers."""
    c = character
    return _action_targets(
        c.abilities, c.build.action_symbols, c.card_bonus, c.passed, c.accident_bonus
    )


@lru_cache(4096)
def _action_targets(
    abilities: Suits, symbols: Suits, card_bonus: Suit, passed: bool, accident_bonus: int
) -> Suits:
    anyone = Character(
        seat=0,
        build=Build(action_symbols=symbols),
        abilities=abilities,
        card_bonus=card_bonus,
        passed=passed,
        accident_bonus=accident_bonus,
    )
    return Suits(*[sum(terms(anyone, Check(suit))) for suit in SUITS])


def tenths(target: int) -> int:
    """The chance of success."""
    return max(1, min(target, BEST_TARGET))


def fuel_of(suit: Suit) -> Quantity.ValueType:
    return QUANTITY_STAMINA if suit in (CLUBS, SPADES) else QUANTITY_SECRET


def shortfall(character: Character) -> int:
    """How much could still be added to the check in hand, to some purpose."""
    return max(0, BEST_TARGET - sum(terms(character, character.in_hand)))


def useful_fuel(character: Character) -> int:
    return min(shortfall(character), character.holds(fuel_of(character.in_hand.suit)))


def spend(state: State, seat: int, amount: int, chance: Chance) -> Flow:
    """You pay first, and only what you hold (R3)."""
    if amount < 0:
        raise refusal("bad_amount", "Spend 0 or more.")
    if amount:
        character = state.character(seat)
        fuel = fuel_of(character.in_hand.suit)
        if amount > character.holds(fuel):
            raise refusal("not_enough_fuel", f"You hold {character.holds(fuel)}.")
        state = yield from change(state, seat, fuel, -amount, NumberChanged.CAUSE_SPENT)
        state = yield from reckon(state, seat, chance)
    return state


def roll(character: Character, chance: Chance, reroll: bool = False) -> CheckRolled:
    check = character.in_hand
    summed = terms(character, check)
    target = sum(summed)
    dice = [chance.roll(SIDES)]
    while dice[-1] == 1:
        dice.append(chance.roll(SIDES))
    success = dice[0] <= tenths(target)
    # Each 1 collects an extra. The success itself collects only in an action (R5).
    collected = len(dice) - 1 + (success and not check.chore)
    return CheckRolled(
        seat=character.seat,
        suit=check.suit,
        chore=check.chore,
        terms=summed.message(),
        target=target,
        dice=dice,
        success=success,
        collected=collected,
        reroll=reroll,
    )
