"""The chore that follows each card."""

from kifu.rules import Chance
from kifu_household.rules import checks
from kifu_household.rules.cards import holds_ace
from kifu_household.rules.state import Flow, State
from kifu_household.rules.suits import SUITS
from kifu_household.rules.supplies import change, reckon
from kifu_household.v1.events_pb2 import ChoreDone, ChoreFailed, ChoreSet, NumberChanged
from kifu_household.v1.table_pb2 import QUANTITY_BOND, QUANTITY_STOCK

_CAUSE = NumberChanged.CAUSE_CHORE


def set_chore(state: State, seat: int, chance: Chance) -> Flow:
    """It is in the card's suit, or without cards in one that chance picks (R9)."""
    character = state.character(seat)
    suit = character.card.suit if character.card else chance.pick(SUITS)
    if not holds_ace(character):
        return (yield ChoreSet(seat=seat, suit=suit))
    state = yield ChoreDone(seat=seat, suit=suit, by_ace=True)
    return (yield from change(state, seat, QUANTITY_STOCK, 1, _CAUSE, suit))


def roll(state: State, seat: int, chance: Chance) -> Flow:
    rolled = checks.roll(state.character(seat), chance)
    yield rolled
    if rolled.success:
        state = yield ChoreDone(seat=seat, suit=rolled.suit)
        state = yield from change(
            state, seat, QUANTITY_STOCK, rolled.collected, _CAUSE, rolled.suit
        )
    else:
        state = yield ChoreFailed(seat=seat, suit=rolled.suit)
        state = yield from change(state, seat, QUANTITY_BOND, -1, _CAUSE, rolled.suit)
    return (yield from reckon(state, seat, chance))
