"""A `kifu` process at a real terminal, at which a test types."""

import contextlib
import os
import pty
import subprocess
import threading

from tests.support.api import eventually
from tests.support.deployment import KIFU, environment


class AtTerminal:
    """Use it in a `with`."""

    def __init__(self, *arguments, **settings):
        self._near, far = pty.openpty()
        command = [*KIFU, *map(str, arguments)]
        env = environment(**settings) | {"COLUMNS": "200", "NO_COLOR": "1", "PYTHONUTF8": "1"}
        self.process = subprocess.Popen(command, stdin=far, stdout=far, stderr=far, env=env)
        os.close(far)
        self._shown, self._read_to = b"", 0
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.finish()
        os.close(self._near)

    @property
    def shown(self):
        return self._shown.decode(errors="replace").replace("\r\n", "\n")

    def expect(self, text):
        """Waits for the text to be shown, after whatever was expected last."""
        try:
            eventually(lambda: text in self.shown[self._read_to :] or not self._reader.is_alive())
        finally:
            assert text in self.shown[self._read_to :], self.shown
        self._read_to = self.shown.index(text, self._read_to) + len(text)
        return self

    def type(self, keys):
        os.write(self._near, keys.encode())
        return self

    def finish(self):
        code = self.process.wait(60)
        self._reader.join(60)
        return code

    def _read(self):
        with contextlib.suppress(OSError):
            while chunk := os.read(self._near, 65536):
                self._shown += chunk
