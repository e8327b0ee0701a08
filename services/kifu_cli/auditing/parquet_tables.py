"""Ended matches as Parquet tables of matches, seats and events, written a row group at a time."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from kifu._audit.files import Unreadable, base64_member, member
from kifu._domain.entry import BrokenHistory, DecodedEntry, UnknownVersion, decode_body
from kifu._domain.fold import fold_summary
from kifu._domain.redaction import event_audience
from kifu._domain.summary import Summary
from kifu._errors import SetupError
from kifu.rules import OutcomeKind
from kifu.v1.table_pb2 import Level, Role
from kifu_cli.auditing.exporting import Fetched

# Records of this size in all make a row group, and their rows are all that is held in memory.
_GROUP_BYTES = 16 * 1024 * 1024

_TEXT, _NUMBER, _FLAG, _TIME = pa.string(), pa.int32(), pa.bool_(), pa.timestamp("ms", "UTC")
_SCHEMAS = {
    "matches": {
        **dict.fromkeys(["match_id", "game"], _TEXT),
        **dict.fromkeys(["rules_version", "lifecycle_version", "seat_count", "entries"], _NUMBER),
        **dict.fromkeys(["created_at", "started_at", "ended_at"], _TIME),
        **dict.fromkeys(["private", "rated", "counts", "voided"], _FLAG),
        **dict.fromkeys(["ladder", "rematch_of", "outcome", "reason"], _TEXT),
        **dict.fromkeys(["move_seconds", "bank_seconds", "increment_seconds"], _NUMBER),
        **dict.fromkeys(["options", "hash"], _TEXT),
    },
    "seats": {
        "match_id": _TEXT,
        "seat": _NUMBER,
        **dict.fromkeys(["player_id", "bot"], _TEXT),
        **dict.fromkeys(["place", "moves"], _NUMBER),
        "team": pa.int64(),
        "score": pa.float64(),
        **dict.fromkeys(["won", "resigned", "forfeited", "stand_in"], _FLAG),
        **dict.fromkeys(["added_entropy", "named_commitment"], _FLAG),
    },
    "events": {
        "match_id": _TEXT,
        **dict.fromkeys(["version", "event_index", "seat"], _NUMBER),
        "time": _TIME,
        **dict.fromkeys(["command", "actor_role", "actor", "event", "details"], _TEXT),
        "audience": pa.list_(_NUMBER),
    },
}

_Row = dict[str, Any]


class ParquetTables:
    """Earlier tables in the folder are replaced only when its block ends without an error."""

    def __init__(self, folder: Path) -> None:
        self.paths = {name: folder / f"{name}.parquet" for name in _SCHEMAS}
        self.matches = 0
        self._drafts = {name: folder / f".{name}.{os.getpid()}.part" for name in _SCHEMAS}
        self._folder = folder
        self._writers: dict[str, pq.ParquetWriter] = {}
        self._rows: dict[str, list[_Row]] = {name: [] for name in _SCHEMAS}
        self._bytes = 0

    def __enter__(self) -> Self:
        return self

    def add(self, fetched: Fetched) -> None:
        """Raises `Unreadable`, and then has added nothing."""
        try:
            record = json.loads(fetched.record)
            bodies = [base64_member(entry, "body") for entry in member(record, "entries", list)]
            entries = [decode_body(body, version) for version, body in enumerate(bodies, 1)]
            match: Any = reduce(fold_summary, entries, None)
            if match is None or match.outcome is None:
                raise Unreadable("it does not end")
            rows = {
                "matches": [_match_row(match, entries, record) | {"voided": fetched.voided}],
                "seats": list(_seat_rows(match, entries)),
                "events": list(_event_rows(entries, record)),
            }
        except (BrokenHistory, UnknownVersion, LookupError, ValueError) as error:
            raise Unreadable(str(error)) from None
        for name, new in rows.items():
            self._rows[name] += new
        self.matches += 1
        self._bytes += len(fetched.record)
        if self._bytes >= _GROUP_BYTES:
            self._flush()

    def _flush(self) -> None:
        self._bytes = 0
        for name, rows in self._rows.items():
            schema = pa.schema(_SCHEMAS[name])
            if name not in self._writers:
                self._folder.mkdir(parents=True, exist_ok=True)
                draft = self._drafts[name]
                self._writers[name] = pq.ParquetWriter(draft, schema, compression="zstd")
            if rows:
                self._writers[name].write_table(pa.Table.from_pylist(rows, schema))
                rows.clear()

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        try:
            if error is None:
                self._flush()
                for writer in self._writers.values():
                    writer.close()
                for name, draft in self._drafts.items():
                    draft.replace(self.paths[name])
        except OSError as failure:
            error = failure
        finally:
            for name, writer in self._writers.items():
                with suppress(OSError):
                    writer.close()
                self._drafts[name].unlink(missing_ok=True)
        if isinstance(error, OSError):
            cause = error.strerror or error
            raise SetupError(f"The tables in {self._folder} can't be written: {cause}.") from None


def _match_row(match: Summary, entries: list[DecodedEntry], record: dict[str, Any]) -> _Row:
    terms = match.terms
    starts = (
        entry.body.time_ms
        for entry in entries
        if any(event.lifecycle.HasField("match_started") for event in entry.body.events)
    )
    return {
        "match_id": terms.match_id,
        "game": terms.game,
        "rules_version": terms.rules_version,
        "lifecycle_version": terms.lifecycle,
        "seat_count": len(match.seats),
        "entries": match.version,
        "created_at": terms.created_ms,
        "started_at": next(starts, None),
        "ended_at": match.time_ms,
        "private": terms.private,
        "rated": terms.rated,
        "counts": match.counts,
        "ladder": terms.ladder or None,
        "rematch_of": terms.rematch_of or None,
        "outcome": record["outcome"]["kind"].removeprefix("KIND_").lower(),
        "reason": record["outcome"]["reason"],
        "move_seconds": terms.move_seconds or None,
        "bank_seconds": terms.bank_seconds or None,
        "increment_seconds": terms.increment_seconds if terms.bank_seconds else None,
        "options": _json(record["options"]),
        "hash": match.hash.hex(),
    }


def _seat_rows(match: Summary, entries: list[DecodedEntry]) -> Iterator[_Row]:
    outcome: Any = match.outcome
    moves = Counter(entry.body.seat for entry in entries if entry.body.command.HasField("move"))
    has_result = outcome.kind is not OutcomeKind.NO_RESULT
    for number, seat in enumerate(match.seats):
        yield {
            "match_id": match.terms.match_id,
            "seat": number,
            "player_id": seat.player_id or None,
            "bot": Level.Name(seat.bot).removeprefix("LEVEL_").lower() if seat.bot else None,
            "place": outcome.places[number] if has_result else None,
            "team": outcome.teams[number] if outcome.teams else None,
            "moves": moves[number],
            "score": outcome.scores[number] if outcome.scores else None,
            "won": number in outcome.winners,
            "resigned": seat.resigned,
            "forfeited": seat.forfeited,
            "stand_in": bool(seat.stand_in),
            "added_entropy": bool(seat.entropy),
            "named_commitment": seat.named_commitment,
        }


def _event_rows(entries: list[DecodedEntry], record: dict[str, Any]) -> Iterator[_Row]:
    for entry, readable in zip(entries, record["entries"], strict=True):
        body = entry.body
        shared = {
            "match_id": body.match_id,
            "version": body.version,
            "seat": body.seat if body.HasField("seat") else None,
            "time": body.time_ms,
            "command": body.command.WhichOneof("kind"),
            "actor_role": Role.Name(body.actor.role).removeprefix("ROLE_").lower(),
            "actor": body.actor.id or None,
        }
        for index, (event, words) in enumerate(zip(body.events, readable["events"], strict=True)):
            name, details = next(iter(words.items()), ("", {}))
            own = {"event": name, "details": _json(details), "audience": event_audience(event)}
            yield shared | own | {"event_index": index}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
