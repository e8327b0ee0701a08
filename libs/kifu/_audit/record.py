"""Makes the record of an ended match."""

from collections.abc import Sequence
from functools import lru_cache

from kifu._domain.entry import DecodedEntry, decode_body, ending_of, open_envelope
from kifu._schema import describe_schema, type_url, url_of
from kifu._time import timestamp
from kifu.rules import Game
from kifu.v1.entry_pb2 import EntryBody, LifecycleEvent, MatchEnded
from kifu.v1.game_pb2 import GameSchema
from kifu.v1.record_pb2 import Record, RecordedEntry

RECORD_FORMATS = (1, 2)
"""A match's record has the format of the same number as its entries."""

_LIFECYCLE_URL = url_of(LifecycleEvent)


@lru_cache(maxsize=64)
def schema_of(game: Game) -> GameSchema:
    return describe_schema(game)


def build_record(game: Game, stored: Sequence[bytes], public_key: bytes) -> Record:
    """Each of `stored` is an encoded StoredEntry. They are copied, not judged.

    Raises `ValueError` unless the last is signed: a running match's secrets stay in the log.
    Raises `BrokenHistory` for bytes that are no entry.
    """
    envelopes = [open_envelope(data, version) for version, data in enumerate(stored, 1)]
    if not envelopes or not envelopes[-1].signature:
        raise ValueError("only a match that has ended has a record")
    schema = schema_of(game)
    entries = [decode_body(each.body, version) for version, each in enumerate(envelopes, 1)]
    record = record_heading(entries[0].body, ending_of(entries[-1].body) or MatchEnded(), schema)
    record.public_key, record.signature = public_key.hex(), envelopes[-1].signature.hex()
    record.schema.CopyFrom(schema)
    record.entries.extend(recorded_entry(entry, schema) for entry in entries)
    return record


def record_heading(first: EntryBody, ending: MatchEnded, schema: GameSchema) -> Record:
    """The part of a record that repeats its first and last entries."""
    header = first.header
    record = Record(
        match_id=first.match_id,
        record_format=header.format_version,
        game=header.game,
        rules_version=header.rules_version,
        clock=header.clock,
        limits=header.limits,
        rated=header.rated,
        private=header.private,
        seats=ending.seats,
        outcome=ending.outcome,
        commitment=header.commitment.hex(),
        seed=ending.seed.hex(),
        starts_at=timestamp(header.starts_at_ms) if header.starts_at_ms else None,
        join_by=timestamp(header.join_by_ms) if header.join_by_ms else None,
        ladder=header.ladder,
        rematch_of=header.rematch_of,
        unusual_options=header.unusual_options,
    )
    record.options.type_url, record.options.value = type_url(schema.options), header.options
    return record


def recorded_entry(decoded: DecodedEntry, schema: GameSchema) -> RecordedEntry:
    body, encoded, digest = decoded.body, decoded.encoded, decoded.hash
    command = body.command.WhichOneof("kind") or ""
    entry = RecordedEntry(
        version=body.version,
        hash=digest.hex(),
        time=timestamp(body.time_ms),
        actor=body.actor,
        command=command,
        command_id=body.command_id,
        to_act=[turn.seat for turn in decoded.turns],
        body=encoded,
    )
    if body.HasField("seat"):
        entry.seat = body.seat
    if command == "move":
        entry.move.type_url, entry.move.value = type_url(schema.move), body.command.move
    elif command == "join":
        entry.entropy = body.command.join.entropy.hex()
    if body.HasField("move_audience"):
        entry.move_audience.CopyFrom(body.move_audience)
    event_url = type_url(schema.event)
    for index, event in enumerate(body.events):
        if event.HasField("lifecycle"):
            entry.events.add(type_url=_LIFECYCLE_URL, value=event.lifecycle.SerializeToString())
        else:
            entry.events.add(type_url=event_url, value=event.game)
        if event.HasField("audience"):
            entry.event_audiences[index].CopyFrom(event.audience)
    return entry
