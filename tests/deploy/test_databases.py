"""Databases as hosts have them: behind a pooler, or too old."""

import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from tests.deploy.validators import ROOT
from tests.host.operating import seat_users, server_key, user_of
from tests.kifu_workers.receiver import Receiver
from tests.support.api import eventually, ok
from tests.support.deployment import Deployment, environment, kifu
from tests.support.ports import free_port
from tests.support.programs import missing

POOLER = """
[databases]
* = host={server.hostname} port={server.port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = plain
auth_file = {folder}/users
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
"""


@contextmanager
def pooled(url):
    """The same database through PgBouncer, which gives each transaction another session."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    program, server, port = (
        program or missing("PgBouncer is not installed"),
        urlsplit(url),
        free_port(),
    )
    # It won't run as root, and another user can't reach into pytest's folders.
    with tempfile.TemporaryDirectory(prefix="kifu-pooler-") as name:
        (folder := Path(name)).chmod(0o755)
        (folder / "users").write_text(f'"{server.username}" "{server.password}"\n')
        (folder / "ini").write_text(POOLER.format(server=server, port=port, folder=folder))
        for file in folder.iterdir():
            file.chmod(0o644)
        user = ["--user", "nobody"] if os.geteuid() == 0 else []
        with subprocess.Popen([program, *user, folder / "ini"]) as pooler:
            try:
                eventually(psutil.Process(pooler.pid).net_connections)
                yield url.replace(f"{server.hostname}:{server.port}", f"127.0.0.1:{port}")
            finally:
                pooler.kill()


def test_everything_works_through_pgbouncer_in_transaction_mode(tmp_path, postgres_url):
    with (
        pooled(postgres_url) as url,
        Deployment(tmp_path, accounts_db=url, projection_db=url) as deployment,
        Receiver() as receiver,
        ThreadPoolExecutor(6) as pool,
    ):
        receiver.register(host := server_key(deployment))
        users = list(pool.map(lambda n: user_of(host, f"user-{n}"), range(60)))
        assert len({user.id for user in users}) == 60
        match_id, seated = seat_users(host, "user-0", "user-1")
        ok(seated[0].command(match_id, "resign"))
        receiver.until_the_end(match_id)
        eventually(lambda: match_id in host.get("/v1/matches", status="STATUS_ENDED").text)
        pages = pool.map(lambda _: ok(host.get("/v1/matches"))["matches"], range(60))
        assert {page[0]["matchId"] for page in pages} == {match_id}
        assert "_failed" not in deployment.output


def test_an_old_sqlite_is_refused_at_the_start_with_the_reason(tmp_path):
    if not (library := ROOT / ".tools" / "old-sqlite" / "lib" / "libsqlite3.so.0").exists():
        missing("SQLite 3.34 is not installed: run deploy/get-validators.sh")
    flags = ["--data", tmp_path, "--port", free_port(), "--grpc-port", 0]
    # This Python was built for a later one, which supplies the few functions that 3.34 lacks.
    own = [one.path for one in psutil.Process().memory_maps() if "libsqlite3" in one.path]
    result = kifu(
        "serve", *flags, env=environment() | {"LD_PRELOAD": " ".join([str(library), *own])}
    )
    assert (result.returncode, result.stdout) == (1, "")
    assert "needs SQLite 3.35 or newer, and this Python has 3.34.0" in result.stderr
    assert "Traceback" not in result.stderr
