"""Requests to NATS, over a connection that reconnects. They share one inbox and one timer."""

import asyncio
import random
import re
import secrets
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

import nats.errors
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription

from kifu._errors import SetupError
from kifu._eventstore.contract import StoreUnavailable
from kifu._runtime.discovery import lone_and_local
from kifu._runtime.retry import attempts

OLDEST_SERVER = (2, 11)
HEADER_BYTES = 1024
"""Room that a message needs beside its data."""

_TICK_SECONDS = 0.25
_ANSWER_SECONDS = 2
_NO_RESPONDERS = "503"
_DENIED = re.compile(r'permissions violation for publish to "([^"]+)"')
_ADDRESS = re.compile(r"(?:(?:nats|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::[0-9]{1,5})?/?")
_HEADER = re.compile(r"(Nats-(?:Subject|Sequence|Last-Sequence)): (.*)\r")

logger = structlog.get_logger()


class TryAgain(StoreUnavailable):
    """A failure that usually passes. The request may have been carried out."""


class Denied(StoreUnavailable):
    """This login may not do that."""


class _Client(Client):
    @staticmethod
    def _parse_header_lines(raw: bytes) -> dict[str, str]:
        """Only those that a read needs. `make bench ARGS=headers` shows the gain."""
        return dict(_HEADER.findall(raw.decode(errors="replace")))


@dataclass(eq=False)
class _Listener:
    subject: str
    hear: Callable[[Msg], Awaitable[None]]
    on_gap: Callable[[], None]
    subscription: Subscription | None = None


class NatsLink:
    def __init__(
        self,
        urls: Sequence[str],
        user: str,
        password: str,
        tls: ssl.SSLContext | None,
        seconds: float,
    ) -> None:
        if not urls or not all(_ADDRESS.fullmatch(url) for url in urls):
            raise SetupError(
                "KIFU_NATS_URL should list addresses like nats://HOST:PORT or tls://HOST:PORT."
                " A login goes in KIFU_NATS_USER and KIFU_NATS_PASSWORD."
            )
        self._urls = random.sample(urls, len(urls))
        self._user = user
        self._password = password
        self._tls = tls
        self._seconds = seconds
        self._inbox = f"_INBOX.{secrets.token_hex(8)}."
        self._numbers = count()
        # By number, oldest first: the answer, the tick it is due by, the subject, parts so far.
        self._asked: dict[int, tuple[asyncio.Future[Any], int, str, list[Msg] | None]] = {}
        # Ticks, not the clock: a stalled event loop must not time out answers that have come.
        self._tick = 0
        self._patience = int(min(seconds, _ANSWER_SECONDS) / _TICK_SECONDS) + 2
        self._client = Client()
        self._listeners: set[_Listener] = set()
        self._asking = asyncio.Event()
        self._ready = False
        self._lost = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []
        self._closed = False
        self.most_data = 0
        """The most data that the server takes in one message."""
        self.connected_at = 0.0

    async def open(self) -> None:
        cause = ""
        async for _ in attempts(self._seconds):
            if not (cause := await self._dial_any()):
                self._tasks = [
                    asyncio.create_task(job()) for job in (self._expire, self._reconnect)
                ]
                return
        raise SetupError(f"NATS can't be reached at {', '.join(self._urls)}: {cause}.")

    async def ask(self, subject: str, data: bytes, headers: dict[str, str] | None = None) -> bytes:
        """Sends once, and gives the answer's data."""
        answer: bytes = await (await self.send(subject, data, headers))
        return answer

    async def ask_for_parts(self, subject: str, data: bytes) -> list[Msg]:
        """Sends once, and gives the answer's messages, up to and with one that has a status."""
        parts: list[Msg] = []
        await (await self.send(subject, data, None, parts))
        return parts

    async def send(
        self,
        subject: str,
        data: bytes,
        headers: dict[str, str] | None,
        parts: list[Msg] | None = None,
    ) -> "asyncio.Future[bytes]":
        if not self._ready:
            if self._closed:
                raise StoreUnavailable("The log is closed.")
            raise TryAgain("NATS can't be reached.")
        if len(data) > self.most_data:
            raise StoreUnavailable(f"NATS takes no entry of {len(data)} bytes: raise max_payload.")
        number = next(self._numbers)
        answer: asyncio.Future[bytes] = asyncio.Future()
        self._asked[number] = (answer, self._tick + self._patience, subject, parts)
        self._asking.set()
        try:
            await self._client.publish(subject, data, f"{self._inbox}{number}", headers)
        except (nats.errors.Error, OSError):
            self._fail(number, TryAgain("The connection to NATS was lost."))
        return answer

    async def tell(self, subject: str, data: bytes) -> None:
        """Sends to whoever listens, if it can."""
        with suppress(nats.errors.Error, OSError):
            await self._client.publish(subject, data)

    @asynccontextmanager
    async def listening(
        self, subject: str, hear: Callable[[Msg], Awaitable[None]], on_gap: Callable[[], None]
    ) -> AsyncIterator[None]:
        """It outlasts a connection. `on_gap` is called when one is lost, and when one is made."""
        self._listeners.add(listener := _Listener(subject, hear, on_gap))
        try:
            if self._ready:
                await self._subscribe(listener)
            yield
        finally:
            self._listeners.remove(listener)
            if listener.subscription:
                with suppress(nats.errors.Error, OSError):
                    await listener.subscription.unsubscribe()

    async def _subscribe(self, listener: _Listener) -> None:
        with suppress(nats.errors.Error, OSError):
            if listener in self._listeners:
                subscription = await self._client.subscribe(listener.subject, cb=listener.hear)
                listener.subscription = subscription

    async def _deliver(self, message: Msg) -> None:
        digits, headers = message.subject[len(self._inbox) :], message.headers
        if not digits.isdecimal() or (asked := self._asked.get(number := int(digits))) is None:
            return
        answer, _, _, parts = asked
        if headers and headers.get("Status") == _NO_RESPONDERS:
            self._fail(number, TryAgain("JetStream is not serving the log."))
            return
        if parts is not None:
            parts.append(message)
            if headers and "Status" not in headers:
                return
        del self._asked[number]
        if not answer.done():
            answer.set_result(message.data)

    def _fail(self, number: int, error: StoreUnavailable) -> None:
        if (asked := self._asked.pop(number, None)) and not asked[0].done():
            asked[0].set_exception(error)
            asked[0].exception()  # Its caller may have gone, which asyncio would report.

    async def _expire(self) -> None:
        while True:
            if not self._asked:
                self._asking.clear()
                await self._asking.wait()
            await asyncio.sleep(_TICK_SECONDS)
            self._tick += 1
            for number in [n for n, asked in self._asked.items() if asked[1] <= self._tick]:
                self._fail(number, TryAgain("NATS did not answer in time."))
            await self._notice_loss()

    async def _notice_loss(self) -> None:
        if not self._client.is_connected:
            self.move_on()

    def move_on(self) -> None:
        """Give up this connection, and dial the next server."""
        if self._ready:
            self._ready = False
            self._lost.set()
            for listener in self._listeners:
                listener.on_gap()
            for number in list(self._asked):
                self._fail(number, TryAgain("The connection to NATS was lost."))

    async def _reconnect(self) -> None:
        # nats-py's own reconnecting gives up for good after some errors, waits for a frozen server
        # to take what was written, and would not look at the version of the server that it finds.
        while True:
            await self._lost.wait()
            self._lost.clear()
            logger.warning("nats_lost", url=self._urls[-1])
            await _hang_up(self._client)
            told = ""
            async for _ in attempts():
                try:
                    if not await self._dial_any():
                        break
                except SetupError as error:
                    if told != (told := str(error)):
                        logger.error("nats_unusable", cause=told)
            logger.info("nats_connected", url=self._urls[-1])

    async def _dial_any(self) -> str:
        """Gives the last cause if no server could be reached. The one in use is the last listed."""
        cause = ""
        for _ in range(len(self._urls)):
            self._urls.append(url := self._urls.pop(0))
            if not (cause := await self._dial(url)):
                break
        return cause

    async def _dial(self, url: str) -> str:
        errors: list[Exception] = []

        async def on_error(error: Exception) -> None:
            errors[:] = [error]
            if denied := _DENIED.search(str(error)):
                self._deny(denied[1])

        client = _Client()
        try:
            await client.connect(
                url,
                name="kifu",
                user=self._user,
                password=self._password,
                tls=self._tls,
                error_cb=on_error,
                closed_cb=self._notice_loss,
                allow_reconnect=False,
                max_reconnect_attempts=1,
                reconnect_time_wait=0,
                connect_timeout=_ANSWER_SECONDS,
                ping_interval=60 if lone_and_local(self._urls) else 2,
                max_outstanding_pings=2,
                # Publishing then never waits. Callers bound what is in flight.
                pending_size=0,
                skip_subject_validation=True,
            )
            version = client.connected_server_version
            if (version.major, version.minor) < OLDEST_SERVER:
                raise SetupError(too_old(f"at {url}", version.major, version.minor))
            # With a limit, nats-py would drop answers. Callers bound what is in flight.
            await client.subscribe(
                self._inbox + "*", cb=self._deliver, pending_msgs_limit=0, pending_bytes_limit=0
            )
        except BaseException as error:
            await _hang_up(client)
            if not isinstance(error, OSError | nats.errors.Error):
                raise
            return self._explain(url, errors[0] if errors else error)
        self._client = client
        self.most_data = client.max_payload - HEADER_BYTES
        self._ready, self.connected_at = True, time.monotonic()
        for listener in list(self._listeners):
            await self._subscribe(listener)
            listener.on_gap()
        return ""

    def _explain(self, url: str, error: Exception) -> str:
        """Raises if waiting won't help."""
        if "authorization violation" in str(error).lower():
            raise SetupError(
                f"NATS at {url} refused the login {self._user}. Check that the key file is this"
                " deployment's, or set KIFU_NATS_USER and KIFU_NATS_PASSWORD."
            ) from None
        if isinstance(error, ssl.SSLCertVerificationError):
            raise SetupError(
                f"The certificate of NATS at {url} is not trusted"
                f" ({error.verify_message.rstrip('.')}). Check KIFU_TLS_CA."
            ) from None
        if isinstance(error, nats.errors.SecureConnWantedError):
            raise SetupError(f"TLS is asked for, but NATS at {url} does not offer it.") from None
        if isinstance(error, ConnectionRefusedError):
            return "nothing listens there"
        if isinstance(error, TimeoutError):
            return "it did not answer in time"
        return str(error).removeprefix("nats: ") or type(error).__name__

    def _deny(self, subject: str) -> None:
        # nats-py lowers the case of the server's words.
        for number in [n for n, asked in self._asked.items() if asked[2].lower() == subject]:
            self._fail(number, Denied(f"The NATS login {self._user} may not do that to the log."))

    async def close(self) -> None:
        """Waits for the answers that are due."""
        self._closed = True
        self._ready = False
        if due := [asked[0] for asked in self._asked.values()]:
            await asyncio.wait(due)
        tasks, self._tasks = self._tasks, []
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._ready = False
        await _hang_up(self._client)


async def _hang_up(client: Client) -> None:
    with suppress(OSError, nats.errors.Error):
        async with asyncio.timeout(_ANSWER_SECONDS):
            await client.close()


def too_old(where: str, major: int, minor: int) -> str:
    return (
        f"The nats-server {where} is version {major}.{minor}, and Kifu needs"
        f" {OLDEST_SERVER[0]}.{OLDEST_SERVER[1]} or newer."
    )
