"""Each kind of forgery is caught at its first bad version, in a file and in the log alike."""

import base64
from unittest.mock import patch

import pytest
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet

from kifu._audit.finding import Verdict
from kifu._audit.verifying import verify_stored
from kifu._keyring import KeyRing
from kifu.rules import SeededChance
from kifu.v1 import entry_pb2 as pb
from kifu.v1.table_pb2 import LEVEL_RANDOM, ROLE_PLAYER
from kifu_bossa import GAME
from kifu_bossa.v1 import bossa_pb2 as bossa
from tests.kifu.audit.forging import (
    bodies_of,
    examine,
    record_of,
    signed_again,
    under_old_signature,
)
from tests.support.histories import HOST, LIMITS, SYSTEM, History, played, player

HONEST = played(GAME, 3)
LAST = len(HONEST.stored)
START = 3


def caught(stored, history=HONEST):
    finding = examine(record_of(history, stored))
    verdict = verify_stored(GAME, stored, history.keys.public_key)
    assert finding.verdict is Verdict.NOT_SOUND
    assert (verdict.sound, verdict.bad_version) == (False, finding.bad_version)
    return finding.bad_version, finding.why


def another_legal_move(bodies):
    before = HONEST.decisions[4].match
    moves = map(GAME.moves.encode, GAME.latest_rules.legal_moves(before.state, bodies[5].seat))
    bodies[5].command.move = next(move for move in moves if move != bodies[5].command.move)


def illegal_move(bodies):
    bodies[5].command.move = GAME.moves.encode(bossa.Place(line=bossa.LINE_WHITE, number=40))


def another_roll(bodies):
    event = next(event for event in bodies[START - 1].events if event.game)
    rolled = GAME.events.decode(event.game)
    rolled.white = rolled.white % 6 + 1
    event.game = GAME.events.encode(rolled)


def dropped(bodies):
    del bodies[5]


def repeated(bodies):
    bodies.insert(6, pb.EntryBody.FromString(bodies[5].SerializeToString()))


def swapped(bodies):
    bodies[5], bodies[6] = bodies[6], bodies[5]


def cut_off(bodies):
    del bodies[8:]


def wrong_seed(bodies):
    bodies[-1].events[-1].lifecycle.match_ended.seed = bytes(32)


def from_another_match(bodies):
    bodies[5] = bodies_of(played(GAME, 4))[5]


def another_winner(bodies):
    winners = bodies[-1].events[-1].lifecycle.match_ended.outcome.winners
    winners[0] = 1 - winners[0]


def other_entropy(bodies):
    bodies[1].command.join.entropy = b"chosen"
    bodies[1].events[1].lifecycle.entropy_added.entropy = b"chosen"


def by_a_stranger(bodies):
    bodies[5].actor.id = player(9).id


def hidden_event(bodies):
    bodies[5].events[0].audience.seats.append(0)


def extra_event(bodies):
    bodies[5].events.add(game=GAME.events.encode(bossa.TurnBegan()))


def back_in_time(bodies):
    bodies[5].time_ms = bodies[4].time_ms - 1


def chance_uncounted(bodies):
    bodies[5].used_chance = False


def after_the_end(bodies):
    bodies.append(bodies_of(HONEST)[5])


def smuggled_field(bodies):
    bodies[5].MergeFromString(b"\xf8\x07\x01")


def smuggled_in_event(bodies):
    bodies[5].events[0].game += b"\xf8\x07\x01"


def test_an_honest_record_is_sound():
    finding = examine(record_of(HONEST))
    assert (finding.verdict, finding.entries, finding.entropy_seats) == (
        Verdict.SOUND,
        LAST,
        (0, 1),
    )
    assert verify_stored(GAME, HONEST.stored, HONEST.keys.public_key).sound


@pytest.mark.parametrize(
    ("forge", "version", "why"),
    [
        (another_legal_move, 6, "its bytes were changed"),
        (another_roll, START, "its bytes were changed"),
        (dropped, 6, "in its place is version 7"),
        (repeated, 7, "in its place is version 6"),
        (swapped, 6, "in its place is version 7"),
        (cut_off, 9, "stops at version 8"),
        (wrong_seed, LAST, "not the one that version 1 committed to"),
        (from_another_match, 6, "another match"),
        (another_winner, LAST, "signature"),
    ],
)
def test_a_forger_without_the_key_is_caught(forge, version, why):
    forge(bodies := bodies_of(HONEST))
    found, cause = caught(under_old_signature(HONEST, bodies))
    assert found == version
    assert why in cause


@pytest.mark.parametrize(
    ("forge", "version", "why"),
    [
        (illegal_move, 6, "refuse its command as spot_not_open"),
        (another_legal_move, 6, "but the rules and the seed give"),
        (another_roll, START, "event 4 is DiceRolled"),
        (dropped, 6, "out_of_turn"),
        (repeated, 7, "had used that command id at version 6"),
        (swapped, 6, "out_of_turn"),
        (cut_off, 8, "does not end the match"),
        (wrong_seed, LAST, "not the one that version 1 committed to"),
        (from_another_match, 6, "another match"),
        (another_winner, LAST, "is MatchEnded"),
        (other_entropy, START, "but the rules and the seed give"),
        (by_a_stranger, 6, "not_seated"),
        (hidden_event, 6, "shown to other seats"),
        (extra_event, 6, "give none"),
        (back_in_time, 6, "1 ms before"),
        (chance_uncounted, 6, "used_chance"),
        (after_the_end, LAST + 1, "after the match's end"),
        (smuggled_field, 6, "a field that the format does not"),
        (smuggled_in_event, 6, "a field that the events of bossa do not"),
    ],
)
def test_a_forger_with_the_real_key_is_caught(forge, version, why):
    forge(bodies := bodies_of(HONEST))
    found, cause = caught(signed_again(bodies, HONEST.keys))
    assert found == version
    assert why in cause


def test_a_chosen_draw_is_caught_although_all_play_after_it_is_legal():
    history = History(GAME, 3).fill().play(2)
    fair = SeededChance.below
    with patch.object(SeededChance, "below", lambda self, n: (fair(self, n) + 1) % n):
        history.play(1)
    version, why = caught(history.play().stored, history)
    assert version == 6
    assert "is TileDrawn" in why


def test_a_time_out_before_its_deadline_is_caught():
    history = History(GAME, move_seconds=60).fill()
    history.time_ms += 60_000
    history.send(SYSTEM, time_out=pb.Command.TimeOut(seat=history.match.turns[0].seat))
    bodies = bodies_of(history)
    bodies[-1].time_ms -= 30_000
    version, why = caught(signed_again(bodies, history.keys), history)
    assert version == 4
    assert "not_due" in why


def test_a_player_cannot_pass_as_the_host():
    history = History(GAME).fill().send(HOST, abort=pb.Command.Abort())
    bodies = bodies_of(history)
    bodies[-1].actor.role = ROLE_PLAYER
    assert caught(signed_again(bodies, history.keys), history)[0] == 4


def test_a_receipt_cannot_pass_as_the_signature_of_a_record():
    record = record_of(HONEST) | {"signature": HONEST.receipt(LAST).signature}
    assert examine(record).bad_version == LAST


def test_another_key_does_not_fit_the_signature():
    keys = KeyRing.new().part_for(GAME.id).current()
    assert examine(record_of(HONEST, keys=keys)).bad_version == LAST


def test_a_flipped_bit_in_any_entry_is_caught_there():
    history = History(GAME).fill().play(1).resign(0)
    for index, data in enumerate(history.stored):
        # The key's id, at the end of the last entry, is the audit's to check.
        end = len(data) - 10 * (data is history.stored[-1])
        for place in range(end):
            stored = list(history.stored)
            stored[index] = data[:place] + bytes([data[place] ^ 1 << place % 8]) + data[place + 1 :]
            verdict = verify_stored(GAME, stored, history.keys.public_key)
            # A last entry that has lost its ending can't be told from a history that was cut off.
            cut = end < len(data) and "before the match's end" in verdict.why
            assert verdict.bad_version == index + 1 + cut, (index, place, verdict.why)


def test_every_command_and_ending_of_the_lifecycle_replays():
    def clocked():
        history = History(GAME, move_seconds=5).fill()
        outage = pb.Command.ExtendClock(outage_start_ms=history.time_ms, outage_end_ms=2**62)
        history.send(SYSTEM, extend_clock=outage).time_ms += 60_000
        return history.send(SYSTEM, time_out=pb.Command.TimeOut(seat=history.match.turns[0].seat))

    def expired():
        history = History(GAME, creator=HOST, reserved=[{"seat": 1, "player_id": player(7).id}])
        history.time_ms += LIMITS.open_seconds * 1000
        return history.send(SYSTEM, expire=pb.Command.Expire())

    def with_a_bot():
        history = History(GAME).fill(player(4)).send(player(4), leave=pb.Command.Leave())
        history.send(player(0), seat_bot=pb.Command.SeatBot(level=LEVEL_RANDOM))
        return history.fill().play(2).resign(1)

    short = pb.Limits.FromString(LIMITS.SerializeToString())
    short.match_entries = 5
    found = [
        examine(record_of(history))
        for history in (
            *(clocked(), expired(), with_a_bot(), played(GAME, limits=short)),
            History(GAME).send(HOST, abort=pb.Command.Abort()),
        )
    ]
    assert [(f.verdict, f.outcome["reason"], f.entropy_seats) for f in found] == [
        (Verdict.SOUND, "timed_out", (0, 1)),
        (Verdict.SOUND, "expired", ()),
        (Verdict.SOUND, "resigned", (1,)),
        (Verdict.SOUND, "too_long", (0, 1)),
        (Verdict.SOUND, "aborted", ()),
    ]


def test_entries_from_another_encoder_are_sound():
    def version_last(body):
        rest = pb.EntryBody.FromString(body.SerializeToString())
        rest.ClearField("version")
        return rest.SerializeToString() + pb.EntryBody(version=body.version).SerializeToString()

    stored = signed_again(bodies_of(HONEST), HONEST.keys, version_last)
    assert stored != HONEST.stored
    assert examine(record_of(HONEST, stored)).verdict is Verdict.SOUND


def test_a_running_match_has_no_record():
    with pytest.raises(ValueError, match="has ended"):
        record_of(History(GAME).fill())


def leaves(value, path=()):
    if isinstance(value, dict | list) and value:
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], (*path, key))
    else:
        yield path, value


def test_a_change_to_any_readable_value_is_caught_at_its_version():
    history = History(GAME).fill().play(1).resign(0)
    record = record_of(history)
    for path, value in leaves(record):
        if path[0] in ("schema", "recordFormat", "signature", "publicKey") or path[-1] == "body":
            continue
        holder = record
        for key in path[:-1]:
            holder = holder[key]
        holder[path[-1]] = {bool: not value, int: value == 1 or 1}.get(type(value), f"{value}0")
        finding = examine(record)
        holder[path[-1]] = value
        at_the_end = path[0] in ("seats", "outcome", "seed")
        version = path[1] + 1 if path[0] == "entries" else 5 if at_the_end else 1
        assert finding.bad_version == version, path
        assert "but the stored bytes give" in finding.why


def test_a_readable_part_that_says_more_or_less_is_not_sound():
    record = record_of(HONEST)
    record["entries"][7]["note"] = "seat 1 cheated"
    assert examine(record).why.startswith('its readable note is "seat 1 cheated", but')
    record["entries"][6]["events"].pop()
    assert examine(record).bad_version == 7
    del record["rated"]
    assert examine(record).why == "the record's rated is none, but the stored bytes give false"


def with_schema(change):
    """The honest record, with its description of a tile changed and its tiles to be rewritten."""
    record = record_of(HONEST)
    files = FileDescriptorSet.FromString(base64.b64decode(record["schema"]["files"]))
    change(next(m for m in files.file[-1].message_type if m.name == "Tile").field)
    record["schema"]["files"] = base64.b64encode(files.SerializeToString()).decode()

    def tiles(value, key=None):
        if isinstance(value, dict) and value.keys() == {"white", "black"} and key != "diceRolled":
            yield value
        elif isinstance(value, dict | list):
            for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
                yield from tiles(inner, key)

    return record, list(tiles(record))


def test_a_schema_that_swaps_two_names_does_not_make_a_false_reading_true():
    def swap(fields):
        fields[0].number, fields[1].number = 2, 1

    record, tiles = with_schema(swap)
    for tile in tiles:
        tile["white"], tile["black"] = tile["black"], tile["white"]
    assert examine(record, games=lambda _: None).verdict is Verdict.RULES_MISSING
    assert examine(record).why == "the record's schema misnames the fields of its options"


def test_a_schema_with_a_field_that_the_game_lacks_is_not_called_sound():
    record, tiles = with_schema(
        lambda fields: fields.add(name="marked", number=9, type=FieldDescriptorProto.TYPE_BOOL)
    )
    for tile in tiles:
        tile["marked"] = False
    assert examine(record).verdict is Verdict.RULES_MISSING
