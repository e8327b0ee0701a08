"""Picking, making, bringing, improving and saving a character at a terminal."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Final

from google.protobuf.message import Message

from kifu.rules import IllegalMove
from kifu_household._files import BadFile, read_sheet, write_sheet
from kifu_household._presenter.labels import label
from kifu_household._presenter.questions import Entry, Questions
from kifu_household._presenter.wording import Wording, plain
from kifu_household.rules import sheets
from kifu_household.rules.packs import Pack, compiled
from kifu_household.rules.refusals import MOST_NAME, REASONS
from kifu_household.rules.suits import SUIT_NAMES, Suits
from kifu_household.rules.versions import MOST_ABILITY, NEW_ABILITY_POINTS
from kifu_household.v1.moves_pb2 import BringCharacter, MakeCharacter, PickCharacter
from kifu_household.v1.pack_pb2 import Symbol, Talent
from kifu_household.v1.table_pb2 import Sheet

_LONGEST_PATH: Final = 4096


def choose(q: Questions) -> Message:
    w = q.w
    entries: list[Entry] = [
        (w.say("Take a ready-made character", "作成済みのキャラクターを選ぶ"), partial(_pick, q)),
        (label(MakeCharacter(), w), partial(_make, q)),
        (label(BringCharacter(), w), partial(_bring, q)),
    ]
    return q.menu(w.say("Who will you be?", "誰になりますか？"), entries)


def offer_to_save(q: Questions, sheet: Sheet) -> None:
    w = q.w
    question = w.say(
        "Save your sheet for the next game? Name a file (nothing: don't save)",
        "次のゲーム用にシートを保存しますか？ ファイル名（空欄で保存しない）",
    )
    while path := _path(q, question):
        shown = plain(str(path))
        replace = w.say(f"{shown} is already there. Replace it?", f"{shown}を上書きしますか？")
        if os.path.lexists(path) and not q.agrees(replace):
            continue
        try:
            write_sheet(path, sheet)
        except BadFile as error:
            q.tell(plain(f"{shown}: {error}"))
        else:
            q.tell(w.say(f"Saved to {shown}.", f"{shown}に保存しました。"))
            return


def _path(q: Questions, question: str) -> Path | None:
    # A file dragged into a terminal arrives in quotes.
    name = q.text(question, _LONGEST_PATH).strip("'\"")
    try:
        return Path(name).expanduser() if name else None
    except (RuntimeError, ValueError):  # There is no such home.
        return Path(name)


def _pick(q: Questions) -> Message | None:
    w = q.w
    taken = {character.sheet.ready_made for character in w.view.characters}

    def line(pick: PickCharacter) -> str:
        note = w.say(" (taken)", "（選択済み）") if pick.ready_made in taken else ""
        return label(pick, w) + note

    picks = [PickCharacter(ready_made=character.id) for character in w.pack.characters]
    return q.one_or_back(w.say("Which?", "誰にしますか？"), picks, line)


def _make(q: Questions) -> Message:
    w, move = q.w, MakeCharacter()
    move.name = q.text(
        w.say("Their name (nothing: yours)", "名前（空欄であなたの名前）"), MOST_NAME
    )
    every_deal = map(Suits._make, product(range(MOST_ABILITY + 1), repeat=len(SUIT_NAMES)))
    deals = list(filter(w.version.allows_new, every_deal))
    rule = w.say("Deal {} points among the four suits.", "合計{}点を4つのスートに割り振ります。")
    q.tell(rule.format(NEW_ABILITY_POINTS))
    for suit, field in SUIT_NAMES.items():
        question = w.say("Ability in {}?", "{}の能力値は？").format(w.suit(suit))
        ability = q.one_of(question, sorted({deal.of(suit) for deal in deals}), str)
        deals = [deal for deal in deals if deal.of(suit) == ability]
        setattr(move.abilities, field, ability)
    symbols = list(w.pack.symbols)
    for question in (w.say("A symbol?", "シンボルは？"), w.say("And another?", "もうひとつは？")):
        symbols.remove(symbol := q.one_of(question, symbols, partial(_described, w)))
        move.symbols.append(symbol.id)
    talents = w.pack.talents
    move.talent = q.one_of(w.say("A talent?", "特技は？"), talents, partial(_described, w)).id
    if q.agrees(w.say("Name your own family?", "家族に名前をつけますか？")):
        for suit, field in SUIT_NAMES.items():
            question = w.say("Who sees to {}? (nothing: {})", "{}の担当は？（空欄で{}）")
            usual = w.words(getattr(w.pack.family, field))
            setattr(move.family, field, q.text(question.format(w.suit(suit), usual), MOST_NAME))
    return move


def _described(w: Wording, item: Symbol | Talent) -> str:
    return w.run_on(w.does(item), w.words(item.text))


def _bring(q: Questions) -> Message | None:
    w, pack = q.w, compiled(q.w.pack)
    while path := _path(
        q, w.say("The sheet's file (nothing: back)", "シートのファイル（空欄で戻る）")
    ):
        try:
            sheet = sheets.brought(w.version, pack, read_sheet(path))
        except BadFile as error:
            q.tell(plain(f"{path}: {error}"))
        except IllegalMove as refusal:
            q.tell(plain(f"{path}: " + w.say(refusal.message, REASONS[refusal.rule].ja)))
        else:
            return BringCharacter(sheet=_improve(q, pack, sheet))
    return None


def _improve(q: Questions, pack: Pack, sheet: Sheet) -> Sheet:
    w = q.w
    while offers := list(_affordable(w, pack, sheet)):
        spare = sheet.experience - sheets.price(pack, sheet)
        question = w.say(
            f"Spend experience? You have {spare}.", f"経験点を使いますか？（残り{spare}）"
        )
        keep = (w.say("No, begin", "使わずに始める"), sheet)
        _, chosen = q.one_of(question, [keep, *offers], lambda offer: offer[0])
        if chosen is sheet:
            break
        sheet = chosen
    return sheet


def _affordable(w: Wording, pack: Pack, sheet: Sheet) -> Iterator[tuple[str, Sheet]]:
    for line, gain in _improvements(w, sheet):
        better = Sheet()
        better.MergeFrom(sheet)
        better.MergeFrom(gain)
        try:
            sheets.brought(w.version, pack, better)
        except IllegalMove:
            continue
        cost = sheets.price(pack, better) - sheets.price(pack, sheet)
        yield w.say(f"{line}: costs {cost}", f"{line}：経験点{cost}"), better


def _improvements(w: Wording, sheet: Sheet) -> Sequence[tuple[str, Sheet]]:
    """Each as the part of a sheet to merge in, which replaces numbers and adds to lists."""
    gains = [
        (w.say("+1 stamina", "体力+1"), Sheet(stamina=sheet.stamina + 1)),
        (w.say("+1 secret", "秘密+1"), Sheet(secret=sheet.secret + 1)),
    ]
    for suit, field in SUIT_NAMES.items():
        gain = Sheet()
        setattr(gain.abilities, field, getattr(sheet.abilities, field) + 1)
        gains.append((w.say("+1 ability in {}", "{}の能力値+1").format(w.suit(suit)), gain))
    gains += [(w.does(symbol), Sheet(symbols=[symbol.id])) for symbol in w.pack.symbols]
    return gains + [(w.does(talent), Sheet(talents=[talent.id])) for talent in w.pack.talents]
