#!/bin/sh
# Runs every fuzz target for the given time, such as 10m, and stops at the first finding.
set -eu
git grep -E '^func Fuzz' -- '*_test.go' | sed -E 's|/[^/]*:func (\w+).*| \1|' | while read -r package target; do
  echo "$package $target"
  go test "./$package" -run '^$' -fuzz "^$target\$" -fuzztime "$1" </dev/null
done
