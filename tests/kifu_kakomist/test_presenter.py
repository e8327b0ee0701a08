import pytest

from kifu_kakomist import GAME
from kifu_kakomist.v1 import kakomist_pb2 as pb
from tests.kifu_kakomist.positions import SLOT, fields, place, placement, position, room, rooms
from tests.kifu_kakomist.reference import squares
from tests.support.offline_play import Typist, drawn, scene_at

SENTENCES = [
    (
        pb.HandDealt(seat=1, tiles=["RBYW", "GBYW"]),
        "Ben is dealt RBYW, GBYW.",
        "BenにRBYW、GBYWが配られました。",
    ),
    (pb.TurnBegan(seat=1), "", ""),
    (pb.TileDrawn(seat=0, tile="RBYW"), "Aki draws RBYW.", "AkiはRBYWを引きました。"),
    (
        pb.TileDiscarded(seat=1, tile="RBYW"),
        "Ben has no placement, so RBYW is out of the game.",
        "Benはどのタイルも置けないので、RBYWをゲームから除きます。",
    ),
    (
        pb.TilePlaced(seat=1, **fields("RBYW -1 2 S")),
        "Ben lays RBYW south from (-1, 2).",
        "BenはRBYWを(-1, 2)から南向きに置きました。",
    ),
    (
        pb.EnclosureMade(enclosure=pb.Patch(owner=1, size=1, rows=[pb.Row(x=3, y=1, length=1)])),
        "Ben encloses 1 square at (3, 1).",
        "Benは(3, 1)の1マスを囲みました。",
    ),
    (
        pb.EnclosureSplit(owner=1, parts=[room(0, 0, 4), room(1, 4, 7)]),
        "Ben's enclosure is cut apart: Aki has 12 squares at (1, 1); Ben has 8 squares at (5, 1).",
        "Benの囲みが分割され、(1, 1)の12マスはAki、(5, 1)の8マスはBenのものになりました。",
    ),
    (
        pb.EnclosureShrunk(rest=room(1, 0, 2)),
        "Ben's enclosure shrinks to 4 squares at (1, 1).",
        "Benの囲みが(1, 1)の4マスに縮みました。",
    ),
    (
        pb.EnclosureFilled(owner=1),
        "Ben's enclosure is filled, and the cube goes home.",
        "Benの囲みが埋まり、キューブが手元に戻りました。",
    ),
    (
        pb.PlayerPassedOver(seat=1),
        "Ben has no placement, and is passed over.",
        "Benはどのタイルも置けないので、手番を飛ばします。",
    ),
    (
        pb.SevenEnclosed(seat=1),
        "Ben reaches seven enclosures, and wins.",
        "Benは囲みを7つ集め、勝ちました。",
    ),
    (
        pb.TilesRanOut(enclosures=[3, 2], largest=[1, 9], winner=0),
        "The tiles have run out. Aki wins with more enclosures, 3 to 2.",
        "タイルが尽きました。囲みは3対2で、Akiの勝ちです。",
    ),
    (
        pb.TilesRanOut(enclosures=[2, 2], largest=[1, 9], winner=1),
        "The tiles have run out. The counts are equal, and Ben wins with the largest enclosure,"
        " 9 to 1.",
        "タイルが尽きました。囲みは同数ですが、最大の囲みが9マス対1マスで、Benの勝ちです。",
    ),
    (
        pb.TilesRanOut(enclosures=[2, 2], largest=[9, 9]),
        "The tiles have run out. It is a draw.",
        "タイルが尽きました。引き分けです。",
    ),
]


def ask(table, typist, language="en"):
    return GAME.presenter.ask(scene_at(table, language), table.legal_moves(0), typist)


@pytest.mark.parametrize(("event", "english", "japanese"), SENTENCES)
def test_an_event_is_told_in_both_languages(event, english, japanese):
    told = [GAME.presenter.sentence(event, scene_at(position([]), way)) for way in ("en", "ja")]
    assert told == [english, japanese]


def test_no_event_or_text_is_left_untold():
    kinds = {field.message_type for field in pb.Event.DESCRIPTOR.fields}
    assert {event.DESCRIPTOR for event, _, _ in SENTENCES} == kinds
    texts = [GAME.title, GAME.summary, GAME.how_to_play, GAME.credit, *GAME.reasons.values()]
    assert all(text.en and not text.ja.isascii() for text in texts)


def test_a_label_tells_which_part_is_left():
    label = GAME.presenter.label(place("RRRR 4 1 S", (0, 0)), scene_at(position([])))
    assert label == "RRRR south from (4, 1), leaving the part at (0, 0)"


def test_the_board_reads_without_colour():
    laid = ["BWYG 0 0 E", "WBGY -1 1 E", "YGWR 4 -1 S", "YGRB 0 2 E"]
    table = position(laid, "RBYW GBYW", "RGWY", owners=[1], pile="RRRR")
    assert drawn(GAME, scene_at(table)) == [
        "      - -",
        "      2 1 0 1 2 3 4 5",
        "   -2 . . . . . . . .",
        "   -1 . . . . . . Y|.",
        "    0 . . B-W-Y-G G|.",
        "    1 . W-B-G-Y * W|.",
        "    2 . . Y-G-R-B R .",
        "    3 . . . . . . . .",
        "",
        "x runs across and y down. A tile goes on east after - and south after |.",
        "",
        "> Aki  #  0 of 7 enclosures",
        "    RBYW  GBYW",
        "  Ben  *  1 of 7 enclosures",
        "    RGWY",
        "Pile: 1   Out of the game: 8",
    ]
    assert "  Ben  *  囲み 1/7" in drawn(GAME, scene_at(table, "ja"))


@pytest.mark.parametrize("width", [24, 48])
def test_a_board_wider_than_the_terminal_comes_in_bands_with_every_square(width):
    table = position(rooms(0, 7), "BBBB", "BBBB", owners=[1])
    lines = drawn(GAME, scene_at(table), width)
    rows = [line for line in lines if line.startswith("    5 ")]
    assert len(rows) == {24: 3, 48: 1}[width]
    assert "".join(rows).count("R") == 20


def test_a_name_on_the_board_stays_text():
    lines = drawn(GAME, scene_at(position([]), names=("[red]A\x1b[2J\nB", "Ben")))
    assert "> [red]A [2J B  #  0 of 7 enclosures" in lines


def test_a_few_placements_are_offered_at_once_and_a_tile_can_be_put_back():
    typist = Typist("RBYW", "Back", "GBYW", "WYBG south")
    assert ask(position([], "RBYW GBYW"), typist) == place("WYBG 0 0 S")


@pytest.mark.parametrize("square", ["-1 1", "(-1, 1)", "ー１、１", " −1　1 "])
def test_a_square_is_read_as_people_type_it(square):
    typist = Typist("RRRR", "left", square, "RRRR east from (-4, 1)")
    assert ask(position(rooms(0)), typist) == place("RRRR -4 1 E")
    assert typist.told == ["Type the column and then the row, such as: 3 -2"]


def test_every_placement_on_the_square_named_is_offered():
    north_west = ["RRRR -4 -1 E", "RRRR -4 -5 S", "RRRR -3 -5 E", "RRRR 1 -5 S"]
    table = position([*north_west, "RRRR 1 -1 E"], "RRRB")
    covering = [m for m in table.legal_moves(0) if (0, 0) in squares(*placement(m))]
    typist = Typist("RRRB", "0 0", "RRRB east from (0, 0)")
    ask(table, typist)
    assert len(typist.menus[-1]) - 1 == len(covering) > 10


def test_a_split_asks_which_part_the_opponent_keeps():
    table = position(rooms(0, 7), owners=[1])
    typist = Typist("RRRR", "4 2", "RRRR south from (4, 1) - cuts an enclosure into 2", "12")
    assert ask(table, typist) == place("RRRR 4 1 S", (1, 1))
    assert typist.menus[-1] == ["8 squares at (5, 1)", "12 squares at (1, 1)"]


def test_a_menu_tells_what_a_placement_would_do():
    typist = Typist("RRRR", "1 1", "RRRRを(0, 1)から東向き - 囲みを埋める")
    assert ask(position(SLOT, owners=[1]), typist, "ja") == place("RRRR 0 1 E")
