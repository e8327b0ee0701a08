"""What tests need from the machine, and from its processes."""

import os
import sys
import time
from contextlib import suppress
from functools import cache

import psutil
import pytest


def missing(reason):
    """Skips the test, except in CI, which installs everything."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@cache
def docker_answers():
    import docker

    try:
        client = docker.from_env(timeout=5)
        client.ping()
        client.close()
    except (docker.errors.DockerException, OSError):
        return False
    return True


def freeze(pid):
    """SIGSTOP. Until each thread has noticed it, the process can still answer a request."""
    process = psutil.Process(pid)
    process.suspend()
    for thread in [one.id for one in process.threads()] if sys.platform == "linux" else [pid]:
        with suppress(psutil.NoSuchProcess):
            while psutil.Process(thread).status() != psutil.STATUS_STOPPED:
                time.sleep(0.001)
