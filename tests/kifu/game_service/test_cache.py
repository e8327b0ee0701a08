import time

import pytest

from kifu._game_service.cache import Cache
from kifu._games import load_game
from tests.support.histories import History, played

BOSSA = load_game("bossa")
ROOMY = {"most_matches": 100, "most_bytes": 10**9, "idle_seconds": 300}


@pytest.fixture
def clock(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return now


def keep(cache, history):
    cached = cache.use(history.match_id)
    for decision, data in zip(history.decisions, history.stored, strict=True):
        cached.add(decision.match, decision.entry, data, decision.match.version)
    cache.grew(cached)
    return history.match_id


@pytest.mark.parametrize(
    "bound", [{"most_matches": 2}, {"most_bytes": 2 * len(History(BOSSA).stored[0])}]
)
def test_the_least_recently_used_match_makes_room(bound):
    cache = Cache(**ROOMY | bound)
    first, second = (keep(cache, History(BOSSA, number)) for number in (0, 1))
    cache.use(first)
    third = keep(cache, History(BOSSA, 2))
    assert [bool(cache.peek(one)) for one in (first, second, third)] == [True, False, True]


def test_ended_matches_leave_memory_soon_and_idle_ones_later(clock):
    cache = Cache(**ROOMY)
    ended, idle = keep(cache, played(BOSSA, 0)), keep(cache, History(BOSSA, 1).fill())
    clock[0] += 10
    cache.drop_idle()
    assert (cache.peek(ended), bool(cache.peek(idle))) == (None, True)
    clock[0] += 300
    cache.drop_idle()
    assert len(cache) == 0
