from dataclasses import dataclass, field, replace
from functools import cached_property

import pytest

from kifu.rules import BadOptions, Level
from kifu.testing import CheckFailed, check
from tests.support import broken_games as games
from tests.support.broken_games import SOUND, LiarsDice, broken, pb

TWO_DICE = pb.Options(dice=2)


def failure(game, **settings):
    with pytest.raises(CheckFailed) as caught:
        check(game, **{"options": TWO_DICE, "most_moves": 300} | settings)
    return caught.value


def test_a_sound_game_passes_at_every_size_of_table():
    report = check(SOUND, games=1, options=TWO_DICE)
    assert (report.games, report.seats, report.versions) == (5, (2, 3, 4, 5, 6), (1,))


# The last column is how many moves the game that shows the fault has.
@pytest.mark.parametrize(
    ("rules", "name", "words", "moves"),
    [
        (games.RaisesOnAChallenge, "raises", "ZeroDivisionError", 3),
        (games.ReturnsAList, "raises", "`start` must yield", 0),
        (games.YieldsAStranger, "encoding", "Bid is not a member", 3),
        (games.RollsItsOwnDice, "determinism", "gave DiceShown", 0),
        (games.TellsEvolveOnTheSide, "replay", "another state", 0),
        (games.EvolvesInPlace, "input_changed", "`evolve` changed the state", 0),
        (games.DecidesInPlace, "input_changed", "changed the state in place", 0),
        (games.ViewsInPlace, "input_changed", "`view`", 0),
        (games.ChangesTheMove, "input_changed", "changed the move", 1),
        (games.ReusesAnEvent, "input_changed", "DiceRolled of move 0 was changed", 0),
        (games.ListsARefusedMove, "legal_moves", "bid_too_low", 2),
        (games.EncodesOtherMoves, "legal_moves", "`encoded_legal_moves` differs", 0),
        (games.ListsAMoveTwice, "legal_moves", "Challenge() listed twice", 2),
        (games.LeavesASeatStuck, "legal_moves", "no legal move", 3),
        (games.TrustsTheMove, "refusals", "ValueError", 1),
        (games.WaitsForNobody, "to_act", "no seat is to act", 1),
        (games.CrownsAStranger, "outcome", "winners who are seats", 1),
        (games.AddressesNoSeat, "audiences", "not 0", 0),
        (games.ClaimsOneView, "one_view_for_all", "a spectator differ", 0),
        (games.EncodesAnotherView, "views", "`encoded_view` differs", 0),
        (games.GivesAnotherView, "views", "not a View", 0),
        (games.ShowsTheNextHand, "leak", "view differs: my_dice", 0),
        (games.ShowsSpectatorsAHand, "leak", "a spectator is shown the same", 0),
        (games.ShowsASumLater, "leak", "view differs: round", 2),
        (games.ShowsASealedBid, "leak", "view differs: my_opening", 1),
        (games.ListsOnlyTrueRaises, "leak", "legal moves differ in RaiseBid", 2),
        (games.RefusesWithAHint, "leak", "is answered", 0),
        (games.WaitsForTheBestHand, "leak", "`to_act`, which is public", 0),
        (games.DealsFaceUp, "open_secret", "in a DiceRolled", 0),
        (games.SealsAloud, "open_secret", "`move_audience` shows", 1),
        (games.RepeatsTheSealedBid, "open_secret", "an event that repeats it", 1),
        (games.IgnoresAResignation, "resign", "has resigned, but is to act", 1),
        (games.IgnoresATimeOut, "time_out", "caused nothing", 1),
        (games.KeepsAddingDefaults, "options", "leave as they are", 0),
        (games.PrefersTooManySeats, "options", "`default_seats` is 7", 0),
    ],
)
def test_broken_rules_are_named_with_a_short_game(rules, name, words, moves):
    failed = failure(broken(rules), games=8)
    assert (failed.check, failed.moves) == (name, moves), failed
    assert words in failed.problem


@pytest.mark.parametrize(
    ("parts", "name", "words"),
    [
        ({"presenter": games.LacksJapanese()}, "presenter", "`sentence` of a DieLost, in ja"),
        ({"presenter": games.DrawsOnlyForPlayers()}, "presenter", "for a spectator"),
        ({"presenter": games.AsksForNothing()}, "presenter", "no possible answer"),
        ({"bots": games.BAD_BOT.bots}, "bots", "The strong bot gave Challenge()"),
        ({"bots": {Level.CASUAL: lambda turn: None}}, "bots", "NoneType is not a member"),
    ],
)
def test_broken_presenters_and_bots_are_named(parts, name, words):
    failed = failure(broken(**parts))
    assert failed.check == name
    assert words in failed.problem


def test_an_endless_game_is_shown_by_its_two_ends():
    failed = failure(broken(games.NeverEnds))
    assert (failed.check, failed.moves) == ("ends", 300)
    assert "... 251 more ..." in failed.transcript


def test_a_failure_tells_the_moves_the_chance_and_the_cause():
    failed = failure(games.RAISING)
    lines = failed.transcript.splitlines()
    assert lines[0].endswith("rules version 1, 2 seats and Options(dice: 2):")
    assert lines[1].startswith("   0  start, chance=[")
    assert lines[3].endswith("(seen by seats [0])")
    assert lines[-2].endswith("plays Challenge()")
    assert isinstance(failed.__cause__, ZeroDivisionError)


def test_a_leak_shows_both_games():
    transcript = failure(broken(games.ShowsTheNextHand)).transcript
    first, second = (line for line in transcript.splitlines() if "start, chance=" in line)
    assert first != second


def test_a_secret_that_is_meant_to_be_open_passes():
    report = check(broken(games.DealsFaceUp), 8, options=TWO_DICE, open_secrets=["DiceRolled"])
    assert report.games == 8


def test_an_old_version_of_the_rules_is_checked_too():
    class Second(LiarsDice):
        version = 2

    failed = failure(replace(SOUND, rules=[games.ListsAMoveTwice(), Second()]), games=1)
    assert "rules version 1," in failed.transcript


class OnlyEvenTables(LiarsDice):
    def complete_options(self, options, seats):
        if seats % 2:
            raise BadOptions("Play in pairs.")
        return options


def test_only_the_tables_that_the_options_allow_are_played():
    assert check(broken(OnlyEvenTables), 1, options=pb.Options(dice=1)).seats == (2, 4, 6)
    with pytest.raises(BadOptions, match="pairs"):
        check(broken(OnlyEvenTables), seats=3)


def test_a_fault_at_one_size_of_table_is_found():
    class BadAtSix(LiarsDice):
        def to_act(self, state):
            return [6] if len(state.dice_counts) == 6 else super().to_act(state)

    assert "6 seats" in failure(broken(BadAtSix), games=1).transcript


def test_caches_in_a_state_are_not_taken_for_changes():
    @dataclass(frozen=True)
    class Cached:
        memo: dict = field(default_factory=dict, compare=False)

        @cached_property
        def answer(self):
            return 42

    class Caching(LiarsDice):
        def initial(self, options, seats):
            return replace(super().initial(options, seats), wild_ones=Cached())

        def view(self, state, seat):
            state.wild_ones.memo[seat] = state.wild_ones.answer
            return super().view(state, seat)

    assert check(broken(Caching), 2, options=TWO_DICE, seats=2).games == 2


def test_what_went_unchecked_or_unexplained_is_noted():
    report = check(broken(reasons={}), 1, options=TWO_DICE, seats=2)
    assert "never came up, so were not checked: PlayerLeft." in report.notes[0]
    assert "last_with_dice" in report.notes[1]


def test_a_seed_repeats_its_games():
    first, again, other = (check(SOUND, 2, seats=2, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
