package edscore

import (
	"embed"

	"github.com/edscore-go/edscore/internal/scaffold"
)

func init() { scaffold.Sources = pluginSources }

// pluginSources holds what the command "edscore plugin new" copies into a new plugin: the packages that a plugin in Go
// imports, the example that it starts from, and the files that serve the protocol in Python.
// Only a package at the root can embed them all.
//
//go:embed LICENSE go.mod go.sum
//go:embed internal/installed/installed.go pretrain registry plugins/*.go plugins/internal
//go:embed examples/plugins/forecast/*.go
//go:embed examples/plugins/nextresponse/serve.py examples/plugins/nextresponse/objective_pb2.py*
//go:embed examples/plugins/nextresponse/nextresponse examples/plugins/nextresponse/requirements.txt
//go:embed examples/plugins/nextresponse/pyproject.toml
var pluginSources embed.FS
