"""One caller who asks for the costliest thing by one route, as often as the default rate allows.

It ignores Retry-After. Its plan comes on standard input, and it ends when that is closed.
"""

import asyncio
import base64
import gzip
import json
import random
import sys
from collections import Counter

import aiohttp

RATE, BURST, AT_ONCE = 50, 150, 32
DOCUMENT = gzip.compress(b"a = [" + b"[1, 2], " * 250_000 + b"]")


class Hog:
    def __init__(self, http, plan):
        self.http, self.plan, self.chance = http, plan, random.Random(0)
        self.board, self.story = (f"/v1/matches/{plan[name]}" for name in ("board", "story"))

    def some(self, name):
        """A late version, and seldom the same, so that no cache helps."""
        last = self.plan[f"{name}_version"]
        return self.chance.randrange(last // 2, last)

    async def get(self, path, **query):
        async with self.http.get(path, params=query) as response:
            await response.read()
            return response.status

    async def post(self, path, **body):
        async with self.http.post(path, json=body) as response:
            await response.read()
            return response.status

    async def legal_moves(self):
        return await self.get(self.board)

    async def past_legal_moves(self):
        return await self.get(self.board, version=self.some("board"))

    async def past_versions(self):
        return await self.get(self.story, version=self.some("story"))

    async def sentences(self):
        return await self.get(f"{self.story}/entries", after=self.some("story"), language="ja")

    async def records(self):
        return await self.get(f"{self.story}/{self.chance.choice(['record', 'verification'])}")

    async def watches(self):
        async with self.http.ws_connect("/v1/live", max_msg_size=0) as live:
            watch = {"matchId": self.plan["story"], "after": self.some("story"), "language": "en"}
            await live.send_json({"signIn": {"token": self.plan["token"]}})
            await live.send_json({"id": 1, "watch": watch})
            async for frame in live:
                if frame.data.startswith('{"id":1,"error"'):
                    return 429
                if '"matchEnded"' in frame.data:
                    return 200
            return 429

    async def documents(self):
        content = base64.b64encode(DOCUMENT).decode()
        return await self.post("/v1/documents/parse", content=content, gzipped=True)

    async def long_bodies(self):
        options = {"tiles": ["R"] * 50_000}
        status = await self.post("/v1/matches", commandId="c", game="kakomist", options=options)
        return 200 if status == 400 else status

    async def lists(self):
        return await self.get("/v1/matches", pageSize=500)


async def main():
    plan, statuses = json.loads(sys.stdin.readline()), Counter()
    headers = {"Authorization": f"Bearer {plan['token']}"}
    async with aiohttp.ClientSession(plan["url"], headers=headers) as http:
        ask, tokens = getattr(Hog(http, plan), plan["route"]), asyncio.Semaphore(BURST)

        async def refill():
            while True:
                await asyncio.sleep(1 / RATE)
                tokens.release()

        async def keep_asking():
            while True:
                await tokens.acquire()
                statuses[await ask()] += 1

        tasks = [asyncio.create_task(work()) for work in [refill] + [keep_asking] * AT_ONCE]
        print("begin", flush=True)
        await asyncio.to_thread(sys.stdin.read)
        for task in tasks:
            if not task.cancel():
                task.result()
        await asyncio.wait(tasks)
    print(json.dumps(statuses))


if __name__ == "__main__":
    asyncio.run(main())
