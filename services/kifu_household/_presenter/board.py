"""The table in a terminal: the characters, the goal tracks, the story, and one's own sheet."""

from collections.abc import Iterator
from typing import Final

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text as Styled

from kifu.rules import Text
from kifu_household._files import sheet_text
from kifu_household._presenter.wording import SIGNS, Wording, plain
from kifu_household.rules.suits import CLUBS, DIAMONDS, HEARTS, SPADES, SUITS, Suits
from kifu_household.v1 import table_pb2 as table
from kifu_household.v1 import view_pb2 as view
from kifu_household.v1.pack_pb2 import BySuit

_COLOURS: Final = {CLUBS: "green", SPADES: "blue", HEARTS: "red", DIAMONDS: "yellow"}
_LONGEST_TRACK: Final = 8
_FIXES_SHOWN: Final = 8

_STEPS: Final = {
    view.STEP_CHARACTERS: Text("Choosing characters", "キャラクター選び"),
    view.STEP_CHORE: Text("Chores", "家事"),
    view.STEP_ORDER: Text("Aces choose their places", "エースの順番選び"),
    view.STEP_ACTION: Text("Actions", "行動"),
    view.STEP_RULING: Text("The master rules", "マスターの裁定"),
    view.STEP_SPENDING: Text("Before the roll", "判定の前"),
    view.STEP_REROLL: Text("A chance to reroll", "振り直しの機会"),
    view.STEP_FIX: Text("The master may note a fix", "フィックスの記録"),
    view.STEP_LAST_DEPOSITS: Text("Last deposits", "最後のストック投入"),
    view.STEP_EPISODES: Text("Episodes", "後日談"),
    view.STEP_ENDED: Text("The end", "おしまい"),
}
_VERDICTS: Final = {
    table.VERDICT_MET: Text("done", "達成"),
    table.VERDICT_UNMET: Text("unmet", "未達成"),
    table.VERDICT_KEPT_UP: Text("kept up", "維持"),
}
_KINDS: Final = {
    view.GoalView.KIND_SCENARIO: Text("Scenario", "シナリオ"),
    view.GoalView.KIND_MISSION: Text("Mission", "ミッション"),
    view.GoalView.KIND_TASK: Text("Task", "課題"),
}


def board(w: Wording) -> Group:
    parts: list[RenderableType] = [_heading(w), _characters(w)]
    if w.view.goals:
        parts += [Styled(), _goals(w)]
    for lines in (list(_story(w)), list(_own_sheet(w)), list(_checks(w))):
        if lines:
            parts += [Styled(), *lines]
    return Group(*parts)


def _heading(w: Wording) -> Styled:
    parts = [w.words(w.pack.title)]
    if w.view.day and w.view.step < view.STEP_LAST_DEPOSITS:
        parts.append(w.time(w.view.day, w.view.period))
    parts.append(w.into(_STEPS[w.view.step]))
    heading = Styled(" | ".join(parts), "bold")
    if w.view.super_mode:
        heading.append(w.say("  SUPER MODE", "  スーパーモード"), "magenta")
    return heading


def _characters(w: Wording) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    signs = Styled("\n") + Styled(" ").join(Styled(SIGNS[s], _COLOURS[s]) for s in SUITS)
    grid.add_column("", overflow="fold")
    grid.add_column(w.say("Stamina\n/secret", "体力\n/秘密"), justify="right", no_wrap=True)
    for title in (w.say("Ability", "能力値"), w.say("Bond", "絆"), w.say("Stock", "ストック")):
        grid.add_column(Styled(title) + signs, no_wrap=True)
    grid.add_column(w.say("Now", "状態"))
    for character in w.view.characters:
        acting = w.view.order[:1] == [character.seat]
        mine = "bold" if character.seat == w.scene.seat else ""
        name = Styled(("> " if acting else "  ") + w.who(character.seat), mine)
        if not character.HasField("sheet"):
            grid.add_row(name, "", "", "", "", w.say("choosing", "選択中"))
            continue
        grid.add_row(
            name,
            f"{character.stamina}/{character.secret}",
            *map(_numbers, (character.abilities, character.bonds, character.stock)),
            _condition(character, w),
            style="dim" if character.out or character.resigned else None,
        )
    return grid


def _numbers(numbers: BySuit) -> Styled:
    each = zip(SUITS, Suits.read(numbers), strict=True)
    return Styled(" ").join(Styled(str(n), _COLOURS[s] if n else "dim") for s, n in each)


def _card(card: table.Card, w: Wording) -> Styled:
    return Styled(w.card(card) + "*" * card.jokers, _COLOURS[card.suit])


def _condition(c: view.CharacterView, w: Wording) -> Styled:
    order = list(w.view.order)
    place = order.index(c.seat) + 1 if c.seat in order else 0
    notes = [
        w.say(f"#{place}", f"{place}番手") if place and len(order) > 1 else "",
        f"{SIGNS[c.card_bonus]}+1" if c.card_bonus else "",
        w.say("chores {:+}", "家事{:+}").format(c.chore_modifier) if c.chore_modifier else "",
        w.say("hectic", "多忙") if c.hectic else "",
        w.title("accidents", c.accident) if c.accident else "",
        w.say("passed", "パス") if c.passed else "",
        w.say("tapped", "行動済み") if c.tapped else "",
        w.say("extra action", "追加の行動") if c.extra_actions else "",
        w.say("out", "脱落") if c.out else "",
        w.say("resigned", "退席") if c.resigned else "",
        w.say("lost", "ロスト") if c.lost else "",
    ]
    card = _card(c.card, w) + " " if c.HasField("card") else Styled()
    return Styled.assemble(card, w.listed(filter(None, notes)))


def _goals(w: Wording) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for goal in w.view.goals:
        style = "bold" if not goal.HasField("owner") or goal.owner == w.scene.seat else ""
        grid.add_row(w.into(_KINDS[goal.kind]), Styled(w.goal(goal.number), style), _track(goal, w))
    return grid


def _track(goal: view.GoalView, w: Wording) -> Styled:
    parts = []
    for suit, has, needs in zip(
        SUITS, Suits.read(goal.collected), Suits.read(goal.needs), strict=True
    ):
        if needs:
            short = goal.HasField("owner") and needs <= _LONGEST_TRACK
            track = "●" * has + "○" * (needs - has) if short else f"{has}/{needs}"
            parts.append(Styled(SIGNS[suit] + track, _COLOURS[suit]))
    if verdict := goal.verdict or (table.VERDICT_MET if goal.met else None):
        parts.append(Styled(w.into(_VERDICTS[verdict]), "bold"))
    elif goal.kept_up:
        parts.append(Styled(w.into(_VERDICTS[table.VERDICT_KEPT_UP])))
    elif goal.kind == view.GoalView.KIND_TASK:
        parts.append(Styled(w.say("upkeep ", "維持に") + w.by_suit(goal.upkeep)))
    if goal.lapses:
        parts.append(Styled(w.say("lapses: {}", "悪化{}回").format(goal.lapses), "red"))
    return Styled(" ").join(parts)


def _story(w: Wording) -> Iterator[Styled]:
    for fix in w.view.fixes[-_FIXES_SHOWN:]:
        number = w.say(f"Fix {fix.number}  ", f"フィックス{fix.number}  ")
        yield Styled.assemble((number, "cyan"), w.fix(fix))
    for text in w.view.narration[-1:]:
        yield Styled(plain(text), "italic")
    for character in w.view.characters:
        if episode := w.quote(character.episode):
            yield Styled.assemble((w.who(character.seat), "bold"), " ", episode)


def _own_sheet(w: Wording) -> Iterator[Styled]:
    me = next((c for c in w.view.characters if c.seat == w.scene.seat), None)
    if me is None or not me.HasField("sheet"):
        return
    if w.view.step == view.STEP_ENDED:
        yield Styled(w.say("Your sheet, for the next game:", "次のゲーム用のシート："), "bold")
        yield Styled("\n".join(map(_kept_indent, sheet_text(me.sheet_to_save).split("\n")[:-1])))
        return
    if me.cards or me.face_down:
        row = [*(_card(card, w) for card in me.cards), *[Styled("░░", "dim")] * me.face_down]
        yield Styled(w.say("Cards  ", "カード  ")) + Styled(" ").join(row)
    family = (f"{SIGNS[suit]} {w.relative(me.seat, suit)}" for suit in SUITS)
    yield Styled(w.say("Family  ", "家族  ") + w.listed(family))
    for name in (*me.sheet.symbols, *me.sheet.talents):
        used = name in me.used_powers
        note = w.say(" (used)", "（使用済み）") if used else ""
        yield Styled(f"- {w.does(w.power(name))}{note}", "dim" if used else "")


def _kept_indent(line: str) -> str:
    return " " * (len(line) - len(line.lstrip(" "))) + plain(line)


def _checks(w: Wording) -> Iterator[Styled]:
    for character in w.view.characters:
        check, seat = character.check, character.seat
        if not character.HasField("check") or (check.chore and seat != w.scene.seat):
            continue
        what = w.say("chore", "家事") if check.chore else w.goal(check.goal, seat)
        yield Styled.assemble(
            (f"{w.who(seat)}: {w.suit(check.suit)}, {what} ", "bold"), w.quote(check.deed)
        )
        target = w.say("Target", "目標値")
        yield Styled(f"{target} {check.target} = {w.sum(check.terms)}  ({check.tenths}0%)")
