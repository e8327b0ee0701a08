import pytest

from kifu.rules import Level
from kifu_kakomist import GAME
from kifu_kakomist.v1 import kakomist_pb2 as pb
from tests.kifu_kakomist.positions import SLOT, place, position, rooms
from tests.support.offline_play import chance_of, finished, turn_at, wins


def choice(level, table, seed=0):
    return GAME.bot(level)(turn_at(table, chance_of(seed)))


@pytest.mark.parametrize("level", [Level.CASUAL, Level.STRONG])
def test_a_bot_takes_its_seventh_enclosure(level):
    table = position(rooms(0, 2, 4, 6, 8, 10, 12), owners=[0] * 6)
    assert table.when(0, choice(level, table)).outcome.reason == "seven_enclosures"


def test_casual_fills_the_opponents_enclosure_but_not_its_own():
    fill = place("RRRR 0 1 E")
    assert fill in [choice(Level.CASUAL, position(SLOT, owners=[1]), seed) for seed in range(20)]
    own = [choice(Level.CASUAL, position(SLOT, owners=[0]), seed) for seed in range(20)]
    assert fill not in own


@pytest.mark.parametrize("seed", range(5))
def test_strong_gives_no_enclosure_away(seed):
    table = position(["RRRR 0 0 E", "RRRR 0 1 S"], theirs="RRRR")
    table.when(0, choice(Level.STRONG, table, seed))
    assert not table.when(1, choice(Level.CASUAL, table)).view().enclosures


@pytest.mark.parametrize("tiles", [["RB"] * 8, ["RWWWWR", "RBYGWB", "WWWWWW"] * 8])
def test_bots_finish_a_game_with_a_custom_set_and_play_it_the_same_again(tiles):
    options, levels = pb.Options(tiles=tiles), (Level.STRONG, Level.CASUAL)
    first, second = (finished(GAME, 0, options, levels) for _ in range(2))
    assert first.history == second.history


@pytest.mark.parametrize(
    ("better", "worse"), [(Level.CASUAL, Level.RANDOM), (Level.STRONG, Level.CASUAL)]
)
def test_each_level_beats_the_one_below(better, worse):
    won, lost = wins(GAME, better, worse, 8)
    assert won >= 3 * lost
    assert won + lost == 8
