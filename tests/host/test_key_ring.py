"""`kifu keys rotate` on a running deployment."""

import json

import jwt

from tests.host.operating import keys
from tests.support.api import eventually, ok
from tests.support.deployment import Deployment, kifu


def published(deployment):
    listed = ok(deployment.stranger.get("/v1/keys"))["keys"]
    return {key["keyId"]: key["publicKey"] for key in listed if key["game"] == "bossa"}


def test_a_new_key_is_listed_before_it_signs_and_all_that_the_old_one_made_stands(tmp_path):
    with Deployment(tmp_path) as live:
        anyone, ended, running = live.stranger, live.table("bossa"), live.table("bossa")
        ok(ended.players[0].command(ended.id, "resign"))
        running.play(moves=2)
        [old] = published(live)
        before = ok(anyone.get(f"/v1/matches/{ended.id}/record"))

        def signing():
            receipt = ok(anyone.get(f"/v1/matches/{running.id}/receipts/1"))
            return receipt["keyId"], jwt.get_unverified_header(live.guest().token)["kid"]

        later = keys(live, "rotate", "--after=3600")[0]["keyId"]
        eventually(lambda: later in published(live))
        assert signing() == (old, old)

        new = keys(live, "rotate", "--after=0")[0]["keyId"]
        eventually(lambda: signing() == (new, new) and new in published(live))
        assert running.play()["status"] == "STATUS_ENDED"
        after = ok(anyone.get(f"/v1/matches/{running.id}/record"))
        assert ok(anyone.get(f"/v1/matches/{ended.id}/record")) == before
        signers = [record["publicKey"] for record in (before, after)]
        assert signers == [published(live)[old], published(live)[new]]
        assert [(line["action"], line["subject"]) for line in keys(live, "log")] == [
            ("ring_rotated", later),
            ("ring_rotated", new),
        ]
    for name, record in ("before.json", before), ("after.json", after):
        (tmp_path / name).write_text(json.dumps(record))
    verified = kifu("verify", "before.json", "after.json", cwd=tmp_path)
    assert verified.returncode == 0, verified.stdout
