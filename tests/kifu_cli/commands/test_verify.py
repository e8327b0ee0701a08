import gzip
import json
import subprocess
import sys
from dataclasses import replace

import pytest

import kifu_kakomist
from kifu._json import to_dict
from kifu._keyring import KeyRing
from kifu.v1 import entry_pb2 as pb
from kifu.v1.table_pb2 import LEVEL_RANDOM
from kifu_bossa import GAME
from kifu_bossa.v1.bossa_pb2 import Options
from tests.kifu.audit.forging import record_of, saved
from tests.support.histories import HOST, RING, History, played, player
from tests.support.terminal import kifu

HONEST = played(GAME, 3)
KEY = HONEST.keys.public_key.hex()


@pytest.fixture
def record(tmp_path):
    return saved(tmp_path / "match.json", record_of(HONEST))


def tampered(path):
    fields = record_of(HONEST)
    del fields["entries"][5]
    return saved(path, fields)


def without_rules(path):
    return saved(path, record_of(played(replace(GAME, id="absent"))))


def receipts(path, history, *versions):
    return saved(path, [to_dict(history.receipt(version)) for version in versions])


def test_a_sound_record_says_what_was_checked_and_what_it_cannot_prove(record):
    done = kifu("verify", record)
    assert (done.code, done.err) == (0, "")
    for words in (
        *("match.json: sound", HONEST.match_id, "added by seats 0 and 1", "win for seat 0"),
        *("signer was not checked", "can't prove", "collude"),
    ):
        assert words in done.out


def test_it_says_which_seats_added_no_entropy(tmp_path):
    history = History(GAME).send(player(0), seat_bot=pb.Command.SeatBot(level=LEVEL_RANDOM))
    path = saved(tmp_path / "bot.json", record_of(history.fill().play()))
    assert "added by seat 1, not by seat 0" in kifu("verify", path).out
    assert kifu("verify", path, "--json").json["records"][0]["entropySeats"] == [1]


def test_each_verdict_has_its_exit_status(tmp_path):
    done = kifu("verify", tampered(tmp_path / "a"))
    assert done.code == 1
    assert "NOT SOUND at version 6: the entry in its place is version 7." in done.out
    done = kifu("verify", tmp_path / "nothing")
    assert done.code == 2
    assert "not a record: it can't be read: No such file or directory." in done.out
    done = kifu("verify", without_rules(tmp_path / "b"))
    assert done.code == 3
    assert "the game absent is not installed" in done.out


def test_the_worst_of_many_files_decides(record, tmp_path):
    files = [record, without_rules(tmp_path / "a"), tmp_path / "nothing", tampered(tmp_path / "b")]
    assert [kifu("verify", *files[:count]).code for count in (2, 3, 4)] == [3, 2, 1]
    assert (
        "4 files: 1 sound, 1 not sound, 1 not a record, 1 not replayed"
        in kifu("verify", *files).out
    )


def test_a_folder_is_verified_by_several_processes_as_by_one(tmp_path):
    for number in range(4):
        saved(tmp_path / f"{number}.json", record_of(played(GAME, number)))
    packed = gzip.compress(json.dumps(record_of(played(kifu_kakomist.GAME))).encode())
    (tmp_path / "4.json.gz").write_bytes(packed)
    tampered(tmp_path / "2.json")
    (tmp_path / "notes.txt").write_text("not a record")
    alone, shared = (kifu("verify", tmp_path, "--json", "--jobs", jobs) for jobs in (1, 2))
    assert alone == shared
    assert [found["badVersion"] for found in shared.json["records"]] == [0, 0, 6, 0, 0]
    assert (shared.code, shared.json["sound"]) == (1, False)


def test_a_folder_with_no_records_is_not_a_success(tmp_path):
    assert kifu("verify", tmp_path).code == 2


def test_a_record_can_be_piped_in(record):
    command = [sys.executable, "-m", "kifu_cli", "verify", "-"]
    done = subprocess.run(command, input=gzip.compress(record.read_bytes()), capture_output=True)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, b"-: sound.")


def test_text_from_a_file_cannot_steer_the_terminal(tmp_path):
    path = saved(tmp_path / "a", record_of(HONEST) | {"\x1b[2J\n\u202e\ud800: sound": "\x9b"})
    done = kifu("verify", path)
    assert done.code == 1
    assert all(line.isprintable() for line in done.out.split("\n"))
    assert "\\x1b[2J\\n\\u202e" in done.out


def test_a_key_pins_the_signer(record, tmp_path):
    listed = {"keys": [{"keyId": "1", "game": "bossa", "publicKey": KEY}]}
    (tmp_path / "keys.json").write_text(json.dumps(listed, indent=2), encoding="utf-16")
    (tmp_path / "key.txt").write_text(f"{KEY}\r\n")
    for key in (KEY, KEY.upper(), tmp_path / "keys.json", tmp_path / "key.txt"):
        done = kifu("verify", record, "--key", key)
        assert done.code == 0
        assert "pinned by --key" in done.out
        assert "not checked" not in done.out


def test_a_strangers_record_is_sound_only_until_the_signer_is_pinned(tmp_path):
    path = saved(tmp_path / "a", record_of(played(GAME, ring=KeyRing.new())))
    assert kifu("verify", path).code == 0
    done = kifu("verify", path, "--key", KEY)
    assert done.code == 1
    assert "signed by a key that --key does not give" in done.out


def test_one_games_key_does_not_vouch_for_another_game(record, tmp_path):
    keys = saved(tmp_path / "keys", {"keys": [{"game": "kakomist", "publicKey": KEY}]})
    assert kifu("verify", record, "--key", keys).code == 1


def test_a_key_that_is_none_is_refused_rather_than_ignored(record, tmp_path):
    RING.save(tmp_path / "ring.json")
    for key, cause in {
        KEY[:-1]: "neither 64 hex digits nor a file",
        "": "--key",
        record: "can't vouch for its own signer",
        tmp_path / "ring.json": "it has no keys",
        saved(tmp_path / "none", {"keys": []}): "lists no keys",
        saved(tmp_path / "short", {"keys": [{"publicKey": "00"}]}): "not 64 hex digits",
    }.items():
        done = kifu("verify", record, "--key", key)
        assert (done.code, done.out) == (2, "")
        assert cause in done.err


def test_receipts_come_alone_in_a_list_or_as_lines(record, tmp_path):
    first, second = (to_dict(HONEST.receipt(version)) for version in (4, 9))
    for text, count in {
        json.dumps(first, indent=2): 1,
        json.dumps([first, second]): 2,
        f"\ufeff{json.dumps(first)}\r\n\r\n{json.dumps(second)}\r\n": 2,
    }.items():
        (tmp_path / "receipts").write_text(text, encoding="utf-8", newline="")
        done = kifu("verify", record, "--receipt", tmp_path / "receipts", "--key", KEY)
        assert done.code == 0
        assert f"agrees with {count} receipt" in done.out


def test_a_receipt_proves_that_a_match_was_rewritten_by_the_rules_and_signed_again(tmp_path):
    rewritten = History(GAME, 3).fill().play(2)
    rewritten.random.seed("another course")
    path = saved(tmp_path / "rewritten", record_of(rewritten.play()))
    assert kifu("verify", path, "--key", KEY).code == 0
    done = kifu("verify", path, "--receipt", receipts(tmp_path / "r", HONEST, 7, 4, 8))
    assert done.code == 1
    assert "at version 7: the same key signed a receipt for another hash" in done.out
    assert "rewritten between versions 5 and 7" in done.out


def test_a_receipt_proves_that_a_match_was_cut_short(tmp_path):
    cut = History(GAME, 3).fill().send(HOST, abort=pb.Command.Abort())
    path = saved(tmp_path / "cut", record_of(cut))
    done = kifu("verify", path, "--receipt", receipts(tmp_path / "r", HONEST, 9))
    assert done.code == 1
    assert "ends here, but the same key signed a receipt for version 9" in done.out


def test_a_receipt_that_proves_nothing_is_refused_and_does_not_count_against_the_record(
    record, tmp_path
):
    stranger = History(GAME, 3, ring=replace(KeyRing.new(), match_id=RING.match_id))
    forged = to_dict(HONEST.receipt(4)) | {"hash": "00" * 32}
    for file, cause in {
        saved(tmp_path / "a", forged): "receipt 1: its signature does not hold",
        receipts(tmp_path / "b", stranger, 1): "which --key does not give",
        receipts(tmp_path / "c", History(GAME, 8), 1): "No receipt was checked",
        saved(tmp_path / "d", []): "lists no receipts",
        saved(tmp_path / "e", [1]): "other than JSON objects",
        record: "it has no version",
    }.items():
        done = kifu("verify", record, "--receipt", file, "--key", KEY)
        assert done.code == 2
        assert cause in done.err


def test_it_says_what_the_host_did_and_what_was_unusual(tmp_path):
    history = History(GAME, options=Options(tiles=[{"white": 1}] * 20)).fill()
    history.send(HOST, adjudicate=pb.Command.Adjudicate(winners=[1], note="Left the hall"))
    done = kifu("verify", saved(tmp_path / "a", record_of(history)))
    assert done.code == 0
    for words in (
        "options other than the defaults: tiles",
        'version 4: the host\'s key k-test decided the result, with the note "Left the hall"',
        "seat 1: place 1",
        "it does not count",
    ):
        assert words in done.out


def test_it_says_which_seats_named_the_commitment_and_what_a_receipt_adds(tmp_path):
    history = History(GAME)
    commitment = history.decisions[0].entry.body.header.commitment
    history.send(player(0), join=pb.Command.Join(entropy=b"mine", commitment=commitment))
    path = saved(tmp_path / "a", record_of(history.fill().resign(0)))
    assert "by the operator's word, seat 0 named the commitment" in kifu("verify", path).out
    done = kifu("verify", path, "--receipt", receipts(tmp_path / "r", history, 1))
    assert "a receipt of entry 1 agrees: the seed was not chosen to suit" in done.out


def test_a_receipts_time_is_signed(record, tmp_path):
    changed = saved(tmp_path / "r", to_dict(HONEST.receipt(4)) | {"time": "2026-01-01T00:00:00Z"})
    done = kifu("verify", record, "--receipt", changed)
    assert (done.code, "timeSignature does not hold" in done.err) == (2, True)
