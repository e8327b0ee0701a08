"""What tests need from the machine."""

import os
from functools import cache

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
