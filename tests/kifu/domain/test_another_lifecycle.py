"""A further lifecycle needs one class. Its matches are played beside those of the others."""

from kifu._domain import lifecycle
from kifu.rules import Outcome
from kifu.v1.entry_pb2 import SeatResigned
from tests.kifu_workers.conftest import notes, open_site  # noqa: F401
from tests.support import terminal
from tests.support.api import eventually, ok


class Gentle(lifecycle.latest()):
    """Resigning offers one's hand, and so draws the match. Nobody is marked as having resigned."""

    version = 99

    def on_resign(self):
        self.draft.record(SeatResigned(seat=self.playing_seat()))
        self.end(Outcome.draw("handshake"))

    @classmethod
    def evolve(cls, match, event, body):
        if not event.HasField("seat_resigned"):
            super().evolve(match, event, body)


def test_two_lifecycles_side_by_side(open_site, monkeypatch, tmp_path):  # noqa: F811
    site = open_site()
    usual = site.table()
    monkeypatch.setitem(lifecycle.LIFECYCLES, Gentle.version, Gentle)
    gentle = site.table()
    for table in (usual, gentle, usual, gentle):
        table.play(1)
    endings = {}
    for table in (usual, gentle):
        match = ok(table.players[0].command(table.id, "resign"))
        endings[table.id] = match["outcome"]["reason"], match["seats"][0]["resigned"]
    assert endings == {usual.id: ("last_with_dice", True), gentle.id: ("handshake", False)}

    def listed():
        found = ok(usual.players[0].get("/v1/matches", status="STATUS_ENDED"))["matches"]
        return {m["matchId"]: (m["outcome"]["reason"], m["seats"][0]["resigned"]) for m in found}

    eventually(lambda: listed() == endings)

    files = [tmp_path / "usual.json", tmp_path / "gentle.json"]
    for table, file in zip((usual, gentle), files, strict=True):
        file.write_bytes(table.players[0].get(f"/v1/matches/{table.id}/record").content)
    assert [terminal.kifu("verify", file).code for file in files] == [0, 0]

    monkeypatch.delitem(lifecycle.LIFECYCLES, Gentle.version)
    without = [terminal.kifu("verify", file) for file in files]
    assert [each.code for each in without] == [0, 3]
    assert "lifecycle 99 needs a later Kifu" in without[1].out
