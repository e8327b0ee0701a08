"""Makes the accounts ready for use."""

from sqlalchemy import exc, select

from kifu._accounts import MIGRATIONS
from kifu._accounts.tables import facts
from kifu._errors import SetupError
from kifu._keyring import KeyRing
from kifu._sql import Database, upsert


def prepare_accounts(database: Database, ring: KeyRing) -> None:
    """Blocks. Migrates, and refuses any key ring but the first that it met."""
    try:
        database.migrate(MIGRATIONS)
        with database.transaction(writes=True) as connection:
            first = upsert(connection, facts).values(name="ring", value=ring.id)
            connection.execute(first.on_conflict_do_nothing())
            known = connection.scalar(select(facts.c.value).where(facts.c.name == "ring"))
    except exc.DatabaseError as error:
        cause = str(error.orig).strip().partition("\n")[0]
        raise SetupError(
            f"The accounts database can't be used: {cause}. If it is damaged, restore a backup."
        ) from None
    if known != ring.id:
        raise SetupError(
            f"The key file holds ring {ring.id}, but these accounts were made with ring {known}."
            " Put that key file back."
        )
