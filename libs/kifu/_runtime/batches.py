"""Lets callers who come at once share a transaction."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import Context
from typing import Generic, TypeVar

Q = TypeVar("Q")
A = TypeVar("A")

_MOST = 200


class Batches(Generic[Q, A]):
    """One batch is in hand at a time, and what comes meanwhile makes the next."""

    def __init__(self, answer_all: Callable[[list[Q]], Awaitable[Sequence[A]]]) -> None:
        """If `answer_all` raises, so does every `ask` that is waiting."""
        self._answer_all = answer_all
        self._waiting: list[tuple[Q, asyncio.Future[A]]] = []
        self._working: asyncio.Task[None] | None = None

    async def ask(self, question: Q) -> A:
        answer: asyncio.Future[A] = asyncio.get_running_loop().create_future()
        self._waiting.append((question, answer))
        if self._working is None or self._working.done():
            # In a context of its own, or the first caller would be billed for all.
            self._working = asyncio.create_task(self._work(), context=Context())
        return await answer

    async def _work(self) -> None:
        while batch := self._waiting[:_MOST]:
            try:
                answers = await self._answer_all([question for question, _ in batch])
            except Exception as error:
                failed, self._waiting = self._waiting, []
                for _, waiter in failed:
                    if not waiter.done():
                        waiter.set_exception(error)
                return
            del self._waiting[: len(batch)]
            for (_, waiter), answer in zip(batch, answers, strict=True):
                if not waiter.done():
                    waiter.set_result(answer)
