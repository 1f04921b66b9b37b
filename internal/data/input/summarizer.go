package input

import (
	"context"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/data/meter"
	"github.com/edscore-go/edscore/internal/message"
)

// summarizer builds the Summary of one read, which its context can cancel.
type summarizer struct {
	Summary
	ctx context.Context
	// meter hears of the rows that are held in memory until the read ends.
	meter    meter.Meter
	tallies  []*tally
	byColumn map[tallyKey]*tally
	// streaming is passed on to the tallies.
	streaming bool
	// quizzes counts the tables whose questions are known only by number.
	quizzes int
	// sampleOf has the sample in which each row of DataShop's was first met, by their hashes.
	sampleOf map[uint64]uint64
}

// tallyKey has a role too, since one column may be read for several.
type tallyKey struct{ name, role string }

func newSummarizer(ctx context.Context) *summarizer {
	return &summarizer{
		meter:    meter.From(ctx),
		ctx:      ctx,
		Summary:  Summary{Files: []message.Private{}, Drops: []Drop{}, Columns: []ColumnSummary{}},
		sampleOf: map[uint64]uint64{},
		byColumn: map[tallyKey]*tally{},
	}
}

func (s *summarizer) addFile(name string) {
	s.FileCount++
	if len(s.Files) < listedFiles {
		s.Files = append(s.Files, message.Private(name))
	}
}

// tally returns the statistics of a column in a role, which are shared by all the files.
func (s *summarizer) tally(name, role string) *tally {
	key := tallyKey{name, role}
	if s.byColumn[key] == nil {
		s.byColumn[key] = &tally{name: name, role: role, streaming: s.streaming}
		s.tallies = append(s.tallies, s.byColumn[key])
	}
	return s.byColumn[key]
}

func (s *summarizer) drop(reason, file string, line int) {
	i := slices.IndexFunc(s.Drops, func(d Drop) bool { return d.Reason == reason })
	if i < 0 {
		i = len(s.Drops)
		s.Drops = append(s.Drops, Drop{Reason: reason, First: message.Private(fmt.Sprintf("%s:%d", file, line))})
	}
	s.Drops[i].Rows++
	s.Dropped++
}

func (s *summarizer) warn(format string, args ...any) {
	warning := message.New(format, args...)
	switch {
	case slices.Contains(s.Warnings, warning):
		return
	case len(s.Warnings) < maxWarnings:
		s.Warnings = append(s.Warnings, warning)
	case len(s.Warnings) == maxWarnings:
		s.Warnings = append(s.Warnings, message.New("further warnings are not shown"))
	}
}

// finish lists the columns that have a role first.
func (s *summarizer) finish() Summary {
	var rest []ColumnSummary
	for _, t := range s.tallies {
		c := ColumnSummary{Name: t.name, Role: t.role, Missing: t.missing, Summary: t.String()}
		c.Distinct = len(t.names.List)
		if t.role == unused {
			rest = append(rest, c)
		} else {
			s.Columns = append(s.Columns, c)
		}
	}
	s.Columns = append(s.Columns, rest...)
	return s.Summary
}
