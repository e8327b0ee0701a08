import json
import os
import signal
from collections import Counter

from tests.support.api import eventually
from tests.support.deployment import Deployment
from tests.support.programs import freeze

MOST, FLOOD = 20, 500


def test_calls_pile_up_only_so_far_behind_a_stalled_log_and_service_recovers(tmp_path):
    with Deployment(tmp_path, "up", max_pending_calls=MOST, log_seconds=120) as kifu:
        table = kifu.table("kakomist")
        mover, match = table.turn()
        move = {"matchId": table.id, "commandId": "m", "move": match["legalMoves"][0]}
        with mover.socket() as live:
            freeze(kifu.pid("nats"))
            try:
                answers = []
                for number in range(FLOOD):
                    live.connection.send(json.dumps({"id": number + 10, "move": move}))
                    if number >= MOST:
                        answers.append(live.next())
                over_http = mover.post(f"/v1/matches/{table.id}/moves", **move)
            finally:
                os.kill(kifu.pid("nats"), signal.SIGCONT)
            assert Counter(a["error"]["reason"] for a in answers) == {"overloaded": FLOOD - MOST}
            assert (over_http.status_code, over_http.headers["Retry-After"]) == (503, "1")
            assert {live.next()["moved"]["version"] for _ in range(MOST)} == {4}
        eventually(kifu.is_ready)
        assert table.play(2)["version"] == 6
