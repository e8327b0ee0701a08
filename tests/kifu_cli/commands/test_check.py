import pytest

from kifu._games import installed_game_ids
from tests.support.plugins import broken_games_installed  # noqa: F401
from tests.support.terminal import kifu

pytestmark = pytest.mark.usefixtures("broken_games_installed")

SMALL = ("--seats", 2, "--options", '{"dice": 1}')


@pytest.mark.parametrize("game", installed_game_ids())
def test_every_shipped_game_passes(game):
    done = kifu("check", game, "--games", 2, "--seats", 2)
    assert done.code == 0, done.out
    assert done.out.startswith(f"{game} passes: 2 games")


def test_a_pass_in_json_is_kept_apart_from_what_the_game_prints():
    done = kifu("check", "talkative", "--games", 3, *SMALL, "--json")
    assert (done.code, done.json["passed"], done.json["games"]) == (0, True, 3)
    assert "starting" in done.err


def test_a_fault_is_shown_with_its_game_and_the_line_that_raised():
    done = kifu("check", "raising", *SMALL)
    assert done.code == 1
    assert done.out.startswith("raising fails the check raises: The rules raised ZeroDivisionError")
    game, places = done.out.split("Raised at:\n")
    assert "plays Challenge()" in game
    assert [place.split("/")[-1].split(":")[0] for place in places.splitlines()] == [
        "broken_games.py"
    ]


def test_an_event_that_does_not_encode_is_named_in_json():
    done = kifu("check", "unencodable", *SMALL, "--json")
    assert (done.code, done.json["passed"], done.json["check"]) == (1, False, "encoding")
    assert "Bid(count: 1) does not encode" in done.json["problem"]


def test_rules_that_depend_on_the_order_of_a_set_are_caught_in_another_process():
    found = kifu("check", "by_hash", "--games", 1, *SMALL, "--json").json
    assert (found["check"], found["moves"]) == ("determinism", 0)
    assert "PYTHONHASHSEED" in found["problem"]


def test_a_game_that_does_not_import_is_shown_by_its_line():
    done = kifu("check", "unloadable")
    assert done.code == 1
    assert "NameError" in done.err
    assert "unloadable_game.py:2" in done.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["chess"], "No game named 'chess' is installed. Installed: "),
        (["raising", "--seats", 9], "2 to 6 seats, not 9"),
        (["raising", "--options", '{"dice": 9}'], "from 1 to 6 dice"),
        (["raising", "--options", '{"dise": 1}'], 'no field named "dise"'),
        (["raising", "--open-secret", "DiceRoled"], "'DiceRoled' is not one of its moves"),
    ],
)
def test_bad_input_gets_one_sentence(arguments, words):
    done = kifu("check", *arguments)
    assert (done.code, done.out, done.err.count("\n")) == (1, "", 1)
    assert words in done.err
