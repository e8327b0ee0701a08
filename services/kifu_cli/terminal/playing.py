"""A person's seat at a match, from sitting down to the end."""

import json
import shlex
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kifu.client import Client, KifuError, Match, Update, Watch
from kifu.rules import Text
from kifu.v1.entry_pb2 import MatchPaused, SeatTimedOut, StandInSeated
from kifu.v1.table_pb2 import STATUS_OPEN
from kifu_cli.auditing.output import say
from kifu_cli.terminal import wording
from kifu_cli.terminal.dialog import TICK_SECONDS, NothingToChoose, TerminalDialog, parse_command
from kifu_cli.terminal.keyboard import Keyboard
from kifu_cli.terminal.notices import say_turn, standing_notices
from kifu_cli.terminal.screen import RECENT_ENTRIES, Screen, say_wrapped

# A quick answer, such as a bot's, needs no notice that it is awaited.
_QUIET_SECONDS = 1.0
_OVERTAKEN = ("stale_version", "match_over", "resigned", "paused", "stand_in_seated")


@dataclass(frozen=True)
class WayBack:
    """The flags that a printed command needs in order to reach this server, and this seat."""

    server: list[str]
    seat: list[str]


class _BreakOff(Exception):
    """The question that is being asked no longer stands."""


class _Quit(Exception):
    pass


class Sitting:
    def __init__(self, client: Client, screen: Screen, way_back: WayBack) -> None:
        self._client = client
        self._screen = screen
        self._way_back = way_back
        self._keyboard = Keyboard()
        self._match_id, self._invite_code = screen.match.match_id, screen.match.invite_code
        self._awaited = screen.match.version
        """No question is put until the watch has brought this version."""
        self._seen = 0
        self._held: deque[Update] = deque()
        """What came during a question. It is told afterwards, not in the midst of typing."""
        self._seated = True
        self._noticed: list[tuple[Text, str]] = []
        self._watch: Watch = client.watch(
            self._match_id,
            after=max(0, screen.match.version - RECENT_ENTRIES),
            legal_moves=True,
            language=screen.language,
        )

    def play(self) -> None:
        screen = self._screen
        screen.open()
        screen.say(wording.WELCOME, screen.named([screen.seat]))
        say()
        try:
            with self._watch:
                self._until_the_end()
        except (_Quit, EOFError):
            pass
        finally:
            self._keyboard.close()
            self._say_goodbye()

    def _until_the_end(self) -> None:
        screen, invited = self._screen, False
        while True:
            self._catch_up()
            match, seat = screen.match, screen.seat
            if match.ended:
                screen.show_board()
                return
            if seat is None or match.seats[seat].resigned:
                return
            if match.status == STATUS_OPEN and not invited:
                self._invite()
                invited = True
            self._say_notices()
            try:
                if match.legal_moves:
                    self._take_turn(seat)
                else:
                    self._wait()
            except _BreakOff:
                pass

    def _say_notices(self) -> None:
        before, self._noticed = self._noticed, list(standing_notices(self._screen))
        for notice in self._noticed:
            if notice not in before:
                self._screen.say(*notice)

    def _catch_up(self) -> None:
        self._tell_held()
        while self._hold(None if self._seen < self._awaited else 0):
            self._tell_held()

    def _tell_held(self) -> None:
        while self._held:
            self._screen.tell(self._held.popleft())

    def _hold(self, seconds: float | None) -> bool:
        try:
            update = self._watch.next(seconds)
        except TimeoutError:
            return False
        if update:
            self._held.append(update)
            self._seen = update.version
            if update.match is None:  # The match comes with a later entry.
                self._awaited = max(self._awaited, update.version + 1)
        return update is not None

    def _invite(self) -> None:
        screen = self._screen
        code = ["--invite", self._invite_code] if self._invite_code else []
        screen.say(wording.FREE_SEATS, sum(not seat.player_id for seat in screen.match.seats))
        self._suggest(wording.INVITE, "play", *code)
        if self._way_back.seat:
            screen.say(wording.SAME_COMPUTER)

    def _wait(self) -> None:
        """Until something happens. Piped answers are kept for the questions that they are for."""
        screen, notice_at = self._screen, time.monotonic() + _QUIET_SECONDS
        awaited = () if screen.match.paused else screen.match.to_act
        while not self._hold(TICK_SECONDS):
            if notice_at and time.monotonic() > notice_at and awaited:
                screen.say(wording.WAITING_FOR, screen.named(awaited))
                notice_at = 0
            if self._keyboard.is_terminal and (line := self._keyboard.line(0)):
                if command := parse_command(line, bare=True):
                    self._obey(*command)
                else:
                    screen.say(wording.NOT_YOUR_TURN)

    def _take_turn(self, seat: int) -> None:
        screen, match = self._screen, self._screen.match
        screen.show_board()
        say_turn(screen, seat)
        dialog = self._dialog()
        while not self._send(screen.presenter.ask(screen.scene(), match.legal_moves, dialog)):
            self._tick()

    def _interject(self) -> None:
        screen = self._screen
        try:
            move = screen.presenter.ask(screen.scene(), [], self._dialog())
        except (NothingToChoose, LookupError, AttributeError):
            # Most presenters count on a started match, and on a legal move.
            screen.say(wording.NOTHING_TO_DO)
        else:
            self._send(move)

    def _dialog(self) -> TerminalDialog:
        return TerminalDialog(self._keyboard, self._screen.language, self._tick, self._obey)

    def _tick(self) -> None:
        """Breaks a question off once its turn is over, but not because others act meanwhile."""
        while self._hold(0):
            pass
        seat, asked = self._screen.seat, self._screen.match
        for update in self._held:
            if (entry := update.entry) is None:
                continue
            spent = entry.seat == seat and entry.command != "extend_clock"
            for event in entry.events:
                spent |= isinstance(event, SeatTimedOut | StandInSeated) and event.seat == seat
                spent |= isinstance(event, MatchPaused)
            # An offer that waits for an answer must not lie unseen behind a question.
            spent |= entry.command in ("draw", "pause")
            if spent or not entry.to_act or (seat in asked.to_act and seat not in entry.to_act):
                raise _BreakOff

    def _send(self, move: Any) -> bool:
        """Whether the question is settled. If not, the player has been told why."""
        screen = self._screen
        self._tick()
        alone = list(screen.match.to_act) == [screen.seat]
        try:
            moved = self._client.make_move(
                self._match_id, move, expected_version=self._seen if alone else None
            )
        except KifuError as error:
            if self._already_shows(error.reason):
                self._say_refusal(error)
                return False
            if error.reason in _OVERTAKEN:
                screen.say(wording.OVERTAKEN)
                self._awaited = self._seen + 1
                return True
            if error.code != "INVALID_ARGUMENT" and error.reason not in (
                "too_large",
                "not_started",
            ):
                raise
            self._explain(error)
            return False
        self._awaited, self._keyboard.answers_since_a_move = moved.version, 0
        return True

    def _already_shows(self, reason: str) -> bool:
        """Then no update is on its way to explain the refusal."""
        match, seat = self._screen.match, self._screen.seat
        if reason == "stand_in_seated" and seat is not None:
            return bool(match.seats[seat].stand_in)
        return reason == "paused" and match.paused

    def _explain(self, error: KifuError) -> None:
        screen, reasons = self._screen, self._screen.game.reasons
        rule = screen.in_language(reasons[error.reason]) if error.reason in reasons else ""
        # The message is about this very move, but is only in English.
        parts = [rule, error.message] if screen.language == "en" or not rule else [rule]
        screen.say(wording.REFUSED, " ".join(dict.fromkeys(filter(None, parts))))

    def _obey(self, command: str, rest: str) -> None:
        screen = self._screen
        my_turn = screen.seat in screen.match.to_act
        match command:
            case "help":
                self._dialog().tell(wording.HELP.into(screen.language))
            case "board":
                screen.show_board()
            case "rules":
                rules = screen.in_language(screen.game.how_to_play)
                for paragraph in (rules or wording.NO_RULES.into(screen.language)).split("\n"):
                    say_wrapped(paragraph)
            case "json":
                if self._send_json(rest):
                    raise _BreakOff
            case "resign":
                self._resign()
            case "draw":
                self._ask(self._client.offer_draw)
            case "pause":
                self._ask(self._client.pause_match)
            case "resume":
                self._ask(self._client.resume_match)
            case "return":
                self._ask(self._client.join_match)
            case "standin":
                self._call_stand_in()
            case "quit":
                raise _Quit
            case "move" if not my_turn:
                self._interject()
                raise _BreakOff
            case _:
                raise _BreakOff

    def _ask(self, command: Callable[[str], Match]) -> None:
        """Give one of the lifecycle's commands. If it is refused, the question stands."""
        try:
            self._awaited = command(self._match_id).version
        except KifuError as error:
            self._say_refusal(error)
        else:
            raise _BreakOff

    def _say_refusal(self, error: KifuError) -> None:
        """Raises one that a player at the table can do nothing about."""
        if (japanese := wording.REFUSALS_IN_JAPANESE.get(error.reason)) is None:
            raise error
        say(Text(error.message, japanese).into(self._screen.language))

    def _call_stand_in(self) -> None:
        """For whichever other person has kept the table waiting the longest."""
        seats, own = self._screen.match.seats, self._screen.seat
        away = [n for n in self._screen.match.to_act if n != own]
        away = [n for n in away if not (seats[n].bot or seats[n].stand_in)]
        if not away:
            self._screen.say(wording.NOBODY_AWAY)
            return
        seat = min(away, key=lambda number: seats[number].waiting_since.ToMilliseconds())
        self._ask(lambda match_id: self._client.seat_stand_in(match_id, seat))

    def _send_json(self, text: str) -> bool:
        try:
            move = json.loads(text)
        except (ValueError, RecursionError):
            move = None
        if not isinstance(move, dict):
            self._screen.say(wording.JSON_WANTED)
        return isinstance(move, dict) and self._send(move)

    def _resign(self) -> None:
        screen, client = self._screen, self._client
        before_start = screen.match.status == STATUS_OPEN
        if self._keyboard.is_terminal and not before_start:
            answer = self._dialog().text(wording.REALLY_RESIGN.into(screen.language))
            if answer.lower() not in ("y", "yes", "ｙ", "はい"):
                return
        try:
            match = (client.leave_match if before_start else client.resign_match)(self._match_id)
        except KifuError as error:
            if error.reason not in (*_OVERTAKEN, "already_started"):
                raise
            screen.say(wording.OVERTAKEN)
            self._awaited = self._seen + 1
            raise _BreakOff from None
        if before_start:
            self._seated = False
            raise _Quit
        self._awaited = match.version
        raise _BreakOff

    def _say_goodbye(self) -> None:
        screen, seat = self._screen, self._screen.seat
        if screen.match.ended:
            if screen.match.view is not None:
                self._suggest(wording.AGAIN, "play", "--rematch", *self._way_back.seat)
        elif seat is None or not self._seated:
            screen.say(wording.LEFT)
        elif screen.match.seats[seat].resigned:
            self._suggest(wording.RESIGNED, "watch")
        else:
            self._suggest(wording.RESUME, "play", *self._way_back.seat)

    def _suggest(self, purpose: Text, command: str, *flags: str) -> None:
        self._screen.say(purpose)
        say("  " + shlex.join(["kifu", command, self._match_id, *flags, *self._way_back.server]))
