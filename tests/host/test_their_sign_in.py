"""The host's own JWTs, against a real gateway."""

import base64
import hmac
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import jwt
import pytest
from websockets.exceptions import ConnectionClosed

from tests.host.issuer import AUDIENCE, CLAIMS_SETTINGS, ISSUER, Issuer, Signer, claims_for
from tests.host.operating import bearer, server_key, user_of
from tests.support.api import Table, eventually, ok, refusal
from tests.support.deployment import Deployment, environment
from tests.support.deployment import kifu as run_kifu
from tests.support.postgres import LocalPostgres

SIGNERS = {algorithm: Signer(algorithm) for algorithm in ("RS256", "ES256", "EdDSA", "ES384")}
SIGNER = SIGNERS["ES256"]


@pytest.fixture(scope="module")
def issuer():
    with Issuer(*SIGNERS.values()) as started:
        yield started


@pytest.fixture(scope="module")
def kifu(tmp_path_factory, issuer):
    folder = tmp_path_factory.mktemp("sign-in")
    with Deployment(folder, guests="false", jwks_seconds=0.2, **issuer.settings) as started:
        yield started


@pytest.fixture(scope="module")
def host(kifu):
    return server_key(kifu)


def me(kifu, token):
    return bearer(kifu, token).get("/v1/players/me")


@contextmanager
def answering(issuer, status, body):
    """From the time at which the gateway has surely been given this answer."""
    issuer.answer, fetches = (status, body), issuer.fetches
    try:
        eventually(lambda: issuer.fetches > fetches + 1)
        yield
    finally:
        issuer.answer, fetches = None, issuer.fetches
        eventually(lambda: issuer.fetches > fetches + 1)


@pytest.mark.parametrize("algorithm", ["RS256", "ES256", "EdDSA"])
def test_a_jwt_signs_in_as_the_player_that_a_minted_token_does(kifu, host, algorithm):
    player = ok(me(kifu, SIGNERS[algorithm].token(f"user|{algorithm}", name="葵")))
    assert (player["name"], player["externalId"]) == ("葵", "")
    assert user_of(host, f"user|{algorithm}").id == player["playerId"]


def test_guests_can_be_turned_off(kifu):
    assert refusal(kifu.stranger.post("/v1/players", name="Guest")) == (403, "guests_off")


def test_the_name_follows_the_claim_and_stays_without_one(kifu):
    names = [None, "First", None, "Second", 7, "\u200b", "two\nlines\ud800" + "x" * 100]
    shown = [ok(me(kifu, SIGNER.token("renamed", name=name)))["name"] for name in names]
    assert shown == ["", "First", "First", "Second", "Second", "Second", "two lines?" + "x" * 54]


@pytest.mark.parametrize(
    "claims",
    [
        {"aud": ["other", AUDIENCE]},
        {"iat": None},
        {"iat": 0.5},
        {"iat": -(10**400)},
        {"sub": "é" * 256},
    ],
)
def test_claims_are_taken_in_each_form_that_the_standard_allows(kifu, claims):
    ok(me(kifu, SIGNER.token("user", **claims)))


def test_a_host_clock_that_is_a_little_ahead_locks_nobody_out(kifu):
    ahead = int(time.time()) + 30
    ok(me(kifu, SIGNER.token("user", iat=ahead, nbf=ahead)))


@pytest.mark.parametrize(
    ("claims", "word"),
    [
        ({"iss": "https://other.example"}, "issuer"),
        ({"iss": ISSUER[:-1]}, "issuer"),
        ({"iss": None}, "iss"),
        ({"aud": "other"}, "Audience"),
        ({"aud": None}, "aud"),
        ({"exp": None}, "exp"),
        ({"exp": "soon"}, "exp"),
        ({"exp": float("inf")}, "exp"),
        ({"nbf": 2**40}, "nbf"),
        ({"iat": 2**40}, "iat"),
        ({"iat": [1]}, "iat"),
        ({"sub": None}, "sub"),
        ({"sub": ""}, "sub"),
        ({"sub": 7}, "Subject"),
        ({"sub": "a\0b"}, "sub"),
        ({"sub": "\ud800"}, "sub"),
        ({"sub": "x" * 257}, "sub"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_wrong_claim_is_refused_by_name(kifu, claims, word):
    response = me(kifu, SIGNER.token("user", **claims))
    assert refusal(response) == (401, "bad_token")
    assert word in response.json()["message"]


def _signed_with_secret(header, secret):
    """PyJWT refuses to make these."""
    parts = [json.dumps(part).encode() for part in (header, claims_for("user"))]
    signed = b".".join(base64.urlsafe_b64encode(part).rstrip(b"=") for part in parts)
    signature = base64.urlsafe_b64encode(hmac.digest(secret, signed, "sha256")).rstrip(b"=")
    return (signed + b"." + signature).decode()


def test_a_token_does_not_choose_its_algorithm_or_its_key(kifu):
    rsa, own, claims = SIGNERS["RS256"], Signer(), claims_for("user")
    tokens = {
        "none": jwt.encode(claims, None, "none", {"kid": rsa.key_id}),
        "public key as secret": _signed_with_secret({"alg": "HS256", "kid": rsa.key_id}, rsa.pem),
        "algorithm that is no text": _signed_with_secret({"alg": ["RS256"]}, rsa.pem),
        "key id that is no text": _signed_with_secret({"alg": "RS256", "kid": [1]}, rsa.pem),
        "published, but not allowed": SIGNERS["ES384"].token("user"),
        "right key, other algorithm": Signer("PS256", rsa.key_id, rsa.key).token("user"),
        "other kind of key": Signer("ES256", rsa.key_id, SIGNER.key).token("user"),
        "key in the header": jwt.encode(claims, own.key, "ES256", {"jwk": own.jwk}),
    }
    got = {what: refusal(me(kifu, token)) for what, token in tokens.items()}
    assert got == dict.fromkeys(tokens, (401, "bad_token"))


def test_a_withdrawn_key_voids_its_tokens_and_closes_their_sockets(kifu, issuer):
    issuer.signers.append(passing := Signer())
    token = passing.token("user")
    eventually(lambda: me(kifu, token).is_success)
    with bearer(kifu, token).socket() as socket:
        issuer.signers.remove(passing)
        assert socket.next()["error"]["reason"] == "bad_token"
        with pytest.raises(ConnectionClosed):
            socket.next()
    assert refusal(me(kifu, token)) == (401, "bad_token")


@pytest.mark.parametrize(
    "answer",
    [(500, b""), (302, b""), (200, b"<html>"), (200, b"[]"), (200, b" " * 2**21)],
    ids=range(5),
)
def test_known_keys_stay_in_force_while_the_address_fails(kifu, issuer, answer):
    with answering(issuer, *answer):
        ok(me(kifu, SIGNER.token("a newcomer")))
        assert refusal(me(kifu, Signer().token("user"))) == (503, "unavailable")


def test_keys_that_are_unfit_are_passed_over_and_spoil_no_other(kifu, issuer):
    encrypting, leaked = Signer(), Signer()
    private = jwt.get_algorithm_by_name("ES256").to_jwk(leaked.key, as_dict=True)
    unfit = [7, {}, {"kty": "RSA"}, {"kty": "oct", "k": "c2VjcmV0"}, SIGNER.jwk | {"alg": []}]
    published = [*unfit, encrypting.jwk | {"use": "enc"}, private, SIGNER.jwk]
    with answering(issuer, 200, json.dumps({"keys": published}).encode()):
        ok(me(kifu, SIGNER.token("user")))
        for signer in (encrypting, leaked):
            assert refusal(me(kifu, signer.token("user"))) == (401, "bad_token")


def test_erasure_voids_earlier_jwts_and_a_later_sign_in_is_a_new_player(kifu):
    used, unused = (SIGNER.token("leaver", name="Leaver") for _ in range(2))
    timeless = SIGNER.token("leaver", iat=None)
    old = ok(me(kifu, used))["playerId"]
    ok(bearer(kifu, used).delete("/v1/players/me"))
    assert refusal(me(kifu, unused)) == (401, "token_revoked")
    new = ok(me(kifu, SIGNER.token("leaver", iat=int(time.time()) + 1)))
    assert new["playerId"] != old
    assert new["name"] == ""
    for token in (used, unused, timeless):
        assert refusal(me(kifu, token)) == (401, "token_revoked")


def test_a_new_key_works_at_once_and_unknown_ones_cause_few_fetches(tmp_path):
    with Issuer(SIGNER) as issuer, Deployment(tmp_path, **issuer.settings) as kifu:
        known = SIGNER.token("user")
        ok(me(kifu, known))
        issuer.signers.append(rotated := Signer())
        issuer.awake.clear()
        issuer.fetches = 0
        with ThreadPoolExecutor(8) as pool:
            waiting = [pool.submit(me, kifu, rotated.token(f"user {n}")) for n in range(8)]
            eventually(lambda: issuer.fetches)
            ok(me(kifu, known))
            assert not any(one.done() for one in waiting)
            issuer.awake.set()
            assert [one.result().status_code for one in waiting] == [200] * 8
        assert issuer.fetches == 1
        for _ in range(100):
            assert refusal(me(kifu, Signer().token("user"))) == (401, "bad_token")
        assert issuer.fetches < 20


@pytest.mark.heavy
def test_known_users_play_on_while_the_accounts_are_down(tmp_path):
    (pem := tmp_path / "host.pem").write_bytes(SIGNER.pem)
    settings = CLAIMS_SETTINGS | {"jwt_public_key": pem}
    with (
        LocalPostgres() as postgres,
        Deployment(tmp_path, accounts_db=postgres.url, **settings) as kifu,
    ):
        table = Table([bearer(kifu, SIGNER.token(user)) for user in "ab"], "bossa")
        postgres.stop()
        table.players = [bearer(kifu, SIGNER.token(user, name="Renamed")) for user in "ab"]
        assert table.play(moves=2)["version"] == 5
        newcomer = SIGNER.token("c")
        assert refusal(me(kifu, newcomer)) == (503, "unavailable")
        postgres.start()
        eventually(lambda: me(kifu, newcomer).is_success)


def test_a_gateway_with_half_of_the_settings_does_not_start(tmp_path):
    flags = "--port", 0, "--grpc-port", 0, "--data", tmp_path
    done = run_kifu("serve", *flags, env=environment(jwt_issuer=ISSUER, log_level="error"))
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert "KIFU_JWT_AUDIENCE and either KIFU_JWKS_URL or KIFU_JWT_PUBLIC_KEY." in line
