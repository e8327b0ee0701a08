"""Saves a small deployment of each kind in tests/fixtures/data, for every later Kifu to open.

    python -m tests.system.data_fixtures 2

The argument numbers the set, and a set is never made twice. Each archive holds the stopped folder
`data`, a `backup.zip` of it, and `seen.json`: the callers, and what the API told them. From set 2
on it also has the folder `archive`, and what an auditor keeps: `export`, `witness` and
`receipt.json`. Its keys and tokens are those of that deployment alone.
"""

import hashlib
import json
import sys
import tarfile
import tempfile
from pathlib import Path

from kifu._keyring import KeyRing
from tests.kifu_workers.receiver import Receiver
from tests.support.api import Caller, Table, eventually, ok
from tests.support.deployment import Deployment
from tests.support.deployment import kifu as run

FOLDER = Path(__file__).parents[1] / "fixtures" / "data"
GAMES = ("bossa", "kakomist", "household")

_SAVED = ("data", "backup.zip", "seen.json", "archive", "export", "witness", "receipt.json")
_CENTURY = 100 * 365 * 24 * 60 * 60
_NOTHING_EXPIRES = dict.fromkeys(
    ["guest_token_seconds", "host_token_seconds", "open_seconds", "idle_seconds"], _CENTURY
)


def _operate(kifu, *arguments):
    done = kifu.operate(*arguments)
    assert done.returncode == 0, done.stderr


def _use(kifu, receiver):
    """Gives what is worth asking later: each question is a caller and a path."""
    host, revoked, erased = kifu.server_key(), kifu.server_key("feed"), kifu.guest("Erased")
    receiver.register(host, types=["match.started"])
    user = ok(host.post("/v1/tokens", externalId="user-1", name="Host's user"))
    players = [
        kifu.guest("ゲスト 🎲"),
        Caller(kifu.http, kifu.url, user["token"], user["playerId"]),
    ]
    ended = [Table(players, game, seatCount=2, rated=game == "bossa") for game in GAMES]
    # So that these are at the start of their logs, where they can be trimmed.
    ended[0].play()
    running = [Table(players, game, seatCount=2, private=game == "bossa") for game in GAMES]
    for table in running:
        table.play(3)
    ok(players[0].command(running[1].id, "draw"))
    ok(players[0].command(running[2].id, "pause"))
    # So the running matches have an old seed key, and the records have two signers.
    KeyRing.load(kifu.data / "keys.json").rotated(use_from_ms=1).save(kifu.data / "keys.json")
    eventually(lambda: len(ok(host.get("/v1/keys"))["keys"]) == 2 * len(GAMES))
    for table in ended[1:]:
        table.play()
    ok(host.command(ended[1].id, "void", note="無効"))
    suspended = kifu.guest("Suspended")
    ok(host.post(f"/v1/players/{suspended.id}/suspend"))
    reserved = [{"seat": 1, "externalId": "user-1"}]
    waiting = ok(host.create("bossa", reserved=reserved, reference="order-1"))["matchId"]
    ok(erased.delete(f"/v1/players/{erased.id}"))
    _operate(kifu, "keys", "revoke", revoked.id)

    eventually(lambda: revoked.get("/v1/feed").status_code == 401)
    eventually(lambda: len(receiver.deliveries(state="STATE_DELIVERED")) == len(ended + running))
    eventually(lambda: len(ok(host.get("/v1/matches", status="STATUS_ENDED"))["matches"]) == 3)
    eventually(lambda: ok(host.get("/v1/matches", reference="order-1"))["matches"])

    eventually(lambda: any(match["voided"] for match in ok(host.get("/v1/matches"))["matches"]))
    eventually(lambda: suspended.get("/v1/players/me").status_code == 403)

    lists = ["matches", "keys", "webhooks", "leaderboards/bossa", f"matches/{waiting}"]
    questions = [(host, f"/v1/{path}") for path in lists]
    questions += [(erased, "/v1/players/me"), (revoked, "/v1/feed"), (suspended, "/v1/players/me")]
    questions += [(host, f"/v1/ledgers/{game}") for game in GAMES]
    questions += [(player, "/v1/players/me") for player in players]
    for table in ended + running:
        questions += [(player, f"/v1/matches/{table.id}") for player in players]
        questions += [(players[0], f"/v1/matches/{table.id}/receipts/3")]
    receipt = players[0].get(f"/v1/matches/{ended[0].id}/receipts/1")
    (kifu.folder / "receipt.json").write_bytes(receipt.content)
    return {
        "players": [player.token for player in players],
        "running": [table.id for table in running],
        "answers": [_answer(*question) for question in questions],
    }


def _answer(caller, path):
    response = caller.get(path)
    body = response.json()
    body.pop("message", None)  # It is for people, and may be reworded.
    return {"token": caller.token, "path": path, "status": response.status_code, "body": body}


def _without_owner(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return None if member.name.endswith(("/lock", "/nats.log")) else member


def make(mode, archive):
    with tempfile.TemporaryDirectory() as name, Receiver() as receiver:
        folder = Path(name)
        tiers = {"partitions": 2, "archive_url": folder / "archive", "archive_after_seconds": 1}
        with Deployment(folder, mode, **tiers, **_NOTHING_EXPIRES) as kifu:
            seen = _use(kifu, receiver)
            _operate(kifu, "archive")
            _operate(kifu, "export", "--all", "-o", folder / "export")
            witness = run("witness", "--server", kifu.url, "--state", folder / "witness")
            assert witness.returncode == 0, witness.stderr
            _operate(kifu, "backup", folder / "backup.zip")
            assert kifu.stop() == 0
        (folder / "seen.json").write_text(json.dumps(seen, ensure_ascii=False), "utf-8")
        with tarfile.open(archive, "x:xz") as tar:
            for member in _SAVED:
                tar.add(folder / member, member, filter=_without_owner)
    with (archive.parent / "SHA256SUMS").open("a", newline="\n") as sums:
        sums.write(f"{hashlib.sha256(archive.read_bytes()).hexdigest()}  {archive.name}\n")


if __name__ == "__main__":
    for kind in ("serve", "up"):
        make(kind, FOLDER / f"{kind}-{int(sys.argv[1])}.tar.xz")
