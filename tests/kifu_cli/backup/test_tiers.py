"""Backup and restore across partitions and tiers."""

import asyncio
from contextlib import closing
from functools import cache

import pytest

from kifu._accounts import accounts_database, cursors
from kifu._accounts.opening import prepare_accounts
from kifu._eventstore import LogEntry, Partition, StoreUnavailable
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._ledger.batches import latest_batch
from kifu._runtime.settings import Settings
from kifu_bossa import GAME
from kifu_cli.deployment import reach
from tests.support.archives import everything, flip_a_bit
from tests.support.backups import files_in, writing_accounts
from tests.support.histories import RING, History, store
from tests.support.ledgers import leaves_of, sequence
from tests.support.terminal import kifu


@cache
def ended(number):
    history = History(GAME, number, time_ms=10**12 + 10_000 * number, rated=True)
    return history.fill().play(2).resign(number % 2)


def within(data, work):
    async def run():
        async with reach(Settings(data=data)) as deployment:
            return await work(deployment.store)

    return asyncio.run(run())


def play(data, numbers, *, sequenced=True):
    async def work(log):
        for number in numbers:
            await store(log, ended(number))
        if sequenced:
            await sequence(log)

    within(data, work)


def succeeds(*arguments):
    done = kifu(*arguments)
    assert done.code == 0, done.err
    return done


def holds(data, numbers):
    async def work(log):
        for number in numbers:
            loaded = await log.load(ended(number).match_id)
            assert [entry.data for entry in loaded] == ended(number).stored
        return sum(map(len, (await everything(log)).values()))

    return within(data, work) == 6 * len(numbers)


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.setenv("KIFU_ARCHIVE_URL", str(tmp_path / "archive"))
    return tmp_path / "archive"


def new_deployment(data, partitions):
    settings = Settings(data=data)
    RING.save(settings.key_path)

    async def make():
        async with SqliteEventStore(data / "log.db", partitions=partitions) as log:
            await log.prepare("bossa")

    asyncio.run(make())
    with closing(accounts_database(settings.accounts_url)) as accounts:
        prepare_accounts(accounts, RING)
    return data


@pytest.fixture
def old(tmp_path, archive):
    """Two partitions, with matches 0 to 5 in the archive and 6 to 8 in the hot store."""
    play(data := new_deployment(tmp_path / "old", 2), range(6))
    assert succeeds("archive", "--data", data, "--json").json == {"archived": 36, "trimmed": 34}
    play(data, range(6, 9))
    return data


@pytest.fixture
def file(old, tmp_path):
    succeeds("backup", tmp_path / "old.zip", "--data", old)
    return tmp_path / "old.zip"


def test_archiving_says_when_their_age_keeps_entries_in_the_hot_store(old, monkeypatch):
    monkeypatch.setenv("KIFU_ARCHIVE_AFTER_SECONDS", str(3 * 10**9))
    assert succeeds("archive", "--data", old).out.splitlines() == [
        "Archived 18 entries, and trimmed 0.",
        "Entries younger than KIFU_ARCHIVE_AFTER_SECONDS, which is 3,000,000,000, stay.",
    ]
    monkeypatch.delenv("KIFU_ARCHIVE_AFTER_SECONDS")
    assert succeeds("archive", "--data", old).out == "Archived 0 entries, and trimmed 18.\n"


def test_a_backup_says_what_it_holds_and_what_it_leaves(old, archive, tmp_path, monkeypatch):
    said = succeeds("backup", file := tmp_path / "1.zip", "--data", old).out
    assert "Saved 20 entries" in said
    assert f"leaves 34 older entries in the archive at {archive}" in said
    told = succeeds("restore", file, "--check", "--json").json
    assert (told["partitions"], told["archive"]) == (2, {"url": str(archive), "entries": 34})
    monkeypatch.delenv("KIFU_ARCHIVE_URL")
    assert "Set KIFU_ARCHIVE_URL to check" in succeeds("restore", file, "--check").out
    for command in (["restore", file, "--data", tmp_path / "new"], ["audit", "--data", old]):
        refused = kifu(*command)
        assert refused.code and "KIFU_ARCHIVE_URL" in refused.err and str(archive) in refused.err
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("mode", ["serve", "up"])
def test_a_restore_has_every_entry_at_its_position(old, file, tmp_path, mode):
    succeeds("restore", file, "--data", new := tmp_path / "new", "--for", mode)
    assert within(new, everything) == within(old, everything)
    assert within(new, lambda log: everything(log.hot)) == within(old, lambda o: everything(o.hot))


def test_an_older_backup_goes_its_own_way_and_overwrites_no_segment(old, file, archive, tmp_path):
    play(old, range(9, 12))
    succeeds("archive", "--data", old)
    before = files_in(archive)
    succeeds("restore", file, "--data", new := tmp_path / "new")
    play(new, range(12, 16))
    assert succeeds("archive", "--data", new, "--json").json["archived"] == 6 * 7
    assert before.items() < files_in(archive).items()
    assert holds(old, range(12)) and holds(new, [*range(9), *range(12, 16)])
    assert within(new, lambda log: log.load(ended(10).match_id)) == []

    succeeds("backup", tmp_path / "new.zip", "--data", new)
    succeeds("restore", tmp_path / "new.zip", "--data", newer := tmp_path / "newer")
    assert within(newer, everything) == within(new, everything)


def test_a_lost_segment_is_named_before_anything_is_restored(file, archive, tmp_path):
    segment, *_ = archive.rglob("*.segment")
    name = str(segment.relative_to(archive))
    flip_a_bit(segment, -9)
    for more in (["--check"], ["--data", tmp_path / "moved", "--partitions", 3]):
        assert f"{name} is damaged" in kifu("restore", file, *more).err
    assert not (tmp_path / "moved").exists()
    segment.unlink()
    for more in ([], ["--partitions", 3]):
        refused = kifu("restore", file, "--data", new := tmp_path / f"new{len(more)}", *more)
        assert refused.code == 1 and f"{name} is missing" in refused.err
        assert not new.exists()


def test_a_restore_gets_past_a_damaged_block_and_does_not_vouch_for_it(file, archive, tmp_path):
    segment, *_ = archive.rglob("*.segment")
    flip_a_bit(segment, -9)
    said = succeeds("restore", file, "--data", new := tmp_path / "new").out
    assert "needs 34 older entries in the archive" in said and "Only their indexes" in said
    assert f"{segment.relative_to(archive)} is damaged" in kifu("audit", "--data", new).out


def test_an_archive_that_is_away_is_no_fault_in_the_data(old, file, archive, tmp_path):
    archive.rename(tmp_path / "away")
    audit = kifu("audit", "--data", old)
    assert audit.code == 2 and "not mounted" in audit.err
    assert "not mounted" in kifu("restore", file, "--data", new := tmp_path / "new").err
    assert not new.exists() and not archive.exists()


def test_a_backup_warns_if_the_archive_that_it_needs_is_away(old, archive, tmp_path):
    assert not succeeds("backup", tmp_path / "1.zip", "--data", old).err
    archive.rename(away := tmp_path / "away")
    said = succeeds("backup", file := tmp_path / "2.zip", "--data", old).err
    assert "can't be restored until the archive is back" in said and str(archive) in said
    away.rename(archive)
    succeeds("restore", file, "--check")


def test_a_move_says_which_settings_its_data_needs(archive, tmp_path, monkeypatch):
    play(old := new_deployment(tmp_path / "old", 1), range(2))
    succeeds("backup", file := tmp_path / "old.zip", "--data", old)
    monkeypatch.setenv("KIFU_PARTITIONS", "1")
    said = succeeds("restore", file, "--data", tmp_path / "new", "--partitions", 8).out
    assert "KIFU_PARTITIONS is 1. Set it to 8." in said and "Keep KIFU_ARCHIVE_URL set" in said


async def head(log):
    return (await latest_batch(log, "bossa")).checkpoint


@pytest.mark.parametrize(("count", "mode"), [(1, "serve"), (5, "serve"), (3, "up")])
def test_a_move_keeps_the_matches_and_the_ledger(old, file, archive, tmp_path, count, mode):
    before, new = files_in(archive), tmp_path / "new"
    said = succeeds("restore", file, "--data", new, "--partitions", count, "--for", mode).out
    assert "Feed cursors from before are refused" in said
    assert within(new, head) == within(old, head)
    assert before.items() < files_in(archive).items()
    for path in before:
        path.unlink()
    assert holds(new, range(9))
    hot = within(new, lambda log: everything(log.hot))
    assert len(hot) == count and all(len(entries) <= 1 for entries in hot.values())
    if mode == "serve":
        play(new, [9])
        assert len(within(new, leaves_of)) == 20
    succeeds("audit", "--data", new)


def test_data_that_has_been_moved_twice_passes_the_audit(tmp_path):
    data = new_deployment(tmp_path / "4", 4)

    async def store_the_later_first(log):
        for number in reversed(range(12)):
            await store(log, History(GAME, number, time_ms=10**12 + 10 * number).fill().resign(0))
            await sequence(log)

    within(data, store_the_later_first)
    for count in (1, 2):
        succeeds("backup", file := tmp_path / f"{count}.zip", "--data", data)
        succeeds("restore", file, "--data", data := tmp_path / str(count), "--partitions", count)
        succeeds("audit", "--data", data)


def test_an_audit_counts_what_lies_before_a_lost_segment(tmp_path, archive):
    data = new_deployment(tmp_path / "data", 1)
    for numbers in (range(3), range(3, 6)):
        play(data, numbers)
        succeeds("archive", "--data", data)
    succeeds("rebuild", "--data", data)
    max(archive.rglob("*.segment")).unlink()
    done = kifu("audit", "--data", data, "--json")
    [bossa] = done.json["games"]
    assert (done.code, bossa["ended"], bossa["readModels"]) == (1, 3, None)
    assert "is missing" in bossa["notCompared"]


def test_a_move_gives_unsequenced_matches_their_leaves_in_the_stored_order(tmp_path):
    play(old := new_deployment(tmp_path / "old", 1), [5, 1, 4, 0, 3, 2], sequenced=False)
    succeeds("backup", file := tmp_path / "old.zip", "--data", old)
    succeeds("restore", file, "--data", new := tmp_path / "new", "--partitions", 4)
    for data in (old, new):
        play(data, [])
    assert within(new, head) == within(old, head)
    assert within(new, head).size == 12


def test_after_a_move_webhooks_go_on_from_what_they_had_not_had(tmp_path):
    play(old := new_deployment(tmp_path / "old", 1), range(6))
    with writing_accounts(Settings(data=old)) as db:
        cursors.lock(db, "bossa")
        cursors.move(db, "bossa", 20)
    succeeds("backup", file := tmp_path / "old.zip", "--data", old)
    succeeds("restore", file, "--data", new := tmp_path / "new", "--partitions", 3)
    with writing_accounts(Settings(data=new)) as db:
        partitions = within(new, everything).items()
        left = [e.data for one, all_ in partitions for e in all_[cursors.read(db, str(one)) :]]
    (entries,) = within(old, everything).values()
    assert sorted(left) == sorted(entry.data for entry in entries[20:])


def test_a_second_start_is_ignored_and_reported_and_a_move_leaves_it_out(old, tmp_path):
    late = ended(0)
    within(old, lambda log: log.hot.append(late.match_id, late.stored[0], 0))
    play(old, [])
    assert len(within(old, leaves_of)) == 18
    succeeds("rebuild", "--data", old)
    assert f"a create of {late.match_id} came again" in succeeds("audit", "--data", old).out
    succeeds("backup", file := tmp_path / "old.zip", "--data", old)
    succeeds("restore", file, "--data", new := tmp_path / "new", "--partitions", 1)
    assert holds(new, range(9))


@pytest.mark.parametrize("more", [[], ["--partitions", 3]])
def test_a_restore_that_was_cut_off_can_be_run_again(old, file, tmp_path, more):
    new, restore = tmp_path / "new", SqliteEventStore.restore

    async def restore_some(log, partition, entries):
        await restore(log, partition, entries[:2] if log.noun == "log" else entries)
        if log.noun == "log":
            raise StoreUnavailable("The log failed: database or disk is full.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SqliteEventStore, "restore", restore_some)
        assert "disk is full" in kifu("restore", file, "--data", new, *more).err
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("kifu_cli.backup.account_rows.load", lambda *_: (new / "none").stat())
        assert "none" in kifu("restore", file, "--data", new, *more).err
    succeeds("restore", file, "--data", new, *more)
    assert holds(new, range(9)) and within(new, head) == within(old, head)


def test_a_move_adds_nothing_to_a_log_with_other_entries(file, tmp_path):
    async def occupy():
        async with SqliteEventStore(tmp_path / "new" / "log.db", partitions=1) as log:
            await log.prepare("bossa")
            await log.restore(Partition("bossa"), [LogEntry(ended(0).match_id, 1, b"other")])

    asyncio.run(occupy())
    assert (
        "not in the backup"
        in kifu("restore", file, "--data", tmp_path / "new", "--partitions", 1).err
    )


def test_the_setting_alone_moves_nothing(file, tmp_path, monkeypatch):
    monkeypatch.setenv("KIFU_PARTITIONS", "8")
    assert "move it with --partitions" in kifu("restore", file, "--data", tmp_path / "new").err
