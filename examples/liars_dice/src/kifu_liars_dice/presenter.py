"""The game in words, in English and Japanese."""

from collections.abc import Iterable

from google.protobuf.message import Message
from kifu.rules import Presenter, Scene, Text

from .v1 import game_pb2 as pb

_Scene = Scene[pb.Options, pb.View]


class Words(Presenter[pb.Options, pb.View]):
    def sentence(self, event: Message, scene: _Scene) -> str:
        return _sentence(event, scene).into(scene.language)

    def label(self, move: Message, scene: _Scene) -> str:
        if isinstance(move, pb.SealBid | pb.RaiseBid):
            return _bid(move.bid, scene)
        return Text("Challenge", "ダウト").into(scene.language)

    def board(self, scene: _Scene) -> str:
        view = scene.view
        lines = [
            f"{name}: {_dice(view.my_dice) if seat == scene.seat and count else '? ' * count}"
            for seat, (name, count) in enumerate(zip(scene.names, view.dice_counts, strict=True))
        ]
        if view.HasField("bidder"):
            lines.append(self.sentence(pb.BidMade(seat=view.bidder, bid=view.standing_bid), scene))
        return "\n".join(lines)


def _sentence(event: Message, scene: _Scene) -> Text:
    name = scene.names[getattr(event, "seat", 0)]
    match event:
        case pb.RoundBegan(round=number):
            return Text(f"Round {number} begins.", f"第{number}ラウンド開始。")
        case pb.DiceRolled(faces=faces):
            return Text(f"{name} rolls {_dice(faces)}.", f"{name}の出目は {_dice(faces)}。")
        case pb.OpeningSealed():
            return Text(f"{name} seals a bid.", f"{name}が最初の宣言を伏せた。")
        case pb.OpeningRevealed(bid=bid):
            said = _bid(bid, scene)
            return Text(f"{name} had sealed {said}.", f"{name}が伏せていた宣言は「{said}」。")
        case pb.BidMade(bid=bid):
            said = _bid(bid, scene)
            return Text(f"{name} bids {said}.", f"{name}が「{said}」と宣言。")
        case pb.BidChallenged(found=found):
            return Text(
                f"{name} challenges, and finds {found}.", f"{name}がダウト。実際は{found}個。"
            )
        case pb.DiceShown(faces=faces):
            return Text(f"{name} shows {_dice(faces)}.", f"{name}が {_dice(faces)} を公開。")
        case pb.DieLost():
            return Text(f"{name} loses a die.", f"{name}はダイスを1個失った。")
        case pb.PlayerLeft():
            return Text(f"{name} leaves the game.", f"{name}がゲームを抜けた。")
    return Text("")


def _bid(bid: pb.Bid, scene: _Scene) -> str:
    return Text(f"{bid.count} × {bid.face}", f"{bid.face}が{bid.count}個").into(scene.language)


def _dice(faces: Iterable[int]) -> str:
    return " ".join(map(str, faces))
