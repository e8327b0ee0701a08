"""Reads JetStream's answers."""

import json
import math
import re
from typing import Any

from nats.aio.msg import Msg

from kifu._eventstore.contract import Conflict, LogEntry, StoreUnavailable
from kifu._eventstore.nats_link import TryAgain

# JetStream's error codes.
NO_MESSAGE = 10037
NO_STREAM = 10059
_WRONG_LAST = 10071
# No peers yet, no leader, not the leader, offline, a rival write in flight, too many requests.
_PASSING = (10005, 10008, 10009, 10118, 10164, 10167)

_ACKED = re.compile(rb'\{"stream":"[\w-]+", ?"seq":([1-9]\d*)\}').fullmatch


class Refused(StoreUnavailable):
    def __init__(self, code: int, description: str) -> None:
        super().__init__(f"JetStream refused: {description}.")
        self.code = code


def silence_of_majority(info: Any) -> float:
    """Seconds since a stream's leader last heard from enough followers to outvote the rest."""
    cluster, needed = info.get("cluster", {}), info["config"]["num_replicas"] // 2
    heard = sorted(one["active"] / 1e9 for one in cluster.get("replicas", ()) if one.get("active"))
    return float(heard[needed - 1]) if "leader" in cluster and len(heard) >= needed else math.inf


def fields_of(answer: bytes, *absent: int) -> Any:
    # An answer that is only a status, such as "too many requests", has no data.
    if not answer:
        raise TryAgain("JetStream is too busy.")
    fields = json.loads(answer)
    if (error := fields.get("error")) is None:
        return fields
    code, description = error.get("err_code"), error.get("description")
    if code in absent:
        return None
    if code == _WRONG_LAST:
        raise Conflict(description)
    if code in _PASSING:
        raise TryAgain(f"JetStream is not ready: {description}.")
    raise Refused(code, description)


def position_of(answer: bytes) -> int:
    if acked := _ACKED(answer):
        return int(acked[1])
    if not (position := fields_of(answer).get("seq")):
        raise TryAgain("JetStream gave no position.")
    return int(position)


def entries_of(game: str, parts: list[Msg]) -> list[LogEntry]:
    """A page's entries, up to any that was lost on the way: each names the position before it."""
    ending = parts.pop().headers or {}
    status = f"{ending.get('Status', '')} {ending.get('Description', '')}".strip()
    entries = []
    last = "0"
    for part in parts:
        headers = part.headers or {}
        if "Nats-Sequence" not in headers or headers.get("Nats-Last-Sequence") != last:
            break
        last = headers["Nats-Sequence"]
        match_id = f"{game}-{headers.get('Nats-Subject', '').rpartition('.')[2]}"
        entries.append(tuple.__new__(LogEntry, (match_id, int(last), part.data)))
    if not entries and (parts or not status.startswith("404")):
        raise TryAgain(f"JetStream broke off a read ({status}).")
    return entries
