"""What can be asked about games and matches."""

from collections.abc import Iterable
from datetime import datetime

from kifu.client._answers import Entry, Match
from kifu.client._core import Core, at_page
from kifu.client._gateways import JSON
from kifu.client._listing import AsyncListing
from kifu.client._watch import AsyncWatch
from kifu.v1 import match_pb2
from kifu.v1 import requests_pb2 as pb
from kifu.v1.game_pb2 import Game, PublicKey
from kifu.v1.live_pb2 import Watch
from kifu.v1.match_pb2 import EntryPage, MatchSummary, Receipt
from kifu.v1.record_pb2 import Record, Verification
from kifu.v1.standings_pb2 import GameStatistics, Leaderboard, Standing
from kifu.v1.table_pb2 import STATUS_UNSPECIFIED, Status


class Reading(Core):
    async def list_games(self) -> list[Game]:
        return list((await self._call(pb.ListGamesRequest(), pb.ListGamesResponse)).games)

    async def get_game(self, game: str) -> Game:
        return await self._call(pb.GetGameRequest(game=game), Game)

    async def get_game_statistics(self, game: str) -> GameStatistics:
        return await self._call(pb.GetGameStatisticsRequest(game=game), GameStatistics)

    def get_leaderboard(
        self, game: str, *, ladder: str = "", page_size: int = 0
    ) -> AsyncListing[Standing, Leaderboard]:
        """A game's rated players, best first, on its main ladder or on the one named."""
        request = pb.GetLeaderboardRequest(game=game, ladder=ladder, page_size=page_size)
        return self._listing(request, Leaderboard, lambda page: page.standings)

    def list_matches(
        self,
        *,
        game: str = "",
        status: Status.ValueType = STATUS_UNSPECIFIED,
        player: str = "",
        external_id: str = "",
        reference: str = "",
        ended_after: datetime | None = None,
        ended_before: datetime | None = None,
        page_size: int = 0,
    ) -> AsyncListing[MatchSummary, pb.ListMatchesResponse]:
        """Newest first. `player` may be "me", and a time with no zone is in UTC.

        `external_id` names a player by the host's own id, and needs the scope `support`.
        """
        request = pb.ListMatchesRequest(
            game=game,
            status=status,
            player=player,
            external_id=external_id,
            reference=reference,
            page_size=page_size,
        )
        if ended_after:
            request.ended_after.FromDatetime(ended_after)
        if ended_before:
            request.ended_before.FromDatetime(ended_before)
        return self._listing(request, pb.ListMatchesResponse, lambda page: page.matches)

    async def get_match(
        self,
        match_id: str,
        *,
        version: int = 0,
        min_version: int = 0,
        seat: int | None = None,
        spectate: bool = False,
        invite_code: str = "",
    ) -> Match:
        """As it stands, or as it stood at `version`. Once it has ended, from any `seat`."""
        request = pb.GetMatchRequest(
            match_id=match_id,
            version=version,
            min_version=min_version,
            seat=seat,
            spectate=spectate,
            invite_code=invite_code,
        )
        messages = await self._games.of_match(match_id)
        return Match(await self._call(request, match_pb2.Match), messages)

    def list_entries(
        self,
        match_id: str,
        *,
        after: int = 0,
        hash: str = "",
        language: str = "",
        seat: int | None = None,
        spectate: bool = False,
        invite_code: str = "",
        page_size: int = 0,
    ) -> AsyncListing[Entry, EntryPage]:
        """The history so far. `hash` is that of version `after`, to notice another history."""
        request = pb.ListEntriesRequest(
            match_id=match_id,
            after=after,
            hash=hash,
            language=language,
            seat=seat,
            spectate=spectate,
            invite_code=invite_code,
            page_size=page_size,
        )

        async def fetch(page_token: str) -> tuple[EntryPage, Iterable[Entry]]:
            messages = await self._games.of_match(match_id)
            page = await self._call(at_page(request, page_token), EntryPage)
            return page, [Entry(entry, messages) for entry in page.entries]

        return AsyncListing(fetch)

    def watch(
        self,
        *match_ids: str,
        after: int | None = None,
        hash: str = "",
        view: bool = True,
        legal_moves: bool = False,
        language: str = "",
        invite_code: str = "",
        buffer: int = 512,
    ) -> AsyncWatch:
        """Follow matches as they are played.

        after: the last version that you have, and `hash` its hash. 0 gives the whole history;
            by default the first update is the match as it stands.
        view, legal_moves: whether the match, with your legal moves, comes with the newest entry.
        language: "en" or "ja", to get the events in sentences too.
        buffer: how many unread updates are held for each match. The rest wait on the server.
        """
        if hash and (len(match_ids) != 1 or not after):
            raise ValueError("A hash is that of one match at the version `after`.")
        if buffer < 1:
            raise ValueError("The buffer must hold at least one update.")
        first = [
            Watch(match_id=match_id, after=after, hash=hash, invite_code=invite_code)
            for match_id in reversed(dict.fromkeys(match_ids))
        ]
        wants = Watch(view=view, legal_moves=legal_moves, language=language)
        return AsyncWatch(self._live, self._games, self._commitments, first, wants, buffer)

    async def get_receipt(
        self, match_id: str, version: int, hash: str = "", *, invite_code: str = ""
    ) -> Receipt:
        """A version's signed hash, checked against the `hash` that you saw and the server's keys.

        It is added to the client's file of receipts, if there is one.
        """
        request = pb.GetReceiptRequest(match_id=match_id, version=version, invite_code=invite_code)
        return await self._receipts.take(request, hash)

    async def first_receipt(self, match_id: str) -> Receipt | None:
        """The receipt of entry 1 that this client took before it joined, to save as proof."""
        held = self._commitments.get(match_id)
        return held.receipt if held else None

    async def get_record(self, match_id: str, *, invite_code: str = "") -> Record:
        """The whole signed record of an ended match."""
        request = pb.GetRecordRequest(match_id=match_id, invite_code=invite_code)
        return await self._call(request, Record)

    async def get_record_file(self, match_id: str, *, invite_code: str = "") -> bytes:
        """The same, as the JSON file that `kifu verify` reads. It is evidence, so it is given
        even if the commitment has changed.
        """
        request = pb.GetRecordRequest(match_id=match_id, invite_code=invite_code)
        return await self._gateways.fetch(request, JSON)

    async def verify_match(self, match_id: str, *, invite_code: str = "") -> Verification:
        """The server's own check of an ended match."""
        request = pb.VerifyMatchRequest(match_id=match_id, invite_code=invite_code)
        return await self._call(request, Verification)

    async def list_keys(self) -> list[PublicKey]:
        """The public keys that sign records and receipts."""
        return list((await self._call(pb.ListKeysRequest(), pb.ListKeysResponse)).keys)

    async def parse_document(self, content: bytes, *, gzipped: bool = False) -> pb.Document:
        """A TOML or JSON file's bytes as JSON, or the mistake in it."""
        request = pb.ParseDocumentRequest(content=content, gzipped=gzipped)
        return await self._call(request, pb.Document)
