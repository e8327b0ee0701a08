"""Whoever was erased after a backup stays erased when it is restored."""

import pytest

from kifu._accounts import players, revocations, server_keys
from kifu._runtime.settings import Settings
from tests.support.backups import Club, files_in, writing_accounts
from tests.support.terminal import kifu


@pytest.fixture
def revoked(club, backup):
    """After the backup, a guest and a host's user are erased, and the server key is revoked."""
    with writing_accounts(club.settings) as db:
        newcomer = players.add_guest(db, "Came And Went").player_id
        for player_id in (club.players[2], club.host_user, newcomer):
            players.erase(db, player_id, club.ring.id_key, player_id)
        server_keys.withdraw(db, club.key_id)
        return revocations.since(db, 0)


def restore(club, backup, *flags):
    """Gives the command's answer, and the revocations of what it restored."""
    new = club.data.with_name("new")
    told = kifu("restore", backup, "--data", new, "--json", *flags).json
    assert (told["erasedAgain"], told["revokedAgain"]) == (2, 1)
    stored = b"".join(files_in(new).values())
    assert "花子".encode() in stored
    for erased in (b"Leaves Later", b"Host's User", b"user-17"):
        assert erased not in stored
    with writing_accounts(Settings(data=new)) as db:
        return told, revocations.since(db, 0)


@pytest.mark.parametrize("source", ["folder", "url", "backup"])
def test_erasures_come_from_what_is_left_of_the_deployment(club, backup, revoked, tmp_path, source):
    named = {"folder": club.data, "url": club.settings.accounts_url, "backup": tmp_path / "b.zip"}
    kifu("backup", named["backup"], "--data", club.data)
    assert restore(club, backup, "--erasures-from", named[source])[1] == revoked


def test_later_backups_in_the_same_folder_are_used_unasked(club, backup, revoked, tmp_path):
    later, cut = backup.with_name("tuesday.zip"), backup.with_name("wednesday.zip")
    kifu("backup", later, "--data", club.data)
    kifu("backup", backup.with_name("theirs.zip"), "--data", Club(tmp_path / "other").data)
    cut.write_bytes(later.read_bytes()[:500])
    backup.with_name("notes.txt").write_text("Not a backup.")
    told, kept = restore(club, backup)
    assert (told["erasuresFrom"], told["unreadableBackups"]) == ([str(later)], [str(cut)])
    assert kept == revoked


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_erasures_come_from_a_list_of_ids(club, backup, tmp_path, encoding):
    ids = [club.players[2], club.host_user, club.key_id]
    (tmp_path / "ids").write_text(" \r\n\r\n".join(ids), encoding)
    _, kept = restore(club, backup, "--erasures-from", tmp_path / "ids")
    assert kept.keys() == {*ids, revocations.external_subject(club.ring.id_key, "user-17")}


def test_a_restore_that_knows_of_no_later_erasures_says_so(backup, tmp_path):
    assert "since then is back" in kifu("restore", backup, "--data", tmp_path / "new").out


def test_a_source_that_cannot_be_used_stops_the_restore(club, backup, tmp_path):
    (tmp_path / "ids").write_text(f"{club.players[0]}\nLeaves Later\n")
    for source, cause in [
        (Club(tmp_path / "other").data, "another deployment"),
        (backup.parent, "no accounts"),
        (tmp_path / "ids", "Line 2 of"),
        (tmp_path / "absent", "No such file"),
    ]:
        done = kifu("restore", backup, "--data", tmp_path / "new", "--erasures-from", source)
        assert (done.code, cause in done.err) == (1, True)
    assert not (tmp_path / "new").exists()
