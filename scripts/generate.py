"""Generates the Python code of proto/. Name packages (`kifu`, `kifu_bossa`) to do only those."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def generate(package: str) -> None:
    home = "libs" if package == "kifu" else "services"
    target = ROOT / home / package / "v1"
    protos = sorted((ROOT / "proto" / package / "v1").glob("*.proto"))
    target.mkdir(exist_ok=True)
    (target / "__init__.py").write_text(f'"""Messages generated from proto/{package}/v1."""\n')
    _protoc(protos, f"--python_out={home}", f"--mypy_out=quiet:{home}")
    if services := [proto for proto in protos if "\nservice " in proto.read_text("utf-8")]:
        _protoc(services, f"--grpc_python_out={home}", f"--mypy_grpc_out=quiet:{home}")
        # Generated code drops comments, and the OpenAPI document is made from them.
        _protoc(protos, "--include_source_info", f"--descriptor_set_out={target / 'schema.binpb'}")


def _protoc(protos: list[Path], *flags: str) -> None:
    plugins = str(Path(sys.executable).parent)
    names = [proto.relative_to(ROOT).as_posix() for proto in protos]
    subprocess.run(
        [sys.executable, "-m", "grpc_tools.protoc", "-Iproto", *flags, *names],
        cwd=ROOT,
        env=os.environ | {"PATH": plugins + os.pathsep + os.environ["PATH"]},
        check=True,
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or sorted(p.name for p in (ROOT / "proto").iterdir() if p.is_dir()):
        generate(name)
