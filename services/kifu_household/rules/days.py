"""The order of the steps: whom each waits for, and what comes after it."""

from typing import Final

from kifu.rules import Chance
from kifu_household.rules import actions, cards, chores, closing, goals, opening
from kifu_household.rules.rolling import roll_if_no_choice
from kifu_household.rules.state import MASTER, Flow, State
from kifu_household.v1 import view_pb2 as view
from kifu_household.v1.events_pb2 import LastDepositsBegan, PeriodBegan
from kifu_household.v1.table_pb2 import (
    PERIOD_AFTERNOON,
    PERIOD_LATE_NIGHT,
    PERIOD_MORNING,
    Period,
)

DAYS: Final = 5

_ACTORS_STEPS = (view.STEP_ACTION, view.STEP_SPENDING, view.STEP_REROLL)
_MASTERS_STEPS = (view.STEP_RULING, view.STEP_FIX)


def to_act(state: State) -> tuple[int, ...]:
    if state.step in _ACTORS_STEPS:
        return state.order[:1]
    if state.step in _MASTERS_STEPS:
        return (MASTER,)
    if state.step == view.STEP_LAST_DEPOSITS:
        return tuple(seat for seat in state.waiting if _can_deposit(state, seat))
    return state.waiting


def go_on(state: State, chance: Chance) -> Flow:
    """Runs the steps in which nobody has a choice, up to one in which somebody has."""
    while not to_act(state) and state.step != view.STEP_ENDED:
        if state.step == view.STEP_EPISODES:
            state = yield from closing.give_experience(state)
        elif not state.goals:
            state = yield from opening.set_the_scene(state, chance)
        elif state.step == view.STEP_LAST_DEPOSITS or not state.in_play:  # (R4)
            state = yield from closing.give_verdicts(state, chance)
        elif state.step == view.STEP_CHORE:
            state = yield from actions.open_round(state)
        elif state.step == view.STEP_ORDER:
            state = yield from actions.set_order(state)
        elif state.period == PERIOD_MORNING:
            state = yield from _card_and_chore(state.day, PERIOD_AFTERNOON, chance)
        elif state.period == PERIOD_AFTERNOON:
            state = yield PeriodBegan(day=state.day, period=PERIOD_LATE_NIGHT)
        elif state.day < DAYS:
            state = yield from _card_and_chore(state.day + 1, PERIOD_MORNING, chance)
        else:
            state = yield LastDepositsBegan()
    return state


def _card_and_chore(day: int, period: Period.ValueType, chance: Chance) -> Flow:
    state = yield PeriodBegan(day=day, period=period)
    if state.with_cards:
        for seat in state.in_play:
            state = yield from cards.turn_up(state, seat, chance)
    for seat in state.in_play:
        state = yield from chores.set_chore(state, seat, chance)
        state = yield from roll_if_no_choice(state, seat, chance)
    return state


def _can_deposit(state: State, seat: int) -> bool:
    return next(goals.deposits(state, state.character(seat)), None) is not None
