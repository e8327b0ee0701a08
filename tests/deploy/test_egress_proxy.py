"""Key sets and webhooks through a real HTTP proxy. Everything is on loopback."""

import ssl
import subprocess
from contextlib import contextmanager

import psutil

from tests.deploy.validators import find
from tests.host.issuer import CLAIMS_SETTINGS, Issuer, Signer
from tests.host.operating import bearer, seat_users, server_key
from tests.kifu_workers.receiver import Receiver
from tests.support.api import eventually, ok
from tests.support.certificates import make_certificates
from tests.support.deployment import Deployment
from tests.support.ports import free_port
from tests.support.programs import missing

PASSWORD = "hush4hush"


@contextmanager
def tinyproxy(folder, tunnels):
    """It tunnels only to the ports `tunnels`. Gives its URL, and the file that it logs to."""
    program, port = find("tinyproxy") or missing("tinyproxy is not installed"), free_port()
    lines = [f"Port {port}", "Listen 127.0.0.1", f"BasicAuth kifu {PASSWORD}", "LogLevel Connect"]
    lines += [f'LogFile "{folder}/proxy.log"', *(f"ConnectPort {one}" for one in tunnels)]
    (folder / "proxy.conf").write_text("\n".join([*lines, ""]))
    with subprocess.Popen([program, "-d", "-c", folder / "proxy.conf"]) as proxy:
        try:
            eventually(psutil.Process(proxy.pid).net_connections)
            yield f"kifu:{PASSWORD}@127.0.0.1:{port}", folder / "proxy.log"
        finally:
            proxy.kill()


def with_tls(site, files):
    """Gives the site's port."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(files.tls_cert, files.tls_key)
    site._server.socket = context.wrap_socket(site._server.socket, server_side=True)
    site.url = site.url.replace("http:", "https:")
    return site._server.server_port


def test_both_go_through_the_proxy_unless_no_proxy_names_the_host(tmp_path):
    files, issuer = make_certificates(tmp_path / "tls"), Issuer(Signer())
    secure, plain, direct, barred = (Receiver() for _ in range(4))
    tunnels = [with_tls(site, files) for site in (issuer, secure)]
    with_tls(barred, files)
    direct.url = direct.url.replace("127.0.0.1", "localhost")
    with tinyproxy(tmp_path, tunnels) as (proxy, log), issuer, secure, plain, direct, barred:
        env = {
            "HTTPS_PROXY": f"http://{proxy}",
            "HTTP_PROXY": proxy,
            "NO_PROXY": "a.test, localhost",
        }
        settings = CLAIMS_SETTINGS | {"jwks_url": issuer.url}
        kifu = Deployment(tmp_path / "kifu", env={"SSL_CERT_FILE": str(files.tls_ca)}, **settings)
        kifu.env = {k: v for k, v in kifu.env.items() if not k.lower().endswith("_proxy")} | env
        with kifu:
            ok(bearer(kifu, issuer.signers[0].token("north")).get("/v1/players/me"))
            host = server_key(kifu)
            for receiver in (secure, plain, direct, barred):
                receiver.register(host, types=["match.ended"])
            match_id, users = seat_users(host, "north", "south")
            ok(users[0].command(match_id, "resign"))
            for receiver in (secure, plain, direct):
                receiver.until_the_end(match_id)
            error = eventually(lambda: "".join(one["lastError"] for one in barred.deliveries()))
        assert error == "The request failed: the proxy answered with HTTP 403"
        assert PASSWORD not in kifu.output
        seen = log.read_text()
    assert all(f"CONNECT 127.0.0.1:{port}" in seen for port in tunnels)
    assert f"POST {plain.url}" in seen
    assert "POST http://localhost" not in seen
