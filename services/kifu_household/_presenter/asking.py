"""Asks a player at a terminal for their move."""

from collections.abc import Iterator, Sequence
from functools import partial

from google.protobuf.message import Message

from kifu.rules import Dialog
from kifu_household._presenter import characters, mastering
from kifu_household._presenter.labels import label
from kifu_household._presenter.questions import Entry, Questions
from kifu_household._presenter.wording import Wording
from kifu_household.rules.refusals import MOST_REMARK, MOST_STORY
from kifu_household.rules.state import MASTER, STOCK
from kifu_household.rules.suits import Suit, Suits
from kifu_household.v1 import moves_pb2 as moves
from kifu_household.v1 import view_pb2 as view


def ask(w: Wording, legal: Sequence[Message], dialog: Dialog) -> Message:
    """A seated master may be asked with no legal moves, and then narrates or corrects."""
    q = Questions(w, dialog)
    if w.scene.seat == MASTER and w.view.master_seated:
        return mastering.ask(q, legal)
    if w.view.step == view.STEP_CHARACTERS:
        return characters.choose(q)
    if w.view.step == view.STEP_EPISODES:
        question = w.say("What became of {}? (optional)", "{}のその後は？（省略可）")
        episode = q.text(question.format(w.who(w.me.seat)), MOST_STORY)
        characters.offer_to_save(q, w.me.sheet_to_save)
        return moves.TellEpisode(text=episode)
    return q.menu(_question(w), list(_entries(q, legal)))


def _question(w: Wording) -> str:
    match w.view.step:
        case view.STEP_CHORE:
            return w.say("A {} chore.", "{}の家事です。").format(w.suit(w.me.check.suit))
        case view.STEP_SPENDING:
            return w.say("Spend before you roll?", "振る前に消費しますか？")
        case view.STEP_ORDER:
            return w.say("You hold an ace.", "エースを持っています。")
        case view.STEP_REROLL:
            return w.say("The action failed.", "行動は失敗しました。")
    return w.say("What does {} do?", "{}はどうしますか？").format(w.who(w.me.seat))


def _entries(q: Questions, legal: Sequence[Message]) -> Iterator[Entry]:
    """Moves that differ only in a detail share a line, so that the menu stays short."""
    w = q.w
    groups: dict[object, list[Message]] = {}
    for index, move in enumerate(legal):
        groups.setdefault(_group(move) or index, []).append(move)
    for group in groups.values():
        match group:
            case [moves.UsePower(power=power), *_]:
                line = w.say("Use {}", "{}を使う").format(w.does(w.power(power)))
                yield line, partial(_use, q, group)
            case [moves.Deposit(), _, *_]:
                yield w.say("Deposit stock", "ストックを入れる"), partial(_which, q, group)
            case [moves.Declare(), _, *_]:
                yield w.say("Work for your stock", "ストックをためる"), partial(_which, q, group)
            case [only]:
                yield label(only, w), partial(_finish, q, only)


def _group(move: Message) -> str:
    match move:
        case moves.UsePower():
            return f"power {move.power}"
        case moves.Deposit():
            return "deposit"
        case moves.Declare() if move.goal == STOCK:
            return "stock"
    return ""


def _which(q: Questions, group: Sequence[Message]) -> Message | None:
    move = q.one_or_back(q.w.say("Which?", "どれにしますか？"), group, lambda m: label(m, q.w))
    return None if move is None else _finish(q, move)


def _finish(q: Questions, move: Message) -> Message:
    """Adds the words that a listed move leaves out."""
    if not isinstance(move, moves.Declare):
        return move
    w = q.w
    deed = q.text(w.say("Describe the deed (optional)", "何をしますか？（省略可）"), MOST_REMARK)
    fix = 0
    if w.view.master_seated:
        fix = mastering.which_fix(q, w.say("Does a fix help?", "使いたいフィックスは？"))
    return moves.Declare(goal=move.goal, suit=move.suit, deed=deed, fix=fix)


def _use(q: Questions, group: Sequence[Message]) -> Message | None:
    w, uses = q.w, [move for move in group if isinstance(move, moves.UsePower)]

    def bond(suit: Suit) -> str:
        held = Suits.read(w.me.bonds).of(suit)
        return w.say("{} (bond {})", "{}（絆{}）").format(w.relative(w.me.seat, suit), held)

    payer: Suit | None = uses[0].payer
    if payer:
        payers = list(dict.fromkeys(use.payer for use in uses))
        payer = q.one_or_back(w.say("Whose bond pays?", "誰との絆で払いますか？"), payers, bond)
    if payer is None:
        return None
    paid = [use for use in uses if use.payer == payer]
    return q.one_of(w.say("In which suit?", "どのスートですか？"), paid, lambda u: w.suit(u.suit))
