package input

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/store"
)

// ednetColumns are those of EdNet KT1, where a file's name is its student.
var ednetColumns = map[string]Column{
	"student":      {Column: "user_id"},
	"time":         {Column: "timestamp"},
	"exercise":     {Column: "question_id"},
	"response":     {Column: "user_answer"},
	"elapsed_time": {Column: "elapsed_time", Unit: "ms"},
}

// ErrNoAnswerKey is in the error for an EdNet log that has no table of exercises to mark it.
var ErrNoAnswerKey = errors.New("an EdNet log doesn't say which answers are right")

// addFunc takes one of a student's interactions. What the interaction points to lasts only until it returns.
type addFunc = func(student string, x history.Interaction) error

// LogOpener has fill add every interaction to a log, unless dir already holds this version of it.
type LogOpener[Log any] = func(dir, version string, fill func(add addFunc) error) (*Log, error)

// ReadLog reads d.Log, completed from d.Exercises, or finds that done in the cache. The logger hears of a long read.
func ReadLog[Log any](ctx context.Context, d Data, logger *slog.Logger, open LogOpener[Log]) (*Log, Summary, error) {
	if len(d.Log) == 0 {
		return nil, Summary{}, errors.New("data.log: not set; give the file, folder or glob of the interactions")
	}
	src, err := d.logSource()
	if err != nil {
		return nil, Summary{}, err
	}
	defer src.close()
	var summary Summary
	read := func(add addFunc) (err error) {
		summary, err = readLog(ctx, d, add)
		if err != nil {
			return err
		}
		return src.unchanged()
	}
	began := time.Now()
	log, err := open(src.Dir, src.Version, read)
	if err != nil {
		return nil, Summary{}, err
	}
	if summary.Used > 0 && src.Dir != "" && !src.isPipe && d.Scratch == "" {
		took := time.Since(began).Seconds()
		logger.Info(fmt.Sprintf("read %d rows in %.1f s, and stored them in %s", summary.Used, took, src.Dir))
	}
	summary, err = store.Remember(src.Place, "summary-2", func() (_ Summary, err error) {
		if summary.Read == 0 { // the cache had the log, but has lost its summary
			err = read(func(string, history.Interaction) error { return nil })
		}
		return summary, err
	})
	return log, summary, err
}

func (d Data) logSource() (*source, error) {
	if d.Scratch == "" {
		return newSource(d.Mapping(), d.Log, d.Exercises)
	}
	s := &source{paths: slices.Concat(d.Log, d.Exercises), Place: store.Place{Dir: d.Scratch}}
	_, err := s.stat()
	return s, err
}

// readLog calls add with each row that is kept.
func readLog(ctx context.Context, d Data, add addFunc) (Summary, error) {
	s := newSummarizer(ctx)
	key, err := readExercises(d, s)
	if err != nil {
		return Summary{}, err
	}
	// The summary lists the key's columns after the log's.
	keyTallies := s.tallies
	s.tallies = nil
	allFiles, err := d.logFiles(ctx, key)
	if err != nil {
		return Summary{}, err
	}
	d = d.For("log")
	r := logReader{data: d, key: key, features: sortedKeys(d.Features), hasFeature: map[string]bool{}}
	// The setting that all tables share is about scores. A log's repeats may be real, so only its own drops them.
	if own := d.Tables[d.table].Duplicates; own != keepAll {
		r.repeats = newRepeats(own != "")
	}
	parse := func(out *logPipeline) error {
		for _, files := range allFiles {
			read := func(t *boundTable) error { return r.read(files, t, out) }
			sch := files.schema(key)
			sch.readsAll = r.repeats != nil && r.repeats.drop
			marks, err := readMarks(ctx, files.data, files.paths)
			if err != nil {
				return err
			}
			sch.marks = marks
			if err := readTables(files.data, files.paths, sch, s, read); err != nil {
				return err
			}
		}
		return r.sorter.finish(out)
	}
	if err := runLogPipeline(ctx, parse, add); err != nil {
		return Summary{}, err
	}
	if s.Used == 0 {
		return Summary{}, noRows(s.finish(), d.Log, "interactions")
	}
	if err := errors.Join(s.checkUnits(), r.checkWhole(s)); err != nil {
		return Summary{}, err
	}
	s.tallies = append(s.tallies, keyTallies...)
	return s.finish(), nil
}
