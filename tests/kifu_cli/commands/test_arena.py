import pytest

from kifu._games import installed_game_ids
from kifu.rules import Level, Outcome
from kifu_cli.arena.bouts import Bout, Contest, Thinking
from kifu_cli.arena.standings import rate, standings
from tests.support.plugins import broken_games_installed  # noqa: F401
from tests.support.terminal import kifu

pytestmark = pytest.mark.usefixtures("broken_games_installed")

RANDOM, CASUAL, STRONG = Level
DICE = ("talkative", "--options", '{"dice": 2}')


def bout(outcome, *seating):
    return Bout(seating, outcome, tuple(Thinking(2, 0.5, 0.375) for _ in seating))


def results(*arguments):
    report = kifu("arena", *DICE, "--games", 20, "--json", *arguments).json
    return [level["moves"] for level in report["levels"]], report["bySeat"]


@pytest.mark.parametrize("game", installed_game_ids())
def test_every_shipped_game_is_played_to_its_end(game):
    done = kifu("arena", game, "--levels", "casual,random", "--games", 2, "--json")
    assert (done.json["games"], done.json["noResult"]) == (2, 0)


def test_the_better_bot_wins_by_more_than_the_interval():
    report = kifu("arena", *DICE, "--games", 60, "--json").json
    casual, random = report["levels"]
    assert (casual["level"], random["level"]) == ("casual", "random")
    assert casual["won"] + random["won"] == report["decided"] == 60
    assert random["high"] < 0.5 < casual["low"] < casual["rate"] <= casual["high"]


def test_a_seed_plays_the_same_games_in_any_number_of_processes():
    assert results() == results("--jobs", 2) != results("--seed", 1)


def test_the_table_for_people_has_the_same_rates():
    row = kifu("arena", *DICE, "--games", 10, "--json").json["levels"][0]
    text = kifu("arena", *DICE, "--games", 10).out
    assert f"{row['rate']:.1%} ({row['low']:.1%} to {row['high']:.1%})" in text


def test_a_level_that_the_game_lacks_is_said_to_have_a_stand_in():
    done = kifu("arena", *DICE, "--games", 1, "--levels", "Strong, random")
    assert done.code == 0
    assert "has no strong bot: casual stands in" in done.err


def test_each_level_has_each_seat_equally_often():
    contest = Contest("any", b"", 3, (STRONG, CASUAL), 0)
    assert [contest.seating(number) for number in range(2)] == [
        (STRONG, CASUAL, STRONG),
        (CASUAL, STRONG, CASUAL),
    ]


@pytest.mark.parametrize(
    ("won", "games", "low", "high"),
    [(50, 100, 0.4038, 0.5962), (0, 10, 0, 0.2775), (10, 10, 0.7225, 1)],
)
def test_intervals_are_wilsons(won, games, low, high):
    found = rate(won, games)
    assert (found["low"], found["high"]) == pytest.approx((low, high), abs=1e-4)


def test_rates_are_of_decided_games():
    report = standings(
        [
            bout(Outcome.win("out", 0), STRONG, RANDOM),
            bout(Outcome.win("out", 1), RANDOM, STRONG),
            bout(Outcome.win("out", 1), STRONG, RANDOM),
            bout(Outcome.draw("stuck"), RANDOM, STRONG),
            bout(Outcome.no_result("too_long"), STRONG, RANDOM),
        ]
    )
    assert [report[key] for key in ("decided", "drawn", "noResult", "table")] == [3, 1, 1, None]
    assert [(row["won"], row["of"]) for row in report["levels"]] == [(2, 3), (1, 3)]
    assert [row["won"] for row in report["bySeat"]] == [1, 2]
    strong = report["levels"][0]
    assert (strong["meanCpuSeconds"], strong["worstCpuSeconds"]) == (0.25, 0.375)


def test_a_table_that_wins_or_loses_together_has_one_rate():
    outcomes = Outcome.win("done", 0, 1), Outcome.all_lose("late"), Outcome.all_lose("late")
    report = standings([bout(outcome, CASUAL, CASUAL) for outcome in outcomes])
    assert (report["table"]["won"], report["table"]["of"], report["decided"]) == (1, 3, 0)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["talkative", "--levels", "expert"], "takes random, casual or strong"),
        (["talkative", "--levels", "random,casual,casual", "--seats", 2], "names 3 bots"),
        (["talkative", "--seats", 1], "2 to 6 seats, not 1"),
        (["talkative", "--options", '{"dice": 9}'], "from 1 to 6 dice"),
        (["bad_bot"], "Game 1 of seed 0 broke off with IllegalMove('seal_first'"),
    ],
)
def test_bad_input_and_broken_games_get_one_sentence(arguments, words):
    done = kifu("arena", *arguments)
    assert (done.code, done.out, done.err.count("\n")) == (1, "", 1)
    assert words in done.err
