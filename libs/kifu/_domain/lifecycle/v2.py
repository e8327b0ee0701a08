"""Version 2 of the lifecycle: appointments, banks, pauses, stand-ins, draws and the host's word.

All that it decides is in events. `v2_events.py` says what each changes.
"""

from dataclasses import replace
from typing import ClassVar

from kifu._domain.clock import MOST_SKEW_MS, check_clock
from kifu._domain.draft import Proposal
from kifu._domain.entry import Turn
from kifu._domain.lifecycle import clocks, results, v1, v2_events
from kifu._domain.lifecycle.creation import check_appointment
from kifu._domain.lifecycle.refusals import no_such_seat, not_due, not_now, stand_in_seated
from kifu._domain.lifecycle.v1 import need_role
from kifu._domain.messages import add_seats, outcome_from, outcome_message
from kifu._domain.state import GAME_CODE, MatchState
from kifu._domain.summary import Spent, Summary
from kifu._errors import Code, Refusal, malformed, not_allowed, too_large
from kifu.rules import Game, Outcome
from kifu.v1 import entry_pb2 as pb
from kifu.v1.table_pb2 import LEVEL_CASUAL, ROLE_HOST, ROLE_PLAYER, ROLE_SYSTEM, Level

_TIME_OUTS_BEFORE_A_STAND_IN = 2
# Each is an entry. With no limit, one who is losing could fill the match, which then has no result.
_MOST_PAUSES_ASKED = 20
# A seat whose deadline passed this soon after the proposer last looked is overdue with the rest.
_TOGETHER_MS = 1000
_EVENTS_OF_VERSION_1 = {one.name for one in pb.LifecycleEvent.DESCRIPTOR.fields if one.number <= 8}


class Decider(v1.Decider):
    version: ClassVar[int] = 2
    format_version: ClassVar[int] = 2

    def __init__(self, match: MatchState, proposal: Proposal) -> None:
        super().__init__(match, proposal)
        self._late: list[int] = []
        """The seats that have run out of time in this entry,"""
        self._not_played_for: set[int] = set()
        """and those of them for which the rules have not yet been asked what follows."""
        if (back_ms := match.time_ms - proposal.time_ms) > MOST_SKEW_MS:
            self.draft.time_ms = self.draft.body.time_ms = proposal.time_ms
            self.draft.record(pb.ClockSteppedBack(milliseconds=back_ms))
            self._shift_turns(-back_ms)

    @classmethod
    def stored_form(cls, command: pb.Command) -> pb.Command:
        return command

    # Folding

    @classmethod
    def evolve(cls, match: Summary, event: pb.LifecycleEvent, body: pb.EntryBody) -> None:
        if (kind := event.WhichOneof("kind")) == "turns_set":
            return  # The decoder has read it.
        if kind in _EVENTS_OF_VERSION_1:
            super().evolve(match, event, body)
        v2_events.evolve(match, kind, event, body)

    @classmethod
    def read_ending(cls, match: Summary, ending: pb.MatchEnded) -> None:
        match.outcome, match.counts = cls.outcome_of(ending, len(match.seats)), ending.outcome.rated

    @staticmethod
    def outcome_of(ending: pb.MatchEnded, seat_count: int) -> Outcome:
        """Raises `ValueError` unless it gives each seat a place."""
        results.check_detail(outcome := outcome_from(ending.outcome), seat_count)
        if not outcome.places:
            raise ValueError("its outcome has no places")
        return outcome

    # Creating

    @classmethod
    def header(cls, game: Game, proposal: Proposal, preset: pb.Header) -> pb.Header:
        command, time_ms = proposal.command.create, proposal.time_ms
        check_clock(command.clock)
        check_appointment(command, time_ms, preset.limits.idle_seconds)
        if command.ladder:
            need_role(proposal.actor, "name a ladder", ROLE_HOST)
        if command.rematch_of:
            need_role(proposal.actor, "open a rematch by yourself", ROLE_SYSTEM)
        header = super().header(game, proposal, preset)
        header.limits.CopyFrom(preset.limits)
        header.rated = command.rated and preset.rated
        header.unusual_options.extend(preset.unusual_options)
        header.starts_at_ms, header.join_by_ms = command.starts_at_ms, command.join_by_ms
        if seconds := command.join_within_seconds:
            header.join_by_ms = time_ms + 1000 * min(seconds, preset.limits.idle_seconds)
        header.ladder, header.no_rematch = command.ladder, command.no_rematch
        header.rematch_of = command.rematch_of
        return header

    # Appointments

    def on_join(self) -> None:
        number = self.match.seat_of(self.proposal.actor)
        if number is None or not self.match.seats[number].stand_in:
            super().on_join()
            return
        need_role(self.proposal.actor, "take a seat", ROLE_PLAYER)
        self.playing_seat()
        self.check_commitment()
        self.draft.record(pb.SeatRetaken(seat=number))
        self.end_turn(number)

    def sit(self, taken: pb.SeatTaken) -> None:
        join, draft = self.command.join, self.draft
        draft.body.seat, taken.named_commitment = taken.seat, bool(join.commitment)
        draft.record(taken)
        if join.entropy:
            draft.record_unseen(pb.EntropyAdded(seat=taken.seat, entropy=join.entropy))
        if self.match.full and self.match.terms.starts_at_ms <= draft.time_ms:
            self.start()

    def on_start(self) -> None:
        need_role(self.proposal.actor, "start a match", ROLE_SYSTEM)
        self.need_unended()
        match = self.match
        if match.started or not match.full or self.draft.time_ms < match.terms.starts_at_ms:
            raise not_due("The match is not waiting for its starting time, or that has not come.")
        self.start()

    def on_leave(self) -> None:
        actor = self.proposal.actor
        kept = self._kept_for(actor.id) if actor.role == ROLE_PLAYER else None
        if kept is None or self.match.started:
            super().on_leave()
        else:
            self.need_unended()
            self._decline(kept)

    def on_expire(self) -> None:
        need_role(self.proposal.actor, "expire a match", ROLE_SYSTEM)
        self.need_unended()
        match = self.match
        if match.join_by_ms and not match.full and self.draft.time_ms >= match.join_by_ms:
            self._end_as_no_show()
        else:
            super().on_expire()

    def on_release(self) -> None:
        need_role(self.proposal.actor, "release a player", ROLE_SYSTEM)
        self.need_unended()
        match, command = self.match, self.command.release
        seat = match.seat_of_player(command.player_id)
        if not match.started and (kept := self._kept_for(command.player_id)) is not None:
            self._decline(kept)
        elif seat is None or match.seats[seat].resigned or (match.started and not command.forfeit):
            raise not_due("The match does not wait for that player.")
        elif match.started:
            self._forfeit(seat, "")
        else:
            self.draft.body.seat = seat
            self.draft.record(pb.SeatVacated(seat=seat))

    def _kept_for(self, player_id: str) -> int | None:
        kept = (n for n, seat in enumerate(self.match.seats) if seat.reserved_for == player_id)
        return next(kept, None) if player_id else None

    def _decline(self, seat: int) -> None:
        self.draft.body.seat = seat
        self.draft.record(pb.SeatDeclined(seat=seat))
        self._end_as_no_show()

    def _end_as_no_show(self) -> None:
        """Those who came to the seats that were kept for them win. Nobody is owed a rematch."""
        came = [
            n for n, seat in enumerate(self.match.seats) if seat.reserved_for and seat.player_id
        ]
        walkover = came and not self.match.terms.rematch_of
        self.end(Outcome.win("no_show", *came) if walkover else Outcome.no_result("expired"))

    # Moves and clocks

    def moving_seat(self) -> int:
        by_person = self.proposal.actor.role == ROLE_PLAYER
        if by_person:
            number = self.playing_seat()
        else:
            number = self.own_seat()
            self.need_playing()
        if by_person and self.match.seats[number].stand_in:
            raise stand_in_seated()
        if self.match.paused_ms:
            raise not_now("paused", "The match is paused. Resume it first.")
        return number

    def moved(self, seat: int) -> None:
        match, by_person = self.match, self.proposal.actor.role == ROLE_PLAYER
        mover = match.seats[seat]
        is_news = by_person and (mover.time_outs or not mover.moved)
        if is_news or match.draw_offers or seat in match.pause_requests:
            self.draft.record_unseen(pb.SeatMoved(seat=seat, by_person=by_person))
        self._close_turn(seat)

    def _close_turn(self, seat: int, at_least_ms: int = 0) -> None:
        """End a seat's turn, and charge it to its bank."""
        match = self.match
        turn = match.turn_of(seat)
        if match.terms.bank_seconds and turn and not match.seats[seat].stand_in:
            bank_ms, recent = clocks.bank_after(match, turn, match.paused_ms or self.draft.time_ms)
            self._set_bank(seat, max(bank_ms, at_least_ms), recent)
        self.end_turn(seat)

    def _set_bank(self, seat: int, bank_ms: int, recent: list[Spent]) -> None:
        bank = pb.BankSet(seat=seat, bank_ms=bank_ms)
        for spent in recent:
            bank.recent.add(from_ms=spent.from_ms, to_ms=spent.to_ms, unpaid_ms=spent.unpaid_ms)
        self.draft.record_unseen(bank)

    def on_time_out(self) -> None:
        """Every seat that is overdue is judged in this one entry, whichever was proposed."""
        proposed, match, time_ms = self.overdue_seat(), self.match, self.draft.time_ms
        by_ms = min(time_ms, (self.command.time_out.as_of_ms or time_ms) + _TOGETHER_MS)
        late = [t.seat for t in match.turns if 0 < t.deadline_ms <= by_ms or t.seat == proposed]
        self._late, self._not_played_for = late, set(late)
        for seat in late:
            self.draft.record(pb.SeatTimedOut(seat=seat))
            self._close_turn(seat)
        for seat in late:
            if not match.ended:
                self._play_for(seat)
        for seat in late:
            if not match.ended and match.seats[seat].bank_ms < (grace_ms := clocks.grace_ms(match)):
                self._set_bank(seat, grace_ms, [])

    def _play_for(self, number: int) -> None:
        """Do what the game does for a seat that has run out of time."""
        match, rules = self.match, self.rules
        seat = match.seats[number]
        replaceable = rules.stand_ins and not seat.bot_level
        instead = None
        with GAME_CODE:
            # What was played for another seat may have moved the game on.
            if number not in rules.to_act(match.state):
                return
            if not replaceable or seat.time_outs < _TIME_OUTS_BEFORE_A_STAND_IN:
                instead = rules.time_out(match.state, number, self.draft.chance)
        if instead is None and replaceable:
            self._seat_stand_in(number, LEVEL_CASUAL)
            return
        self._not_played_for.discard(number)
        self.play_or_lose(instead, self._late, "timed_out")

    def make_good(self, outage_start_ms: int, end_ms: int) -> None:
        match = self.match
        lost_ms = end_ms - (start_ms := max(outage_start_ms, match.join_running_since_ms))
        if not match.full and lost_ms > 0 and start_ms < match.join_by_ms:
            later_ms = match.join_by_ms + lost_ms
            self.draft.record(pb.JoinByExtended(join_by_ms=later_ms, outage_end_ms=end_ms))
        for number, seat in enumerate(match.seats):
            refund_ms, recent = clocks.refund(seat, outage_start_ms, end_ms)
            if refund_ms:
                self._record_extension(number, refund_ms)
                self._set_bank(number, seat.bank_ms + refund_ms, recent)
        until_ms = min(end_ms, match.paused_ms or end_ms)
        match.turns = tuple(self._extended(turn, outage_start_ms, until_ms) for turn in match.turns)

    def _extended(self, turn: Turn, outage_start_ms: int, end_ms: int) -> Turn:
        start_ms, match = max(outage_start_ms, turn.running_since_ms), self.match
        has_clock = match.terms.has_clock and not match.seats[turn.seat].stand_in
        if not has_clock or start_ms >= min(end_ms, turn.deadline_ms or end_ms):
            return turn
        self._record_extension(turn.seat, end_ms - start_ms)
        return clocks.shifted(turn, end_ms - start_ms, end_ms)

    def _record_extension(self, seat: int, lost_ms: int) -> None:
        self.draft.record(pb.ClockExtended(seat=seat, milliseconds=min(lost_ms, 2**32 - 1)))

    def _shift_turns(self, by_ms: int) -> None:
        match, time_ms = self.match, self.draft.time_ms
        turns = (clocks.shifted(turn, by_ms, match.paused_ms or time_ms) for turn in match.turns)
        match.turns = tuple(clocks.with_deadline(match, turn) for turn in turns)

    def set_turns(self, to_act: list[int]) -> None:
        match, terms = self.match, self.match.terms
        timed = terms.has_clock or self.rules.stand_ins
        began_ms = (match.paused_ms or self.draft.time_ms) if timed else 0
        event = self.draft.add_unseen().turns_set
        if terms.rematch_of:
            event.rematch_of = terms.rematch_of
        turns = []
        for number in to_act:
            turn = match.turn_of(number) or Turn(number, match.version + 1, 0, began_ms, began_ms)
            added, seat = event.turns.add(), match.seats[number]
            if timed:
                turn = clocks.with_deadline(match, turn)
                added.deadline_ms, added.running_since_ms = turn.deadline_ms, turn.running_since_ms
                added.began_ms = turn.began_ms
            added.seat, added.since, added.player_id = number, turn.since, seat.player_id
            if level := seat.bot_level:
                added.bot = level
            turns.append(turn)
        match.turns = tuple(turns)

    # Pauses and draws

    def on_pause(self) -> None:
        match, by_host = self.match, self.proposal.actor.role == ROLE_HOST
        seat = None if by_host else self._present_seat()
        self.need_playing()
        if match.paused_ms and (match.paused_by_host or not by_host):
            raise not_now("already_paused", "The match is paused already.")
        if seat in match.pause_requests:
            raise not_now("already_asked", "You have asked for a pause. The others must ask too.")
        if seat is not None:
            if match.seats[seat].pauses_asked >= _MOST_PAUSES_ASKED:
                message = f"A player may ask for {_MOST_PAUSES_ASKED} pauses in a match."
                raise not_now("too_many_pauses", message)
            self.draft.record(pb.PauseAsked(seat=seat))
        if by_host or set(match.people) <= set(match.pause_requests):
            self.draft.record(pb.MatchPaused(by_host=by_host))

    def on_resume(self) -> None:
        match = self.match
        seat = None if self.proposal.actor.role == ROLE_HOST else self._present_seat()
        self.need_playing()
        if seat is not None and seat in match.pause_requests:
            self.draft.record(pb.PauseWithdrawn(seat=seat))
        elif not match.paused_ms:
            raise not_now("not_paused", "The match is not paused.")
        elif match.paused_by_host and seat is not None:
            message = "The host has paused the match, and only the host can resume it."
            raise Refusal(Code.PERMISSION_DENIED, "paused_by_host", message)
        else:
            self._resume()

    def _resume(self) -> None:
        paused_for_ms = self.draft.time_ms - self.match.paused_ms
        self.draft.record(pb.MatchResumed())
        self._shift_turns(paused_for_ms)

    def on_draw(self) -> None:
        seat, match = self._present_seat(), self.match
        if not self.rules.agreed_draws:
            raise not_now("no_draws", "This game can't be drawn by agreement.")
        if len(match.people) < 2 or any(each.bot and each.can_act for each in match.seats):
            raise not_now("nobody_to_agree", "A bot never agrees to a draw. Play on, or resign.")
        if seat in match.draw_offers:
            raise not_now("already_offered", "You have offered a draw. The others must agree.")
        self.draft.record(pb.DrawOffered(seat=seat))
        if set(match.people) <= set(match.draw_offers):
            self.end(Outcome.draw("agreed"))

    def _present_seat(self) -> int:
        """The seat of a person who is playing it."""
        seat = self.playing_seat()
        if seat not in self.match.people:
            raise stand_in_seated()
        return seat

    # Absent players

    def on_stand_in(self) -> None:
        command, match = self.command.stand_in, self.match
        by_host = self.proposal.actor.role == ROLE_HOST
        if not by_host:
            self._present_seat()
        number = self._named_seat(command.seat)
        level, seat = self.checked_level(command.level), match.seats[number]
        if seat.bot_level:
            raise not_now("bot_seated", "A bot is playing that seat already.")
        if seat.resigned:
            raise not_now("seat_resigned", "That seat has resigned, and has no more moves to make.")
        if not by_host:
            self._need_absent(number)
        self._close_turn(number, clocks.grace_ms(match))
        self._seat_stand_in(number, level)

    def _need_absent(self, number: int) -> None:
        match, time_ms = self.match, self.draft.time_ms
        if not self.rules.stand_ins:
            raise not_now("no_stand_ins", "In this game only the host can seat a stand-in.")
        if match.paused_ms:
            raise not_now("paused", "The match is paused. Resume it first.")
        if (turn := match.turn_of(number)) is None:
            raise not_now("not_absent", "The match is not waiting for that seat.")
        from_ms = max(turn.began_ms + match.terms.limits.absent_seconds * 1000, turn.deadline_ms)
        if (left_ms := from_ms - time_ms) > 0:
            message = f"That seat still has time. Ask again in {-(-left_ms // 1000)} seconds."
            raise not_now("not_absent", message)

    def _seat_stand_in(self, seat: int, level: Level.ValueType) -> None:
        self.draft.record(pb.StandInSeated(seat=seat, level=level))
        self.end_turn(seat)
        self._resume_if_deserted()

    def _resume_if_deserted(self) -> None:
        match = self.match
        if match.paused_ms and not match.paused_by_host and not match.people:
            self._resume()

    def withdraw(self, seat: int, reason: str) -> None:
        match = self.match
        if all(each.resigned for each in match.seats) and self.rules.stand_ins:
            self.end(Outcome.no_result(reason))
        elif not self.rules.stand_ins:
            super().withdraw(seat, reason)
            self._resume_if_deserted()
        elif not match.seats[seat].stand_in:
            self._seat_stand_in(seat, LEVEL_CASUAL)

    # The host's word

    def on_forfeit(self) -> None:
        need_role(self.proposal.actor, "forfeit a seat", ROLE_HOST)
        seat = self._named_seat(self.command.forfeit.seat)
        if self.match.seats[seat].resigned:
            raise not_now("seat_resigned", "That seat has resigned already.")
        self._forfeit(seat, self._note(self.command.forfeit.note))

    def _forfeit(self, seat: int, note: str) -> None:
        self.draft.body.seat = seat
        self.draft.record(pb.SeatForfeited(seat=seat, note=note))
        self.withdraw(seat, "forfeited")

    def on_adjudicate(self) -> None:
        if self.proposal.actor.role != ROLE_HOST:
            raise not_allowed("You are not allowed to adjudicate a match.")
        self.need_unended()
        command, seats = self.command.adjudicate, self.match.seats
        if len(set(command.winners)) != len(command.winners):
            raise malformed("Name each winner once.")
        for number in command.winners:
            if number >= len(seats):
                raise no_such_seat(len(seats))
            if not seats[number].player_id:
                raise not_now("seat_empty", f"Seat {number} is empty, so it can't win.")
            if seats[number].resigned or seats[number].stand_in:
                message = f"Seat {number} has resigned, or a stand-in has it, so it can't win."
                raise not_now("seat_resigned", message)
        self.draft.record(pb.MatchAdjudicated(note=self._note(command.note)))
        winners = command.winners
        self.end(Outcome.win("adjudicated", *winners) if winners else Outcome.draw("adjudicated"))

    def _named_seat(self, seat: int) -> int:
        self.need_playing()
        if seat >= len(self.match.seats):
            raise no_such_seat(len(self.match.seats))
        self.draft.body.seat = seat
        return seat

    def _note(self, note: str) -> str:
        if len(note) > (most := self.match.terms.limits.text_characters):
            raise too_large(f"The note has over {most} characters. Shorten it.")
        return note

    # Ending

    def end(self, outcome: Outcome) -> None:
        match, terms = self.match, self.match.terms
        with GAME_CODE:
            outcome = replace(outcome, winners=tuple(sorted(set(outcome.winners))))
            results.check_detail(outcome, len(match.seats))
            outcome = results.with_places(outcome, match.seats, self._late, self._not_played_for)
            played = all(seat.moved for seat in match.seats)
            counts = terms.rated and played and results.is_contest(outcome, match.seats)
            message = outcome_message(outcome, counts)
        ending = pb.MatchEnded(outcome=message, seed=self.proposal.seed)
        add_seats(ending.seats, match)
        ending.ladder, ending.rematch_of = terms.ladder, terms.rematch_of
        self.draft.record(ending)
