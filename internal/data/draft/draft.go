// Package draft writes a first experiment file for some data files, from their columns' names and first rows.
// Whatever it can't be sure of, it marks as a guess.
package draft

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const heading = `Check each line that is marked as a guess, and then run:
  edscore inspect THIS_FILE
  edscore run THIS_FILE --out out`

const guessedFormat = "guess: it has the columns of this export"

// Experiment returns the text of an experiment for files, folders and globs. It is to be saved in dir.
func Experiment(ctx context.Context, paths []string, dir string) ([]byte, error) {
	d := drafter{dir: dir, tables: map[purpose][]*sample{}}
	for _, path := range paths {
		samples, err := samplePath(ctx, path)
		if err != nil {
			return nil, err
		}
		for _, s := range samples {
			use := purposeOf(s)
			d.tables[use] = append(d.tables[use], s)
		}
	}
	file := newSection()
	switch {
	case d.isAboutAnswers():
		d.writeAnswers(file)
	case d.has(interactions):
		d.writeLogs(file)
	default:
		return nil, errors.New("none of the files looks like a log, which has a student, an exercise and a result " +
			"in each row, or like written answers; name such a file too")
	}
	notes := []string{heading}
	for use := range purposeCount {
		for _, s := range d.tables[use] {
			if !s.used {
				notes = append(notes, fmt.Sprintf("Left out, as unlike the files below: %q", s.path))
			}
		}
	}
	return file.text(strings.Join(notes, "\n"))
}

type drafter struct {
	dir    string
	tables map[purpose][]*sample
}

func (d drafter) has(use purpose) bool { return len(d.tables[use]) > 0 }

// isAboutAnswers says whether the files are for scoring written answers, and not for predicting from a log.
func (d drafter) isAboutAnswers() bool {
	if d.has(scoredAnswers) {
		return !d.has(testScores) || !d.has(interactions)
	}
	return d.has(unscoredText) && !d.has(testScores)
}

// table begins a table's section with the paths of those samples that can be read as the first one is.
func (d drafter) table(parent section, key string, samples []*sample) section {
	first := samples[0]
	var paths []string
	for _, s := range samples {
		if s.shape() == first.shape() || (first.isMoodleAnswers() && s.isMoodleQuiz()) {
			s.used = true
			paths = append(paths, d.relative(s.path))
		}
	}
	own := parent.child(key)
	own.set("path", oneOrList(slices.Compact(paths)), "")
	if first.encoding != "" {
		own.set("encoding", first.encoding, "guess: it isn't UTF-8")
	}
	if len(first.sheets) > 0 {
		own.set("sheet", oneOrList(first.sheets), "guess: these sheets have the columns")
	}
	return own
}

// relative names a path from the experiment's folder, unless it was given in full.
func (d drafter) relative(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	dir, dirErr := filepath.Abs(d.dir)
	full, pathErr := filepath.Abs(path)
	below, err := filepath.Rel(dir, full)
	if errors.Join(dirErr, pathErr, err) != nil {
		return path
	}
	return filepath.ToSlash(below)
}

var digits = regexp.MustCompile(`\d+`)

// shape is equal for tables whose columns differ at most in their order and their numbers.
func (s *sample) shape() string {
	var names []string
	for _, c := range s.columns {
		names = append(names, digits.ReplaceAllString(c.folded, "0"))
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ",")
}
