"""Checks a record by docs/audit/format.md, without Kifu or its rules.

python independent_checker.py RECORD
"""

import base64
import hashlib
import hmac
import itertools
import json
import sys
from collections import defaultdict
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey


def decode(data):
    """A protobuf message, as the list of values under each field number."""
    fields, rest = defaultdict(list), iter(data)

    def varint(byte):
        return byte if byte < 128 else byte - 128 + 128 * varint(next(rest))

    for byte in rest:
        number, kind = divmod(varint(byte), 8)
        if kind not in (0, 2):
            raise ValueError("an entry has only varints and lengths")
        value = varint(next(rest))
        fields[number].append(bytes(itertools.islice(rest, value)) if kind else value)
    return fields


def last(fields, number, default=b""):
    return fields[number][-1] if fields[number] else default


def happenings(body, number):
    """The entry's lifecycle events that have this field number."""
    facts = (decode(last(decode(event), 2)) for event in body[8])
    return [decode(found) for fact in facts for found in fact[number]]


def endings(body):
    return happenings(body, 8)


def stepped_back(body):
    return sum(last(step, 1, 0) for step in happenings(body, 20))


def deadlines(body):
    turns = body[12] or [turn for event in happenings(body, 24) for turn in event[1]]
    return {last(turn, 1, 0): last(turn, 5, 0) for turn in map(decode, turns)}


def commitment(seed):
    return hashlib.sha256(b"kifu-commitment-1" + seed).digest()


def signature_holds(public_key, signature, purpose, match_id, version, digest):
    text = f"kifu-{purpose}-1:{match_id}:{version}:{digest.hex()}".encode()
    try:
        Ed25519PublicKey.from_public_bytes(public_key).verify(signature, text)
    except InvalidSignature:
        return False
    return True


def chance_key(seed, entropies, uses):
    parts = [b"chance", *entropies, uses.to_bytes(4, "big")]
    return hmac.digest(seed, b"".join(len(p).to_bytes(4, "big") + p for p in parts), "sha256")


def words(key):
    for count in itertools.count():
        block = hmac.digest(key, count.to_bytes(4, "big"), "sha256")
        yield from (int.from_bytes(block[at : at + 4], "big") for at in range(0, 32, 4))


def draw(stream, bound):
    return next(word for word in stream if word < 2**32 - 2**32 % bound) % bound


def streams(record):
    """The stream of each version that used chance."""
    bodies = [decode(base64.b64decode(entry["body"])) for entry in record["entries"]]
    seed, found = last(endings(bodies[-1])[0], 2), {}
    entropies = [b""] * last(decode(last(bodies[0], 11)), 5)
    for version, body in enumerate(bodies, 1):
        if happenings(body, 2) or happenings(body, 3):
            entropies[last(body, 5)] = last(decode(last(decode(last(body, 7)), 2)), 2)
        if last(body, 13, False):
            found[version] = words(chance_key(seed, entropies, len(found)))
    return found


def fault(record):
    """`chain`, `commitment`, `signature` or `deadline`, or None if all hold."""
    encoded = [base64.b64decode(entry["body"]) for entry in record["entries"]]
    bodies = [decode(data) for data in encoded]
    match_id, digest, time = last(bodies[0], 1), b"", 0
    for version, (body, data) in enumerate(zip(bodies, encoded, strict=True), 1):
        if (
            (last(body, 1), last(body, 2), last(body, 10)) != (match_id, version, digest)
            or bool(body[11]) != (version == 1)
            or len(last(body, 9)) != 16
            or last(body, 3, 0) + stepped_back(body) < time
            or bool(endings(body)) != (version == len(bodies))
        ):
            return "chain"
        digest, time = hashlib.sha256(data).digest(), last(body, 3, 0)
    if commitment(last(endings(bodies[-1])[0], 2)) != last(decode(last(bodies[0], 11)), 11):
        return "commitment"
    key, signature = bytes.fromhex(record["publicKey"]), bytes.fromhex(record["signature"])
    if not signature_holds(key, signature, "record", match_id.decode(), len(bodies), digest):
        return "signature"
    for before, body in itertools.pairwise(bodies):
        due = deadlines(before).get(last(body, 5, 0))
        if decode(last(body, 7))[7] and not (due and last(body, 3) + stepped_back(body) >= due):
            return "deadline"
    return None


if __name__ == "__main__":
    sys.exit(fault(json.loads(Path(sys.argv[1]).read_bytes())))
