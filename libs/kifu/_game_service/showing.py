"""Makes what callers are shown of a match: at once if it is little, or else aside, and once."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from google.protobuf.message import Message

from kifu._domain.entry import decode
from kifu._domain.narration import LANGUAGES, Narrator
from kifu._domain.state import MatchState
from kifu._domain.summary import Actor
from kifu._errors import malformed
from kifu._game_service.cache import CachedMatch
from kifu._game_service.rendering import (
    EntryRenderer,
    ManyMoves,
    MatchRenderer,
)
from kifu._game_service.sentences import Sentences
from kifu._runtime.effort import Results
from kifu._units import KIB, MIB
from kifu.v1.match_pb2 import Entry, EntryPage, Match

M = TypeVar("M", bound=Message)

_KEPT_BYTES = 32 * MIB
_PAGE_BYTES = MIB
# A page of no more than this takes about as long as a few moves.
_FEW_ENTRIES, _FEW_BYTES = 16, 32 * KIB


class Showing:
    def __init__(self) -> None:
        self._results: Results[Any] = Results(_KEPT_BYTES, lambda made: made.ByteSize())

    async def once(self, key: Hashable, make: Callable[[], M]) -> M:
        """`key` has a hash that stands for the whole history."""
        made: M = await self._results.get(key, make)
        return made

    async def fill_match(
        self, shown: Match, after: MatchRenderer, seat: int | None, *, legal_moves: bool
    ) -> None:
        key = "match", after.match.hash, seat, legal_moves
        if key not in self._results:
            with suppress(ManyMoves):
                after.fill(shown, seat, legal_moves=legal_moves)
                return
        whole = MatchRenderer(after.match, most_moves=None)
        make = partial(whole.fill, Match(), seat, legal_moves=legal_moves)
        shown.CopyFrom(await self.once(key, make))

    async def entries(
        self,
        cached: CachedMatch,
        match: MatchState,
        versions: slice,
        seat: int | None,
        language: str,
        reader: Actor | None = None,
    ) -> EntryPage:
        """As many of `cached.stored[versions]` as fit a page. `reader` sees its own command ids."""
        if language and language not in LANGUAGES:
            raise malformed(f"The language is one of: {', '.join(LANGUAGES)}.")
        stored = cached.stored[versions]
        if len(stored) <= _FEW_ENTRIES and sum(map(len, stored)) <= _FEW_BYTES:
            page = _page(match, stored, seat, language)
        else:
            key = "entries", match.hash, versions.start, len(stored), seat, language
            page = EntryPage()
            page.CopyFrom(await self.once(key, partial(_page, match, stored, seat, language)))
        for entry in page.entries:
            if (entry.actor.role, entry.actor.id) != reader:
                entry.ClearField("command_id")
        return page


def _page(match: MatchState, stored: Sequence[bytes], seat: int | None, language: str) -> EntryPage:
    """With every command id, since those who look from one seat share it."""
    narrator = Narrator(match, seat, language) if language else None
    page, room, sentences = EntryPage(), _PAGE_BYTES, Sentences()
    for data in stored:
        renderer = EntryRenderer(match.game, decode(data))
        entry: Entry = page.entries.add(command_id=renderer.body.command_id)
        entry.MergeFromString(renderer.entry(seat))
        if narrator:
            entry.MergeFromString(sentences.encoded(narrator, renderer.body))
        if (room := room - len(data)) <= 0:
            break
    return page
