"""The moment before the die, which chores and actions share: a bonus, fuel, and the roll."""

from collections.abc import Iterator

from google.protobuf.message import Message

from kifu.rules import Chance
from kifu_household.rules import actions, checks, chores, powers
from kifu_household.rules.packs import Moment
from kifu_household.rules.state import Flow, State
from kifu_household.v1.moves_pb2 import Roll, UsePower


def spend_and_roll(state: State, seat: int, amount: int, chance: Chance) -> Flow:
    state = yield from checks.spend(state, seat, amount, chance)
    if state.character(seat).in_hand.chore:
        return (yield from chores.roll(state, seat, chance))
    return (yield from actions.roll(state, chance))


def roll_if_no_choice(state: State, seat: int, chance: Chance) -> Flow:
    """Nobody is asked to spend when nothing could better their odds (R17)."""
    character = state.character(seat)
    if character.check is None or checks.useful_fuel(character):
        return state
    if checks.shortfall(character) and powers.has_use(state, character, Moment.BEFORE_ROLL):
        return state
    return (yield from spend_and_roll(state, seat, 0, chance))


def add_bonus(state: State, seat: int, move: UsePower, chance: Chance) -> Flow:
    state = yield from powers.use(state, seat, move, Moment.BEFORE_ROLL, chance)
    return (yield from roll_if_no_choice(state, seat, chance))


def reroll(state: State, seat: int, move: UsePower, chance: Chance) -> Flow:
    state = yield from powers.use(state, seat, move, Moment.AFTER_FAILURE, chance)
    return (yield from actions.roll(state, chance, reroll=True))


def choices(state: State, seat: int) -> Iterator[Message]:
    """Fuel that could not help may be spent, but is not listed."""
    character = state.character(seat)
    for amount in range(checks.useful_fuel(character) + 1):
        yield Roll(spend=amount)
    yield from powers.uses(state, character, Moment.BEFORE_ROLL)
