"""Records that players can reach a gateway. Time without one is given back to clocks."""

import structlog

from kifu._accounts.heartbeats import Heartbeats
from kifu._links.nudges import Nudges
from kifu._runtime.status import Unready
from kifu._runtime.wakeup import Wakeup
from kifu._sql import DatabaseUnavailable
from kifu.v1.game_service_pb2 import Nudge

log = structlog.get_logger()


async def keep_beating(heartbeats: Heartbeats, nudges: Nudges, unready: Unready) -> None:
    """Whenever the workers say that clocks run, and otherwise seldom."""
    news = Wakeup()
    nudges.listen(Nudge.TOPIC_CLOCKS, news.wake)
    while True:
        await news.wait(heartbeats.idle_pause_seconds)
        try:
            if not unready():
                await heartbeats.record_gateway()
        except DatabaseUnavailable:
            continue
        except Exception:
            log.exception("task_failed")
