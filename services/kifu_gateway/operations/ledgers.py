"""The ledgers: their heads, leaves and proofs, the ratings' history, and voiding."""

from kifu._accounts import admin_log
from kifu._errors import Code, Refusal, no_such, too_large
from kifu._ids import check_command_id
from kifu._ledger.checkpoints import keys_of
from kifu._links.projection import Queries
from kifu._links.sequencer import Voider
from kifu._sql import Database
from kifu.v1 import ledger_pb2 as pb
from kifu.v1.projection_service_pb2 import InclusionQuery, RatingChangesQuery
from kifu.v1.requests_pb2 import GetMatchRequest, ListKeysRequest
from kifu.v1.sequencer_service_pb2 import VoidOrder
from kifu.v1.standings_pb2 import ListRatingChangesRequest, ListRatingChangesResponse
from kifu.v1.table_pb2 import STATUS_ENDED, Actor
from kifu_gateway import checks
from kifu_gateway.catalogue import Catalogue
from kifu_gateway.identity import Identity
from kifu_gateway.operations.match_calls import MatchCalls
from kifu_gateway.operations.players import player_named


class LedgerOperations:
    def __init__(
        self,
        calls: MatchCalls,
        games: Catalogue,
        queries: Queries,
        sequencer: Voider,
        accounts: Database,
        *,
        max_page_rows: int,
        max_text_characters: int,
    ) -> None:
        self._calls = calls
        self._games = games
        self._queries = queries
        self._sequencer = sequencer
        self._accounts = accounts
        self._max_page_rows = max_page_rows
        self._max_text_characters = max_text_characters

    async def get_ledger(self, who: Identity, request: pb.GetLedgerRequest) -> pb.Ledger:
        await self._need_ledger(request.game)
        return await self._queries.get_ledger(request)

    async def get_consistency(
        self, who: Identity, request: pb.GetConsistencyRequest
    ) -> pb.ConsistencyProof:
        await self._need_ledger(request.game)
        return await self._queries.get_consistency(request)

    async def list_leaves(self, who: Identity, request: pb.ListLeavesRequest) -> pb.LeafPage:
        await self._need_ledger(request.game)
        checks.page_size(request.page_size, self._max_page_rows)
        return await self._queries.list_leaves(request)

    async def get_inclusion(self, who: Identity, request: pb.GetInclusionRequest) -> pb.Inclusion:
        ended = await self._has_ended(who, request.match_id, request.invite_code)
        query = InclusionQuery(match_id=request.match_id, ended=ended)
        return await self._queries.get_inclusion(query)

    async def list_rating_changes(
        self, who: Identity, request: ListRatingChangesRequest
    ) -> ListRatingChangesResponse:
        self._games.named(request.game)
        request.player_id = player_named(who, request.player_id)
        request.page_size = checks.page_size(request.page_size, self._max_page_rows)
        name_private = bool(who.scopes) or who.player_id == request.player_id
        query = RatingChangesQuery(request=request, name_private=name_private)
        return await self._queries.list_rating_changes(query)

    async def void_match(self, who: Identity, request: pb.VoidMatchRequest) -> pb.Voiding:
        match_id = request.match_id
        check_command_id(request.command_id)
        if len(request.note) > (most := self._max_text_characters):
            raise too_large(f"The note has over {most} characters. Shorten it.")
        if not await self._has_ended(who, match_id):
            message = "Only an ended match can be voided. Abort or adjudicate a running one."
            raise Refusal(Code.FAILED_PRECONDITION, "match_running", message)
        known = await self._queries.get_match_leaves(InclusionQuery(match_id=match_id))
        order = VoidOrder(request=request, actor=Actor(role=who.role, id=who.id), known=known)
        voiding = await self._sequencer.void_match(order)
        await self._accounts.write(
            lambda db: admin_log.note_once(db, who.id, "match_voided", match_id)
        )
        return voiding

    async def _need_ledger(self, game: str) -> None:
        """A game that is no longer played here keeps its ledger, or witnesses would miss it."""
        if all(game != one.id for one in self._games):
            listed = await self._queries.list_ledger_keys(ListKeysRequest())
            if not keys_of(game, listed.ledger_keys):
                raise no_such("game")

    async def _has_ended(self, who: Identity, match_id: str, invite_code: str = "") -> bool:
        """Refuses a caller who may not see the match."""
        request = GetMatchRequest(match_id=match_id, invite_code=invite_code, spectate=True)
        return (await self._calls.read(who, "get_match", request)).match.status == STATUS_ENDED
