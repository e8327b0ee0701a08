"""Reads the accounts' record of outages and clock steps, and neither migrates nor writes."""

from contextlib import closing

from sqlalchemy import Connection, exc, inspect, select

from kifu._accounts import accounts_database
from kifu._accounts.heartbeats import outages_of, steps_of
from kifu._accounts.tables import clock_steps, heartbeats, outages
from kifu._audit.times import Downtime
from kifu._errors import SetupError
from kifu._sql import DatabaseUnavailable
from kifu_cli.backup import account_rows


async def read_downtime(url: str, game: str) -> Downtime | None:
    """None if there are no accounts there."""

    def read(connection: Connection) -> Downtime | None:
        has_table = inspect(connection).has_table
        if not has_table(outages.name):
            return None
        steps = steps_of(connection, game) if has_table(clock_steps.name) else []
        last_beat = select(heartbeats.c.beat_ms).where(heartbeats.c.part == game)
        return Downtime(
            outages_of(connection, game, superseded_too=True),
            [(step.to_ms, step.from_ms) for step in steps],
            connection.scalar(last_beat) or 0,
        )

    with closing(accounts_database(url)) as accounts:
        try:
            return await accounts.read(read) if account_rows.exists(accounts) else None
        except DatabaseUnavailable as error:
            raise SetupError(str(error)) from None
        except exc.DatabaseError as error:
            cause = str(error.orig).partition("\n")[0]
            raise SetupError(f"The accounts database failed: {cause}.") from None
