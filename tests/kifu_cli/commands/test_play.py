"""`kifu play`, `kifu watch` and `kifu matches`, against one server."""

import json
import re
import shlex
import signal
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kifu.client import Client
from kifu.v1.table_pb2 import LEVEL_RANDOM, STATUS_ENDED
from tests.support.api import eventually
from tests.support.club import REMOTE_GAME, Seated, club, guest
from tests.support.keyboard import AtTerminal
from tests.support.ports import free_port
from tests.support.terminal import kifu

MASTER = '{"master": "MASTER_SEAT"}'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with club(tmp_path_factory.mktemp("club")) as running:
        yield running


@pytest.fixture
def onlooker(server):
    with Client(server.url) as client:
        yield client


@pytest.fixture(autouse=True)
def config(server, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)  # A game may offer to save a file.
    monkeypatch.setenv("KIFU_SERVER", server.url)
    monkeypatch.delenv("KIFU_TOKEN", raising=False)
    return tmp_path / "config" / "kifu"


@pytest.fixture
def play(tmp_path, monkeypatch):
    def run(*arguments, typed="", encoding="utf-8"):
        (tmp_path / "typed").write_bytes(typed.encode(encoding))
        with (tmp_path / "typed").open(encoding="utf-8") as answers:
            monkeypatch.setattr(sys, "stdin", answers)
            return kifu("play", *arguments)

    return run


def match_id(text):
    return re.search(r"\w+-[0-9a-f]{32}", text)[0]


def suggested(text, after):
    return shlex.split(text.split(after)[1].splitlines()[1])[2:]


@pytest.mark.parametrize(
    ("game", "typed"),
    [("bossa", "1\n"), ("kakomist", "1\n\n"), ("household", "1\n"), (REMOTE_GAME, "1\n")],
)
def test_each_game_is_played_to_its_end_against_a_bot(play, onlooker, game, typed):
    played = play(game, "--bot", "random", "--name", "Ann", typed=typed * 2000)
    assert (played.code, played.err) == (0, "")
    match = onlooker.get_match(match_id(played.out))
    assert match.ended and match.seats[0].added_entropy and match.seats[1].bot == LEVEL_RANDOM
    for entry in onlooker.list_entries(match.match_id, seat=0, language="en"):
        assert all(line in played.out for line in entry.lines(["Ann", "Random bot"]))
    assert "Your turn." in played.out
    assert ("is not installed here" in played.out) == (game == REMOTE_GAME)


def test_flags_set_the_terms(play, onlooker, tmp_path):
    (options := tmp_path / "options.json").write_text('{"withoutCards": true}', "utf-16")
    flags = ["--seats", 3, "--seat", 1, "--clock", 600, "--options", options, "--bot", "random"]
    played = play("household", *flags, "--language", "ja", "--name", "杏")
    match = onlooker.get_match(match_id(played.out))
    assert [seat.bot for seat in match.seats] == [LEVEL_RANDOM, 0, LEVEL_RANDOM]
    assert match.options.without_cards and match.clock.move_seconds == 600
    assert "杏が席に着きました。" in played.out and "あなたの番です。残り" in played.out


def test_the_printed_commands_resume_and_play_again_as_the_saved_guest(
    play, onlooker, config, tmp_path
):
    left = play("bossa", "--name", "Ann O'Dea", "--private")
    assert left.code == 0
    play("bossa", "--name", "Another", typed="/quit\n")
    resume = suggested(left.out, "To come back:")
    resumed = play(*resume, "--receipts", tmp_path / "kept", typed="resign\n")
    assert "Ann O'Dea resigns." in resumed.out
    assert json.loads((tmp_path / "kept").read_text())["matchId"] == match_id(left.out)
    again = play(*suggested(resumed.out, "To play again:"))
    assert match_id(again.out) != match_id(left.out) and "Your turn." in again.out
    saved = list(config.rglob("*.json"))
    assert [stat.S_IMODE(path.stat().st_mode) for path in saved] == [0o600, 0o600]
    assert all(json.loads(path.read_text())["token"] not in left.out for path in saved)


@pytest.mark.parametrize("damage", ["{", "[]", '{"name": "Ann", "token": "forged"}'])
def test_a_saved_guest_that_no_longer_works_gives_way_to_a_new_one(play, config, damage):
    play("--name", "Ann")
    next(config.rglob("*.json")).write_text(damage)
    assert "You are Ann." in play("bossa", "--name", "Ann").out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_bad_answers_and_refused_moves_are_explained_and_asked_again(play, onlooker, encoding):
    refused = '/json {"redraw": {"tile": {"white": 99}}}'
    typed = "\r\n".join(["help", "999", "x\x1b[2J", "/json [", refused, "/rules", "１", "１"])
    played = play("bossa", "--name", "Ann", typed=typed, encoding=encoding)
    assert played.out.count("Type a number from 1 to") == 2 and "\x1b" not in played.out
    for text in ("/resign", "as a JSON object", "That move is refused. You don't hold that tile."):
        assert text in played.out
    assert onlooker.get_game("bossa").how_to_play.en[:40] in played.out
    entries = onlooker.list_entries(match_id(played.out))
    assert [entry.seat for entry in entries if entry.command == "move"].count(0) >= 1


@pytest.mark.parametrize("line", ["y\n", "/back\n"])
def test_endless_input_that_makes_no_move_is_stopped(play, line):
    played = play("bossa", typed=line * 500)
    assert played.code == 1 and "made no move" in played.err and "To come back" in played.out


def test_two_who_ask_to_be_paired_meet(server):
    with guest(server.url, "Bo") as other, ThreadPoolExecutor() as threads:
        found = threads.submit(other.find_match, "bossa", timeout=60)
        with AtTerminal("play", "bossa", "--find", "--name", "Ann", server=server.url) as ann:
            ann.expect("The match begins.")
            assert other.resign_match(found.result().match_id).rated
            assert ann.expect("Won by Ann.").finish() == 0


def test_a_friend_joins_by_the_printed_command_and_no_text_steers_a_terminal(server, play):
    flags = ["--friends", 1, "--options", MASTER, "--name", "[red]Ann"]
    with AtTerminal("play", "household", *flags, server=server.url) as master:
        master.expect("On this computer")
        join = suggested(master.shown, "A friend joins with:")
        assert "no such match" in play(join[0], "--name", "Bo").err
        assert "You are Bo." in play(*join, "--name", "Bo").out
        master.expect("The match begins.").type("hello\n").expect("not your turn")
        master.type("/move\n").expect("Narrate").type("1\n").type("Quiet.\n").expect("The master:")
        master.type('/json {"narrate": {"text": "Boo\\u001b[2J\\u202e"}}\n').expect("master: Boo")
        friend = play(join[0], "--name", "Bo", typed="1\n1\n")
        master.expect("Bo plays").process.send_signal(signal.SIGINT)
        assert master.finish() == 130 and "To come back" in master.shown
    assert "[red]Ann takes a seat." in friend.out and "The master: Boo" in friend.out
    for shown in (friend.out, master.shown):
        assert not re.search("\x1b\\[2J|\u202e|Traceback", shown)


def test_a_question_is_withdrawn_when_the_turn_is_over(server):
    with guest(server.url, "Ann") as ann, guest(server.url, "Bo") as bo:
        table = Seated([ann, bo])
        player, _ = table.turn()
        with AtTerminal("play", table.id, server=server.url, token=player.token) as seated:
            seated.expect("Which tile?").type("resign\n").expect("Give up").type("n\n")
            seated.expect("Which tile?")
            table.play(2)
            seated.expect(" lays ").expect("Which tile?")
            (bo if player is ann else ann).resign_match(table.id)
            assert seated.expect("resigns.").finish() == 0


def test_resigning_before_the_start_leaves_the_table(server, onlooker):
    flags = ["--friends", 1, "--public"]
    with AtTerminal("play", "bossa", *flags, server=server.url) as waiting:
        waiting.expect("On this computer").type("/resign\n").expect("You have left the table.")
        assert waiting.finish() == 0
    assert [seat.player_id for seat in onlooker.get_match(match_id(waiting.shown)).seats] == [
        "",
        "",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["play"], "This server has: bossa"),
        (["play", "chess"], "neither a game nor a match id"),
        (["play", "bossa", "--seats", 3], "for 2 seats"),
        (["play", "bossa", "--friends", 2], "--friends is at most 1"),
        (["play", "bossa", "--options", '{"x\\u001b": 1}'], "no field named"),
        (["play", "bossa", "--find", "--bot", "strong"], "--bot does not go with --find"),
        (["play", "bossa", "--rematch"], "--rematch does not go with"),
        (["play", "bossa", "--name", "\udcff"], "not text"),
        (["play", "bossa", "--token", "forged"], "Sign in again"),
        (["play", "bossa", "--receipts", "no/such/folder"], "can't be written"),
        (["watch", "nothing"], "no such match"),
        (["matches", "--server", "ftp://x"], "--server"),
        (["matches", "--ended-after", "yesterday"], "takes a date"),
    ],
)
def test_a_mistake_gets_one_sentence(arguments, cause):
    failed = kifu(*arguments)
    assert failed.code == 1 and cause in failed.err and failed.err.strip().isprintable()


def test_no_server_gets_one_sentence():
    address = f"http://127.0.0.1:{free_port()}"
    failed = kifu("play", "bossa", "--server", address)
    assert failed.code == 1 and failed.err.count("\n") == 1
    assert address in failed.err and "kifu serve" in failed.err


def test_watch_follows_a_match_to_its_end(server):
    with guest(server.url, "Ann") as ann, guest(server.url, "Ann") as twin:
        table = Seated([ann, twin], private=True)
        invite = ["--invite", table.start.invite_code]
        with AtTerminal("watch", table.id, *invite, server=server.url) as watcher:
            watcher.expect("Pile:").expect("To act: Ann #")
            table.play(1)
            watcher.expect(" lays ").expect("Pile:")
            end = table.end()
            assert watcher.expect("Won by Ann #1.").expect("Pile:").finish() == 0
    lines = kifu("watch", table.id, *invite, "--after", 0, "--json").out.splitlines()
    assert [json.loads(line)["entry"]["version"] for line in lines] == [*range(1, end.version + 1)]
    plain = kifu("watch", table.id, *invite, "--no-board").out
    assert "resigns." in plain and "Pile:" not in plain


def test_matches_lists_by_filter_as_a_table_or_json(server):
    with guest(server.url, "Ann") as ann, guest(server.url, "ボー") as bo:
        waiting = ann.join_match(ann.create_match("bossa").match_id).match_id
        playing, ended = Seated([ann, bo]), Seated([ann, bo], "bossa")
        ended.end()
        eventually(lambda: list(ann.list_matches(player="me", status=STATUS_ENDED)))
        eventually(lambda: [m.version for m in ann.list_matches(player="me")].count(3) == 1)
        mine = ["matches", "--mine", "--token", ann.token]

    def listed(*flags):
        return {match["matchId"] for match in kifu(*mine, *flags, "--json").json["matches"]}

    assert listed("--limit", 0) == {waiting, playing.id, ended.id}
    assert listed("--game", "kakomist") == {playing.id}
    assert listed("--status", "open") == {waiting}
    assert listed("--ended-after", "2000-01-01") == {ended.id}
    rows = {row.split()[0]: row for row in kifu(*mine).out.splitlines()}
    assert rows[ended.id].endswith("won by ボー (resigned)") and "1 seat free" in rows[waiting]
    short = kifu(*mine, "--limit", 2)
    assert len(short.out.splitlines()) == 3 and "--limit" in short.err
    assert kifu("matches", "--mine").out == "No matches.\n"


def test_draws_pauses_and_banks_at_a_terminal(server):
    with guest(server.url, "Rival") as rival:
        created = rival.create_match("kakomist", bank_seconds=600, increment_seconds=5)
        rival.join_match(created.match_id, seat=1)
        with AtTerminal("play", created.match_id, "--name", "Ann", server=server.url) as table:
            table.expect("The match begins.")
            if rival.get_match(created.match_id).legal_moves:
                rival.make_move(created.match_id, rival.get_match(created.match_id).legal_moves[0])
            table.expect("Time left: Ann 0:10:00").expect("> ")
            table.type("/resume\n").expect("The match is not paused.")
            rival.pause_match(created.match_id)
            table.expect("Type /pause to agree").expect("> ").type("/pause\n")
            table.expect("Type /resume to go on.").type('/json {"place": {}}\n')
            table.expect("Resume it first.").type("/resume\n").expect("Your turn: ")
            rival.offer_draw(created.match_id)
            table.expect("Type /draw to agree").expect("> ").type("/draw\n")
            table.expect("The match is a draw. The players agreed on it.")
            assert table.finish() == 0


def test_the_hosts_word_and_a_stand_in_at_a_terminal(server):
    key = ["--token", server.server_key().token]
    with guest(server.url, "Ann") as ann:
        the_id = ann.join_match(ann.create_match("household", seat_count=2).match_id).match_id
    with guest(server.url, "Friend") as friend:
        friend_id = friend.join_match(the_id).seats[1].player_id
        assert kifu("host", "pause", the_id).code == 1
        assert kifu("host", "pause", the_id, *key).out == "The host pauses the match.\n"
        assert kifu("host", "stand-in", the_id, 0, *key).out == "A bot stands in for Seat 0.\n"
        assert "Give either" in kifu("host", "adjudicate", the_id, *key).err
        kifu("host", "resume", the_id, *key)
        with AtTerminal("play", the_id, server=server.url, token=ann.token) as table:
            table.expect("Ann is back.").type("/standin\n").expect("That seat still has time.")
            table.type("/draw\n").expect("can't be drawn by agreement")
        assert kifu("host", "suspend", friend_id, "--forfeit", *key).code == 0
        assert kifu("host", "reinstate", friend_id, *key).code == 0
        ended = kifu("host", "adjudicate", the_id, "--winner", 0, "--note", "\x1b[2J", *key)
        assert "Won by Seat 0." in ended.out and "\x1b" not in ended.out


def test_a_kept_seat_is_declined(server, play):
    host = server.server_key()
    with Client(server.url, host.token) as client:
        created = client.create_match("bossa", reserved={0: "busy", 1: "keen"})
        declined = play(created.match_id, "--decline", "--token", client.create_token("busy").token)
        assert declined.out == "You have declined the match.\n"
        assert client.get_match(created.match_id).ended
