package edscore

import "embed"

// PluginSources holds what the command "edscore plugin new" copies into a new plugin: the packages that a plugin in Go
// imports, the example that it starts from, and the files that serve the protocol in Python.
// It is exported only for that command, and which files it holds may change in any release.
//
//go:embed LICENSE go.mod go.sum
//go:embed pretrain registry plugins/*.go plugins/internal
//go:embed examples/plugins/forecast/*.go
//go:embed examples/plugins/nextresponse/serve.py examples/plugins/nextresponse/objective_pb2.py*
//go:embed examples/plugins/nextresponse/nextresponse examples/plugins/nextresponse/requirements.txt
//go:embed examples/plugins/nextresponse/pyproject.toml
var PluginSources embed.FS
