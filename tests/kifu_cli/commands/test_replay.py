import codecs
import csv
import io
import json
from dataclasses import replace

import pytest

import kifu_household
from kifu._audit import verifying
from kifu._json import to_dict
from kifu.v1 import entry_pb2 as pb
from kifu_bossa import GAME
from kifu_household.v1.moves_pb2 import Narrate
from kifu_household.v1.options_pb2 import MASTER_SEAT, Options
from tests.kifu.audit.forging import record_of, saved
from tests.support.histories import SYSTEM, History, played
from tests.support.plugins import EXAMPLE
from tests.support.terminal import kifu

HONEST = played(GAME, 3)
EVENTS = sum(len(decision.entry.body.events) for decision in HONEST.decisions)
HOSTILE = '=cmd|" /C calc"!A0;@SUM(1)\r\n-2\x1b[2J\x9b\u202e[bold]夕飯\u3000です'


@pytest.fixture
def record(tmp_path):
    return saved(tmp_path / "match.json", record_of(HONEST))


@pytest.fixture
def hidden_hands(tmp_path, monkeypatch):
    """A match of liar's dice, and its record."""
    monkeypatch.syspath_prepend(EXAMPLE / "src")
    from kifu_liars_dice import GAME

    monkeypatch.setattr(verifying, "load_game", lambda _: GAME)
    verifying.find_game.cache_clear()
    history = played(GAME, seats=2)
    yield history, saved(tmp_path / "dice.json", record_of(history))
    verifying.find_game.cache_clear()


@pytest.fixture
def narrated(tmp_path):
    history = History(kifu_household.GAME, options=Options(master=MASTER_SEAT), seats=2).fill()
    history.play(3).move(0, Narrate(text=HOSTILE)).play()
    return saved(tmp_path / "narrated.json", record_of(history))


def lines(done):
    return [json.loads(line) for line in done.out.splitlines()]


def test_a_match_is_told_in_sentences(record):
    done = kifu("replay", record, "--name", "North")
    assert (done.code, done.err) == (0, "")
    assert " 2  North takes a seat.\n 3  Seat 1 takes a seat.\n    The match begins.\n" in done.out
    assert done.out.splitlines()[-1].startswith("    Won by North.")
    assert "席0の勝ちです。" in kifu("replay", record, "--language", "ja").out


def test_every_version_has_the_board_that_play_had(record):
    for version, decision in enumerate(HONEST.decisions[2:], 3):
        shown = kifu("replay", record, "--at", version, "--json").json
        assert (shown["version"], shown["view"]) == (version, to_dict(decision.match.view(0)))
    done = kifu("replay", record, "--at", 6, "--seat", 1)
    assert "version 6 of 19, as Seat 1 saw it" in done.out
    assert "Pile: 13" in done.out
    assert "no board yet" in kifu("replay", record, "--at", 1).out


def test_a_seat_is_shown_only_what_it_saw(hidden_hands):
    history, path = hidden_hands

    def rolls_seen(*how):
        events = lines(kifu("replay", path, "--format", "jsonl", *how))
        return {row["details"]["seat"] for row in events if row["event"] == "diceRolled"}

    assert (rolls_seen(), rolls_seen("--seat", 1), rolls_seen("--spectator")) == (
        {0, 1},
        {1},
        set(),
    )
    assert "(seen only by Seat 0)" in kifu("replay", path).out
    assert "Seat 0 rolls" not in kifu("replay", path, "--seat", 1).out
    dice = " ".join(map(str, history.decisions[2].match.view(1).my_dice))
    assert f"Seat 1: {dice}" in kifu("replay", path, "--at", 3, "--seat", 1).out
    assert dice not in kifu("replay", path, "--at", 3).out


def test_both_tables_have_a_row_for_each_event(record, tmp_path):
    assert kifu("replay", record, "-o", tmp_path / "events.csv").code == 0
    data = (tmp_path / "events.csv").read_bytes()
    assert data.startswith(codecs.BOM_UTF8)
    table = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    events = lines(kifu("replay", record, "--format", "jsonl"))
    assert len(table) == len(events) == EVENTS
    assert [json.loads(row["details"]) for row in table] == [row["details"] for row in events]
    assert next(row for row in events if row["event"] == "diceRolled") == {
        "matchId": HONEST.match_id,
        "version": 3,
        "time": "2026-09-21T14:13:23Z",
        "command": "join",
        "seat": 1,
        "actor": HONEST.actor_at(1).id,
        "index": 3,
        "event": "diceRolled",
        "audience": None,
        "sentence": "The white die shows 4 and the black 6, so Seat 1 starts.",
        "details": {"white": 4, "black": 6},
    }


def test_players_text_stays_text_in_a_spreadsheet(narrated):
    text = kifu("replay", narrated, "--format", "csv", "--name", "=A1", "--name", " +A2").out
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    rows = list(csv.DictReader(io.StringIO(text)))
    assert "'=A1 takes a seat." in [row["sentence"] for row in rows]
    assert HOSTILE in [json.loads(row["details"]).get("text") for row in rows]


@pytest.mark.parametrize(
    "how", [[], ["--at", 7], ["--json"], ["--format", "csv"], ["--format", "jsonl"]], ids=str
)
def test_players_text_cannot_steer_the_terminal(narrated, how):
    done = kifu("replay", narrated, *how)
    assert done.code == 0
    assert "[bold]" in done.out
    assert not set(done.out) & set("\x1b\x9b\u202e")


def test_a_bad_record_is_shown_only_up_to_its_fault(tmp_path):
    fields = record_of(HONEST)
    fields["entries"][5]["seat"] = 7
    done = kifu("replay", path := saved(tmp_path / "bad", fields), "--format", "jsonl")
    assert (done.code, lines(done)[-1]["version"]) == (1, 5)
    assert "NOT SOUND at version 6" in done.err
    assert kifu("replay", path, "--at", 6)[:2] == (1, "")


def test_without_the_rules_there_is_still_a_table(tmp_path):
    path = saved(tmp_path / "a", record_of(played(replace(GAME, id="absent"))))
    done = kifu("replay", path)
    assert (done.code, done.out) == (3, "")
    assert "--format csv or jsonl" in done.err
    done = kifu("replay", path, "--format", "jsonl")
    assert done.code == 3
    assert "diceRolled" in [row["event"] for row in lines(done)]


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        (["--at", 0], "from 1 to 19"),
        (["--at", 20], "from 1 to 19"),
        (["--seat", 2], "from 0 to 1"),
        (["--seat", 0, "--spectator"], "not both"),
        (["-o", "events.xlsx"], ".csv or .jsonl"),
        (["-o", "nowhere/events.csv"], "can't be written"),
        (["-o", "match.json", "--format", "csv"], "the record itself"),
    ],
)
def test_a_wrong_option_is_named(record, how, cause, monkeypatch):
    monkeypatch.chdir(record.parent)
    done = kifu("replay", record, *how)
    assert (done.code, done.out) == (2, "")
    assert cause in done.err


def test_what_is_not_a_record_exits_with_2(tmp_path):
    assert kifu("replay", saved(tmp_path / "a", {})).code == 2


def test_deadlines_and_banks_are_told(tmp_path):
    history = History(GAME, bank=(60, 5)).fill().play(1)
    history.time_ms += 60_000
    history.send(SYSTEM, time_out=pb.Command.TimeOut(seat=history.match.turns[0].seat))
    done = kifu("replay", saved(tmp_path / "a", record_of(history)))
    (after_the_move,) = [line for line in done.out.splitlines() if "[2026-09-21T14:13:24Z]" in line]
    assert "0:01:04" in after_the_move
    assert "14:14:24" in after_the_move
    assert "[2026-09-21T14:14:25Z]" in done.out
