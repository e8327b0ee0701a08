"""How things stand, as a bot reckons from the view: time left, pace, and each goal's worth."""

from functools import cached_property
from typing import Final, NamedTuple, TypeVar

from google.protobuf.message import Message

from kifu.rules import Turn
from kifu_household.rules.days import DAYS
from kifu_household.rules.packs import Pack, compiled
from kifu_household.rules.sheets import FATAL_LAPSES
from kifu_household.rules.state import SCENARIO, STOCK
from kifu_household.rules.suits import SUITS, Suit, Suits
from kifu_household.v1.options_pb2 import Options
from kifu_household.v1.table_pb2 import PERIOD_LATE_NIGHT
from kifu_household.v1.view_pb2 import CharacterView, GoalView, View

MoveT = TypeVar("MoveT", bound=Message)

# About what one action adds to the scenario, once failures and hectic days are counted.
_YIELD_WITH_CARDS: Final = 0.7
_YIELD_WITHOUT_CARDS: Final = 0.85


class Temper(NamedTuple):
    urgent_above: float
    """The strain from which the scenario comes before the bot's own goals."""
    keeps_fuel: int
    keeps_bond: int
    plans: bool
    """It budgets its fuel, and leaves each suit to whoever is best at it."""


CASUAL: Final = Temper(urgent_above=0.8, keeps_fuel=2, keeps_bond=2, plans=False)
STRONG: Final = Temper(urgent_above=0.6, keeps_fuel=1, keeps_bond=1, plans=True)


class Outlook:
    def __init__(self, turn: Turn[Options, View], temper: Temper) -> None:
        self.turn = turn
        self.view = turn.view
        self.temper = temper

    def offered(self, kind: type[MoveT]) -> list[MoveT]:
        return [move for move in self.turn.legal_moves if isinstance(move, kind)]

    def character(self, seat: int) -> CharacterView:
        return self.view.characters[seat - self.view.characters[0].seat]

    @cached_property
    def me(self) -> CharacterView:
        return self.character(self.turn.seat)

    @cached_property
    def pack(self) -> Pack:
        return compiled(self.turn.options.pack)

    @cached_property
    def in_play(self) -> list[CharacterView]:
        return [c for c in self.view.characters if not (c.out or c.resigned)]

    @property
    def is_late(self) -> bool:
        return self.view.period == PERIOD_LATE_NIGHT

    @property
    def nights_ahead(self) -> int:
        """Late nights that have not yet begun."""
        return DAYS - self.view.day + (not self.is_late)

    @property
    def rounds_ahead(self) -> int:
        """Action rounds that have not yet begun, late nights among them."""
        return (DAYS - self.view.day + 1) * PERIOD_LATE_NIGHT - self.view.period

    @cached_property
    def wanted(self) -> Suits:
        """What the scenario lacks, if all the stock in play goes into it."""
        lacking = lacks(self.view.goals[SCENARIO - 1])
        for character in self.in_play:
            lacking = lacking.beyond(Suits.read(character.stock))
        return lacking

    @cached_property
    def strain(self) -> float:
        """The share of the table's remaining actions that the scenario is likely to take."""
        actions = len(self.view.order) + len(self.in_play) * self.rounds_ahead
        each = _YIELD_WITHOUT_CARDS if self.turn.options.without_cards else _YIELD_WITH_CARDS
        return sum(self.wanted) / (each * max(1, actions))

    def worth(self, number: int, suit: Suit) -> float:
        """What one more success is worth, where 1 is a success that the scenario is waiting for."""
        if number == STOCK:
            # Stock reaches the goals that are closed for now, at the last deposits if not sooner.
            held = Suits.read(self.me.stock).of(suit)
            later = [goal for goal in self.view.goals if lacks(goal).of(suit) > held]
            return 0.9 * max((self.worth(goal.number, suit) for goal in later), default=0)
        if number == SCENARIO:
            return 1 if self.wanted.of(suit) else 0.05
        goal = self.view.goals[number - 1]
        if goal.met:  # The master's correction can fill a goal in the middle of an action for it.
            return self.worth(STOCK, suit)
        if sum(lacks(goal)) > 2 * (self.rounds_ahead + 1) + sum(Suits.read(self.me.stock)):
            return 0.1
        if goal.owner != self.turn.seat:
            return 0.3 + 0.1 / sum(lacks(goal))
        if Suits.read(goal.upkeep).of(suit) > Suits.read(goal.collected).of(suit):
            if goal.lapses == FATAL_LAPSES - 1:
                return 2
        elif goal.kind == GoalView.KIND_TASK:
            return 0.35
        return (0.5 if self.strain > self.temper.urgent_above else 1) + 0.1 / sum(lacks(goal))

    def edge(self, suit: Suit) -> float:
        """How much the table gains if this bot, and not another, takes a suit of the scenario."""
        total = sum(self.wanted)
        if not (self.temper.plans and total):
            return 0
        others = [Suits.read(c.action_tenths) for c in self.in_play if c.seat != self.turn.seat]
        usual = sum(tenths.of(suit) for tenths in others) / len(others) if others else 6
        lasts = self.wanted.of(suit) / total - 1 / len(SUITS)
        return 0.07 * (6 - usual) + 0.3 * lasts


def lacks(goal: GoalView) -> Suits:
    return Suits.read(goal.needs).beyond(Suits.read(goal.collected))
