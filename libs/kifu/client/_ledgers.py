"""The calls about a game's ledger, and the ratings that fold it. Proofs are given as they come."""

from kifu.client._core import Core, or_new
from kifu.client._listing import AsyncListing
from kifu.v1 import ledger_pb2 as pb
from kifu.v1.requests_pb2 import ListKeysRequest, ListKeysResponse
from kifu.v1.standings_pb2 import ListRatingChangesRequest, ListRatingChangesResponse, RatingChange


class Ledgers(Core):
    async def get_ledger(self, game: str) -> pb.Ledger:
        """The signed head of a game's ledger."""
        return await self._call(pb.GetLedgerRequest(game=game), pb.Ledger)

    async def get_consistency(
        self, game: str, from_: int, to: int | None = None
    ) -> pb.ConsistencyProof:
        """Proof that the ledger only grew between two sizes, by default up to its present one."""
        request = pb.GetConsistencyRequest(game=game, to=to)
        setattr(request, "from", from_)
        return await self._call(request, pb.ConsistencyProof)

    async def get_inclusion(self, match_id: str, *, invite_code: str = "") -> pb.Inclusion:
        """Proof that a match's ending, or until then its creation, is in the ledger."""
        request = pb.GetInclusionRequest(match_id=match_id, invite_code=invite_code)
        return await self._call(request, pb.Inclusion)

    def list_leaves(self, game: str, *, page_size: int = 0) -> AsyncListing[pb.Leaf, pb.LeafPage]:
        """Oldest first. Needs the scope `audit`."""
        request = pb.ListLeavesRequest(game=game, page_size=page_size)
        return self._listing(request, pb.LeafPage, lambda page: page.leaves)

    async def list_ledger_keys(self) -> list[str]:
        """The keys that sign checkpoints, as verifier keys of signed-note."""
        return list((await self._call(ListKeysRequest(), ListKeysResponse)).ledger_keys)

    async def void_match(
        self, match_id: str, *, note: str = "", command_id: str = ""
    ) -> pb.Voiding:
        """Take an ended match's result back. Its record stays. Needs a server key."""
        request = pb.VoidMatchRequest(match_id=match_id, command_id=or_new(command_id), note=note)
        return await self._call(request, pb.Voiding)

    def list_rating_changes(
        self,
        game: str,
        player_id: str = "me",
        *,
        ladder: str = "",
        match_id: str = "",
        page_size: int = 0,
    ) -> AsyncListing[RatingChange, ListRatingChangesResponse]:
        """What each match did to a player's rating, newest first."""
        request = ListRatingChangesRequest(
            player_id=player_id, game=game, ladder=ladder, match_id=match_id, page_size=page_size
        )
        return self._listing(request, ListRatingChangesResponse, lambda page: page.changes)
