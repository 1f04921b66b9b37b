package experiment

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/edscore-go/edscore/registry"
)

// noteScripts warns that a run may reuse what an earlier version of a plugin trained. A script's hash doesn't cover
// the files that it runs. This is not among the report's warnings, which are the same whether or not a run was resumed.
func (e *Experiment) noteScripts(r *run, record *record) {
	if _, err := os.Stat(r.training.Dir); err != nil { // there are no checkpoints to reuse
		return
	}
	for _, name := range slices.Sorted(maps.Keys(record.Plugins)) {
		entry, _ := e.registry.Lookup(name)
		if isScript(entry.Source) {
			r.options.Logger.Warn(fmt.Sprintf("the plugin behind %s is a script, so an edit to a file that it runs "+
				"can go unnoticed; if you have made one since %s was begun, choose another --out", name, r.out))
		}
	}
}

// isHashed reports whether an objective is a part of edscore or of a compiled plugin. A script runs other files, and
// an objective that a Go program registers may depend on that program's input.
func isHashed(entry registry.Entry) bool {
	return entry.Source == registry.BuiltIn || (entry.SHA256 != "" && !isScript(entry.Source))
}

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const shebang = "#!"
	start := make([]byte, len(shebang))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == shebang
}
