import pytest

from kifu._errors import SetupError
from kifu_gateway.addresses import Proxies


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "client"),
    [
        ("192.0.2.1", "198.51.100.1", "192.0.2.1"),
        ("127.0.0.1", "", "127.0.0.1"),
        ("127.0.0.1:4321", "203.0.113.1, 198.51.100.1:80, 127.0.0.9", "198.51.100.1"),
        ("::ffff:127.0.0.1", "198.51.100.1", "198.51.100.1"),
        ("127.0.0.1", "198.51.100.1, nonsense", "127.0.0.1"),
        ("[2001:db8::7]:50051", "", "2001:db8::/64"),
    ],
)
def test_only_a_trusted_proxy_is_believed(peer, forwarded_for, client):
    assert Proxies(["127.0.0.0/8"]).client(peer, forwarded_for) == client


def test_no_proxy_is_trusted_by_default():
    assert Proxies([]).client("127.0.0.1", "198.51.100.1") == "127.0.0.1"


def test_a_proxy_that_is_no_address_is_named():
    with pytest.raises(SetupError, match="KIFU_TRUSTED_PROXIES"):
        Proxies(["proxy"])
