"""The checks that need no rules: each entry's form, the chain, the commitment and the signature."""

from collections.abc import Sequence
from itertools import pairwise

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from google.protobuf.message import Message

from kifu._domain.entry import (
    BrokenHistory,
    DecodedEntry,
    UnknownVersion,
    check_link,
    decode_body,
    ending_of,
)
from kifu._domain.lifecycle import lifecycle_of
from kifu._domain.proof import commitment, entry_hash, signed_text
from kifu._errors import Refusal
from kifu._ids import LONGEST_COMMAND_ID, split_match_id
from kifu.rules._game import MOST_SEATS
from kifu.v1.entry_pb2 import EntryBody, MatchEnded

_SALT_BYTES = 16
_SEED_BYTES = 32


def signature_holds(public_key: bytes, signature: bytes, text: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(public_key).verify(signature, text)
    except (InvalidSignature, ValueError):
        return False
    return True


def drop_unknown_fields(message: Message) -> bool:
    """Whether there were any."""
    size = message.ByteSize()
    message.DiscardUnknownFields()
    return message.ByteSize() != size


class Chain:
    """A match's entries, read up to the first that is at fault."""

    def __init__(
        self, encoded: Sequence[bytes], signature: bytes, public_key: bytes, *, may_run: bool
    ) -> None:
        self.encoded = encoded
        self.entries: list[DecodedEntry] = []
        self.bodies: list[EntryBody] = []
        self.ending: MatchEnded | None = None
        self.fault: BrokenHistory | None = None
        self.needs_later_kifu = ""
        """Says so, if this installation lacks the match's format or lifecycle."""
        self._signature = signature
        self._public_key = public_key
        self._match_id = ""
        self._time_ms = 0
        self._commands: dict[tuple[int, str, str], int] = {}
        try:
            for version, data in enumerate(encoded, 1):
                self._add(version, data)
            self._close(may_run)
        except BrokenHistory as fault:
            self.fault = fault.with_traceback(None)

    def revealed_seed(self) -> bytes | None:
        """The seed that the last entry gives, if it is the one committed to."""
        try:
            ending = self.ending or ending_of(decode_body(self.encoded[-1]).body)
        except BrokenHistory:
            return None
        return ending.seed if ending and self.commits_to(ending.seed) else None

    def commits_to(self, seed: bytes) -> bool:
        return len(seed) == _SEED_BYTES and commitment(seed) == self.bodies[0].header.commitment

    def entropy_seats(self) -> list[int]:
        added = {}
        for body in self.bodies:
            if body.command.HasField("move"):
                break
            for event in body.events:
                fact = event.lifecycle
                if fact.HasField("seat_taken"):
                    added[fact.seat_taken.seat] = fact.seat_taken.added_entropy
                elif fact.HasField("seat_vacated") or fact.HasField("seat_declined"):
                    added[body.seat] = False
        return sorted(seat for seat in added if added[seat])

    def _add(self, version: int, data: bytes) -> None:
        entry = decode_body(data, version)
        body = entry.body
        if version == 1:
            self._open(body)
        elif self.ending and not self._follows_another_hash(version, body):
            raise BrokenHistory(version, "it comes after the match's end")
        else:
            self._link(version, body)
        if why := self._fault_of_form(version, body):
            raise BrokenHistory(version, why)
        self.bodies.append(body)
        self.entries.append(entry)
        self.ending = ending_of(body)

    def _open(self, body: EntryBody) -> None:
        self._match_id, header = body.match_id, body.header
        check_link(body, body.match_id, 1, b"")
        if not body.HasField("header") or not body.command.HasField("create"):
            raise BrokenHistory(1, "it does not create a match")
        try:
            game, _ = split_match_id(body.match_id)
        except Refusal:
            raise BrokenHistory(1, "its match id is not a match id") from None
        if game != header.game:
            raise BrokenHistory(1, "its match id is of another game than its header")
        if not (header.format_version and header.lifecycle_version and header.rules_version):
            raise BrokenHistory(1, "its header lacks the version of its format, lifecycle or rules")
        if not 1 <= header.seat_count <= MOST_SEATS:
            raise BrokenHistory(1, f"it has {header.seat_count} seats")
        try:
            lifecycle_of(header)
        except UnknownVersion as error:
            self.needs_later_kifu = str(error)

    def _follows_another_hash(self, version: int, body: EntryBody) -> bool:
        """Whether it is signed, and so shows that the entry before was changed into an ending."""
        differs = body.previous_hash != self.entries[-1].hash
        return differs and body.version == version and self._signed_from(version, body.match_id)

    def _link(self, version: int, body: EntryBody) -> None:
        try:
            check_link(body, self._match_id, version, self.entries[-1].hash)
        except BrokenHistory:
            in_place = body.version == version and (version == 2 or body.match_id == self._match_id)
            if in_place and self._signed_from(version, body.match_id):
                # The signature vouches for this entry, so it is the one before that was changed.
                why = f"its bytes were changed: the signed version {version} follows another hash"
                raise BrokenHistory(version - 1, why) from None
            raise

    def _fault_of_form(self, version: int, body: EntryBody) -> str | None:
        if not self.needs_later_kifu and drop_unknown_fields(body):
            return "it has a field that the format does not"
        if version > 1 and body.HasField("header"):
            return "it has a header, which only the first entry may"
        if len(body.salt) != _SALT_BYTES:
            return f"its salt has {len(body.salt)} bytes, not {_SALT_BYTES}"
        time_ms, actor, command_id = body.time_ms, body.actor, body.command_id
        stepped_ms = body.events[0].lifecycle.clock_stepped_back.milliseconds if body.events else 0
        if time_ms + stepped_ms < self._time_ms:
            return f"its time is {self._time_ms - time_ms} ms before that of the entry before it"
        self._time_ms = time_ms
        if len(command_id) > LONGEST_COMMAND_ID:
            return f"its command id has over {LONGEST_COMMAND_ID} characters"
        first_use = self._commands.setdefault((actor.role, actor.id, command_id), version)
        if first_use != version:
            return f"its actor had used that command id at version {first_use}"
        return None

    def _close(self, may_run: bool) -> None:
        last = len(self.bodies)
        if not last:
            raise BrokenHistory(1, "it is missing: there are no entries")
        if self.ending is None:
            if may_run and not self._signature:
                return
            if self._signed_from(last, self._match_id):
                raise BrokenHistory(last, "it is signed as the last, but does not end the match")
            why = f"it is missing: the history stops at version {last}, before the match's end"
            raise BrokenHistory(last + 1, why)
        if not self.commits_to(self.ending.seed):
            raise BrokenHistory(last, "its seed is not the one that version 1 committed to")
        if not self._signature:
            raise BrokenHistory(last, "it ends the match, but is not signed")
        if not self._signed_from(last, self._match_id):
            raise BrokenHistory(last, "the signature is not that key's signature of this history")

    def _signed_from(self, version: int, match_id: str) -> bool:
        """Whether the entries from this one on lead to the signature."""
        try:
            for before, after in pairwise(self.encoded[version - 1 :]):
                if decode_body(after).body.previous_hash != entry_hash(before):
                    return False
        except BrokenHistory:
            return False
        digest = entry_hash(self.encoded[-1])
        text = signed_text("record", match_id, len(self.encoded), digest)
        return signature_holds(self._public_key, self._signature, text)
