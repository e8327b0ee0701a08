"""The proxy for requests that leave the deployment, from HTTPS_PROXY, HTTP_PROXY and NO_PROXY.

aiohttp's `trust_env` would also send the passwords in ~/.netrc to whoever is called.
"""

from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL


def proxy_for(url: str) -> URL | None:
    """Raises `ValueError` if the variable names no HTTP proxy."""
    address = URL(url)
    named = getproxies().get(address.scheme)
    if not named or proxy_bypass(f"{address.raw_host}:{address.port}"):
        return None
    try:
        proxy = URL(named if "://" in named else f"http://{named}")
        if proxy.scheme not in ("http", "https") or not proxy.host:
            raise ValueError("not an HTTP proxy")
    except ValueError:
        variable = f"{address.scheme.upper()}_PROXY"
        raise ValueError(f"{variable} should look like http://HOST:PORT") from None
    return proxy


def cause_of(error: Exception) -> str:
    """Why a request failed, as a clause. It leaves out a proxy's URL, which may hold a password."""
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the proxy answered with HTTP {error.status}"
    if isinstance(error, aiohttp.ClientResponseError):
        return "the answer is not HTTP"
    return str(error) or type(error).__name__
