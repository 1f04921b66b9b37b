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

// hideStudents takes out of a text about a log whatever may name a student. That is each quoted example, and the name
// of each file that the experiment reaches only through a folder, a glob or an archive. A log often has a file for
// each student, named for that student.
func (e *Experiment) hideStudents(text string) string {
	if e.kind != kindLogs {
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
