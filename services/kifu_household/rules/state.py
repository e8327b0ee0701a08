"""The position. All of it is immutable, and a move shares whatever it leaves alone."""

from collections.abc import Generator
from typing import Final, NamedTuple, TypeAlias

from google.protobuf.message import Message

from kifu_household.rules.packs import Pack
from kifu_household.rules.suits import NO_SUIT, NOTHING, Card, Suit, Suits
from kifu_household.rules.versions import Version
from kifu_household.v1.table_pb2 import (
    PERIOD_UNSPECIFIED,
    QUANTITY_BOND,
    QUANTITY_SECRET,
    QUANTITY_STAMINA,
    QUANTITY_STOCK,
    VERDICT_UNSPECIFIED,
    Period,
    Quantity,
    Verdict,
)
from kifu_household.v1.view_pb2 import STEP_CHARACTERS, GoalView, Step

MASTER: Final = 0
STOCK: Final = 0
"""What an action names instead of a goal's number."""
SCENARIO: Final = 1
FULL_BOND: Final = 4


class Build(NamedTuple):
    """What a sheet gives its character for the whole game."""

    sheet: bytes = b""
    stamina: int = 0
    secret: int = 0
    chore_symbols: Suits = NOTHING
    action_symbols: Suits = NOTHING
    powers: tuple[str, ...] = ()


class Check(NamedTuple):
    """A check in hand, with the terms that belong to it alone."""

    suit: Suit
    chore: bool = False
    goal: int = STOCK
    deed: str = ""
    asked_fix: int = 0
    reason: str = ""
    modifier: int = 0
    fix_bonus: int = 0
    power_bonus: int = 0
    spent: int = 0


class Ending(NamedTuple):
    """What the closing brought a character."""

    tasks: tuple[str, ...] = ()
    lost: bool = False
    episode: str = ""
    experience: int = 0


class Character(NamedTuple):
    seat: int
    build: Build = Build()
    abilities: Suits = NOTHING
    stamina: int = 0
    secret: int = 0
    bonds: Suits = Suits(*[FULL_BOND] * 4)
    bond_missions: tuple[Suit, ...] = ()
    stock: Suits = NOTHING
    used_powers: tuple[str, ...] = ()
    out: bool = False
    resigned: bool = False
    chore_modifier: int = 0

    row: tuple[Card, ...] = ()
    face_down: int = 0
    card: Card | None = None
    accident: str = ""
    accident_bonus: int = 0
    card_bonus: Suit = NO_SUIT

    goes_last: bool = False
    passed: bool = False
    tapped: bool = False
    extra_actions: int = 0
    check: Check | None = None
    last_roll: bytes = b""
    ending: Ending = Ending()

    @property
    def in_play(self) -> bool:
        return not (self.out or self.resigned)

    @property
    def in_hand(self) -> Check:
        assert self.check is not None
        return self.check

    def holds(self, quantity: Quantity.ValueType, suit: Suit = NO_SUIT) -> int:
        if quantity == QUANTITY_STAMINA:
            return self.stamina
        if quantity == QUANTITY_SECRET:
            return self.secret
        if quantity == QUANTITY_STOCK:
            return self.stock.of(suit)
        return (self.bonds if quantity == QUANTITY_BOND else self.abilities).of(suit)


class Goal(NamedTuple):
    number: int
    kind: GoalView.Kind.ValueType
    id: str
    owner: int | None
    needs: Suits
    collected: Suits = NOTHING
    upkeep: Suits = NOTHING
    lapses: int = 0
    verdict: Verdict.ValueType = VERDICT_UNSPECIFIED

    @property
    def met(self) -> bool:
        return self.collected == self.needs

    @property
    def kept_up(self) -> bool:
        return self.upkeep.beyond(self.collected) == NOTHING


class Fix(NamedTuple):
    number: int
    seat: int
    text: str
    symbol: str
    bonus: int


class Story(NamedTuple):
    """The master's latest narration, and how much of the log all interjections have taken."""

    narration: tuple[str, ...] = ()
    interjections: int = 0
    size: int = 0


class State(NamedTuple):
    version: Version
    pack: Pack
    chosen_scenario: str
    with_cards: bool
    master_seated: bool
    first_player: int
    characters: tuple[Character, ...]
    waiting: tuple[int, ...]
    """In a step for all at once: the seats that have yet to finish."""
    step: Step.ValueType = STEP_CHARACTERS
    day: int = 0
    period: Period.ValueType = PERIOD_UNSPECIFIED
    order: tuple[int, ...] = ()
    goals: tuple[Goal, ...] = ()
    fixes: tuple[Fix, ...] = ()
    unseen: tuple[str, ...] = ()
    """The cards that have not turned up, whether dealt or not."""
    super_mode: bool = False
    last_roll: bytes = b""
    story: Story = Story()

    def character(self, seat: int) -> Character:
        return self.characters[seat - self.first_player]

    def goal(self, number: int) -> Goal:
        return self.goals[number - 1]

    @property
    def actor(self) -> Character:
        return self.characters[self.order[0] - self.first_player]

    @property
    def in_play(self) -> tuple[int, ...]:
        return tuple(character.seat for character in self.characters if character.in_play)


Flow: TypeAlias = Generator[Message, State, State]
"""Events, and then the state after them: `state = yield from ...`."""
