"""KAKOMIST in sentences, and the questions that lead a person to one move among hundreds."""

import re
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from google.protobuf.message import Message

from kifu.rules import Dialog, Presenter, Scene, Text
from kifu_kakomist.rules.book import enclosure_events
from kifu_kakomist.rules.grid import EAST
from kifu_kakomist.rules.state import State
from kifu_kakomist.rules.view import state_of
from kifu_kakomist.v1 import kakomist_pb2 as pb

if TYPE_CHECKING:
    from rich.console import RenderableType

KakomistScene: TypeAlias = Scene[pb.Options, pb.View]

_MENU_LENGTH = 10
_SQUARE = re.compile(r"\(?\s*(-?[0-9]{1,6})[\s,、]+(-?[0-9]{1,6})\s*\)?")


class KakomistPresenter(Presenter[pb.Options, pb.View]):
    def sentence(self, event: Message, scene: KakomistScene) -> str:
        return _sentence(event, scene).into(scene.language)

    def label(self, move: Message, scene: KakomistScene) -> str:
        assert isinstance(move, pb.Place)
        laid = _laid(move, scene.language)
        if not move.HasField("leave"):
            return laid
        at = f"({move.leave.x}, {move.leave.y})"
        text = Text(f"{laid}, leaving the part at {at}", f"{laid}、{at}の部分を相手に残す")
        return text.into(scene.language)

    def board(self, scene: KakomistScene) -> "RenderableType":
        # A server never draws a board, so it need not load rich.
        from kifu_kakomist._terminal import TerminalBoard

        return TerminalBoard(scene)

    def ask(self, scene: KakomistScene, legal_moves: Sequence[Message], dialog: Dialog) -> Message:
        """A tile, then roughly where, then one of the few placements there."""
        state, language = state_of(scene.options, scene.view), scene.language
        places = [move for move in legal_moves if isinstance(move, pb.Place)]
        by_tile = {
            tile: moves
            for tile in state.hands[state.turn]
            if (moves := [move for move in places if move.tile in (tile, tile[::-1])])
        }
        count = Text("{} (placements: {})", "{}（{}通り）").into(language)
        tiles = [count.format(tile, len(moves)) for tile, moves in by_tile.items()]
        while True:
            index = dialog.choose(Text("Which tile?", "どのタイルですか？").into(language), tiles)
            moves = list(by_tile.values())[index]
            if len(moves) > _MENU_LENGTH:
                moves = _nearest(moves, *_ask_square(scene, dialog))
            labels = [_laid(move, language) + _effect(state, move, language) for move in moves]
            labels.append(Text("Back", "戻る").into(language))
            index = dialog.choose(Text("Lay it how?", "どう置きますか？").into(language), labels)
            if index < len(moves):
                return _ask_part(state, moves[index], language, dialog)


def _ask_square(scene: KakomistScene, dialog: Dialog) -> tuple[int, int]:
    last = scene.view.placed[-1]
    question = Text("Near which square? (x y)", "どのマスの近くですか？ (x y)")
    hint = Text(
        "Type the column and then the row, such as: 3 -2", "列、行の順に入力します。例: 3 -2"
    )
    while True:
        answer = dialog.text(question.into(scene.language), f"{last.x} {last.y}")
        # A Japanese keyboard gives full-width digits, and one of two other dashes for a minus.
        answer = re.sub("[−ー]", "-", unicodedata.normalize("NFKC", answer)).strip()
        if square := _SQUARE.fullmatch(answer):
            return int(square[1]), int(square[2])
        dialog.tell(hint.into(scene.language))


def _ask_part(state: State, move: pb.Place, language: str, dialog: Dialog) -> pb.Place:
    match enclosure_events(state, state.turn, move):
        case [pb.EnclosureSplit() as split] if split.owner != state.turn:
            parts = sorted(split.parts, key=lambda part: part.size)
            question = Text("Which part does your opponent keep?", "相手にどの部分を残しますか？")
            index = dialog.choose(question.into(language), [_patch(p, language) for p in parts])
            row = parts[index].rows[0]
            leave = pb.Cell(x=row.x, y=row.y)
            return pb.Place(
                tile=move.tile, x=move.x, y=move.y, direction=move.direction, leave=leave
            )
    return move


def _nearest(moves: list[pb.Place], x: int, y: int) -> list[pb.Place]:
    """Every placement that covers the square is kept, so that none is ever out of reach."""
    covering = sum(_distance(move, x, y) == 0 for move in moves)
    return sorted(moves, key=lambda move: _distance(move, x, y))[: max(covering, _MENU_LENGTH)]


def _distance(move: pb.Place, x: int, y: int) -> int:
    """The square of the distance to the tile's nearest square, which is 0 if it covers (x, y)."""
    east, south = (1, 0) if move.direction == EAST else (0, 1)
    return min(
        (move.x + east * n - x) ** 2 + (move.y + south * n - y) ** 2 for n in range(len(move.tile))
    )


def _effect(state: State, move: pb.Place, language: str) -> str:
    match enclosure_events(state, state.turn, move):
        case []:
            return ""
        case [pb.EnclosureSplit(parts=parts)]:
            text = Text(f"cuts an enclosure into {len(parts)}", f"囲みを{len(parts)}つに分割")
        case [pb.EnclosureShrunk()]:
            text = Text("shrinks an enclosure", "囲みを狭める")
        case [pb.EnclosureFilled()]:
            text = Text("fills an enclosure", "囲みを埋める")
        case made:
            text = Text(f"new enclosures: {len(made)}", f"囲みを{len(made)}つ作る")
    return f" - {text.into(language)}"


def _sentence(event: Message, scene: KakomistScene) -> Text:
    """In a terminal's letters and coordinates. A browser's `web/history.js` replaces both."""
    language, names = scene.language, scene.names
    who = names[getattr(event, "seat", 0)]
    match event:
        case pb.HandDealt():
            tiles = Text(", ", "、").into(language).join(event.tiles)
            return Text(f"{who} is dealt {tiles}.", f"{who}に{tiles}が配られました。")
        case pb.TileDrawn(tile=tile):
            return Text(f"{who} draws {tile}.", f"{who}は{tile}を引きました。")
        case pb.TileDiscarded(tile=tile):
            return Text(
                f"{who} has no placement, so {tile} is out of the game.",
                f"{who}はどのタイルも置けないので、{tile}をゲームから除きます。",
            )
        case pb.TilePlaced():
            laid = _laid(event, language)
            return Text(f"{who} lays {laid}.", f"{who}は{laid}に置きました。")
        case pb.EnclosureMade(enclosure=made):
            who, patch = names[made.owner], _patch(made, language)
            return Text(f"{who} encloses {patch}.", f"{who}は{patch}を囲みました。")
        case pb.EnclosureSplit():
            who = names[event.owner]
            shares = [(names[part.owner], _patch(part, language)) for part in event.parts]
            en = "; ".join(f"{owner} has {patch}" for owner, patch in shares)
            ja = "、".join(f"{patch}は{owner}" for owner, patch in shares)
            return Text(
                f"{who}'s enclosure is cut apart: {en}.",
                f"{who}の囲みが分割され、{ja}のものになりました。",
            )
        case pb.EnclosureShrunk(rest=rest):
            who, patch = names[rest.owner], _patch(rest, language)
            return Text(
                f"{who}'s enclosure shrinks to {patch}.", f"{who}の囲みが{patch}に縮みました。"
            )
        case pb.EnclosureFilled():
            who = names[event.owner]
            return Text(
                f"{who}'s enclosure is filled, and the cube goes home.",
                f"{who}の囲みが埋まり、キューブが手元に戻りました。",
            )
        case pb.PlayerPassedOver():
            return Text(
                f"{who} has no placement, and is passed over.",
                f"{who}はどのタイルも置けないので、手番を飛ばします。",
            )
        case pb.SevenEnclosed():
            return Text(
                f"{who} reaches seven enclosures, and wins.", f"{who}は囲みを7つ集め、勝ちました。"
            )
        case pb.TilesRanOut():
            result = _result(event, names)
            return Text(f"The tiles have run out. {result.en}", f"タイルが尽きました。{result.ja}")
    return Text("")


def _result(event: pb.TilesRanOut, names: Sequence[str]) -> Text:
    if not event.HasField("winner"):
        return Text("It is a draw.", "引き分けです。")
    who, (few, many) = names[event.winner], sorted(event.enclosures)
    if few < many:
        return Text(
            f"{who} wins with more enclosures, {many} to {few}.",
            f"囲みは{many}対{few}で、{who}の勝ちです。",
        )
    small, large = sorted(event.largest)
    return Text(
        f"The counts are equal, and {who} wins with the largest enclosure, {large} to {small}.",
        f"囲みは同数ですが、最大の囲みが{large}マス対{small}マスで、{who}の勝ちです。",
    )


def _laid(laid: pb.Place | pb.TilePlaced, language: str) -> str:
    way = Text("east", "東") if laid.direction == EAST else Text("south", "南")
    at = f"({laid.x}, {laid.y})"
    text = Text(f"{laid.tile} {way.en} from {at}", f"{laid.tile}を{at}から{way.ja}向き")
    return text.into(language)


def _patch(patch: pb.Patch, language: str) -> str:
    at, size = f"({patch.rows[0].x}, {patch.rows[0].y})", patch.size
    squares = "1 square" if size == 1 else f"{size} squares"
    return Text(f"{squares} at {at}", f"{at}の{size}マス").into(language)
