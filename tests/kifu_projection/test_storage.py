from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, select
from sqlalchemy.schema import CreateIndex, CreateTable

from kifu._errors import SetupError
from kifu_projection.storage import migrate, open_database, write_rows
from kifu_projection.tables import metadata, tallies


def test_the_migrations_make_the_tables_that_the_code_uses(database_url, database):
    with database.transaction(writes=False) as connection:
        options = {"version_table": "projection_version", "compare_type": True}
        assert (
            compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []
        )
        # Rows are written by position, and Alembic compares neither that order nor keys.
        found = inspect(connection)
        for table in metadata.tables.values():
            assert [c["name"] for c in found.get_columns(table.name)] == table.columns.keys()
            key = found.get_pk_constraint(table.name)["constrained_columns"]
            assert key == table.primary_key.columns.keys()


def test_the_migrations_keep_partial_indexes_and_table_options(database):
    def words(statements):
        # SQLite puts the name of a table that was renamed in quotes.
        return sorted("".join(str(one).replace('"', "").split()) for one in statements)

    tables = metadata.tables.values()
    wanted = [*map(CreateTable, tables), *(CreateIndex(i) for t in tables for i in t.indexes)]
    with database.transaction(writes=False) as connection:
        made = connection.exec_driver_sql(
            "SELECT sql FROM sqlite_master"
            " WHERE name LIKE 'projection%' AND name != 'projection_version'"
        ).scalars()
        assert words(made) == words(each.compile(connection) for each in wanted)


@pytest.mark.parametrize("add", [False, True])
def test_many_rows_are_inserted_and_then_replaced_or_added_to(database_url, database, add):
    rows = [(1, "kind", f"{n:04}'%s", n) for n in range(700)]
    with database.transaction(writes=True) as connection:
        write_rows(connection, tallies, rows[:383], changing_from="total", add=add)
        write_rows(connection, tallies, rows, changing_from="total", add=add)
        found = connection.execute(select(tallies).order_by(tallies.c.name)).all()
    assert found == [(*row[:3], n * 2 if add and n < 383 else n) for n, row in enumerate(rows)]


def test_a_damaged_file_is_named_with_the_way_out(tmp_path, file_url):
    (tmp_path / "projection.db").write_bytes(b"not a database " * 100)
    with closing(open_database(file_url)) as damaged, pytest.raises(SetupError, match="rebuild"):
        migrate(damaged)
