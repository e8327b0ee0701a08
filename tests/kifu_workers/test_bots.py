import psutil
import pytest

from kifu._domain.entry import turns_of
from tests.kifu_workers.dice import CHEATS, DIES, HANGS, RAISES, SOUND_BOT, TELLS
from tests.kifu_workers.site import metric
from tests.support.api import eventually, ok
from tests.support.deployment import is_alive


def among_bots(site, *levels, game="dice", mood=SOUND_BOT):
    creator = site.guest()
    match_id = ok(creator.create(game, seatCount=len(levels), options={"dice": mood}))["matchId"]
    for level in levels:
        ok(creator.command(match_id, "bots", level=f"LEVEL_{level}"))
    return match_id


def against_a_bot(site, mood=SOUND_BOT, level="CASUAL"):
    """The bot has seat 1, and both are to act."""
    player = site.guest()
    match_id = ok(player.create("dice", options={"dice": mood}, private=True))["matchId"]
    ok(player.command(match_id, "join"))
    ok(player.command(match_id, "bots", level=f"LEVEL_{level}"))
    return match_id


def bot_move(site, match_id):
    eventually(lambda: "move" in site.commands(match_id))
    return site.history(match_id)[-1]


def minds():
    children = psutil.Process().children()
    return [one for one in children if is_alive(one) and "kifu_workers.bots.mind" in one.cmdline()]


def test_bots_that_act_at_once_each_move_once_a_turn_with_two_copies_running(open_site):
    site = open_site().start_workers(2)
    before = metric("kifu_bot_moves_total", game="dice")
    match_id = among_bots(site, "CASUAL", "RANDOM", "CASUAL")

    assert site.ending(match_id) == "last_with_dice"
    history = site.history(match_id)
    turns = {(turn.seat, f"turn-{turn.since}") for body in history for turn in turns_of(body)}
    moves = [(body.seat, body.command_id) for body in history if body.command.HasField("move")]
    assert sorted(moves) == sorted(turns)
    eventually(lambda: metric("kifu_bot_turns_waiting") == 0)
    assert metric("kifu_bot_moves_total", game="dice") - before >= len(moves)


def test_a_bot_has_its_own_seats_view_no_settings_and_a_low_priority(open_site, notes, monkeypatch):
    monkeypatch.setenv("KIFU_NATS_PASSWORD", "a secret")
    site = open_site().start_workers()
    assert minds() == []
    match_id = against_a_bot(site, TELLS)

    assert bot_move(site, match_id).seat == 1
    events = site.services["dice"].game.events
    (dealt,) = [e for e in site.history(match_id)[2].events if list(e.audience.seats) == [1]]
    assert (notes / "told").read_text() == f"1 {list(events.decode(dealt.game).faces)} []"
    (mind,) = minds()
    assert mind.nice() == min(19, psutil.Process().nice() + 10)
    site.stop_workers()
    assert minds() == []


@pytest.mark.parametrize("mood", [RAISES, CHEATS, DIES, HANGS])
def test_a_bot_that_fails_moves_at_random_and_is_asked_again_next_time(open_site, mood):
    site = open_site(bot_seconds=0.5 if mood == HANGS else 60).start_workers()
    before = metric("kifu_bot_faults_total", game="dice")

    assert bot_move(site, against_a_bot(site, mood)).seat == 1
    assert metric("kifu_bot_faults_total", game="dice") == before + 1
    if mood != HANGS:
        assert bot_move(site, against_a_bot(site)).seat == 1
        assert metric("kifu_bot_faults_total", game="dice") == before + 1


def test_a_process_that_was_killed_while_idle_costs_no_turn(open_site):
    site = open_site().start_workers()
    bot_move(site, against_a_bot(site))
    before, (mind,) = metric("kifu_bot_faults_total", game="dice"), minds()
    mind.kill()
    eventually(lambda: not is_alive(mind))

    bot_move(site, against_a_bot(site))
    assert metric("kifu_bot_faults_total", game="dice") == before


def test_a_slow_strong_bot_keeps_no_quick_one_waiting(open_site, notes):
    site = open_site(bot_seconds=200).start_workers()
    slow = [against_a_bot(site, level="STRONG") for _ in range(3)]
    eventually(lambda: list(notes.glob("hanging-*")))

    assert site.ending(among_bots(site, "CASUAL", "RANDOM")) == "last_with_dice"
    assert not any("move" in site.commands(match_id) for match_id in slow)
    eventually(lambda: metric("kifu_bot_turns_waiting") == 3)


def test_a_game_that_is_not_installed_gets_the_random_bot(open_site):
    site = open_site().start_workers()

    assert site.ending(among_bots(site, "STRONG", "CASUAL", game="uninstalled")) == "last_with_dice"
    assert minds() == []


def test_a_turn_outlasts_an_outage_of_the_games_service(open_site):
    site = open_site().start_workers()
    site.links["dice"].cut = True
    match_id = against_a_bot(site, level="RANDOM")
    eventually(lambda: metric("kifu_bot_turns_waiting") == 1)
    site.links["dice"].cut = False

    assert bot_move(site, match_id).seat == 1


def test_without_the_projection_play_goes_on_and_old_turns_are_taken_once_it_is_back(
    open_site, monkeypatch
):
    monkeypatch.setattr("kifu_workers.partition_roster._RECENT_ENTRIES", 3)
    site = open_site()
    old, recent = (against_a_bot(site, level="RANDOM") for _ in range(2))
    site.queries.cut = True
    site.start_workers(ready=False)

    bot_move(site, recent)
    assert site.ending(among_bots(site, "RANDOM", "RANDOM")) == "last_with_dice"
    assert "move" not in site.commands(old)
    assert "projection" in site.workers[0].unready()

    site.queries.cut = False
    bot_move(site, old)
    eventually(lambda: not site.workers[0].unready())


def test_a_bot_that_would_run_out_of_time_lets_a_weaker_one_move(open_site):
    site = open_site().start_workers()
    player = site.guest()
    before = metric("kifu_bot_hurries_total", game="dice")
    match_id = ok(player.create("dice", clock={"moveSeconds": 8}))["matchId"]
    ok(player.command(match_id, "join"))
    ok(player.command(match_id, "bots", level="LEVEL_STRONG"))

    eventually(lambda: len(site.commands(match_id)) > 3)
    assert site.commands(match_id)[3] == "move"
    assert metric("kifu_bot_hurries_total", game="dice") > before
