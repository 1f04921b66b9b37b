package experiment

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const tableExtension = `\.(?i:csv|tsv|txt|jsonl|ndjson|json|xlsx|parquet)\b`

// tableName finds the name of a table's file, with the slash before it if there is one.
var tableName = regexp.MustCompile(`/[^/\n":,]*` + tableExtension + `|[^\s/":,(]+` + tableExtension)

// quotedExample finds the example in a warning, which is often a student's id. Its line may have been wrapped.
var quotedExample = regexp.MustCompile(`,\s+such\s+as\s+(that\s+of\s+)?"(\\.|[^"\\])*"`)

// hideStudents takes out of a text the quoted examples, and the name of every file that the experiment reaches only through a folder, a glob
// or an archive, if it reads a log. A log often has a file for each student, named for that student.
func (e *Experiment) hideStudents(text string) string {
	if len(e.arms[0].data().Log) == 0 {
		return text
	}
	text = quotedExample.ReplaceAllString(text, "")
	var written []string
	for _, a := range e.arms {
		for _, path := range a.data().Paths() {
			written = append(written, tableName.FindString("/"+filepath.Base(path)))
		}
	}
	return tableName.ReplaceAllStringFunc(text, func(found string) string {
		name := strings.TrimPrefix(found, "/")
		if slices.Contains(written, "/"+name) {
			return found
		}
		return strings.TrimSuffix(found, name) + "…"
	})
}
