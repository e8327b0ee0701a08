"""Tables of Household on the small test pack, brought to the step that a test is about."""

from pathlib import Path

from kifu.rules import Chance, Scene
from kifu.testing import given
from kifu_household import GAME
from kifu_household._files import read_pack
from kifu_household.v1 import events_pb2 as ev
from kifu_household.v1 import moves_pb2 as mv
from kifu_household.v1 import pack_pb2 as pk
from kifu_household.v1 import table_pb2 as tb
from kifu_household.v1 import view_pb2 as vw
from kifu_household.v1.options_pb2 import MASTER_AUTOMATIC, MASTER_SEAT, Options

PACK_FILE = Path(__file__).parents[1] / "kifu_household" / "pack.toml"
PACK = read_pack(PACK_FILE)

CLUBS, SPADES, HEARTS, DIAMONDS = pk.SUIT_CLUBS, pk.SUIT_SPADES, pk.SUIT_HEARTS, pk.SUIT_DIAMONDS
STOCK, SCENARIO, MISSION = 0, 1, 2
"""MISSION is the first character's. The others' follow, and then come the tasks."""


class Calm(Chance):
    """Gives `first`, and after that 2s, the first of anything, and low cards while they last."""

    def __init__(self, *first):
        self.first = list(first)

    def below(self, bound):
        return 0

    def roll(self, sides):
        return self.first.pop(0) if self.first else 2

    def pick(self, items):
        if self.first:
            return items[items.index(self.first.pop(0))]
        return next((item for item in items if str(item)[0].isdigit()), items[0])


def sheet(symbols=("nap", "tea"), talents=("please",), abilities=(5, 6, 6, 7), **more):
    numbers = dict(zip(("clubs", "spades", "hearts", "diamonds"), abilities, strict=True))
    fields = {"stamina": 12, "secret": 12} | more
    return tb.Sheet(abilities=numbers, symbols=symbols, talents=talents, **fields)


def with_moths(lapses=0):
    return sheet(tasks=[tb.CarriedTask(task="moths", lapses=lapses)])


def empty_table(characters=1, master=False, version=None, **options):
    """In lifecycle 1, where no stand-in takes over: a time-out is always the default move."""
    options = {"scenario": "fair", "pack": PACK} | options
    kind = MASTER_SEAT if master else MASTER_AUTOMATIC
    return given(
        GAME,
        options=Options(master=kind, **options),
        seats=characters + master,
        version=version,
        lifecycle=1,
    )


def at_chores(*cards, first=None, **options):
    """A character for each card, all with the mission Socks. `first` is the first one's sheet.

    A joker is given with what follows it: "joker 5C". Without cards, give the chores' suits.
    """
    table = empty_table(len(cards), **options)
    draws = [draw for card in cards for draw in (card.split() if isinstance(card, str) else [card])]
    for index, seat in enumerate(table.to_act):
        move = mv.BringCharacter(sheet=first if first and not index else sheet())
        table.when(seat, move, ["socks"] * len(cards) + draws if index == len(cards) - 1 else [])
    return table


def at_actions(*cards, **options):
    """After the first chores, which all succeed."""
    table = at_chores(*cards, **options)
    return until(table, lambda view: view.step != vw.STEP_CHORE)


def until(table, reached, chance=None):
    """Lets time run out, seat after seat."""
    while not reached(table.view()):
        table.time_out(table.to_act[0], chance or Calm())
    return table


def on_to(table, step, chance=None):
    return until(table, lambda view: view.step == step, chance)


def at_late_night(*cards, **options):
    return until(at_actions(*cards, **options), lambda view: view.period == tb.PERIOD_LATE_NIGHT)


def act(table, goal, suit, *dice, spend=0):
    """A whole action of the first in the order, under the automatic master."""
    [seat] = table.to_act
    table.when(seat, mv.Declare(goal=goal, suit=suit))
    return table.when(seat, mv.Roll(spend=spend), Calm(*dice))


def having(table, seat, quantity, value, suit=0):
    """As if the number had always been so: nothing follows from it yet."""
    return _after(table, ev.NumberChanged(seat=seat, quantity=quantity, suit=suit, value=value))


def filled(table, goal, **counts):
    for name, count in counts.items():
        _after(table, ev.SuccessesPut(goal=goal, suit=f"SUIT_{name.upper()}", count=count))
    return table


def _after(table, event):
    table.state = GAME.latest_rules.evolve(table.state, event)
    return table


def every(kind, events):
    return [event for event in events if isinstance(event, kind)]


def the(kind, table):
    """The one event of this kind that the last command caused."""
    [event] = every(kind, table.events)
    return event


def character(table, seat=0):
    return next(each for each in table.view().characters if each.seat == seat)


def goal(table, number):
    return table.view().goals[number - 1]


def open_goals(table):
    return {move.goal for move in every(mv.Declare, table.legal_moves(table.to_act[0]))}


def scene(table, seat=None, language="en"):
    names = [f"Player {number}" for number in range(table.seats)]
    return Scene(table.options, table.view(), seat, language, names)
