"""Copies of the workers that share a log's partitions."""

import asyncio

import pytest

from kifu._accounts import departures
from kifu._partitions import partition_of
from tests.kifu_workers.receiver import SHORT, Receiver, short_match, types
from tests.support.api import Table, eventually, ok


def roster_of(copy):
    return next(one for one in copy._rosters if one.game == "dice")


@pytest.fixture
def site(open_site_on_each, monkeypatch):
    monkeypatch.setattr("kifu._leases._RENEW_SECONDS", 0.25)
    site = open_site_on_each(partitions=4).start_workers(2, sharing=True)
    eventually(lambda: all(len(roster_of(copy).served) == 2 for copy in site.workers))
    return site


def in_every_partition(make):
    made = {}
    while len(made) < 4:
        match_id = make()
        made[partition_of(match_id, 4)] = match_id
    return list(made.values())


def test_each_copy_holds_its_own_matches_and_one_takes_over_from_another_that_dies(site):
    with Receiver() as receiver:
        receiver.register(site.host())
        running = in_every_partition(lambda: site.table().id)
        before = in_every_partition(lambda: short_match(site))
        for match_id in before:
            assert types(receiver.until_the_end(match_id)) == SHORT
        heir, dying = map(roster_of, site.workers)
        for roster in heir, dying:
            eventually(lambda roster=roster: len(roster.matches.keys() & running) == 2)

        eventually(lambda: not receiver.deliveries(state="STATE_PENDING"))
        site.workers[1]._sharing._leases.give_up = lambda: asyncio.sleep(0)
        site.run(site.workers.pop().stop())
        for match_id in in_every_partition(lambda: short_match(site)):
            assert types(receiver.until_the_end(match_id)) == SHORT
        eventually(lambda: heir.matches.keys() >= {*running})
        assert all(types(receiver.taken(match_id)) == SHORT for match_id in before)


def test_a_player_who_is_erased_leaves_the_matches_of_every_copy(site):
    leaver, tables = site.guest(), []

    def seat():
        other = site.guest()
        tables.append(Table([leaver, other], "dice", seatCount=2, options={"dice": 1}))
        return tables[-1].id

    in_every_partition(seat)
    ok(site.host().delete(f"/v1/players/{leaver.id}?forfeit=true"))
    eventually(lambda: not site.sql(lambda db: departures.is_pending(db, leaver.id)))
    assert all("release" in site.commands(table.id) for table in tables)
