"""A record's match in sentences, and its board at any version."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.console import Console, RenderableType
from rich.segment import Segment, Segments

from kifu._domain.narration import Narrator
from kifu._domain.redaction import bare_event, event_audience, sees
from kifu._domain.state import MatchState
from kifu.rules import Scene, Text
from kifu.v1.entry_pb2 import EntryBody, Event
from kifu_cli.auditing.output import printable, say

_SEAT = Text("Seat {}", "席{}")
_SPECTATOR = Text("a spectator", "観戦者")
_POSITION = Text("{0}, version {1} of {2}, as {3} saw it", "{0}: 全{2}版中の第{1}版、{3}の視点")
_NO_BOARD = Text("There is no board yet: seats are free.", "空席があり、盤面はまだありません。")
_TO_ACT = Text("To act: {}", "手番: {}")
_ONLY = Text("(seen only by {})", "（{}だけに表示）")
_UNSEEN = Text("(seen by nobody)", "（誰にも非表示）")


@dataclass(frozen=True)
class Onlooker:
    seat: int | None
    """None is a spectator."""
    sees_all: bool
    language: str
    names: Sequence[str]

    def sees(self, event: Event) -> bool:
        return self.sees_all or sees(self.seat, event_audience(event))


class Told(NamedTuple):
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


def tell(
    match: MatchState | None, bodies: Sequence[EntryBody], onlooker: Onlooker
) -> Iterator[Told]:
    """Each event that the onlooker sees. Without a `match` there are no sentences."""
    narrator = match and Narrator(match, onlooker.seat, onlooker.language, onlooker.names)
    for body in bodies:
        for place, event in enumerate(body.events):
            if not onlooker.sees(event):
                continue
            line = narrator.line(bare_event(match.game, event)) if match and narrator else ""
            yield Told(body, place, line)


def show_story(match: MatchState, onlooker: Onlooker, told: Iterable[Told]) -> None:
    say(f"{match.game.title.into(onlooker.language)}: {match.terms.match_id}")
    for name, seat in zip(onlooker.names, match.seats, strict=True):
        if seat.player_id:
            say(f"{name}: {seat.player_id}")
    say()
    _say_sentences(told, onlooker, len(str(match.version)))


def show_position(match: MatchState, onlooker: Onlooker, told: Iterable[Told], last: int) -> None:
    language = onlooker.language
    viewer = _SPECTATOR.into(language) if onlooker.seat is None else onlooker.names[onlooker.seat]
    title = match.game.title.into(language)
    say(_POSITION.into(language).format(title, match.version, last, viewer))
    _say_sentences(told, onlooker, 1)
    say()
    if not match.started:
        say(_NO_BOARD.into(language))
        return
    _show_board(match, onlooker)
    if match.turns:
        say(_TO_ACT.into(language).format(", ".join(onlooker.names[t.seat] for t in match.turns)))


def _say_sentences(told: Iterable[Told], onlooker: Onlooker, width: int) -> None:
    numbered = 0
    for each in told:
        if not each.sentence:
            continue
        number = "" if each.body.version == numbered else str(each.body.version)
        numbered, aside = each.body.version, ""
        if (seats := each.audience) is not None:
            viewers = ", ".join(onlooker.names[s] for s in seats if s < len(onlooker.names))
            aside = " " + (_ONLY if seats else _UNSEEN).into(onlooker.language).format(viewers)
        say(f"{number:>{width}}  {each.sentence}{aside}")


def _show_board(match: MatchState, onlooker: Onlooker) -> None:
    view, names = match.view(onlooker.seat), [printable(name) for name in onlooker.names]
    scene = Scene(match.options, view, onlooker.seat, onlooker.language, names)
    say_board(match.game.presenter.board(scene))


def say_board(board: RenderableType) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    # A board may quote what players typed, and rich passes escape sequences on.
    pieces = [
        Segment("\n".join(map(printable, piece.text.split("\n"))), piece.style)
        for piece in console.render(board)
    ]
    console.print(Segments(pieces), soft_wrap=True)
