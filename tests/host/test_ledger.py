"""Ledgers, voiding and rankings, as a host and a stranger see them."""

import itertools
import json
import os
import shutil
import signal
import subprocess
from base64 import b64decode, b64encode
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict

from kifu._ledger.checkpoints import keys_of, verify
from kifu._ledger.tree import Frontier, is_consistent
from tests.host.operating import keys, seat_users, server_key
from tests.kifu_workers.receiver import Receiver
from tests.support.api import Table, eventually, ok, refusal
from tests.support.household import PACK
from tests.support.ledgers import is_included
from tests.support.programs import missing

GO_PACKAGES = Path("/usr/share/gocode")


def inclusion(caller, match_id, kind):
    def found():
        proof = caller.get(f"/v1/matches/{match_id}/inclusion").json()
        return proof.get("kind") == kind and proof

    return eventually(found)


def contested(host, winner, loser, ladder):
    """A rated match between two of the host's users, and its players."""
    match_id, users = seat_users(host, winner, loser, rated=True, ladder=ladder)
    Table.resumed(users, match_id).play(2)
    assert ok(users[1].command(match_id, "resign"))["outcome"]["rated"]
    return match_id, users


def ranked(caller, ladder, **query):
    board = ok(caller.get("/v1/leaderboards/bossa", ladder=ladder, **query))
    return [standing["playerId"] for standing in board["standings"]]


def hashes(proof):
    return [bytes.fromhex(one) for one in proof["hashes"]]


def test_a_stranger_can_prove_a_match_and_an_auditor_can_make_the_tree(kifu, auditor):
    stranger, table = kifu.stranger, kifu.table("bossa")
    proofs = [inclusion(stranger, table.id, "created")]
    ok(table.players[0].command(table.id, "resign"))
    proofs.append(inclusion(stranger, table.id, "ended"))
    known = ok(stranger.get("/v1/keys"))["ledgerKeys"]
    old, new = heads = [verify(proof["note"], known) for proof in proofs]
    for proof, head in zip(proofs, heads, strict=True):
        assert is_included(b64decode(proof["data"]), proof["index"], *head[1:], hashes(proof))
    grown = ok(stranger.get("/v1/ledgers/bossa/consistency", **{"from": old.size, "to": new.size}))
    assert is_consistent(*old[1:], *new[1:], hashes(grown))

    leaves, page = [], {"nextPageToken": ""}
    while not leaves or page["nextPageToken"]:
        query = {"pageSize": 1 + new.size // 5, "pageToken": page["nextPageToken"]}
        leaves += (page := ok(auditor.get("/v1/ledgers/bossa/leaves", **query)))["leaves"]
    tree = Frontier()
    for leaf in leaves[: new.size]:
        assert leaf["index"] == tree.size
        tree.append(b64decode(leaf["data"]))
    assert tree.root == new.root
    assert [leaf["kind"] for leaf in leaves if leaf["matchId"] == table.id] == ["created", "ended"]


@pytest.mark.parametrize(
    ("path", "refused"),
    [
        ("chess", (404, "no_such_game")),
        ("bossa/consistency?from=0&to=99999999", (409, "ledger_too_short")),
        ("bossa/consistency?from=1&to=0", (400, "malformed")),
        ("bossa/consistency?from=-1", (400, "malformed")),
        ("bossa/leaves?pageToken=x", (400, "bad_page_token")),
    ],
)
def test_a_question_that_has_no_answer_is_refused(kifu, auditor, path, refused):
    inclusion(auditor, ok(kifu.guest().create("bossa"))["matchId"], "created")
    assert refusal(auditor.get(f"/v1/ledgers/{path}")) == refused


def test_a_host_voids_a_match_once_and_everyone_is_told(kifu, host, auditor):
    with Receiver() as receiver:
        receiver.register(host, types=["match.ended", "match.voided"])
        match_id, (winner, loser) = contested(host, "cheat", "cheated", "voiding")
        eventually(lambda: ranked(host, "voiding") == [winner.id, loser.id])
        record = host.get(f"/v1/matches/{match_id}/record").content
        done = ok(host.command(match_id, "void", commandId="once", note="Collusion"))
        eventually(lambda: len(receiver.taken(match_id)) == 2)
        ok(host.delete(receiver.path))
    ended, voided = told = receiver.taken(match_id)
    assert (voided["type"], voided["data"]["note"]) == ("match.voided", "Collusion")
    assert all(voided["data"][name] == ended["data"][name] for name in ("outcome", "seats"))
    feed, page = [], {"cursor": ""}
    asked = {"types": "match.ended,match.voided", "game": "bossa"}
    while (page := ok(host.get("/v1/feed", cursor=page["cursor"], **asked)))["notices"]:
        feed += page["notices"]
    assert [notice for notice in feed if notice["data"]["matchId"] == match_id] == told

    assert ok(host.command(match_id, "void", commandId="once", note="Collusion")) == done
    assert refusal(host.command(match_id, "void")) == (409, "already_voided")
    assert inclusion(kifu.stranger, match_id, "ended")["voiding"] == done
    assert ranked(host, "voiding") == []
    for query in ({"ladder": "voiding"}, {"matchId": match_id}):
        changes = ok(winner.get("/v1/players/me/ratings/bossa", **query))["changes"]
        assert [(one["voided"], one["ratingAfter"] > 0) for one in changes] == [
            (True, False),
            (False, True),
        ]
    assert [one["voided"] for one in ok(winner.get("/v1/matches", player="me"))["matches"]] == [
        True
    ]
    assert host.get(f"/v1/matches/{match_id}/record").content == record
    lines = [line for line in keys(kifu, "log") if match_id in line.values()]
    assert [(line["actor"], line["action"]) for line in lines] == [(host.id, "match_voided")]


def test_a_running_match_or_a_long_note_is_refused(kifu, host):
    table = kifu.table("bossa")
    assert refusal(host.command(table.id, "void")) == (409, "match_running")
    ok(table.players[0].command(table.id, "resign"))
    assert refusal(host.command(table.id, "void", note="x" * 9999))[1] == "too_large"
    assert "voiding" not in inclusion(host, table.id, "ended")


def test_play_goes_on_while_the_sequencer_is_down_and_ratings_follow_later(apart):
    host = server_key(apart)
    os.kill(pid := apart.pid("sequencer"), signal.SIGSTOP)
    try:
        match_id, (winner, loser) = contested(host, "winner", "loser", "waiting")
        assert apart.is_ready() and ranked(host, "waiting") == []
        ok(host.get("/v1/ledgers/bossa"))
    finally:
        os.kill(pid, signal.SIGKILL)
    apart.wait_for_another("sequencer", pid)
    eventually(lambda: ranked(host, "waiting") == [winner.id, loser.id])
    eventually(lambda: host.command(match_id, "void", commandId="once").is_success)
    assert refusal(host.at(apart.urls[1]).command(match_id, "void")) == (409, "already_voided")
    eventually(lambda: ranked(host, "waiting") == [])


def test_no_ranking_shows_someone_who_is_erased_or_suspended(host):
    _, (erased, _) = contested(host, "erased", "third", "gone")
    _, (suspended, third) = contested(host, "suspended", "third", "gone")
    eventually(lambda: len(ranked(host, "gone")) == 3)
    ok(erased.delete("/v1/players/me"))
    ok(host.post(f"/v1/players/{suspended.id}/suspend"))
    assert ranked(host, "gone", pageSize=1) == [third.id]
    ok(host.post(f"/v1/players/{suspended.id}/reinstate"))
    assert ranked(host, "gone") == [suspended.id, third.id]


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("bossa", {"tiles": [{"white": 9}] * 10}),
        ("kakomist", {"tiles": ["WWWW"] * 8}),
        ("household", {"pack": MessageToDict(PACK)}),
    ],
)
def test_only_a_host_can_rate_a_match_with_its_own_tiles_or_pack(kifu, host, game, options):
    guest = kifu.guest()
    assert ok(guest.create(game, rated=True))["rated"]
    assert not ok(guest.create(game, rated=True, options=options))["rated"]
    assert ok(host.create(game, rated=True, options=options))["rated"]


@pytest.mark.heavy
def test_gos_checksum_database_packages_accept_checkpoints_and_proofs(kifu):
    if not (shutil.which("go") and (GO_PACKAGES / "src/golang.org/x/mod").is_dir()):
        missing("Go is not installed: Debian has golang-go and golang-golang-x-mod-dev")
    guest, match_ids, proofs = kifu.guest(), [], []
    for _ in range(9):
        match_ids.append(ok(guest.create("kakomist"))["matchId"])
        proofs += [inclusion(guest, match_id, "created") for match_id in match_ids]
    (key,) = keys_of("kakomist", ok(guest.get("/v1/keys"))["ledgerKeys"])

    def claim(note, proof, **more):
        path = [b64encode(one).decode() for one in hashes(proof)]
        return {"key": key, "note": note, "hashes": path, **more}

    true = [claim(p["note"], p, leaf=p["data"], index=p["index"]) for p in proofs]
    false = [true[-1] | {"index": true[-1]["index"] - 1}, true[-1] | {"leaf": true[0]["leaf"]}]
    notes = {proof["size"]: proof["note"] for proof in proofs}
    for old, new in itertools.combinations(notes, 2):
        proof = ok(guest.get("/v1/ledgers/kakomist/consistency", **{"from": old, "to": new}))
        true.append(claim(notes[new], proof, oldNote=notes[old]))
    false.append(true[-1] | {"oldNote": notes[min(notes)]})
    false.append(true[-1] | {"note": notes[new].replace(f"\n{new}\n", f"\n{new + 1}\n")})

    said = subprocess.run(
        ["go", "run", Path(__file__).with_name("sumdb_check.go")],
        input="\n".join(map(json.dumps, true + false)),
        env=os.environ | {"GO111MODULE": "off", "GOPATH": str(GO_PACKAGES)},
        capture_output=True,
        text=True,
    )
    assert said.returncode == 0, said.stderr
    verdicts = said.stdout.splitlines()
    assert verdicts[: len(true)] == ["ok"] * (45 + 36)
    assert verdicts[len(true) : -1] == ["invalid transparency proof"] * 3
    assert verdicts[-1].startswith("invalid signature")
