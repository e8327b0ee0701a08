"""Each guide and example is followed to the letter, with only what its page says to install."""

import json
import os
import re
import shutil

import pytest

from tests.support.api import Caller, Table, eventually, ok
from tests.support.programs import missing
from tests.support.reader import Reader, copy_repository, steps

pytestmark = pytest.mark.heavy  # It needs a package index.

READY = "Kifu is ready"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Every page begins with `make install`, so that runs once, and each starts from its result."""
    if not all(map(shutil.which, ("make", "curl", "jq"))):
        missing("make, curl and jq are not all installed")
    scratch = tmp_path_factory.mktemp("reader")
    folder, kept = scratch / "kifu", scratch / "installed"
    copy_repository(folder)
    with Reader(folder, scratch) as reader:
        reader.run("make install", ".venv/bin/kifu demo")  # The demo fills the bytecode cache.
    return folder, folder.rename(kept)


@pytest.fixture
def reader(installed, tmp_path):
    folder, kept = installed
    # A virtual environment works only where it was made.
    shutil.copytree(kept, folder, symlinks=True, copy_function=os.link)
    with Reader(folder, tmp_path) as reader:
        yield reader
    shutil.rmtree(folder)


def steps_of(page, until=None):
    found = steps(page, until)
    assert found[0].startswith("make install\n")
    return found


def played_by_guests(reader, game, seats):
    sessions = [ok(reader.stranger.post("/v1/players", name="Guest")) for _ in range(seats)]
    players = [Caller(reader.http, reader.stranger.url, one["token"]) for one in sessions]
    return Table(players, game, seatCount=seats).play()


def test_the_integration_guide_and_its_club(reader):
    serve, club, *calls, keys = steps_of("docs/integrate/getting-started.md", "The support desk")
    reader.leave_running(serve, until=READY)
    reader.leave_running(club, until="The club is open")

    def ask(path, **form):
        return ok(reader.http.post(reader.club_url + path, data=form))

    reader.http.post(f"{reader.club_url}/sign-in", data={"name": "North", "password": "secret"})
    match_id = ask("/bookings", game="bossa")["matchId"]
    member = Caller(reader.http, reader.stranger.url, ask("/table-token")["token"])
    ok(member.command(match_id, "join"))
    ok(member.command(match_id, "resign"))
    lobby = f"{reader.club_url}/lobby"
    result = eventually(lambda: ok(reader.http.get(lobby))["bookings"][0]["result"])
    assert result == "The bot won (resigned)"

    quiet_curl = 'curl() { command curl --silent --show-error --fail-with-body "$@"; echo; }'
    session, match = re.findall(r"^{.*", reader.run(quiet_curl, *calls), re.MULTILINE)
    player = Caller(reader.http, reader.stranger.url, json.loads(session)["token"])
    joined = ok(player.command(json.loads(match)["matchId"], "join"))
    assert joined["seats"][0]["playerId"] == json.loads(session)["playerId"]

    key_id = "$(kifu keys create spare --json | jq -r .keyId)"
    printed = reader.run("source .venv/bin/activate", keys.replace("KEY_ID", key_id))
    assert "billing" in printed and "outside" in printed


def test_the_game_tutorial(reader):
    tutorial = steps_of("docs/add-a-game/write-a-game.md", "What `kifu check` checks")
    printed = reader.leave_running(*tutorial, until=READY)
    assert "3 passed" in printed
    assert "goofspiel passes" in printed
    assert "100 games of 10 moves" in printed
    ended = played_by_guests(reader, "goofspiel", 3)
    assert (ended["status"], ended["version"]) == ("STATUS_ENDED", 1 + 3 + 3 * 5)


def test_liars_dice(reader):
    play, change = steps_of("examples/liars_dice/README.md")
    assert "liars_dice passes" in reader.leave_running(play, until=READY)
    assert played_by_guests(reader, "liars_dice", 2)["status"] == "STATUS_ENDED"
    assert " passed" in reader.run(change)


def test_the_knockout_finds_a_champion_and_when_run_again_its_own_matches(reader):
    serve, tournament = steps_of("examples/knockout/README.md")
    reader.leave_running(serve, until=READY)
    once_more = tournament.splitlines()[-1]
    printed = reader.run(tournament, "echo ---", once_more, "echo ---", "echo $KIFU_TOKEN")
    said, again, key = printed.split("---\n")
    results = re.findall(r"(Entrant \d) v (Entrant \d): (Entrant \d) \((\w+)\)", said)
    assert len(results) == 7
    assert ("Entrant 1", "Entrant 8", "Entrant 1", "no_show") in results
    assert ("Entrant 2", "Entrant 7", "Entrant 2", "timed_out") in results
    assert ("Entrant 3", "Entrant 6", "Entrant 3", "adjudicated") in results
    assert said.endswith(f"The champion is {results[-1][2]}.\n")
    assert sorted(said.splitlines()[-8:]) == sorted(again.splitlines())

    host = Caller(reader.http, reader.stranger.url, key.strip())
    eventually(lambda: len(ok(host.get("/v1/matches", status="STATUS_ENDED"))["matches"]) == 7)
    assert len(ok(host.get("/v1/matches"))["matches"]) == 7
