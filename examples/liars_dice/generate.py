"""Regenerates the Python code of the .proto files under src/. Commit what it writes."""

import os
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

if not (find_spec("grpc_tools") and find_spec("mypy_protobuf")):
    sys.exit("This needs Kifu's codegen extra. In Kifu's folder, run: pip install -e '.[codegen]'")

source = Path(__file__).resolve().parent / "src"
protos = sorted(proto.relative_to(source).as_posix() for proto in source.rglob("*.proto"))
protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--python_out=.", "--mypy_out=quiet:."]
# protoc looks for its plug-ins on the path, and this environment may not be activated.
path = sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", "")
sys.exit(subprocess.call([*protoc, *protos], cwd=source, env=os.environ | {"PATH": path}))
