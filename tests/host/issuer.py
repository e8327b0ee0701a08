"""A host's sign-in on loopback: keys that sign JWTs, and the address that publishes them."""

import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

ISSUER, AUDIENCE = "https://sign-in.example", "kifu"
CLAIMS_SETTINGS = {"jwt_issuer": ISSUER, "jwt_audience": AUDIENCE}

_NEW_KEY = {
    "RS256": lambda: rsa.generate_private_key(65537, 2048),
    "ES256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "ES384": lambda: ec.generate_private_key(ec.SECP384R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate,
}


def claims_for(user, **changes):
    """A claim that is set to None is left out."""
    now = int(time.time())
    claims = {"iss": ISSUER, "aud": AUDIENCE, "sub": user, "iat": now, "exp": now + 3600}
    claims |= {"jti": uuid.uuid4().hex} | changes
    return {name: value for name, value in claims.items() if value is not None}


class Signer:
    def __init__(self, algorithm="ES256", key_id=None, key=None):
        self.algorithm, self.key_id = algorithm, key_id or uuid.uuid4().hex
        self.key = key or _NEW_KEY[algorithm]()

    @property
    def jwk(self):
        form = jwt.get_algorithm_by_name(self.algorithm)
        return form.to_jwk(self.key.public_key(), as_dict=True) | {"kid": self.key_id}

    @property
    def pem(self):
        form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
        return self.key.public_key().public_bytes(*form)

    def token(self, user, **changes):
        payload = json.dumps(claims_for(user, **changes)).encode()
        return jwt.PyJWS().encode(payload, self.key, self.algorithm, {"kid": self.key_id})


class Issuer:
    """Use it in a `with`. `answer` replaces the key set by a status and a body."""

    def __init__(self, *signers):
        self.signers, self.answer, self.fetches = list(signers), None, 0
        self.awake = threading.Event()
        self.awake.set()
        issuer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                issuer.fetches += 1
                issuer.awake.wait(30)
                keys = json.dumps({"keys": [signer.jwk for signer in issuer.signers]}).encode()
                status, body = issuer.answer or (200, keys)
                self.send_response(status)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}/jwks.json"
        self.settings = CLAIMS_SETTINGS | {"jwks_url": self.url}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()
