"""What the lobby says about KAKOMIST, and why a move was refused or a game ended."""

from kifu.rules import Text

TITLE = Text("KAKOMIST", "カコミスト")

SUMMARY = Text(
    "Lay coloured bars to fence in seven patches of table. Two players, 15 to 30 minutes.",
    "色を合わせてタイルを並べ、すき間を7つ囲みましょう。2人用、15〜30分。",
)

HOW_TO_PLAY = Text(
    "On your turn you draw a tile and lay one. It must meet a tile on the table colour to colour"
    " along an edge, and white doesn't count. It may not lie exactly side by side with another"
    " tile.\n\n"
    "Close off a patch of empty table and it is yours, even if the fence meets only at a corner."
    " Cut an enclosure into parts and you own them all, except that your opponent keeps one part"
    " of theirs, which you choose. An enclosure that is filled up belongs to nobody.\n\n"
    "The first to hold seven enclosures wins. If the tiles run out first, the player with more"
    " wins, and with equal counts the owner of the largest.",
    "手番ではタイルを1枚引き、1枚置きます。場のタイルと、どこかで同じ色どうしが辺で接するように"
    "置きます。白は数えません。ほかのタイルと長い辺をぴったりそろえて置くことはできません。\n\n"
    "すき間を閉じると、その囲みは自分のものになります。角だけで接していてもかまいません。囲みを"
    "分割すると、すべて自分のものになります。ただし相手の囲みなら、1つを選んで相手に残します。"
    "埋まった囲みは誰のものでもなくなります。\n\n"
    "先に囲みを7つ持てば勝ちです。その前にタイルが尽きたら囲みの多いほうが勝ち、同数なら最も"
    "大きい囲みの持ち主が勝ちます。",
)

CREDIT = Text(
    "KAKOMIST (カコミスト) is by deratoriko, 2024. This is an unofficial version, with art of its"
    " own and a reconstructed tile set, with which an enclosure is seldom filled.",
    "『カコミスト』は deratoriko の作品（2024年）です。これは非公式な実装で、"
    "絵は独自のもの、タイル構成は推定によるものです。このタイルでは、囲みが埋まることはまれです。",
)

REASONS = {
    "tile_not_in_hand": Text("You don't hold that tile.", "そのタイルは手札にありません。"),
    "unknown_direction": Text(
        "A tile runs to the east or to the south.", "タイルの向きは東か南を指定してください。"
    ),
    "first_tile_off_origin": Text(
        "The first tile starts at (0, 0).", "最初のタイルは (0, 0) から置きます。"
    ),
    "overlap": Text("Tiles can't overlap.", "タイルを重ねることはできません。"),
    "flush": Text(
        "A long side can't lie exactly along another tile's long side.",
        "ほかのタイルと長い辺をぴったりそろえて置くことはできません。",
    ),
    "no_colour_match": Text(
        "The tile must meet another in the same colour along an edge. White doesn't count.",
        "白以外の同じ色どうしが、どこかで辺で接するように置いてください。",
    ),
    "leave_not_in_part": Text(
        "The square to leave must be in a part of the opponent's enclosure that this tile cuts.",
        "相手に残すマスは、このタイルで分割する相手の囲みの中から選んでください。",
    ),
    "seven_enclosures": Text("The winner reached seven enclosures.", "勝者が囲みを7つ集めました。"),
    "most_enclosures": Text(
        "The tiles ran out, and the winner held more enclosures.",
        "タイルが尽き、囲みの多いほうが勝ちました。",
    ),
    "largest_enclosure": Text(
        "The tiles ran out with equal counts, and the winner held the largest enclosure.",
        "タイルが尽きて囲みは同数となり、最も大きい囲みの持ち主が勝ちました。",
    ),
    "draw": Text(
        "The tiles ran out with equal counts, and equal largest enclosures.",
        "タイルが尽き、囲みの数も最大の囲みの大きさも同じでした。",
    ),
}
