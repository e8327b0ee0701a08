import hmac
import struct
from collections import Counter
from itertools import permutations

import pytest

from kifu.rules import SeededChance
from kifu.testing import ScriptedChance


def chi_square(results, kinds):
    counts = Counter(results)
    assert set(counts) == set(kinds)
    expected = counts.total() / len(counts)
    return sum((count - expected) ** 2 / expected for count in counts.values())


def words(key):
    blocks = (hmac.digest(key, struct.pack(">I", number), "sha256") for number in range(20))
    return struct.unpack(">160I", b"".join(blocks))


def test_the_stream_is_the_big_endian_words_of_numbered_hmac_blocks():
    chance = SeededChance(b"key")
    assert tuple(chance.below(2**32) for _ in range(160)) == words(b"key")


def test_words_that_would_favour_low_results_are_passed_over():
    bound = 2**31 + 1
    fair = [word for word in words(b"key") if word < bound]
    chance = SeededChance(b"key")
    assert [chance.below(bound) for _ in fair] == fair
    assert 0 < len(fair) < 160


# Each limit is the 99.9th percentile of chi-square for that many kinds.
def test_a_die_is_even_and_forgets_its_last_roll():
    chance = SeededChance(b"dice")
    pairs = [(chance.roll(6), chance.roll(6)) for _ in range(18_000)]
    assert chi_square(pairs, [(a, b) for a in range(1, 7) for b in range(1, 7)]) < 66.6


def test_a_large_bound_is_unbiased():
    # A plain remainder would give the lowest third of this range half of all results.
    chance = SeededChance(b"thirds")
    assert chi_square([chance.below(3 << 30) >> 30 for _ in range(6_000)], range(3)) < 13.8


def test_the_first_picks_of_neighbouring_keys_are_even():
    picks = [SeededChance(b"%d" % number).pick("abcde") for number in range(5_000)]
    assert chi_square(picks, "abcde") < 18.5


@pytest.mark.parametrize("bound", [0, -1, 2**32 + 1])
def test_an_impossible_bound_is_refused(bound):
    with pytest.raises(ValueError, match=f"possibilities, not {bound}"):
        SeededChance(b"key").below(bound)


def test_a_shuffle_gives_every_order_as_often_and_leaves_its_items_alone():
    chance, items = SeededChance(b"shuffle"), [1, 2, 3, 4]
    orders = [tuple(chance.shuffle(items)) for _ in range(4800)]
    assert chi_square(orders, list(permutations(items))) < 50  # 23 degrees of freedom: p = 0.001.
    assert (items, chance.shuffle([]), chance.shuffle("a")) == ([1, 2, 3, 4], [], ["a"])
    assert ScriptedChance("ca").shuffle("abc") == ["c", "a", "b"]
