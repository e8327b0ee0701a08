"""One watched match: where it has got to, whatever becomes of the connection."""

import asyncio
import math
from collections import deque
from typing import TYPE_CHECKING

from google.protobuf import any_pb2

from kifu.client._commitments import ending_in
from kifu.client._errors import KifuError
from kifu.v1.live_pb2 import Watch
from kifu.v1.match_pb2 import Update
from kifu.v1.table_pb2 import STATUS_ENDED

if TYPE_CHECKING:
    from kifu.client._live import LiveSocket


class Inbox:
    """What one watch has been sent and has not yet read."""

    def __init__(self, room: int) -> None:
        self.room = room
        self.items: deque[tuple[Following, Update | KifuError]] = deque()
        self.following: dict[str, Following] = {}
        self.changed = asyncio.Event()

    def close(self) -> None:
        for following in list(self.following.values()):
            following.stop()
        self.items.clear()


class Following:
    def __init__(self, inbox: Inbox, watch: Watch) -> None:
        self.match_id = watch.match_id
        self.socket: LiveSocket | None = None
        self.request_id = 0
        self.accepted = False
        """Until the latest request is answered, updates are left over from an earlier one."""
        self.paused = False
        self.failures = 0
        self.deadline = math.inf
        self._inbox = inbox
        self._watch = watch
        self._unread = 0
        self._told = False
        self._options: any_pb2.Any | None = None
        self._wants_match = watch.view or watch.legal_moves
        # A watch that resumes at the very end is sent nothing, unless it asks for the view.
        self._probing = not self._wants_match and watch.after > 0

    @property
    def begun(self) -> bool:
        return self._told or (self.accepted and self._watch.HasField("after"))

    def request(self) -> Watch:
        watch = Watch()
        watch.CopyFrom(self._watch)
        watch.view |= self._probing
        return watch

    def accept(self) -> None:
        self.accepted, self.failures, self.deadline = True, 0, math.inf
        self._inbox.changed.set()

    def take(self, update: Update) -> None:
        if not self.accepted or self.socket is None:
            return
        watch, has_match = self._watch, update.HasField("match")
        if update.HasField("entry"):
            if update.entry.version <= watch.after:
                return
            if update.entry.version > watch.after + 1:
                self.socket.ask(self)
                return
            if self._unread >= self._inbox.room:
                self.socket.pause(self)
                return
        over, probed = _is_last(update), self._probing and has_match
        if probed:
            self._probing = False
            update.ClearField("match")
        if update.HasField("entry") or (update.HasField("match") and not self._told):
            self._tell(update)
        if over:
            self.accepted = False  # The server has ended this watch itself.
            self.stop()
        elif probed:
            self.socket.ask(self)

    def _tell(self, update: Update) -> None:
        if update.match.HasField("options"):
            self._options = any_pb2.Any()
            self._options.CopyFrom(update.match.options)
        elif self._options and update.HasField("match"):
            update.match.options.CopyFrom(self._options)
        newest = update.entry if update.HasField("entry") else update.match
        self._watch.after, self._watch.hash = newest.version, newest.hash
        self._told = True
        self._unread += 1
        self._inbox.items.append((self, update))
        self._inbox.changed.set()

    def one_was_read(self) -> None:
        self._unread -= 1
        if self.paused and self.socket and self._unread <= self._inbox.room // 2:
            self.paused = False
            self.socket.ask(self)

    def fail(self, cause: KifuError) -> None:
        error = type(cause)(*cause.args)
        error.match_id = self.match_id
        self._inbox.items.append((self, error))
        self.stop()

    def stop(self) -> None:
        if self.socket:
            self.socket.drop(self)
        if self._inbox.following.get(self.match_id) is self:
            del self._inbox.following[self.match_id]
        self._inbox.changed.set()


def _is_last(update: Update) -> bool:
    return update.match.status == STATUS_ENDED or ending_in(update.entry.events) is not None
