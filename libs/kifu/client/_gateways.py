"""The gateways of one deployment: which to call, and when to try again."""

import asyncio
import math
import os
import random
import time
from collections.abc import Sequence
from contextlib import nullcontext
from ssl import SSLContext
from typing import TypeVar

import aiohttp
from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message
from yarl import URL

from kifu._runtime.retry import pause_before
from kifu.client._errors import KifuError, Unavailable, closed, from_error, may_pass, not_kifu
from kifu.client._routes import HttpRequest, http_request
from kifu.v1 import requests_pb2 as pb
from kifu.v1.table_pb2 import Error

M = TypeVar("M", bound=Message)

PROTOBUF = "application/x-protobuf"
JSON = "application/json"
NETWORK_FAULTS = (aiohttp.ClientError, OSError)

_MOST_IN_FLIGHT = 128
# With no command id, a second one would register a second webhook.
_NOT_REPEATABLE = (pb.CreateWebhookRequest,)
# How a repeat is refused if the attempt whose answer was lost did the work.
_ALREADY_DONE: dict[type[Message], tuple[str, ...]] = {
    pb.DeleteWebhookRequest: ("no_such_webhook",),
    pb.DeletePlayerRequest: ("no_such_player", "token_revoked"),
}


class _NeverSent(Unavailable):
    pass


class Gateways:
    def __init__(
        self,
        addresses: str | Sequence[str],
        token: str,
        patience: float,
        timeout: float,
        ssl: SSLContext | None,
    ) -> None:
        given = [addresses] if isinstance(addresses, str) else addresses
        self.addresses = list(dict.fromkeys(map(normal_address, given)))
        if not self.addresses:
            raise ValueError("Give the address of at least one server.")
        if not (patience >= 0 and 0 < timeout < math.inf):
            raise ValueError("patience must be 0 or more seconds, and timeout more than 0.")
        self.address = self.addresses[0]
        self.token = checked_token(token)
        self.patience = patience
        self.timeout = timeout
        self._ssl = ssl
        self._session: aiohttp.ClientSession | None = None
        self._in_flight = asyncio.Semaphore(_MOST_IN_FLIGHT)
        self.closed = False

    @property
    def session(self) -> aiohttp.ClientSession:
        if self.closed:
            raise closed()
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0, keepalive_timeout=10, ssl=self._ssl or True
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                middlewares=[_not_redirected],
            )
        return self._session

    async def close(self) -> None:
        self.closed = True
        if self._session:
            await self._session.close()

    def move_on_from(self, address: str) -> None:
        """Calls that fail together move on by one address, not by one each."""
        if address == self.address:
            following = self.addresses.index(address) + 1
            self.address = self.addresses[following % len(self.addresses)]

    def pause_after(self, error: KifuError, failures: int, deadline: float) -> float | None:
        """How long to wait before the next attempt, or None if there is to be none."""
        if not may_pass(error):
            return None
        laps, into_lap = divmod(failures, len(self.addresses))
        if into_lap and isinstance(error, Unavailable):
            return 0
        left = deadline - time.monotonic()
        if error.retry_after >= left:
            return None
        # Jitter keeps the clients that were refused together from coming back together.
        asked = error.retry_after * random.uniform(1, 1.2)
        return min(left, max(asked, pause_before(laps or 1)))

    async def call(self, request: Message, answer: type[M]) -> M:
        try:
            return answer.FromString(await self.fetch(request, PROTOBUF))
        except DecodeError:
            raise not_kifu(self.address, f"no {answer.DESCRIPTOR.name}") from None

    async def fetch(self, request: Message, form: str) -> bytes:
        http = http_request(request)
        wait = getattr(request, "wait", 0)
        deadline, failures, may_have_landed = math.inf, 0, False
        while True:
            try:
                # The address is chosen after the queue, in which a gateway may be found dead.
                async with nullcontext() if wait else self._in_flight:
                    address = self.address
                    return await self._attempt(address, http, form, wait)
            except KifuError as error:
                if may_have_landed and error.reason in _ALREADY_DONE.get(type(request), ()):
                    return b""
                error.match_id = getattr(request, "match_id", "")
                error.command_id = getattr(request, "command_id", "")
                if isinstance(error, Unavailable):
                    self.move_on_from(address)
                    may_have_landed |= not isinstance(error, _NeverSent)
                failures += 1
                deadline = min(deadline, time.monotonic() + self.patience)
                pause = self.pause_after(error, failures, deadline)
                if pause is None or (may_have_landed and isinstance(request, _NOT_REPEATABLE)):
                    if may_have_landed and may_pass(error) and not isinstance(error, Unavailable):
                        raise _in_doubt(error) from None
                    raise
            await asyncio.sleep(pause)

    async def _attempt(self, address: str, http: HttpRequest, form: str, wait: int) -> bytes:
        headers = {"Accept": form, "Content-Type": PROTOBUF}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        timeout = aiohttp.ClientTimeout(sock_connect=self.timeout, sock_read=self.timeout + wait)
        try:
            async with self.session.request(
                http.verb,
                URL(address + http.target, encoded=True),
                data=http.body,
                headers=headers,
                timeout=timeout,
                allow_redirects=False,
                middlewares=[_sent_once] if http.verb == "DELETE" else [],
            ) as response:
                body = await response.read()
        except NETWORK_FAULTS as fault:
            raise (closed() if self.closed else network_error(address, fault)) from None
        if response.status == 200 and response.content_type == form:
            return body
        raise _refusal(address, response, body)


async def _not_redirected(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """For the socket, which has no `allow_redirects`, and would take the token elsewhere."""
    response = await send(request)
    if 300 <= response.status < 400:
        response.close()
        raise _by_status(str(request.url.origin()), response.status, "")
    return response


async def _sent_once(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp would repeat the request by itself, and so hide that it may have landed."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError):
        raise aiohttp.ClientConnectionError from None


def _in_doubt(last: KifuError) -> Unavailable:
    """A refusal would promise that nothing was written, but an earlier attempt may have landed."""
    error = Unavailable("UNAVAILABLE", last.reason, last.message, last.retry_after)
    error.match_id, error.command_id = last.match_id, last.command_id
    return error


def normal_address(given: str) -> str:
    text = given.strip()
    try:
        url = URL(text if "://" in text else f"http://{text}")
        plain = url.host and url.port and not (url.user or url.password or url.query_string)
    except ValueError:
        plain = False
    if not plain or url.scheme not in ("http", "https") or " " in text:
        raise ValueError("A server's address looks like http://HOST:PORT or https://HOST/PATH.")
    return str(url.with_fragment(None)).rstrip("/")


def checked_token(token: str) -> str:
    token = token.strip()
    if not (token.isascii() and token.isprintable()):
        raise ValueError("A token is one line of ASCII. Check that it was copied whole.")
    return token


def network_error(address: str, fault: BaseException) -> KifuError:
    """Never quotes the fault's request, whose headers hold the token."""
    if isinstance(fault, aiohttp.ClientConnectorCertificateError):
        cause = getattr(fault.certificate_error, "verify_message", "") or "it is not valid"
        message = f"The certificate of {address} is not trusted: {cause.rstrip('.')}."
        return KifuError("UNAUTHENTICATED", "bad_certificate", message)
    if isinstance(fault, aiohttp.ClientSSLError):
        return not_kifu(address, "no TLS")
    if isinstance(fault, aiohttp.WSServerHandshakeError):
        retry_after = fault.headers.get("Retry-After", "") if fault.headers else ""
        return _by_status(address, fault.status, retry_after)
    if isinstance(fault, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
        cause = "timed out" if isinstance(fault, TimeoutError) else "no such host"
        if not isinstance(fault, aiohttp.ClientConnectorDNSError | TimeoutError):
            cause = os.strerror(fault.errno).lower() if fault.errno else "no connection"
        message = f"No server answers at {address} ({cause})."
        return _NeverSent("UNAVAILABLE", "unreachable", message)
    if isinstance(fault, TimeoutError):
        return Unavailable("UNAVAILABLE", "no_answer", f"{address} did not answer in time.")
    return Unavailable("UNAVAILABLE", "connection_lost", f"The connection to {address} was lost.")


def _refusal(address: str, response: aiohttp.ClientResponse, body: bytes) -> KifuError:
    error = Error()
    try:
        if response.content_type == PROTOBUF:
            error.ParseFromString(body)
        elif response.content_type == JSON:
            json_format.Parse(body, error, ignore_unknown_fields=True)
    except (DecodeError, json_format.ParseError, ValueError):
        error.Clear()
    if error.code and error.reason:
        return from_error(error)
    return _by_status(address, response.status, response.headers.get("Retry-After", ""))


def _by_status(address: str, status: int, retry_after: str) -> KifuError:
    """For an answer that a proxy gave in the gateway's place."""
    seconds = int(retry_after) if retry_after.isdecimal() and len(retry_after) < 10 else 0
    if status == 429:
        message = f"{address} asks for fewer requests."
        return KifuError("RESOURCE_EXHAUSTED", "rate_limited", message, seconds or 1)
    if status in (408, 502, 503, 504):
        message = f"{address} is not serving (HTTP {status})."
        return Unavailable("UNAVAILABLE", "unavailable", message, seconds)
    return not_kifu(address, f"HTTP {status}")
