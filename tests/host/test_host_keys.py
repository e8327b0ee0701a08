"""The settings of the host's sign-in, and its keys in a PEM file."""

from contextlib import closing

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from kifu._accounts import MIGRATIONS, accounts_database, players
from kifu._errors import SetupError
from kifu._runtime.settings import Settings
from kifu._runtime.tasks import Tasks
from kifu_gateway.authentication.host_keys import HostKeys
from kifu_gateway.authentication.host_tokens import HostTokens
from kifu_gateway.gateway import host_issuer
from tests.host.issuer import CLAIMS_SETTINGS, Signer

SIGNER = Signer()
URL = {"jwks_url": "http://127.0.0.1/jwks.json"}


def host_keys(**settings):
    return HostKeys(host_issuer(Settings(**CLAIMS_SETTINGS | settings)), Tasks())


def from_file(tmp_path, data):
    (path := tmp_path / "host.pem").write_bytes(data)
    return host_keys(jwt_public_key=path)


def public_keys(keys):
    return [key.public for key in keys.fitting("any id", "ES256")]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({}, "needs either KIFU_JWKS_URL or KIFU_JWT_PUBLIC_KEY"),
        (URL | {"jwt_issuer": ""}, "needs KIFU_JWT_ISSUER"),
        (URL | {"jwt_audience": ""}, "needs KIFU_JWT_AUDIENCE"),
        (URL | {"jwt_public_key": "host.pem"}, "not both"),
        (URL | {"jwt_algorithms": "RS256 HS256"}, "can't have HS256"),
        (URL | {"jwt_algorithms": "none"}, "can't have none"),
        ({"jwks_url": "sign-in.example/jwks.json"}, "must be an https"),
        ({"jwks_url": "http://127.0.0.1:port/"}, "must be an https"),
        ({"jwt_public_key": "missing.pem"}, "missing.pem can't be read"),
    ],
)
def test_unfit_settings_are_refused_with_their_cause(settings, said):
    with pytest.raises(SetupError, match=said):
        host_keys(**settings)


def test_an_unfit_key_file_is_refused_with_its_cause(tmp_path):
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    files = [
        (SIGNER.key.private_bytes(*form, serialization.NoEncryption()), "holds a private key"),
        (Signer("ES384").pem, "fits none of KIFU_JWT_ALGORITHMS"),
        (Signer("RS256", key=rsa.generate_private_key(65537, 1024)).pem, "under 2048 bits"),
        (SIGNER.pem[:60] + SIGNER.pem[70:], "not a PEM file"),
        (b"", "not a PEM file"),
        (b"\xff\x80\x81", "not a PEM file"),
    ]
    for data, said in files:
        with pytest.raises(SetupError, match=said):
            from_file(tmp_path, data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n    ", " "])
def test_a_key_file_reads_alike_however_it_was_saved(tmp_path, encoding, line_end):
    data = SIGNER.pem.decode().replace("\n", line_end).encode(encoding)
    assert public_keys(from_file(tmp_path, data)) == [SIGNER.key.public_key()]


async def test_a_changed_key_file_is_followed_unless_it_is_damaged(tmp_path):
    keys, new = from_file(tmp_path, SIGNER.pem), Signer()
    for data, signers in (SIGNER.pem + new.pem, [SIGNER, new]), (new.pem, [new]), (b"", [new]):
        (tmp_path / "host.pem").write_bytes(data)
        await keys.look_again()
        assert public_keys(keys) == [signer.key.public_key() for signer in signers]


async def test_the_name_claim_can_be_ignored_and_one_audience_may_hold_a_space(tmp_path):
    (path := tmp_path / "host.pem").write_bytes(SIGNER.pem)
    keys = host_keys(jwt_public_key=path, jwt_name_claim="none", jwt_audience="Our Games")
    token = SIGNER.token("user", aud="Our Games", name="user@host.example", none="Nobody")
    with closing(accounts_database(f"sqlite:///{tmp_path}/accounts.db")) as accounts:
        accounts.migrate(MIGRATIONS)
        who = await HostTokens(keys, accounts, b"key", 64).identify(token, {"alg": "ES256"}, {})
        assert (await accounts.read(lambda db: players.find(db, [who.id])))[who.id].name == ""
