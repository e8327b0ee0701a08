"""A sound pack in the form that play needs, shared by all matches that have the same one (R12)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from kifu_household.rules.suits import NO_SUIT, Suit, Suits
from kifu_household.v1 import pack_pb2
from kifu_household.v1.pack_pb2 import Effect, Symbol
from kifu_household.v1.table_pb2 import (
    QUANTITY_BOND,
    QUANTITY_SECRET,
    QUANTITY_STAMINA,
    QUANTITY_STOCK,
    Quantity,
)

CHANGED_BY = {
    Effect.KIND_STAMINA: QUANTITY_STAMINA,
    Effect.KIND_SECRET: QUANTITY_SECRET,
    Effect.KIND_BOND: QUANTITY_BOND,
    Effect.KIND_STOCK: QUANTITY_STOCK,
}
KEPT_BY_SUIT = (QUANTITY_BOND, QUANTITY_STOCK)


class Change(NamedTuple):
    """A gain or a loss."""

    quantity: Quantity.ValueType
    amount: int
    suit: Suit


class Moment(Enum):
    ON_TURN = 1
    BEFORE_ROLL = 2
    AFTER_FAILURE = 3


class Power(NamedTuple):
    """A talent, or a gift, which is one that costs nothing."""

    cost: int
    moment: Moment
    only_in: Suit
    bonus: int
    extra_actions: int
    changes: tuple[Change, ...]

    @property
    def asks_suit(self) -> bool:
        return self.moment is Moment.ON_TURN and any(
            change.quantity in KEPT_BY_SUIT and not change.suit for change in self.changes
        )


class Accident(NamedTuple):
    bonus: int
    changes: tuple[Change, ...]


@dataclass(frozen=True, slots=True, repr=False)
class Pack:
    """Everything by id, in the pack's order, which is the order that chance picks from."""

    prices: pack_pb2.Prices
    scenarios: Mapping[str, pack_pb2.Scenario]
    missions: Mapping[str, Suits]
    tasks: Mapping[str, Suits]
    upkeep: Mapping[str, Suits]
    accidents: Mapping[str, Accident]
    accident_of_card: Mapping[str, str]
    symbols: Mapping[str, Symbol]
    talents: tuple[str, ...]
    powers: Mapping[str, Power]
    characters: Mapping[str, pack_pb2.ReadyMade]


def compiled(pack: pack_pb2.Pack) -> Pack:
    return _compile(pack.SerializeToString(deterministic=True))


@lru_cache(maxsize=64)
def _compile(encoded: bytes) -> Pack:
    pack = pack_pb2.Pack.FromString(encoded)
    gifts = {s.id: _power(0, s.effects) for s in pack.symbols if s.kind == Symbol.KIND_GIFT}
    return Pack(
        prices=pack.prices,
        scenarios={scenario.id: scenario for scenario in pack.scenarios},
        missions={mission.id: Suits.read(mission.needs) for mission in pack.missions},
        tasks={task.id: Suits.read(task.needs) for task in pack.tasks},
        upkeep={task.id: Suits.read(task.upkeep) for task in pack.tasks},
        accidents={a.id: Accident(_bonus(a.effects), _changes(a.effects)) for a in pack.accidents},
        accident_of_card={card: a.id for a in pack.accidents for card in a.cards},
        symbols={symbol.id: symbol for symbol in pack.symbols},
        talents=tuple(talent.id for talent in pack.talents),
        powers=gifts | {talent.id: _power(talent.cost, talent.effects) for talent in pack.talents},
        characters={character.id: character for character in pack.characters},
    )


def _power(cost: int, effects: Iterable[Effect]) -> Power:
    moment, only_in, extra_actions = Moment.ON_TURN, NO_SUIT, 0
    for effect in effects:
        if effect.kind == Effect.KIND_BONUS:
            moment, only_in = Moment.BEFORE_ROLL, effect.suit
        elif effect.kind == Effect.KIND_REROLL:
            moment, only_in = Moment.AFTER_FAILURE, effect.suit
        elif effect.kind == Effect.KIND_EXTRA_ACTION:
            extra_actions = 1
    return Power(cost, moment, only_in, _bonus(effects), extra_actions, _changes(effects))


def _bonus(effects: Iterable[Effect]) -> int:
    return sum(effect.amount for effect in effects if effect.kind == Effect.KIND_BONUS)


def _changes(effects: Iterable[Effect]) -> tuple[Change, ...]:
    return tuple(
        Change(CHANGED_BY[effect.kind], effect.amount, effect.suit)
        for effect in effects
        if effect.kind in CHANGED_BY
    )
