"""The closing: verdicts, episodes, experience, and the sheets to save."""

from kifu.rules import Chance, Outcome
from kifu_household.rules.refusals import MOST_STORY, require_short
from kifu_household.rules.sheets import FATAL_LAPSES, MOST_EXPERIENCE, MOST_TASKS
from kifu_household.rules.state import MASTER, SCENARIO, Character, Flow, Goal, State
from kifu_household.v1 import events_pb2 as events
from kifu_household.v1.table_pb2 import (
    VERDICT_KEPT_UP,
    VERDICT_MET,
    VERDICT_UNMET,
    CarriedTask,
    Sheet,
)
from kifu_household.v1.view_pb2 import GoalView


def give_verdicts(state: State, chance: Chance) -> Flow:
    """The scenario, then missions, then tasks. Those who are out are judged too (R4)."""
    for goal in sorted(state.goals, key=lambda goal: goal.kind):
        if goal.met:
            state = yield events.GoalJudged(goal=goal.number, verdict=VERDICT_MET)
        elif goal.kind == GoalView.KIND_TASK:
            state = yield from _judge_upkeep(state, goal)
        else:
            state = yield events.GoalJudged(goal=goal.number, verdict=VERDICT_UNMET)
            for seat in _sufferers(state, goal):
                character = state.character(seat)
                if len(_tasks_left(state, character)) < MOST_TASKS:
                    task = chance.pick(tuple(state.pack.tasks))
                    state = yield events.TaskGained(seat=seat, task=task, goal=goal.number)
    return (yield events.EpisodesBegan())


def tell_episode(state: State, seat: int, text: str) -> Flow:
    """The master's episode is the closing narration (R23)."""
    require_short(text, MOST_STORY, "an episode")
    if seat < state.first_player:
        if text.strip():
            yield events.Narrated(text=text)
        return (yield events.EpisodeTold(seat=seat))
    return (yield events.EpisodeTold(seat=seat, text=text))


def give_experience(state: State) -> Flow:
    for seat in _players(state):
        yield events.ExperienceGained(seat=seat, amount=_earned(state, seat))
    return (yield events.GameEnded())


def outcome(state: State) -> Outcome:
    """A player who resigned does not win (R11)."""
    if not state.goal(SCENARIO).met:
        return Outcome.all_lose("scenario_failed")
    winners = [MASTER] * state.master_seated + [c.seat for c in state.characters if not c.resigned]
    return Outcome.win("scenario_complete", *winners) if winners else Outcome.all_lose("resigned")


def sheet_to_save(state: State, character: Character) -> Sheet:
    sheet = Sheet.FromString(character.build.sheet)
    if character.seat in _players(state):
        del sheet.tasks[:]
        sheet.tasks.extend(_tasks_left(state, character))
        sheet.experience = min(sheet.experience + _earned(state, character.seat), MOST_EXPERIENCE)
        sheet.lost = character.ending.lost
    return sheet


def _earned(state: State, seat: int) -> int:
    """1 for playing, and 1 for each goal met (R11)."""
    return 1 + sum(goal.met for goal in state.goals if goal.owner in (None, seat))


def _judge_upkeep(state: State, task: Goal) -> Flow:
    """Upkeep is judged once, and the third lapse loses the character (R8)."""
    assert task.owner is not None
    verdict = VERDICT_KEPT_UP if task.kept_up else VERDICT_UNMET
    state = yield events.GoalJudged(goal=task.number, verdict=verdict)
    if (
        state.goal(task.number).lapses >= FATAL_LAPSES
        and not state.character(task.owner).ending.lost
    ):
        state = yield events.CharacterLost(seat=task.owner, goal=task.number)
    return state


def _sufferers(state: State, unmet: Goal) -> list[int]:
    if unmet.owner is not None:
        return [unmet.owner]
    return [] if state.pack.scenarios[unmet.id].gentle else _players(state)


def _players(state: State) -> list[int]:
    """The seats that stayed through the set-up, which are those that drew a mission."""
    return sorted({goal.owner for goal in state.goals if goal.owner is not None})


def _tasks_left(state: State, character: Character) -> list[CarriedTask]:
    return [
        CarriedTask(task=goal.id, lapses=goal.lapses)
        for goal in state.goals
        if goal.kind == GoalView.KIND_TASK and goal.owner == character.seat and not goal.met
    ] + [CarriedTask(task=task) for task in character.ending.tasks]
