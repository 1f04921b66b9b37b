# Everything is pure Go, but for the targets that need env. That finds or installs libtorch.
export CGO_ENABLED = 0
LIBTORCH_GO := . build/env.sh && CGO_ENABLED=1 go
# ./... leaves these out.
LIBTORCH_PACKAGES := ./libtorch ./internal/ml/torch

.PHONY: build build-libtorch demo install install-libtorch package dist
.PHONY: test test-libtorch test-race test-kernels test-real test-gpu compat
.PHONY: bench bench-scoring bench-serving results fuzz env

build:
	go build -o bin/edscore ./cmd/edscore

build-libtorch: env
	$(LIBTORCH_GO) build -tags libtorch -o bin/edscore ./cmd/edscore

demo: build
	bin/edscore demo --out out/demo

PREFIX ?= $(HOME)/.local

install:
	go build -o '$(DESTDIR)$(PREFIX)/bin/' ./cmd/edscore

install-libtorch: env
	. build/env.sh && scripts/install.sh '$(DESTDIR)$(PREFIX)'

package: env
	. build/env.sh && scripts/install.sh build/edscore
	mkdir -p dist
	tar -C build -I 'gzip -1' -cf "dist/edscore-$$(build/edscore/bin/edscore version | cut -d' ' -f2 | tr -d '()')-linux-amd64.tar.gz" edscore
	rm -r build/edscore

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

dist:
	scripts/dist.sh $(PLATFORMS)

test:
	go test -timeout 25m ./...

# The tests in the files with the build tag, and those that it puts on libtorch's paths too.
TAGGED_TESTS = $(shell git grep -l --untracked '^//go:build libtorch' '*_test.go' | xargs sed -nE 's/^func (Test\w+).*/\1/p' | paste -sd'|')

# On a CPU libtorch only serves as the oracle, on tensors too small for several threads.
test-libtorch: export OMP_NUM_THREADS = 1
test-libtorch: env
	$(LIBTORCH_GO) test $(LIBTORCH_PACKAGES)
	$(LIBTORCH_GO) test -tags libtorch ./internal/ml/nn ./internal/ml/train
	$(LIBTORCH_GO) test -tags libtorch -run '^($(TAGGED_TESTS)|TestTiny.*)$$' \
		./dpa ./sciedbert ./cmd/edscore ./internal/bench

SCORING := ./internal/serving ./sciedbert/score ./dpa/predict

test-race: export CGO_ENABLED = 1
test-race:
	go test -race -short ./internal/ml ./internal/ml/native ./internal/ml/train $(SCORING) \
		./internal/data/input ./internal/data/hub ./plugins ./internal/server ./internal/tabular
	go test -race -short -run 'Threads|AreInterrupted|AtOnce' ./internal/ml/nn ./experiment

# make test holds every set of kernels that the processor has to the plain one, and to PyTorch's gradients. This runs
# whole models on AVX2 alone, on the plain kernels, and on arm64 with and without dot products, where it trains too.
# QEMU names qemu-user's qemu-aarch64.
QEMU ?= qemu-aarch64
test-kernels:
	GODEBUG=cpu.avx512f=off go test -count=1 -short ./internal/ml/native/... $(SCORING)
	go test -tags purego -short ./internal/ml/native $(SCORING)
	GOARCH=arm64 go test -exec '$(QEMU)' -short ./internal/ml/native/kernel $(SCORING)
	GOARCH=arm64 go test -exec '$(QEMU)' -short -run 'PyTorch|Interrupted|Tiny.*Match|NativeTiny' \
		./internal/ml/nn ./internal/ml/train ./sciedbert
	GOARCH=arm64 go test -exec '$(QEMU) -cpu cortex-a72' -short ./sciedbert/score ./dpa/predict

# PYTHON has transformers and the requirements of examples/plugins/margin. ONLY picks checkpoints by a pattern, and no other is downloaded.
test-real:
	export EDSCORE_PYTHON_TORCH='$(or $(PYTHON),python3)' && go test -count=1 -v -timeout 25m -run 'TestReal/($(ONLY))' ./sciedbert && \
		go test -count=1 -run TheMarginExample ./cmd/edscore

compat:
	scripts/compat.sh

# With a GPU, the tests of the layers, losses and models run on it as well as on the CPU.
test-gpu: build-libtorch
	@bin/edscore doctor | grep '^cuda:0 *works' || { bin/edscore doctor; echo 'test-gpu needs a GPU and a CUDA libtorch' >&2; exit 1; }
	$(LIBTORCH_GO) test -tags libtorch -count=1 $(LIBTORCH_PACKAGES) ./internal/ml/nn ./internal/ml/train ./dpa ./sciedbert

# The targets below are too long for CI.

# The peers run in PYTHON if that is given, and otherwise in an environment that is made for them.
PEERS_PYTHON = $(or $(PYTHON),build/peers/bin/python)
PEERS_ENV = $(if $(PYTHON),,build/peers/.complete)

build/peers/.complete: benchmarks/peers/requirements.txt
	python3 -m venv --clear build/peers
	build/peers/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

bench: $(if $(findstring cuda,$(BENCH)),build-libtorch,build) $(PEERS_ENV)
	$(PEERS_PYTHON) benchmarks/training.py $(BENCH)

bench-scoring: build $(PEERS_ENV)
	$(PEERS_PYTHON) benchmarks/scoring.py $(BENCH)

# MODEL scores answers, and ANSWERS is a file of them with the columns item and text. BENCH="-only rate" runs one part.
bench-serving: build
	@test -n '$(MODEL)' -a -n '$(ANSWERS)' || { echo 'usage: make $@ MODEL=DIR ANSWERS=FILE' >&2; exit 2; }
	go run ./benchmarks/load -edscore bin/edscore -model '$(MODEL)' -answers '$(ANSWERS)' $(BENCH)

# DATA is laid out as benchmarks/README.md says. ONLY names some of the measurements in benchmarks/results.sh.
results: build $(if $(filter peers,$(ONLY)),$(PEERS_ENV))
	@test -n '$(DATA)' || { echo 'usage: make results DATA=DIR [ONLY="few-scores peers"]' >&2; exit 2; }
	PYTHON='$(PEERS_PYTHON)' benchmarks/results.sh '$(DATA)' out/results $(ONLY)

fuzz:
	scripts/fuzz.sh $(or $(FUZZTIME),10m)

# build/env.sh holds the cgo settings; source it to use the go command with libtorch.
env:
	@mkdir -p build
	@go run ./cmd/edscore-env > build/env.$$$$ && mv build/env.$$$$ build/env.sh
