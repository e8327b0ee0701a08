"""Who follows which match, and each new entry made into a push for them."""

from collections.abc import Callable
from typing import NamedTuple

import structlog

from kifu._domain.sight import Sight, encoded_legal_moves, encoded_match
from kifu._domain.state import MatchState
from kifu._domain.telling import Teller
from kifu._game_service.metrics import GameMetrics
from kifu.v1.game_service_pb2 import Push, Rendition
from kifu.v1.live_pb2 import Watch
from kifu.v1.match_pb2 import Entry

Receiver = Callable[[Push], None]
"""One channel. It must not change the push, which others may share."""

log = structlog.get_logger()


class _Wants(NamedTuple):
    """All that any watcher behind one channel has asked for."""

    view: bool = False
    legal_moves: bool = False
    languages: frozenset[str] = frozenset()

    def and_also(self, watch: Watch) -> "_Wants":
        return _Wants(
            self.view or watch.view or watch.legal_moves,
            self.legal_moves or watch.legal_moves,
            self.languages | {watch.language} if watch.language else self.languages,
        )


_NOTHING = _Wants()


class _Following:
    __slots__ = ("receivers", "version")

    def __init__(self, version: int) -> None:
        self.version = version
        self.receivers: dict[Receiver, _Wants] = {}


class Followers:
    def __init__(self, metrics: GameMetrics) -> None:
        self._matches: dict[str, _Following] = {}
        self._metrics = metrics

    def __contains__(self, match_id: str) -> bool:
        return match_id in self._matches

    def add(self, match_id: str, version: int, receiver: Receiver, watch: Watch) -> None:
        """The receiver is pushed each entry after `version`."""
        following = self._matches.get(match_id)
        if following is None:
            following = self._matches[match_id] = _Following(version)
        receivers = following.receivers
        receivers[receiver] = receivers.get(receiver, _NOTHING).and_also(watch)

    def remove(self, match_id: str, receiver: Receiver) -> None:
        if following := self._matches.get(match_id):
            following.receivers.pop(receiver, None)
            if not following.receivers:
                del self._matches[match_id]

    def remove_everywhere(self, receiver: Receiver) -> None:
        for match_id in list(self._matches):
            self.remove(match_id, receiver)

    def recheck(self, match_id: str) -> None:
        """Have every watcher follow again, and so learn what has become of the match."""
        if following := self._matches.pop(match_id, None):
            for receiver in following.receivers:
                receiver(Push(match_id=match_id, recheck=True))

    def recheck_all(self) -> None:
        for match_id in list(self._matches):
            self.recheck(match_id)

    def tell(self, match: MatchState, sight: Sight) -> None:
        match_id = match.terms.match_id
        following = self._matches.get(match_id)
        if following is None or match.version <= following.version:
            return
        if match.terms.private and sight.body.command.HasField("leave"):
            self.recheck(match_id)
            return
        following.version = match.version
        pushes: dict[_Wants, Push] = {}
        try:
            for receiver, wants in list(following.receivers.items()):
                if (push := pushes.get(wants)) is None:
                    push = pushes[wants] = _render(match, sight, wants)
                receiver(push)
        except Exception:
            log.exception("rules_failed", match_id=match_id, version=match.version)
            self._metrics.rules_failed.inc()
            self.recheck(match_id)
        if match.outcome:
            self._matches.pop(match_id, None)


def _render(match: MatchState, sight: Sight, wants: _Wants) -> Push:
    push = Push()
    push.match_id, push.version = match.terms.match_id, match.version
    push.previous_hash, push.hash = sight.body.previous_hash.hex(), match.hash.hex()
    push.ended = match.outcome is not None
    public = push.public
    public.entry = sight.entry(None)
    if wants.view:
        public.match = encoded_match(match, None)
    if wants.languages:
        _add_tellings(public, match, sight, None, wants)
    own_views = wants.view and match.started and not match.terms.rules.one_view_for_all
    if not (sight.privileged or own_views or wants.legal_moves or wants.languages):
        return push
    for seat, place in enumerate(match.places):
        if place.bot or not place.player_id:
            continue
        own = push.own[place.player_id]
        if seat in sight.privileged:
            own.entry = sight.entry(seat)
        if own_views and (shown := encoded_match(match, seat)) != public.match:
            own.match = shown
        if wants.legal_moves:
            own.legal_moves = encoded_legal_moves(match, seat)
        _add_tellings(own, match, sight, seat, wants)
    return push


def _add_tellings(
    rendition: Rendition, match: MatchState, sight: Sight, seat: int | None, wants: _Wants
) -> None:
    for language in wants.languages:
        sentences = Teller(match, seat, language).sentences(sight.body)
        rendition.sentences[language] = Entry(sentences=sentences).SerializeToString()
