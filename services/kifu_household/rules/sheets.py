"""Making a character, and judging a brought sheet by what its experience could buy (R2)."""

from collections.abc import Collection, Sequence
from typing import Final

from kifu.rules import IllegalMove
from kifu_household.rules.packs import Pack
from kifu_household.rules.refusals import MOST_NAME, quoted, refusal, require_short
from kifu_household.rules.suits import SUIT_NAMES, Suits
from kifu_household.rules.versions import NEW_ABILITY_POINTS, Version
from kifu_household.v1.moves_pb2 import MakeCharacter, PickCharacter
from kifu_household.v1.table_pb2 import Sheet

NEW_FUEL: Final = 12
NEW_SYMBOLS: Final = 2
NEW_TALENTS: Final = 1

MOST_FUEL: Final = 20
MOST_SYMBOLS: Final = 6
MOST_TALENTS: Final = 3
MOST_TASKS: Final = 12
MOST_EXPERIENCE: Final = 9999
FATAL_LAPSES: Final = 3


def made(version: Version, pack: Pack, move: MakeCharacter) -> Sheet:
    if not version.allows_new(Suits.read(move.abilities)):
        raise _bad_abilities(version)
    if len(move.symbols) != NEW_SYMBOLS:
        raise refusal("bad_picks")
    sheet = Sheet(
        name=move.name,
        abilities=move.abilities,
        stamina=NEW_FUEL,
        secret=NEW_FUEL,
        symbols=move.symbols,
        talents=[move.talent],
    )
    if move.family.ListFields():
        sheet.family.CopyFrom(move.family)
    return brought(version, pack, sheet)


def picked(version: Version, pack: Pack, move: PickCharacter) -> Sheet:
    _require_known("character", [move.ready_made], pack.characters)
    ready = pack.characters[move.ready_made]
    making = MakeCharacter(
        name=move.name, abilities=ready.abilities, symbols=ready.symbols, talent=ready.talent
    )
    sheet = made(version, pack, making)
    sheet.ready_made = ready.id
    return sheet


def brought(version: Version, pack: Pack, given: Sheet) -> Sheet:
    """A clean copy of a sheet that may be played with this pack."""
    if given.lost:
        raise refusal("character_lost")
    for name in (given.name, *(getattr(given.family, suit) for suit in SUIT_NAMES.values())):
        require_short(name, MOST_NAME, "a name")
    if not version.allows(Suits.read(given.abilities)):
        raise _bad_abilities(version)
    _require_possible_numbers(given)
    for picks, fewest, most in (
        (given.symbols, NEW_SYMBOLS, MOST_SYMBOLS),
        (given.talents, NEW_TALENTS, MOST_TALENTS),
    ):
        if not fewest <= len(picks) <= most or len(set(picks)) < len(picks):
            raise refusal("bad_picks", f"The most is {MOST_SYMBOLS} and {MOST_TALENTS}.")
    _require_known("symbol", given.symbols, pack.symbols)
    _require_known("talent", given.talents, pack.talents)
    _require_known("task", [task.task for task in given.tasks], pack.tasks)
    if given.ready_made:
        _require_known("character", [given.ready_made], pack.characters)
    if (cost := price(pack, given)) > given.experience:
        raise refusal("beyond_experience", f"It costs {cost}, and has {given.experience}.")
    sheet = Sheet()
    sheet.CopyFrom(given)
    sheet.DiscardUnknownFields()
    return sheet


def price(pack: Pack, sheet: Sheet) -> int:
    """The experience that a sheet has spent."""
    return (
        pack.prices.ability * (sum(Suits.read(sheet.abilities)) - NEW_ABILITY_POINTS)
        + pack.prices.fuel * (sheet.stamina + sheet.secret - 2 * NEW_FUEL)
        + pack.prices.symbol * (len(sheet.symbols) - NEW_SYMBOLS)
        + pack.prices.talent * (len(sheet.talents) - NEW_TALENTS)
    )


def _bad_abilities(version: Version) -> IllegalMove:
    return refusal("bad_abilities", f"In this match a new character's are {version.new_abilities}.")


def _require_possible_numbers(sheet: Sheet) -> None:
    for what, number, least, most in (
        ("Stamina", sheet.stamina, NEW_FUEL, MOST_FUEL),
        ("Secret", sheet.secret, NEW_FUEL, MOST_FUEL),
        ("Experience", sheet.experience, 0, MOST_EXPERIENCE),
        ("The number of tasks", len(sheet.tasks), 0, MOST_TASKS),
        *(("A task's lapses", t.lapses, 0, FATAL_LAPSES - 1) for t in sheet.tasks[:MOST_TASKS]),
    ):
        if not least <= number <= most:
            raise refusal("bad_sheet", f"{what} must be from {least} to {most}, not {number}.")


def _require_known(kind: str, ids: Sequence[str], known: Collection[str]) -> None:
    for item in ids:
        if item not in known:
            raise refusal("not_in_pack", f"It has no {kind} {quoted(item)}.")
