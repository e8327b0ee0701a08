"""The processes of one bot, started when it has to think and stopped when it has long been idle."""

import asyncio
import os
import socket
import subprocess
import sys
import time

from kifu._runtime.fair_queue import FairQueue
from kifu.v1.match_pb2 import Match
from kifu_workers.bots import mind

_START_SECONDS = 120
_IDLE_SECONDS = 120
_STANDARD_ERROR = 2


class BotFailed(Exception):
    """It raised, died, or thought for too long."""


class _Process:
    def __init__(self, game: str, level: int, seconds: float) -> None:
        self._socket, theirs = socket.socketpair()
        self._socket.setblocking(False)
        arguments = map(str, (game, level, theirs.fileno(), seconds))
        with theirs:
            # In a group of its own it does not hear Ctrl-C. Settings can hold passwords.
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", mind.__name__, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=_STANDARD_ERROR,
                pass_fds=[theirs.fileno()],
                env={k: v for k, v in os.environ.items() if not k.upper().startswith("KIFU_")},
                process_group=0,
            )
        self._seconds = seconds
        self._greeted = False
        self.used_at = time.monotonic()

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    async def ask(self, question: bytes) -> bytes:
        if not self._greeted:
            async with asyncio.timeout(_START_SECONDS):
                await self._next_frame()
            self._greeted = True
        async with asyncio.timeout(self._seconds):
            await asyncio.get_running_loop().sock_sendall(self._socket, mind.frame(question))
            answer = await self._next_frame()
        self.used_at = time.monotonic()
        return answer

    async def _next_frame(self) -> bytes:
        return await self._read(mind.LENGTH.unpack(await self._read(mind.LENGTH.size))[0])

    async def _read(self, size: int) -> bytes:
        data, loop = bytearray(), asyncio.get_running_loop()
        while len(data) < size:
            if not (more := await loop.sock_recv(self._socket, min(size - len(data), 1 << 16))):
                raise ConnectionError("its process ended")
            data += more
        return bytes(data)

    async def end(self) -> None:
        self._child.kill()
        self._socket.close()
        await asyncio.to_thread(self._child.wait)


class Pool:
    def __init__(self, game: str, level: int, processes: int, seconds: float) -> None:
        self._terms = game, level, seconds
        self.queue = FairQueue(processes)
        """Hold a turn in it to `think`."""
        self._idle: list[_Process] = []

    async def think(self, seat: int, match: Match) -> bytes:
        """An encoded move. Raises `BotFailed`."""
        while self._idle and not self._idle[-1].alive:
            await self._idle.pop().end()
        try:
            process = self._idle.pop() if self._idle else _Process(*self._terms)
            try:
                answer = await process.ask(bytes([seat]) + match.SerializeToString())
            except BaseException:
                await process.end()
                raise
        except OSError as error:
            raise BotFailed(str(error) or "it took too long") from None
        self._idle.append(process)
        if answer[:1] != mind.MOVE:
            raise BotFailed(answer[1:].decode(errors="replace"))
        return answer[1:]

    async def end_idle(self, seconds: float = _IDLE_SECONDS) -> None:
        while self._idle and time.monotonic() - self._idle[0].used_at >= seconds:
            await self._idle.pop(0).end()
