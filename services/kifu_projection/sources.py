"""The two things of a game's that are folded, its log and its ledger, and what folds each."""

from kifu._eventstore import EventStore
from kifu._eventstore.contract import LEDGER
from kifu._sql import Database
from kifu_projection.generations import Checkpoint
from kifu_projection.ledger_projector import LedgerProjector
from kifu_projection.projector import Projector

AnyProjector = Projector | LedgerProjector


def sources_of(store: EventStore) -> tuple[EventStore, EventStore]:
    """Each one's `noun` is the `source` of its generations."""
    return store, store.ledgers


def projector_for(source: EventStore, database: Database, start: Checkpoint) -> AnyProjector:
    return (LedgerProjector if source.noun == LEDGER else Projector)(database, start)
