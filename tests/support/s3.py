"""A real S3 server: SeaweedFS, on loopback alone."""

import json
import secrets
import shutil
import subprocess
import urllib.request
from contextlib import suppress
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.support.api import eventually
from tests.support.ports import free_ports
from tests.support.programs import missing

BUCKET = "kifu"
_TOOLS = Path(__file__).parents[2] / ".tools" / "bin"


class LocalS3:
    """Runs within `with`. With `variables`, a client looks nowhere else for credentials."""

    def __init__(self, folder):
        program = shutil.which("weed", path=_TOOLS) or shutil.which("weed")
        if not program:
            missing("There is no SeaweedFS. Run scripts/get_s3.sh.")
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        parts = [f"{part}.port" for part in ("s3", "filer", "master", "volume")]
        ports = dict(zip([*parts, *(f"{p}.grpc" for p in parts)], free_ports(8), strict=True))
        self.port, self._filer_port = ports["s3.port"], ports["filer.port"]
        self._grpc_ports = {part.removesuffix(".port"): ports[f"{part}.grpc"] for part in parts}
        self._login = {"accessKey": "kifu", "secretKey": secrets.token_hex(16)}
        user = {"name": "kifu", "credentials": [self._login], "actions": ["Admin", "Read", "Write"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [user]}))
        flags = ports | {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "dir": ".",
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 64,
            "volume.minFreeSpace": 0,
            "volume.preStopSeconds": 0,
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "s3.json",
            "s3.iam": "false",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        self.command = [program, "server", *(f"-{flag}={value}" for flag, value in flags.items())]
        self.popen = {"cwd": self.folder, "env": {"TMPDIR": str(self.folder)}}
        self._process = None

    def variables(self, address=None):
        return {
            "AWS_ENDPOINT_URL": f"http://{address or f'127.0.0.1:{self.port}'}",
            "AWS_ACCESS_KEY_ID": self._login["accessKey"],
            "AWS_SECRET_ACCESS_KEY": self._login["secretKey"],
            "AWS_REGION": "us-east-1",
        }

    @property
    def bucket(self):
        options = {"client_options": {"allow_http": True, "timeout": "5s"}}
        return S3Store(BUCKET, config=self.variables(), retry_config={"max_retries": 0}, **options)

    def answers(self):
        """Makes the bucket if there is none, and says whether it takes an object."""
        folder = f"http://127.0.0.1:{self._filer_port}/buckets/{BUCKET}/"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError):
            direct.open(urllib.request.Request(folder, method="POST"), timeout=5).close()
        with suppress(BaseError, OSError):
            self.bucket.put("probe", b"probe")
            return bytes(self.bucket.get("probe").bytes()) == b"probe"
        return False

    def start(self):
        with (self.folder / "s3.log").open("ab") as log:
            self._process = subprocess.Popen(self.command, stdout=log, stderr=log, **self.popen)
        eventually(self.answers)

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()
        # It makes these whatever its flags say, and leaves them when it is killed.
        for part, port in self._grpc_ports.items():
            Path(f"/tmp/seaweedfs-{part}-grpc-{port}.sock").unlink(missing_ok=True)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
