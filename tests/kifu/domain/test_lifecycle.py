"""What every version of the lifecycle does alike."""

import pytest

from kifu._domain import lifecycle
from kifu._domain.entry import BrokenHistory
from kifu._domain.fold import fold_match, fold_summary
from kifu._domain.summary import Summary, decode_summary, encode_summary
from kifu._errors import Refusal
from kifu._games import load_game
from kifu.rules import Outcome
from kifu.v1.entry_pb2 import Command, Limits, StoredEntry
from kifu.v1.table_pb2 import LEVEL_STRONG, STATUS_OPEN, STATUS_PLAYING
from kifu_bossa.v1 import bossa_pb2
from tests.support.histories import HOST, LIMITS, SYSTEM, History, played, player

BOSSA = load_game("bossa")
JOIN = Command.Join()


@pytest.fixture(autouse=True, params=[1, 2])
def version(request, monkeypatch):
    monkeypatch.setattr(lifecycle, "latest", lambda: lifecycle.LIFECYCLES[request.param])
    return request.param


def refused(history, actor, **command):
    before = list(history.stored)
    with pytest.raises(Refusal) as caught:
        history.send(actor, **command)
    assert history.stored == before
    return caught.value.http_status, caught.value.reason


def limits(**changes):
    changed = Limits()
    changed.CopyFrom(LIMITS)
    changed.MergeFrom(Limits(**changes))
    return changed


def test_a_match_starts_when_the_last_seat_is_taken():
    history = History(BOSSA).send(player(0), join=JOIN)
    assert (history.match.status, history.match.turns) == (STATUS_OPEN, ())
    history.send(player(1), join=JOIN)
    assert history.match.status == STATUS_PLAYING
    assert len(history.match.turns) == 1


def test_the_first_entry_has_every_default_filled_in(version):
    header = History(BOSSA).decisions[0].entry.body.header
    assert len(bossa_pb2.Options.FromString(header.options).tiles) == 27
    assert (header.seat_count, header.format_version, header.lifecycle_version) == (
        2,
        version,
        version,
    )


def test_the_seed_is_in_no_entry_but_the_last():
    history = played(BOSSA)
    assert [history.seed in data for data in history.stored].index(True) == len(history.stored) - 1
    signed = [bool(StoredEntry.FromString(data).signature) for data in history.stored]
    assert signed == [False] * (len(signed) - 1) + [True]


def test_a_seat_is_taken_once_and_a_player_sits_once():
    history = History(BOSSA).send(player(0), join=Command.Join(seat=1))
    assert refused(history, player(1), join=Command.Join(seat=1)) == (409, "seat_taken")
    assert refused(history, player(0), join=JOIN) == (409, "already_seated")
    assert refused(history, player(1), join=Command.Join(seat=2)) == (400, "no_such_seat")
    assert refused(history.fill(player(1)), player(2), join=JOIN) == (409, "seat_taken")


def test_a_reserved_seat_is_for_its_player_alone():
    kept = [Command.Reservation(seat=1, player_id=player(7).id)]
    history = History(BOSSA, creator=HOST, reserved=kept)
    assert refused(history, player(1), join=Command.Join(seat=1)) == (403, "seat_reserved")
    assert refused(history, player(7), join=Command.Join(seat=0)) == (403, "seat_reserved")
    assert history.fill(player(7)).match.seat_of(player(7)) == 1
    with pytest.raises(Refusal, match="not allowed to reserve"):
        History(BOSSA, reserved=kept)


def test_one_may_leave_only_before_the_start():
    history = History(BOSSA).fill(player(0)).send(player(0), leave=Command.Leave())
    assert history.match.seats[0].entropy == b""
    assert refused(history, player(0), leave=Command.Leave()) == (403, "not_seated")
    assert refused(history.fill(), player(0), leave=Command.Leave()) == (409, "already_started")


def test_only_the_creator_and_the_host_seat_bots():
    history, bot = History(BOSSA), Command.SeatBot(level=LEVEL_STRONG)
    assert refused(history, player(1), seat_bot=bot) == (403, "not_allowed")
    assert refused(history, player(0), seat_bot=Command.SeatBot(level=9)) == (400, "malformed")
    history.send(player(0), seat_bot=bot).send(HOST, seat_bot=bot).play()
    assert [place.player_id for place in history.match.seats] == ["bot-strong"] * 2


def test_a_resignation_gives_the_other_seat_the_win():
    history = History(BOSSA).fill(player(0))
    assert refused(history, player(0), resign=Command.Resign()) == (409, "not_started")
    assert history.fill().resign(1).match.outcome == Outcome.win("resigned", 0)
    assert refused(history, player(0), resign=Command.Resign()) == (409, "match_over")


def test_a_time_out_is_judged_by_the_deadline_in_the_log():
    history = History(BOSSA, move_seconds=10).fill()
    (turn,) = history.match.turns
    call = Command.TimeOut(seat=turn.seat)
    history.time_ms = turn.deadline_ms - 1001
    assert refused(history, SYSTEM, time_out=call) == (409, "not_due")
    assert refused(history, player(0), time_out=call) == (403, "not_allowed")
    assert refused(history, SYSTEM, time_out=Command.TimeOut(seat=1 - turn.seat))[1] == "not_due"
    history.send(SYSTEM, time_out=call)
    assert history.match.outcome == Outcome.win("timed_out", 1 - turn.seat)


def test_an_outage_is_made_good_once_and_only_for_the_time_that_it_took():
    history = History(BOSSA, move_seconds=10).fill()
    (turn,) = history.match.turns
    began = turn.running_since_ms
    history.time_ms = began + 60_000
    outage = Command.ExtendClock(outage_start_ms=began - 5000, outage_end_ms=began + 50_000)
    history.send(SYSTEM, extend_clock=outage)
    assert history.match.turns[0].deadline_ms == turn.deadline_ms + 50_000
    assert refused(history, SYSTEM, extend_clock=outage) == (409, "not_due")


def test_a_clock_that_is_a_little_behind_does_not_take_time_back():
    history = History(BOSSA)
    created = history.match.time_ms
    history.time_ms -= 5000
    assert history.fill().match.time_ms == created


def test_a_match_expires_only_once_its_limit_has_passed():
    history = History(BOSSA, limits=limits(open_seconds=5))
    assert refused(history, SYSTEM, expire=Command.Expire()) == (409, "not_due")
    history.time_ms += 3000
    assert history.send(SYSTEM, expire=Command.Expire()).match.outcome == Outcome.no_result(
        "expired"
    )


def test_only_the_host_aborts():
    history = History(BOSSA).fill()
    assert refused(history, player(0), abort=Command.Abort()) == (403, "not_allowed")
    assert history.send(HOST, abort=Command.Abort()).match.outcome == Outcome.no_result("aborted")


@pytest.mark.parametrize("limit", [{"match_entries": 4}, {"match_bytes": 1000}])
def test_a_match_ends_as_too_long_at_its_limit(limit):
    history = played(BOSSA, limits=limits(**limit))
    assert history.match.outcome == Outcome.no_result("too_long")
    assert len(history.stored) <= 5


def test_an_entry_past_its_limit_is_refused():
    history = History(BOSSA, limits=limits(entry_bytes=900))
    assert refused(history, player(0), join=Command.Join(entropy=b"x" * 1000)) == (413, "too_large")


def test_entropy_changes_the_deal_and_idle_entries_do_not():
    def dealt(entropy, *, dawdle=False):
        history = History(BOSSA)
        if dawdle:
            history.fill(player(5)).send(player(5), leave=Command.Leave())
        history.send(player(0), join=JOIN).send(player(1), join=Command.Join(entropy=entropy))
        return history.match.state

    assert dealt(b"a") == dealt(b"a", dawdle=True) != dealt(b"b")


@pytest.mark.parametrize("number", range(5))
def test_folding_the_entries_gives_the_live_state(number):
    match = summary = None
    for decision in played(BOSSA, number, move_seconds=30).decisions:
        match = fold_match(BOSSA, match, decision.entry)
        assert match == decision.match
        summary = fold_summary(summary and decode_summary(encode_summary(summary)), decision.entry)
        assert all(getattr(summary, n) == getattr(match, n) for n in Summary.__struct_fields__)


def test_an_entry_that_does_not_follow_on_is_not_folded():
    first, _, third = History(BOSSA).fill().decisions
    with pytest.raises(BrokenHistory, match="version 2"):
        fold_match(BOSSA, first.match, third.entry)
