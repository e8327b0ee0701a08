"""Carries erasures and revocations that came after a backup into what is restored from it."""

import json
import re
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection

from kifu import _textfile
from kifu._accounts import admin_log, players, revocations, server_keys, tables
from kifu._errors import SetupError
from kifu._ids import PLAYER_ID
from kifu._keyring import KeyRing
from kifu._sql import Database, upsert
from kifu._time import now_ms
from kifu_cli.backup import account_rows
from kifu_cli.backup.file import Backup, Manifest, looks_like_backup, table_member

_KEY_ID = re.compile(r"k-[0-9a-f]{12}")
_MOST_LIST_BYTES = 64 * 1024 * 1024


@dataclass
class Erasures:
    backup: Manifest
    revoked: dict[str, int] = field(default_factory=dict)
    """The latest time of each subject."""
    sources: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    """Backups beside this one, which might have known of more."""

    def learn_from_later_backups(self, path: Path) -> None:
        """Those of the same deployment and owner, in the same folder."""
        owner, neighbours = path.stat().st_uid, []
        with suppress(PermissionError):
            neighbours = sorted(path.parent.iterdir())
        for other in neighbours:
            if other.name[0] == "." or not looks_like_backup(other) or other.stat().st_uid != owner:
                continue
            try:
                with other.open("rb") as file:
                    backup = Backup(file, str(other))
                    found = backup.manifest
                    later = found.made_at > self.backup.made_at
                    if later and found.deployment == self.backup.deployment:
                        self._from_backup(backup)
            except SetupError:
                self.unreadable.append(str(other))

    def learn_from(self, source: str) -> None:
        """A database's URL, a data folder, a backup, or a list of ids."""
        path = Path(source)
        if "://" in source:
            self._from_accounts(source, f"the {source.partition(':')[0]} database")
        elif path.is_dir():
            self._from_accounts(f"sqlite:///{path.absolute() / 'accounts.db'}", source)
        elif looks_like_backup(path):
            with path.open("rb") as file:
                self._from_backup(Backup(file, source))
        else:
            self._from_list(path)

    def _from_accounts(self, url: str, name: str) -> None:
        with closing(Database(url, "accounts")) as accounts:
            if account_rows.exists(accounts):
                with accounts.transaction(writes=False) as connection:
                    if ring_id := account_rows.ring_id(connection):
                        self._add(name, ring_id, revocations.since(connection, 0).items())
                        return
        raise SetupError(f"There are no accounts in {name} to take erasures from.")

    def _from_backup(self, backup: Backup) -> None:
        backup.check(member := table_member(tables.revocations.name))
        rows = map(json.loads, backup.lines(member))
        revoked = ((row["subject"], row["revoked_ms"]) for row in rows)
        self._add(backup.name, backup.manifest.deployment, revoked)

    def _from_list(self, path: Path) -> None:
        with path.open("rb") as file:
            data = file.read(_MOST_LIST_BYTES + 1)
        try:
            if len(data) > _MOST_LIST_BYTES:
                raise _textfile.UnreadableText("it is larger than 64 MiB")
            lines = [line.strip() for line in _textfile.decode(data).split("\n")]
        except _textfile.UnreadableText as error:
            raise SetupError(f"{path} is neither a backup nor a list of ids: {error}.") from None
        for number, line in enumerate(lines, 1):
            if line and not (PLAYER_ID.fullmatch(line) or _KEY_ID.fullmatch(line)):
                raise SetupError(f"Line {number} of {path} is not the id of a player or a key.")
        self._add(str(path), self.backup.deployment, ((line, now_ms()) for line in lines if line))

    def _add(self, source: str, deployment: str, revoked: Iterable[tuple[str, int]]) -> None:
        if deployment != self.backup.deployment:
            raise SetupError(f"The erasures in {source} are those of another deployment.")
        for subject, time_ms in revoked:
            self.revoked[subject] = max(time_ms, self.revoked.get(subject, 0))
        self.sources.append(source)

    def apply(self, connection: Connection, ring: KeyRing) -> tuple[int, int]:
        """Gives how many of the restored players it erased, and how many keys it revoked."""
        known = revocations.since(connection, 0)
        later = {one: ms for one, ms in self.revoked.items() if ms > known.get(one, 0)}
        erased = withdrawn = 0
        for subject in later.keys() - known.keys():
            if PLAYER_ID.fullmatch(subject):
                erased += bool(players.erase(connection, subject, ring.id_key, admin_log.OPERATOR))
            else:
                withdrawn += server_keys.withdraw(connection, subject)
        # Each keeps its own time: a host's user who came back afterwards stays signed in.
        if later:
            insert = upsert(connection, tables.revocations)
            change = {"revoked_ms": insert.excluded.revoked_ms}
            connection.execute(
                insert.on_conflict_do_update(index_elements=["subject"], set_=change),
                [{"subject": subject, "revoked_ms": ms} for subject, ms in later.items()],
            )
        return erased, withdrawn
