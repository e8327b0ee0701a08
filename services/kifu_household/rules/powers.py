"""Talents, which are paid for in bond, and gifts, which are free (R14)."""

from collections.abc import Iterator

from kifu.rules import Chance
from kifu_household.rules.packs import Moment, Power
from kifu_household.rules.refusals import refusal, require_suit
from kifu_household.rules.state import Character, Flow, State
from kifu_household.rules.suits import NO_SUIT, SUITS, Suit
from kifu_household.rules.supplies import change, full, reckon, undergo
from kifu_household.v1.events_pb2 import NumberChanged, PowerUsed
from kifu_household.v1.moves_pb2 import UsePower
from kifu_household.v1.table_pb2 import QUANTITY_BOND


def use(state: State, seat: int, move: UsePower, moment: Moment, chance: Chance) -> Flow:
    character = state.character(seat)
    if move.power not in character.build.powers:
        raise refusal("no_such_power")
    if move.power in character.used_powers:
        raise refusal("power_used")
    power = state.pack.powers[move.power]
    if not _fits(power, character, moment):
        raise refusal("power_not_now")
    for suit, asked in ((move.payer, power.cost > 0), (move.suit, power.asks_suit)):
        if asked:
            require_suit(suit)
        elif suit:
            raise refusal("no_such_suit", "Name one only where the power asks for it.")
    if power.cost and character.bonds.of(move.payer) < power.cost:
        raise refusal("not_enough_bond", f"It costs {power.cost}.")
    if _is_wasted(state, character, power, move.suit):
        raise refusal("power_wasted")

    state = yield PowerUsed(seat=seat, power=move.power)
    if power.cost:
        cause = NumberChanged.CAUSE_PRICE
        state = yield from change(state, seat, QUANTITY_BOND, -power.cost, cause, move.payer)
        state = yield from reckon(state, seat, chance)
    suit = character.check.suit if character.check else move.suit
    state = yield from undergo(state, seat, power.changes, suit, NumberChanged.CAUSE_POWER)
    return (yield from reckon(state, seat, chance))


def uses(state: State, character: Character, moment: Moment) -> Iterator[UsePower]:
    for name in character.build.powers:
        power = state.pack.powers[name]
        if _fits(power, character, moment) and name not in character.used_powers:
            for payer in SUITS if power.cost else (NO_SUIT,):
                if not payer or character.bonds.of(payer) >= power.cost:
                    for suit in SUITS if power.asks_suit else (NO_SUIT,):
                        if not _is_wasted(state, character, power, suit):
                            yield UsePower(power=name, payer=payer, suit=suit)


def has_use(state: State, character: Character, moment: Moment) -> bool:
    return next(uses(state, character, moment), None) is not None


def _fits(power: Power, character: Character, moment: Moment) -> bool:
    return power.moment is moment and (not power.only_in or power.only_in == character.in_hand.suit)


def _is_wasted(state: State, character: Character, power: Power, open_suit: Suit) -> bool:
    """Whether all that a power offers is gains, in numbers that are already full (R15)."""
    only_changes = power.moment is Moment.ON_TURN and not power.extra_actions
    if not (state.version.refuses_wasted_powers and only_changes):
        return False
    are_full = [
        character.holds(quantity, suit or open_suit) >= full(character, quantity)
        for quantity, amount, suit in power.changes
        if amount > 0
    ]
    return bool(are_full) and all(are_full)
