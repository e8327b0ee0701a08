"""The queries on the read models, as their callers see them."""

from typing import Protocol

from kifu.v1 import ledger_pb2 as ledger
from kifu.v1 import projection_service_pb2 as pb
from kifu.v1 import requests_pb2 as requests
from kifu.v1.notices_pb2 import Feed
from kifu.v1.sequencer_service_pb2 import MatchLeaves
from kifu.v1.standings_pb2 import (
    GameStatistics,
    Leaderboard,
    ListRatingChangesResponse,
    PlayerStatistics,
)

PROJECTION_SERVICE = pb.DESCRIPTOR.services_by_name["ProjectionService"]


class Queries(Protocol):
    """The methods of kifu.v1.ProjectionService. Each raises `Refusal`."""

    async def list_matches(self, request: pb.MatchQuery, /) -> requests.ListMatchesResponse: ...

    async def get_leaderboard(self, request: requests.GetLeaderboardRequest, /) -> Leaderboard: ...

    async def get_player_statistics(
        self, request: requests.GetPlayerStatisticsRequest, /
    ) -> PlayerStatistics: ...

    async def get_game_statistics(
        self, request: requests.GetGameStatisticsRequest, /
    ) -> GameStatistics: ...

    async def read_feed(self, request: requests.ReadFeedRequest, /) -> Feed: ...

    async def list_unfinished(
        self, request: pb.ListUnfinishedRequest, /
    ) -> pb.ListUnfinishedResponse: ...

    async def list_rating_changes(
        self, request: pb.RatingChangesQuery, /
    ) -> ListRatingChangesResponse: ...

    async def get_ledger(self, request: ledger.GetLedgerRequest, /) -> ledger.Ledger: ...

    async def list_ledger_keys(
        self, request: requests.ListKeysRequest, /
    ) -> requests.ListKeysResponse: ...

    async def get_consistency(
        self, request: ledger.GetConsistencyRequest, /
    ) -> ledger.ConsistencyProof: ...

    async def get_inclusion(self, request: pb.InclusionQuery, /) -> ledger.Inclusion: ...

    async def get_match_leaves(self, request: pb.InclusionQuery, /) -> MatchLeaves: ...

    async def list_leaves(self, request: ledger.ListLeavesRequest, /) -> ledger.LeafPage: ...
