"""Encodes entries and matches for callers, in pieces that can be joined and reused.

What each viewer may see is decided in `kifu._domain.redaction`. This only makes it cheap.
"""

from collections.abc import Callable, Collection
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from google.protobuf import any_pb2, timestamp_pb2

from kifu._domain.entry import DecodedEntry
from kifu._domain.messages import shown_state, shown_terms
from kifu._domain.redaction import event_audience, move_audience, sees
from kifu._domain.state import GAME_CODE, MatchState
from kifu._schema import url_of
from kifu._wire import Fields, Heads
from kifu.rules import Game
from kifu.v1.entry_pb2 import LifecycleEvent
from kifu.v1.match_pb2 import Entry, Match, MoveResult

_ANY, _ENTRY, _MATCH, _RESULT = map(Fields, (any_pb2.Any, Entry, Match, MoveResult))
_TIME = Fields(timestamp_pb2.Timestamp)


def _any_heads(field: Callable[[bytes], bytes], kind: Any) -> Heads:
    """For a field that is an Any. Without a `kind`, it has no type URL."""
    url = _ANY.type_url(url_of(kind).encode()) if kind else b""
    return Heads(lambda value: field(url + _ANY.value(value)))


_packing: Callable[[Any, Any], Heads] = cache(_any_heads)


_NANOS = [_TIME.nanos(ms * 1_000_000) for ms in range(1000)]
_seconds = lru_cache(maxsize=16)(_TIME.seconds)
_command_field = cache(lambda kind: _ENTRY.command(kind.encode()))


class EntryRenderer:
    """One entry, for each viewer."""

    __slots__ = ("_events", "_game", "_move_audience", "body", "decoded", "hash", "privileged")

    def __init__(self, game: Game, entry: DecodedEntry) -> None:
        self._game = game
        self.decoded = entry
        self.body = body = entry.body
        self.hash = entry.hash.hex()
        self._move_audience = move_audience(body)
        self.privileged = set(self._move_audience or ())
        """The seats that see more than a spectator does."""
        self._events: list[tuple[Any, bytes, Collection[int] | None]] = []
        for event in body.events[:]:
            if audience := event_audience(event):
                self.privileged.update(audience)
            elif audience is not None:
                continue
            if data := event.game:
                self._events.append((game.event, data, audience))
            else:
                self._events.append((LifecycleEvent, event.lifecycle.SerializeToString(), audience))

    def entry(self, viewer: int | None) -> bytes:
        """An encoded Entry, without sentences or its command id."""
        body = self.body
        command, (seconds, ms) = body.command, divmod(body.time_ms, 1000)
        kind = command.WhichOneof("kind") or ""
        fields = [
            _ENTRY.version(body.version),
            _ENTRY.hash(self.hash.encode()),
            _ENTRY.time(_seconds(seconds) + _NANOS[ms]),
            _ENTRY.actor(body.actor.SerializeToString()),
            _command_field(kind),
            _ENTRY.to_act(bytes([turn.seat for turn in self.decoded.turns])),
            self._events_field(_ENTRY.events, viewer),
        ]
        if body.HasField("seat"):
            fields.append(_ENTRY.seat(body.seat))
        if kind == "move" and sees(viewer, self._move_audience):
            fields += _packing(_ENTRY.move, self._game.move)[len(move := command.move)], move
        return b"".join(fields)

    def move_result(self) -> bytes:
        """An encoded MoveResult, for the mover."""
        body = self.body
        events = self._events_field(_RESULT.events, body.seat)
        return _RESULT.version(body.version) + _RESULT.hash(self.hash.encode()) + events

    def _events_field(self, field: Callable[[bytes], bytes], viewer: int | None) -> bytes:
        return b"".join(
            [
                _packing(field, kind)[len(data)] + data
                for kind, data, audience in self._events
                if sees(viewer, audience)
            ]
        )


class Heading:
    """The fields of one Match that a move seldom changes, kept encoded until one does."""

    __slots__ = ("_commitment", "_encoded", "_made_from", "_terms")

    def __init__(self) -> None:
        self._made_from: object = None
        self._commitment = self._terms = self._encoded = b""

    def of(self, match: MatchState) -> bytes:
        if match.terms.commitment != self._commitment:
            # A create is rendered before it is stored, and may lose to a retry of itself.
            self._commitment, self._terms, self._made_from = match.terms.commitment, b"", None
        turns = match.turns
        timed = turns if turns and turns[0].running_since_ms else None
        asked = match.draw_offers, match.pause_requests, match.paused_ms, match.paused_by_host
        if (
            made_from := (match.seats, match.status, timed, asked, match.join_by_ms)
        ) != self._made_from:
            self._terms = self._terms or shown_terms(match.terms).SerializeToString()
            self._encoded = self._terms + shown_state(match).SerializeToString()
            self._made_from = made_from
        return self._encoded


class ManyMoves(Exception):
    """A seat has more legal moves than may be listed on the loop that serves moves."""


class MatchRenderer:
    """One version of a match, for each viewer. Each view is built once."""

    __slots__ = ("_heading", "_most_moves", "_shared", "_views", "match")

    def __init__(
        self, match: MatchState, heading: Heading | None = None, most_moves: int | None = 1500
    ) -> None:
        """Where it would list `most_moves` legal moves, it raises `ManyMoves`."""
        self._most_moves = most_moves
        self.match = match
        self._heading = heading or Heading()
        self._shared = b""
        self._views: dict[int | None, bytes] = {}

    def build_views(self) -> None:
        """Build every view now, so that a game's fault shows before the entry is stored."""
        self._view(None)
        if not self.match.rules.one_view_for_all:
            for seat in range(len(self.match.seats)):
                self._view(seat)

    def _view(self, viewer: int | None) -> bytes:
        match = self.match
        if not match.started:
            return b""
        if match.rules.one_view_for_all:
            viewer = None
        if (field := self._views.get(viewer)) is None:
            with GAME_CODE:
                if (view := match.rules.encoded_view(match.state, viewer)) is None:
                    view = match.rules.view(match.state, viewer).SerializeToString()
            field = self._views[viewer] = _packing(_MATCH.view, match.game.view)[len(view)] + view
        return field

    def encoded(self, viewer: int | None) -> bytes:
        """An encoded Match without its options and legal moves, which can be joined on."""
        if not self._shared:
            match = self.match
            self._shared = (
                self._heading.of(match)
                + _MATCH.version(match.version)
                + _MATCH.hash(match.hash.hex().encode())
                + _MATCH.to_act(bytes([turn.seat for turn in match.turns]))
            )
        return self._shared + self._view(viewer)

    def legal_moves(self, seat: int | None, *, type_urls: bool = True) -> bytes:
        """An encoded Match that has only `legal_moves`. Empty unless the seat may move now."""
        match = self.match
        if seat is None or not match.turn_of(seat) or match.paused_ms:
            return b""
        with GAME_CODE:
            if (legal := match.rules.encoded_legal_moves(match.state, seat)) is None:
                legal = map(match.game.moves.encode, match.rules.legal_moves(match.state, seat))
            heads = _packing(_MATCH.legal_moves, match.game.move if type_urls else None)
            moves = [heads[len(move)] + move for move in islice(legal, self._most_moves)]
        if len(moves) == self._most_moves:
            raise ManyMoves
        return b"".join(moves)

    def fill(self, shown: Match, viewer: int | None, *, legal_moves: bool) -> Match:
        """Fills an empty Match, options included."""
        moves = self.legal_moves(viewer) if legal_moves else b""
        options = self.match.options.SerializeToString(deterministic=True)
        head = _packing(_MATCH.options, self.match.game.options)[len(options)]
        shown.MergeFromString(b"".join([self.encoded(viewer), moves, head, options]))
        return shown
