"""Kifu's Python client, blocking and async. docs/integrate/client.md is its manual."""

from kifu.client._answers import Entry, Match, MoveResult, Update
from kifu.client._async_client import AsyncClient
from kifu.client._blocking import Listing, Watch
from kifu.client._blocking_client import Client
from kifu.client._errors import (
    BadReceipt,
    CommitmentChanged,
    HistoryDiverged,
    KifuError,
    Unavailable,
)
from kifu.client._listing import AsyncListing
from kifu.client._watch import AsyncWatch

__all__ = [
    "AsyncClient",
    "AsyncListing",
    "AsyncWatch",
    "BadReceipt",
    "Client",
    "CommitmentChanged",
    "Entry",
    "HistoryDiverged",
    "KifuError",
    "Listing",
    "Match",
    "MoveResult",
    "Unavailable",
    "Update",
    "Watch",
]
