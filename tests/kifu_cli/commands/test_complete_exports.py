"""A folder's manifest, and the Parquet tables."""

import json

import duckdb
import pyarrow.parquet as pq
import pytest

import kifu_kakomist
from kifu._keyring import KeyRing
from kifu._ledger.checkpoints import verifier_key
from kifu._ledger.signing import ledger_signers
from kifu_bossa import GAME
from kifu_cli.auditing import parquet_tables
from tests.kifu.audit.forging import saved
from tests.kifu.audit.stored_logs import StoredLog
from tests.support.histories import RING, History, played
from tests.support.terminal import kifu

ENDED = [
    played(GAME, 1, lifecycle_version=1),
    played(GAME, 2, private=True, bank=(600, 5)),
    played(kifu_kakomist.GAME, 3),
]


@pytest.fixture
def log(tmp_path):
    log = StoredLog(tmp_path / "data")
    log.store(*ENDED, History(GAME, 4).fill())
    log.sequence()
    return log


@pytest.fixture
def folder(log, tmp_path):
    assert log.kifu("export", "--all", "-o", tmp_path / "all").code == 0
    return tmp_path / "all"


def test_a_record_that_is_taken_out_is_named(folder):
    assert "None is missing." in kifu("verify", folder).out
    (folder / f"{ENDED[1].match_id}.json").unlink()
    done = kifu("verify", folder)
    assert (done.code, "None is missing" in done.out) == (1, False)
    assert f"MISSING: {ENDED[1].match_id} ended at" in done.out
    (folder / "MANIFEST").unlink()
    assert "nothing shows whether a match is missing" in kifu("verify", folder).out


def test_a_manifest_reads_the_same_however_it_was_saved(folder):
    text = (path := folder / "MANIFEST").read_text()
    indented = json.dumps(list(map(json.loads, text.splitlines())), indent=2, sort_keys=True)
    expected = kifu("verify", folder)
    for data in (
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.encode("utf-16"),
        indented.encode(),
    ):
        path.write_bytes(data)
        assert kifu("verify", folder) == expected


def test_a_damaged_manifest_is_named_and_made_again_by_an_export(log, folder):
    lines = (path := folder / "MANIFEST").read_text().splitlines(keepends=True)
    for cause, text in {
        "it is empty": "",
        "cut short before leaf 1 of kakomist": "".join(lines[:-1]),
        "is not a JSON object, or is cut short": "".join(lines)[:-9],
        "leaf 1 of bossa has been taken out": "".join(lines[:3] + lines[4:]),
        "the checkpoint of bossa is damaged": "".join(lines).replace("\\n5\\n", "\\n4\\n"),
        "another kind or matchId": "".join(lines).replace('"ended"', '"voided"'),
    }.items():
        path.write_text(text)
        done = kifu("verify", folder)
        assert (done.code, cause in done.out) == (2, True), done.out
    assert "will be replaced" in log.kifu("export", "--all", "-o", folder).err
    assert kifu("verify", folder).code == 0


def test_a_key_pins_the_ledgers_signer(folder, tmp_path):
    def verified_by(ring, *more):
        signers = [ledger_signers(ring, game) for game in ("bossa", "kakomist", *more)]
        listed = {
            "keys": [{"publicKey": one.keys.public_key.hex()} for one in ENDED],
            "ledgerKeys": [verifier_key(origin, keys[0]) for origin, keys in signers],
        }
        return kifu("verify", folder, "--key", saved(tmp_path / "keys", listed))

    assert verified_by(RING).code == 0
    assert "None is missing" in verified_by(RING).out
    said = verified_by(RING, "household").out
    assert "no ledger of household" in said and "None is missing" not in said
    done = verified_by(KeyRing.new())
    assert (done.code, "BAD LEDGER: by --key" in done.out) == (1, True)


def test_a_later_export_goes_on_from_an_earlier_one(log, folder):
    log.store(played(GAME, 5))
    log.sequence()
    assert log.kifu("export", "--all", "-o", folder).code == 0
    assert "lists 4 ended matches" in kifu("verify", folder).out


def test_a_ledger_that_trails_another_games_has_left_nothing_out(log, tmp_path):
    log.store(played(kifu_kakomist.GAME, 5, time_ms=ENDED[0].time_ms + 10**7))
    log.sequence()
    log.store(late := played(GAME, 6))
    log.kifu("export", "--all", "-o", folder := tmp_path / "all")
    done = kifu("verify", folder)
    assert (done.code, f"such as {late.match_id}" in done.out) == (0, True), done.out


def test_a_damaged_first_entry_does_not_stop_the_manifest(tmp_path):
    log = StoredLog(tmp_path / "data")
    log.store(ENDED[1], ENDED[2])
    log.sql("log.db", "UPDATE game_bossa SET data = x'ff' WHERE position = 1")
    log.sequence()
    log.kifu("export", "--all", "-o", folder := tmp_path / "all")
    assert "lists 2 ended matches" in kifu("verify", folder).out


def test_verify_does_not_call_records_unsound_when_it_cannot_run(folder, monkeypatch):
    monkeypatch.setenv("KIFU_MAX_RECORD_BYTES", "1G")
    done = kifu("verify", folder)
    assert (done.code, "KIFU_MAX_RECORD_BYTES" in done.err) == (2, True)


def test_duckdb_reads_the_tables_with_no_options(log, tmp_path):
    assert log.kifu("export", "--all", "--format", "parquet", "-o", tmp_path / "t").code == 0
    matches, seats, events = (f"'{tmp_path}/t/{n}.parquet'" for n in ("matches", "seats", "events"))
    rows = duckdb.sql(
        f"SELECT match_id, epoch_ms(ended_at), private, voided, count(*),"
        f" (SELECT list(seat) FROM {seats} s WHERE won AND s.match_id = m.match_id)"
        f" FROM {matches} m JOIN {events} USING (match_id) GROUP BY 1, 2, 3, 4"
    )
    assert {row[0]: row[1:] for row in rows.fetchall()} == {
        one.match_id: (
            one.time_ms,
            one.match.terms.private,
            False,
            sum(len(decision.entry.body.events) for decision in one.decisions),
            list(one.match.outcome.winners) or None,
        )
        for one in ENDED
    }


def test_tables_are_written_a_group_of_rows_at_a_time(log, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_tables, "_GROUP_BYTES", 1)
    log.kifu("export", "--all", "--format", "parquet", "-o", tmp_path / "t")
    assert pq.ParquetFile(tmp_path / "t" / "events.parquet").num_row_groups == len(ENDED)


def test_an_export_that_fails_leaves_the_earlier_tables(log, tmp_path):
    how = "--format", "parquet", "-o", (folder := tmp_path / "t")
    log.kifu("export", "--all", *how)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert log.kifu("export", "--game", "chess", *how).code
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
