"""Writes an export's manifest, and keeps an earlier one that it contradicts."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from kifu._audit.discrepancies import Discrepancies
from kifu._audit.files import Unreadable
from kifu._audit.manifest import MANIFEST, LedgerCopy, Manifest, read_manifest, write_manifest
from kifu._audit.witnesses import Sighting, check_sightings
from kifu._errors import SetupError
from kifu._ledger.leaves import BadLeaf
from kifu._time import now_ms
from kifu_cli.auditing.output import say


class ManifestFile:
    def __init__(self, folder: Path) -> None:
        self.path = folder / MANIFEST
        self.earlier: list[Sighting] = []
        """The checkpoints of a good manifest that is there already."""
        if os.path.lexists(self.path):
            try:
                ledgers = read_manifest(self.path).ledgers.values()
                self.earlier = [Sighting(str(self.path), one.checkpoint) for one in ledgers]
            except Unreadable as error:
                say(f"kifu: {self.path} can't be used, and will be replaced: {error}.", err=True)

    @contextmanager
    def drafted(self, ledgers: Sequence[LedgerCopy]) -> Iterator["Draft"]:
        """Raises `SetupError` unless the ledgers are whole, and go on from the earlier ones."""
        draft = self.path.with_name(f".{MANIFEST}.{os.getpid()}.part")
        try:
            try:
                draft.parent.mkdir(parents=True, exist_ok=True)
                with draft.open("w", encoding="ascii", newline="\n") as file:
                    write_manifest(file, ledgers, now_ms())
                    file.flush()
                    os.fsync(file.fileno())
                manifest = read_manifest(draft, self.earlier)
            except (BadLeaf, Unreadable) as error:
                raise SetupError(f"No manifest was saved. In what was given, {error}.") from None
            except OSError as error:
                raise SetupError(f"{self.path} can't be written: {error.strerror}.") from None
            self._need_consistent(manifest, draft)
            yield Draft(manifest, draft, self.path)
        finally:
            with suppress(OSError):
                draft.unlink()

    def _need_consistent(self, manifest: Manifest, draft: Path) -> None:
        found = Discrepancies()
        for seen in self.earlier:
            ledger = manifest.ledgers.get(seen.checkpoint.game)
            head, roots = (ledger.checkpoint, ledger.roots) if ledger else (None, {})
            check_sightings([seen], head, roots, found)
        if found.count:
            other = draft.replace(self.path.with_name(f"{MANIFEST}.conflicting"))
            kind, why, _ = found.listed[0]
            raise SetupError(
                f"{kind.upper()}: {why}. That manifest is as it was, and the new one is {other}."
                " Keep both, and export to another folder."
            )


class Draft:
    def __init__(self, manifest: Manifest, file: Path, path: Path) -> None:
        self.manifest = manifest
        self._file, self._path = file, path

    def keep(self) -> None:
        self._file.replace(self._path)
