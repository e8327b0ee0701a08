"""What makes a pack sound. A pack may come from a stranger, so its size is judged first (R12)."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Final, NamedTuple, TypeAlias

from kifu_household.rules.packs import CHANGED_BY, KEPT_BY_SUIT
from kifu_household.rules.refusals import MOST_NAME, quoted
from kifu_household.rules.sheets import NEW_SYMBOLS
from kifu_household.rules.suits import CARDS, SUIT_NAMES, SUITS, Suit, Suits
from kifu_household.rules.versions import LATEST, Version
from kifu_household.v1.pack_pb2 import (
    Accident,
    BySuit,
    Effect,
    Mission,
    Pack,
    Prices,
    ReadyMade,
    Scenario,
    Symbol,
    Talent,
    Task,
    Words,
)

MOST_BYTES: Final = 128 * 1024
MOST_ITEMS: Final = 100
MOST_EFFECTS: Final = 4
MOST_TEXT: Final = 1000

_ID = re.compile(r"[a-z][a-z0-9_]{0,31}")
_DEFAULT_PRICES = {"ability": 4, "fuel": 1, "symbol": 3, "talent": 5}
_DEFAULT_FAMILY = {
    "clubs": Words(en="Big sister", ja="姉"),
    "spades": Words(en="Grandma", ja="祖母"),
    "hearts": Words(en="Dad", ja="父"),
    "diamonds": Words(en="Mum", ja="母"),
}
_MAIN_EFFECTS = (Effect.KIND_BONUS, Effect.KIND_REROLL, Effect.KIND_EXTRA_ACTION)


class Mistake(NamedTuple):
    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


Mistakes: TypeAlias = Iterator[Mistake]


def place_of(section: str, index: int, item_id: object) -> str:
    """An item's place, with its id if it has a good one: `missions[2:lost_sock]`."""
    named = isinstance(item_id, str) and _ID.fullmatch(item_id)
    return f"{section}[{index}:{item_id}]" if named else f"{section}[{index}]"


def with_defaults(given: Pack) -> Pack:
    pack = Pack()
    pack.CopyFrom(given)
    pack.DiscardUnknownFields()
    for name, price in _DEFAULT_PRICES.items():
        if not getattr(pack.prices, name):
            setattr(pack.prices, name, price)
    for name, words in _DEFAULT_FAMILY.items():
        if getattr(pack.family, name) == Words():
            getattr(pack.family, name).CopyFrom(words)
    return pack


def mistakes(pack: Pack, version: Version = LATEST) -> Mistakes:
    """Each mistake of a pack that has its defaults."""
    if (size := pack.ByteSize()) > MOST_BYTES:
        yield Mistake("", f"the pack takes {size:,} bytes, and may take {MOST_BYTES:,}")
        return
    yield from _words("title", pack.title, MOST_NAME, needed=True)
    yield from _words("credit", pack.credit, MOST_TEXT)
    for field in Prices.DESCRIPTOR.fields:
        yield from _between(f"prices.{field.name}", getattr(pack.prices, field.name), 1, 99)
    for name in SUIT_NAMES.values():
        yield from _words(f"family.{name}", getattr(pack.family, name), MOST_NAME)

    yield from _section("scenarios", pack.scenarios, _scenario)
    yield from _section("missions", pack.missions, _mission)
    yield from _section("tasks", pack.tasks, _task)
    cards: dict[str, str] = {}
    yield from _section("accidents", pack.accidents, lambda at, a: _accident(at, a, cards))
    if pack.accidents and (missing := [card for card in CARDS if card not in cards]):
        yield Mistake("accidents", f"every card needs one, and none has {' '.join(missing)}")
    # A move names a gift or a talent by its id alone.
    powers: dict[str, str] = {}
    yield from _section("symbols", pack.symbols, _symbol, NEW_SYMBOLS, powers)
    yield from _section("talents", pack.talents, _talent, 1, powers)
    symbols, talents = {s.id for s in pack.symbols}, {t.id for t in pack.talents}
    yield from _section(
        "characters", pack.characters, lambda at, c: _character(at, c, symbols, talents, version)
    )


def _section(
    name: str,
    items: Sequence[Any],
    judge: Callable[[str, Any], Mistakes],
    fewest: int = 1,
    taken: dict[str, str] | None = None,
) -> Mistakes:
    if not fewest <= len(items) <= MOST_ITEMS:
        yield Mistake(name, f"there must be {fewest} to {MOST_ITEMS}, not {len(items)}")
    taken = {} if taken is None else taken
    for index, item in enumerate(items[:MOST_ITEMS]):
        at = place_of(name, index, item.id)
        if not _ID.fullmatch(item.id):
            cause = "use up to 32 lower-case letters, digits and underscores, a letter first"
            yield Mistake(f"{at}.id", f"{quoted(item.id)} is not an id: {cause}")
        elif taken.setdefault(item.id, at) != at:
            yield Mistake(f"{at}.id", f"{taken[item.id]} has the same id")
        yield from _words(f"{at}.title", item.title, MOST_NAME, needed=True)
        yield from _words(f"{at}.text", item.text, MOST_TEXT)
        yield from judge(at, item)


def _scenario(at: str, scenario: Scenario) -> Mistakes:
    yield from _successes(f"{at}.needs", scenario.needs, 3, 8)
    yield from _words(f"{at}.good_end", scenario.good_end, MOST_TEXT)
    yield from _words(f"{at}.bad_end", scenario.bad_end, MOST_TEXT)


def _mission(at: str, mission: Mission) -> Mistakes:
    yield from _successes(f"{at}.needs", mission.needs, 2, 8)


def _task(at: str, task: Task) -> Mistakes:
    yield from _successes(f"{at}.needs", task.needs, 4, 8)
    yield from _successes(f"{at}.upkeep", task.upkeep, 2, 2)
    for name in SUIT_NAMES.values():
        if getattr(task.upkeep, name) > getattr(task.needs, name) >= 0:
            cause = "upkeep counts towards solving, so it can't be more than `needs` has"
            yield Mistake(f"{at}.upkeep.{name}", cause)


def _accident(at: str, accident: Accident, cards: dict[str, str]) -> Mistakes:
    if not 1 <= len(accident.cards) <= len(CARDS):
        yield Mistake(f"{at}.cards", f"there must be 1 to 52, not {len(accident.cards)}")
    for index, card in enumerate(accident.cards[: len(CARDS)]):
        if card not in CARDS:
            cause = f"{quoted(card)} is not a card: write them like AC, 10H, QS and 7D"
            yield Mistake(f"{at}.cards[{index}]", cause)
        elif card in cards:
            yield Mistake(f"{at}.cards[{index}]", f"{card} already belongs to {cards[card]}")
        else:
            cards[card] = at
    yield from _effects(at, accident.effects, of_accident=True)


def _symbol(at: str, symbol: Symbol) -> Mistakes:
    if symbol.kind in (Symbol.KIND_HOUSEWORK, Symbol.KIND_TRAIT):
        yield from _suit(f"{at}.suit", symbol.suit, needed=True)
        yield from _between(f"{at}.bonus", symbol.bonus, 1, 2)
    elif symbol.kind not in (Symbol.KIND_GIFT, Symbol.KIND_UNCANNY):
        yield Mistake(f"{at}.kind", "must be housework, trait, gift or uncanny")
        return
    elif symbol.suit or symbol.bonus:
        yield Mistake(at, "only housework and traits have a suit and a bonus")
    if symbol.kind == Symbol.KIND_GIFT:
        yield from _effects(at, symbol.effects)
    elif symbol.effects:
        yield Mistake(f"{at}.effects", "among symbols, only a gift has effects")


def _talent(at: str, talent: Talent) -> Mistakes:
    yield from _between(f"{at}.cost", talent.cost, 1, 4)
    yield from _effects(at, talent.effects)


def _character(
    at: str, character: ReadyMade, symbols: set[str], talents: set[str], version: Version
) -> Mistakes:
    if not version.allows_new(Suits.read(character.abilities)):
        yield Mistake(f"{at}.abilities", f"must be {version.new_abilities}")
    if not len(character.symbols) == len(set(character.symbols)) == NEW_SYMBOLS:
        yield Mistake(f"{at}.symbols", "there must be two, and different")
    for index, symbol in enumerate(character.symbols[:NEW_SYMBOLS]):
        if symbol not in symbols:
            yield Mistake(f"{at}.symbols[{index}]", f"the pack has no symbol {quoted(symbol)}")
    if character.talent not in talents:
        yield Mistake(f"{at}.talent", f"the pack has no talent {quoted(character.talent)}")


def _effects(owner: str, effects: Sequence[Effect], of_accident: bool = False) -> Mistakes:
    fewest = 0 if of_accident else 1
    if not fewest <= len(effects) <= MOST_EFFECTS:
        cause = f"there must be {fewest} to {MOST_EFFECTS}, not {len(effects)}"
        yield Mistake(f"{owner}.effects", cause)
        return
    if sum(effect.kind in _MAIN_EFFECTS for effect in effects) > 1:
        yield Mistake(f"{owner}.effects", "only one may be a bonus, a reroll or an extra action")
    for index, effect in enumerate(effects):
        yield from _effect(f"{owner}.effects[{index}]", effect, of_accident)


def _effect(at: str, effect: Effect, of_accident: bool) -> Mistakes:
    if effect.kind in (Effect.KIND_REROLL, Effect.KIND_EXTRA_ACTION):
        takes_suit = effect.kind == Effect.KIND_REROLL
        if of_accident:
            yield Mistake(f"{at}.kind", "an accident can't give a reroll or an extra action")
        if effect.amount:
            yield Mistake(f"{at}.amount", "a reroll or an extra action has no amount")
    elif effect.kind == Effect.KIND_BONUS or effect.kind in CHANGED_BY:
        is_bonus = effect.kind == Effect.KIND_BONUS
        takes_suit = not of_accident if is_bonus else CHANGED_BY[effect.kind] in KEPT_BY_SUIT
        if not effect.amount:
            yield Mistake(f"{at}.amount", "is missing, or 0")
        else:
            least = 1 if is_bonus and not of_accident else -6
            yield from _between(f"{at}.amount", effect.amount, least, 6)
    else:
        kinds = "bonus, reroll, extra_action, stamina, secret, bond or stock"
        yield Mistake(f"{at}.kind", f"must be {kinds}")
        return
    if takes_suit:
        yield from _suit(f"{at}.suit", effect.suit)
    elif effect.suit:
        yield Mistake(f"{at}.suit", "this effect has no suit")


def _successes(at: str, needs: BySuit, least: int, most: int) -> Mistakes:
    numbers = Suits.read(needs)
    if min(numbers) < 0:
        yield Mistake(f"{at}.{numbers._fields[numbers.index(min(numbers))]}", "can't be negative")
    elif not least <= sum(numbers) <= most:
        wanted = f"{least} to {most}" if least < most else str(least)
        yield Mistake(at, f"must add up to {wanted}, not {sum(numbers)}")


def _between(at: str, number: int, least: int, most: int) -> Mistakes:
    if not least <= number <= most:
        yield Mistake(at, f"must be from {least} to {most}, not {number}")


def _suit(at: str, suit: Suit, needed: bool = False) -> Mistakes:
    if suit not in SUITS and (suit or needed):
        yield Mistake(at, "must be clubs, spades, hearts or diamonds")


def _words(at: str, words: Words, most: int, needed: bool = False) -> Mistakes:
    if needed and not (words.en.strip() or words.ja.strip()):
        yield Mistake(at, "is missing")
    for language, text in (("en", words.en), ("ja", words.ja)):
        if len(text) > most:
            yield Mistake(
                f"{at}.{language}", f"has {len(text):,} characters, and may have {most:,}"
            )
