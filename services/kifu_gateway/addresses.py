"""The address that a caller's limits are counted by."""

import ipaddress
from functools import lru_cache

from kifu._errors import SetupError

_Address = ipaddress.IPv4Address | ipaddress.IPv6Address


class Proxies:
    def __init__(self, trusted: list[str]) -> None:
        try:
            self._trusted = [ipaddress.ip_network(one, strict=False) for one in trusted]
        except ValueError as error:
            raise SetupError(f"The setting KIFU_TRUSTED_PROXIES is not valid: {error}.") from None

    def client(self, peer: str, forwarded_for: str) -> str:
        """The nearest hop that is no trusted proxy. What lies beyond it, the caller wrote."""
        address = _parse(peer)
        hops = forwarded_for.split(",") if self._trusted and forwarded_for else []
        while address and hops and any(address in network for network in self._trusted):
            if (earlier := _parse(hops.pop().strip()[:64])) is None:
                break
            address = earlier
        return _name(address) if address else "unknown"


@lru_cache(maxsize=4096)
def _parse(text: str) -> _Address | None:
    """With or without a port."""
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


@lru_cache(maxsize=4096)
def _name(address: _Address) -> str:
    """One IPv6 customer has a whole /64."""
    if address.version == 6:
        return str(ipaddress.ip_network((int(address), 64), strict=False))
    return str(address)
