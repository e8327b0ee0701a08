"""The master's seat at a terminal."""

from collections.abc import Sequence
from functools import partial

from google.protobuf.message import Message

from kifu_household._presenter.labels import label
from kifu_household._presenter.questions import Entry, Questions
from kifu_household._presenter.wording import signed
from kifu_household.rules.master import MODIFIERS, MOST_CORRECTED
from kifu_household.rules.refusals import MOST_REMARK, MOST_STORY
from kifu_household.rules.suits import SUITS, Suit, Suits
from kifu_household.v1 import moves_pb2 as moves
from kifu_household.v1 import table_pb2 as table
from kifu_household.v1 import view_pb2 as view


def ask(q: Questions, legal: Sequence[Message]) -> Message:
    w = q.w
    entries: list[Entry] = [
        (label(move, w), partial(_finish, q, move))
        for move in legal
        if not (isinstance(move, moves.Judge) and move.fix)
    ]
    entries.append((label(moves.Narrate(), w), partial(_narrate, q)))
    if view.STEP_CHARACTERS < w.view.step < view.STEP_EPISODES:
        entries.append((label(moves.Correct(), w), partial(_correct, q)))
    if w.version.chore_modifiers and w.view.step < view.STEP_LAST_DEPOSITS:
        entries.append((label(moves.SetChoreModifier(), w), partial(_set_chore_modifier, q)))
    question = w.say("What does the master do?", "マスターはどうしますか？")
    if w.view.step in (view.STEP_RULING, view.STEP_FIX):
        who = w.who(w.view.order[0])
        question = w.say(f"{who} succeeded.", f"{who}は成功しました。")
        if w.view.step == view.STEP_RULING:
            question = w.say(f"How do you judge {who}'s deed?", f"{who}の行動をどう裁定しますか？")
    return q.menu(question, entries)


def which_fix(q: Questions, question: str, asked: int = 0) -> int:
    """A fix's number, or 0. The one asked for comes first, and then the latest."""
    w = q.w
    numbers = [fix.number for fix in reversed(w.view.fixes) if fix.bonus]

    def line(number: int) -> str:
        if not number:
            return w.say("None", "なし")
        note = w.say(" (asked for)", "（申請あり）") if number == asked else ""
        return (
            w.say("Fix {}: ", "フィックス{}：").format(number)
            + w.fix(w.view.fixes[number - 1])
            + note
        )

    return q.one_of(question, [0, *sorted(numbers, key=lambda number: number != asked)], line)


def _finish(q: Questions, move: Message) -> Message:
    w = q.w
    why = w.say("Your reason (optional)", "理由（省略可）")
    if isinstance(move, moves.Judge):
        asked = w.character(w.view.order[0]).check.asked_fix
        fix = which_fix(q, w.say("Allow a fix's +1?", "フィックスの+1を認めますか？"), asked)
        return moves.Judge(modifier=move.modifier, fix=fix, reason=q.text(why, MOST_REMARK))
    if isinstance(move, moves.NoteFix):
        question = w.say(
            "What is true from now on? (nothing: the deed as declared)",
            "何が事実になりますか？（省略すると宣言どおり）",
        )
        return moves.NoteFix(text=q.text(question, MOST_REMARK), reason=q.text(why, MOST_REMARK))
    if isinstance(move, moves.TellEpisode):
        question = w.say("Your closing narration (optional)", "締めくくりの語り（省略可）")
        return moves.TellEpisode(text=q.text(question, MOST_STORY))
    return move


def _set_chore_modifier(q: Questions) -> moves.SetChoreModifier | None:
    w = q.w
    seats = [character.seat for character in w.view.characters if not character.resigned]
    whose: list[tuple[str, int | None]] = [(w.say("Everyone", "全員"), None)]
    whose += [(f"{w.who(s)} ({signed(w.character(s).chore_modifier)})", s) for s in seats]
    chosen = q.one_or_back(w.say("Whose chores?", "誰の家事ですか？"), whose, lambda one: one[0])
    if chosen is None:
        return None
    question = w.say("The modifier, from the next chore on?", "次の家事からの修正は？")
    modifier = q.one_of(question, MODIFIERS, signed)
    reason = q.text(w.say("Your reason (optional)", "理由（省略可）"), MOST_REMARK)
    return moves.SetChoreModifier(seat=chosen[1], modifier=modifier, reason=reason)


def _narrate(q: Questions) -> moves.Narrate | None:
    text = q.text(
        q.w.say("Tell the story (nothing: back)", "語りをどうぞ（空欄で戻る）"), MOST_STORY
    )
    return moves.Narrate(text=text) if text else None


def _correct(q: Questions) -> moves.Correct | None:
    w = q.w
    present = [character for character in w.view.characters if not character.resigned]
    quantities = [*(MOST_CORRECTED if present else ()), table.QUANTITY_COLLECTED]
    quantity = q.one_or_back(w.say("Which number?", "どの数値ですか？"), quantities, w.quantity)
    if quantity is None:
        return None
    move = moves.Correct(quantity=quantity)
    if quantity == table.QUANTITY_COLLECTED:
        goal = q.one_of(
            w.say("Which goal?", "どの目標ですか？"), w.view.goals, lambda g: w.goal(g.number)
        )
        needs = Suits.read(goal.needs)
        move.goal, move.suit = goal.number, _suit(q, [suit for suit in SUITS if needs.of(suit)])
        held, most = Suits.read(goal.collected).of(move.suit), needs.of(move.suit)
    else:
        whose = q.one_of(w.say("Whose?", "誰のですか？"), present, lambda c: w.who(c.seat))
        move.seat, most = whose.seat, MOST_CORRECTED[quantity]
        held = whose.stamina if quantity == table.QUANTITY_STAMINA else whose.secret
        by_suit = {
            table.QUANTITY_BOND: whose.bonds,
            table.QUANTITY_STOCK: whose.stock,
            table.QUANTITY_ABILITY: whose.abilities,
        }
        if quantity in by_suit:
            move.suit = _suit(q, SUITS)
            held = Suits.read(by_suit[quantity]).of(move.suit)
    move.value = q.number(w.say("The right value", "正しい値"), 0, most, held)
    move.reason = q.text(w.say("Your reason (nothing: back)", "理由（空欄で戻る）"), MOST_REMARK)
    return move if move.reason else None


def _suit(q: Questions, suits: Sequence[Suit]) -> Suit:
    return q.one_of(q.w.say("In which suit?", "どのスートですか？"), suits, q.w.suit)
