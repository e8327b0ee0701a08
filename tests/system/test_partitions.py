from tests.support.api import eventually, ok
from tests.support.deployment import Deployment, environment, kifu


def test_data_keeps_its_partitions_whether_or_not_they_are_named_again(tmp_path):
    with Deployment(tmp_path, partitions=8) as served:
        tables = [served.table("bossa", rated=True) for _ in range(6)]
        tables[0].play()
        assert served.stop() == 0

        refused = kifu("serve", "--data", served.data, "--port", 0, env=environment(partitions=4))
        assert refused.returncode == 1
        assert "KIFU_PARTITIONS is 4, but this data was made with 8" in refused.stderr

        del served.env["KIFU_PARTITIONS"]
        served.start()
        tables[1].play()
        listed = ok(served.stranger.get("/v1/matches"))["matches"]
        assert {one["matchId"] for one in listed} == {table.id for table in tables}
        ratings = "/v1/leaderboards/bossa"
        eventually(lambda: len(ok(served.stranger.get(ratings))["standings"]) == 4)
