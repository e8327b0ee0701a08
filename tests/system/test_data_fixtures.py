"""What an earlier Kifu stored must open for ever. If this fails, mend the code, not the files."""

import hashlib
import json
import tarfile

import pytest

from kifu._keyring import KeyRing
from tests.support import terminal
from tests.support.api import Caller, Table, eventually, ok
from tests.support.deployment import Deployment
from tests.system.data_fixtures import FOLDER

PINNED = dict(line.split()[::-1] for line in (FOLDER / "SHA256SUMS").read_text().splitlines())


def quick_for(*names):
    return [pytest.param(one, marks=() if one in names else pytest.mark.heavy) for one in PINNED]


def as_then(now, then):
    """An answer without the fields that it has gained since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_then(now.get(key), value) for key, value in then.items()}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return now


def unpack(name, folder):
    with tarfile.open(FOLDER / name) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)  # From Python 3.11.4 on.
        tar.extractall(folder)
    return json.loads((folder / "seen.json").read_text("utf-8"))


def archive_in(folder):
    return {"archive_url": folder / "archive"} if (folder / "archive").exists() else {}


def check_whole(kifu, seen, saved):
    # A proof is given once the read models, and so the ratings, have folded the ledger.
    for match in ok(kifu.stranger.get("/v1/matches", status="STATUS_ENDED"))["matches"]:
        assert ok(kifu.stranger.get(f"/v1/matches/{match['matchId']}/inclusion"))["kind"] == "ended"
    for answer in seen["answers"]:
        response = Caller(kifu.http, kifu.url, answer["token"]).get(answer["path"])
        assert response.status_code == answer["status"], answer["path"]
        assert as_then(response.json(), answer["body"]) == answer["body"], answer["path"]
    players = [Caller(kifu.http, kifu.url, token) for token in seen["players"]]
    for match_id in seen["running"]:
        assert Table.resumed(players, match_id).play()["status"] == "STATUS_ENDED"
        assert ok(players[0].get(f"/v1/matches/{match_id}/verification"))["sound"]
    eventually(lambda: not ok(players[0].get("/v1/matches", status="STATUS_PLAYING"))["matches"])
    evidence = []
    if (saved / "export").exists():
        assert terminal.kifu("verify", saved / "export", "--jobs", 1).code == 0
        evidence = ["--witnessed", saved / "witness", "--receipt", saved / "receipt.json"]
    audit = kifu.operate("audit", "--jobs", 1, "--json", *evidence)
    assert (audit.returncode, json.loads(audit.stdout)["matches"]) == (0, 7), audit.stdout


def test_the_archives_have_not_changed():
    found = {p.name: hashlib.sha256(p.read_bytes()).hexdigest() for p in FOLDER.glob("*.tar.xz")}
    assert found == PINNED


@pytest.mark.parametrize("name", quick_for("serve-1.tar.xz", "up-1.tar.xz"))
def test_a_saved_data_folder_gives_its_old_answers_and_plays_on(name, tmp_path):
    seen = unpack(name, tmp_path)
    kifu = Deployment(tmp_path, name.partition("-")[0], **archive_in(tmp_path))
    # A start with the wrong keys must not begin the ledgers, which would be theirs for ever.
    ring = KeyRing.load(keys := kifu.data / "keys.json")
    KeyRing.new().save(keys)
    with pytest.raises(AssertionError, match="Put that key file back"):
        kifu.start()
    ring.save(keys)
    with kifu:
        check_whole(kifu, seen, tmp_path)


@pytest.mark.parametrize("name", quick_for("serve-2.tar.xz"))
def test_a_saved_backup_restores_to_the_same(name, tmp_path):
    seen = unpack(name, saved := tmp_path / "old")
    kifu = Deployment(tmp_path, **archive_in(saved))
    restored = kifu.operate("restore", saved / "backup.zip")
    assert restored.returncode == 0, restored.stderr
    with kifu:
        eventually(lambda: len(kifu.stranger.get("/v1/matches").json().get("matches", ())) == 6)
        check_whole(kifu, seen, saved)
