"""Who watches which match, and each new entry made into a push for them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from kifu._domain.narration import Narrator
from kifu._game_service.rendering import EntryRenderer, ManyMoves, MatchRenderer
from kifu._game_service.sentences import Sentences
from kifu.v1.game_service_pb2 import Push
from kifu.v1.live_pb2 import Watch

Receiver = Callable[[Push], None]
"""One gateway's channel. It must not change the push, which others may share."""


class _Wants(NamedTuple):
    """All that any watcher behind one channel has asked for."""

    view: bool = False
    legal_moves: bool = False
    type_urls: bool = False
    languages: frozenset[str] = frozenset()

    def and_also(self, watch: Watch) -> "_Wants":
        return _Wants(
            self.view or watch.view or watch.legal_moves,
            self.legal_moves or watch.legal_moves,
            self.type_urls or (watch.legal_moves and not watch.bare_moves),
            self.languages | {watch.language} if watch.language else self.languages,
        )


_NOTHING = _Wants()
_Told = defaultdict[tuple[str, int], Sentences]
"""By language and number of seats."""


class _Watched:
    __slots__ = ("receivers", "version")

    def __init__(self, version: int) -> None:
        self.version = version
        self.receivers: dict[Receiver, _Wants] = {}


class Watchers:
    def __init__(self, on_failure: Callable[[Exception, str], object]) -> None:
        """`on_failure` is told of an error in making a push, with the match's id."""
        self._matches: dict[str, _Watched] = {}
        self._on_failure = on_failure
        self._told: _Told = defaultdict(Sentences)

    def __contains__(self, match_id: str) -> bool:
        return match_id in self._matches

    def __iter__(self) -> Iterator[str]:
        return iter(self._matches)

    def add(self, match_id: str, version: int, receiver: Receiver, watch: Watch) -> None:
        """The receiver is pushed each entry after `version`."""
        watched = self._matches.get(match_id)
        if watched is None:
            watched = self._matches[match_id] = _Watched(version)
        receivers = watched.receivers
        receivers[receiver] = receivers.get(receiver, _NOTHING).and_also(watch)

    def remove(self, match_id: str, receiver: Receiver) -> None:
        if watched := self._matches.get(match_id):
            watched.receivers.pop(receiver, None)
            if not watched.receivers:
                del self._matches[match_id]

    def remove_everywhere(self, receiver: Receiver) -> None:
        for match_id in list(self._matches):
            self.remove(match_id, receiver)

    def recheck(self, match_id: str) -> None:
        """Have every watcher ask again, and so learn what has become of the match."""
        if watched := self._matches.pop(match_id, None):
            for receiver in watched.receivers:
                receiver(Push(match_id=match_id, recheck=True))

    def push(self, after: MatchRenderer, entry: EntryRenderer) -> None:
        """Never raises: the entry is stored, and its author must be told so."""
        match = after.match
        match_id = match.terms.match_id
        watched = self._matches.get(match_id)
        if watched is None or match.version <= watched.version:
            return
        if match.terms.private and entry.body.command.WhichOneof("kind") in ("leave", "release"):
            self.recheck(match_id)
            return
        watched.version = match.version
        pushes: dict[_Wants, Push] = {}
        try:
            for receiver, wants in list(watched.receivers.items()):
                if (push := pushes.get(wants)) is None:
                    push = pushes[wants] = _render(after, entry, wants, self._told)
                receiver(push)
        except ManyMoves:
            self.recheck(match_id)  # What a watcher asks for is made aside, and at its own cost.
        except Exception as error:
            self._on_failure(error, match_id)
            self.recheck(match_id)
        if match.outcome:
            self._matches.pop(match_id, None)


def _render(after: MatchRenderer, entry: EntryRenderer, wants: _Wants, told: _Told) -> Push:
    match, push = after.match, Push()
    push.match_id, push.version = match.terms.match_id, match.version
    push.previous_hash, push.hash = entry.body.previous_hash.hex(), entry.hash
    push.ended = match.outcome is not None
    public = push.public
    public.entry = entry.entry(None)
    if wants.view:
        public.match = after.encoded(None)
    own_words, narrated, seats = False, {}, len(match.seats)
    for language in wants.languages:
        narrator = Narrator(match, None, language)
        narrated[language] = told[language, seats].encoded(narrator, entry.body)
        public.sentences[language] = narrated[language]
        own_words |= narrator.is_personal
    own_views = wants.view and match.started and not match.rules.one_view_for_all
    moving = [turn.seat for turn in match.turns] if wants.legal_moves else ()
    for number in range(seats) if own_words or own_views else {*entry.privileged, *moving}:
        seat = match.seats[number]
        if seat.bot or not seat.player_id:
            continue
        own = push.own[seat.player_id]
        if number in entry.privileged:
            own.entry = entry.entry(number)
        if own_views and (shown := after.encoded(number)) != public.match:
            own.match = shown
        if number in moving and not seat.stand_in:
            own.legal_moves = after.legal_moves(number, type_urls=wants.type_urls)
        for language, sentences in narrated.items():
            if own_words or number in entry.privileged:
                narrator = Narrator(match, number, language)
                sentences = told[language, seats].encoded(narrator, entry.body)
            own.sentences[language] = sentences
    return push
