# Every target does its own set-up: edscore-env finds or installs libtorch.
GO := . build/env.sh && go

.PHONY: build demo install package test test-gpu bench results fuzz env

build: env
	$(GO) build -o bin/edscore ./cmd/edscore

demo: build
	bin/edscore demo --out out/demo

PREFIX ?= $(HOME)/.local

install: env
	. build/env.sh && scripts/install.sh '$(DESTDIR)$(PREFIX)'

package: env
	. build/env.sh && scripts/install.sh build/edscore
	mkdir -p dist
	tar -C build -I 'gzip -1' -cf "dist/edscore-$$(build/edscore/bin/edscore version | cut -d' ' -f2 | tr -d '()')-linux-amd64.tar.gz" edscore
	rm -r build/edscore

# Packages are tested side by side, so each keeps to one thread.
test: env
	export OMP_NUM_THREADS=1 && $(GO) test -timeout 25m ./...

# With a GPU, the tests of the layers, losses and models run on it as well as on the CPU.
test-gpu: build
	@bin/edscore doctor | grep '^cuda:0 *works' || { bin/edscore doctor; echo 'test-gpu needs a GPU and a CUDA libtorch' >&2; exit 1; }
	$(GO) test -count=1 ./internal/ml/torch/... ./internal/ml/nn ./internal/ml/train ./dpa ./sciedbert

# The targets below are too long for CI.

# PEERS is a folder with dpa_step.py and bert_step.py, and PYTHON has torch and transformers.
bench: build
	@test -n '$(PEERS)' || { echo 'usage: make bench PEERS=DIR [PYTHON=python3] [BENCH="--only dpa"]' >&2; exit 2; }
	$(or $(PYTHON),python3) scripts/bench.py '$(PEERS)' $(BENCH)

# EXPERIMENTS is a folder with the experiment files for the public data.
results: build
	@test -n '$(EXPERIMENTS)' || { echo 'usage: make results EXPERIMENTS=DIR' >&2; exit 2; }
	scripts/results.sh '$(EXPERIMENTS)' out/results

fuzz: env
	. build/env.sh && scripts/fuzz.sh $(or $(FUZZTIME),10m)

# build/env.sh holds the cgo settings; source it to use the go command directly.
env:
	@mkdir -p build
	@CGO_ENABLED=0 go run ./cmd/edscore-env > build/env.$$$$ && mv build/env.$$$$ build/env.sh
