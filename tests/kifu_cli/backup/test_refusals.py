"""What backup and restore refuse, each before it has changed anything."""

import asyncio
import json
import random
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace

import pytest

from kifu._eventstore import Partition, StoreUnavailable
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._keyring import KeyRing
from kifu._runtime.settings import Settings
from tests.support.backups import Club, files_in, holdings
from tests.support.log_entries import GAME, match
from tests.support.terminal import kifu


def refused(cause, *arguments):
    done = kifu(*arguments)
    assert done.code == 1
    assert cause in done.err
    assert len(done.err.splitlines()) == 1


def repack(backup, change):
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(backup, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def test_a_cut_or_changed_file_is_refused_or_restores_the_same(club, backup, tmp_path):
    whole, chance, original = backup.read_bytes(), random.Random(1), holdings(club.settings)
    for length in (0, 1, 40, len(whole) // 2, len(whole) - 1):
        backup.write_bytes(whole[:length])
        refused("cut short", "restore", backup, "--data", tmp_path / "new")
        assert not (tmp_path / "new").exists()
    refusals = 0
    for place in chance.sample(range(len(whole)), 30):
        changed = bytearray(whole)
        changed[place] ^= 1 << chance.randrange(8)
        backup.write_bytes(changed)
        new = tmp_path / str(place)
        if kifu("restore", backup, "--data", new).code:
            refusals += 1
            assert not new.exists()
        else:
            assert holdings(Settings(data=new)) == original
    assert refusals > 10


def manifest_with(**fields):
    def change(members):
        members["kifu-backup.json"] = json.dumps(json.loads(members["kifu-backup.json"]) | fields)

    return change


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda members: members.pop("kifu-backup.json"), "not a Kifu backup"),
        (lambda members: members.pop("log/other.entries"), "log/other.entries can't be read"),
        (lambda members: members.update({"accounts/account_players.jsonl": b""}), "checksum"),
        (manifest_with(games={GAME: 31}), "wrong number of entries"),
        (manifest_with(games={"../x": 1}), "kifu-backup.json can't be read"),
        (manifest_with(format=99, games=None), "has format 99. Upgrade Kifu."),
        (manifest_with(accounts_version="later"), "made by a later Kifu"),
    ],
)
def test_a_backup_with_wrong_parts_is_refused(backup, tmp_path, change, cause):
    assert "is whole" in kifu("restore", backup, "--check").out
    repack(backup, change)
    refused(cause, "restore", backup, "--check")
    refused(cause, "restore", backup, "--data", tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_a_deployment_with_data_is_never_overwritten(club, backup, tmp_path):
    other = Club(tmp_path / "other")
    for folder, cause in [(club.data, "accounts database is in use"), (other.data, "other keys")]:
        before = files_in(folder)
        refused(cause, "restore", backup, "--data", folder)
        assert files_in(folder) == before
    refused("other keys", "restore", backup, "--keys-only", "--data", other.data)


@pytest.mark.parametrize("game", [GAME, "not_in_the_backup"])
def test_a_log_with_other_entries_is_never_added_to(backup, tmp_path, game):
    async def entries(append):
        async with SqliteEventStore(tmp_path / "new" / "log.db") as log:
            if append:
                await log.prepare(game)
                await log.append(match(1, game), b"another history", 0)
            return {one: await log.last_position(Partition(one)) for one in await log.games()}

    asyncio.run(entries(append=True))
    refused("not in the backup", "restore", backup, "--data", tmp_path / "new")
    refused("another kind of log", "restore", backup, "--for", "up", "--data", tmp_path / "new")
    assert asyncio.run(entries(append=False)) == {game: 1}


def test_a_restore_that_was_cut_off_will_not_start_and_can_be_run_again(club, backup, tmp_path):
    new, restore = tmp_path / "new", SqliteEventStore.restore

    async def restore_some(log, game, entries):
        await restore(log, game, entries[:10])
        raise StoreUnavailable("The log failed: database or disk is full.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SqliteEventStore, "restore", restore_some)
        refused("disk is full", "restore", backup, "--data", new)
    refused("keys.json is missing. If a restore was cut off", "keys", "init", "--data", new)
    assert "If a restore was cut off, run it again" in kifu("audit", "--data", new).err
    assert kifu("restore", backup, "--data", new).code == 0
    assert holdings(Settings(data=new)) == holdings(club.settings)


def test_a_key_file_keeps_the_later_of_its_keys_and_the_backups(club, backup, tmp_path):
    later, keys = club.ring.rotated(2), tmp_path / "keys.json"
    earlier = replace(club.ring, versions=club.ring.versions[:1])
    for there, kept in [(later, later), (earlier, club.ring)]:
        there.save(keys)
        assert kifu("restore", backup, "--keys-only", "--key-file", keys).code == 0
        assert KeyRing.load(keys) == kept


def test_a_backup_replaces_a_file_only_when_told_to(club, backup):
    before = backup.read_bytes()
    refused("--force", "backup", backup, "--data", club.data)
    assert backup.read_bytes() == before
    assert kifu("backup", backup, "--force", "--data", club.data).code == 0
    assert backup.read_bytes() != before


def test_a_backup_that_would_lack_something_fails_and_keeps_the_last_one(club, backup, tmp_path):
    before = files_in(backup.parent)
    again = ["backup", backup, "--force", "--data", club.data]
    club.ring.part_for("workers").save(tmp_path / "part.json")
    KeyRing.new().save(tmp_path / "other.json")
    refused("workers part", *again, "--key-file", tmp_path / "part.json")
    refused("accounts were made with", *again, "--key-file", tmp_path / "other.json")
    refused("no accounts", *again, "--accounts-db", f"sqlite:///{tmp_path}/absent.db")
    refused("no Kifu data", "backup", backup, "--force", "--data", tmp_path / "absent")
    with closing(sqlite3.connect(club.data / "log.db")) as file, file:
        file.execute(f"DELETE FROM game_{GAME} WHERE position = 5")
    refused("lacks position 5", *again)
    assert files_in(backup.parent) == before


def test_a_missing_file_is_named(tmp_path):
    refused("absent.zip", "restore", tmp_path / "absent.zip", "--data", tmp_path / "new")
