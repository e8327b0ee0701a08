"""One request to a receiver, signed and understood as Standard Webhooks specifies."""

import base64
import hmac
import time
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

import aiohttp

from kifu._runtime.egress import cause_of, proxy_for
from kifu._units import DAY

_LONGEST_ERROR = 200
_LONGEST_RETRY_AFTER_SECONDS = DAY


class Answer(NamedTuple):
    error: str
    """What went wrong, or "" if the receiver took the notice."""
    status: int = 0
    retry_after_seconds: float = 0

    @property
    def gone(self) -> bool:
        """Whether the receiver wants no more."""
        return self.status == 410

    @property
    def overloaded(self) -> bool:
        """Whether the receiver's other notices should wait too."""
        return self.status in (429, 502, 504) or (
            self.status == 503 and self.retry_after_seconds > 0
        )


def open_session(seconds: float) -> aiohttp.ClientSession:
    """It has no limit on connections, since one that receivers share would let one starve all."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=seconds),
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        headers={"Content-Type": "application/json", "User-Agent": "Kifu-Webhooks"},
    )


async def post(
    session: aiohttp.ClientSession, url: str, key: bytes, notice_id: str, body: bytes
) -> Answer:
    """The answer's body is never read."""
    sent_at = str(int(time.time()))
    signature = hmac.digest(key, f"{notice_id}.{sent_at}.".encode() + body, "sha256")
    headers = {
        "webhook-id": notice_id,
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        async with session.post(
            url, data=body, headers=headers, allow_redirects=False, proxy=proxy_for(url)
        ) as answer:
            status, retry_after = answer.status, answer.headers.get("Retry-After", "")
    except TimeoutError:
        return Answer(f"The receiver did not answer within {session.timeout.total:g} s.")
    except (aiohttp.ClientError, OSError, ValueError) as error:
        return Answer(f"The request failed: {ascii(cause_of(error))[1:-1]}"[:_LONGEST_ERROR])
    if 200 <= status < 300:
        return Answer("", status)
    redirect = " Redirects are not followed." if 300 <= status < 400 else ""
    said = f"The receiver answered with HTTP {status}.{redirect}"
    return Answer(said, status, seconds_asked(retry_after))


def seconds_asked(retry_after: str) -> float:
    """A Retry-After header, which is seconds or a date, up to a day. Any other counts as 0."""
    try:
        if retry_after.isdecimal():
            seconds = float(retry_after)
        else:
            seconds = mktime_tz(date) - time.time() if (date := parsedate_tz(retry_after)) else 0
    except (ValueError, OverflowError):
        return 0
    return max(0, min(seconds, _LONGEST_RETRY_AFTER_SECONDS))
