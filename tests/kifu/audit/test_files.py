"""A record reads the same however it was saved, and nothing else gets past the reader."""

import base64
import copy
import gzip
import json
import os
import random
import re
import tracemalloc

import pytest

from kifu._audit.files import Unreadable, text_of
from kifu._audit.finding import Examiner, Verdict
from kifu._audit.verifying import verify_stored
from kifu_bossa import GAME
from tests.kifu.audit.forging import LIMIT, bodies_of, examine, record_of, signed_again
from tests.support.histories import History, player

HISTORY = History(GAME, creator=player(0)._replace(id="棋譜😀")).fill().play(2).resign(0)
RECORD = record_of(HISTORY)
TEXT = json.dumps(RECORD, indent=4, ensure_ascii=False)
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "250"))

SAVED = {
    "indented": TEXT.encode(),
    "sorted, with tabs": json.dumps(RECORD, indent="\t", sort_keys=True).encode(),
    "escaped slashes": TEXT.replace("/", "\\/").encode(),
    "numbers as floats": json.dumps(json.loads(TEXT, parse_int=float)).encode(),
    "times in another zone": re.sub(r'T14(:[\d:]+)Z"', r'T23\1+09:00"', TEXT).encode(),
    "gzipped": gzip.compress(TEXT.encode()),
    "BOM": TEXT.encode("utf-8-sig"),
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "UTF-16": TEXT.encode("utf-16"),
    "UTF-16, big-endian, unmarked": TEXT.encode("utf-16-be"),
    "all at once": gzip.compress(("\n" + TEXT).replace("\n", "\r\n").encode("utf-16")),
}


def changed(**fields):
    return json.dumps(RECORD | fields).encode()


NOT_RECORDS = {
    "it is empty": b" \n",
    "not JSON": TEXT[:-9].encode(),
    "Extra data": (TEXT + TEXT).encode(),
    "must be an object": b"[]",
    "has no recordFormat": b'{"matchId": "x"}',
    "a server sent: Wait": b'{"code": "X", "reason": "y", "message": "Wait."}',
    "same key twice": TEXT.replace('"rated"', '"rated": true, "rated"').encode(),
    "nested more than": b"[" * 100_000,
    "keys and values": b"[" + b"{}," * (LIMIT // 128 + 1),
    "not text": bytes(range(128, 256)),
    "zip file; unpack": b"PK\x03\x04\xff\xfe",
    "damaged or cut short": SAVED["gzipped"][:-20],
    "has format 3": changed(recordFormat=3),
    "entries is not a list": changed(entries={}),
    "no entries[0].body": changed(entries=[None]),
    "entries[0].body is not base64": changed(entries=[{"body": "é"}]),
    "signature is not hex": changed(signature="xy"),
    "schema is damaged": changed(schema=RECORD["schema"] | {"files": "AAAA"}),
    "name that is not text": changed(schema=RECORD["schema"] | {"move": "\ud800"}),
}


def examine_file(tmp_path, data, limit=LIMIT):
    (path := tmp_path / "record").write_bytes(data)
    return Examiner(limit).examine_file(str(path))


@pytest.mark.parametrize("form", SAVED)
def test_a_record_verifies_the_same_however_it_was_saved(tmp_path, form):
    finding = examine_file(tmp_path, SAVED[form])
    assert finding.verdict is Verdict.SOUND
    assert finding == examine(RECORD)


@pytest.mark.parametrize("cause", NOT_RECORDS)
def test_anything_else_is_not_a_record_and_the_cause_is_named(tmp_path, cause):
    finding = examine_file(tmp_path, NOT_RECORDS[cause])
    assert finding.verdict is Verdict.NOT_A_RECORD
    assert cause in finding.why


def test_another_moment_is_not_another_way_to_save_a_time():
    assert examine(TEXT.replace('22Z"', '22+09:00"').encode()).bad_version == 2


def test_a_record_with_no_entries_is_not_sound():
    assert examine(RECORD | {"entries": []}).bad_version == 1


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_limit_is_on_the_unpacked_size(tmp_path, pack):
    data = TEXT.encode()
    assert examine_file(tmp_path, pack(data), len(data)).verdict is Verdict.SOUND
    assert "over the limit" in examine_file(tmp_path, pack(data), len(data) - 1).why


def test_the_limit_admits_the_longest_match(tmp_path):
    history = History(GAME)
    while not history.send(player(0), join={"entropy": bytes(600)}).ended:
        history.send(player(0), leave={})
    assert len(history.stored) == 5000
    finding = examine_file(tmp_path, json.dumps(record_of(history), indent=4).encode("utf-16"))
    assert (finding.verdict, finding.outcome["reason"]) == (Verdict.SOUND, "too_long")


def test_a_gzip_bomb_is_unpacked_no_further_than_the_limit(tmp_path):
    four_gibibytes = gzip.compress(b" " * 2**22) * 1024
    tracemalloc.start()
    try:
        finding = examine_file(tmp_path, four_gibibytes)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert finding.why.startswith("unpacked, it is over the limit of 134,217,728 bytes")
    assert peak < 1.5 * LIMIT


@pytest.mark.parametrize("item", [b'"ab",', b"{},", b"[],", b"0,", b'{"a":0},', b"[", b'"\\"",'])
def test_a_file_of_tiny_values_is_refused_before_it_is_parsed(item):
    data = '["😀",'.encode() + item * (LIMIT // 60)
    tracemalloc.start()
    try:
        with pytest.raises(Unreadable, match="over 2,097,152 keys and values"):
            text_of(data, LIMIT)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(data)


def test_a_character_that_holds_the_byte_of_a_quotation_mark_hides_no_values():
    with pytest.raises(Unreadable, match="keys and values"):
        text_of(('["\u4e22",' + "0," * 2**21).encode("utf-16"), LIMIT)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_what_players_wrote_is_not_counted_as_values(encoding):
    text = json.dumps({"said": '",:[{\\' * (LIMIT // 128)})
    assert text_of(text.encode(encoding), LIMIT) == text


def mutated(chance, data):
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 2, 8))):
        start = chance.randrange(len(data) + 1)
        other = chance.randrange(len(data) + 1)
        piece = chance.choice((b"", chance.randbytes(1), data[other : other + 9], b"\xff" * 5))
        data[start : start + chance.choice((0, 1, len(piece), 40))] = piece
    return bytes(data)


def judged(record):
    """Whatever is raised but `Unreadable` fails the test."""
    try:
        return examine(record).verdict
    except Unreadable:
        return Verdict.NOT_A_RECORD


def test_fuzzed_bytes_get_a_verdict():
    chance, forms = random.Random(1), list(SAVED.values())
    verdicts = {judged(mutated(chance, chance.choice(forms))) for _ in range(ROUNDS)}
    assert verdicts >= {Verdict.NOT_SOUND, Verdict.NOT_A_RECORD}


def test_fuzzed_values_are_never_sound():
    chance = random.Random(2)
    odd = [None, True, -1, 2**70, 1.5, float("nan"), "", "\ud800", "\x1b[2J", [], {}, [[{}]]]
    for _ in range(ROUNDS):
        holder = record = copy.deepcopy(RECORD)
        while True:
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (isinstance(holder[key], dict | list) and holder[key]) or chance.random() < 0.2:
                break
            holder = holder[key]
        if chance.random() < 0.2:
            del holder[key]
        else:
            holder[key] = chance.choice(odd)
        if json.dumps(record) != json.dumps(RECORD):
            assert judged(record) in (Verdict.NOT_SOUND, Verdict.NOT_A_RECORD), key


def test_a_fuzzed_schema_gets_a_verdict():
    chance, files = random.Random(3), base64.b64decode(RECORD["schema"]["files"])
    verdicts = set()
    for _ in range(ROUNDS):
        data = bytearray(files)
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        schema = RECORD["schema"] | {"files": base64.b64encode(data).decode()}
        verdicts.add(judged(RECORD | {"schema": schema}))
    assert verdicts >= {Verdict.NOT_SOUND, Verdict.NOT_A_RECORD}


def test_fuzzed_entries_under_a_true_signature_get_a_verdict():
    chance = random.Random(4)
    refused = 0
    for _ in range(ROUNDS):
        target = chance.randrange(len(HISTORY.stored)) + 1

        def encode(body, target=target):
            data = body.SerializeToString(deterministic=True)
            return mutated(chance, data) if body.version == target else data

        stored = signed_again(bodies_of(HISTORY), HISTORY.keys, encode)
        verdict = verify_stored(GAME, stored, HISTORY.keys.public_key)
        assert verdict.sound or verdict.why
        refused += not verdict.sound
    assert refused > ROUNDS // 2
