package experiment

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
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
