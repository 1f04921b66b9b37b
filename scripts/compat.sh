#!/usr/bin/env bash
# Fails if the Go API breaks a program that was written against the release, or if the release's example plugins no
# longer train. Run it from make, which sets the environment. The Python plugin is tried only if EDSCORE_PYTHON is set.
set -euo pipefail
cd "$(dirname "$0")/.."
release=06441ea

# A path that stays the same lets Go reuse what it has compiled.
released=${XDG_CACHE_HOME:-$HOME/.cache}/edscore/release-$release
if [ ! -e "$released/.complete" ]; then
  mkdir -p "$released"
  git archive "$release" | tar -C "$released" -x
  touch "$released/.complete"
fi
go -C scripts/apicheck test .
go -C scripts/apicheck run . "$released" "$PWD"
EDSCORE_RELEASE=$released OMP_NUM_THREADS=1 go test -count=1 -v -run '^TestReleasedPlugins' ./cmd/edscore
