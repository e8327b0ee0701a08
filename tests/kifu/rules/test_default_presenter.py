"""A game with no presenter of its own still has words, and a way to pick a move."""

import re
from itertools import combinations, permutations

import pytest

from kifu.rules import Presenter, Scene, _plain
from tests.support.broken_games import pb as dice
from tests.support.hearts import CARDS, pb
from tests.support.plugins import ROOT

NAMES = ["North", "South"]


def scene(view=None):
    return Scene(pb.Options(), view or pb.View(), 0, "en", NAMES)


class Answers:
    """Gives the labels that it was told to, and keeps each question with its menu."""

    def __init__(self, *labels):
        self.left, self.asked = list(labels), []

    def choose(self, question, labels):
        self.asked.append((question, list(labels)))
        return labels.index(self.left.pop(0))


def ask(moves, *labels):
    dialog = Answers(*labels)
    move = Presenter().ask(scene(), moves, dialog)
    assert dialog.left == []
    return move, dialog.asked


@pytest.mark.parametrize(
    ("event", "words"),
    [
        (pb.CardPlayed(seat=0, card="Q♠"), "North played a card: Q♠."),
        (pb.Dealt(seat=1, cards=["2♣", "3♣"]), "South was dealt cards 2♣, 3♣."),
        (pb.Received(seat=1, cards=["2♣"]), "South received cards 2♣; from North."),
        (pb.TrickWon(seat=1), "South won a trick: points 0."),
        (pb.HandSeen(seat=1, cards=["2♣"]), "Hand seen (South): cards 2♣."),
        (pb.CardPlayed(seat=7, card="a\nb"), "Card played: 7; a b."),
        (dice.RoundBegan(round=2), "Round began: 2."),
        (dice.PlayerLeft(seat=1), "Player left (South)."),
        (dice.BidMade(bid=dice.Bid(count=2, face=6)), "North made a bid: (count 2, face 6)."),
    ],
)
def test_an_event_is_a_sentence(event, words):
    assert Presenter().sentence(event, scene()) == words


def test_scores_have_names_and_a_hand_of_the_same_length_has_none():
    view = pb.View(hand=["2♣", "3♣"], scores=[0, 13], leader=0, trick=[pb.CardPlayed(card="4♣")])
    assert Presenter().board(scene(view)).splitlines() == [
        "Trick: (North, card 4♣)",
        "Hand: 2♣, 3♣",
        "Scores: North 0, South 13",
        "Leader: North",
    ]


def test_a_few_moves_are_a_menu_of_kinds_and_then_of_moves():
    moves = [pb.Peek(), pb.Play(card="2♣"), pb.Play(card="3♣")]
    move, asked = ask(moves, "Play", "Play: card 3♣")
    assert move == moves[-1]
    assert asked[0][1] == ["Peek", "Play"]


def test_three_cards_of_thirteen_are_picked_one_by_one_in_any_order():
    moves = [pb.Pass(cards=cards) for cards in combinations(CARDS[:13], 3)]
    move, asked = ask(moves, "A♣", "2♣", "Pass: cards 2♣, 7♣, A♣")
    assert move == pb.Pass(cards=["2♣", "7♣", "A♣"])
    assert [(question, len(menu)) for question, menu in asked] == [
        ("Cards?", 13),
        ("Cards: A♣ and?", 12),
        ("Cards: A♣, 2♣ and?", 11),
    ]


def test_a_list_may_end_early_and_its_order_may_matter():
    some = [pb.Pass(cards=cards) for n in range(4) for cards in combinations("abcd", n)]
    assert ask(some, "c", "No more")[0] == pb.Pass(cards=["c"])
    ordered = [pb.Pass(cards=cards) for cards in permutations("abcd", 3)]
    assert ask(ordered, "d", "a", "Pass: cards d, a, c")[0] == pb.Pass(cards="dac")


def test_a_field_offers_only_what_goes_with_the_picks_before_it():
    bids = [dice.Bid(count=count, face=face) for count in range(1, 7) for face in range(count)]
    move, asked = ask([dice.RaiseBid(bid=bid) for bid in bids], "2", "Raise bid: (count 2, face 1)")
    assert move.bid == dice.Bid(count=2, face=1)
    assert [(question, len(menu)) for question, menu in asked] == [
        ("Bid count?", 6),
        ("Bid face?", 2),
    ]


def test_the_browser_reads_names_by_the_same_conventions():
    script = (ROOT / "services/kifu_gateway/web/table/plain-words.js").read_text("utf-8")
    patterns = re.findall(r"^const (?:SEAT|FOR_EACH_SEAT) =\s+/(.*)/;", script, re.MULTILINE)
    assert patterns == [_plain._SEAT.pattern, _plain._FOR_EACH_SEAT.pattern]
