#!/usr/bin/env bash
# Tries the ways in as a newcomer would, from a git URL that holds this working tree.
set -euo pipefail
cd "$(dirname "$0")/.."
source=$PWD work=$(mktemp -d) server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT
module=github.com/edscore-go/edscore url=file://$work/edscore.git
models=${HF_HOME:-$HOME/.cache/huggingface}
unset CGO_ENABLED CGO_CXXFLAGS CGO_LDFLAGS EDSCORE_LIBTORCH
export CXX=${EDSCORE_CXX:-${CXX:-g++}}

git init --quiet --bare --initial-branch main "$work/edscore.git"
snapshot() {
  git --git-dir "$work/edscore.git" --work-tree . -c user.name=edscore -c user.email=edscore@example.com "$@"
}
snapshot add --all
# With fixed dates, the same files are the same version in Go's caches.
GIT_AUTHOR_DATE=2026-01-01T00:00:00Z GIT_COMMITTER_DATE=2026-01-01T00:00:00Z \
  snapshot commit --quiet --no-gpg-sign --message snapshot
cd "$work"

# bare TREE ARG... runs edscore with no other program on the path, an empty home, and no library from elsewhere.
bare() {
  local tree=$1
  shift
  if ldd "$tree/bin/edscore" | grep -F '=>' | grep -vF "$tree" | grep -vE '/lib(c|m|dl|rt|pthread|util|cuda)\.so'; then
    echo "$tree needs the libraries above" >&2
    exit 1
  fi
  mkdir -p home
  env -u LD_LIBRARY_PATH -u XDG_CACHE_HOME PATH=/none HOME="$work/home" HF_HOME="$models" "$tree/bin/edscore" "$@"
}

git clone --quiet "$url" clone
make -C clone install PREFIX="$work/prefix"
make -C clone dist PLATFORMS='linux/amd64 windows/amd64'
tar -xzf clone/dist/edscore-linux-amd64.tar.gz
make -C "$source" package
mkdir "any where"
tar -xzf "$(ls -t "$source"/dist/edscore-*-linux-amd64.tar.gz | head -n 1)" -C "any where" --strip-components 1
rm -rf clone

echo '== make dist'
pure() { env -i HF_HOME="$models" edscore-linux-amd64/edscore "$@"; }
pure demo --out out/demo
advises_use() { grep -q '<strong>Use the model to ' "$1/report.html"; }
advises_use out/demo/logs
[ ! -e out/demo/answers/model ] || advises_use out/demo/answers
pure predict --model out/demo/logs/model --log out/demo/data/logs/log.csv >predictions.csv
test "$(wc -l <predictions.csv)" -eq 601
if [ ! -e out/demo/answers/model ]; then # the demo could not fetch its base
  pure run out/demo/data/answers/experiment.yaml --out out/demo/answers --set "base=$source/sciedbert/testdata/tiny"
fi
pure score --model out/demo/answers/model out/demo/data/answers/unscored.csv >scores.csv

echo '== make install'
prefix/bin/edscore demo --out out/demo 2>resumed.txt
grep -q 'already done' resumed.txt

echo '== the package with libtorch'
bare "$work/any where" doctor | grep '^libtorch'
bare "$work/any where" predict --model out/demo/logs/model --log out/demo/data/logs/log.csv | cmp - predictions.csv
grep -qr 'Redistribution and use' "any where"/share/edscore/licenses/libtorch*

echo '== go install'
export GOPRIVATE=$module GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=url.$url.insteadOf GIT_CONFIG_VALUE_0=https://$module
GOBIN=$work/gobin CGO_ENABLED=0 go install "$module/cmd/edscore@main"
env -i gobin/edscore run out/demo/data/logs/experiment.yaml --out out/again --set 'pretrain=[{objective: future, steps: 5}]'
test -e out/again/model/manifest.json

echo '== serving'
pure monitor --model out/demo/answers/model out/demo/data/answers/unscored.csv --json | grep '"baseline": "test"'
mkfifo served
for command in edscore-linux-amd64/edscore gobin/edscore; do
  env -i "$command" serve --model out/demo/answers/model --addr 127.0.0.1:0 >served &
  server=$!
  read -r address <served
  curl --fail --silent --noproxy '*' --form file=@out/demo/data/answers/unscored.csv "$address/v1/score/file" |
    cmp - scores.csv
  kill "$server"
  wait "$server"
  server=
done

echo '== a module of your own that scores'
mkdir app && cd app
cp "$source/examples/score/main.go" .
mkdir -p service/model
cp "$source/examples/service/main.go" service
cp ../out/demo/answers/model/* service/model
go mod init example.com/app
# The manual's own line, for the program that it quotes.
go get "$(grep -oE "go get ${module}/sciedbert[a-z/@]+" "$source/docs/embedding.md" | cut -d' ' -f3)"
for cgo in 1 0; do
  CGO_ENABLED=$cgo go build -o ../score .
  test "$(wc -c <../score)" -le 15000000
  (cd .. && env -i ./score) | grep -E '^[012] 0\.[0-9]+ (true|false)$'
done
for platform in darwin/arm64 windows/amd64 js/wasm; do
  GOOS=${platform%/*} GOARCH=${platform#*/} go build -o /dev/null .
done
CGO_ENABLED=0 go build -o ../service ./service

echo '== a module of your own that trains'
mkdir train
cp "$source/examples/objective/main.go" train
go get "$module/dpa@main"
CGO_ENABLED=0 go run ./train

echo '== the same module with libtorch'
printf 'package main\n\nimport _ "%s/libtorch"\n' "$module" >train/gpu.go
go mod edit -replace "$module=$source" # where its C++ has been compiled already
go get "$module/libtorch" "$module/cmd/edscore-env"
if go build -o /dev/null ./train 2>unset.txt; then
  echo 'it built without the settings' >&2
  exit 1
fi
grep -m1 edscore-env unset.txt
eval "$(go run $module/cmd/edscore-env)"
go run ./train
cd ..

echo '== a service with its model inside'
rm -r out app
mkfifo address
./service -address 127.0.0.1:0 >address &
server=$!
read -r address <address
curl --fail --silent --noproxy '*' --data '[{"item": "spoons", "text": "Metal conducts heat."}]' "$address/score" |
  grep '"Prediction":"[012]"'
kill "$server"
server=
echo 'Every way in works.'
