from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from kifu._accounts import MIGRATIONS, players
from kifu._accounts.tables import metadata
from kifu._sql import Database


def test_accounts_from_before_the_workers_keep_their_rows_and_get_the_declared_tables(database_url):
    accounts = Database(database_url, "accounts")
    with accounts.transaction(writes=True) as connection:
        accounts.upgrade(connection, MIGRATIONS, "1")
        guest = players.add_guest(connection, "Guest")
    accounts.migrate(MIGRATIONS)

    with accounts.transaction(writes=False) as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "accounts_version"})
        assert compare_metadata(context, metadata) == []
        assert players.find(connection, [guest.player_id]) == {guest.player_id: guest}
    accounts.close()
