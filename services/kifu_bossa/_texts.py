"""Bossa's words: for the lobby, for its pieces, and for why a move fails or a game ends."""

from kifu.rules import Text
from kifu_bossa.rules.tiles import Line
from kifu_bossa.v1 import bossa_pb2 as pb

TITLE = Text("Bossa", "坊茶")

SUMMARY = Text(
    "Add up dots to extend two lines, and be the first with no tiles. Two players, 5 to 10"
    " minutes.",
    "点の数を合わせて2本の列を伸ばし、先に手札をなくしましょう。2人用、5〜10分。",
)

HOW_TO_PLAY = Text(
    "A white line and a black line each grow from a die, counting up on one side and down on the"
    " other. On your turn you draw a tile and make one move.\n\n"
    "Place tiles on the next spot at an end of a line. Each must show the line's colour, and those"
    " dots must add up to the spot's number. Lay as many tiles as lie on the spot before it, or"
    " one more. A die counts as one tile.\n\n"
    "Or use an action, each once a game. Stack covers a filled spot with as many tiles of the same"
    " value. Redraw trades a tile for one from the pile. Exchange swaps a tile with your"
    " opponent.\n\n"
    "Empty your hand to win. If you have no move, you lose. When the pile runs out, the smaller"
    " hand wins.",
    "白と黒の列がそれぞれのサイコロから伸びます。マスの数字は片側で増え、反対側で減ります。"
    "手番ではタイルを1枚引き、1回行動します。\n\n"
    "列の端の次のマスにタイルを置きます。どのタイルにも列の色の点が必要で、その合計をマスの数字に"
    "合わせます。枚数は内側の隣と同じか、1枚多くします。サイコロは1枚と数えます。\n\n"
    "代わりに、各1回だけのアクションも使えます。「重ね置き」は埋まったマスに同じ枚数・同じ合計で"
    "重ねます。「引き直し」は1枚捨てて山から引きます。「交換」は相手と1枚ずつ取り替えます。\n\n"
    "手札をなくせば勝ち、何もできなければ負けです。山が尽きたら、手札の少ないほうが勝ちます。",
)

CREDIT = Text(
    "Bossa (坊茶) is by Banana Moon Studio. This is an unofficial version of its novice rules, with"
    " art of its own and a reconstructed tile set.",
    "『坊茶』は Banana Moon Studio の作品です。これは初級ルールの非公式な実装で、"
    "絵は独自のもの、タイル構成は推定によるものです。",
)

COLOURS = {pb.LINE_WHITE: Text("white", "白"), pb.LINE_BLACK: Text("black", "黒")}

ACTIONS = {
    pb.ACTION_REDRAW: Text("Redraw", "引き直し"),
    pb.ACTION_EXCHANGE: Text("Exchange", "交換"),
    pb.ACTION_STACK: Text("Stack", "重ね置き"),
}

REASONS = {
    "unknown_line": Text("Choose the white line or the black.", "白か黒の列を選んでください。"),
    "spot_not_open": Text(
        "Tiles go on the next empty spot at an end of a line.",
        "タイルを置けるのは、列の端にある次の空きマスだけです。",
    ),
    "spot_not_filled": Text(
        "You can stack only on tiles, not on a die or an empty spot.",
        "重ねられるのはタイルの上だけです。サイコロや空きマスには重ねられません。",
    ),
    "empty_group": Text("Lay at least one tile.", "タイルを1枚以上選んでください。"),
    "tile_not_in_hand": Text("You don't hold that tile.", "そのタイルは手札にありません。"),
    "tile_not_in_other_hand": Text(
        "Your opponent doesn't hold that tile.", "そのタイルは相手の手札にありません。"
    ),
    "colour_missing": Text(
        "Every tile must show dots of the line's colour.",
        "どのタイルにも、列と同じ色の点が必要です。",
    ),
    "wrong_value": Text(
        "The dots of the line's colour must add up to the spot's number.",
        "列の色の点の合計を、マスの数字に合わせてください。",
    ),
    "wrong_size": Text(
        "Place as many tiles as the inner neighbour has, or one more. Stack as many as you cover.",
        "置く枚数は内側の隣と同じか1枚多く、重ねる枚数は下と同じにしてください。",
    ),
    "action_used": Text(
        "Each action can be used only once a game.", "各アクションは1ゲームに1回しか使えません。"
    ),
    "pile_empty": Text("A Redraw needs a tile in the pile.", "山が空なので引き直しはできません。"),
    "hand_emptied": Text("The winner laid their last tile.", "勝者が手札をすべて出しました。"),
    "stuck": Text(
        "A player had no move after drawing, and lost.",
        "タイルを引いても打つ手がなかったプレイヤーの負けです。",
    ),
    "pile_exhausted": Text(
        "The pile ran out. The smaller hand wins, and equal hands draw.",
        "山が尽きました。手札の少ないほうが勝ち、同数なら引き分けです。",
    ),
}


def halves(tile: pb.Tile, language: str) -> dict[Line, str]:
    """Each colour that a tile shows, as `w2` or `b3`. Dot symbols would swap on a dark screen."""
    counts = {pb.LINE_WHITE: tile.white, pb.LINE_BLACK: tile.black}
    return {line: f"{COLOURS[line].into(language)[0]}{n}" for line, n in counts.items() if n}
