"""Asks a gateway for records and ledgers."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice

from kifu._audit.manifest import LedgerCopy
from kifu._errors import Refusal
from kifu._ids import split_match_id
from kifu._ledger.checkpoints import game_of_key, keys_of
from kifu.client import Client, KifuError, Unavailable
from kifu.v1.table_pb2 import STATUS_ENDED
from kifu_cli.auditing.bulk import NoLedgers
from kifu_cli.auditing.exporting import Fetched, Selection


class GatewaySource:
    def __init__(self, client: Client, invite_code: str = "") -> None:
        self._client = client
        self._invite_code = invite_code

    def named(self, match_ids: Iterable[str], voided: bool | None = None) -> Iterator[Fetched]:
        """A refusal of one match is given as such. One that all would meet is raised."""
        for match_id in match_ids:
            try:
                # The id becomes a file's name, and may have come from the server.
                split_match_id(match_id)
                record = self._client.get_record_file(match_id, invite_code=self._invite_code)
            except (KifuError, Refusal) as error:
                if isinstance(error, Unavailable) or error.code == "UNAUTHENTICATED":
                    raise
                yield Fetched(match_id, why_not=error.message)
                continue
            if _is_of(match_id, record):
                yield Fetched(match_id, record, voided=voided)
            else:
                yield Fetched(match_id, why_not="The server's answer is not that match's record.")

    def selected(self, selection: Selection) -> Iterator[Fetched]:
        matches = self._client.list_matches(
            game=selection.game,
            status=STATUS_ENDED,
            player=selection.player,
            ended_after=selection.ended_after,
            ended_before=selection.ended_before,
        )
        for match in matches:
            yield from self.named([match.match_id], match.voided)

    def ledgers(self) -> list[LedgerCopy]:
        client = self._client
        if not self._is_auditor():
            raise NoLedgers("That needs an auditor's key, or --data.")
        games = {game.id for game in client.list_games()}
        games.update(map(game_of_key, client.list_ledger_keys()))
        heads = {game: client.get_ledger(game) for game in sorted(games)}
        keys, copies = client.list_ledger_keys(), []
        for game, head in heads.items():
            leaves = (leaf.data for leaf in islice(client.list_leaves(game), head.size))
            copies.append(LedgerCopy(game, head.note, keys_of(game, keys), leaves))
        return copies

    def limitation(self) -> str:
        if not self._client.token:
            return "Private matches are left out, as there is no --token."
        if self._is_auditor():
            return ""
        return "Private matches that this token may not see are left out."

    def _is_auditor(self) -> bool:
        """Whether the caller may read leaves. A server that has no ledgers lets nobody."""
        try:
            for game in self._client.list_games()[:1]:
                self._client.list_leaves(game.id, page_size=1).page()
        except KifuError as error:
            if error.code not in ("UNAUTHENTICATED", "PERMISSION_DENIED", "NOT_FOUND"):
                raise
            return False
        return True


def _is_of(match_id: str, record: bytes) -> bool:
    try:
        return bool(json.loads(record)["matchId"] == match_id)
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
