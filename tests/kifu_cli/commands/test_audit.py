from collections import Counter
from dataclasses import replace

import pytest

import kifu_kakomist
from kifu._audit.odds import Odds
from kifu._audit.tally import Tally
from kifu._domain.summary import Summary, encode_summary
from kifu._keyring import KeyRing
from kifu.v1.entry_pb2 import StoredEntry
from kifu_bossa import GAME
from kifu_bossa.v1 import bossa_pb2 as bossa
from kifu_cli.auditing import audit_report, progress
from kifu_cli.auditing.whole_log import GameAudit
from tests.kifu.audit.forging import bodies_of, saved, signed_again
from tests.kifu.audit.stored_logs import StoredLog
from tests.support.histories import RING, History, played
from tests.support.terminal import kifu


@pytest.fixture
def sqlite_log(tmp_path):
    return StoredLog(tmp_path / "data")


@pytest.fixture(params=["sqlite", "jetstream"])
def stored_log(request, tmp_path):
    nats = request.getfixturevalue("nats_server") if request.param == "jetstream" else None
    return StoredLog(tmp_path / "data", nats)


def faults(done):
    (game,) = done.json["games"]
    assert (done.code, game["notSound"]) == (1, len(game["faults"]))
    return {fault["matchId"]: (fault["badVersion"], fault["why"]) for fault in game["faults"]}


def with_a_chosen_draw(history):
    bodies = bodies_of(history)
    bodies[3].events[3].game = GAME.events.encode(bossa.TileDrawn(tile={"white": 9}))
    history.stored = signed_again(bodies, history.keys)
    if not history.ended:
        last = StoredEntry.FromString(history.stored.pop())
        history.stored.append(StoredEntry(body=last.body).SerializeToString())
    return history


def test_an_honest_log_is_sound_with_its_running_matches_and_read_models(stored_log):
    histories = [played(GAME, 1), History(GAME, 2).fill().play(3), played(kifu_kakomist.GAME)]
    stored_log.store(*histories)
    stored_log.rebuild()
    stored_log.store(histories[1].play(1))
    done = stored_log.kifu("audit")
    assert (done.code, done.err) == (0, "")
    assert "1 match ended and 1 running" in done.out
    assert done.out.count("The read models equal a fresh fold") == 2
    assert "They trail the log by 1 entry." in done.out
    assert f"Sound: {sum(len(h.stored) for h in histories)} entries in 3 matches." in done.out


def test_each_bad_match_is_named_and_the_others_are_not(stored_log):
    ended, running = played(GAME, 1), History(GAME, 2).fill().play(3)
    stranger = played(GAME, 3, ring=replace(KeyRing.new(), match_id=RING.match_id))
    twice, damaged = History(GAME, 4).fill().resign(0), played(GAME, 5)
    twice.stored *= 2
    damaged.stored[6] = b"\xff"
    honest = played(GAME, 6)
    stored_log.store(
        with_a_chosen_draw(ended), with_a_chosen_draw(running), stranger, twice, damaged, honest
    )
    found = faults(done := stored_log.kifu("audit", "--json"))
    assert done.json["matches"] == 6
    version, why = found.pop(ended.match_id)
    assert version == 4
    assert "but the rules and the seed give TileDrawn" in why
    assert found == {
        running.match_id: (4, "its event 4 is not what the rules and the seed give"),
        stranger.match_id: (len(stranger.stored), f"it names an unknown key, '{stranger.keys.id}'"),
        twice.match_id: (5, "it comes after the match's end"),
        damaged.match_id: (7, "its bytes are not an entry"),
    }
    assert f"NOT SOUND: {damaged.match_id} at version 7" in stored_log.kifu("audit").out


def test_a_history_under_another_matchs_name_is_a_fault(sqlite_log):
    history = played(GAME)
    history.match_id = History(GAME, 1).match_id
    sqlite_log.store(history)
    found = faults(sqlite_log.kifu("audit", "--json"))
    assert found == {history.match_id: (1, "the entry belongs to another match")}


def test_a_seed_that_the_ring_did_not_give_is_a_fault(sqlite_log):
    picked = replace(RING, versions=(replace(RING.versions[0], seed="99" * 32),))
    sqlite_log.store(history := played(GAME, ring=picked))
    found = faults(sqlite_log.kifu("audit", "--json"))
    assert found == {history.match_id: (1, "it commits to a seed that its key does not give")}


def test_matches_from_before_and_after_a_rotation_are_sound(sqlite_log):
    (rotated := RING.rotated(1)).save(sqlite_log.settings.key_path)
    sqlite_log.store(played(GAME, 1), played(GAME, 2, ring=rotated), History(GAME, 3).fill())
    assert sqlite_log.kifu("audit").code == 0


def test_a_match_that_was_cut_out_whole_leaves_a_gap(sqlite_log):
    for number in range(3):
        sqlite_log.store(History(GAME, number).fill().resign(0))
    sqlite_log.sql("log.db", "DELETE FROM game_bossa WHERE position BETWEEN 5 AND 8")
    done = sqlite_log.kifu("audit")
    assert done.code == 1
    assert "GAP: the log lacks positions 5 to 8." in done.out


def test_read_models_that_were_changed_are_a_fault(sqlite_log):
    sqlite_log.store(history := played(GAME))
    sqlite_log.rebuild()
    summary = Summary(**{n: getattr(history.match, n) for n in Summary.__struct_fields__})
    summary.version = 99
    changed = f"x'{encode_summary(summary).hex()}'"
    sqlite_log.sql("projection.db", f"UPDATE projection_matches SET summary = {changed}")
    done = sqlite_log.kifu("audit")
    assert done.code == 1
    assert f"{history.match_id}': version is 99, but the log gives" in done.out
    assert sqlite_log.kifu("audit", "--no-read-models").code == 0


def test_read_models_that_cannot_be_read_do_not_cost_the_rest_of_the_audit(sqlite_log):
    sqlite_log.store(played(GAME))
    (sqlite_log.folder / "projection.db").write_text("not a database")
    done = sqlite_log.kifu("audit", "--json")
    assert (done.code, done.json["matches"], done.json["sound"]) == (2, 1, False)


def test_a_game_that_is_not_installed_has_only_its_chains_checked(sqlite_log):
    sqlite_log.store(played(replace(GAME, id="absent")))
    done = sqlite_log.kifu("audit")
    assert done.code == 3
    assert "Not replayed: 1 match: the game absent is not installed" in done.out


def test_an_auditor_needs_only_public_keys(sqlite_log, tmp_path):
    sqlite_log.store(ended := played(GAME), History(GAME, 1).fill())
    RING.part_for("projection").save(sqlite_log.settings.key_path)
    key = {"keyId": ended.keys.id, "game": "bossa", "publicKey": ended.keys.public_key.hex()}
    done = sqlite_log.kifu("audit", "--key", saved(tmp_path / "keys", {"keys": [key]}))
    assert done.code == 3
    assert "Not replayed: 1 match: it still runs" in done.out
    assert sqlite_log.kifu("audit").code == 2
    assert sqlite_log.kifu("audit", "--key", key["publicKey"]).code == 2


def test_a_copy_of_the_log_alone_is_audited_with_public_keys(sqlite_log, tmp_path):
    sqlite_log.store(ended := played(GAME))
    sqlite_log.sequence()
    sqlite_log.settings.key_path.unlink()
    key = {"keyId": ended.keys.id, "game": "bossa", "publicKey": ended.keys.public_key.hex()}
    done = sqlite_log.kifu("audit", "--key", saved(tmp_path / "keys", {"keys": [key]}))
    assert (done.code, "The ledger has 2 leaves." in done.out) == (0, True), done
    assert "what has ended needs no secret" in sqlite_log.kifu("audit").err


def test_a_folder_with_no_log_is_not_called_sound(tmp_path):
    done = kifu("audit", "--data", tmp_path)
    assert (done.code, done.out, list(tmp_path.iterdir())) == (2, "", [])


def test_the_dice_are_counted_as_they_fell_by_any_number_of_processes(sqlite_log, monkeypatch):
    monkeypatch.setattr("kifu_cli.auditing.whole_log._BYTES_IN_A_BATCH", 1)
    ended = [History(GAME, number).fill().resign(0) for number in range(30)]
    sqlite_log.store(*ended, History(GAME, 99).fill())
    rolls = Counter()
    for history in ended:
        for event in history.decisions[2].entry.body.events:
            if event.game and isinstance(
                rolled := GAME.events.decode(event.game), bossa.DiceRolled
            ):
                rolls.update([rolled.white, rolled.black])
    alone, shared = (sqlite_log.kifu("audit", "--json", "--jobs", jobs) for jobs in (1, 2))
    assert alone.out == shared.out
    die = shared.json["games"][0]["chance"][0]
    assert (die["bound"], die["counts"]) == (6, [rolls[face] for face in range(1, 7)])
    assert (die["expected"], die["uneven"]) == ([rolls.total() / 6] * 6, False)


def test_uneven_draws_are_marked(capsys):
    odds = Odds()
    for number in range(600):
        odds.add(6, min(5, number % 9))
        odds.add(4, number % 4)
    odds.add(52, 0)
    audit_report.say_report([GameAudit("dice", tally=Tally(odds=odds))])
    said = capsys.readouterr().out
    assert [line.split()[0] for line in said.splitlines() if "UNEVEN" in line] == ["6"]
    assert "too few are alike: 1 draw." in said


def test_progress_goes_to_standard_error(sqlite_log, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    sqlite_log.store(History(GAME).fill())
    done = sqlite_log.kifu("audit", "--json")
    assert (done.err, done.json["sound"]) == ("Verifying bossa: 3 of 3 entries\n", True)
