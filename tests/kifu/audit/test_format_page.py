"""docs/audit/format.md is true of Kifu, and is enough for a checker that knows nothing else."""

import ast
import json
import re
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from google.protobuf import descriptor_pool

import kifu_bossa
import kifu_household
import kifu_kakomist
from kifu._audit.chain import Chain
from kifu._audit.replaying import Replayed, replay
from kifu._audit.verifying import unpack
from kifu._domain import proof
from kifu.rules import SeededChance
from kifu.v1 import entry_pb2 as pb
from kifu.v1.table_pb2 import LEVEL_RANDOM
from tests.kifu.audit import independent_checker as checker
from tests.kifu.audit.forging import bodies_of, record_of, signed_again, under_old_signature
from tests.support.histories import HOST, SYSTEM, History, played, player

PAGE = (Path(__file__).parents[3] / "docs" / "audit" / "format.md").read_text(encoding="utf-8")
unhex = bytes.fromhex


def vectors(heading):
    found = json.loads(re.search(rf"### {heading}\n.*?```json\n(.*?)```", PAGE, re.DOTALL)[1])
    assert found
    return found


@pytest.mark.parametrize("vector", vectors("Hashes"))
def test_the_hash_vectors_hold(vector):
    body = checker.decode(unhex(vector["body"]))
    assert proof.entry_hash(unhex(vector["body"])).hex() == vector["hash"]
    assert (body[1], body[2]) == ([vector["matchId"].encode()], [vector["version"]])
    assert checker.last(body, 10).hex() == vector["previousHash"]


@pytest.mark.parametrize("commit", [proof.commitment, checker.commitment])
@pytest.mark.parametrize("vector", vectors("Commitments"))
def test_the_commitment_vectors_hold(vector, commit):
    assert commit(unhex(vector["seed"])).hex() == vector["commitment"]


@pytest.mark.parametrize("vector", vectors("Draws"))
def test_the_draw_vectors_hold(vector):
    given = unhex(vector["seed"]), [unhex(e) for e in vector["entropies"]], vector["earlierUses"]
    key = unhex(vector["key"])
    assert proof.chance_key(*given) == checker.chance_key(*given) == key
    ours, read = SeededChance(key), []
    theirs = (read.append(word) or word for word in checker.words(key))
    assert [ours.below(bound) for bound in vector["bounds"]] == vector["results"]
    assert [checker.draw(theirs, bound) for bound in vector["bounds"]] == vector["results"]
    assert len(read) == vector["wordsRead"]


def test_a_draw_vector_rejects_words():
    assert any(vector["wordsRead"] > len(vector["bounds"]) for vector in vectors("Draws"))


@pytest.mark.parametrize("vector", vectors("Signed texts"))
def test_the_signature_vectors_hold(vector):
    signed = vector["purpose"], vector["matchId"], vector["version"], unhex(vector["hash"])
    text = proof.signed_text(*signed)
    key = Ed25519PrivateKey.from_private_bytes(unhex(vector["privateKey"]))
    assert (text.decode(), key.sign(text).hex()) == (vector["text"], vector["signature"])
    assert checker.signature_holds(unhex(vector["publicKey"]), unhex(vector["signature"]), *signed)


def test_the_field_numbers_are_those_of_the_schema():
    rows = [
        (message, *field)
        for message, fields in re.findall(r"^\| `([\w.]+)` \| (.*)", PAGE, re.MULTILINE)
        for field in re.findall(r"`(\w+)=(\d+)`", fields)
    ]
    assert len(rows) > 40
    for message, name, number in rows:
        described = descriptor_pool.Default().FindMessageTypeByName(f"kifu.v1.{message}")
        assert described.fields_by_name[name].number == int(number)


def test_the_page_names_every_field_of_a_record():
    history = History(kifu_bossa.GAME)
    record = record_of(history.fill().resign(0))
    for name in {*record, *(name for entry in record["entries"] for name in entry)}:
        assert re.search(rf"[`.]{name}(\[\])?`", PAGE), name


def test_the_checker_imports_nothing_of_ours():
    nodes = list(ast.walk(ast.parse(Path(checker.__file__).read_text(encoding="utf-8"))))
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert "hashlib" in names
    assert not [name for name in names if name.startswith(("kifu", "tests", "google"))]


def test_the_checker_tells_each_of_its_three_faults():
    history = played(kifu_bossa.GAME)
    assert checker.fault(record_of(history)) is None
    bodies = bodies_of(history)
    bodies[-1].salt = bytes(16)
    assert checker.fault(record_of(history, under_old_signature(history, bodies))) == "signature"
    bodies[3].salt = bytes(16)
    assert checker.fault(record_of(history, under_old_signature(history, bodies))) == "chain"
    bodies[-1].events[-1].lifecycle.match_ended.seed = bytes(32)
    assert checker.fault(record_of(history, signed_again(bodies, history.keys))) == "commitment"


@pytest.mark.parametrize("game", [kifu_bossa.GAME, kifu_kakomist.GAME], ids=lambda game: game.id)
def test_the_checker_arrives_at_every_draw_of_a_match(game):
    history = History(game).fill(player(5)).send(player(5), leave=pb.Command.Leave())
    history.send(player(0), seat_bot=pb.Command.SeatBot(level=LEVEL_RANDOM)).fill().play()
    chain, replayed = Chain(unpack(history.stored).bodies, b"", b"", may_run=True), Replayed()
    replay(game, chain, history.seed, replayed)
    streams, draws = checker.streams(record_of(history)), replayed.draws
    theirs = [checker.draw(streams[draw.version], draw.bound) for draw in draws]
    assert theirs == [draw.result for draw in draws]
    assert len(draws) > 10


@pytest.mark.parametrize("lifecycle", [1, 2])
def test_the_checker_tells_an_early_time_out(lifecycle):
    history = History(kifu_bossa.GAME, move_seconds=5, lifecycle_version=lifecycle).fill()
    history.time_ms -= 60_000 * (lifecycle == 2)
    history.play(1).time_ms += 4000
    history.send(SYSTEM, time_out=pb.Command.TimeOut(seat=history.match.turns[0].seat))
    assert checker.fault(record_of(history)) is None
    bodies = bodies_of(history)
    bodies[-1].time_ms -= 1
    assert checker.fault(record_of(history, signed_again(bodies, history.keys))) == "deadline"


def drawn_events(record):
    """Each event of an entry that used chance, with that entry's stream."""
    for version, stream in checker.streams(record).items():
        for event in record["entries"][version - 1]["events"]:
            yield *next(iter(event.items())), stream


def take(stream, items):
    items.remove(item := items[checker.draw(stream, len(items))])
    return item


@pytest.mark.parametrize("lifecycle", [1, 2])
@pytest.mark.parametrize("game", [kifu_bossa.GAME, kifu_kakomist.GAME], ids=lambda game: game.id)
def test_the_pages_order_of_draws_gives_every_tile(game, lifecycle):
    record = record_of(played(game, lifecycle_version=lifecycle))
    pile, started = list(record["options"]["tiles"]), game is kifu_bossa.GAME
    for name, event, stream in drawn_events(record):
        if name == "diceRolled":
            assert [checker.draw(stream, 6) + 1 for _ in "wb"] == [event["white"], event["black"]]
        elif name == "handDealt":
            assert [take(stream, pile) for _ in event["tiles"]] == event["tiles"]
        elif name == "turnBegan" and not started:
            assert checker.draw(stream, 2) == event["seat"]
            started = True
        elif name == "tileDrawn":
            assert take(stream, pile) == event["tile"]
    assert len(pile) < len(record["options"]["tiles"]) - 8


def test_a_player_who_comes_back_keeps_the_entropy_of_the_start():
    history = History(kifu_household.GAME, seats=2).fill()
    history.send(HOST, stand_in=pb.Command.StandIn(seat=0, level=LEVEL_RANDOM))
    history.send(player(0), join=pb.Command.Join(entropy=b"later")).play(30)
    history.send(HOST, abort=pb.Command.Abort())
    chain, replayed = Chain(unpack(history.stored).bodies, b"", b"", may_run=True), Replayed()
    replay(history.game, chain, history.seed, replayed)
    streams, draws = checker.streams(record_of(history)), replayed.draws
    assert [checker.draw(streams[d.version], d.bound) for d in draws] == [d.result for d in draws]
    assert draws[-1].version > 5
