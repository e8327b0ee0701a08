#!/usr/bin/env bash
# Puts the programs that tests/deploy needs in .tools/bin, unless they are at hand. For Debian.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/.tools
mkdir -p "$tools/bin"
PATH=$tools/bin:$PATH

# Debian 12's Compose and kubectl are too old for our files.
if command -v micromamba >/dev/null && [ ! -x "$tools/bin/kubectl" ]; then
  micromamba create --quiet --yes --prefix "$tools/conda" --channel conda-forge \
    docker-compose kubernetes-client
  ln -sf ../conda/bin/docker-compose ../conda/bin/kubectl "$tools/bin/"
fi

# The SQLite of RHEL 9, which Kifu must refuse.
if command -v micromamba >/dev/null && [ ! -d "$tools/old-sqlite" ]; then
  micromamba create --quiet --yes --no-deps --prefix "$tools/old-sqlite" --channel conda-forge \
    sqlite=3.34.0
fi

# Unpacked, because installing the package would start a Prometheus server.
if ! command -v promtool >/dev/null; then
  unpacked=$(mktemp -d)
  chmod 777 "$unpacked"
  (cd "$unpacked" && { apt-get download -qq promtool 2>/dev/null || apt-get download -qq prometheus; })
  dpkg -x "$unpacked"/*.deb "$unpacked/files"
  mv "$unpacked/files/usr/bin/promtool" "$tools/bin/"
  rm -r "$unpacked"
fi

# It carries Kubernetes' schemas, so the check needs no cluster and no network.
if ! command -v kubernetes-validate >/dev/null; then
  UV_TOOL_DIR=$tools/python UV_TOOL_BIN_DIR=$tools/bin \
    .venv/bin/uv tool install --quiet --python .venv/bin/python kubernetes-validate==1.37.0
fi
