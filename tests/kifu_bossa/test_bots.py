import pytest

from kifu.rules import Level
from kifu_bossa import GAME
from kifu_bossa.v1 import bossa_pb2 as pb
from tests.kifu_bossa.positions import BLACK, WHITE, place, position, stack, tiles
from tests.support.offline_play import chance_of, finished, turn_at, wins


def choice(level, table, seed=0):
    return GAME.bot(level)(turn_at(table, chance_of(seed)))


def test_casual_lays_the_most_tiles_and_keeps_its_stack_if_it_can():
    spots = [(BLACK, 6, "b2 b4")]
    table = position("w1 w3 w2 b1 b5", spots=spots)
    assert choice(Level.CASUAL, table) == place(WHITE, 4, "w1 w3")
    assert choice(Level.CASUAL, position("w2 b1 b5", spots=spots)) == stack(BLACK, 6, "b1 b5")


@pytest.mark.parametrize("level", [Level.CASUAL, Level.STRONG])
def test_a_bot_lays_its_last_tiles_to_win(level):
    table = position("w1 w3", "b4", unseen="b2 b2 w2 w2")
    assert table.when(0, choice(level, table)).outcome.winners == (0,)


def test_strong_lays_fewer_tiles_to_leave_the_opponent_stuck():
    table = position("w1 w3 w2 b9 b9", "w2 b9", unseen="b9 " * 8, actions=((), ()))
    assert choice(Level.CASUAL, table) == place(WHITE, 4, "w1 w3")
    assert table.when(0, choice(Level.STRONG, table), chance_of(0)).outcome.reason == "stuck"


@pytest.mark.parametrize("names", ["w1b2 " * 10, "w1 b1 w1b1 w2b1 w9b9 w3b3 " * 10])
def test_bots_finish_a_game_with_a_custom_set_and_play_it_the_same_again(names):
    options, levels = pb.Options(tiles=tiles(names)), (Level.STRONG, Level.CASUAL)
    first, second = (finished(GAME, 0, options, levels) for _ in range(2))
    assert first.history == second.history


def test_casual_beats_random():
    won, lost = wins(GAME, Level.CASUAL, Level.RANDOM, 200)
    assert won > 1.5 * lost
