"""A game whose service runs from an environment of its own."""

import subprocess
import sys
import sysconfig
import venv
from contextlib import ExitStack, suppress

import httpx

from tests.support.api import Caller, Table, eventually, http_client, ok, refusal
from tests.support.deployment import environment
from tests.support.plugins import EXAMPLE, install
from tests.support.ports import free_ports
from tests.support.terminal import kifu

GAME = "liars_dice"


def environment_with_the_example(folder):
    """Gives its Python. It borrows Kifu from ours, to need no network."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    ours = sysconfig.get_path("purelib")
    (packages / "kifu.pth").write_text(f"import site; site.addsitedir({ours!r})\n")
    install(EXAMPLE, packages)
    return folder / "bin" / "python"


def test_a_gateway_that_cannot_import_a_game_learns_it_from_its_service(tmp_path, nats_server):
    pythons = dict.fromkeys(["gateway", "projection", "workers"], sys.executable)
    pythons[GAME] = environment_with_the_example(tmp_path / "venv")
    trial = subprocess.run([sys.executable, "-c", "import kifu_liars_dice"], capture_output=True)
    assert b"ModuleNotFoundError" in trial.stderr
    nats_server.ring.save(tmp_path / "keys.json")
    assert kifu("keys", "split", tmp_path, *pythons, "--data", tmp_path).code == 0
    ports = {name: free_ports(2) for name in pythons}

    with ExitStack() as stack:

        def start(name, **settings):
            port, grpc_port = ports[name]
            env = environment(data=tmp_path / name, port=port, grpc_port=grpc_port, **settings)
            process = subprocess.Popen([pythons[name], "-m", "kifu_cli", "service", name], env=env)
            stack.enter_context(process)
            stack.callback(process.kill)

        def status(path):
            with suppress(httpx.TransportError):
                return stranger.get(path).status_code

        def guest():
            session = ok(stranger.post("/v1/players", name="Guest"))
            return Caller(stranger.http, stranger.url, session["token"], session["playerId"])

        http = stack.enter_context(http_client())
        stranger = Caller(http, f"http://127.0.0.1:{ports['gateway'][0]}")
        others = {
            "games": f"{GAME}=127.0.0.1:{ports[GAME][1]}",
            "projection": f"127.0.0.1:{ports['projection'][1]}",
            "accounts_db": f"sqlite:///{tmp_path / 'accounts.db'}",
        }
        start("projection", nats_url=nats_server.url)
        start("workers", nats_url=nats_server.url, **others)
        start("gateway", rate_limit=0, **others)
        eventually(lambda: status("/healthz") == 200)
        assert refusal(guest().create(GAME))[0] == 503

        start(GAME, nats_url=nats_server.url)
        eventually(lambda: status(f"/v1/games/{GAME}") == status("/readyz") == 200)
        table = Table([guest(), guest()], GAME, options={"dice": 2})
        assert len(table.players[0].match(table.id)["view"]["myDice"]) == 2
        ended = table.play()
        assert ended["outcome"]["reason"] == "last_with_dice"
        assert "loses a die" in str(stranger.entries(table.id, language="en"))
        assert ok(stranger.get(f"/v1/matches/{table.id}/verification"))["sound"]
        assert "diceRolled" in stranger.get(f"/v1/matches/{table.id}/record").text
        eventually(lambda: table.id in stranger.get("/v1/matches", status="STATUS_ENDED").text)

        creator = guest()
        match_id = ok(creator.create(GAME, options={"dice": 1}))["matchId"]
        for level in ("LEVEL_CASUAL", "LEVEL_RANDOM"):
            ok(creator.command(match_id, "bots", level=level))
        assert eventually(lambda: creator.match(match_id).get("outcome"))["kind"] == "KIND_WIN"
