"""A record's match in sentences, and its board at any version."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from rich.console import Console, RenderableType
from rich.segment import Segment, Segments

from kifu._audit.times import moment
from kifu._domain.entry import turns_of
from kifu._domain.narration import Narrator
from kifu._domain.redaction import bare_event, event_audience, sees
from kifu._domain.state import MatchState
from kifu.rules import Scene, Text
from kifu.v1.entry_pb2 import EntryBody, Event, TurnsSet
from kifu_cli.auditing.output import printable, say

_SEAT = Text("Seat {}", "席{}")
_SPECTATOR = Text("a spectator", "観戦者")
_POSITION = Text("{0}, version {1} of {2}, as {3} saw it", "{0}: 全{2}版中の第{1}版、{3}の視点")
_NO_BOARD = Text("There is no board yet: seats are free.", "空席があり、盤面はまだありません。")
_TO_ACT = Text("To act: {}", "手番: {}")
_ONLY = Text("(seen only by {})", "（{}だけに表示）")
_UNSEEN = Text("(seen by nobody)", "（誰にも非表示）")


@dataclass(frozen=True)
class Viewer:
    seat: int | None
    """None is a spectator."""
    sees_all: bool
    language: str
    names: Sequence[str]

    def sees(self, event: Event) -> bool:
        return self.sees_all or sees(self.seat, event_audience(event))


class NarratedEvent(NamedTuple):
    body: EntryBody
    place: int
    """Among the entry's events, from 0."""
    sentence: str

    @property
    def audience(self) -> list[int] | None:
        seats = event_audience(self.body.events[self.place])
        return None if seats is None else list(seats)


def seat_names(given: Sequence[str], seats: int, language: str) -> list[str]:
    named = dict(enumerate(name.strip() for name in given))
    return [named.get(seat) or _SEAT.into(language).format(seat) for seat in range(seats)]


def narrate(
    match: MatchState | None, bodies: Sequence[EntryBody], viewer: Viewer
) -> Iterator[NarratedEvent]:
    """Each event that the viewer sees. Without a `match` there are no sentences."""
    narrator = match and Narrator(match, viewer.seat, viewer.language, viewer.names)
    for body in bodies:
        for place, event in enumerate(body.events):
            if not viewer.sees(event):
                continue
            line = narrator.line(bare_event(match.game, event)) if match and narrator else ""
            yield NarratedEvent(body, place, line)


def show_match(match: MatchState, viewer: Viewer, narrated: Iterable[NarratedEvent]) -> None:
    say(f"{match.game.title.into(viewer.language)}: {match.terms.match_id}")
    for name, seat in zip(viewer.names, match.seats, strict=True):
        if seat.player_id:
            say(f"{name}: {seat.player_id}")
    say()
    _say_sentences(match, narrated, viewer, len(str(match.version)))


def show_position(
    match: MatchState, viewer: Viewer, narrated: Iterable[NarratedEvent], last: int
) -> None:
    language = viewer.language
    whose = _SPECTATOR.into(language) if viewer.seat is None else viewer.names[viewer.seat]
    title = match.game.title.into(language)
    say(_POSITION.into(language).format(title, match.version, last, whose))
    _say_sentences(match, narrated, viewer, 1)
    say()
    if not match.started:
        say(_NO_BOARD.into(language))
        return
    _show_board(match, viewer)
    if match.turns:
        say(_TO_ACT.into(language).format(", ".join(viewer.names[t.seat] for t in match.turns)))


def _say_sentences(
    match: MatchState, narrated: Iterable[NarratedEvent], viewer: Viewer, width: int
) -> None:
    narrator = Narrator(match, viewer.seat, viewer.language, viewer.names)
    for version, events in groupby(narrated, lambda event: event.body.version):
        lines = []
        for event in events:
            body = event.body
            if event.sentence and not _is_of_clocks(body.events[event.place]):
                lines.append(event.sentence + _who_saw(event, viewer))
        if match.terms.has_clock:
            lines.append(_clocks(body, narrator))
        for number, line in enumerate(lines):
            say(f"{'' if number else version:>{width}}  {line}")


def _is_of_clocks(event: Event) -> bool:
    return event.lifecycle.WhichOneof("kind") in ("bank_set", "turns_set")


def _clocks(body: EntryBody, narrator: Narrator) -> str:
    """An entry's time, with the banks and deadlines that everyone could see after it."""
    banks = (one.lifecycle.bank_set for one in body.events if one.lifecycle.HasField("bank_set"))
    lines = map(narrator.line, [*banks, TurnsSet(turns=turns_of(body))])
    return " ".join([f"[{moment(body.time_ms)}]", *filter(None, lines)])


def _who_saw(event: NarratedEvent, viewer: Viewer) -> str:
    if (seats := event.audience) is None:
        return ""
    names = ", ".join(viewer.names[seat] for seat in seats if seat < len(viewer.names))
    return " " + (_ONLY if seats else _UNSEEN).into(viewer.language).format(names)


def _show_board(match: MatchState, viewer: Viewer) -> None:
    view, names = match.view(viewer.seat), [printable(name) for name in viewer.names]
    scene = Scene(match.options, view, viewer.seat, viewer.language, names)
    say_board(match.game.presenter.board(scene))


def say_board(board: RenderableType) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    # A board may quote what players typed, and rich passes escape sequences on.
    pieces = [
        Segment("\n".join(map(printable, piece.text.split("\n"))), piece.style)
        for piece in console.render(board)
    ]
    console.print(Segments(pieces), soft_wrap=True)
