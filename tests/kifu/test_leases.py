from contextlib import closing
from types import SimpleNamespace

import pytest
from sqlalchemy import MetaData

from kifu._leases import Leases, lease_table
from kifu._partitions import partitions_of
from kifu._sql import Database, DatabaseUnavailable

ALL = partitions_of("bossa", 8)
TABLE = lease_table("leases", MetaData())


@pytest.fixture
def database(database_url):
    with closing(Database(database_url, "test")) as opened:
        TABLE.create(opened.engine)
        yield opened


CLOCK = SimpleNamespace(now=0, monotonic=lambda: CLOCK.now)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setattr("kifu._leases.time", CLOCK)


async def rounds(count, *copies, seconds=1):
    for _ in range(count):
        CLOCK.now += seconds
        for copy in copies:
            await copy.renew(["bossa"])
    return [copy.own(ALL) for copy in copies]


async def test_copies_share_evenly_and_take_over_from_one_that_leaves_or_dies(database):
    a, b, c, d = (Leases(database, TABLE, name) for name in "abcd")
    shares = await rounds(8, a, b, c, d)
    assert [len(share) for share in shares] == [2] * 4
    assert sorted(one for share in shares for one in share) == ALL

    await d.give_up()
    shares = await rounds(1, a, b, c)
    assert sorted(one for share in shares for one in share) == ALL
    assert await rounds(2, a, b) == shares[:2]
    first, second = await rounds(2, a, b)
    assert (len(first), sorted(first + second)) == (4, ALL)

    assert (await rounds(2, a, b, c)) == shares
    assert await rounds(1, Leases(database, TABLE, "c")) == shares[2:]


async def test_renewals_in_quick_succession_end_no_other_lease(database):
    a, b = (Leases(database, TABLE, name) for name in "ab")
    share, _ = await rounds(2, a, b)
    assert await rounds(10, a, seconds=0.01) == [share] != [ALL]


async def test_a_game_is_shared_only_among_the_copies_that_have_it(database):
    a, b = (Leases(database, TABLE, name) for name in "ab")
    await b.renew(["other"])
    assert await rounds(1, a) == [ALL]


async def test_a_copy_that_loses_the_database_serves_everything(database, monkeypatch):
    async def fail(_):
        raise DatabaseUnavailable

    a, b = (Leases(database, TABLE, name) for name in "ab")
    await rounds(2, a, b)
    monkeypatch.setattr(database, "read", fail)
    sizes = []
    for _ in range(3):
        with pytest.raises(DatabaseUnavailable):
            await a.renew(["bossa"])
        sizes.append(len(a.own(ALL)))
    assert sizes == [4, 4, 8]
