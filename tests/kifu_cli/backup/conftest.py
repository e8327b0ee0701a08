import pytest

from tests.support.backups import Club
from tests.support.terminal import kifu


@pytest.fixture(autouse=True)
def leave_logging_alone(monkeypatch):
    """The commands run in this process, where loggers would keep their captured output."""
    monkeypatch.setattr("kifu_cli.deployment.configure_logs", lambda *_: None)


@pytest.fixture
def club(tmp_path):
    return Club(tmp_path / "club")


@pytest.fixture
def backup(club, tmp_path):
    file = tmp_path / "backups" / "monday.zip"
    assert kifu("backup", file, "--data", club.data).code == 0
    return file
