"""Both SDKs behind one face, so that a case is written once.

Calls have JavaScript's names and options, and answers are in the JSON shape.
"""

import base64
import itertools
import json
import shutil
import subprocess
from collections.abc import Iterable
from datetime import datetime
from functools import partial
from pathlib import Path

from google.protobuf.message import Message

from kifu import _json
from kifu._runtime.rpc import snake_case
from kifu._schema import LearntSchema
from kifu.client import Client, KifuError
from kifu.v1 import notices_pb2, table_pb2
from tests.support.plugins import ROOT, succeed
from tests.support.programs import missing

SCRIPTS = Path(__file__).with_name("js")
_ENUMS = dict(table_pb2.Level.items() + table_pb2.Status.items()) | dict(
    notices_pb2.Delivery.State.items()
)


def install_package(folder):
    """Packs @kifu/client, and installs it in an empty folder beside the tests' scripts."""
    if not shutil.which("npm"):
        missing("Node.js and npm are not installed.")
    succeed("npm", "pack", "--pack-destination", folder, cwd=ROOT / "libs" / "js")
    [package] = folder.glob("*.tgz")
    (folder / "package.json").write_text('{"private": true, "type": "module"}')
    succeed("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", package, cwd=folder)
    shutil.copytree(SCRIPTS, folder, dirs_exist_ok=True)
    return folder


class PythonSdk:
    def __init__(self, folder):
        self._files = (folder / f"receipts-{n}.jsonl" for n in itertools.count())

    def connect(self, url, token="", *, receipts=False, **options):
        file = next(self._files) if receipts else None
        return _PythonClient(Client(url, token, receipts=file, **options), file)


class _PythonClient:
    def __init__(self, client, file):
        self._client, self._file = client, file

    def saved(self):
        return [json.loads(line) for line in self._file.read_text().splitlines()]

    def __getattr__(self, name):
        return partial(self._call, name)

    def _call(self, name, /, *arguments, **options):
        options |= options.pop("clock", {})
        if "reserved" in options:
            options["reserved"] = {seat["seat"]: seat["externalId"] for seat in options["reserved"]}
        if name == "watch" and isinstance(arguments[0], list):
            arguments = arguments[0]
        named = {"from_" if key == "from" else snake_case(key): one for key, one in options.items()}
        given = getattr(self._client, snake_case(name))(
            *map(_from_json, arguments), **{key: _from_json(one) for key, one in named.items()}
        )
        return self._as_json(given)

    def _as_json(self, given):
        if isinstance(given, notices_pb2.Feed):
            notices = [self._notice(notice) for notice in given.notices]
            return {"notices": notices, "cursor": given.cursor}
        if isinstance(given, Message):
            is_record = given.DESCRIPTOR.name == "Record"
            return _json.to_dict(given, LearntSchema(given.schema) if is_record else None)
        if hasattr(given, "to_dict"):
            place = {"version": given.version, "hash": given.hash}
            return given.to_dict() | place
        if isinstance(given, bytes):
            return given.decode()
        if isinstance(given, list):
            return [self._as_json(item) for item in given]
        if isinstance(given, Iterable) and not isinstance(given, str):
            return map(self._as_json, given)
        return given

    def _notice(self, notice):
        entry = self._client.entry_of(notice)
        notice.data.ClearField("entry")
        plain = _json.to_dict(notice)
        plain["data"] |= {"entry": entry.to_dict()} if entry else {}
        return plain


def _from_json(value):
    return _ENUMS.get(value, value) if isinstance(value, str) else value


class JavaScriptSdk:
    """A Node.js process that has the packed SDK. Use it in a `with`."""

    def __init__(self, folder):
        pipe = subprocess.PIPE
        self._node = subprocess.Popen(
            ["node", "driver.js"], cwd=folder, stdin=pipe, stdout=pipe, encoding="utf-8"
        )
        self.module = _Remote(self, 0)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._node.kill()
        self._node.communicate()

    def connect(self, url, token="", **options):
        return self.module.connect(url=url, token=token, **options)

    def call(self, target, method, /, *arguments, **options):
        call = {"target": target, "method": method, "args": [*arguments, *filter(None, [options])]}
        print(json.dumps(call, default=_as_text), file=self._node.stdin, flush=True)
        reply = json.loads(self._node.stdout.readline())
        if reply.get("fault") == "TimeoutError":
            raise TimeoutError
        assert "fault" not in reply, reply["stack"]
        if refusal := reply.get("error"):
            error = KifuError(*map(refusal.get, ["code", "reason", "message", "retryAfterSeconds"]))
            error.match_id, error.command_id = refusal["matchId"], refusal["commandId"]
            raise error
        return _Remote(self, reply["object"]) if "object" in reply else reply["result"]


def _as_text(value):
    return value.isoformat() if isinstance(value, datetime) else base64.b64encode(value).decode()


class _Remote:
    def __init__(self, sdk, number):
        self._call = partial(sdk.call, number)

    def __getattr__(self, name):
        return partial(self._call, name)

    def __iter__(self):
        return self

    def __next__(self):
        if (step := self._call("next"))["done"]:
            raise StopIteration
        return step["value"]
