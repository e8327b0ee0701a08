"""An epoch is one line of history in the archive, with a prefix of its own.

A restore begins a new one. Otherwise an older backup, or a staging copy, would write other entries
at positions that are already archived. The hot store's register says which epoch is its own.
"""

import secrets
from contextlib import suppress
from datetime import UTC, datetime

from pydantic import BaseModel, Field

from kifu._eventstore.contract import Conflict, EventStore
from kifu._eventstore.layout import stored_name
from kifu._partitions import Partition

_REGISTER = "archive"
_LINE = f"{_REGISTER}-{'0' * 32}"
_ID = r"^\d{8}T\d{6}Z-[0-9a-f]{8}$"


class Inherited(BaseModel):
    """The segments that an earlier epoch has of a partition, up to a position."""

    epoch: str = Field(pattern=_ID)
    through: int


class Epoch(BaseModel):
    id: str = Field(pattern=_ID)
    url: str
    """Where the archive was when it began. Only messages use it, so an archive can be moved."""
    inherited: dict[str, list[Inherited]] = {}
    """By partition, oldest first."""

    @classmethod
    def new(cls, url: str, inherited: dict[str, list[Inherited]] | None = None) -> "Epoch":
        name = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(4)}"
        return cls(id=name, url=url, inherited=inherited or {})

    @property
    def marker(self) -> str:
        """The object that shows an archive to be the one that has this epoch."""
        return marker_beside(self.id)

    def log(self, partition: Partition) -> str:
        """What the catalogue calls the partition."""
        return f"{self.id}/{stored_name(partition)}"

    def segment(self, partition: Partition, first: int) -> str:
        """Named by its first position alone: of two who write one, put-if-absent picks one."""
        earlier = (one for one in self.inherited.get(str(partition), ()) if first <= one.through)
        epoch = next((one.epoch for one in earlier), self.id)
        return f"{epoch}/{stored_name(partition)}/{first:012}.segment"

    def bequest(self, partition: Partition, through: int) -> list[Inherited]:
        """What a later epoch inherits, if it takes the segments up to a position."""
        taken = []
        own = Inherited(epoch=self.id, through=through)
        for one in (*self.inherited.get(str(partition), ()), own):
            taken.append(Inherited(epoch=one.epoch, through=min(one.through, through)))
            if one.through >= through:
                break
        return taken


def marker_beside(name: str) -> str:
    """The marker of the epoch under whose prefix an object lies."""
    return f"{name.partition('/')[0]}/epoch.json"


async def registered_epoch(hot: EventStore) -> Epoch | None:
    lines = await hot.registers.load(_LINE)
    return Epoch.model_validate_json(lines[0].data) if lines else None


async def register_epoch(hot: EventStore, epoch: Epoch) -> None:
    """Needs the archiver's login. Of two who register one at once, the first counts."""
    await hot.registers.prepare(_REGISTER)
    with suppress(Conflict):
        await hot.registers.append(_LINE, epoch.model_dump_json().encode(), 0)
