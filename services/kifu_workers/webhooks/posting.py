"""One request to a receiver, signed as Standard Webhooks specifies."""

import base64
import hmac
import time

import aiohttp

from kifu._json import to_json
from kifu.v1.notices_pb2 import Notice

_LONGEST_ERROR = 200


def open_session(seconds: float) -> aiohttp.ClientSession:
    """It has no limit on connections, since one that receivers share would let one starve all."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=seconds),
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        headers={"Content-Type": "application/json", "User-Agent": "Kifu-Webhooks"},
    )


async def post(session: aiohttp.ClientSession, url: str, key: bytes, notice: Notice) -> str:
    """What went wrong, or "" if the receiver took it. The answer's body is never read."""
    body, sent_at = to_json(notice), str(int(time.time()))
    signature = hmac.digest(key, f"{notice.id}.{sent_at}.".encode() + body, "sha256")
    headers = {
        "webhook-id": notice.id,
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        async with session.post(url, data=body, headers=headers, allow_redirects=False) as answer:
            status = answer.status
    except TimeoutError:
        return f"The receiver did not answer within {session.timeout.total:g} s."
    except aiohttp.ClientResponseError:
        return "The receiver's answer is not HTTP."
    except (aiohttp.ClientError, OSError, ValueError) as error:
        return f"The request failed: {ascii(str(error))[1:-1]}"[:_LONGEST_ERROR]
    if 200 <= status < 300:
        return ""
    redirect = " Redirects are not followed." if 300 <= status < 400 else ""
    return f"The receiver answered with HTTP {status}.{redirect}"
