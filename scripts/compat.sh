#!/usr/bin/env bash
# Runs the last release's examples and tutorials against today's code, and trains with every release's plugins.
# The Python plugin is tried only if EDSCORE_PYTHON is set.
set -euo pipefail
cd "$(dirname "$0")/.."
first=06441ea
last=fd98909

# A path that stays the same lets Go reuse what it has compiled.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/edscore
for release in $first $last; do
  if [ ! -e "$cache/release-$release/.complete" ]; then
    mkdir -p "$cache/release-$release"
    git archive "$release" | tar -C "$cache/release-$release" -x
    touch "$cache/release-$release/.complete"
  fi
done
released=$cache/release-$last

# The release's examples take the place of today's. examples/exports only makes up data, with internal packages.
examples=$(cd "$released" && find . -name example_test.go -o -path './examples/*.go' -not -path './examples/exports/*')
# They are copied with the upgrade steps of CHANGELOG.md that they need: two fields moved, and ExampleCheck prints how
# many answers validate a network, which it must now ask for.
upgraded=$cache/release-$last-examples
for file in $examples; do
  mkdir -p "$upgraded/$(dirname "$file")"
  sed -e '/^func ExampleCheck/,/^}/s/"testdata\/tiny"}/"testdata\/tiny", Finetune: sciedbert.Finetune{Epochs: 4}}/' \
    -e 's/result\.Predictions/result.HeldOut.Cases/; s/result\.Folds/result.HeldOut.Targets[0].Folds/' \
    "$released/$file" >"$upgraded/$file"
done
replacements=$(for file in $examples; do printf '"%s": "%s",' "$file" "$upgraded/$file"; done)
mkdir -p build
echo "{\"Replace\": {${replacements%,}}}" > build/released.json
go test -overlay build/released.json $(go list ./examples/... | grep -v /sqlite)
CGO_ENABLED=1 go test -overlay build/released.json ./examples/sqlite # its driver is in C
go test -overlay build/released.json -run '^Example' $(dirname $(grep example_test.go <<< "$examples"))

EDSCORE_RELEASE=$released go test -count=1 -run '^TestReleased' ./cmd/edscore
EDSCORE_RELEASE=$cache/release-$first go test -count=1 -run '^TestReleasedPlugins' ./cmd/edscore
