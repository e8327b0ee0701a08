import pytest

from kifu._audit.odds import Odds, chi_square_tail
from kifu.rules import SeededChance


@pytest.mark.parametrize(
    ("value", "freedom", "tail"),
    [
        *((3.841, 1, 0.05), (5.991, 2, 0.05), (11.070, 5, 0.05), (20.515, 5, 0.001)),
        *((2.558, 10, 0.99), (124.342, 100, 0.05), (0, 3, 1), (1e9, 127, 0)),
    ],
)
def test_the_tail_is_that_of_the_chi_square_table(value, freedom, tail):
    assert chi_square_tail(value, freedom) == pytest.approx(tail, rel=1e-3)


def counted(draws):
    odds = Odds()
    for bound, result in draws:
        odds.add(bound, result)
    return odds


def test_a_loaded_die_stands_out_from_a_fair_one():
    chance = SeededChance(b"odds")
    (fair,) = counted((6, chance.below(6)) for _ in range(3000)).spreads()
    (loaded,) = counted((6, min(5, chance.below(7))) for _ in range(3000)).spreads()
    assert fair.expected == [500] * 6
    assert fair.p_value > 0.01 > 1e-9 > loaded.p_value


def test_a_few_draws_get_no_p_value_and_a_forced_draw_no_row():
    (spread,) = counted([(6, 0)] * 29 + [(1, 0)] * 99).spreads()
    assert (spread.bound, spread.counts, spread.p_value) == (6, [29, 0, 0, 0, 0, 0], None)


def test_large_draws_share_a_row_whose_odds_are_exact():
    odds = counted((131, result) for result in range(131))
    odds.merge(counted((1003, result) for result in range(1003)))
    (spread,) = odds.spreads()
    assert (spread.bound, sum(spread.counts)) == (None, 1134)
    assert spread.counts == pytest.approx(spread.expected)
