"""The view, which is the same for everyone.

Encoded messages that are laid end to end decode as one. A move changes one character and at most
a goal or two, so each is encoded alone, and the bytes are kept for the next view.
"""

from functools import cache, lru_cache
from typing import Any

from kifu_household.rules import cards, checks, closing
from kifu_household.rules.master import MODIFIERS
from kifu_household.rules.state import Character, Check, Fix, Goal, State
from kifu_household.rules.suits import Card, Suits
from kifu_household.rules.versions import FIRST
from kifu_household.v1 import table_pb2
from kifu_household.v1.view_pb2 import (
    STEP_ENDED,
    STEP_EPISODES,
    CharacterView,
    GoalView,
    PendingCheck,
    View,
)

_KEPT = 4096


def view(state: State) -> View:
    parts = [
        *map(_character, state.characters),
        *map(_goal, state.goals),
        *map(_fix, state.fixes),
        _situation(
            step=state.step,
            day=state.day,
            period=state.period,
            master_seated=state.master_seated,
            super_mode=state.super_mode,
            order=state.order,
            rules_version=0 if state.version == FIRST else state.version.number,
        ),
    ]
    shown = View.FromString(b"".join(parts))
    if state.last_roll:
        shown.last_roll.MergeFromString(state.last_roll)
    if state.story.narration:
        shown.narration.extend(state.story.narration)
    if state.step in (STEP_EPISODES, STEP_ENDED):
        for character, its_view in zip(state.characters, shown.characters, strict=True):
            its_view.sheet_to_save.CopyFrom(closing.sheet_to_save(state, character))
    return shown


@lru_cache(_KEPT)
def _situation(**fields: Any) -> bytes:
    return View(**fields).SerializeToString()


@lru_cache(_KEPT)
def _character(character: Character) -> bytes:
    if not character.build.sheet:
        unmade = CharacterView(seat=character.seat, chore_modifier=character.chore_modifier)
        return View(characters=[unmade]).SerializeToString()
    parts = [
        _by_suit("abilities", character.abilities),
        _by_suit("bonds", character.bonds),
        _by_suit("stock", character.stock),
        _odds(checks.action_targets(character)),
        *map(_in_row, character.row),
        _marks(
            seat=character.seat,
            face_down=character.face_down,
            hectic=cards.is_hectic(character),
            tapped=character.tapped,
            passed=character.passed,
            card_bonus=character.card_bonus,
            extra_actions=character.extra_actions,
            out=character.out,
            resigned=character.resigned,
            chore_modifier=character.chore_modifier,
        ),
    ]
    whole = View()
    shown = whole.characters.add()
    shown.MergeFromString(b"".join(parts))
    shown.sheet.MergeFromString(character.build.sheet)
    shown.stamina, shown.secret = character.stamina, character.secret
    if character.card:
        shown.card.CopyFrom(shown.cards[-1])
        shown.accident = character.accident
    if character.used_powers:
        shown.used_powers.extend(character.used_powers)
    if check := character.check:
        terms = checks.terms(character, check)
        shown.check.MergeFromString(_pending(check, terms, checks.useful_fuel(character)))
    if character.last_roll:
        shown.last_roll.MergeFromString(character.last_roll)
    if any(ending := character.ending):
        shown.tasks_gained.extend(ending.tasks)
        shown.lost, shown.episode = ending.lost, ending.episode
        shown.experience_gained = ending.experience
    return whole.SerializeToString()


@lru_cache(_KEPT)
def _marks(**fields: Any) -> bytes:
    return CharacterView(**fields).SerializeToString()


@lru_cache(_KEPT)
def _by_suit(field: str, numbers: Suits) -> bytes:
    shown = CharacterView()
    getattr(shown, field).CopyFrom(numbers.message())
    return shown.SerializeToString()


@lru_cache(_KEPT)
def _odds(targets: Suits) -> bytes:
    tenths = Suits(*map(checks.tenths, targets))
    shown = CharacterView(action_targets=targets.message(), action_tenths=tenths.message())
    return shown.SerializeToString()


@cache
def _in_row(card: Card) -> bytes:
    return CharacterView(cards=[card.message()]).SerializeToString()


@lru_cache(_KEPT)
def _pending(check: Check, terms: checks.Terms, useful_fuel: int) -> bytes:
    target = sum(terms)
    modifiers = () if check.chore else sorted(MODIFIERS)
    shown = PendingCheck(
        suit=check.suit,
        chore=check.chore,
        goal=check.goal,
        deed=check.deed,
        asked_fix=check.asked_fix,
        reason=check.reason,
        terms=terms.message(),
        target=target,
        tenths=checks.tenths(target),
        fuel=checks.fuel_of(check.suit),
        tenths_by_spend=[checks.tenths(target + more) for more in range(useful_fuel + 1)],
        tenths_by_modifier=[checks.tenths(target - check.modifier + m) for m in modifiers],
    )
    return shown.SerializeToString()


@lru_cache(_KEPT)
def _goal(goal: Goal) -> bytes:
    shown = GoalView(
        number=goal.number,
        kind=goal.kind,
        id=goal.id,
        owner=goal.owner,
        needs=goal.needs.message(),
        collected=goal.collected.message(),
        upkeep=goal.upkeep.message(),
        lapses=goal.lapses,
        met=goal.met,
        verdict=goal.verdict,
        kept_up=goal.kind == GoalView.KIND_TASK and goal.kept_up,
    )
    return View(goals=[shown]).SerializeToString()


@lru_cache(_KEPT)
def _fix(fix: Fix) -> bytes:
    return View(fixes=[table_pb2.Fix(**fix._asdict())]).SerializeToString()
