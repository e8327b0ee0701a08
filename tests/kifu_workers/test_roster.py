import asyncio

from kifu._domain.entry import decode
from kifu._domain.fold import fold_summary
from kifu._errors import unavailable
from kifu._eventstore import Partition
from kifu.v1.projection_service_pb2 import ListUnfinishedRequest
from kifu_workers.clocks.alarms import Alarms
from kifu_workers.partition_roster import PartitionRoster
from tests.support.api import eventually, ok


class LateQueries:
    """Gives an old list, and only once it is let."""

    def __init__(self, page):
        self.page, self.let = page, False

    async def list_unfinished(self, _):
        if not self.let:
            raise unavailable("Not yet.")
        return self.page


def test_an_old_list_brings_back_no_match_that_has_ended_and_undoes_no_move(open_site):
    site = open_site()
    ended, moved, still = (site.table() for _ in range(3))

    def listed():
        page = site.run(site.projection.queries.list_unfinished(ListUnfinishedRequest(game="dice")))
        return page.position == 9 and page

    queries = LateQueries(eventually(listed))
    roster = PartitionRoster(Partition("dice"), site.log, queries, lambda *_: None)

    async def start():
        return asyncio.create_task(roster.run())

    async def stop(task):
        task.cancel()
        await asyncio.wait([task])

    following = site.run(start())
    ok(ended.players[0].command(ended.id, "resign"))
    moved.play(1)
    eventually(lambda: roster.progress.position == 11)
    queries.let = True
    eventually(lambda: not roster.unready())
    site.run(stop(following))

    assert {key: one.version for key, one in roster.matches.items()} == {moved.id: 4, still.id: 3}


def test_a_create_that_lands_again_after_its_match_has_ended_is_forgotten(open_site):
    site = open_site(open_seconds=1)
    expired, resigned = ok(site.guest().create("dice"))["matchId"], site.table()
    site.start_workers()
    site.ending(expired)
    resigned.players[0].command(resigned.id, "resign")
    site.ending(resigned.id)
    [roster] = [one for one in site.workers[0]._rosters if one.game == "dice"]

    async def land_again():
        await roster.catch_up(60)
        for match_id in (expired, resigned.id):
            [first, *_] = await site.log.load(match_id)
            roster.tell(match_id, fold_summary(None, decode(first.data)))
        return set(roster.matches)

    assert site.run(land_again()) == {expired, resigned.id}
    eventually(lambda: not roster.matches)


def test_alarms_ring_once_at_their_earliest_and_ended_matches_leave_memory():
    alarms = Alarms()
    for match_id, time_ms in [("a", 30), ("a", 10), ("a", 20), ("b", 15), ("c", 99)]:
        alarms.set(match_id, time_ms)
    for number in range(1000):
        alarms.set(str(number), 5)
        alarms.remove(str(number))

    assert len(alarms._heap) < 100
    assert list(alarms.ringing(9)) == []
    assert list(alarms.ringing(50)) == ["a", "b"]
    assert list(alarms.ringing(50)) == []
