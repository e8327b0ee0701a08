#!/usr/bin/env bash
# Puts SeaweedFS, the S3 server of the tests, in .tools/bin, unless it is at hand.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/.tools
PATH=$tools/bin:$PATH

command -v weed >/dev/null && exit
if ! command -v micromamba >/dev/null; then
  echo "Install micromamba, or put SeaweedFS's program, weed, on PATH." >&2
  exit 1
fi
micromamba create --quiet --yes --prefix "$tools/seaweedfs" --channel conda-forge seaweedfs=4.18
mkdir -p "$tools/bin"
ln -sf ../seaweedfs/bin/weed "$tools/bin/"
