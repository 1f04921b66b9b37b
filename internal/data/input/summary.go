package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/internal/data/settings"
)

// Summary says what was understood of some files. Read is always Used plus Dropped;
// empty rows and those above the column names are not counted.
type Summary struct {
	// Files holds the first of the FileCount files and archive members that were read.
	Files     []string        `json:"files"`
	FileCount int             `json:"file_count"`
	Read      int             `json:"read"`
	Used      int             `json:"used"`
	Dropped   int             `json:"dropped"`
	Drops     []Drop          `json:"drops"`
	Columns   []ColumnSummary `json:"columns"`
	Warnings  []string        `json:"warnings"`
	// Zoned is set if some times have a zone, and Naive if some don't.
	Zoned bool `json:"times_with_zone,omitempty"`
	Naive bool `json:"times_without_zone,omitempty"`
}

// Drop counts the rows that were dropped for one reason.
type Drop struct {
	Reason string `json:"reason"`
	Rows   int    `json:"rows"`
	// First is the file and line of the first of them.
	First string `json:"first"`
}

// ColumnSummary describes a column. Its Role is "unused" if it has none.
type ColumnSummary struct {
	Name    string `json:"name"`
	Role    string `json:"role"`
	Missing int    `json:"missing"`
	Summary string `json:"summary"`
}

const (
	unused      = "unused"
	listedFiles = 20
	maxWarnings = 20
)

// String lays the summary out for a terminal.
func (s Summary) String() string {
	var b strings.Builder
	shown := s.Files[:min(len(s.Files), 3)]
	b.WriteString(display.Name(strings.Join(shown, ", ")))
	if more := s.FileCount - len(shown); more > 0 {
		fmt.Fprintf(&b, " and %d more", more)
	}
	fmt.Fprintf(&b, "\n  %d rows read: %d used, %d dropped\n", s.Read, s.Used, s.Dropped)
	for _, d := range s.Drops {
		fmt.Fprintf(&b, "    %d dropped: %s (first at %s)\n", d.Rows, display.Name(d.Reason), display.Name(d.First))
	}
	var rows [][]string
	for _, c := range s.Columns {
		if c.Missing > 0 {
			c.Summary += fmt.Sprintf("; %d empty", c.Missing)
		}
		rows = append(rows, []string{c.Name, c.Role, c.Summary})
	}
	b.WriteString(display.Table("  ", rows))
	for _, warning := range s.Warnings {
		fmt.Fprintf(&b, "  warning: %s\n", display.Name(warning))
	}
	return b.String()
}

// summarizer builds a Summary.
type summarizer struct {
	Summary
	tallies []*tally
	byName  map[[2]string]*tally
	// forget is passed on to the tallies.
	forget bool
	// quizzes counts the tables whose questions are known only by number.
	quizzes int
}

func newSummarizer() *summarizer {
	return &summarizer{
		Summary: Summary{Files: []string{}, Drops: []Drop{}, Columns: []ColumnSummary{}, Warnings: []string{}},
		byName:  map[[2]string]*tally{},
	}
}

func (s *summarizer) addFile(name string) {
	if s.FileCount++; len(s.Files) < listedFiles {
		s.Files = append(s.Files, name)
	}
}

func (s *summarizer) tally(name, role string) *tally {
	key := [2]string{name, role}
	if s.byName[key] == nil {
		s.byName[key] = &tally{name: name, role: role, forget: s.forget}
		s.tallies = append(s.tallies, s.byName[key])
	}
	return s.byName[key]
}

func (s *summarizer) drop(reason, file string, line int) {
	i := slices.IndexFunc(s.Drops, func(d Drop) bool { return d.Reason == reason })
	if i < 0 {
		i = len(s.Drops)
		s.Drops = append(s.Drops, Drop{Reason: reason, First: fmt.Sprintf("%s:%d", file, line)})
	}
	s.Drops[i].Rows++
	s.Dropped++
}

func (s *summarizer) warn(format string, args ...any) {
	switch message := fmt.Sprintf(format, args...); {
	case slices.Contains(s.Warnings, message):
	case len(s.Warnings) < maxWarnings:
		s.Warnings = append(s.Warnings, message)
	case len(s.Warnings) == maxWarnings:
		s.Warnings = append(s.Warnings, "further warnings are not shown")
	}
}

// finish lists the columns that have a role first.
func (s *summarizer) finish() Summary {
	var rest []ColumnSummary
	for _, t := range s.tallies {
		if c := (ColumnSummary{Name: t.name, Role: t.role, Missing: t.missing, Summary: t.String()}); t.role == unused {
			rest = append(rest, c)
		} else {
			s.Columns = append(s.Columns, c)
		}
	}
	s.Columns = append(s.Columns, rest...)
	return s.Summary
}

// Concerns lists the warnings, and a line for each reason that rows were dropped.
func (s Summary) Concerns() []string {
	concerns := append([]string{}, s.Warnings...)
	for _, drop := range s.Drops {
		concerns = append(concerns, fmt.Sprintf("%s: dropped this row and %d more: %s", drop.First, drop.Rows-1, drop.Reason))
	}
	return concerns
}

// CompareZones warns, among the tests' warnings, if their times can't be safely compared with the log's.
func (d Data) CompareZones(log Summary, tests *Summary) {
	logGiven, testsGiven := d.For("log").TimeZone != "", d.For("scores").TimeZone != ""
	logKnown, testsKnown := log.Zoned || log.Naive && logGiven, tests.Zoned || tests.Naive && testsGiven
	if logKnown && tests.Naive && !testsGiven || testsKnown && log.Naive && !logGiven {
		tests.Warnings = append(tests.Warnings, "only one of the log's time and the tests' taken_at has a time zone, and the other is read as UTC; "+
			"set data.time_zone, or work done after a test may count as before it")
	}
}

// CheckUsed finds a mapping of the role, or a key of data.where, that named a column in none of the tables.
// A role that several tables share may be mapped for one of them and go by its own name in the others.
func (d Data) CheckUsed(role string, tables ...Summary) error {
	var columns []string
	for _, s := range tables {
		for _, c := range s.Columns {
			columns = append(columns, c.Name)
		}
	}
	lacking := func(name string) bool {
		base, _, _ := strings.Cut(name, "#")
		return name != "" && !hasColumns(columns, name) && !hasColumns(columns, base)
	}
	if name := d.Columns[role].Column; lacking(name) {
		return settings.Errorf("data.columns."+role, "none of the tables has a column %q; correct the name", name)
	}
	for _, name := range slices.Sorted(maps.Keys(d.Where)) {
		if lacking(name) {
			return settings.Errorf("data.where."+name, "none of the tables has such a column; correct the name")
		}
	}
	return nil
}
