"""The cards, which are nayuta77's extra rule: dealing, turning up, jokers and the order."""

from functools import cache
from typing import Final

from kifu.rules import Chance
from kifu_household.rules.state import Character, Flow, State
from kifu_household.rules.suits import ACE, CARDS, JACK, JOKER
from kifu_household.rules.supplies import reckon, undergo
from kifu_household.v1.events_pb2 import AccidentHappened, CardsDealt, CardTurned, NumberChanged

CARDS_EACH: Final = 10
CHARACTERS_TO_A_DECK: Final = 5
_AFTER_KINGS: Final = 14


@cache
def decks(count: int) -> tuple[str, ...]:
    """A deck is 52 and two jokers, and two are shuffled together (R9)."""
    return (*CARDS, JOKER, JOKER) * count


def deal(state: State) -> Flow:
    return (yield CardsDealt(decks=1 if len(state.in_play) <= CHARACTERS_TO_A_DECK else 2))


def turn_up(state: State, seat: int, chance: Chance) -> Flow:
    """A joker's further card sets an accident and stands in. Another joker is replaced (R9)."""
    unseen, jokers = list(state.unseen), 0
    while (name := chance.pick(unseen)) == JOKER:
        unseen.remove(JOKER)
        jokers += 1
    card = CARDS[name]._replace(jokers=jokers)
    state = yield CardTurned(seat=seat, card=card.message())
    if jokers:
        accident = state.pack.accident_of_card[name]
        state = yield AccidentHappened(seat=seat, accident=accident)
        changes = state.pack.accidents[accident].changes
        state = yield from undergo(state, seat, changes, card.suit, NumberChanged.CAUSE_ACCIDENT)
        state = yield from reckon(state, seat, chance)
    return state


def holds_ace(character: Character) -> bool:
    return character.card is not None and character.card.rank == ACE


def is_hectic(character: Character) -> bool:
    return character.card is not None and character.card.rank >= JACK


def place(character: Character) -> tuple[int, int]:
    """Rising card number, and ties by seat (R10). Without cards, seats alone decide (R9)."""
    if character.goes_last:
        return _AFTER_KINGS, character.seat
    return character.card.rank if character.card else 0, character.seat
