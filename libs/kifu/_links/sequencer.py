"""The sequencer, as the gateway sees it."""

from typing import Protocol

from kifu.v1 import sequencer_service_pb2 as pb
from kifu.v1.ledger_pb2 import Voiding

SEQUENCER_SERVICE = pb.DESCRIPTOR.services_by_name["SequencerService"]


class Voider(Protocol):
    """The method of kifu.v1.SequencerService. It raises `Refusal`."""

    async def void_match(self, order: pb.VoidOrder, /) -> Voiding: ...
