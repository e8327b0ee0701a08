"""The event store on JetStream: a stream for each partition, and a subject for each match.

An append is one conditional publish. If no answer comes, the same bytes go again under the same
condition, so they land at most once. It has no `Nats-Msg-Id`: before NATS 2.12, a refused publish
can use that id up.

A load asks the leader for the match's last message, and then makes batched direct gets up to it.
Any replica may answer a direct get, and a stale answer looks complete, so what a replica lacks
comes from the leader.

A read is one batched direct get. There are no consumers: they are costly, and a follower keeps
its own position.
"""

import asyncio
import json
import math
import ssl
import time
from base64 import b64decode
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from functools import partial
from typing import Any, Self, TypeVar

import structlog

from kifu._errors import SetupError
from kifu._eventstore.bell import Bell
from kifu._eventstore.contract import (
    LOG,
    PAGE_BYTES,
    Conflict,
    EventStore,
    LogEntry,
    StoreUnavailable,
    check_position,
    check_restorable,
)
from kifu._eventstore.jetstream_answers import (
    NO_MESSAGE,
    NO_STREAM,
    Refused,
    entries_of,
    fields_of,
    position_of,
    silence_of_majority,
)
from kifu._eventstore.layout import BackEnd, Edge, stored_name
from kifu._eventstore.nats_bells import NatsBells
from kifu._eventstore.nats_link import HEADER_BYTES, Denied, NatsLink, TryAgain
from kifu._partitions import Partition, partition_of
from kifu._runtime.retry import attempts, pause_before

T = TypeVar("T")

STREAM_PREFIX = "kifu_"

_SETTINGS = {
    "storage": "file",
    "retention": "limits",
    "discard": "new",
    "max_msgs": -1,
    "max_bytes": -1,
    "max_msgs_per_subject": -1,
    "max_msg_size": -1,
    "deny_delete": True,
    "allow_direct": True,
}
_MUST_BE_OFF = (
    *("max_age", "allow_rollup_hdrs", "allow_msg_ttl", "no_ack", "sealed"),
    *("mirror", "sources", "subject_transform", "first_seq"),
)

_LOAD_PAGE = 1000
_RESTORE_WINDOW = 128
# The server hangs up on a client that has 64 MB unread.
_PAGES_AT_ONCE = 12
# A single node syncs one append at a time. Were more sent, the last would be given up on and sent
# again before their turn came, and an overload would feed itself.
_APPENDS_AT_ONCE = 256
_STALE_TAIL_TRIES = 3
# A leader that is cut off goes on answering for up to 20 s, but the others elect another after as
# little as 4 s. So it is believed only for this long after it last heard from a majority.
_LEASE_SECONDS = 3.0
# A node that has been of no use for this long may be cut off from the others.
_MOVE_ON_SECONDS = 3.0

logger = structlog.get_logger()


class JetStreamEventStore(BackEnd):
    def __init__(
        self,
        link: NatsLink,
        replicas: int,
        seconds: float,
        noun: str = LOG,
        partitions: int | None = None,
    ) -> None:
        super().__init__(noun, partitions)
        self._root = "kifu" if noun == LOG else f"kifu-{noun}"
        """The first word of its subjects, and of its streams' names."""
        self._link = link
        self._bells = NatsBells(link)
        self._replicas = replicas
        self._seconds = seconds
        self._clustered = replicas > 1
        self._majority_heard_at: dict[Partition, float] = {}
        self._page_turns = asyncio.Semaphore(_PAGES_AT_ONCE)
        self._append_turns = asyncio.Semaphore(_APPENDS_AT_ONCE)

    @classmethod
    async def connect(
        cls,
        urls: Sequence[str],
        *,
        user: str,
        password: str,
        tls: ssl.SSLContext | None = None,
        replicas: int = 1,
        seconds: float = 15,
        entry_bytes: int = 0,
        partitions: int | None = None,
    ) -> Self:
        """Raises `SetupError` if no server can be used within `seconds`."""
        link = NatsLink(urls, user, password, tls, seconds)
        await link.open()
        if link.most_data < entry_bytes:
            await link.close()
            raise SetupError(
                f"NATS can't take an entry of {entry_bytes} bytes. Raise its max_payload to"
                f" {entry_bytes + HEADER_BYTES}, or lower KIFU_MAX_ENTRY_BYTES."
            )
        return cls(link, replicas, seconds, partitions=partitions)

    def _beside(self, noun: str) -> EventStore:
        other = JetStreamEventStore(self._link, self._replicas, self._seconds, noun)
        other._page_turns, other._bells = self._page_turns, self._bells
        return other

    def _stream(self, partition: Partition) -> str:
        return f"{self._root}_{stored_name(partition)}"

    def _subject(self, partition: Partition, match_id: str = "*") -> str:
        game, number, count = partition
        digits = match_id.rpartition("-")[2]
        if count == 1:
            return f"{self._root}.{game}.{digits}"
        return f"{self._root}.{game}.{number}.{digits}"

    async def _make(self, partition: Partition) -> None:
        name = self._stream(partition)
        wanted = {"subjects": [self._subject(partition)], **_SETTINGS}
        if self.noun != LOG:
            # A log may deny them too, as the first release's do. Then it is never trimmed.
            wanted["deny_purge"] = True

        async def find_or_create() -> Any:
            return await self._info(partition) or await self._call(
                f"STREAM.CREATE.{name}", {"name": name, "num_replicas": self._replicas, **wanted}
            )

        try:
            found = (await self._retry(find_or_create))["config"]
        except (Refused, Denied) as error:
            raise SetupError(f"The stream {name} can't be made. {error}") from None
        wrong = [key for key, value in wanted.items() if found.get(key) != value]
        wrong += [key for key in _MUST_BE_OFF if found.get(key)]
        if found.get("persist_mode") == "async":
            wrong.append("persist_mode")
        if wrong:
            listed = ", ".join(f"{key}={json.dumps(found.get(key, False))}" for key in wrong)
            raise SetupError(f"The stream {name} has settings that the log can't keep: {listed}.")
        if found["num_replicas"] < self._replicas:
            logger.warning("stream_has_fewer_replicas", stream=name, has=found["num_replicas"])

    async def append(
        self,
        match_id: str,
        data: bytes,
        after: int,
        before_resend: Callable[[], Awaitable[None]] | None = None,
    ) -> int:
        partition = partition_of(match_id, self._count or await self.partition_count() or 1)
        subject = self._subject(partition, match_id)
        # An empty value would append with no condition.
        condition = {"Nats-Expected-Last-Subject-Sequence": str(check_position(after))}
        deadline = time.monotonic() + self._seconds

        async def send() -> int:
            waits = self._append_turns.locked()
            async with self._append_turns:
                if waits and time.monotonic() > deadline:
                    raise StoreUnavailable("JetStream takes entries too slowly.")
                position = position_of(await (await self._link.send(subject, data, condition)))
            self._bells.ring(self._stream(partition), position)
            return position

        with suppress(TryAgain):
            return await send()

        async def resend() -> int:
            if before_resend:
                await before_resend()
            return await send()

        try:
            return await self._retry(resend)
        except Conflict:
            for first in (await self.load(match_id, after))[:1]:
                if first.data == data:
                    self._bells.ring(self._stream(partition), first.position)
                    return first.position
            raise

    async def load(self, match_id: str, after: int = 0) -> list[LogEntry]:
        partition = partition_of(match_id, self._count or await self.partition_count() or 1)
        subject = self._subject(partition, match_id)
        # A leader that has been replaced can answer with an old tail as it wakes.
        for attempt in range(_STALE_TAIL_TRIES):
            if attempt:
                await asyncio.sleep(pause_before(attempt))
            tail = await self._retry(partial(self._tail, partition, subject))
            if (end := tail["seq"] if tail else 0) >= after:
                break
        if end == after + 1:
            return [LogEntry(match_id, end, b64decode(tail.get("data", "")))]

        async def more() -> list[LogEntry]:
            with suppress(TryAgain):
                if page := await self._page(partition, subject, after, _LOAD_PAGE):
                    return page
            # The replica that was asked is away, or trails the leader.
            found = await self._from_leader(partition, {"seq": after + 1, "next_by_subj": subject})
            if found:
                return [LogEntry(match_id, found["seq"], b64decode(found.get("data", "")))]
            if (await self.edge(partition)).trimmed < end:
                raise TryAgain("The log's replicas disagree.")
            return []

        entries: list[LogEntry] = []
        while after < end and (page := await self._retry(more)):
            entries += page
            after = entries[-1].position
        return entries

    async def _tail(self, partition: Partition, subject: str) -> Any:
        """A leader that was replaced answers too as it rejoins, and can be the quicker. So "none"
        is believed only from an answer that itself shows its sender to be in touch with a majority.
        """
        tail = await self._from_leader(partition, {"last_by_subj": subject})
        if not tail and self._clustered:
            info = await self._info(partition, subjects_filter=subject)
            if info and info["state"].get("subjects"):
                raise TryAgain("The log's replicas disagree.")
        return tail

    async def read(self, partition: Partition, after: int, limit: int) -> list[LogEntry]:
        await self._checked(partition)

        async def page() -> list[LogEntry]:
            try:
                return await self._page(partition, ">", after, limit)
            except TryAgain:
                if await self._info(partition) is None:
                    return []
                raise

        return await self._retry(page) if limit > 0 else []

    async def _page(
        self, partition: Partition, subject: str, after: int, limit: int
    ) -> list[LogEntry]:
        """Reads one page from any replica, which may trail the leader."""
        request = f'"seq":{after + 1},"next_by_subj":"{subject}","batch":{limit}'
        async with self._page_turns:
            parts = await self._link.ask_for_parts(
                f"$JS.API.DIRECT.GET.{self._stream(partition)}",
                f'{{{request},"max_bytes":{PAGE_BYTES}}}'.encode(),
            )
        return entries_of(partition.game, parts)

    async def last_position(self, partition: Partition) -> int:
        await self._checked(partition)
        info = await self._retry(lambda: self._info(partition))
        return int(info["state"]["last_seq"]) if info else 0

    async def edge(self, partition: Partition, match_id: str = "") -> Edge:
        only = {"subjects_filter": self._subject(partition, match_id)} if match_id else {}
        if not (info := await self._retry(partial(self._info, partition, **only))):
            return Edge()
        state, denied = info["state"], info["config"].get("deny_purge")
        return Edge(max(state["first_seq"] - 1, 0), not denied, bool(state.get("subjects")))

    async def trim(self, partition: Partition, through: int) -> None:
        # A purge that names no later position would take everything.
        if check_position(through):
            method = f"STREAM.PURGE.{self._stream(await self._checked(partition))}"
            await self._retry(partial(self._call, method, {"seq": through + 1}))

    def bell(self, partition: Partition) -> AbstractAsyncContextManager[Bell]:
        return self._bells.hang(self._stream(partition))

    async def _stored_names(self) -> list[str]:
        names: list[str] = []
        while True:
            page = await self._retry(partial(self._call, "STREAM.NAMES", {"offset": len(names)}))
            names += page["streams"] or ()
            if len(names) >= page["total"] or not page["streams"]:
                parts = (name.partition("_") for name in names)
                return [rest for root, _, rest in parts if root == self._root]

    async def stored_bytes(self) -> int:
        infos = [await self._retry(partial(self._info, one)) for one in await self._existing()]
        own: int = sum(info["state"]["bytes"] for info in infos if info)
        return own + (await self.ledgers.stored_bytes() if self.noun == LOG else 0)

    async def restore(self, partition: Partition, entries: Sequence[LogEntry]) -> None:
        check_restorable(await self._checked(partition), entries)
        if not entries:
            return
        before = entries[0].position - 1
        if (end := await self.last_position(partition)) != before:
            raise Conflict(f"The {self.noun} of {partition} ends at {end}.")

        async def advance() -> int:
            window = entries[end - before : end - before + _RESTORE_WINDOW]
            try:
                return await self._send_in_order(partition, window)
            except (TryAgain, Conflict):
                # Go on from as far as they got, unless somebody else has written.
                landed = await self.read(partition, end, len(window))
                if landed != list(window[: len(landed)]):
                    raise Conflict(
                        f"The {self.noun} of {partition} has other entries past {end}."
                    ) from None
                if not landed:
                    raise TryAgain("JetStream is not taking entries.") from None
                return landed[-1].position

        while end < entries[-1].position:
            end = await self._retry(advance)
        self._bells.ring(self._stream(partition), end)

    async def _send_in_order(self, partition: Partition, entries: Sequence[LogEntry]) -> int:
        """Sends about a page without waiting, and gives the position that it reached."""
        answers = []
        room = PAGE_BYTES
        for match_id, position, data in entries:
            subject = self._subject(partition, match_id)
            condition = {"Nats-Expected-Last-Sequence": str(position - 1)}
            answers.append(await self._link.send(subject, data, condition))
            if (room := room - len(data)) <= 0:
                break
        return max([position_of(await answer) for answer in answers])

    async def close(self) -> None:
        await self._bells.close()
        await self._link.close()

    async def _info(self, partition: Partition, **request: object) -> Any:
        asked_at = time.monotonic()
        info = await self._call(f"STREAM.INFO.{self._stream(partition)}", request, NO_STREAM)
        if info and info["config"]["num_replicas"] > 1:
            self._clustered = True
            if (silence := silence_of_majority(info)) > _LEASE_SECONDS:
                self._majority_heard_at.pop(partition, None)
                raise TryAgain(f"The {self.noun} of {partition} has no leader.")
            self._majority_heard_at[partition] = asked_at - silence
        return info

    async def _from_leader(self, partition: Partition, request: dict[str, object]) -> Any:
        # What was learnt through another node says nothing of the leader that this one knows.
        since = max(time.monotonic() - _LEASE_SECONDS, self._link.connected_at)
        if self._clustered and self._majority_heard_at.get(partition, -math.inf) < since:
            await self._info(partition)
        method = f"STREAM.MSG.GET.{self._stream(partition)}"
        answer = await self._call(method, request, NO_MESSAGE, NO_STREAM)
        return answer and answer["message"]

    async def _call(self, method: str, request: dict[str, object], *absent: int) -> Any:
        """None for an error whose code is one of `absent`."""
        answer = await self._link.ask(f"$JS.API.{method}", json.dumps(request).encode())
        return fields_of(answer, *absent)

    async def _retry(self, work: Callable[[], Awaitable[T]]) -> T:
        began = time.monotonic()
        try:
            return await work()
        except TryAgain as error:
            cause = str(error)
        async for attempt in attempts(began + self._seconds - time.monotonic()):
            if attempt:
                try:
                    return await work()
                except TryAgain as error:
                    cause = str(error)
            useless = time.monotonic() - max(began, self._link.connected_at)
            if self._clustered and useless > _MOVE_ON_SECONDS:
                self._link.move_on()
        raise StoreUnavailable(cause)
