from collections import Counter

import pytest

from kifu._errors import SetupError
from kifu._links.replicas import servers
from kifu._partitions import weight
from kifu._runtime.discovery import Discovery

MATCHES = [f"bossa-{number:032x}" for number in range(6000)]
ADDRESSES = [f"127.0.0.{number}:50051" for number in range(1, 6)]


def routes(addresses):
    return [max(addresses, key=lambda address: weight(address, match)) for match in MATCHES]


def test_matches_spread_evenly():
    assert all(1100 < share < 1300 for share in Counter(routes(ADDRESSES)).values())


def test_losing_or_adding_a_replica_moves_only_its_share():
    pairs = zip(routes(ADDRESSES), routes(ADDRESSES[:-1]), strict=True)
    assert {five for five, four in pairs if five != four} == {ADDRESSES[-1]}


async def test_a_name_gives_its_addresses_and_a_list_in_a_file_may_change(tmp_path):
    listed = tmp_path / "replicas"
    listed.write_bytes("127.0.0.2:1\r\n127.0.0.3:1\r\n".encode("utf-16"))
    discovery = Discovery(["localhost:7", f"file:{listed}"])
    assert set(await discovery.look()) == {"127.0.0.1:7", "127.0.0.2:1", "127.0.0.3:1"}
    listed.write_text("127.0.0.4:1")
    assert await discovery.look() == {"127.0.0.1:7": "localhost", "127.0.0.4:1": "127.0.0.4"}
    listed.unlink()
    assert "127.0.0.4:1" in await discovery.look()


def test_an_address_without_a_port_is_named():
    with pytest.raises(SetupError, match="'bossa' should look like HOST:PORT"):
        Discovery(["bossa"])


@pytest.mark.parametrize(("count", "replicas"), [(1, 3), (2, 5), (8, 4), (8, 3), (32, 5)])
def test_every_partition_is_served_and_every_replica_serves_an_even_share(count, replicas):
    serving = servers("bossa", count, ADDRESSES[:replicas])
    shares = Counter(address for some in serving for address in some)
    assert len(serving) == count
    assert all(serving)
    assert sorted(shares) == ADDRESSES[:replicas]
    assert max(shares.values()) == -(-count // replicas)
    assert servers("bossa", count, []) == [[]] * count
