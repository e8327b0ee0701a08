"""A private authority, and a certificate from it for loopback."""

import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

_AUTHORITIES = {}


class Certificates(NamedTuple):
    """Named like the settings, so that `**found._asdict()` turns TLS on."""

    tls_ca: Path
    tls_cert: Path
    tls_key: Path


def make_certificates(folder, addresses=("127.0.0.1",)):
    """Called again for a folder, it renews the certificate and its key under the same authority."""
    folder.mkdir(parents=True, exist_ok=True)
    new_ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    ca_key = _AUTHORITIES.setdefault(folder, new_ca_key)
    now = datetime.now(UTC)

    def certify(name, public_key, *extensions):
        builder = x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string("CN=test authority"),
            subject_name=x509.Name.from_rfc4514_string(f"CN={name}"),
            public_key=public_key,
            serial_number=x509.random_serial_number(),
            not_valid_before=now - timedelta(days=1),
            not_valid_after=now + timedelta(days=1),
        )
        for extension in (
            x509.SubjectKeyIdentifier.from_public_key(public_key),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()),
            *extensions,
        ):
            builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints))
        return builder.sign(ca_key, hashes.SHA256()).public_bytes(Encoding.PEM)

    signs_certificates = x509.KeyUsage(*[False] * 5, True, True, False, False)
    authority = x509.BasicConstraints(ca=True, path_length=0)
    loopback = [x509.DNSName("localhost"), *(x509.IPAddress(ip_address(a)) for a in addresses)]
    files = Certificates(folder / "ca.pem", folder / "cert.pem", folder / "key.pem")
    files.tls_ca.write_bytes(
        certify("test authority", ca_key.public_key(), authority, signs_certificates)
    )
    files.tls_cert.write_bytes(
        certify("localhost", key.public_key(), x509.SubjectAlternativeName(loopback))
    )
    files.tls_key.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    return files


def certificate_at(host, port, greeting=None):
    """The one that a port serves. NATS and PostgreSQL exchange a `greeting` in the clear first."""
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    trusting.set_alpn_protocols(["h2"] if port == 50051 else [])
    with socket.create_connection((host, port), timeout=60) as connection:
        if greeting is not None:
            connection.sendall(greeting)
            connection.recv(65536)
        with trusting.wrap_socket(connection) as secure:
            return secure.getpeercert(binary_form=True)
