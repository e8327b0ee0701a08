"""A match in sentences: the lifecycle's own, and the game's through its presenter."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from google.protobuf.message import Message

from kifu._domain.redaction import events_seen
from kifu._domain.state import GAME_CODE, MatchState
from kifu._time import timestamp
from kifu.rules import Scene, Text
from kifu.v1 import entry_pb2 as pb
from kifu.v1.table_pb2 import Outcome

LANGUAGES = ("en", "ja")

# Unicode sets these 32 code points aside for a program's own use. Each stands for a seat's name.
_FIRST_MARK = 0xFDD0
_MARKS = [chr(_FIRST_MARK + seat) for seat in range(32)]
_MARK = re.compile(f"([{_MARKS[0]}-{_MARKS[-1]}])")

_LIFECYCLE: dict[type[Message], Text] = {
    pb.MatchCreated: Text("The match is opened.", "対局が作られました。"),
    pb.SeatTaken: Text("{name} takes a seat.", "{name}が席に着きました。"),
    pb.SeatVacated: Text("A player leaves the table.", "一人が席を立ちました。"),
    pb.MatchStarted: Text("The match begins.", "対局開始です。"),
    pb.SeatResigned: Text("{name} resigns.", "{name}が投了しました。"),
    pb.SeatTimedOut: Text("{name} runs out of time.", "{name}は時間切れです。"),
    pb.ClockExtended: Text(
        "{name} gets back the time that an outage took.", "障害の分、{name}の持ち時間が延びました。"
    ),
    pb.SeatDeclined: Text("A player declines their seat.", "一人が対局を辞退しました。"),
    pb.JoinByExtended: Text(
        "The time to join is extended by an outage.", "障害の分、着席の期限が延びました。"
    ),
    pb.DrawOffered: Text("{name} offers a draw.", "{name}が引き分けを申し出ました。"),
    pb.PauseAsked: Text("{name} asks for a pause.", "{name}が中断を求めました。"),
    pb.PauseWithdrawn: Text(
        "{name} no longer asks for a pause.", "{name}が中断の求めを取り下げました。"
    ),
    pb.MatchPaused: Text("The match is paused.", "対局を中断しました。"),
    pb.MatchResumed: Text("The match is resumed.", "対局を再開しました。"),
    pb.StandInSeated: Text("A bot stands in for {name}.", "ボットが{name}の代役を務めます。"),
    pb.SeatRetaken: Text("{name} is back.", "{name}が席に戻りました。"),
    pb.SeatForfeited: Text("The seat of {name} is forfeited.", "{name}は棄権となりました。"),
    pb.MatchAdjudicated: Text("The host decides the match.", "運営が勝敗を裁定しました。"),
    pb.ClockSteppedBack: Text(
        "The server's clock was set back, which cost nobody time.",
        "サーバーの時計が戻されました。持ち時間に影響はありません。",
    ),
}
_PAUSED_BY_HOST = Text("The host pauses the match.", "運営が対局を中断しました。")
_NOTE = Text(" The host's note: {note}", "運営の記録: {note}")
_BANK = Text("{name} has {time} left.", "{name}の残り時間は{time}です。")
_DEADLINE = Text("{name} must move by {time}.", "{name}の着手の期限は{time}です。")
_PLACES = Text("Places: {}.", "順位: {}。")
_SCORES = Text("Scores: {}.", "得点: {}。")
_ENDINGS = {
    Outcome.KIND_WIN: Text("Won by {name}.", "{name}の勝ちです。"),
    Outcome.KIND_DRAW: Text("The match is a draw.", "引き分けです。"),
    Outcome.KIND_ALL_LOSE: Text("Everyone loses.", "全員の負けです。"),
    Outcome.KIND_NO_RESULT: Text("The match ends with no result.", "勝敗なしで終了しました。"),
}
_REASONS = {
    "aborted": Text("The host aborted it.", "運営により中止されました。"),
    "expired": Text("It waited in vain.", "待っても対局が進まなかったためです。"),
    "no_show": Text("Not everyone came to play.", "対局に現れない人がいたためです。"),
    "agreed": Text("The players agreed on it.", "合意によるものです。"),
    "too_long": Text("It reached the limit on its length.", "長さの上限に達しました。"),
}


class _WatchedScene(Scene[Any, Any]):
    """A scene that builds its view only if a presenter asks, and notes what it was asked for."""

    __slots__ = ("_match", "_options", "_seat", "_view", "is_personal", "looks")
    __setattr__ = object.__setattr__

    def __init__(
        self, options: Any, view: Any, seat: int | None, language: str, names: Sequence[str]
    ) -> None:
        """`view` may be the match, which then gives it."""
        self._options, self.language, self.names = options, language, names  # type: ignore[misc]
        self._match = view if isinstance(view, MatchState) else None
        self._view = None if self._match else view
        self._seat = seat
        self.is_personal = False
        self.looks = 0

    @property
    def options(self) -> Any:
        self.looks += 1
        return self._options

    @property
    def seat(self) -> int | None:
        self.looks += 1
        self.is_personal = True
        return self._seat

    @property
    def view(self) -> Any:
        self.looks += 1
        if match := self._match:
            self.is_personal |= not match.rules.one_view_for_all
            if self._view is None:
                self._view = match.view(self._seat) if match.started else match.game.view()
        return self._view


class Narrator:
    """Narrates the entries up to `match`, as one seat may see them."""

    def __init__(
        self, match: MatchState, seat: int | None, language: str, names: Sequence[str] = ()
    ) -> None:
        self.game = match.game
        self.seat = seat
        names = names or _MARKS[: len(match.seats)]
        self._scene = _WatchedScene(match.options, match, seat, language, names)

    @property
    def is_personal(self) -> bool:
        """Whether another seat might be told the same events in other words than these were."""
        return self._scene.is_personal

    @property
    def looks(self) -> int:
        """At the options, the view or the seat. A line that took none would do for any match."""
        return self._scene.looks

    def lines(self, body: pb.EntryBody) -> list[str]:
        """An entry's sentences as text, with the names that were given."""
        told = map(self.line, events_seen(self.game, body, self.seat))
        return [line for line in told if line]

    def parts(self, line: str) -> Iterator[str | int]:
        """A line of a narrator that was given no names: its words, and the seats to be named."""
        seats = len(self._scene.names)
        for piece in _MARK.split(line):
            if len(piece) == 1 and 0 <= (seat := ord(piece) - _FIRST_MARK) < seats:
                yield seat
            elif piece:
                yield piece

    def line(self, event: Message) -> str:
        if event.DESCRIPTOR.file is not pb.DESCRIPTOR:
            with GAME_CODE:
                return self.game.presenter.sentence(event, self._scene)
        if isinstance(event, pb.MatchEnded):
            return self._ending(event.outcome)
        return self._lifecycle_line(event)

    def _lifecycle_line(self, event: Message) -> str:
        language, names = self._scene.language, self._scene.names
        if isinstance(event, pb.BankSet):
            left = timedelta(seconds=event.bank_ms // 1000)
            return _BANK.into(language).format(name=names[event.seat], time=left)
        if isinstance(event, pb.TurnsSet):
            return " ".join(
                _DEADLINE.into(language).format(name=names[turn.seat], time=due.ToJsonString())
                for turn in event.turns
                if (due := timestamp(turn.deadline_ms)).seconds
            )
        by_host = isinstance(event, pb.MatchPaused) and event.by_host
        if (text := _PAUSED_BY_HOST if by_host else _LIFECYCLE.get(type(event))) is None:
            return ""
        line = text.into(language).format(name=names[getattr(event, "seat", 0)])
        if note := _MARK.sub("", getattr(event, "note", "")):
            line += _NOTE.into(language).format(note=note)
        return line

    def _ending(self, outcome: Outcome) -> str:
        language, names = self._scene.language, self._scene.names
        comma, space = ("、", "") if language == "ja" else (", ", " ")
        winners = comma.join(names[seat] for seat in outcome.winners)
        verdict = _ENDINGS[outcome.kind].into(language).format(name=winners)
        reason = _REASONS.get(outcome.reason) or self.game.reasons.get(outcome.reason)
        parts = [verdict, reason.into(language)] if reason else [verdict]
        order = sorted(range(len(outcome.places)), key=outcome.places.__getitem__)
        if len(set(outcome.places)) > 2:
            listed = comma.join(f"{names[seat]} {outcome.places[seat]}" for seat in order)
            parts.append(_PLACES.into(language).format(listed))
        if outcome.scores:
            scores = zip(names, outcome.scores, strict=False)
            listed = comma.join(f"{name} {score:.12g}" for name, score in scores)
            parts.append(_SCORES.into(language).format(listed))
        return space.join(parts)
