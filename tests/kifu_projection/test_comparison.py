import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from kifu._eventstore import Partition, reading
from kifu._eventstore.sqlite import SqliteEventStore
from kifu_bossa import GAME as BOSSA
from kifu_projection.comparison import compare
from kifu_projection.generations import live_checkpoints
from kifu_projection.projector import Projector
from tests.kifu_projection.scenes import decided, put
from tests.support.histories import History

TAMPERING = {
    "UPDATE projection_matches SET summary = (SELECT summary FROM projection_matches"
    " WHERE number = 2) WHERE number = 1": "hash is b",
    "UPDATE projection_matches SET summary = substr(summary, 2) WHERE number = 2": "version is N",
    "DELETE FROM projection_listings WHERE number = 2 AND player_id = ''": "the row is missing",
    "UPDATE projection_results SET lost = 0 WHERE lost > 0": "lost is 0, but the ledger gives 2",
    "UPDATE projection_standings SET mu = mu + 0.001 WHERE won > 0": "mu is 29.6",
    "INSERT INTO projection_tallies VALUES (1, 'reason', 'Zz', 1)": "the log gives no such row",
    "INSERT INTO projection_set_aside VALUES (1, 'bossa-1', 1, '')": "match_id 'bossa-1'",
    "UPDATE projection_nodes SET hash = substr(hash, 2) WHERE number = 1": "nodes, number 1: hash",
    "DELETE FROM projection_leaves WHERE leaf = 0": "projection_leaves, match_id 'bossa-",
    "UPDATE projection_rating_changes SET time_ms = 1 WHERE mu_after > 29": "time_ms is 1, but",
    "UPDATE projection_generations SET fingerprint = 'x' WHERE source = 'log'": "of this log",
    "UPDATE projection_generations SET fingerprint = 'x' WHERE source != 'log'": "of this ledger",
}


async def test_a_change_to_any_table_is_found_and_named(database_url, database, project, file_log):
    await project(decided(0, 1, 2, rated=True), decided(1, 1, 2, rated=True))
    assert (await compare(database_url, file_log))[0].equal
    with database.transaction(writes=True) as connection:
        for statement in TAMPERING:
            connection.execute(text(statement))
    (found,) = await compare(database_url, file_log)
    assert (found.equal, found.difference_count) == (False, len(TAMPERING))
    for words in TAMPERING.values():
        assert any(words in difference for difference in found.differences), words


async def test_read_models_that_trail_are_compared_at_their_checkpoint(project, url, file_log):
    await project(history := History(BOSSA).fill())
    await put(file_log, history.resign(0))
    (found,) = await compare(url, file_log)
    assert (found.equal, found.position, found.end) == (True, 3, 4)


async def test_read_models_that_move_on_meanwhile_are_compared_at_one_moment(
    database_url, database, project, file_log
):
    await project(decided(0, 1, 2, rated=True))
    live = Projector(database, (await database.read(live_checkpoints))[Partition("bossa")])
    await put(file_log, decided(1, 1, 2, rated=True), decided(2, 1, 2, rated=True))
    batches = [await file_log.read(Partition("bossa"), after, 4) for after in (4, 8)]

    def move_on(game, position, end):
        """Once before the snapshot is taken, and once after."""
        with ThreadPoolExecutor(1) as elsewhere:
            elsewhere.submit(asyncio.run, live.apply(batches.pop(0))).result()

    (found,) = await compare(database_url, file_log, move_on)
    assert (found.differences, found.position, live.checkpoint.position) == ([], 8, 12)


async def test_missing_read_models_are_told_and_not_made(database_url, file_log, tmp_path):
    await put(file_log, decided(0, 1, 2))
    (found,) = await compare(database_url, file_log)
    assert (found.position, found.end, found.rows) == (0, 4, 0)
    assert not (tmp_path / "test.db").exists()


@pytest.mark.parametrize(("others", "words"), [(0, "ends at position 0"), (2, "not an entry of")])
async def test_read_models_of_another_history_differ(
    project, url, tmp_path, monkeypatch, others, words
):
    monkeypatch.setattr(reading, "_DOUBT_SECONDS", 0)
    await project(decided(0, 1, 2))
    async with SqliteEventStore(tmp_path / "other.db") as other:
        await put(other, *(decided(1 + n, 1, 2) for n in range(others)))
        (found,) = await compare(url, other)
    assert words in found.differences[0]
