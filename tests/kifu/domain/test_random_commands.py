"""Random sequences of every command, on a fake clock."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from kifu._domain.fold import fold_match, fold_summary
from kifu._domain.narration import Narrator
from kifu._domain.summary import Summary, decode_summary, encode_summary
from kifu._errors import Refusal
from kifu._games import load_game
from kifu.rules import OutcomeKind
from kifu.v1.entry_pb2 import Command, LifecycleEvent
from tests.kifu.audit.forging import examine, record_of
from tests.kifu.domain.toy_games import ONE_DIE, TOYS
from tests.support.histories import HOST, START_MS, SYSTEM, History, player

GAMES = [*TOYS, load_game("household"), load_game("bossa")]
MATCHES, COMMANDS = 300, 60


def opened(number):
    chance, game = random.Random(number), GAMES[number % len(GAMES)]
    seats = chance.randint(2, min(6, game.max_seats))
    reserved = [seat for seat in range(seats) if chance.random() < 0.3]
    return History(
        game,
        number,
        creator=HOST,
        seats=seats,
        options=ONE_DIE if game in TOYS and number % 2 else None,
        rated=True,
        move_seconds=chance.choice([0, 4]),
        bank=chance.choice([(0, 0), (6, 0), (20, 2)]),
        reserved=[{"seat": seat, "player_id": player(seat).id} for seat in reserved],
        starts_at_ms=chance.choice([0, START_MS + 9000]),
        join_by_ms=chance.choice([0, 0, START_MS + 40_000]),
    )


def random_command(history):
    """An actor and a command, which as often as not does not apply."""
    chance, match, now_ms = history.random, history.match, history.time_ms
    seat, other = (chance.randrange(len(match.seats)) for _ in range(2))
    someone = chance.choice([player(seat)] * 4 + [HOST])
    if not match.started and chance.random() < 0.7:
        return player(seat), {"join": {"seat": seat, "entropy": chance.randbytes(2)}}
    if match.turns and chance.random() < 0.4:
        seat = chance.choice(match.turns).seat
        move = history.game.moves.encode(chance.choice(history.legal_moves(seat)))
        return history.actor_at(seat), {"move": move}
    outage = {"outage_start_ms": now_ms - chance.randrange(9000), "outage_end_ms": now_ms}
    common = [
        (player(seat), {"join": {}}),
        (player(seat), {"draw": {}}),
        (player(other), {"draw": {}}),
        (someone, {"pause": {}}),
        (someone, {"resume": {}}),
        (HOST, {"resume": {}}),
        (someone, {"stand_in": {"seat": other, "level": 1}}),
        (SYSTEM, {"time_out": {"seat": seat}}),
        (SYSTEM, {"time_out": {"seat": other}}),
        (SYSTEM, {"extend_clock": outage}),
        (SYSTEM, {"start": {}}),
        (SYSTEM, {"expire": {}}),
    ]
    rare = [
        (player(seat), {"leave": {}}),
        (player(seat), {"resign": {}}),
        (HOST, {"seat_bot": {"level": 1}}),
        (HOST, {"forfeit": {"seat": seat, "note": "late"}}),
        (SYSTEM, {"release": {"player_id": player(seat).id, "forfeit": bool(other)}}),
        *[(HOST, {"adjudicate": {"winners": [seat][:other]}}), (HOST, {"abort": {}})][: seat // 2],
    ]
    return chance.choice(common if chance.random() < 0.85 else rare)


def bring_to_an_end(history):
    """With nobody but the players and what the workers would do. No host, but to end a pause."""
    match = history.match
    if not match.started:
        history.time_ms = max(history.time_ms, match.time_ms, match.expires_ms)
        history.send(SYSTEM, **{"start" if match.full else "expire": {}})
    if history.match.paused_ms:
        history.send(HOST, resume={})
    if history.game.id == "household":
        history.play(10)
        if not history.ended:
            history.time_ms = history.match.expires_ms
            history.send(SYSTEM, expire={})
    history.play()


@pytest.fixture(scope="module")
def histories():
    played = []
    for number in range(MATCHES):
        history = opened(number)
        for _ in range(COMMANDS):
            history.time_ms += history.random.choice([-900] * 12 + [0, 3000, 130_000, -20_000])
            actor, command = random_command(history)
            with suppress(Refusal):
                history.send(actor, **command)
            if history.ended:
                break
        else:
            bring_to_an_end(history)
        played.append(history)
    return played


def test_every_command_and_every_event_is_tried(histories):
    bodies = [decision.entry.body for history in histories for decision in history.decisions]
    commands = Counter(body.command.WhichOneof("kind") for body in bodies)
    events = Counter(event.lifecycle.WhichOneof("kind") for body in bodies for event in body.events)
    assert set(commands) == set(Command.DESCRIPTOR.fields_by_name)
    assert set(events) - {None} == set(LifecycleEvent.DESCRIPTOR.fields_by_name)
    assert {len(history.match.seats) for history in histories} == {2, 3, 4, 5, 6}


def test_every_match_ends_with_a_place_for_each_seat(histories):
    for history in histories:
        match, outcome = history.match, history.match.outcome
        assert match.ended and outcome.reason != "too_long"
        assert len(outcome.places) == len(match.seats) and min(outcome.places) == 1
        if outcome.kind is OutcomeKind.NO_RESULT:
            assert not match.counts
            continue
        seats, places = list(enumerate(match.seats)), outcome.places
        gone = [n for n, seat in seats if seat.resigned or seat.stand_in]
        played_on = [n for n, seat in seats if n not in gone and not seat.time_outs]
        assert not set(gone) & set(outcome.winners)
        assert all(places[behind] > places[ahead] for behind in gone for ahead in played_on)
        assert not match.counts or all(seat.moved and not seat.bot for seat in match.seats)


def test_no_bank_goes_below_zero_and_every_running_clock_has_its_deadline(histories):
    for history in histories:
        for _, match in history.decisions:
            assert all(seat.bank_ms >= 0 for seat in match.seats)
            for turn in match.turns:
                seat = match.seats[turn.seat]
                runs = match.terms.has_clock and not match.paused_ms and not seat.stand_in
                assert bool(turn.deadline_ms) == runs
                assert turn.began_ms <= (match.paused_ms or match.time_ms)
                if runs and match.terms.bank_seconds:
                    assert turn.deadline_ms - turn.began_ms <= seat.bank_ms


def test_a_fold_of_the_entries_equals_the_live_state(histories):
    for history in histories:
        match = summary = None
        for entry, live in history.decisions:
            match = fold_match(history.game, match, entry)
            summary = fold_summary(summary and decode_summary(encode_summary(summary)), entry)
            assert match == live
            assert all(getattr(summary, n) == getattr(live, n) for n in Summary.__struct_fields__)
        assert repr(summary.outcome) == repr(history.match.outcome)


def test_every_record_verifies_and_is_narrated_in_both_languages(histories):
    for history in histories:
        finding = examine(record_of(history), games=lambda _, game=history.game: game)
        assert (finding.why, finding.verdict) == ("", 0)
        for language in ("en", "ja"):
            narrator = Narrator(history.match, None, language)
            for entry, _ in history.decisions:
                if not entry.body.command.HasField("move"):
                    assert narrator.lines(entry.body)
