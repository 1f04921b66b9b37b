#!/bin/sh
# Runs the papers' tables on your data. DATA is a folder with log.csv and scores.csv for the DPA paper,
# or scored.csv, unscored.csv and a folder prose for SciEdBERT. Flags go to every `edscore run`.
set -eu
if [ $# -lt 3 ] || [ ! -d "$2" ]; then
  echo "usage: $0 dpa|sciedbert|dpa-table6|... DATA OUT [--set preset=default]..." >&2
  exit 2
fi
which=$1 data=$(cd "$2" && pwd) out=$3
shift 3

mkdir -p "$out"
ln -sfT "$data" "$out/data" # paths are relative to the experiment file
for file in "$(dirname "$0")/$which"*.yaml; do
  name=$(basename "$file" .yaml)
  cp "$file" "$out/"
  echo "== $name"
  edscore run "$out/$name.yaml" --out "$out/$name" "$@"
done
