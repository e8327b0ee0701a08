"""Liar's dice, a game for Kifu."""

from kifu.rules import Game, Level, Text

from .bot import play_the_odds
from .presenter import Words
from .rules import LiarsDice
from .v1 import game_pb2 as pb

GAME = Game(
    id="liars_dice",
    title=Text("Liar's dice", "ライアーズ・ダイス"),
    summary=Text(
        "Bid on dice that you can't see, and call the others' bluffs.",
        "見えないダイスの目を宣言し、相手のはったりを見抜こう。",
    ),
    how_to_play=Text(
        "You see only your own dice. A bid of 3 × 4 claims that at least three of all the dice"
        " show 4. Everyone seals an opening bid, and the highest stands.\n\n"
        "In turn, raise the bid or challenge it. Whoever was wrong loses a die. The last player"
        " with dice wins.",
        "見えるのは自分のダイスだけです。「4が3個」は、全員のダイスに4が3個以上あるという宣言です。"
        "全員が最初の宣言を伏せて出し、最も高いものから始めます。\n\n"
        "手番では宣言をつり上げるか、ダウトします。間違えた側がダイスを1個失い、"
        "最後までダイスを残した人の勝ちです。",
    ),
    credit=Text("A traditional game.", "伝統ゲーム。"),
    min_seats=2,
    max_seats=6,
    options=pb.Options,
    move=pb.Move,
    event=pb.Event,
    view=pb.View,
    rules=[LiarsDice()],
    reasons={
        "seal_first": Text("A round opens with sealed bids.", "まず最初の宣言を伏せて出します。"),
        "opening_is_over": Text("The openings are already revealed.", "最初の宣言は公開済みです。"),
        "no_such_bid": Text(
            "A bid needs a face from 1 to 6, and no more dice than are on the table.",
            "宣言できるのは1から6の目で、場にあるダイスの数までです。",
        ),
        "bid_too_low": Text(
            "A raise has more dice, or as many of a higher face.",
            "個数を増やすか、同じ個数でより大きい目を宣言します。",
        ),
        "last_with_dice": Text(
            "Only the winner has dice left.", "ダイスが残ったのは勝者だけです。"
        ),
    },
    presenter=Words(),
    bots={Level.CASUAL: play_the_odds},
)
