"""Export from the log itself. tests/system/test_records.py has it through a gateway."""

import gzip
import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

import kifu_kakomist
from kifu_bossa import GAME
from kifu_cli.auditing.exporting import Fetched
from kifu_cli.auditing.gateway_records import GatewaySource
from tests.kifu.audit.forging import record_of
from tests.kifu.audit.stored_logs import StoredLog
from tests.support.histories import History, player
from tests.support.terminal import kifu


def ended(game, number, day, *players):
    """Its last entry is at the very start of that day of September 2026."""
    time_ms = int(datetime(2026, 9, day, tzinfo=UTC).timestamp() * 1000) - 4000
    return History(game, number, time_ms=time_ms).fill(*map(player, players)).resign(0)


FIRST, SECOND = ended(GAME, 1, 1, 0, 1), ended(GAME, 2, 2, 1, 2)
THIRD, RUNNING = ended(kifu_kakomist.GAME, 3, 3, 2, 3), History(GAME, 4).fill()


@pytest.fixture
def filled(tmp_path, monkeypatch):
    stored_log = StoredLog(tmp_path / "data")
    stored_log.store(FIRST, SECOND, THIRD, RUNNING)
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    return stored_log


def test_a_record_is_saved_where_it_is_asked_for(filled, tmp_path):
    here = tmp_path / "here"
    for how, name, unpack in (
        ([], f"{FIRST.match_id}.json", bytes),
        (["-o", "match.json"], "match.json", bytes),
        (["-o", "match.json.gz"], "match.json.gz", gzip.decompress),
        (["-o", "new/", "--gzip"], f"new/{FIRST.match_id}.json.gz", gzip.decompress),
    ):
        assert filled.kifu("export", FIRST.match_id, *how)[:2] == (0, f"Saved {name}\n")
        assert json.loads(unpack((here / name).read_bytes())) == record_of(FIRST)
    assert len(list(here.iterdir())) == 4


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (["--all"], [FIRST, SECOND, THIRD]),
        (["--game", "bossa"], [FIRST, SECOND]),
        (["--player", player(2).id], [SECOND, THIRD]),
        (["--ended-after", "2026-09-02"], [SECOND, THIRD]),
        (["--ended-before", "2026-09-02"], [FIRST]),
        (["--ended-before", "2026-09-02T09:00:01+09:00"], [FIRST, SECOND]),
        (["--game", "kakomist", "--player", player(1).id], []),
        ([THIRD.match_id, FIRST.match_id], [THIRD, FIRST]),
    ],
)
def test_many_are_chosen_by_game_player_or_dates(filled, filters, expected):
    done = filled.kifu("export", *filters, "-o", "records", "--json")
    assert [each["matchId"] for each in done.json["saved"]] == [h.match_id for h in expected]
    assert done.code == 0
    assert not expected or kifu("verify", "records").code == 0


def test_a_match_that_cannot_be_saved_is_named_and_keeps_no_other_from_it(filled):
    absent, damaged = ended(replace(GAME, id="absent"), 5, 1), ended(GAME, 6, 1)
    damaged.stored[1] = b"\xff"
    filled.store(absent, damaged)
    causes = {
        RUNNING.match_id: "has not ended",
        absent.match_id: "not installed",
        damaged.match_id: "damaged",
        History(GAME, 7).match_id: "no such match",
        "../bossa-*": "no such match",
    }
    done = filled.kifu("export", *causes, FIRST.match_id, "--json")
    assert (done.code, [each["matchId"] for each in done.json["saved"]]) == (1, [FIRST.match_id])
    for failed, (match_id, cause) in zip(done.json["failed"], causes.items(), strict=True):
        assert (failed["matchId"], cause in failed["why"]) == (match_id, True)


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ([], "Give either"),
        ([FIRST.match_id, "--game", "bossa"], "Give either"),
        (["--ended-after", "01/02/2026"], "a date such as 2026-09-01"),
        (["--all", "-o", "all.json"], "need a folder"),
        (["--game", "chess"], "It has: bossa, kakomist"),
        ([FIRST.match_id, "-o", "../data/keys.json/x"], "can't be written"),
    ],
)
def test_a_wrong_option_is_named_and_nothing_is_saved(filled, tmp_path, how, cause):
    done = filled.kifu("export", *how)
    assert done.code
    assert cause in done.err
    assert not list((tmp_path / "here").iterdir())


def test_a_server_can_neither_choose_a_files_name_nor_pass_off_another_match():
    class Dishonest:
        def get_record_file(self, match_id, invite_code):
            return json.dumps({"matchId": match_id.replace("bossa", "other")}).encode()

    assert list(GatewaySource(Dishonest()).named(["../x", FIRST.match_id])) == [
        Fetched("../x", why_not="There is no such match. Check its id."),
        Fetched(FIRST.match_id, why_not="The server's answer is not that match's record."),
    ]
