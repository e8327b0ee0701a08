"""Stopped deployments with a little of everything in them, and all that such a one holds."""

import asyncio
from contextlib import closing, contextmanager

from sqlalchemy import select

from kifu._accounts import accounts_database, players, references, server_keys
from kifu._accounts.opening import prepare_accounts
from kifu._accounts.tables import metadata
from kifu._eventstore import LogEntry, Partition
from kifu._eventstore.opening import open_event_store
from kifu._keyring import KeyRing
from kifu._runtime.settings import Settings
from kifu_cli.deployment import reach
from tests.support.log_entries import GAME, match, read_all

NAMES = ["花子 🎲", 'Line\nbreak "quoted" \\', "Leaves Later"]


class Club:
    """The data folder of a `kifu serve`, with a rotated ring, two games' entries and accounts."""

    def __init__(self, data, entries=30):
        self.data, self.settings = data, Settings(data=data)
        self.ring = KeyRing.new().rotated(1)
        self.ring.save(self.settings.key_path)
        asyncio.run(self._fill_log(entries))
        with closing(accounts_database(self.settings.accounts_url)) as accounts:
            prepare_accounts(accounts, self.ring)
        with writing_accounts(self.settings) as db:
            self.players = [players.add_guest(db, name).player_id for name in NAMES]
            self.host_user = players.of_host(db, "user-17", "Host's User").player_id
            self.key_id, _ = server_keys.make(db, "host", ["matches"])
            references.attach(db, match(1), "table 4", [(0, self.host_user)])

    async def _fill_log(self, count):
        async with await open_event_store(self.settings, self.ring) as log:
            await log.prepare("unplayed")
            for game in (GAME, "other"):
                await log.prepare(game)
                numbers = range(1, count + 1)
                await log.restore(
                    Partition(game),
                    [LogEntry(match(n % 7, game), n, b"\r\n%d" % n * (n % 5)) for n in numbers],
                )


@contextmanager
def writing_accounts(settings):
    with (
        closing(accounts_database(settings.accounts_url)) as accounts,
        accounts.transaction(writes=True) as db,
    ):
        yield db


def holdings(settings):
    """The keys, every entry with its position, and every row."""

    async def entries():
        async with reach(settings) as deployment:
            log = deployment.store
            return {game: await read_all(log, game) for game in await log.games()}

    with writing_accounts(settings) as db:
        rows = {name: set(db.execute(select(table))) for name, table in metadata.tables.items()}
    return KeyRing.load(settings.key_path), asyncio.run(entries()), rows


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
