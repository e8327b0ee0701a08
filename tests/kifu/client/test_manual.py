import re
import shlex

import pytest

from kifu.client import Client
from kifu_gateway.routes import ROUTES
from tests.support.plugins import ROOT, succeed
from tests.support.terminal import kifu

PAGE = (ROOT / "docs" / "integrate" / "client.md").read_text("utf-8")
USING_THE_HOSTS = """
const host = new Kifu({ url: process.argv[3], token: process.argv[2] });
const store = {
  cursor: async () => undefined,
  async save([notice]) {
    if (!notice) return host.abortMatch((await host.createMatch("bossa")).matchId);
    host.close();
    console.log(notice.type);
  },
};
await follow(host, store).catch((error) => { if (error.reason !== "closed") throw error });
const forged = new Request("http://host", { method: "POST", body: "{}" });
await receive(forged, "whsec_AAAA").catch((error) => console.log(error.reason));
"""


def test_the_examples_run(server, host, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KIFU_TOKEN", host.token)
    names = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if language == "python":
            exec(code.replace("http://127.0.0.1:8080", server.url), names)
        elif language == "sh":
            assert kifu(*shlex.split(code)[1:]).code == 0
    assert names["update"].match.ended and names["feed"].cursor


@pytest.mark.heavy
def test_the_javascript_examples_run(server, host, installed):
    playing, hosting = re.findall(r"```js\n(.*?)```", PAGE, re.DOTALL)
    script = playing.replace("http://127.0.0.1:8080", server.url) + hosting + USING_THE_HOSTS
    (installed / "manual.js").write_text(script)
    printed = succeed("node", "manual.js", host.token, server.url, cwd=installed)
    assert "winners" in printed and printed.endswith("match.ended\nbad_signature\n")


def test_every_call_has_its_operations_name_or_is_named():
    calls = [name for name in dir(Client) if name[0] != "_"]
    others = [name for name in calls if name.title().replace("_", "") not in ROUTES]
    assert [name for name in others if f"`{name}" not in PAGE] == []
