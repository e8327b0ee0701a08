"""What a seat is told must not depend on what its view hides: `check`, on a card game."""

from dataclasses import replace

import pytest

from kifu.testing import CheckFailed, check
from tests.support.hearts import GAME, Hearts, pb
from tests.support.hearts import variants as v
from tests.support.hearts.variants import variant

SMALL = pb.Options(ranks=5)


def failure(game, games=3, **settings):
    with pytest.raises(CheckFailed) as caught:
        check(game, games, **{"options": SMALL} | settings)
    return caught.value


LEAKS = [
    (v.ReceivesInPublic, "open_secret", "Received leaks a secret"),
    (v.ReceivesInTheNextSeatsSight, "open_secret", "Received leaks a secret"),
    (v.AnnouncesWhatWasReceived, "open_secret", "HandSeen leaks a secret"),
    (v.PassesInPublic, "open_secret", "depends on it: CardsPassed"),
    (v.PassesInTurnInPublic, "open_secret", "CardsPassed leaks a secret"),
    (v.DealsInPublic, "open_secret", "Dealt leaks a secret. `view` hides from a spectator"),
    (v.DealsInTheNextSeatsSight, "open_secret", "Dealt leaks a secret. `view` hides from seat"),
    (v.DealsInTheDealersSight, "open_secret", "Dealt leaks a secret. `view` hides from seat 0"),
    (v.DealsToTheWrongSeatsEyes, "leak", "is shown only to seats"),
    (v.ShufflesInPublic, "open_secret", "Shuffled leaks a secret"),
    (v.DrawsInPublic, "open_secret", "Received leaks a secret"),
    (v.PeeksInPublic, "open_secret", "HandSeen leaks a secret"),
    (v.CountsHeartsAloud, "open_secret", "CardPlayed leaks a secret"),
    (v.LeavesThePassMovePublic, "open_secret", "in a Pass, but `move_audience` shows"),
    (v.ShowsThePassMoveToTheWrongSeat, "open_secret", "in a Pass, but `move_audience` shows"),
    (v.RefusesByNamingTheHolder, "leak", "holds that card"),
    (v.ListsOnlySuitsThatTheNextSeatHolds, "leak", "legal moves differ in Play"),
]
SOUND = [
    Hearts,
    v.ShufflesOnce,
    v.PassesInTurn,
    v.HidesEveryMove,
    v.KeepsScoresPrivate,
    v.FlashesTheBottomCard,
    v.TellsTheGiverToo,
    v.LetsYouPeek,
    v.LetsYouShowYourHand,
    v.PlaysTheLastTrickByItself,
]


@pytest.mark.parametrize(("rules", "name", "words"), LEAKS)
def test_a_leak_is_named(rules, name, words):
    failed = failure(variant(rules))
    assert failed.check == name, failed
    assert words in failed.problem


def test_a_presenter_that_remembers_a_secret_is_named():
    failed = failure(variant(presenter=v.RemembersHandsInSentences()))
    assert failed.check == "leak"
    assert "the sentence of a CardPlayed" in failed.problem


@pytest.mark.parametrize("rules", SOUND)
def test_sound_rules_pass(rules):
    assert check(variant(rules), 6, options=pb.Options(ranks=6, deals=2)).games == 6


def test_what_is_taken_to_be_revealed_on_purpose_is_reported():
    assert "HandSeen" in check(variant(v.LetsYouPeek), 6, options=SMALL).revealed


def test_a_game_can_say_that_it_reveals_a_secret_on_purpose():
    game = variant(v.WinnerShowsTheirHand)
    assert "name HandSeen in `Game.open_secrets`" in failure(game).problem
    assert check(replace(game, open_secrets=["HandSeen"]), 3, options=SMALL).games == 3


def test_an_open_secret_excuses_no_other_event():
    failed = failure(variant(v.ReceivesInPublic, open_secrets=["HandSeen"]))
    assert "Received leaks" in failed.problem


def test_partners_with_a_whole_deck_pass():
    assert check(GAME, 1, options=pb.Options(partners=True)).seats == (4,)
