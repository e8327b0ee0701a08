"""The queries on a ledger: its head and leaves from the event store, and proofs from its tree."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from sqlalchemy import Connection

from kifu._errors import Code, Refusal, malformed, unavailable
from kifu._eventstore import EventStore, Partition, StoreUnavailable
from kifu._eventstore.contract import LEDGER
from kifu._eventstore.follow import HistoryLost
from kifu._ids import split_match_id
from kifu._ledger.batches import Batch, decode_batch, latest_batch
from kifu._ledger.leaves import CREATED, ENDED, VOIDED, decode_leaf, listed_leaf, shown_voiding
from kifu._ledger.tree import Span, consistency_spans, inclusion_spans
from kifu._paging import bad_token, read_token, write_token
from kifu._runtime.retry import attempts
from kifu.v1 import ledger_pb2 as pb
from kifu.v1.projection_service_pb2 import InclusionQuery
from kifu.v1.requests_pb2 import ListKeysRequest, ListKeysResponse
from kifu.v1.sequencer_service_pb2 import MatchLeaves
from kifu_projection import ledger_store
from kifu_projection.generations import live_checkpoints

T = TypeVar("T")

# How long an answer waits for the sequencer, or for the read models, to catch up.
_PATIENCE_SECONDS = 3


class LedgerQueries:
    """Checkpoints come from the event store, so that a rebuild never shows an older one."""

    def __init__(
        self,
        store: EventStore,
        read: Callable[[Callable[[Connection], Any]], Awaitable[Any]],
        page_size: Callable[[int], int],
    ) -> None:
        self._store = store
        self._read_models = read
        self._page_size = page_size

    async def get_ledger(self, request: pb.GetLedgerRequest) -> pb.Ledger:
        head = await self._head(request.game)
        return pb.Ledger(size=head.body.size, root=head.checkpoint.root.hex(), note=head.body.note)

    async def list_ledger_keys(self, _: ListKeysRequest) -> ListKeysResponse:
        with _as_refusals():
            games = await self._store.ledgers.games()
            heads = [await latest_batch(self._store, game) for game in games]
        return ListKeysResponse(ledger_keys=[key for one in heads if one for key in one.body.keys])

    async def get_consistency(self, request: pb.GetConsistencyRequest) -> pb.ConsistencyProof:
        head = await self._head(request.game)
        old, new = getattr(request, "from"), request.to if request.HasField("to") else None
        if max(old, new or 0) > head.body.size:
            message = f"The ledger has {head.body.size} leaves, and so no tree of that size."
            raise Refusal(Code.FAILED_PRECONDITION, "ledger_too_short", message)
        if new is not None and old > new:
            raise malformed("The size `from` may not be larger than `to`.")
        spans = consistency_spans(old, head.body.size if new is None else new)
        hashes = await self._at(head, lambda sql, generation: _proof(sql, generation, head, spans))
        return pb.ConsistencyProof(hashes=hashes)

    async def get_inclusion(self, query: InclusionQuery) -> pb.Inclusion:
        game, _ = split_match_id(query.match_id)
        found = pb.Inclusion()
        async for _ in attempts(_PATIENCE_SECONDS, longest=0.2):
            found = await self._inclusion(await self._head(game), query.match_id)
            if found.kind == ENDED or (found.kind and not query.ended):
                break
        if not found.kind:
            raise unavailable("The match is not in the ledger yet.")
        return found

    async def _inclusion(self, head: Batch, match_id: str) -> pb.Inclusion:
        def read(connection: Connection, generation: int) -> pb.Inclusion:
            size, leaves = (
                head.body.size,
                ledger_store.listed_leaves(connection, generation, match_id),
            )
            own = {leaf.kind: leaf for leaf in leaves if leaf.index < size}
            if (leaf := own.get(ENDED) or own.get(CREATED)) is None:
                return pb.Inclusion()
            voiding = own.get(VOIDED)
            return pb.Inclusion(
                index=leaf.index,
                size=size,
                hashes=_proof(connection, generation, head, inclusion_spans(leaf.index, size)),
                note=head.body.note,
                kind=leaf.kind,
                data=leaf.data,
                voiding=shown_voiding(voiding.index, decode_leaf(voiding.data))
                if voiding
                else None,
            )

        return await self._at(head, read)

    async def get_match_leaves(self, query: InclusionQuery) -> MatchLeaves:
        game, _ = split_match_id(query.match_id)
        head = await self._head(game)

        def read(connection: Connection, generation: int) -> MatchLeaves:
            _proof(connection, generation, head, [])
            leaves = ledger_store.listed_leaves(connection, generation, query.match_id)
            known = [leaf for leaf in leaves if leaf.index < head.body.size]
            return MatchLeaves(position=head.position, leaves=known)

        return await self._at(head, read)

    async def list_leaves(self, request: pb.ListLeavesRequest) -> pb.LeafPage:
        """A page token has the next leaf's index, and the position of its batch."""
        game, size, kind = (
            request.game,
            self._page_size(request.page_size),
            f"{request.game} leaves",
        )
        position, index = 1, 0
        if request.page_token:
            position, index = map(int, map(str, read_token(request.page_token, kind, int, int)))
        head, page = await self._head(game), pb.LeafPage()
        if not 0 < position <= head.position or not 0 <= index <= head.body.size:
            raise bad_token()
        with _as_refusals():
            while index < head.body.size:
                if not (
                    stored := await self._store.ledgers.read(Partition(game), position - 1, size)
                ):
                    raise StoreUnavailable
                for batch in map(decode_batch, stored):
                    if not batch.first_index <= index <= batch.body.size:
                        raise bad_token()
                    for data in batch.body.leaves[index - batch.first_index :]:
                        if len(page.leaves) == size:
                            page.next_page_token = write_token(kind, batch.position, index)
                            return page
                        page.leaves.append(listed_leaf(index, data))
                        index += 1
                position += len(stored)
        return page

    async def _head(self, game: str) -> Batch:
        with _as_refusals():
            async for _ in attempts(_PATIENCE_SECONDS, longest=0.2):
                if head := await latest_batch(self._store, game):
                    return head
        raise unavailable(f"The ledger of {game} has not been begun: the sequencer must run.")

    async def _at(self, head: Batch, work: Callable[[Connection, int], T]) -> T:
        """Do `work` on the ledger's generation, once that has folded the head."""

        def read(connection: Connection) -> list[T]:
            live = live_checkpoints(connection, LEDGER).get(Partition(head.checkpoint.game))
            if live is None or live.position < head.position:
                return []
            return [work(connection, live.generation)]

        async for _ in attempts(_PATIENCE_SECONDS, first=0.02, longest=0.1):
            found: list[T] = await self._read_models(read)
            if found:
                return found[0]
        raise unavailable("The read models are catching up with the ledger.")


def _proof(connection: Connection, generation: int, head: Batch, spans: list[Span]) -> list[str]:
    """The spans' hashes, from a tree that is seen to have the head's root."""
    try:
        root, *hashes = ledger_store.span_hashes(
            connection, generation, [(0, head.body.size), *spans]
        )
    except KeyError:
        root = b""
    if root != head.checkpoint.root:
        raise unavailable("The read models are not those of this ledger, and need a rebuild.")
    return [digest.hex() for digest in hashes]


@contextmanager
def _as_refusals() -> Iterator[None]:
    try:
        yield
    except (StoreUnavailable, HistoryLost) as error:
        raise unavailable("The ledger can't be read just now.") from error
