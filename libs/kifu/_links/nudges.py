"""How gateways and workers wake each other. They have no link but the games' services."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from kifu._links.replicas import Replicas
from kifu.v1.game_service_pb2 import Nudge


class Nudges:
    """A nudge can be lost, so whoever listens must also look now and then."""

    def __init__(self, games: Mapping[str, Replicas]) -> None:
        self._games = games

    def send(self, topic: Nudge.Topic.ValueType, ids: Iterable[str] = ()) -> None:
        links = (link for replicas in self._games.values() for link in replicas.up)
        if link := next(links, None):
            link.nudge(Nudge(topic=topic, ids=ids))

    def listen(
        self, topic: Nudge.Topic.ValueType, listener: Callable[[Sequence[str]], None]
    ) -> None:
        def hear(nudge: Nudge) -> None:
            if nudge.topic == topic:
                listener(nudge.ids)

        for replicas in self._games.values():
            replicas.nudged.append(hear)
