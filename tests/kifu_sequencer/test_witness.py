"""`kifu witness` against real servers: one that is honest, and one restored from its backup."""

import json
import shutil
from dataclasses import replace

import pytest

from kifu._ledger.checkpoints import BadCheckpoint, Checkpoint, sign, verifier_key
from kifu._ledger.signing import ledger_signers
from kifu._ledger.tree import EMPTY_ROOT
from kifu._ledger.witness_file import read_witness_file
from kifu._ledger.witnessing import LedgerFault, witness
from kifu_cli.commands import witness as command
from tests.host.operating import server_key
from tests.kifu_workers.dice import declare
from tests.support import terminal
from tests.support.api import eventually, ok
from tests.support.deployment import Deployment
from tests.support.histories import RING
from tests.support.plugins import ROOT, finding
from tests.support.ports import free_port


@pytest.fixture(scope="module")
def kifu(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("witnessed")) as started:
        yield started


@pytest.fixture
def state(tmp_path, kifu):
    path = tmp_path / "kept" / "witness.json"
    assert look(kifu.url, path).code == 0
    return path


def look(url, path, *flags):
    return terminal.kifu("witness", "--server", url, "--state", path, *flags)


def play(kifu):
    """One rated match, as far as its ending's leaf."""
    table = kifu.table("bossa", rated=True)
    table.play(2)
    ok(table.players[0].command(table.id, "resign"))
    eventually(
        lambda: kifu.stranger.get(f"/v1/matches/{table.id}/inclusion").json().get("kind") == "ended"
    )
    return table.id


def test_a_ledger_that_grows_is_kept(kifu, tmp_path):
    state = tmp_path / "witness.json"
    assert "household: 0 leaves, seen for the first time." in look(kifu.url, state).out
    play(kifu)
    grown = look(kifu.url, state)
    assert (grown.code, grown.err) == (0, "")
    assert "which adds 2 to" in grown.out and "household: 0 leaves, as before." in grown.out
    assert (
        read_witness_file(state)["bossa"].note == ok(kifu.stranger.get("/v1/ledgers/bossa"))["note"]
    )


def test_a_restored_backup_has_the_ledger_and_is_a_rollback_and_then_a_fork(
    kifu, state, tmp_path, monkeypatch
):
    monkeypatch.setattr("kifu_cli.deployment.configure_logs", lambda *_: None)
    play(kifu)
    ok(server_key(kifu).command(voided := play(kifu), "void"))
    paths = ["/v1/ledgers/bossa", f"/v1/matches/{voided}/inclusion", "/v1/leaderboards/bossa"]
    answers = [ok(kifu.stranger.get(path)) for path in paths]
    assert terminal.kifu("backup", tmp_path / "old.zip", "--data", kifu.data).code == 0
    earlier = shutil.copy(state, tmp_path / "earlier.json")
    play(kifu)
    assert look(kifu.url, state).code == 0
    kept, note = state.read_bytes(), read_witness_file(state)["bossa"].note

    restored = Deployment(tmp_path / "restored")
    assert terminal.kifu("restore", tmp_path / "old.zip", "--data", restored.data).code == 0
    with restored:
        assert [ok(restored.stranger.get(path)) for path in paths] == answers
        assert look(restored.url, earlier).code == 0
        for fault in ("was rolled back", "has forked", "has forked"):
            found = look(restored.url, state, "--every", 1)
            assert (found.code, state.read_bytes()) == (1, kept)
            assert f"The ledger of bossa {fault}" in found.out
            assert note in found.out and ok(restored.stranger.get(paths[0]))["note"] in found.out
            play(restored)


def test_a_server_that_does_not_answer_is_no_fault(state, monkeypatch):
    monkeypatch.setattr(command, "_PATIENCE_SECONDS", 0)
    kept, nobody = state.read_bytes(), f"http://127.0.0.1:{free_port()}"
    found = look(nobody, state)
    assert (found.code, state.read_bytes()) == (2, kept)
    assert "could not be asked" in found.err
    assert look(nobody, state.with_name("new.json")).code == 2
    assert list(state.parent.iterdir()) == [state]


def in_bossa(change):
    def damage(text):
        file = json.loads(text)
        file["ledgers"]["bossa"] = change(file["ledgers"])
        return json.dumps(file)

    return damage


def in_note(old, new):
    return in_bossa(lambda all: all["bossa"] | {"note": all["bossa"]["note"].replace(old, new, 1)})


DAMAGE = {
    "it is empty": lambda text: "",
    "cut short, or is not JSON": lambda text: text[:-40],
    "not what `kifu witness` writes": lambda text: '{"name": "another file"}',
    "has format 2": lambda text: text.replace('Format": 1', 'Format": 2'),
    "it is that of kifu/": in_bossa(lambda ledgers: ledgers["kakomist"]),
    "not signed by a known key": in_bossa(lambda ledgers: ledgers["bossa"] | {"keys": []}),
    "is not a verifier key": in_bossa(lambda ledgers: ledgers["bossa"] | {"keys": ["a+b"]}),
    "signature does not fit": in_note("=\n\n", "=\nmore\n\n"),
    "second line is not a size": in_note("\n", "\n-"),
    "third line is not a SHA-256": in_note("=\n\n", "\n\n"),
    "carriage return": in_note("\n", "\r\n"),
    "no signature after a blank line": in_note("\n\n", "\n"),
    "signatures is damaged": in_note("\u2014", "-"),
}


def test_a_damaged_file_is_named_with_the_cause_and_left_as_it_is(kifu, state):
    good = state.read_text()
    for cause, damage in DAMAGE.items():
        state.write_text(damaged := damage(good))
        found = look(kifu.url, state)
        assert (found.code, state.read_text()) == (2, damaged)
        assert cause in found.err and str(state) in found.err


def test_a_place_that_cannot_hold_the_file_is_named(kifu, state):
    for path in (state.parent, state / "below.json", state.with_name("x" * 300)):
        found = look(kifu.url, path)
        assert found.code == 2 and f"{path} can't be read" in found.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_reads_the_same(state, encoding):
    kept = read_witness_file(state)
    state.write_text(state.read_text().replace("\\u2014", "\u2014"), encoding, newline="\r\n")
    assert read_witness_file(state) == kept


def shown(ring):
    """An empty ledger's note and keys."""
    origin, signers = ledger_signers(ring, "bossa")
    note = sign(Checkpoint(origin, 0, EMPTY_ROOT), signers)
    return note, [verifier_key(origin, signer) for signer in signers]


def test_a_new_key_is_taken_only_beside_one_that_was_kept():
    kept = witness("bossa", None, *shown(RING), None)
    rotated = RING.rotated(0)
    assert len(witness("bossa", kept, *shown(rotated), None).keys) == 2
    for other in (replace(rotated, versions=rotated.versions[1:]), replace(RING, id="00000002")):
        with pytest.raises(LedgerFault, match="another key"):
            witness("bossa", kept, *shown(other), None)
    with pytest.raises(BadCheckpoint, match="does not fit"):
        witness("bossa", kept, kept.note.replace("\n0\n", "\n1\n"), kept.keys, None)


def test_a_game_that_is_no_longer_played_keeps_its_ledger(tmp_path):
    state, games = tmp_path / "witness.json", tmp_path / "games"
    with Deployment(tmp_path, env=finding(declare(games), ROOT)) as kifu:
        kifu.table("dice")
        eventually(lambda: ok(kifu.stranger.get("/v1/ledgers/dice"))["size"])
        assert look(kifu.url, state).code == 0
    with Deployment(tmp_path) as kifu:
        done = look(kifu.url, state)
        assert (done.code, "dice: 1 leaf, as before" in done.out) == (0, True), done.out
        assert kifu.stranger.get("/v1/ledgers/chess").json()["reason"] == "no_such_game"
