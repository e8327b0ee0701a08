"""A stock Firefox, driven by WebDriver BiDi. Playwright needs commands that Debian's lacks."""

import itertools
import json
import shutil
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.support.api import eventually
from tests.support.programs import missing

_PREFERENCES = {"network.proxy.type": 0, "ui.prefersReducedMotion": 1, "fission.autostart": False}
_FIND = """[...document.querySelectorAll({selector})].find((one) =>
    one.checkVisibility() && one.textContent.includes({text}))"""


@contextmanager
def open_firefox(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        missing("Firefox is not installed")
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        told = profile / "WebDriverBiDiServer.json"
        port = json.loads(eventually(lambda: told.exists() and told.read_text()))["ws_port"]
        with connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=60) as socket:
            yield Firefox(socket)
    finally:
        process.terminate()
        process.wait(60)


class Firefox:
    """One tab. `errors` has every error on its console."""

    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, itertools.count(), []
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._tab = {"context": self._ask("browsingContext.create", type="tab")["context"]}

    def visit(self, url):
        self._ask("browsingContext.navigate", url=url, wait="complete", **self._tab)

    def read(self, expression):
        """The value of some JavaScript, which must be a string, a number or a boolean."""
        return self._evaluate(expression).get("value")

    def find(self, selector, text=""):
        """Waits for a visible element that has this text in it."""
        search = _FIND.format(selector=json.dumps(selector), text=json.dumps(text))
        centred = f"((one) => (one?.scrollIntoView({{block: 'center'}}), one))({search})"
        return {"sharedId": eventually(lambda: self._evaluate(centred).get("sharedId"))}

    def click(self, selector, text=""):
        origin = {"type": "element", "element": self.find(selector, text)}
        press = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *press)

    def press(self, key):
        self._act("key", *({"type": kind, "value": key} for kind in ("keyDown", "keyUp")))

    def _act(self, device, *actions):
        source = {"type": device, "id": device, "actions": actions}
        self._ask("input.performActions", actions=[source], **self._tab)

    def _evaluate(self, expression):
        """Gives nothing while one page makes way for the next."""
        asked = {"expression": expression, "target": self._tab, "awaitPromise": False}
        answer = self._exchange("script.evaluate", asked).get("result", {})
        assert answer.get("type") != "exception", answer["exceptionDetails"]["text"]
        return answer.get("result", {})

    def _ask(self, method, **params):
        answer = self._exchange(method, params)
        assert answer["type"] == "success", answer
        return answer["result"]

    def _exchange(self, method, params):
        asked = next(self._ids)
        self._socket.send(json.dumps({"id": asked, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(60))).get("id") != asked:
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        return message
