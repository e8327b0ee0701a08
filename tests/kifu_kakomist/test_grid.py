import random

import pytest

from kifu_kakomist.rules.grid import bits


@pytest.mark.parametrize("size", [1, 8, 9, 64, 5_000, 400_000])
def test_the_bits_of_a_set_come_from_the_lowest(size):
    chance = random.Random(size)
    for count in 0, 1, size // 2, size:
        chosen = sorted(chance.sample(range(size), min(count, 500)))
        assert list(bits(sum(1 << bit for bit in chosen))) == chosen
