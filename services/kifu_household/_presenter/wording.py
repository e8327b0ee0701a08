"""What to call each thing at the table, in the onlooker's language."""

import re
from collections.abc import Iterable
from typing import Any, Final

from kifu._names import visible_or_empty
from kifu.rules import Scene, Text
from kifu_household.rules.packs import CHANGED_BY
from kifu_household.rules.state import STOCK
from kifu_household.rules.suits import CLUBS, DIAMONDS, HEARTS, RANKS, SPADES, SUIT_NAMES, Suit
from kifu_household.rules.versions import FIRST, Version, version_of
from kifu_household.v1 import table_pb2 as table
from kifu_household.v1.options_pb2 import Options
from kifu_household.v1.pack_pb2 import Accident, BySuit, Effect, Symbol, Talent, Words
from kifu_household.v1.view_pb2 import CharacterView, GoalView, View

SIGNS: Final = {CLUBS: "♣", SPADES: "♠", HEARTS: "♥", DIAMONDS: "♦"}

_SUITS: Final = {
    CLUBS: Text("clothing", "衣"),
    SPADES: Text("cooking", "食"),
    HEARTS: Text("housing", "住"),
    DIAMONDS: Text("money", "お金"),
}
_PERIODS: Final = {
    table.PERIOD_MORNING: Text("Day {}, daytime", "{}日目の昼"),
    table.PERIOD_AFTERNOON: Text("Day {}, night", "{}日目の夜"),
    table.PERIOD_LATE_NIGHT: Text("Day {}, late night", "{}日目の深夜"),
}
_FIRST_PERIODS: Final = _PERIODS | {
    table.PERIOD_MORNING: Text("Day {}, morning", "{}日目の朝"),
    table.PERIOD_AFTERNOON: Text("Day {}, afternoon", "{}日目の昼"),
}
_QUANTITIES: Final = {
    table.QUANTITY_STAMINA: Text("stamina", "体力"),
    table.QUANTITY_SECRET: Text("secret", "秘密"),
    table.QUANTITY_BOND: Text("bond", "絆"),
    table.QUANTITY_STOCK: Text("stock", "ストック"),
    table.QUANTITY_ABILITY: Text("ability", "能力値"),
    table.QUANTITY_COLLECTED: Text("successes", "成功数"),
}
_TERMS: Final = {
    "ability": Text("ability", "能力値"),
    "fuel": Text("fuel", "消費"),
    "modifier": Text("master", "修正"),
    "symbols": Text("symbols", "シンボル"),
    "fix": Text("fix", "フィックス"),
    "card": Text("card", "カード"),
    "passed": Text("pass", "パス"),
    "effects": Text("effects", "効果"),
}
_EFFECTS: Final = {
    Effect.KIND_BONUS: Text("{amount:+} to {suit}checks", "{suit}判定に{amount:+}"),
    Effect.KIND_REROLL: Text("reroll a failed {suit}action", "失敗した{suit}行動を振り直す"),
    Effect.KIND_EXTRA_ACTION: Text("an extra action", "追加の行動"),
    Effect.KIND_STAMINA: Text("{amount:+} stamina", "体力{amount:+}"),
    Effect.KIND_SECRET: Text("{amount:+} secret", "秘密{amount:+}"),
    Effect.KIND_BOND: Text("{amount:+} {suit}bond", "{suit}絆{amount:+}"),
    Effect.KIND_STOCK: Text("{amount:+} {suit}stock", "{suit}ストック{amount:+}"),
}
_ONE_BONUS: Final = Text("{amount:+} to one {suit}check", "{suit}判定1回に{amount:+}")
_SECTIONS: Final = {
    GoalView.KIND_SCENARIO: "scenarios",
    GoalView.KIND_MISSION: "missions",
    GoalView.KIND_TASK: "tasks",
}

_CONTROLS: Final = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")
# The platform marks the places of players' names with these, so typed text may not hold them.
_NONCHARACTERS: Final = re.compile("[\ufdd0-\ufdef]")


def plain(typed: str) -> str:
    """Someone's text on one line, with nothing in it that a terminal would obey."""
    return _CONTROLS.sub(" ", _NONCHARACTERS.sub("", typed)).strip()


def signed(number: int) -> str:
    return f"{number:+}" if number else "0"


class Wording:
    def __init__(self, scene: Scene[Options, View]) -> None:
        self.scene = scene
        self.view = scene.view
        self.pack = scene.options.pack

    @property
    def version(self) -> Version:
        return version_of(self.view)

    def say(self, en: str, ja: str) -> str:
        return ja if self.scene.language == "ja" else en

    def into(self, text: Text) -> str:
        return text.into(self.scene.language)

    def words(self, words: Words) -> str:
        return plain(self.say(words.en or words.ja, words.ja or words.en))

    def listed(self, parts: Iterable[str]) -> str:
        return self.say(", ", "、").join(parts)

    def run_on(self, *sentences: str) -> str:
        return self.say(" ", "").join(filter(None, sentences))

    def quote(self, typed: str) -> str:
        text = plain(typed)
        return text and self.say(f"“{text}”", f"「{text}」")

    # People

    def character(self, seat: int) -> CharacterView:
        return self.view.characters[seat - self.view.characters[0].seat]

    @property
    def me(self) -> CharacterView:
        assert self.scene.seat is not None
        return self.character(self.scene.seat)

    def player(self, seat: int) -> str:
        return _CONTROLS.sub(" ", self.scene.names[seat])

    def sheet_name(self, sheet: table.Sheet) -> str:
        ready_made = sheet.ready_made and self.words(
            self.item("characters", sheet.ready_made).title
        )
        return visible_or_empty(plain(sheet.name)) or ready_made

    def who(self, seat: int) -> str:
        """The character's name, with the player's if it is not enough."""
        sheet = self.character(seat).sheet
        if not (name := self.sheet_name(sheet)):
            return self.player(seat)
        others = (character.sheet for character in self.view.characters if character.seat != seat)
        if any(self.sheet_name(other) == name for other in others):
            return self.say(f"{name} ({self.player(seat)})", f"{name}（{self.player(seat)}）")
        return name

    def relative(self, seat: int, suit: Suit) -> str:
        own = plain(getattr(self.character(seat).sheet.family, SUIT_NAMES[suit]))
        return visible_or_empty(own) or self.words(getattr(self.pack.family, SUIT_NAMES[suit]))

    # The pack

    def item(self, section: str, item_id: str) -> Any:
        return next(item for item in getattr(self.pack, section) if item.id == item_id)

    def title(self, section: str, item_id: str) -> str:
        return self.quote(self.words(self.item(section, item_id).title))

    def power(self, power_id: str) -> Talent | Symbol:
        powers: list[Talent | Symbol] = [*self.pack.talents, *self.pack.symbols]
        return next(power for power in powers if power.id == power_id)

    def effects(self, effects: Iterable[Effect], lasting: bool = False) -> str:
        def told(effect: Effect) -> str:
            once = effect.kind == Effect.KIND_BONUS and not lasting
            text = _ONE_BONUS if once else _EFFECTS[effect.kind]
            suit = SIGNS[effect.suit] + self.say(" ", "の") if effect.suit else ""
            return self.into(text).format(amount=effect.amount, suit=suit)

        return self.listed(map(told, effects))

    def with_effects(self, item: Talent | Symbol | Accident) -> str:
        """A title with its effects, but for gains and losses: events tell what those came to."""
        others = (effect for effect in item.effects if effect.kind not in CHANGED_BY)
        effects = self.effects(others, lasting=isinstance(item, Accident))
        title = self.quote(self.words(item.title))
        return title + (effects and self.say(f" ({effects})", f"（{effects}）"))

    def does(self, item: Talent | Symbol) -> str:
        """A symbol's or talent's name, and what it does."""
        if isinstance(item, Talent):
            effects = self.effects(item.effects)
            what = self.say(f"{effects}, for {item.cost} bond", f"絆{item.cost}で{effects}")
        elif item.kind == Symbol.KIND_GIFT:
            effects = self.effects(item.effects)
            what = self.say(f"{effects}, once a game", f"1ゲームに1回、{effects}")
        elif item.kind == Symbol.KIND_UNCANNY:
            what = self.say("a fact of the story, with no bonus", "物語上の事実、ボーナスなし")
        else:
            sign, bonus = SIGNS[item.suit], item.bonus
            what = self.say(f"+{bonus} to {sign} actions", f"{sign}の行動に+{bonus}")
            if item.kind == Symbol.KIND_HOUSEWORK:
                what = self.say(f"{what} and chores", f"{sign}の家事と行動に+{bonus}")
        name = self.words(item.title)
        return self.say(f"{name} ({what})", f"{name}（{what}）")

    # The table

    def suit(self, suit: Suit) -> str:
        return SIGNS[suit] + self.say(" ", "") + self.into(_SUITS[suit])

    def by_suit(self, numbers: BySuit) -> str:
        counts = {sign: getattr(numbers, SUIT_NAMES[suit]) for suit, sign in SIGNS.items()}
        return " ".join(f"{sign}{count}" for sign, count in counts.items() if count)

    def card(self, card: table.Card) -> str:
        return SIGNS[card.suit] + RANKS[card.rank - 1]

    def time(self, day: int, period: table.Period.ValueType) -> str:
        periods = _FIRST_PERIODS if self.version == FIRST else _PERIODS
        return self.into(periods[period]).format(day)

    def quantity(self, quantity: table.Quantity.ValueType) -> str:
        return self.into(_QUANTITIES[quantity])

    def number(self, seat: int, quantity: table.Quantity.ValueType, suit: Suit) -> str:
        """One of a character's numbers, such as "bond with Grandma"."""
        if quantity == table.QUANTITY_BOND:
            member = self.relative(seat, suit)
            return self.say(f"bond with {member}", f"{member}との絆")
        return (SIGNS[suit] + self.say(" ", "の") if suit else "") + self.quantity(quantity)

    def sum(self, terms: table.Terms) -> str:
        """Every term that counts, such as "ability 6 + fuel 2 - pass 1"."""
        ability, *others = ((self.into(text), getattr(terms, n)) for n, text in _TERMS.items())
        rest = (f" {'+' if n > 0 else '-'} {name} {abs(n)}" for name, n in others if n)
        return f"{ability[0]} {ability[1]}" + "".join(rest)

    def goal_item(self, goal: GoalView) -> Any:
        return self.item(_SECTIONS[goal.kind], goal.id)

    def goal(self, number: int, to: int | None = None) -> str:
        """A goal's title, with its owner unless that is the seat `to`."""
        if number == STOCK:
            return self.quantity(table.QUANTITY_STOCK)
        goal = self.view.goals[number - 1]
        title = self.title(_SECTIONS[goal.kind], goal.id)
        if not goal.HasField("owner") or goal.owner == to:
            return title
        return self.say(f"{self.who(goal.owner)}'s {title}", f"{self.who(goal.owner)}の{title}")

    def fix(self, fix: table.Fix) -> str:
        who = self.who(fix.seat)
        if fix.symbol:
            symbol = self.item("symbols", fix.symbol)
            text = self.quote(self.words(symbol.text) or self.words(symbol.title))
            return self.say(f"{text} ({who})", f"{text}（{who}）")
        return self.quote(fix.text) or self.say(f"what {who} did", f"{who}のしたこと")
