"""The programs that read our deployment files. deploy/get-validators.sh installs them."""

import json
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import yaml

from tests.support.programs import missing

ROOT = Path(__file__).resolve().parents[2]


def find(name):
    return shutil.which(name, path=ROOT / ".tools" / "bin") or shutil.which(name)


def program(name):
    return find(name) or missing(f"{name} is not installed: run deploy/get-validators.sh")


def output_of(*command, **more):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **more)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@cache
def _compose():
    for command in ([find("docker-compose")], [find("docker"), "compose"]):
        if command[0]:
            said = subprocess.run([*command, "version", "--short"], capture_output=True, text=True)
            if said.returncode == 0 and not said.stdout.startswith("1."):
                return command
    return missing("Docker Compose 2 is not installed: run deploy/get-validators.sh")


def compose_services(folder, settings=None, **variables):
    """As Compose understands them. `settings` go in kifu.env, beside a copy of the file."""
    shutil.copy(ROOT / "docker-compose.yml", folder)
    if settings:
        lines = (f"KIFU_{name.upper()}={value}\n" for name, value in settings.items())
        (folder / "kifu.env").write_text("".join(lines))
    env = {"PATH": os.environ["PATH"], "HOME": str(Path.home()), **variables}
    command = [*_compose(), "--profile", "admin", "config", "--format", "json"]
    return json.loads(output_of(*command, cwd=folder, env=env))["services"]


@cache
def kustomized(overlay):
    built = output_of(program("kubectl"), "kustomize", ROOT / "deploy" / "kubernetes" / overlay)
    return list(yaml.safe_load_all(built))


def of_kind(resources, *kinds):
    return {found["metadata"]["name"]: found for found in resources if found["kind"] in kinds}


def dockerfile():
    """Each instruction, with its arguments."""
    lines = (ROOT / "Dockerfile").read_text().replace("\\\n", " ").splitlines()
    return [tuple(line.split(None, 1)) for line in lines if line and line[0] != "#"]
