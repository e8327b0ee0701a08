import re
import shlex

from kifu.client import Client
from tests.support.plugins import ROOT
from tests.support.terminal import kifu

PAGE = (ROOT / "docs" / "integrate" / "client.md").read_text("utf-8")


def test_the_examples_run(server, host, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KIFU_TOKEN", host.token)
    names = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if language == "python":
            exec(code.replace("http://127.0.0.1:8080", server.url), names)
        else:
            assert kifu(*shlex.split(code)[1:]).code == 0
    assert names["update"].match.ended and names["feed"].cursor


def test_every_call_is_named():
    assert [name for name in dir(Client) if name[0] != "_" and f"`{name}" not in PAGE] == []
