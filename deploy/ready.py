"""A container's health check: exits with 0 if its service is ready, and prints why if not."""

import http.client
import os
import ssl
import sys

host = os.environ["KIFU_HOST"].replace("0.0.0.0", "127.0.0.1")
port = int(os.environ.get("KIFU_PORT", "8080"))
certificate = "KIFU_PUBLIC_TLS_CERT" if sys.argv[1:] == ["--public"] else "KIFU_TLS_CERT"
connection = http.client.HTTPConnection(host, port, timeout=4)
if os.environ.get(certificate):
    # The service is in this same container, and nothing secret is sent.
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    connection = http.client.HTTPSConnection(host, port, timeout=4, context=trusting)
try:
    connection.request("GET", "/readyz")
    response = connection.getresponse()
    print(response.read().decode().strip())
except (OSError, http.client.HTTPException) as error:
    sys.exit(f"It does not answer: {error}.")
sys.exit(response.status != 200)
