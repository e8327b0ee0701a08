"""Gaining and losing stamina, secret, bond and stock, and what follows from running low."""

from collections.abc import Iterable
from typing import Final

from kifu.rules import Chance
from kifu_household.rules.packs import KEPT_BY_SUIT, Change
from kifu_household.rules.state import FULL_BOND, Character, Flow, State
from kifu_household.rules.suits import NO_SUIT, SUITS, Suit
from kifu_household.v1.events_pb2 import (
    CameBack,
    DroppedOut,
    MissionDrawn,
    NumberChanged,
    SuperModeBegan,
)
from kifu_household.v1.table_pb2 import QUANTITY_BOND, QUANTITY_SECRET, QUANTITY_STAMINA, Quantity

SUPER_MODE_FUEL: Final = 3
MOST_STOCK: Final = 99


def change(
    state: State,
    seat: int,
    quantity: Quantity.ValueType,
    amount: int,
    cause: NumberChanged.Cause.ValueType,
    suit: Suit = NO_SUIT,
) -> Flow:
    """Nothing goes below 0 (R3), and a gain stops at what the character began with (R15)."""
    character = state.character(seat)
    held = character.holds(quantity, suit)
    value = max(0, held + amount)
    if amount > 0:
        value = min(value, max(held, full(character, quantity)))
    if value != held:
        state = yield NumberChanged(
            seat=seat, quantity=quantity, suit=suit, change=value - held, value=value, cause=cause
        )
    return state


def undergo(
    state: State,
    seat: int,
    changes: Iterable[Change],
    open_suit: Suit,
    cause: NumberChanged.Cause.ValueType,
) -> Flow:
    """The gains and losses of an accident or a power."""
    for quantity, amount, suit in changes:
        if quantity in KEPT_BY_SUIT:
            suit = suit or open_suit
        state = yield from change(state, seat, quantity, amount, cause, suit)
    return state


def reckon(state: State, seat: int, chance: Chance) -> Flow:
    """What a character's numbers now bring: a bond's mission, super mode, dropping out."""
    character = state.character(seat)
    if 0 in character.bonds:
        for suit in SUITS:
            if not character.bonds.of(suit) and suit not in character.bond_missions:
                state = yield from draw_mission(state, seat, chance, suit)
    lowest = min(character.stamina, character.secret)
    if lowest <= SUPER_MODE_FUEL and not state.super_mode:
        state = yield SuperModeBegan(seat=seat)
    if character.out:
        if lowest:
            state = yield CameBack(seat=seat)
    elif not lowest and character.check is None:  # The check in hand is finished first (R4).
        state = yield DroppedOut(seat=seat)
    return state


def draw_mission(state: State, seat: int, chance: Chance, bond: Suit = NO_SUIT) -> Flow:
    """With replacement, and each draw is a goal of its own (R7)."""
    mission = chance.pick(tuple(state.pack.missions))
    return (yield MissionDrawn(seat=seat, goal=len(state.goals) + 1, mission=mission, bond=bond))


def full(character: Character, quantity: Quantity.ValueType) -> int:
    """The number at which a gain stops."""
    if quantity == QUANTITY_STAMINA:
        return character.build.stamina
    if quantity == QUANTITY_SECRET:
        return character.build.secret
    return FULL_BOND if quantity == QUANTITY_BOND else MOST_STOCK
