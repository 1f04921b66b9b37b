package input

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/edscore-go/edscore/internal/data/table"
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
	b.WriteString(printable(strings.Join(shown, ", ")))
	if more := s.FileCount - len(shown); more > 0 {
		fmt.Fprintf(&b, " and %d more", more)
	}
	fmt.Fprintf(&b, "\n  %d rows read: %d used, %d dropped\n", s.Read, s.Used, s.Dropped)
	for _, d := range s.Drops {
		fmt.Fprintf(&b, "    %d dropped: %s (first at %s)\n", d.Rows, d.Reason, printable(d.First))
	}
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, c := range s.Columns {
		line := "  " + printable(c.Name) + "\t" + c.Role
		if c.Summary != "" {
			line += "\t" + printable(c.Summary)
		}
		if c.Missing > 0 {
			line += fmt.Sprintf("; %d empty", c.Missing)
		}
		_, _ = fmt.Fprintln(w, line)
	}
	_ = w.Flush()
	for _, warning := range s.Warnings {
		fmt.Fprintf(&b, "  warning: %s\n", printable(warning))
	}
	return b.String()
}

// printable keeps a file's control characters from reaching the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// summarizer builds a Summary.
type summarizer struct {
	Summary
	tallies []*tally
	byName  map[[2]string]*tally
	// forget is passed on to the tallies.
	forget bool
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
	if d.TimeZone == "" && (log.Zoned && tests.Naive || log.Naive && tests.Zoned) {
		tests.Warnings = append(tests.Warnings, "only one of the log's time and the tests' taken_at has a time zone, and the other is read as UTC; "+
			"set data.time_zone, or work done after a test may count as before it")
	}
}

// CheckUsed finds a mapping that named a column in none of the tables. A role that several
// tables share may be mapped for one of them and go by its own name in the others.
func (d Data) CheckUsed(role string, tables ...Summary) error {
	name := d.Columns[role].Column
	for _, s := range tables {
		if name == "" || slices.ContainsFunc(s.Columns, func(c ColumnSummary) bool { return table.Fold(c.Name) == table.Fold(name) }) {
			return nil
		}
	}
	return fmt.Errorf("data.columns.%s: none of the tables has a column %q; correct the name", role, name)
}
