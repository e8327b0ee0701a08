"""A process that can be killed, frozen and started again, and that never outlives the run."""

import asyncio
import contextlib
import ctypes
import signal
import subprocess
import sys

import psutil

from tests.support.deployment import is_alive

_PR_SET_PDEATHSIG = 1


class Program:
    def __init__(self, name, command, folder, answers, **popen):
        """`answers` is awaited to learn whether it is ready."""
        self.name = name
        self.output = folder / f"{name}.log"
        self.answers = answers
        self.failed_starts = 0
        self._command = command
        self._popen = popen
        self._process = None

    def start(self):
        prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None
        with self.output.open("ab") as output:
            self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                preexec_fn=prctl and (lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)),
                **self._popen,
            )

    @property
    def running(self):
        return self._process is not None and self._process.poll() is None

    async def ready(self):
        """One that gives up while others are down is started again, as a supervisor would."""
        while not await self.answers():
            if not self.running:
                self.failed_starts += 1
                assert self.failed_starts < 10, self.output.read_text(errors="replace")[-2000:]
                self.start()
            await asyncio.sleep(0.1)

    def freeze(self):
        return self._signal_family(signal.SIGSTOP)

    def thaw(self):
        self._signal_family(signal.SIGCONT)

    def kill(self):
        """Gives the processes that were killed."""
        family = self.freeze()  # So that none forks meanwhile.
        for member in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
        if self._process:
            self._process.wait()
        return family

    async def crash(self):
        family = self.kill()
        while any(map(is_alive, family)):
            await asyncio.sleep(0.02)

    async def stop(self, number=signal.SIGTERM):
        """Gives the exit code."""
        self._process.send_signal(number)
        while self.running:
            await asyncio.sleep(0.02)
        return self._process.returncode

    def _signal_family(self, number):
        if not self.running:
            return []
        parent = psutil.Process(self._process.pid)
        parent.send_signal(number)
        children = parent.children(recursive=True)
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                child.send_signal(number)
        return [parent, *children]
