import json
from dataclasses import replace
from unittest.mock import Mock

import pytest

from kifu._errors import SetupError
from kifu._keyring import KeyFile, KeyRing, service_of
from kifu._time import now_ms


def secrets_in(ring, tmp_path):
    ring.save(path := tmp_path / "part.json")
    return {word for word in path.read_text().split('"') if len(word) >= 64}


def test_each_service_gets_only_its_own_keys(tmp_path):
    ring = KeyRing.new()
    keys, passwords = ring.current(), ring.nats_passwords
    own = ring.part_for("bossa").current()
    expected = {
        "gateway": {keys.token, ring.match_id},
        "workers": {ring.match_id, passwords["reader"]},
        "projection": {passwords["reader"]},
        "bossa": {own.seed, own.signing, passwords["writer"]},
    }
    for service, secrets in expected.items():
        assert secrets_in(ring.part_for(service), tmp_path) == {*secrets, ring.service_credential}
    assert own.seed not in (keys.seed, ring.part_for("kakomist").current().seed)


@pytest.mark.parametrize("game", ["whole", "gateway", "workers", "projection", "nats", "ring"])
def test_a_game_named_like_a_service_gets_only_its_own_keys(tmp_path, game):
    ring = KeyRing.new()
    own, writer = ring.current().for_game(game), ring.nats_passwords["writer"]
    expected = {own.seed, own.signing, writer, ring.service_credential}
    assert secrets_in(ring.part_for_game(game), tmp_path) == expected
    assert KeyFile(tmp_path / "part.json", service_of(game)).ring.current() == own
    for service in ("whole", "gateway", "workers", "projection"):
        with pytest.raises(SetupError, match="part of the ring"):
            KeyFile(tmp_path / "part.json", service)


@pytest.mark.parametrize("game", ["bossa", "nats"])
def test_a_part_that_bears_a_bare_id_is_that_games(game):
    part = replace(KeyRing.new().part_for_game(game), part=game)
    assert KeyRing.decode(part.encode(), "").part_for_game(game) == part


def test_one_service_cannot_run_on_the_part_of_another():
    with pytest.raises(SetupError, match="the workers part of the ring, not bossa"):
        KeyRing.new().part_for("workers").part_for("bossa")


def test_a_ring_shows_no_secret_when_it_is_printed():
    ring = KeyRing.new()
    assert not any(len(word) >= 64 for word in repr(ring).split("'"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_key_file_that_an_editor_saved_again_is_the_same_ring(tmp_path, encoding):
    ring, path = KeyRing.new(), tmp_path / "keys.json"
    ring.save(path)
    assert path.stat().st_mode & 0o777 == 0o600
    text = json.dumps(json.loads(path.read_text()), indent=8, sort_keys=True)
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert KeyRing.load(path) == ring


@pytest.mark.parametrize("damage", [lambda text: text[:-40], lambda _: "[]", lambda _: ""])
def test_a_damaged_key_file_is_named(tmp_path, damage):
    KeyRing.new().save(path := tmp_path / "keys.json")
    path.write_text(damage(path.read_text()))
    with pytest.raises(SetupError, match=r"keys\.json is damaged"):
        KeyRing.load(path)


def test_a_new_key_is_known_before_it_is_used(tmp_path):
    ring, path = KeyRing.new(), tmp_path / "keys.json"
    ring.save(path)
    keys = KeyFile(path, "bossa")
    rotated = ring.rotated(now_ms() + 600_000)
    rotated.save(path)
    assert keys.version(rotated.versions[-1].id)
    assert keys.ring.current().id == ring.id
    assert ring.rotated(now_ms()).current().id != ring.id


def test_a_file_that_could_not_be_read_is_tried_again(tmp_path, monkeypatch):
    ring, path = KeyRing.new(), tmp_path / "keys.json"
    ring.save(path)
    keys = KeyFile(path, "bossa")
    (rotated := ring.rotated(now_ms())).save(path)
    with monkeypatch.context() as patch:
        patch.setattr(type(path), "read_bytes", Mock(side_effect=PermissionError))
        assert keys.version(rotated.versions[-1].id) is None
    assert keys.version(rotated.versions[-1].id)


def test_another_ring_in_its_place_is_ignored(tmp_path):
    ring, other, path = KeyRing.new(), KeyRing.new(), tmp_path / "keys.json"
    ring.save(path)
    keys = KeyFile(path, "bossa")
    other.save(path)
    assert keys.version(other.id) is None
    assert keys.ring.id == ring.id
