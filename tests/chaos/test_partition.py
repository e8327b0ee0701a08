import asyncio

import pytest

from kifu._eventstore import Partition, StoreUnavailable
from tests.chaos.cluster import NODES, Cluster
from tests.support.log_entries import GAME, match
from tests.support.nats import Nats


@pytest.mark.heavy
async def test_a_leader_that_is_cut_off_is_not_believed_and_its_clients_leave_it(tmp_path):
    async with Cluster(tmp_path, games=()) as cluster, await cluster.nats.open_event_store() as log:
        await log.prepare(GAME)
        await log.append(match(1), b"first", 0)
        old = await cluster.leader(GAME)
        near = Nats([cluster.nats.urls[NODES.index(old)]], cluster.ring)
        while log._link._urls[-1] != near.url:
            await log._link._client.close()
            await log.last_position(Partition(GAME))
        async with await near.open_event_store() as stranded:
            assert await stranded.last_position(Partition(GAME)) == 1
            stranded._seconds = 2

            links = [link for link in cluster.switchboard.links if old in link]
            cluster.switchboard.switch("black_hole", links)
            assert await log.append(match(1), b"second", 1) == 2

            reads = stranded.load(match(1)), stranded.last_position(Partition(GAME))
            outcomes = await asyncio.gather(*reads, return_exceptions=True)
            assert all(isinstance(outcome, StoreUnavailable) for outcome in outcomes), outcomes
