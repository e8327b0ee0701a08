"""A game's log is handed out match by match, on each back end."""

import pytest

from kifu._audit.sweep import Sweep
from kifu._eventstore import Partition
from kifu_bossa import GAME
from tests.support.histories import History, played, store


async def swept(log, end=None, **options):
    sweep = Sweep(
        log, Partition(GAME.id), end or await log.last_position(Partition(GAME.id)), **options
    )
    return sweep, [match async for match in sweep.matches()]


@pytest.mark.parametrize("held_bytes", [0, 3000, 10**7])
async def test_each_match_comes_whole_and_once_however_little_is_held(log, held_bytes, monkeypatch):
    monkeypatch.setattr("kifu._audit.sweep._PAGE", 7)
    histories = [played(GAME, 1), played(GAME, 2), History(GAME, 3).fill().play(2), History(GAME)]
    await store(log, *histories)
    sweep, matches = await swept(log, held_bytes=held_bytes)
    assert sorted(matches) == sorted((h.match_id, h.stored, False) for h in histories)
    assert (sweep.entries, sweep.gaps) == (sum(len(h.stored) for h in histories), [])


@pytest.mark.parametrize("held_bytes", [0, 10**7])
async def test_what_is_appended_meanwhile_is_left_out(log, held_bytes):
    await store(log, history := History(GAME).fill())
    await store(log, history.play())
    _, matches = await swept(log, end=3, held_bytes=held_bytes)
    assert matches == [(history.match_id, history.stored[:3], False)]


async def test_a_match_with_entries_after_its_end_comes_again_with_them(log):
    await store(log, history := History(GAME).fill().resign(0))
    for position, data in enumerate(history.stored, 4):
        await log.append(history.match_id, data, position)
    _, matches = await swept(log)
    assert [(match.stored, match.again) for match in matches] == [
        (history.stored, False),
        (history.stored * 2, True),
    ]


async def test_an_end_that_the_log_cannot_show_is_a_gap(log):
    await store(log, History(GAME).fill())
    sweep, _ = await swept(log, end=5, doubt_seconds=0.05)
    assert (sweep.entries, sweep.gaps) == (3, [(4, 5)])
