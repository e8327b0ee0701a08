"""A server's certificate, which is read again when its files change."""

import ssl
import threading
import time
from pathlib import Path

import structlog

from kifu._errors import SetupError
from kifu._runtime.listening import Endpoint, read_pem

_LOOK_SECONDS = 1.0

log = structlog.get_logger()


class Certificate:
    """A renewed one serves new connections. Until it and its key are a pair, the old one does."""

    def __init__(self, cert: Path, key: Path | None) -> None:
        """Without a `key`, the certificate's file holds it too. Raises `SetupError`."""
        self._cert, self._key = cert, key or cert
        self._pems = self._read()
        self._context = self._load()
        self._looked_at = time.monotonic()
        self._trouble = ""
        # gRPC asks from threads of its own.
        self._lock = threading.Lock()

    def pems(self) -> tuple[bytes, bytes]:
        """The key and the certificate that are in force."""
        self._look()
        return self._pems

    def server_context(self) -> ssl.SSLContext:
        """A context that hands each handshake to the certificate that is then in force."""

        def choose(connection: ssl.SSLObject | ssl.SSLSocket, *_: object) -> None:
            self._look()
            connection.context = self._context

        self._context.sni_callback = choose
        return self._context

    def _look(self) -> None:
        with self._lock:
            if time.monotonic() - self._looked_at < _LOOK_SECONDS:
                return
            self._looked_at = time.monotonic()
            try:
                if (pems := self._read()) != self._pems:
                    self._context, self._pems = self._load(), pems
                    log.info("certificate_renewed", file=str(self._cert))
                self._trouble = ""
            except SetupError as error:
                if str(error) != self._trouble:
                    log.warning("certificate_not_renewed", cause=str(error))
                self._trouble = str(error)

    def _read(self) -> tuple[bytes, bytes]:
        return read_pem(self._key), read_pem(self._cert)

    def _load(self) -> ssl.SSLContext:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self._cert, self._key)
        except OSError as error:
            unpaired = isinstance(error, ssl.SSLError)
            cause = "it and its key are no pair" if unpaired else error.strerror
            raise SetupError(f"The certificate {self._cert} can't be used: {cause}.") from None
        return context


def server_tls(endpoint: Endpoint) -> ssl.SSLContext | None:
    if endpoint.tls_cert is None:
        return None
    return Certificate(endpoint.tls_cert, endpoint.tls_key).server_context()
