import pytest

from kifu_bossa import GAME
from kifu_bossa.v1 import bossa_pb2 as pb
from tests.kifu_bossa.positions import (
    BLACK,
    WHITE,
    draws,
    exchange,
    place,
    position,
    redraw,
    stack,
    tile,
    tiles,
)
from tests.support.offline_play import Typist, drawn, scene_at

SENTENCES = [
    (
        pb.DiceRolled(white=3, black=3),
        "Both dice show 3, so they are rolled again.",
        "サイコロは両方とも3。振り直します。",
    ),
    (
        pb.DiceRolled(white=2, black=5),
        "The white die shows 2 and the black 5, so Ben starts.",
        "白のサイコロは2、黒は5。Benが先手です。",
    ),
    (
        pb.HandDealt(seat=1, tiles=tiles("w1b2 b3")),
        "Ben is dealt [w1 b2] [b3].",
        "Benに[白1 黒2] [黒3]が配られました。",
    ),
    (pb.TurnBegan(seat=1), "", ""),
    (pb.TileDrawn(seat=0, tile=tile("w6")), "Aki draws [w6].", "Akiは[白6]を引きました。"),
    (
        pb.GroupPlaced(seat=1, line=WHITE, number=4, tiles=tiles("w1 w3")),
        "Ben places [w1] [w3] on white 4.",
        "Benは白の4に[白1] [白3]を置きました。",
    ),
    (
        pb.GroupStacked(seat=0, line=BLACK, number=2, tiles=tiles("b2")),
        "Aki stacks [b2] on black 2.",
        "Akiは黒の2に[黒2]を重ねました。",
    ),
    (
        pb.TileDiscarded(seat=1, tile=tile("b2")),
        "Ben discards [b2] to redraw.",
        "Benは[黒2]を捨てて引き直します。",
    ),
    (
        pb.TilesExchanged(seat=1, given=tile("w1"), taken=tile("b2")),
        "Ben gives [w1] to Aki and takes [b2].",
        "BenはAkiに[白1]を渡し、[黒2]をもらいました。",
    ),
    (
        pb.HandEmptied(seat=1),
        "Ben has no tiles left, and wins.",
        "Benは手札を出し切り、勝ちました。",
    ),
    (pb.PlayerStuck(seat=0), "Aki has no move, and loses.", "Akiは打つ手がなく、負けました。"),
    (
        pb.PileExhausted(hand_sizes=[2, 3], winner=0),
        "The pile is empty. Aki wins with the smaller hand, 2 to 3.",
        "山が尽きました。手札は2枚対3枚で、Akiの勝ちです。",
    ),
    (
        pb.PileExhausted(hand_sizes=[2, 2]),
        "The pile is empty and the hands are equal, so it is a draw.",
        "山が尽きました。手札が同数なので引き分けです。",
    ),
]


@pytest.mark.parametrize(("event", "english", "japanese"), SENTENCES)
def test_an_event_is_told_in_both_languages(event, english, japanese):
    told = [GAME.presenter.sentence(event, scene_at(position("w1"), way)) for way in ("en", "ja")]
    assert told == [english, japanese]


def test_no_event_or_text_is_left_untold():
    kinds = {field.message_type for field in pb.Event.DESCRIPTOR.fields}
    assert {event.DESCRIPTOR for event, _, _ in SENTENCES} == kinds
    texts = [GAME.title, GAME.summary, GAME.how_to_play, GAME.credit, *GAME.reasons.values()]
    assert all(text.en and not text.ja.isascii() for text in texts)


def test_the_board_shows_the_lines_their_open_spots_and_the_hands():
    spots = [(WHITE, 4, "w1 w3"), (BLACK, 6, "b6")]
    table = position("w2b1 w2b2 w4b2", spots=spots, unseen="w9 b9 w8 w7 w6")
    table.when(0, stack(WHITE, 4, "w2b1 w2b2"), draws("w9"))
    table.when(1, redraw("b1"), draws("b9 w8"))
    assert drawn(GAME, scene_at(table)) == [
        " Spot   White line               Black line",
        "─" * 52,
        "    2   open: 1 or 2 tiles",
        "    3   (die)",
        "    4   [w2 b1] [w2 b2] 2 high   open: 1 or 2 tiles",
        "    5   open: 2 or 3 tiles       (die)",
        "    6                            [b6]",
        "    7                            open: 1 or 2 tiles",
        "",
        "> Aki  Redraw, Exchange",
        "    [w4 b2] [w8]",
        "  Ben  Exchange, Stack",
        "    [b2] [w9] [b9]",
        "Pile: 1   Discards: [b1]",
    ]
    assert drawn(GAME, scene_at(table, "ja"))[-3:] == [
        "  Ben  交換・重ね置き",
        "    [黒2] [白9] [黒9]",
        "山: 1枚   捨て札: [黒1]",
    ]


def test_a_name_on_the_board_stays_text():
    lines = drawn(GAME, scene_at(position("w1"), names=("[red]A\x1b[2J\nB", "Ben")))
    assert "> [red]A [2J B  Redraw, Exchange, Stack" in lines


@pytest.mark.parametrize(
    ("language", "answers", "move"),
    [
        ("en", ["Place [w1] [w3] on white 4"], place(WHITE, 4, "w1 w3")),
        ("en", ["Stack [b6] on black 6"], stack(BLACK, 6, "b6")),
        ("en", ["Redraw", "[w3]"], redraw("w3")),
        ("en", ["Exchange", "[w3]", "Back", "Exchange", "[b6]", "[b2]"], exchange("b6", "b2")),
        ("ja", ["引き直し", "戻る", "白の4に[白1] [白3]を置く"], place(WHITE, 4, "w1 w3")),
    ],
)
def test_questions_lead_to_each_kind_of_move(language, answers, move):
    table = position("w1 w3 b6", spots=[(BLACK, 6, "w1b6")])
    scene = scene_at(table, language)
    assert GAME.presenter.ask(scene, table.legal_moves(0), Typist(*answers)) == move
