"""Who follows which match, and each new entry made into a push for them."""

from collections.abc import Callable
from typing import NamedTuple

import structlog

from kifu._match.sight import entry_for, legal_moves_for, match_for, privileged_seats, view_for
from kifu._match.state import MatchState
from kifu._match.telling import Teller
from kifu._service.metrics import GameMetrics
from kifu.v1.entry_pb2 import EntryBody
from kifu.v1.game_service_pb2 import Push, Rendition
from kifu.v1.live_pb2 import Watch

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

    def tell(self, match: MatchState, body: EntryBody) -> None:
        match_id = match.terms.match_id
        following = self._matches.get(match_id)
        if following is None or match.version <= following.version:
            return
        if match.terms.private and body.command.HasField("leave"):
            self.recheck(match_id)
            return
        following.version = match.version
        pushes: dict[_Wants, Push] = {}
        try:
            for receiver, wants in list(following.receivers.items()):
                if (push := pushes.get(wants)) is None:
                    push = pushes[wants] = _render(match, body, wants)
                receiver(push)
        except Exception:
            log.exception("rules_failed", match_id=match_id, version=match.version)
            self._metrics.rules_failed.inc()
            self.recheck(match_id)
        if match.outcome:
            self._matches.pop(match_id, None)


def _render(match: MatchState, body: EntryBody, wants: _Wants) -> Push:
    terms = match.terms
    push = Push(
        match_id=terms.match_id,
        version=match.version,
        previous_hash=body.previous_hash,
        ended=match.outcome is not None,
    )
    public = push.renditions.add(entry=entry_for(terms.game, body, match.hash, None))
    if wants.view:
        public.match.CopyFrom(match_for(match, None, options=False, legal_moves=False))
    _add_tellings(public, match, body, None, wants)
    privileged = privileged_seats(body)
    own_views = wants.view and match.started and not terms.rules.one_view_for_all
    if not (privileged or own_views or wants.legal_moves or wants.languages):
        return push
    for seat, place in enumerate(match.places):
        if place.bot or not place.player_id:
            continue
        own = push.renditions.add(player_id=place.player_id)
        if seat in privileged:
            own.entry.CopyFrom(entry_for(terms.game, body, match.hash, seat))
        if own_views:
            view = view_for(match, seat).SerializeToString()
            if view != public.match.view.value:
                own.match.CopyFrom(public.match)
                own.match.view.value = view
        if wants.legal_moves:
            own.legal_moves.extend(legal_moves_for(match, seat))
        _add_tellings(own, match, body, seat, wants)
    return push


def _add_tellings(
    rendition: Rendition, match: MatchState, body: EntryBody, seat: int | None, wants: _Wants
) -> None:
    for language in wants.languages:
        sentences = Teller(match, seat, language).sentences(body)
        rendition.tellings.add(language=language, sentences=sentences)
