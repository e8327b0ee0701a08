"""What each event does to the position."""

from collections.abc import Callable
from typing import Any, Final, TypeVar, get_type_hints

from google.protobuf.message import Message

from kifu_household.rules.cards import CARDS_EACH, decks
from kifu_household.rules.state import (
    MASTER,
    SCENARIO,
    Build,
    Character,
    Check,
    Fix,
    Goal,
    State,
    Story,
)
from kifu_household.rules.suits import (
    CARD_NAMES,
    CARDS,
    JOKER,
    NO_SUIT,
    NOTHING,
    SUITS,
    Card,
    Suits,
)
from kifu_household.rules.updates import (
    with_all,
    with_character,
    with_ending,
    with_goal,
    with_number,
    without,
)
from kifu_household.v1 import events_pb2 as events
from kifu_household.v1 import table_pb2 as table
from kifu_household.v1 import view_pb2 as view
from kifu_household.v1.pack_pb2 import Symbol

_NARRATIONS_SHOWN: Final = 3
_NO_CARD: Final = {"card": None, "accident": "", "accident_bonus": 0, "card_bonus": NO_SUIT}
_NEW_ROUND: Final = {"goes_last": False, "passed": False, "tapped": False, "extra_actions": 0}

_Apply = TypeVar("_Apply", bound=Callable[[State, Any], State])
_APPLY: dict[type[Message], Callable[[State, Any], State]] = {}


def evolve(state: State, event: Message) -> State:
    return _APPLY[type(event)](state, event)


def _applies(function: _Apply) -> _Apply:
    _APPLY[get_type_hints(function)["event"]] = function
    return function


# Set-up


@_applies
def _character_entered(state: State, event: events.CharacterEntered) -> State:
    sheet, chores, actions = event.sheet, NOTHING, NOTHING
    for symbol in (state.pack.symbols[name] for name in sheet.symbols):
        if symbol.kind == Symbol.KIND_HOUSEWORK:
            chores = chores.plus(symbol.suit, symbol.bonus)
        if symbol.kind in (Symbol.KIND_HOUSEWORK, Symbol.KIND_TRAIT):
            actions = actions.plus(symbol.suit, symbol.bonus)
    powers = tuple(name for name in (*sheet.talents, *sheet.symbols) if name in state.pack.powers)
    build = Build(sheet.SerializeToString(), sheet.stamina, sheet.secret, chores, actions, powers)
    character = state.character(event.seat)._replace(
        build=build,
        abilities=Suits.read(sheet.abilities),
        stamina=sheet.stamina,
        secret=sheet.secret,
    )
    return with_character(state, character, waiting=without(state.waiting, event.seat))


@_applies
def _scenario_announced(state: State, event: events.ScenarioAnnounced) -> State:
    needs = Suits.read(event.needs)
    return with_goal(
        state, Goal(SCENARIO, view.GoalView.KIND_SCENARIO, event.scenario, None, needs)
    )


@_applies
def _mission_drawn(state: State, event: events.MissionDrawn) -> State:
    if event.bond:
        owner = state.character(event.seat)
        drawn = (*owner.bond_missions, event.bond)
        state = with_character(state, owner._replace(bond_missions=drawn))
    needs = state.pack.missions[event.mission]
    goal = Goal(event.goal, view.GoalView.KIND_MISSION, event.mission, event.seat, needs)
    return with_goal(state, goal)


@_applies
def _task_brought(state: State, event: events.TaskBrought) -> State:
    needs = state.pack.tasks[event.task]
    needs = needs.plus(max(SUITS, key=needs.of), event.lapses)
    goal = Goal(event.goal, view.GoalView.KIND_TASK, event.task, event.seat, needs)
    return with_goal(
        state, goal._replace(upkeep=state.pack.upkeep[event.task], lapses=event.lapses)
    )


@_applies
def _cards_dealt(state: State, event: events.CardsDealt) -> State:
    dealt = (c._replace(face_down=CARDS_EACH) if c.in_play else c for c in state.characters)
    return state._replace(characters=tuple(dealt), unseen=decks(event.decks))


# Cards and chores


@_applies
def _period_began(state: State, event: events.PeriodBegan) -> State:
    late = event.period == table.PERIOD_LATE_NIGHT
    each: dict[str, Any] = _NEW_ROUND if late else _NEW_ROUND | _NO_CARD
    state = with_all(state, each, day=event.day, period=event.period, step=view.STEP_CHORE)
    if event.period == table.PERIOD_MORNING:
        for character in state.characters:
            if used := character.used_powers:
                gifts = tuple(name for name in used if name not in state.pack.talents)
                state = with_character(state, character._replace(used_powers=gifts))
    return state


@_applies
def _card_turned(state: State, event: events.CardTurned) -> State:
    name, jokers = CARD_NAMES[Card(event.card.suit, event.card.rank)], event.card.jokers
    unseen = list(state.unseen)
    for seen in (*[JOKER] * jokers, name):
        unseen.remove(seen)
    card = CARDS[name]._replace(jokers=jokers) if jokers else CARDS[name]
    holder = state.character(event.seat)
    holder = holder._replace(card=card, row=(*holder.row, card), face_down=holder.face_down - 1)
    return with_character(state, holder, unseen=tuple(unseen))


@_applies
def _accident_happened(state: State, event: events.AccidentHappened) -> State:
    bonus = state.pack.accidents[event.accident].bonus
    victim = state.character(event.seat)
    return with_character(state, victim._replace(accident=event.accident, accident_bonus=bonus))


@_applies
def _chore_set(state: State, event: events.ChoreSet) -> State:
    character = state.character(event.seat)
    check = Check(event.suit, chore=True, modifier=character.chore_modifier)
    character = character._replace(check=check)
    return with_character(state, character, waiting=(*state.waiting, event.seat))


@_applies
def _chore_done(state: State, event: events.ChoreDone) -> State:
    bonus = event.suit if state.with_cards else NO_SUIT
    character = state.character(event.seat)._replace(check=None, card_bonus=bonus)
    return with_character(state, character, waiting=without(state.waiting, event.seat))


@_applies
def _chore_failed(state: State, event: events.ChoreFailed) -> State:
    character = state.character(event.seat)._replace(check=None)
    return with_character(state, character, waiting=without(state.waiting, event.seat))


# Checks, and what they cost


@_applies
def _check_rolled(state: State, event: events.CheckRolled) -> State:
    roll = event.SerializeToString()
    roller = state.character(event.seat)._replace(last_roll=roll)
    return with_character(state, roller, last_roll=roll)


@_applies
def _number_changed(state: State, event: events.NumberChanged) -> State:
    character = with_number(state.character(event.seat), event.quantity, event.suit, event.value)
    if event.cause == events.NumberChanged.CAUSE_SPENT:
        character = character._replace(check=character.in_hand._replace(spent=-event.change))
    return with_character(state, character)


@_applies
def _power_used(state: State, event: events.PowerUsed) -> State:
    power, user = state.pack.powers[event.power], state.character(event.seat)
    check = user.check and user.check._replace(power_bonus=user.check.power_bonus + power.bonus)
    user = user._replace(
        used_powers=(*user.used_powers, event.power),
        extra_actions=user.extra_actions + power.extra_actions,
        check=check,
    )
    return with_character(state, user)


@_applies
def _dropped_out(state: State, event: events.DroppedOut) -> State:
    return _leave(state, state.character(event.seat)._replace(out=True))


@_applies
def _player_resigned(state: State, event: events.PlayerResigned) -> State:
    character = state.character(event.seat)
    if character.check and not character.check.chore:
        state = state._replace(step=view.STEP_ACTION)
    return _leave(state, character._replace(resigned=True, check=None))


def _leave(state: State, character: Character) -> State:
    order, waiting = without(state.order, character.seat), without(state.waiting, character.seat)
    return with_character(state, character, order=order, waiting=waiting)


@_applies
def _came_back(state: State, event: events.CameBack) -> State:
    return _reopen_deposits(with_character(state, state.character(event.seat)._replace(out=False)))


@_applies
def _super_mode_began(state: State, event: events.SuperModeBegan) -> State:
    return _reopen_deposits(state._replace(super_mode=True))


def _reopen_deposits(state: State) -> State:
    return state._replace(waiting=state.in_play) if state.step == view.STEP_LAST_DEPOSITS else state


# The order, and actions


@_applies
def _places_offered(state: State, event: events.PlacesOffered) -> State:
    return state._replace(step=view.STEP_ORDER, waiting=tuple(event.seats))


@_applies
def _place_chosen(state: State, event: events.PlaceChosen) -> State:
    character = state.character(event.seat)._replace(goes_last=event.last)
    return with_character(state, character, waiting=without(state.waiting, event.seat))


@_applies
def _order_set(state: State, event: events.OrderSet) -> State:
    return state._replace(step=view.STEP_ACTION, order=tuple(event.seats))


@_applies
def _rested(state: State, event: events.Rested) -> State:
    actor = state.actor._replace(tapped=True, extra_actions=0)
    return with_character(state, actor, order=state.order[1:])


@_applies
def _passed(state: State, event: events.Passed) -> State:
    order = (*state.order[1:], event.seat)
    return with_character(state, state.actor._replace(passed=True), order=order)


@_applies
def _action_declared(state: State, event: events.ActionDeclared) -> State:
    check = Check(event.suit, False, event.goal, event.deed, event.fix)
    step = view.STEP_RULING if state.master_seated else view.STEP_SPENDING
    return with_character(state, state.actor._replace(check=check), step=step)


@_applies
def _action_judged(state: State, event: events.ActionJudged) -> State:
    bonus = state.fixes[event.fix - 1].bonus if event.fix else 0
    check = state.actor.in_hand
    check = check._replace(modifier=event.modifier, fix_bonus=bonus, reason=event.reason)
    return with_character(state, state.actor._replace(check=check), step=view.STEP_SPENDING)


@_applies
def _reroll_offered(state: State, event: events.RerollOffered) -> State:
    return state._replace(step=view.STEP_REROLL)


@_applies
def _successes_put(state: State, event: events.SuccessesPut) -> State:
    if event.from_stock:
        giver = state.character(event.seat)
        left = giver.stock.plus(event.suit, -event.count)
        state = with_character(state, giver._replace(stock=left))
    goal = state.goal(event.goal)
    return with_goal(state, goal._replace(collected=goal.collected.plus(event.suit, event.count)))


@_applies
def _goal_met(state: State, event: events.GoalMet) -> State:
    return state


@_applies
def _action_ended(state: State, event: events.ActionEnded) -> State:
    actor = state.actor
    extra, order = (actor.extra_actions - 1, state.order) if event.again else (0, state.order[1:])
    actor = actor._replace(check=None, tapped=True, extra_actions=extra)
    return with_character(state, actor, step=view.STEP_ACTION, order=order)


# The master


@_applies
def _fix_offered(state: State, event: events.FixOffered) -> State:
    return state._replace(step=view.STEP_FIX)


@_applies
def _fix_noted(state: State, event: events.FixNoted) -> State:
    fix = event.fix
    noted = Fix(fix.number, fix.seat, fix.text, fix.symbol, fix.bonus)
    return state._replace(fixes=(*state.fixes, noted))


@_applies
def _narrated(state: State, event: events.Narrated) -> State:
    narration = (*state.story.narration, event.text)[-_NARRATIONS_SHOWN:]
    return _interjected(state, narration, event.text)


@_applies
def _chore_modifier_set(state: State, event: events.ChoreModifierSet) -> State:
    if event.HasField("seat"):
        character = state.character(event.seat)._replace(chore_modifier=event.modifier)
        state = with_character(state, character)
    else:
        state = with_all(state, {"chore_modifier": event.modifier})
    return _interjected(state, state.story.narration, event.reason)


@_applies
def _number_corrected(state: State, event: events.NumberCorrected) -> State:
    if event.quantity == table.QUANTITY_COLLECTED:
        goal = state.goal(event.goal)
        state = with_goal(
            state, goal._replace(collected=goal.collected.at(event.suit, event.value))
        )
    else:
        changed = with_number(state.character(event.seat), event.quantity, event.suit, event.value)
        state = with_character(state, changed)
    return _interjected(_reopen_deposits(state), state.story.narration, event.reason)


def _interjected(state: State, narration: tuple[str, ...], text: str) -> State:
    _, count, size = state.story
    return state._replace(story=Story(narration, count + 1, size + len(text.encode())))


@_applies
def _master_resigned(state: State, event: events.MasterResigned) -> State:
    waiting = without(state.waiting, MASTER)
    return with_all(state, {"chore_modifier": 0}, master_seated=False, waiting=waiting)


# The closing


@_applies
def _last_deposits_began(state: State, event: events.LastDepositsBegan) -> State:
    step = view.STEP_LAST_DEPOSITS
    return with_all(state, _NEW_ROUND | _NO_CARD, step=step, waiting=state.in_play)


@_applies
def _deposits_finished(state: State, event: events.DepositsFinished) -> State:
    return state._replace(waiting=without(state.waiting, event.seat))


@_applies
def _goal_judged(state: State, event: events.GoalJudged) -> State:
    goal = state.goal(event.goal)
    lapsed = goal.kind == view.GoalView.KIND_TASK and event.verdict == table.VERDICT_UNMET
    return with_goal(state, goal._replace(verdict=event.verdict, lapses=goal.lapses + lapsed))


@_applies
def _task_gained(state: State, event: events.TaskGained) -> State:
    gained = state.character(event.seat).ending.tasks
    return with_ending(state, event.seat, tasks=(*gained, event.task))


@_applies
def _character_lost(state: State, event: events.CharacterLost) -> State:
    return with_ending(state, event.seat, lost=True)


@_applies
def _episodes_began(state: State, event: events.EpisodesBegan) -> State:
    tellers = tuple(character.seat for character in state.characters if not character.resigned)
    if state.master_seated and state.version.closing_narration:
        tellers = (MASTER, *tellers)
    return with_all(state, _NEW_ROUND | _NO_CARD, step=view.STEP_EPISODES, waiting=tellers)


@_applies
def _episode_told(state: State, event: events.EpisodeTold) -> State:
    state = state._replace(waiting=without(state.waiting, event.seat))
    if event.seat < state.first_player:
        return state
    return with_ending(state, event.seat, episode=event.text)


@_applies
def _experience_gained(state: State, event: events.ExperienceGained) -> State:
    return with_ending(state, event.seat, experience=event.amount)


@_applies
def _game_ended(state: State, event: events.GameEnded) -> State:
    return state._replace(step=view.STEP_ENDED)
