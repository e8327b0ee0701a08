"""A replica that a gateway has left can still push, with less than the watchers want."""

from functools import partial

from kifu._links.local import LocalLink
from kifu.v1.game_service_pb2 import Call
from kifu.v1.live_pb2 import Watch
from tests.kifu_workers.site import Site


def test_a_push_from_a_replica_that_was_left_is_dropped_and_that_replica_is_told(tmp_path):
    with Site(tmp_path) as site:
        table, strays = site.table(), []
        left = LocalLink(site.services["dice"])
        deliver = partial(site.gateway._hub.deliver, left)
        left.on_push = lambda push: (strays.append(push.version), deliver(push))
        site.run(left.send(Call(match_id=table.id, follow=Watch())))
        with table.players[1].socket() as live:
            live.watch(table.id, after=3, legalMoves=True).next()
            table.play(2)
            updates = live.updates_until(5)
    assert [update["match"]["version"] for update in updates] == [4, 5]
    assert strays == [4]
