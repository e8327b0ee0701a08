import json

from sqlalchemy import select

from kifu_bossa import GAME as BOSSA
from kifu_kakomist import GAME as KAKOMIST
from kifu_projection.tables import READ_MODELS
from tests.kifu_projection.scenes import assert_equal_to_a_fresh_fold, decided, put
from tests.support.deployment import kifu
from tests.support.histories import RING, History, played


def all_rows(connection):
    return [sorted(connection.execute(select(*table.c[1:]))) for table in READ_MODELS]


async def test_deleted_read_models_come_back_the_same_and_accounts_are_untouched(
    tmp_path, database, project
):
    RING.save(tmp_path / "keys.json")
    (tmp_path / "accounts.db").write_bytes(b"not to be opened")
    await project(played(BOSSA, rated=True), History(BOSSA, 1).fill(), decided(0, 1, 2, KAKOMIST))
    before = await database.read(all_rows)
    # As after `kill -9`, a write-ahead log is left beside the deleted file.
    left_over = (tmp_path / "projection.db-wal").read_bytes()
    database.engine.dispose()
    (tmp_path / "projection.db").unlink()
    (tmp_path / "projection.db-wal").write_bytes(left_over)

    done = kifu("rebuild", "--data", tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[2:] == [
        "kakomist: rebuilt from 4 entries.",
        "  Its ratings are from the ledger's 2 leaves.",
    ]
    assert await database.read(all_rows) == before
    assert (tmp_path / "accounts.db").read_bytes() == b"not to be opened"


async def test_on_a_cluster_it_takes_addresses_and_reports_what_it_set_aside(
    tmp_path, nats_server, postgres_url
):
    nats_server.ring.save(tmp_path / "ring.json")
    cluster = ("--nats-url", nats_server.url, "--key-file", "ring.json")
    refused = kifu("rebuild", *cluster, cwd=tmp_path)
    assert refused.returncode == 1
    assert refused.stderr.endswith("with --projection-db.\n")

    bad = History(BOSSA)
    bad.stored.append(b"\xff")
    async with await nats_server.open_event_store() as log:
        await put(log, bad, decided(1, 1, 2))
        done = kifu("rebuild", *cluster, "--projection-db", postgres_url, "--json", cwd=tmp_path)
        assert done.returncode == 1, done.stderr
        why = "version 2: its bytes are not an entry"
        set_aside = [{"matchId": bad.match_id, "position": 3, "why": why}]
        assert json.loads(done.stdout) == {
            "games": [{"game": "bossa", "entries": 6, "leaves": 0, "setAside": set_aside}]
        }
        await assert_equal_to_a_fresh_fold(postgres_url, log)
