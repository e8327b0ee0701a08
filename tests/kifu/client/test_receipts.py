import json
import re

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from kifu._domain.proof import signed_text
from kifu.client import BadReceipt, Client, HistoryDiverged, KifuError
from kifu.v1.match_pb2 import MoveResult, Receipt
from tests.support.club import Seated
from tests.support.terminal import kifu


def edited(kind, change):
    def edit(body):
        change(message := kind.FromString(body))
        return message.SerializeToString()

    return edit


def another_hash(message):
    message.hash = "ab" * 32


def another_version(receipt):
    receipt.version -= 1


def no_signature(receipt):
    receipt.signature = "not hex"


def a_throwaway_key(receipt):
    key = Ed25519PrivateKey.generate()
    text = signed_text("receipt", receipt.match_id, receipt.version, bytes.fromhex(receipt.hash))
    receipt.signature = key.sign(text).hex()
    receipt.public_key = key.public_key().public_bytes_raw().hex()


def test_each_command_leaves_a_receipt_that_verify_reads(server, pair, tmp_path):
    file, record = tmp_path / "receipts.jsonl", tmp_path / "match.json"
    table = Seated([Client(server.url, p.token, receipts=file) for p in pair], private=True)
    table.play(2)
    table.end()
    kept = [json.loads(line) for line in file.read_text().splitlines()]
    assert [receipt["version"] for receipt in kept] == [1, 2, 1, 3, 4, 5, 6]
    assert [receipt["version"] for receipt in kept if "entropy" in receipt] == [2, 3]
    record.write_bytes(pair[0].get_record_file(table.id))
    verified = kifu("verify", record, "--receipt", file)
    assert verified.code == 0 and re.search(r"\b[67] receipts", verified.out), verified.out


@pytest.mark.parametrize("change", [another_hash, another_version, no_signature, a_throwaway_key])
def test_a_receipt_that_proves_nothing_is_refused_and_not_kept(front, pair, tmp_path, change):
    match = Seated(pair).start
    front.spoil("/receipts/", edited(Receipt, change))
    with Client(front.url, receipts=tmp_path / "kept") as client, pytest.raises(BadReceipt):
        client.get_receipt(match.match_id, match.version, match.hash)
    assert (tmp_path / "kept").read_text() == ""


def test_an_answer_whose_hash_the_server_will_not_sign_is_an_error(front, pair, tmp_path):
    player, match = Seated(pair).turn()
    front.spoil("/moves", edited(MoveResult, another_hash))
    client = Client(front.url, player.token, receipts=tmp_path / "kept")
    with client, pytest.raises(HistoryDiverged):
        client.make_move(match.match_id, match.legal_moves[0])


def test_a_file_that_cannot_be_written_is_named_before_any_move(tmp_path):
    with pytest.raises(FileNotFoundError):
        Client(receipts=tmp_path / "no" / "folder")


def test_a_file_that_can_no_longer_be_written_is_named_with_the_command(server, pair, tmp_path):
    table = Seated(pair)
    with Client(server.url, pair[0].token, receipts=(file := tmp_path / "kept")) as client:
        file.unlink()
        file.mkdir()
        with pytest.raises(KifuError, match="can't be saved in") as raised:
            client.resign_match(table.id, command_id="mine")
    assert (raised.value.reason, raised.value.command_id) == ("receipt_not_saved", "mine")
