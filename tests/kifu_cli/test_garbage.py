import subprocess
import sys

SCRIPT = """
import asyncio, weakref
from kifu._runtime.tasks import Tasks
from kifu_cli import garbage

class Cycle:
    def __init__(self):
        self.itself = self

async def until_freed(watched):
    while watched():
        await asyncio.sleep(0.01)

async def main():
    garbage._LOOK_SECONDS = 0.05
    garbage.collect_garbage(Tasks())
    old = Cycle()
    await until_freed(weakref.ref(Cycle()))
    watched = weakref.ref(old)
    del old
    await until_freed(weakref.ref(Cycle()))
    assert watched()
    growth = [str(number) for number in range(garbage.sys.getallocatedblocks())]
    await until_freed(watched)

asyncio.run(main())
"""


def test_young_cycles_go_at_once_and_old_ones_when_memory_has_grown():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True, timeout=60)
