package input

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
)

// logFiles is some of a log's paths, with the settings that they are read by.
type logFiles struct {
	paths []string
	data  Data
	// hasOwn is set if some of those settings are not the whole log's.
	hasOwn bool
}

// fileKey is the key in [Data.Tables] of the settings that one of a table's paths has to itself.
func fileKey(table string, i int) string { return fmt.Sprint(table, ".", i) }

// fileKeys lists those of a table.
func (d Data) fileKeys(table string) (keys []string) {
	for _, key := range sortedKeys(d.Tables) {
		if strings.HasPrefix(key, table+".") {
			keys = append(keys, key)
		}
	}
	return keys
}

// withLogFrom returns the settings with those under a key added to the log's own.
func (d Data) withLogFrom(key string) Data {
	if own, has := d.Tables[key]; has {
		d.Tables = merged(d.Tables, map[string]Data{"log": d.Tables["log"].overriddenBy(own)})
	}
	return d
}

// AsTestLog returns the settings by which [ReadLog] reads the test log: the log's, but for any of its own.
func (d Data) AsTestLog() Data {
	d = d.withLogFrom("test_log")
	d.Log = d.TestLog
	keys := d.fileKeys("test_log")
	if len(keys) == 0 {
		d.isStored = true
		return d
	}
	d.Tables = maps.Clone(d.Tables)
	for _, key := range d.fileKeys("log") {
		delete(d.Tables, key)
	}
	for _, key := range keys {
		d.Tables[strings.TrimPrefix(key, "test_")] = d.Tables[key]
	}
	return d
}

// logFiles divides the log's paths by their settings.
func (d Data) logFiles(ctx context.Context, key answerKey) (all []logFiles, err error) {
	if len(d.fileKeys("log")) == 0 {
		return []logFiles{{paths: d.Log, data: d.For("log")}}, nil
	}
	for i, path := range d.Log {
		if !d.isStored || path == table.Stdin {
			all = append(all, d.logFile(path, fileKey("log", i)))
			continue
		}
		files, _, err := table.Expand([]string{path})
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			all = append(all, d.bestFit(ctx, file, fileKey("log", i), key))
		}
	}
	return all, nil
}

func (d Data) logFile(path, key string) logFiles {
	_, hasOwn := d.Tables[key]
	return logFiles{paths: []string{path}, data: d.withLogFrom(key).For("log"), hasOwn: hasOwn}
}

// bestFit reads a file by whichever of the stored settings use most of its columns. The preferred ones win a tie.
func (d Data) bestFit(ctx context.Context, path, preferred string, key answerKey) logFiles {
	best := d.logFile(path, preferred)
	most := best.columnsUsed(ctx, key)
	for _, other := range append(d.fileKeys("log"), "") {
		tried := d.logFile(path, other)
		if used := tried.columnsUsed(ctx, key); used > most {
			best = tried
			most = used
		}
	}
	return best
}

// columnsUsed is zero if the files can't be read by their settings.
func (f logFiles) columnsUsed(ctx context.Context, key answerKey) (count int) {
	enough := errors.New("the header has been read")
	_ = readTables(f.data, f.paths, f.schema(key), newSummarizer(ctx), func(t *boundTable) error {
		for col := range t.Names() {
			if t.used[col] {
				count++
			}
		}
		return enough
	})
	return count
}

func (f logFiles) schema(key answerKey) schema {
	suppliedByKey := func(role string) bool { return key.has[role] }
	sch := schema{
		roles:           logRoles,
		need:            [][]string{{"student"}, {"exercise"}},
		needIfMapped:    slices.DeleteFunc(slices.Clone(logRoles), suppliedByKey),
		extra:           sortedKeys(f.data.Features),
		extraIsOptional: f.hasOwn,
		keyed:           key.has["correct_answer"],
	}
	// A shared mapping of the right answer is the key's. In the log, a column of that name may be the response.
	_, mapped := f.data.Columns["correct_answer"]
	_, own := f.data.Tables[f.data.table].Columns["correct_answer"]
	if own || (!mapped && !sch.keyed) {
		sch.roles = append(slices.Clone(logRoles), "correct_answer")
	}
	if f.data.Format == ednet {
		sch.defaults = ednetColumns
		sch.need = [][]string{{"exercise"}}
		sch.needIfMapped = slices.DeleteFunc(sch.needIfMapped, func(role string) bool { return role == "student" })
	}
	return sch
}
