"""Records to test with: honest ones, and those of a forger with or without the operator's key."""

import json
from functools import cache

from kifu._audit.files import parse_record, text_of
from kifu._audit.finding import Examiner
from kifu._audit.record import build_record, schema_of
from kifu._domain.proof import entry_hash, signed_text
from kifu._json import to_json
from kifu._schema import LearntSchema
from kifu.v1.entry_pb2 import EntryBody, StoredEntry

LIMIT = 128 * 1024 * 1024


@cache
def _schema(game):
    return LearntSchema(schema_of(game))


def record_of(history, stored=None, keys=None):
    """As JSON values. The readable part is true to `stored`, whatever that holds."""
    public_key = (keys or history.keys).public_key
    record = build_record(history.game, stored or history.stored, public_key)
    return json.loads(to_json(record, _schema(history.game)))


def saved(path, record):
    path.write_text(json.dumps(record), encoding="utf-8")
    return path


def examine(record, **given):
    """`record` is JSON values, or a file's bytes."""
    data = record if isinstance(record, bytes) else json.dumps(record).encode()
    return Examiner(LIMIT, **given).examine(parse_record(text_of(data, LIMIT)))[0]


def bodies_of(history):
    return [EntryBody.FromString(decision.entry.encoded) for decision in history.decisions]


def under_old_signature(history, bodies):
    entries = [StoredEntry(body=body.SerializeToString(deterministic=True)) for body in bodies]
    entries[-1].signature = StoredEntry.FromString(history.stored[-1]).signature
    entries[-1].key_id = history.keys.id
    return [entry.SerializeToString() for entry in entries]


def signed_again(bodies, keys, encode=lambda body: body.SerializeToString(deterministic=True)):
    """Numbered, linked and signed as the operator would."""
    entries, digest = [], b""
    for version, body in enumerate(bodies, 1):
        body.version, body.previous_hash = version, digest
        entries.append(StoredEntry(body=encode(body)))
        digest = entry_hash(entries[-1].body)
    text = signed_text("record", bodies[0].match_id, len(bodies), digest)
    entries[-1].signature, entries[-1].key_id = keys.signer.sign(text), keys.id
    return [entry.SerializeToString() for entry in entries]
