from tests.support.api import eventually, ok, refusal
from tests.support.deployment import Deployment
from tests.support.proxy import Proxy


def test_running_matches_go_on_while_postgresql_is_down(tmp_path, postgres_url):
    with (
        Proxy.to_url(postgres_url) as (link, url),
        Deployment(tmp_path, accounts_db=url, projection_db=url) as kifu,
    ):
        table = kifu.table("kakomist")
        link.cut()
        table.play(3)
        assert refusal(kifu.stranger.post("/v1/players", name="A")) == (503, "unavailable")
        assert kifu.stranger.get("/v1/matches").status_code == 503
        kifu.kill()
        kifu.start()
        end = table.play()
        link.heal()

        def listed():
            matches = kifu.stranger.get("/v1/matches").json().get("matches")
            return matches and matches[0]["version"] == end["version"]

        eventually(listed)
        assert ok(kifu.stranger.post("/v1/players", name="A"))["token"]
