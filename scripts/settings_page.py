"""Writes docs/operate/settings.md from the settings' own declarations."""

from pathlib import Path

from pydantic import SecretStr

from kifu._runtime.settings import Settings
from kifu._units import DAY, KIB, MIB

PAGE = Path(__file__).resolve().parent.parent / "docs" / "operate" / "settings.md"

_OPENING = """\
<!-- Written by scripts/settings_page.py from libs/kifu/_runtime/settings.py. -->
# Settings

Each setting is an environment variable, read when a process starts. A command's flag comes before
its variable, and an empty variable counts as not set. A value that is not valid stops the process
with a sentence that names it. [Deploy](deploy.md) says where they go in Compose and Kubernetes.

Sizes are in bytes and times in seconds, as plain numbers. A switch is `true` or `false`. A list has
commas or spaces between its items.
"""
# By the first setting of each.
_SECTIONS = {
    "data": "## Folders and ports",
    "nats_url": """\
## Stores and services

A database's URL is `sqlite:///FILE`, which needs SQLite 3.35, or
`postgresql://USER:PASSWORD@HOST/NAME`, with libpq's lists of hosts, parameters and variables.
A service's address may be `file:PATH`, for a file that lists addresses. Names and files are looked
at every two seconds.""",
    "tls_cert": "## TLS\n\nFiles are in PEM. [Security](security.md#tls) goes through each link.",
    "guests": "## Sign-in and the web",
    "max_body_bytes": """\
## Limits

Each gateway counts for itself. `KIFU_RATE_LIMIT=0` also lifts `KIFU_MAX_SOCKETS`,
`KIFU_MAX_WATCHES` and `KIFU_MAX_OPEN_MATCHES`, except for those of them that you set.""",
    "open_seconds": "## Matches and workers",
    "log_level": "## Logs, traces and stopping",
}
_HEAD = "| Variable | Default | Meaning |\n|---|---|---|"
_CLOSING = f"""
## For single commands

{_HEAD}
| `KIFU_REPLICAS` | `1` | For `kifu up`: how many gateways, and copies of each game's service. |
| `KIFU_SERVER` | | For the [terminal client](../play/terminal.md): the gateway's address. |
| `KIFU_TOKEN` | | For the same: a player's token, or a server key. |
| `KIFU_CLOCK_ANCHOR_NS` | | `kifu up` sets it, so that its processes keep the same time. |

## Proxies

Webhooks and the host's key set are reached through `HTTPS_PROXY` or `HTTP_PROXY`, except at the
hosts and domains in `NO_PROXY`, which takes no address ranges. Kifu's own links never use a proxy.
"""


def _shown(name: str, default: object) -> str:
    if isinstance(default, SecretStr) or default in (None, "", [], {}):
        return ""
    if isinstance(default, list):
        return f"`{','.join(default)}`"
    units = {"bytes": {MIB: "MiB", KIB: "KiB"}, "seconds": {DAY: "d"}}
    for size, unit in units.get(name.rpartition("_")[2], {}).items():
        if isinstance(default, int) and default >= size:
            return f"`{default}` ({default / size:g} {unit})"
    return f"`{str(default).lower()}`"


def page() -> str:
    lines = [_OPENING.rstrip()]
    for name, field in Settings.model_fields.items():
        if not field.description:
            raise SystemExit(f"The setting {name} needs a docstring.")
        if name in _SECTIONS:
            lines += ["", _SECTIONS[name], "", _HEAD]
        meaning = " ".join(field.description.split())
        if choices := [c for c in getattr(field.annotation, "__args__", ()) if isinstance(c, str)]:
            meaning += f" One of `{'`, `'.join(choices)}`."
        lines.append(f"| `KIFU_{name.upper()}` | {_shown(name, field.default)} | {meaning} |")
    return "\n".join(lines) + "\n" + _CLOSING


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
