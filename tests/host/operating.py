"""An operator and a host's back end. `kifu keys` runs in this process, which spares its start."""

import json
from unittest import mock

from typer.testing import CliRunner

from kifu_cli.commands.keys import app
from tests.support.api import Caller, ok


def keys(deployment, *arguments):
    """What `kifu keys ... --json` prints, an object for each line."""
    arguments = [*arguments, "--json", "--data", str(deployment.data)]
    settings = {name: value for name, value in deployment.env.items() if name[:5] == "KIFU_"}
    # It would send this process's logs to the runner's stream for good.
    with mock.patch("kifu_cli.deployment.configure_logs"):
        result = CliRunner().invoke(app, arguments, env=settings, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def server_key(deployment, *scopes):
    [made] = keys(deployment, "create", *(f"--scope={scope}" for scope in scopes))
    return bearer(deployment, made["key"], made["keyId"])


def bearer(deployment, token, player_id=""):
    return Caller(deployment.http, deployment.url, token, player_id)


def user_of(host, external_id, name=""):
    session = ok(host.post("/v1/tokens", externalId=external_id, name=name))
    return Caller(host.http, host.url, session["token"], session["playerId"])


def seat_users(host, *external_ids, **terms):
    """A started match of the host's, and its players."""
    reserved = [{"seat": seat, "externalId": one} for seat, one in enumerate(external_ids)]
    match_id = ok(host.create("bossa", reserved=reserved, **terms))["matchId"]
    users = [user_of(host, one) for one in external_ids]
    for user in users:
        ok(user.command(match_id, "join"))
    return match_id, users


def files_holding(deployment, text):
    """Among its data and its output."""
    files = [path for path in deployment.folder.rglob("*") if path.is_file()]
    return [path.name for path in files if text.encode() in path.read_bytes()]
