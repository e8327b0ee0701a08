from dataclasses import replace

import pytest

from kifu.rules import Level, Outcome, OutcomeKind, Text, random_bot
from kifu.v1 import table_pb2
from tests.support.broken_games import SOUND, LiarsDice, pb


class Second(LiarsDice):
    version = 2


@pytest.mark.parametrize("name", ["", "Dice", "2up", "a-b", "a.b", "*", "dice\n", "é", "a" * 33])
def test_an_id_that_could_not_be_part_of_a_subject_is_refused(name):
    with pytest.raises(ValueError, match="is not a game id"):
        replace(SOUND, id=name)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"min_seats": 0}, "min_seats"),
        ({"min_seats": 7}, "min_seats"),
        ({"max_seats": 33}, "max_seats"),
        ({"rules": []}, "needs rules"),
        ({"rules": [LiarsDice(), LiarsDice()]}, "a version of its own"),
        ({"rules": [LiarsDice]}, "an instance of Rules"),
        ({"title": "Dice"}, "a Text of strings in place of 'Dice'"),
        ({"reasons": {"why": Text(("Because.",))}}, "a Text of strings"),
        ({"view": pb.View()}, "a message's class"),
        ({"bots": {"casual": random_bot}}, "a Level in place of 'casual'"),
        ({"move": pb.Bid}, "Bid must be a single oneof"),
        ({"event": pb.View}, "View must be a single oneof"),
    ],
)
def test_a_bad_declaration_is_refused_when_it_is_made(changes, words):
    with pytest.raises((ValueError, TypeError), match=words):
        replace(SOUND, **changes)


def test_new_matches_get_the_highest_version_and_old_ones_keep_theirs():
    new, old = Second(), LiarsDice()
    game = replace(SOUND, rules=[new, old])
    assert (game.latest_rules, game.rules_of(1), game.rules_of(3)) == (new, old, None)


def test_a_missing_bot_is_stood_in_for_by_a_weaker_one():
    casual = SOUND.bots[Level.CASUAL]
    assert [SOUND.bot(level) for level in Level] == [random_bot, casual, casual]
    assert replace(SOUND, bots={}).bot(Level.STRONG) is random_bot


def test_a_text_falls_back_to_english():
    assert [Text("Go", "碁").into(language) for language in ("ja", "en", "fr")] == [
        "碁",
        "Go",
        "Go",
    ]
    assert Text("Go").into("ja") == "Go"


def test_levels_and_outcomes_have_the_numbers_of_their_messages():
    assert all(table_pb2.Level.Name(level) == f"LEVEL_{level.name}" for level in Level)
    assert all(table_pb2.Outcome.Kind.Name(kind) == f"KIND_{kind.name}" for kind in OutcomeKind)


def test_the_order_of_winners_does_not_matter():
    assert Outcome.win("shared", 2, 0) == Outcome.win("shared", 0, 2)
