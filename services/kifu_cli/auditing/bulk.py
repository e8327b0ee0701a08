"""One run of `kifu export`: fetches records, saves them, and ties a folder to the ledgers."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from kifu._audit.files import Unreadable
from kifu._audit.manifest import LedgerCopy
from kifu_cli.auditing.exporting import Fetched, Selection
from kifu_cli.auditing.manifests import ManifestFile
from kifu_cli.auditing.output import counted, say

# How long the sequencer is given to reach a match that has just ended.
_PATIENCE_SECONDS, _PAUSE_SECONDS = 3, 0.25


class NoLedgers(Exception):
    """The source gives none to this caller. The message is a sentence that says why."""


class Source(Protocol):
    """A gateway, or an event store."""

    def named(self, match_ids: Iterable[str]) -> Iterator[Fetched]: ...

    def selected(self, selection: Selection) -> Iterator[Fetched]: ...

    def ledgers(self) -> Sequence[LedgerCopy]:
        """Raises `NoLedgers`."""

    def limitation(self) -> str:
        """A sentence that says which ended matches `selected` leaves out, or nothing."""


@dataclass
class Export:
    source: Source
    save: Callable[[Fetched], None]
    failed: dict[str, str] = field(default_factory=dict)
    """Why each match that could not be saved could not."""
    warnings: list[str] = field(default_factory=list)
    manifest: Path | None = None

    def fetch(self, records: Iterable[Fetched], saved: set[str] | None = None) -> None:
        for fetched in records:
            if not (why_not := fetched.why_not):
                try:
                    self.save(fetched)
                except Unreadable as error:
                    why_not = f"Its record can't be read: {error}."
            if why_not:
                self.failed[fetched.match_id] = why_not
                say(f"kifu: {fetched.match_id}: {why_not}", err=True)
            elif saved is not None:
                saved.add(fetched.match_id)

    def warn(self, sentence: str) -> None:
        if sentence:
            self.warnings.append(sentence)
            say(f"kifu: {sentence}", err=True)

    def fetch_all(self, folder: Path) -> None:
        """Every ended match, and the manifest if the source gives its ledgers."""
        file, saved = ManifestFile(folder), set[str]()
        if file.earlier:
            # Records that contradict the source are evidence, so this is asked before any is lost.
            with suppress(NoLedgers), file.drafted(self.source.ledgers()):
                pass
        self.fetch(self.source.selected(Selection()), saved)
        try:
            self._complete(file, saved)
        except NoLedgers as error:
            self.warn(f"No {file.path.name} was written. {error}")

    def _complete(self, file: ManifestFile, saved: set[str]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            with file.drafted(self.source.ledgers()) as draft:
                endings = draft.manifest.endings
                if not (later := saved - endings.keys()) or time.monotonic() > deadline:
                    # Lists trail the ledger, and may have been made to leave a match out.
                    unlisted = [one for one in endings if one not in saved]
                    self.fetch(self.source.named(one for one in unlisted if one not in self.failed))
                    draft.keep()
                    break
            time.sleep(_PAUSE_SECONDS)
        self.manifest = file.path
        if later:
            records = counted(len(later), "record")
            self.warn(f"The ledger has not got to {records}, such as {min(later)}.")
