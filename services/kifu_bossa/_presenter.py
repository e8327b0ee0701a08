"""Bossa in sentences, and the questions that lead a person to a move."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from google.protobuf.message import Message

from kifu.rules import Dialog, Presenter, Scene, Text
from kifu_bossa._texts import ACTIONS, COLOURS, halves
from kifu_bossa.v1 import bossa_pb2 as pb

if TYPE_CHECKING:
    from rich.console import RenderableType

BossaScene: TypeAlias = Scene[pb.Options, pb.View]

_BACK = Text("Back", "戻る")


class BossaPresenter(Presenter[pb.Options, pb.View]):
    def sentence(self, event: Message, scene: BossaScene) -> str:
        return _sentence(event, scene).into(scene.language)

    def label(self, move: Message, scene: BossaScene) -> str:
        return _label(move, scene.language).into(scene.language)

    def board(self, scene: BossaScene) -> "RenderableType":
        # A server never draws a board, so it need not load rich.
        from kifu_bossa._terminal import board

        return board(scene)

    def ask(self, scene: BossaScene, legal_moves: Sequence[Message], dialog: Dialog) -> Message:
        """One menu has every way to lay tiles. A Redraw or Exchange then asks for its tiles."""
        language = scene.language
        laying = [move for move in legal_moves if isinstance(move, pb.Place | pb.Stack)]
        laying.sort(key=lambda move: -len(move.tiles))
        redraws = [move for move in legal_moves if isinstance(move, pb.Redraw)]
        exchanges = [move for move in legal_moves if isinstance(move, pb.Exchange)]
        labels = [self.label(move, scene) for move in laying]
        for action, moves in ((pb.ACTION_REDRAW, redraws), (pb.ACTION_EXCHANGE, exchanges)):
            labels += [ACTIONS[action].into(language) + "…"] if moves else []

        def choose_tile(question: Text, tiles: Iterable[pb.Tile]) -> pb.Tile | None:
            named = {_tiles([tile], language): tile for tile in tiles}
            index = dialog.choose(question.into(language), [*named, _BACK.into(language)])
            return [*named.values(), None][index]

        while True:
            index = dialog.choose(Text("Your move?", "どうしますか？").into(language), labels)
            if index < len(laying):
                return laying[index]
            if redraws and index == len(laying):
                question = Text("Discard which tile?", "どのタイルを捨てますか？")
                if tile := choose_tile(question, (move.tile for move in redraws)):
                    return pb.Redraw(tile=tile)
                continue
            question = Text("Give which tile?", "どのタイルを渡しますか？")
            if give := choose_tile(question, (move.give for move in exchanges)):
                question = Text("Take which tile?", "どのタイルをもらいますか？")
                if take := choose_tile(question, (move.take for move in exchanges)):
                    return pb.Exchange(give=give, take=take)


def _sentence(event: Message, scene: BossaScene) -> Text:
    language, names = scene.language, scene.names
    who = names[getattr(event, "seat", 0)]
    match event:
        case pb.DiceRolled(white=white, black=black) if white == black:
            return Text(
                f"Both dice show {white}, so they are rolled again.",
                f"サイコロは両方とも{white}。振り直します。",
            )
        case pb.DiceRolled(white=white, black=black):
            who = names[0 if white > black else 1]
            return Text(
                f"The white die shows {white} and the black {black}, so {who} starts.",
                f"白のサイコロは{white}、黒は{black}。{who}が先手です。",
            )
        case pb.HandDealt():
            tiles = _tiles(event.tiles, language)
            return Text(f"{who} is dealt {tiles}.", f"{who}に{tiles}が配られました。")
        case pb.TileDrawn():
            tiles = _tiles([event.tile], language)
            return Text(f"{who} draws {tiles}.", f"{who}は{tiles}を引きました。")
        case pb.GroupPlaced():
            tiles, spot = _tiles(event.tiles, language), _spot(event, language)
            return Text(f"{who} places {tiles} on {spot}.", f"{who}は{spot}に{tiles}を置きました。")
        case pb.GroupStacked():
            tiles, spot = _tiles(event.tiles, language), _spot(event, language)
            return Text(f"{who} stacks {tiles} on {spot}.", f"{who}は{spot}に{tiles}を重ねました。")
        case pb.TileDiscarded():
            tiles = _tiles([event.tile], language)
            return Text(
                f"{who} discards {tiles} to redraw.", f"{who}は{tiles}を捨てて引き直します。"
            )
        case pb.TilesExchanged():
            given, taken = _tiles([event.given], language), _tiles([event.taken], language)
            other = names[1 - event.seat]
            return Text(
                f"{who} gives {given} to {other} and takes {taken}.",
                f"{who}は{other}に{given}を渡し、{taken}をもらいました。",
            )
        case pb.HandEmptied():
            return Text(
                f"{who} has no tiles left, and wins.", f"{who}は手札を出し切り、勝ちました。"
            )
        case pb.PlayerStuck():
            return Text(f"{who} has no move, and loses.", f"{who}は打つ手がなく、負けました。")
        case pb.PileExhausted() if event.HasField("winner"):
            who, (few, many) = names[event.winner], sorted(event.hand_sizes)
            return Text(
                f"The pile is empty. {who} wins with the smaller hand, {few} to {many}.",
                f"山が尽きました。手札は{few}枚対{many}枚で、{who}の勝ちです。",
            )
        case pb.PileExhausted():
            return Text(
                "The pile is empty and the hands are equal, so it is a draw.",
                "山が尽きました。手札が同数なので引き分けです。",
            )
    return Text("")


def _label(move: Message, language: str) -> Text:
    match move:
        case pb.Place():
            tiles, spot = _tiles(move.tiles, language), _spot(move, language)
            return Text(f"Place {tiles} on {spot}", f"{spot}に{tiles}を置く")
        case pb.Stack():
            tiles, spot = _tiles(move.tiles, language), _spot(move, language)
            return Text(f"Stack {tiles} on {spot}", f"{spot}に{tiles}を重ねる")
        case pb.Redraw():
            tiles = _tiles([move.tile], language)
            return Text(f"Redraw {tiles}", f"{tiles}を引き直す")
        case pb.Exchange():
            give, take = _tiles([move.give], language), _tiles([move.take], language)
            return Text(f"Exchange {give} for {take}", f"{give}を{take}と交換する")
    return Text("")


def _tiles(tiles: Iterable[pb.Tile], language: str) -> str:
    """Tiles as `[w2 b3] [b1]`. In a browser, `web/history.js` finds these and draws them."""
    return " ".join("[{}]".format(" ".join(halves(tile, language).values())) for tile in tiles)


def _spot(at: pb.Place | pb.Stack | pb.GroupPlaced | pb.GroupStacked, language: str) -> str:
    colour = COLOURS.get(at.line, Text("?")).into(language)
    return Text(f"{colour} {at.number}", f"{colour}の{at.number}").into(language)
