"""The rules as the platform calls them."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from itertools import islice
from typing import ClassVar, Final

from google.protobuf.message import Message

from kifu.rules import BadOptions, Chance, Events, Outcome, Rules
from kifu_household.rules import closing, days, moves, views
from kifu_household.rules.evolve import evolve
from kifu_household.rules.pack_mistakes import mistakes, with_defaults
from kifu_household.rules.packs import compiled
from kifu_household.rules.refusals import quoted
from kifu_household.rules.state import Character, Flow, State
from kifu_household.rules.versions import FIRST, FIRST_STARTER_NEEDS, SECOND, Version
from kifu_household.v1.moves_pb2 import Correct, Narrate, SetChoreModifier
from kifu_household.v1.options_pb2 import MASTER_AUTOMATIC, MASTER_SEAT, Options
from kifu_household.v1.pack_pb2 import Pack
from kifu_household.v1.view_pb2 import STEP_ENDED, View

MOST_CHARACTERS: Final = 10
_MISTAKES_TOLD: Final = 5


class HouseholdRules(Rules[State, Options, View]):
    differences: ClassVar[Version] = SECOND
    version = SECOND.number
    one_view_for_all = True
    stand_ins = True
    unrated_options = ("pack",)

    def __init__(self, starter: Pack) -> None:
        """`starter` is a sound pack, for matches that name none."""
        self._starter = starter

    def default_seats(self, options: Options) -> int:
        return 1 + _masters(options)

    def complete_options(self, options: Options, seats: int) -> Options:
        master = options.master or MASTER_AUTOMATIC
        if master not in (MASTER_AUTOMATIC, MASTER_SEAT):
            raise BadOptions("master: must be MASTER_AUTOMATIC or MASTER_SEAT")
        if not 1 <= seats - _masters(options) <= MOST_CHARACTERS:
            raise BadOptions(
                f"Household has 1 to {MOST_CHARACTERS} characters, so it takes 1 to 10 seats with"
                f" the automatic master and 2 to 11 with MASTER_SEAT, not {seats}."
            )
        pack = self._starter
        if options.HasField("pack") and options.pack != pack:
            pack = with_defaults(options.pack)
            if found := list(islice(mistakes(pack, self.differences), _MISTAKES_TOLD)):
                raise BadOptions("; ".join(f"pack.{m}" if m.place else str(m) for m in found))
        scenarios = [scenario.id for scenario in pack.scenarios]
        if options.scenario and options.scenario not in scenarios:
            raise BadOptions(
                f"scenario: the pack has no {quoted(options.scenario)}. It has "
                + ", ".join(scenarios)
            )
        return Options(
            master=master, without_cards=options.without_cards, scenario=options.scenario, pack=pack
        )

    def initial(self, options: Options, seats: int) -> State:
        players = tuple(range(_masters(options), seats))
        return State(
            version=self.differences,
            pack=compiled(options.pack),
            chosen_scenario=options.scenario,
            with_cards=not options.without_cards,
            master_seated=options.master == MASTER_SEAT,
            first_player=players[0],
            characters=tuple(map(Character, players)),
            waiting=players,
        )

    def start(self, options: Options, seats: int, chance: Chance) -> Events[State]:
        """Nothing happens before the players' first choice, which is of their characters."""
        yield from ()

    def decide(self, state: State, seat: int, move: Message, chance: Chance) -> Events[State]:
        return _and_go_on(moves.make(state, seat, move, chance), chance)

    def time_out(self, state: State, seat: int, chance: Chance) -> Events[State]:
        return _and_go_on(moves.make_default(state, seat, chance), chance)

    def resign(self, state: State, seat: int, chance: Chance) -> Events[State]:
        return _and_go_on(moves.resign(state, seat, chance), chance)

    def may_interject(self, state: State, seat: int, move: Message) -> bool:
        at_any_time = isinstance(move, Narrate | Correct | SetChoreModifier)
        return at_any_time and moves.is_master(state, seat)

    def evolve(self, state: State, event: Message) -> State:
        return evolve(state, event)

    def view(self, state: State, seat: int | None) -> View:
        return views.view(state)

    def to_act(self, state: State) -> Sequence[int]:
        return days.to_act(state)

    def legal_moves(self, state: State, seat: int) -> Iterable[Message]:
        return moves.listed(state, seat)

    def outcome(self, state: State) -> Outcome | None:
        return closing.outcome(state) if state.step == STEP_ENDED else None


class FirstHouseholdRules(HouseholdRules):
    """Version 1, for the matches that began under it."""

    differences = FIRST
    version = FIRST.number

    def __init__(self, starter: Pack) -> None:
        super().__init__(deepcopy(starter))
        for scenario in self._starter.scenarios:
            scenario.needs.CopyFrom(FIRST_STARTER_NEEDS[scenario.id].message())


def _masters(options: Options) -> int:
    return 1 if options.master == MASTER_SEAT else 0


def _and_go_on(flow: Flow, chance: Chance) -> Events[State]:
    state = yield from flow
    yield from days.go_on(state, chance)
