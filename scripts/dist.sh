#!/usr/bin/env bash
# Writes dist/edscore-OS-ARCH.tar.gz for each platform that is named: the command in pure Go, and its licences.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."
. scripts/licences.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p dist

for platform in "$@"; do
  export CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/}
  name=edscore-$GOOS-$GOARCH
  share=$work/$name
  go build -ldflags -s -o "$share/" ./cmd/edscore
  cp -R LICENSE README.md docs "$share"
  go_licences
  tar -C "$work" -czf "dist/$name.tar.gz" "$name"
  echo "dist/$name.tar.gz"
done
