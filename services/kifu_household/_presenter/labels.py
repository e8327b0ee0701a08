"""Each move as a line in a menu."""

from google.protobuf.message import Message

from kifu_household._presenter.wording import SIGNS, Wording, signed
from kifu_household.rules.actions import LATE_NIGHT_STAMINA
from kifu_household.rules.state import MASTER, STOCK
from kifu_household.rules.suits import Suits
from kifu_household.v1 import moves_pb2 as moves
from kifu_household.v1 import table_pb2 as table
from kifu_household.v1 import view_pb2 as view


def label(move: Message, w: Wording) -> str:
    match move:
        case moves.PickCharacter():
            return _ready_made(move, w)
        case moves.MakeCharacter():
            return w.say("Make a new character", "新しいキャラクターを作る")
        case moves.BringCharacter():
            return w.say("Bring a saved sheet", "保存したシートを持ち込む")
        case moves.ChoosePlace(last=last):
            return (
                w.say("Go last", "最後に行動する") if last else w.say("Go first", "最初に行動する")
            )
        case moves.Rest():
            return w.say("Rest", "休む")
        case moves.Pass():
            return w.say("Pass to the end of the order (-1)", "パスして最後に回る（-1）")
        case moves.Declare():
            return _declaration(move, w)
        case moves.Roll():
            return _roll(move, w)
        case moves.UsePower():
            return _power(move, w)
        case moves.Deposit():
            count, goal = f"{SIGNS[move.suit]}{move.count}", w.goal(move.goal, w.scene.seat)
            return w.say(f"Deposit {count} into {goal}", f"ストックの{count}を{goal}に入れる")
        case moves.Done():
            return _done(w)
        case moves.TellEpisode() if w.view.master_seated and w.scene.seat == MASTER:
            return w.say("Close the story", "物語を締めくくる")
        case moves.TellEpisode():
            return w.say("Tell your episode", "後日談を語る")
        case moves.Judge():
            return _ruling(move, w)
        case moves.NoteFix():
            return w.say("Note a fix", "フィックスを記録する")
        case moves.Narrate():
            return w.say("Narrate", "語る")
        case moves.SetChoreModifier():
            return w.say("Set a modifier for chores", "家事の修正を決める")
    return w.say("Correct a number", "数値を訂正する")


def _ready_made(move: moves.PickCharacter, w: Wording) -> str:
    ready = w.item("characters", move.ready_made)
    return f"{w.words(ready.title)}  {w.by_suit(ready.abilities)}  {w.words(ready.text)}".rstrip()


def _declaration(move: moves.Declare, w: Wording) -> str:
    notes = [f"{Suits.read(w.me.action_tenths).of(move.suit)}0%"]
    if move.goal != STOCK:
        goal = w.view.goals[move.goal - 1]
        left = Suits.read(goal.needs).beyond(Suits.read(goal.collected)).of(move.suit)
        notes.append(w.say(f"{left} to go", f"残り{left}"))
    if w.view.period == table.PERIOD_LATE_NIGHT and not w.me.tapped:
        notes.append(w.say("costs {} stamina", "体力{}消費").format(LATE_NIGHT_STAMINA))
    suit, name, noted = w.suit(move.suit), w.goal(move.goal, w.scene.seat), w.listed(notes)
    return w.say(f"Work on {name} with {suit} ({noted})", f"{suit}で{name}に取り組む（{noted}）")


def _roll(move: moves.Roll, w: Wording) -> str:
    me, spend = w.me, move.spend
    odds, fuel = me.check.tenths_by_spend, w.quantity(me.check.fuel)
    told = w.say(f"Spend {spend} {fuel} and roll", f"{fuel}を{spend}使って振る")
    notes = [f"{odds[min(spend, len(odds) - 1)]}0%"]
    if not spend:
        told = w.say("Roll", "そのまま振る")
    elif spend == (me.stamina if me.check.fuel == table.QUANTITY_STAMINA else me.secret):
        notes.append(w.say("and then you are out", "その後脱落"))
    return w.say(f"{told} ({w.listed(notes)})", f"{told}（{w.listed(notes)}）")


def _power(move: moves.UsePower, w: Wording) -> str:
    parts = [w.say("Use {}", "{}を使う").format(w.does(w.power(move.power)))]
    if move.suit:
        parts.append(w.say("for {}", "対象は{}").format(w.suit(move.suit)))
    if move.payer:
        member = w.relative(w.me.seat, move.payer)
        parts.append(w.say(f"and {member} pays", f"{member}との絆で払う"))
    return w.listed(parts)


def _done(w: Wording) -> str:
    if w.view.step == view.STEP_REROLL:
        return w.say("Accept the failure", "失敗を受け入れる")
    if w.view.step == view.STEP_FIX:
        return w.say("Go on, with no fix", "フィックスなしで進める")
    return w.say("Make no more deposits", "投入を終える")


def _ruling(move: moves.Judge, w: Wording) -> str:
    modifier = signed(move.modifier)
    told = w.say(f"Modifier {modifier}", f"修正{modifier}")
    if move.fix:
        return w.say(f"{told}, allowing fix {move.fix}", f"{told}、フィックス{move.fix}を適用")
    odds = w.character(w.view.order[0]).check.tenths_by_modifier
    chance = f"{odds[move.modifier + len(odds) // 2]}0%"
    return w.say(f"{told} ({chance})", f"{told}（{chance}）")
