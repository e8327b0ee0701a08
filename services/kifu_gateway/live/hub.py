"""Fans each push out to a match's watchers, encoding it once for all who see the same."""

import asyncio
from collections.abc import Mapping

from prometheus_client import Gauge

from kifu._links.link import Link
from kifu._runtime.tasks import Tasks
from kifu._wire import Fields
from kifu.v1.game_service_pb2 import Push, Rendition
from kifu.v1.live_pb2 import LiveResponse, Watch
from kifu.v1.match_pb2 import Update
from kifu_gateway.catalogue import Catalogue, KnownGame
from kifu_gateway.identity import Identity
from kifu_gateway.invitations import Invitations
from kifu_gateway.limits import Quota
from kifu_gateway.live.topic import Topic
from kifu_gateway.live.watcher import Sink, Watcher
from kifu_gateway.shares import Shares

_CROWD = 16
# When a replica is lost, its watchers resume this many at a time, which leaves room for moves.
_MOST_RESUMING = 64

_RESPONSE = Fields(LiveResponse)
_UPDATE = Fields(Update)
_WATCHES = Gauge("kifu_watches", "Watches on this gateway.")


class Hub:
    def __init__(
        self, games: Catalogue, invitations: Invitations, quota: Quota, shares: Shares, tasks: Tasks
    ) -> None:
        self.shares = shares
        self.invitations = invitations
        self.tasks = tasks
        self.resuming = asyncio.Semaphore(_MOST_RESUMING)
        self._games = games
        self._quota = quota
        self._topics: dict[str, Topic[Watcher]] = {}

    def watcher(self, who: Identity, watch: Watch, sink: Sink) -> Watcher:
        """Call its `begin`, and its `end` unless the sink is told that it has ended."""
        match_id = watch.match_id
        game = self._games.of_match(match_id)
        _ = game.schema
        self._quota.take(who)
        if (topic := self._topics.get(match_id)) is None:
            topic = self._topics[match_id] = Topic(game, match_id)
        watcher = Watcher(self, topic, who, watch, sink)
        topic.watchers[watcher] = None
        _WATCHES.inc()
        return watcher

    def forget(self, watcher: Watcher) -> None:
        topic = watcher.topic
        del topic.watchers[watcher]
        self._quota.give_back(watcher.who)
        _WATCHES.dec()
        self.drop_if_unused(topic)

    def drop_if_unused(self, topic: Topic[Watcher]) -> None:
        """Drops a topic with no watchers, once no call that would renew its pushes is in flight."""
        if (
            not topic.watchers
            and not topic.calls_in_flight
            and self._topics.get(topic.match_id) is topic
        ):
            del self._topics[topic.match_id]
            if topic.link:
                topic.link.unwatch(topic.match_id)

    def routes_changed(self, game: KnownGame) -> None:
        for topic in self._topics.values():
            link = topic.link
            if topic.game is game and link and link is not game.replicas.route(topic.match_id):
                link.unwatch(topic.match_id)
                _start_over(topic)

    def deliver(self, link: Link, push: Push) -> None:
        if (topic := self._topics.get(match_id := push.match_id)) is None or topic.link is not link:
            # A slow watch can reach a replica after it was left, and lacks what the others want.
            link.unwatch(match_id)
            return
        if push.recheck:
            _start_over(topic)
            return
        version, digest, previous = push.version, push.hash, push.previous_hash
        topic.latest = max(topic.latest, version)
        own: Mapping[str, Rendition] = push.own or {}
        crowded = len(topic.watchers) > _CROWD
        encoded: dict[object, bytes] = {}
        served = []
        for watcher in topic.watchers:
            if watcher.catching_up or version <= (watcher.version or 0):
                continue
            if watcher.version != version - 1 or watcher.hash != previous:
                watcher.resume()
                continue
            sink, player_id = watcher.sink, watcher.who.id
            seated = player_id in own
            key = seated and player_id, watcher.wants, sink.encode
            if (data := encoded.get(key)) is None:
                mine = own[player_id] if seated else None
                response = _update(match_id, push.public, mine, *watcher.wants)
                if (data := watcher.encode(response)) is None:
                    watcher.resume()
                    continue
                encoded[key] = data
            sink.write(data, crowded and not seated)
            watcher.version, watcher.hash = version, digest
            served.append(watcher)
        if push.ended:
            topic.link = None
            for watcher in served:
                watcher.finish()


def _start_over(topic: Topic[Watcher]) -> None:
    topic.forget_replica()
    for watcher in topic.watchers:
        watcher.resume()


def _update(
    match_id: str,
    public: Rendition,
    own: Rendition | None,
    view: bool,
    legal_moves: bool,
    language: str,
) -> bytes:
    entry = (own and own.entry) or public.entry
    if language:
        entry += (own or public).sentences.get(language, b"")
    update = _UPDATE.match_id(match_id.encode()) + _UPDATE.entry(entry)
    if view:
        match = (own and own.match) or public.match
        update += _UPDATE.match(match + own.legal_moves if own and legal_moves else match)
    return _RESPONSE.update(update)
