"""Making each container's secrets, and keeping secrets out of start-up errors."""

import json
import re

import pytest

from kifu._errors import SetupError
from kifu._keyring import KeyRing
from kifu._runtime.settings import Settings
from kifu_cli.data_folder import DataFolder
from kifu_cli.deployment import reach
from kifu_cli.secrets import kubernetes_secrets, write_for_compose
from tests.support.certificates import make_certificates
from tests.support.deployment import environment, kifu
from tests.support.nats import LocalNats, nats_program
from tests.support.ports import free_port

GAMES = ["chess", "shogi"]


def hand_out(folder):
    write_for_compose(Settings(key_file=folder / "ring" / "keys.json"), folder, GAMES)
    return {
        part.name: {
            s for file in part.iterdir() for s in re.findall("[0-9a-f]{64}", file.read_text())
        }
        for part in folder.iterdir()
    }


def test_two_deployments_share_no_secret_and_a_second_run_changes_none(tmp_path):
    one, other = hand_out(tmp_path / "one"), hand_out(tmp_path / "other")
    assert all(one.values())
    assert set().union(*one.values()).isdisjoint(set().union(*other.values()))
    assert hand_out(tmp_path / "one") == one


def test_each_secret_goes_only_to_those_that_need_it(tmp_path):
    held = hand_out(tmp_path)
    del held["ring"]
    holders = [
        sorted(n for n in held if secret in held[n]) for secret in set().union(*held.values())
    ]
    assert sorted(holders) == sorted(
        [
            # The credential.
            ["archiver", "chess", "gateway", "projection", "sequencer", "shogi", "workers"],
            ["chess", "nats", "shogi"],  # The login that appends.
            ["nats", "projection", "workers"],  # The login that reads.
            ["nats", "sequencer"],  # The login that appends to ledgers.
            ["archiver", "nats"],  # The login that purges.
            ["sequencer"],  # The ledgers' key.
            ["gateway", "postgres", "workers"],  # The accounts' password.
            ["postgres", "projection"],
            *[["postgres"]] * 2,  # Its own password, and that of a catalogue which may move there.
            ["gateway", "workers"],  # The id key.
            ["gateway"],  # The tokens' key.
            *[["chess"], ["shogi"]] * 2,  # Seeds and signatures.
        ]
    )
    assert tmp_path.joinpath("gateway", "pgpass").stat().st_mode & 0o77 == 0


def test_a_lost_older_or_foreign_ring_is_named_and_nothing_is_replaced(tmp_path):
    hand_out(tmp_path)
    first = KeyRing.load(path := tmp_path / "ring" / "keys.json")
    first.rotated(0).save(path)
    hand_out(tmp_path)
    before = (tmp_path / "chess" / "keys.json").read_bytes()
    for wrong in (first, KeyRing.new()):
        wrong.save(path)
        with pytest.raises(SetupError, match="Put the newest key file back"):
            hand_out(tmp_path)
    path.unlink()
    with pytest.raises(SetupError, match="is missing"):
        hand_out(tmp_path)
    assert (tmp_path / "chess" / "keys.json").read_bytes() == before and not path.exists()


def test_a_game_named_like_a_container_gets_secrets_of_its_own(tmp_path):
    games = ["whole", "ring", "gateway", "workers", "projection", "sequencer", "nats", "postgres"]
    games += ["archiver", "archive", "catalogue"]
    settings = Settings(key_file=tmp_path / "ring" / "keys.json")
    ring = write_for_compose(settings, tmp_path, games)
    listed = json.loads(kubernetes_secrets(settings, games, "kifu"))["items"]
    secrets = {item["metadata"]["name"]: item["stringData"] for item in listed}
    for game in games:
        (file,) = (tmp_path / f"game.{game}").iterdir()
        assert KeyRing.load(file).versions == (ring.current().for_game(game),)
        assert secrets[f"game.{game}"] == {"keys.json": file.read_text()}
    assert KeyRing.load(tmp_path / "gateway" / "keys.json") == ring.part_for("gateway")
    assert KeyRing.load(settings.key_path) == ring


@pytest.mark.parametrize("game", ["../up", "game.nats", "Chess"])
def test_a_name_that_is_no_games_is_refused(tmp_path, game):
    with pytest.raises(SetupError, match="is not a game's id"):
        write_for_compose(Settings(data=tmp_path), tmp_path, [game])
    assert not list(tmp_path.iterdir())


def test_kubernetes_secrets_need_the_whole_ring_and_leave_it_out(tmp_path):
    with pytest.raises(SetupError, match="kifu keys init"):
        kubernetes_secrets(Settings(data=tmp_path), GAMES, "games")
    (ring := KeyRing.new()).save(tmp_path / "keys.json")
    printed = kubernetes_secrets(Settings(data=tmp_path), GAMES, "games")
    assert {item["metadata"]["namespace"] for item in json.loads(printed)["items"]} == {"games"}
    assert ring.versions[0].seed not in printed and ring.versions[0].signing not in printed


async def test_the_nats_of_a_data_folder_takes_the_deployments_certificate(tmp_path):
    nats_program()
    settings = Settings(data=tmp_path, **make_certificates(tmp_path / "tls")._asdict())
    folder = DataFolder(tmp_path)
    folder.ring(settings)
    folder.nats_store.mkdir()
    async with reach(settings) as deployment:
        assert await deployment.store.games() == []


@pytest.mark.parametrize(
    ("setting", "value", "said"),
    [
        ("nats_url", "nats://writer:hush-hush@127.0.0.1:1", "A login goes in KIFU_NATS_USER"),
        ("nats_password", "hush-hush", "refused the login reader"),
        ("projection_db", "postgresql://u:hush-hush@127.0.0.1:port/db", "is not a URL"),
        ("projection_db", "postgresql://u:hush@hush@127.0.0.1:1/db", "write @ as %40"),
        ("key_file", None, "is damaged"),
    ],
)
def test_a_start_up_error_names_its_cause_and_no_secret(tmp_path, setting, value, said):
    with LocalNats(tmp_path / "nats") as nats:
        nats.ring.save(tmp_path / "keys.json")
        (cut_short := tmp_path / "cut.json").write_bytes(nats.ring.encode()[:-9])
        sound = {"data": tmp_path, "nats_url": nats.url, "port": free_port(), "grpc_port": 0}
        env = environment(**sound | {setting: value or cut_short}, log_level="debug")
        failed = kifu("service", "projection", env=env)
    assert failed.returncode == 1 and said in failed.stderr
    logged = failed.stdout + failed.stderr + nats.output.read_text()
    secrets = ["hush", *re.findall("[0-9a-f]{64}", nats.ring.encode().decode())]
    assert [secret for secret in secrets if secret in logged] == []
