# Every target does its own set-up: edscore-env finds or installs libtorch.
GO := . build/env.sh && go

.PHONY: build demo test env

build: env
	$(GO) build -o bin/edscore ./cmd/edscore

demo: build
	bin/edscore demo --out out/demo

test: env
	$(GO) test -timeout 25m ./...

# build/env.sh holds the cgo settings; source it to use the go command directly.
env:
	@mkdir -p build
	@CGO_ENABLED=0 go run ./cmd/edscore-env > build/env.$$$$ && mv build/env.$$$$ build/env.sh
