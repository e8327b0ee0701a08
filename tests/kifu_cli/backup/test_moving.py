"""A deployment moves between the back ends with nothing changed."""

import asyncio
import shutil
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.resources import files
from threading import Event

from alembic.script import ScriptDirectory
from sqlalchemy import select, text

from kifu._accounts import admin_log
from kifu._accounts.tables import leases, metadata
from kifu._eventstore.sqlite import SqliteEventStore
from kifu._runtime.settings import Settings
from kifu._sql import Database
from kifu_cli.backup import account_rows
from kifu_cli.backup.file import PAGE_ENTRIES
from tests.support.backups import NAMES, Club, holdings, writing_accounts
from tests.support.deployment import KIFU, Deployment, environment
from tests.support.log_entries import GAME, match
from tests.support.nats import LocalNats
from tests.support.terminal import kifu


def test_a_club_grows_into_a_cluster_and_shrinks_again(tmp_path, postgres_url):
    club = Club(tmp_path / "club", entries=150)
    original = holdings(club.settings)
    saved = kifu("backup", f"{tmp_path}/first/", "--data", club.data, "--json").json
    assert saved["entries"] == {GAME: 150, "other": 150, "unplayed": 0}

    keys = tmp_path / "secrets" / "keys.json"
    assert kifu("restore", saved["file"], "--keys-only", "--key-file", keys).code == 0
    with LocalNats(tmp_path / "nats", club.ring) as nats:
        flags = ["--nats-url", nats.url, "--accounts-db", postgres_url, "--key-file", keys]
        assert kifu("restore", saved["file"], *flags).code == 0
        cluster = Settings(nats_url=nats.urls, accounts_db=postgres_url, key_file=keys)
        assert holdings(cluster) == original
        with writing_accounts(cluster) as db:
            admin_log.note(db, "operator", "key_made", "numbered after the restored lines")
        grown = holdings(cluster)
        assert kifu("backup", tmp_path / "second.zip", *flags).code == 0

    assert kifu("restore", tmp_path / "second.zip", "--data", tmp_path / "again").code == 0
    assert holdings(Settings(data=tmp_path / "again")) == grown != original


def test_a_stopped_folder_of_kifu_up_is_restored_and_backed_up(club, backup, tmp_path):
    up, serve = tmp_path / "up", tmp_path / "serve"
    assert f"kifu up --data {up}" in kifu("restore", backup, "--for", "up", "--data", up).out
    assert not (up / "log.db").exists()
    assert kifu("backup", tmp_path / "up.zip", "--data", up).code == 0
    assert f"kifu serve --data {serve}" in kifu("restore", tmp_path / "up.zip", "--data", serve).out
    assert holdings(Settings(data=serve)) == holdings(club.settings)


def test_a_match_that_was_backed_up_in_play_goes_on_elsewhere(tmp_path):
    with Deployment(tmp_path / "old") as old:
        table = old.table("bossa")
        before = table.play(3)
        assert kifu("backup", tmp_path / "live.zip", "--data", old.data).code == 0
        refused = kifu("restore", tmp_path / "live.zip", "--data", old.data)
        assert (refused.code, "is running" in refused.err) == (1, True)

    new = Deployment(tmp_path / "new")
    assert kifu("restore", tmp_path / "live.zip", "--data", new.data).code == 0
    with new:
        for player in table.players:
            player.http, player.url = new.http, new.url
        first = table.players[0]
        assert first.match(table.id) == before
        assert first.get(f"/v1/players/{first.id}").json()["name"] == "Guest 0"
        assert table.play()["status"] == "STATUS_ENDED"
        (tmp_path / "record.json").write_bytes(first.get(f"/v1/matches/{table.id}/record").content)
    assert kifu("verify", tmp_path / "record.json").code == 0


def test_a_backup_ends_although_the_log_keeps_growing(club, tmp_path):
    writing, done = Event(), Event()

    async def write():
        async with SqliteEventStore(club.data / "log.db") as log:
            after = 0
            while not done.is_set():
                after = await log.append(match(99), b"more", after)
                writing.set()

    with ThreadPoolExecutor(1) as thread:
        writer = thread.submit(asyncio.run, write())
        try:
            assert writing.wait(60)
            saved = kifu("backup", tmp_path / "b.zip", "--data", club.data, "--json").json
        finally:
            done.set()
        writer.result()
    assert kifu("restore", tmp_path / "b.zip", "--data", tmp_path / "new").code == 0
    restored = holdings(Settings(data=tmp_path / "new"))[1][GAME]
    assert restored == holdings(club.settings)[1][GAME][: saved["entries"][GAME]]
    assert len(restored) > 30


def test_a_backup_of_several_pages_goes_through_a_pipe(tmp_path):
    club = Club(tmp_path / "club", entries=2 * PAGE_ENTRIES + 1)
    run = {"env": environment(), "stdout": subprocess.PIPE}
    with subprocess.Popen([*KIFU, "backup", "-", "--data", club.data], **run) as saving:
        restoring = [*KIFU, "restore", "-", "--data", tmp_path / "new"]
        subprocess.run(restoring, stdin=saving.stdout, check=True, **run)
    assert saving.returncode == 0
    assert holdings(Settings(data=tmp_path / "new")) == holdings(club.settings)


def test_only_the_owner_can_read_a_backup_and_what_is_restored(backup, tmp_path):
    new = tmp_path / "new"
    assert kifu("restore", backup, "--data", new).code == 0
    for path in (backup, backup.parent, new, *new.iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


def test_every_table_is_carried_whatever_its_columns(club, tmp_path, database_url):
    samples = {str: "é", int: 7, float: 0.1, bool: True, bytes: b"\0\xff"}
    with writing_accounts(club.settings) as db:
        for table in metadata.sorted_tables:
            # Leases are held by running processes, so a restore drops them.
            if table is not leases and not db.execute(select(table)).first():
                row = {column.name: samples[column.type.python_type] for column in table.c}
                row |= {
                    key.parent.name: db.scalar(select(key.column)) for key in table.foreign_keys
                }
                db.execute(table.insert(), row)
    assert kifu("backup", tmp_path / "b.zip", "--data", club.data).code == 0
    flags = ["--data", tmp_path / "new", "--accounts-db", database_url]
    assert kifu("restore", tmp_path / "b.zip", *flags).code == 0
    restored = holdings(Settings(data=tmp_path / "new", accounts_db=database_url))
    assert restored == holdings(club.settings)


LATER_MIGRATION = """
from alembic import op
revision, down_revision = "later", {head!r}
def upgrade():
    op.alter_column("account_players", "name", new_column_name="shown_as")
"""


def test_a_later_kifu_migrates_an_older_backup(backup, tmp_path, database_url, monkeypatch):
    scripts = tmp_path / "migrations"
    shutil.copytree(files("kifu._accounts") / "migrations", scripts)
    head = ScriptDirectory(str(scripts)).get_current_head()
    (scripts / "versions" / "later.py").write_text(LATER_MIGRATION.format(head=head))
    monkeypatch.setattr(account_rows, "MIGRATIONS", str(scripts))
    with closing(Database(database_url, "accounts")) as accounts:
        accounts.migrate(str(scripts))
        flags = ["--data", tmp_path / "new", "--accounts-db", database_url]
        assert kifu("restore", backup, *flags).code == 0
        with accounts.transaction(writes=False) as db:
            assert set(NAMES) < set(db.scalars(text("SELECT shown_as FROM account_players")))
