"""What lifecycle 2 adds, by example."""

import pytest

from kifu._domain.messages import shown_state
from kifu._domain.narration import Narrator
from kifu._domain.state import RulesFailed
from kifu._errors import Refusal
from kifu._games import load_game
from kifu.rules import Outcome, OutcomeKind
from kifu.v1.table_pb2 import STATUS_OPEN
from tests.kifu.audit.forging import examine, record_of
from tests.kifu.domain.test_lifecycle import refused
from tests.kifu.domain.toy_games import (
    ELIMINATION,
    IMPATIENT,
    ONE_DIE,
    PATIENT,
    STRICT,
    Elimination,
    toy,
)
from tests.support.histories import HOST, START_MS, SYSTEM, History, played, player

BOSSA, HOUSEHOLD, KAKOMIST = map(load_game, ("bossa", "household", "kakomist"))
KEPT = [{"seat": seat, "player_id": player(seat).id} for seat in (0, 1)]


def at(history, time_ms):
    """The next command comes at this time."""
    history.time_ms = time_ms - 1000
    return history


def after(history, ms):
    return at(history, history.match.time_ms + ms)


def move(history, seat=None):
    seat = history.match.turns[0].seat if seat is None else seat
    return history.move(seat, history.legal_moves(seat)[-1])


def time_out(history, seat=None):
    turn = history.match.turn_of(seat) or history.match.turns[0]
    return at(history, turn.deadline_ms).send(SYSTEM, time_out={"seat": turn.seat})


def outage(history, start_ms, end_ms):
    return history.send(SYSTEM, extend_clock={"outage_start_ms": start_ms, "outage_end_ms": end_ms})


def appointment(**terms):
    return History(BOSSA, creator=HOST, reserved=KEPT, join_by_ms=START_MS + 60_000, **terms)


class TestAppointments:
    def test_play_begins_when_all_are_seated_and_the_time_has_come(self):
        history = appointment(starts_at_ms=START_MS + 90_000, move_seconds=5).fill()
        assert history.match.status == STATUS_OPEN
        assert refused(history, SYSTEM, start={}) == (409, "not_due")
        assert refused(at(history, START_MS + 61_000), SYSTEM, expire={}) == (409, "not_due")
        at(history, START_MS + 90_000).send(SYSTEM, start={})
        assert history.match.turns[0].deadline_ms == START_MS + 95_000

    def test_whoever_came_wins_by_a_walkover_that_is_not_rated(self):
        history = appointment(rated=True).fill(player(1))
        assert refused(history, SYSTEM, expire={}) == (409, "not_due")
        match = at(history, START_MS + 60_000).send(SYSTEM, expire={}).match
        assert (match.outcome, match.counts) == (Outcome.win("no_show", 1), False)
        assert refused(history, player(0), join={}) == (409, "match_over")

    def test_it_expires_if_nobody_came_or_no_seat_was_kept(self):
        for history in (
            appointment(),
            History(BOSSA, join_by_ms=START_MS + 60_000).fill(player(0)),
        ):
            at(history, START_MS + 60_000).send(SYSTEM, expire={})
            assert history.match.outcome == Outcome.no_result("expired")

    @pytest.mark.parametrize("seated", [[1], [0, 1]])
    def test_declining_ends_it_at_once(self, seated):
        history = appointment(starts_at_ms=START_MS + 50_000).fill(*map(player, seated))
        assert history.send(player(0), leave={}).match.outcome == Outcome.win("no_show", 1)

    def test_a_declined_rematch_has_no_result(self):
        history = History(BOSSA, creator=SYSTEM, reserved=KEPT, rematch_of="bossa-1").fill(
            player(1)
        )
        assert history.send(player(0), leave={}).match.outcome.kind is OutcomeKind.NO_RESULT

    def test_an_outage_puts_off_the_time_to_join_once(self):
        history = outage(at(appointment(), START_MS + 99_000), START_MS + 50_000, START_MS + 80_000)
        assert history.match.join_by_ms == START_MS + 90_000
        with pytest.raises(Refusal, match="took no time"):
            outage(history, START_MS + 50_000, START_MS + 80_000)

    @pytest.mark.parametrize("terms", [{"join_by_ms": 5}, {"starts_at_ms": START_MS * 2}])
    def test_a_time_that_has_passed_or_is_too_far_off_is_refused(self, terms):
        with pytest.raises(Refusal, match=r"joinBy has passed|startsAt must lie within"):
            History(BOSSA, **terms)

    def test_joining_names_the_commitment(self):
        for version in (1, 2):
            history = History(BOSSA, lifecycle_version=version)
            wrong, right = {"commitment": bytes(32)}, {"commitment": history.match.terms.commitment}
            assert refused(history, player(0), join=wrong) == (409, "commitment_differs")
            history.send(player(0), join=right).fill().resign(0)
            assert [seat.named_commitment for seat in history.match.seats] == [version > 1, False]
            assert examine(record_of(history)).why == ""


class TestClocks:
    def test_a_move_is_paid_from_the_bank_and_earns_the_increment(self):
        history = History(STRICT, bank=(60, 5), move_seconds=20).fill()
        began_ms = history.match.time_ms
        assert [turn.deadline_ms - began_ms for turn in history.match.turns] == [20_000] * 2
        move(after(history, 7000), 0)
        assert [seat.bank_ms for seat in history.match.seats] == [58_000, 60_000]

    def test_a_short_bank_comes_before_the_limit_on_a_move(self):
        history = History(BOSSA, bank=(8, 0), move_seconds=20).fill()
        assert history.match.turns[0].deadline_ms == history.match.time_ms + 8000
        assert time_out(history).match.outcome.reason == "timed_out"

    def test_an_outage_that_is_found_after_the_move_goes_back_into_the_bank(self):
        history = History(STRICT, bank=(10, 0)).fill()
        began_ms = history.match.time_ms
        assert move(after(history, 33_000), 0).match.seats[0].bank_ms == 0
        outage(history, began_ms + 2000, began_ms + 32_000)
        assert history.match.seats[0].bank_ms == 7000
        assert history.match.turn_of(1).deadline_ms == began_ms + 40_000
        with pytest.raises(Refusal, match="took no time"):
            outage(history, began_ms + 2000, began_ms + 32_000)

    @pytest.mark.parametrize("proposed", [0, 1, 2])
    @pytest.mark.parametrize("game", [STRICT, ELIMINATION])
    def test_overdue_seats_lose_together_whichever_is_proposed(self, game, proposed):
        history = move(History(game, seats=4, move_seconds=3, rated=True).fill(), 3)
        match = time_out(history, proposed).match
        assert (match.outcome.winners, match.outcome.places) == ((3,), (2, 2, 2, 1))
        assert not match.counts

    @pytest.mark.parametrize("game", [STRICT, ELIMINATION])
    def test_nobody_wins_by_being_the_last_of_the_overdue(self, game):
        outcome = time_out(History(game, seats=3, move_seconds=3).fill()).match.outcome
        assert (outcome.kind, outcome.places) == (OutcomeKind.ALL_LOSE, (1, 1, 1))

    def test_a_pause_needs_everyone_and_stops_the_clocks(self):
        history = History(STRICT, bank=(60, 0)).fill().send(player(0), pause={})
        assert refused(history, player(0), pause={}) == (409, "already_asked")
        history.send(player(1), pause={})
        paused_ms, shown = history.match.paused_ms, shown_state(history.match)
        assert shown.paused and not shown.seats[0].HasField("deadline")
        assert refused(after(history, 10**6), SYSTEM, time_out={"seat": 0}) == (409, "not_due")
        with pytest.raises(Refusal, match="paused"):
            move(history, 0)
        at(history, paused_ms + 500_000).send(player(1), resume={})
        left_ms = history.match.turn_of(0).deadline_ms - history.match.time_ms
        assert left_ms == shown.seats[0].bank_ms == 57_000
        assert refused(history, player(1), resume={}) == (409, "not_paused")

    def test_nobody_can_fill_a_match_with_requests_for_a_pause(self):
        history = History(BOSSA, rated=True).fill()
        for _ in range(20):
            history.send(player(1), pause={}).send(player(1), resume={})
        assert refused(history, player(1), pause={}) == (409, "too_many_pauses")
        assert history.send(player(0), pause={}).send(HOST, pause={}).match.paused_ms

    def test_only_the_host_ends_a_hosts_pause_and_it_still_expires(self):
        history = History(BOSSA).fill().send(HOST, pause={})
        assert refused(history, player(0), resume={}) == (403, "paused_by_host")
        at(history, history.match.expires_ms).send(SYSTEM, expire={})
        assert history.match.outcome == Outcome.no_result("expired")

    def test_a_clock_that_was_set_back_costs_no_time_and_stops_no_time_out(self):
        history = move(History(STRICT, bank=(60, 0)).fill(), 0)
        left_ms = history.match.turn_of(1).deadline_ms - history.match.time_ms
        outage(after(history, -3_600_000), 0, 0)
        assert history.match.time_ms < START_MS
        assert history.match.turn_of(1).deadline_ms == history.match.time_ms + left_ms
        assert time_out(history).match.outcome == Outcome.win("timed_out", 0)
        assert examine(record_of(history), games=lambda _: STRICT).why == ""


class TestStandIns:
    def test_a_bot_takes_over_after_two_time_outs_in_a_row_and_does_not_win(self):
        history = move(History(HOUSEHOLD, seats=2, move_seconds=5).fill(), 0)
        while not history.match.seats[1].stand_in:
            time_out(history, 1) if history.match.turn_of(1) else move(history, 0)
            while history.match.turn_of(0):
                move(after(history, 1), 0)
        assert history.match.seats[1].time_outs == 2
        outcome = history.play().match.outcome
        assert 1 not in outcome.winners and outcome.places == (1, 2)

    def test_without_a_default_move_it_takes_over_at_the_first(self):
        match = time_out(move(History(IMPATIENT, move_seconds=5).fill(), 0)).match
        assert match.seats[1].stand_in and match.turn_of(1).deadline_ms == 0

    def test_the_others_may_ask_after_a_long_wait_but_never_before_the_deadline(self):
        call = {"seat": 1, "level": 2}
        for move_seconds, wait_ms in [(0, 120_000), (300, 300_000)]:
            history = History(PATIENT, move_seconds=move_seconds).fill()
            began_ms = history.match.time_ms
            at(history, began_ms + wait_ms - 1)
            assert refused(history, player(0), stand_in=call) == (409, "not_absent")
            at(history, began_ms + wait_ms).send(player(0), stand_in=call)
            assert history.match.seats[1].stand_in == 2

    def test_the_player_comes_back_by_joining_and_the_entropy_stays(self):
        history = History(PATIENT).fill().send(HOST, stand_in={"seat": 1, "level": 1})
        entropy, own_move = history.match.seats[1].entropy, {"move": b""}
        assert refused(history, player(1), **own_move) == (409, "stand_in_seated")
        seat = history.send(player(1), join={"entropy": b"other"}).match.seats[1]
        assert (seat.stand_in, seat.entropy) == (0, entropy)
        assert refused(history, player(1), join={}) == (409, "already_seated")

    def test_whoever_resigned_or_was_forfeited_stays_away(self):
        history = History(PATIENT, seats=3).fill().resign(1).send(HOST, forfeit={"seat": 2})
        assert [bool(seat.stand_in) for seat in history.match.seats] == [False, True, True]
        assert refused(history, player(1), join={}) == (403, "resigned")
        assert refused(history, player(2), join={}) == (403, "resigned")
        assert history.play().match.outcome.winners == (0,)

    def test_in_other_games_only_the_host_seats_one(self):
        history, call = after(History(BOSSA).fill(), 10**6), {"seat": 1, "level": 1}
        assert refused(history, player(0), stand_in=call) == (409, "no_stand_ins")
        assert history.send(HOST, stand_in=call).play().match.outcome.places == (1, 2)


class TestEndings:
    def test_a_draw_needs_everyone_and_a_move_clears_the_offers(self):
        history = History(BOSSA).fill().send(player(0), draw={})
        assert refused(history, player(0), draw={}) == (409, "already_offered")
        assert move(history).match.draw_offers == ()
        history.send(player(1), draw={}).send(player(0), draw={})
        assert history.match.outcome == Outcome.draw("agreed")

    def test_there_is_no_draw_with_a_bot_or_in_a_game_without_them(self):
        with_bot = History(BOSSA).fill(player(0)).send(player(0), seat_bot={"level": 1})
        assert refused(with_bot, player(0), draw={}) == (409, "nobody_to_agree")
        assert refused(History(HOUSEHOLD, seats=2).fill(), player(0), draw={}) == (409, "no_draws")

    def test_the_hosts_word_is_recorded_as_the_hosts(self):
        history = History(BOSSA).fill()
        assert refused(history, player(0), forfeit={"seat": 1}) == (403, "not_allowed")
        assert refused(history, player(0), adjudicate={"winners": [0]}) == (403, "not_allowed")
        assert refused(history, HOST, adjudicate={"winners": [2]}) == (400, "no_such_seat")
        entry, match = history.send(HOST, forfeit={"seat": 1, "note": "{0}\ufdd0"}).decisions[-1]
        assert (match.outcome, entry.body.actor.id) == (Outcome.win("forfeited", 0), HOST.id)
        assert Narrator(match, None, "en", ["A", "B"]).lines(entry.body) == [
            "The seat of B is forfeited. The host's note: {0}",
            "Won by A.",
        ]

    def test_a_match_counts_only_if_a_person_in_every_seat_has_moved(self):
        def counts(*movers):
            history = History(STRICT, rated=True).fill()
            for seat in movers:
                move(history, seat)
            return history.resign(1).match.counts

        assert [counts(), counts(0), counts(1), counts(0, 1)] == [False, False, False, True]

    def test_whoever_resigned_is_behind_whoever_merely_lost(self):
        outcome = (
            History(ELIMINATION, seats=3, options=ONE_DIE).fill().resign(0).play().match.outcome
        )
        assert (outcome.places[0], sorted(outcome.places)) == (3, [1, 2, 3])

    def test_kakomist_gives_its_enclosures_as_scores(self):
        history = played(KAKOMIST)
        owners = [enclosure.owner for enclosure in history.match.state.enclosures]
        assert history.match.outcome.scores == (owners.count(0), owners.count(1))
        last = Narrator(history.match, None, "en", ["A", "B"]).lines(history.decisions[-1][0].body)
        assert last[-1].endswith(f"Scores: A {owners.count(0)}, B {owners.count(1)}.")

    @pytest.mark.parametrize("detail", [{"scores": [1]}, {"scores": [float("nan")] * 2}])
    def test_detail_that_does_not_fit_is_the_games_fault(self, detail):
        class Careless(Elimination):
            def outcome(self, state):
                return super().outcome(state) and Outcome.win("won", 0, **detail)

        with pytest.raises(RulesFailed, match="scores"):
            History(toy(Careless)).fill().resign(1)


@pytest.mark.parametrize("kind", ["draw", "pause", "resume", "stand_in", "forfeit", "adjudicate"])
def test_a_match_of_lifecycle_1_refuses_what_it_lacks(kind):
    history = History(BOSSA, lifecycle_version=1).fill()
    assert refused(history, HOST, **{kind: {}}) == (409, "lifecycle_too_old")
