"""Which moves each step takes, which it lists, and which it makes when time runs out."""

from collections.abc import Iterator

from google.protobuf.message import Message

from kifu.rules import Chance
from kifu_household.rules import actions, closing, goals, master, opening, powers, rolling, sheets
from kifu_household.rules.packs import Moment
from kifu_household.rules.refusals import refusal
from kifu_household.rules.state import MASTER, Flow, State
from kifu_household.v1 import events_pb2 as events
from kifu_household.v1 import moves_pb2 as moves
from kifu_household.v1 import view_pb2 as view

_MASTERS_MOVES = (moves.Narrate, moves.Correct, moves.SetChoreModifier, moves.Judge, moves.NoteFix)


def is_master(state: State, seat: int) -> bool:
    return seat == MASTER and state.master_seated


def make(state: State, seat: int, move: Message, chance: Chance) -> Flow:
    match state.step, move:
        case view.STEP_CHORE | view.STEP_SPENDING, moves.Roll(spend=amount):
            return (yield from rolling.spend_and_roll(state, seat, amount, chance))
        case view.STEP_CHORE | view.STEP_SPENDING, moves.UsePower() as use:
            return (yield from rolling.add_bonus(state, seat, use, chance))

        case view.STEP_ACTION, moves.Declare() as declaration:
            state = yield from actions.declare(state, declaration, chance)
            if state.master_seated:
                return state
            return (yield from rolling.roll_if_no_choice(state, seat, chance))
        case view.STEP_ACTION, moves.Rest():
            return (yield events.Rested(seat=seat))
        case view.STEP_ACTION, moves.Pass():
            return (yield from actions.pass_turn(state))
        case view.STEP_ACTION, moves.UsePower() as use:
            return (yield from powers.use(state, seat, use, Moment.ON_TURN, chance))
        case view.STEP_ACTION | view.STEP_LAST_DEPOSITS, moves.Deposit() as deposit:
            return (yield from goals.deposit(state, seat, deposit))

        case view.STEP_RULING, moves.Judge() as ruling:
            return (yield from master.judge(state, ruling, chance))
        case view.STEP_REROLL, moves.UsePower() as use:
            return (yield from rolling.reroll(state, seat, use, chance))
        case view.STEP_FIX, moves.NoteFix() as fix:
            return (yield from master.note_fix(state, fix, chance))
        case view.STEP_REROLL | view.STEP_FIX, moves.Done():
            return (yield from actions.end_action(state, chance))

        case view.STEP_ORDER, moves.ChoosePlace(last=last):
            return (yield events.PlaceChosen(seat=seat, last=last))
        case view.STEP_CHARACTERS, moves.MakeCharacter() as making:
            sheet = sheets.made(state.version, state.pack, making)
            return (yield events.CharacterEntered(seat=seat, sheet=sheet))
        case view.STEP_CHARACTERS, moves.PickCharacter() as pick:
            sheet = sheets.picked(state.version, state.pack, pick)
            return (yield events.CharacterEntered(seat=seat, sheet=sheet))
        case view.STEP_CHARACTERS, moves.BringCharacter(sheet=given):
            sheet = sheets.brought(state.version, state.pack, given)
            return (yield events.CharacterEntered(seat=seat, sheet=sheet))
        case view.STEP_LAST_DEPOSITS, moves.Done():
            return (yield events.DepositsFinished(seat=seat))
        case view.STEP_EPISODES, moves.TellEpisode(text=text):
            return (yield from closing.tell_episode(state, seat, text))

        case _, moves.Narrate() as narration if is_master(state, seat):
            return (yield from master.narrate(state, narration))
        case _, moves.Correct() as correction if is_master(state, seat):
            return (yield from master.correct(state, correction, chance))
        case _, moves.SetChoreModifier() as setting if is_master(state, seat):
            return (yield from master.set_chore_modifier(state, setting))
    if isinstance(move, _MASTERS_MOVES) and not is_master(state, seat):
        raise refusal("not_the_master")
    raise refusal("wrong_step", f"The table is at {view.Step.Name(state.step)}.")


def listed(state: State, seat: int) -> Iterator[Message]:
    """Each uses up something finite, so play at random always ends."""
    match state.step:
        case view.STEP_CHARACTERS:
            yield from opening.choices(state)
        case view.STEP_CHORE | view.STEP_SPENDING:
            yield from rolling.choices(state, seat)
        case view.STEP_ORDER:
            yield from (moves.ChoosePlace(last=False), moves.ChoosePlace(last=True))
        case view.STEP_ACTION:
            yield from actions.declarations(state)
            yield from goals.deposits(state, state.actor)
            yield from powers.uses(state, state.actor, Moment.ON_TURN)
            if actions.may_pass(state):
                yield moves.Pass()
            yield moves.Rest()
        case view.STEP_RULING:
            yield from master.rulings(state)
        case view.STEP_REROLL:
            yield from powers.uses(state, state.actor, Moment.AFTER_FAILURE)
            yield moves.Done()
        case view.STEP_FIX:
            yield from (moves.Done(), moves.NoteFix())
        case view.STEP_LAST_DEPOSITS:
            yield from goals.deposits(state, state.character(seat))
            yield moves.Done()
        case view.STEP_EPISODES:
            yield moves.TellEpisode()


def make_default(state: State, seat: int, chance: Chance) -> Flow:
    default: Message
    match state.step:
        case view.STEP_RULING:
            return master.judge(state, moves.Judge(), chance, by_default=True)
        case view.STEP_CHARACTERS:
            default = opening.default_character(state)
        case view.STEP_CHORE | view.STEP_SPENDING:
            default = moves.Roll(spend=0)
        case view.STEP_ORDER:
            default = moves.ChoosePlace(last=False)
        case view.STEP_ACTION:
            default = moves.Rest()
        case view.STEP_EPISODES:
            default = moves.TellEpisode()
        case _:
            default = moves.Done()
    return make(state, seat, default, chance)


def resign(state: State, seat: int, chance: Chance) -> Flow:
    """The others play on, and the automatic master finishes what a seated one leaves (R21).

    Only lifecycle 1 calls this. Later ones seat a stand-in instead.
    """
    if seat < state.first_player:
        if state.master_seated:
            state = yield events.MasterResigned()
            if state.step in (view.STEP_RULING, view.STEP_FIX):
                state = yield from make_default(state, seat, chance)
    elif not state.character(seat).resigned:
        if not state.character(seat).build.sheet:
            yield from make_default(state, seat, chance)
        state = yield events.PlayerResigned(seat=seat)
    return state
