package input

import (
	"fmt"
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

// Concerns lists the warnings, and a line for each reason that rows were dropped.
func (s Summary) Concerns() []string {
	concerns := append([]string{}, s.Warnings...)
	for _, drop := range s.Drops {
		rows := "this row"
		if drop.Rows > 1 {
			rows = fmt.Sprintf("this row and %d more", drop.Rows-1)
		}
		concerns = append(concerns, fmt.Sprintf("%s: dropped %s: %s", drop.First, rows, drop.Reason))
	}
	return concerns
}

// CompareZones warns, among the tests' warnings, if their times can't be safely compared with the log's.
func (d Data) CompareZones(log Summary, tests *Summary) {
	logKnown, logAssumed := log.zones(d.For("log"))
	testsKnown, testsAssumed := tests.zones(d.For("scores"))
	if (logKnown && testsAssumed) || (testsKnown && logAssumed) {
		const warning = "only one of the log's time and the tests' taken_at has a time zone, " +
			"and the other is read as UTC; set data.time_zone, or work done after a test may count as before it"
		tests.Warnings = append(tests.Warnings, warning)
	}
}

// zones says whether some of a table's times have a known zone, and whether some were only assumed to be in UTC.
func (s Summary) zones(settings Data) (known, assumed bool) {
	if settings.TimeZone != "" {
		return s.Zoned || s.Naive, false
	}
	return s.Zoned, s.Naive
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
	for _, name := range sortedKeys(d.Where) {
		if lacking(name) {
			return settings.Errorf("data.where."+name, "none of the tables has such a column; correct the name")
		}
	}
	return nil
}
