"""The set-up: characters, the scenario, a mission each, and the deal."""

from collections.abc import Iterator

from google.protobuf.message import Message

from kifu.rules import Chance
from kifu_household.rules import cards, sheets
from kifu_household.rules.state import Flow, State
from kifu_household.rules.suits import Suits
from kifu_household.rules.supplies import draw_mission
from kifu_household.v1.events_pb2 import FixNoted, ScenarioAnnounced, TaskBrought
from kifu_household.v1.moves_pb2 import BringCharacter, MakeCharacter, PickCharacter
from kifu_household.v1.pack_pb2 import Symbol
from kifu_household.v1.table_pb2 import Fix, Sheet


def choices(state: State) -> Iterator[Message]:
    """Every ready-made character, and one example each of making and of bringing."""
    pack = state.pack
    for name in pack.characters:
        yield PickCharacter(ready_made=name)
    example = MakeCharacter(
        abilities=Suits(5, 6, 6, 7).message(),
        symbols=list(pack.symbols)[: sheets.NEW_SYMBOLS],
        talent=pack.talents[0],
    )
    yield example
    yield BringCharacter(sheet=sheets.made(state.version, pack, example))


def default_character(state: State) -> PickCharacter:
    """The first ready-made character among those that the fewest have taken."""
    taken = [Sheet.FromString(character.build.sheet).ready_made for character in state.characters]
    return PickCharacter(ready_made=min(state.pack.characters, key=taken.count))


def set_the_scene(state: State, chance: Chance) -> Flow:
    """Whoever has already resigned is not counted, and is dealt nothing (R21)."""
    pack, players = state.pack, state.in_play
    name = state.chosen_scenario or chance.pick(tuple(pack.scenarios))
    heads = max(1, len(players))
    needs = Suits(*(count * heads for count in Suits.read(pack.scenarios[name].needs)))
    state = yield ScenarioAnnounced(scenario=name, needs=needs.message())
    for seat in players:
        state = yield from draw_mission(state, seat, chance)
    for seat in players:
        sheet = Sheet.FromString(state.character(seat).build.sheet)
        for task in sheet.tasks:
            number = len(state.goals) + 1
            state = yield TaskBrought(seat=seat, goal=number, task=task.task, lapses=task.lapses)
        for symbol in sheet.symbols:
            if pack.symbols[symbol].kind == Symbol.KIND_UNCANNY:
                fix = Fix(number=len(state.fixes) + 1, seat=seat, symbol=symbol)
                state = yield FixNoted(fix=fix)
    if state.with_cards and players:
        state = yield from cards.deal(state)
    return state
