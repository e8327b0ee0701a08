"""Someone who has a fresh copy of the repository, and types what a page says into a shell."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.support.api import Caller, eventually, http_client
from tests.support.deployment import environment
from tests.support.plugins import ROOT
from tests.support.ports import free_ports

_OF_THE_TEST_RUN = ("PYTHON", "PYTEST", "VIRTUAL_ENV", "VENV", "MAKE", "MFLAGS", "ARGS")
_BLOCK = re.compile(r"(?:^`([^`\n]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def steps(page, until=None):
    """Its shell blocks, and for each block under a file's name, a script that replaces the file."""
    text = (ROOT / page).read_text("utf-8")
    if until:
        text = text[: text.index(f"\n## {until}\n")]
    return [
        f"test -f {path}\nprintf %s {shlex.quote(code)} > {path}\n" if path else code
        for path, language, code in _BLOCK.findall(text)
        if path or language == "sh"
    ]


def copy_repository(folder):
    """Without what git ignores, so with nothing installed."""
    names = [Path(pattern).name for pattern in (ROOT / ".gitignore").read_text().splitlines()]
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", *names))


class Reader:
    """Use it in a `with`. Free ports stand in for the pages' 8080 and 9000."""

    def __init__(self, folder, scratch):
        self.folder, self._scratch, self._terminals = folder, scratch, []
        port, grpc_port, club_port = free_ports(3)
        self._ports = {"8080": str(port), "9000": str(club_port)}
        self.club_url = f"http://127.0.0.1:{club_port}"
        self.http = http_client()
        self.stranger = Caller(self.http, f"http://127.0.0.1:{port}")
        ours = str(Path(sys.executable).parent)
        inherited = environment(port=port, grpc_port=grpc_port)
        self._env = {
            name: value
            for name, value in inherited.items()
            if not name.startswith(_OF_THE_TEST_RUN)
        }
        path = [one for one in os.get_exec_path() if one != ours]
        # With nats-server at hand, `make install` does not download it.
        self._env["PATH"] = os.pathsep.join([*path, str(ROOT / ".tools")])
        self._env["PYTHON"] = os.path.realpath(sys.executable)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for terminal in self._terminals:
            with suppress(ProcessLookupError):
                os.killpg(terminal.pid, signal.SIGKILL)
            terminal.wait()
        self.http.close()

    def run(self, *scripts):
        """In one new terminal. Gives what they printed, and each command must succeed."""
        terminal, printed = self._open(scripts)
        assert terminal.wait() == 0, printed()
        return printed()

    def leave_running(self, *scripts, until):
        """The same, where the last command is a server that prints `until` when it is ready."""
        terminal, printed = self._open(scripts)
        eventually(lambda: until in printed() or terminal.poll() is not None, 280)
        assert terminal.poll() is None, printed()
        return printed()

    def _open(self, scripts):
        script = re.sub(r"\b(8080|9000)\b", lambda port: self._ports[port[0]], "\n".join(scripts))
        output = self._scratch / f"terminal-{len(self._terminals)}.log"
        with output.open("wb") as file:
            terminal = subprocess.Popen(
                ["bash", "-e", "-o", "pipefail", "-c", script],
                cwd=self.folder,
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        self._terminals.append(terminal)
        return terminal, lambda: output.read_text("utf-8", errors="replace")
