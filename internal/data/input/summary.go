package input

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/edscore-go/edscore/internal/data/display"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/internal/message"
)

// Summary says what was understood of some files. Read is always Used plus Dropped;
// empty rows and those above the column names are not counted.
type Summary struct {
	// Files holds the first of the FileCount files and archive members that were read.
	Files     []message.Private `json:"files"`
	FileCount int               `json:"file_count"`
	Read      int               `json:"read"`
	Used      int               `json:"used"`
	Dropped   int               `json:"dropped"`
	Drops     []Drop            `json:"drops"`
	Columns   []ColumnSummary   `json:"columns"`
	Warnings  []message.Message `json:"warnings"`
	// Zoned is set if some times have a zone, and Naive if some don't.
	Zoned bool `json:"times_with_zone,omitempty"`
	Naive bool `json:"times_without_zone,omitempty"`
}

// Drop counts the rows that were dropped for one reason.
type Drop struct {
	Reason string `json:"reason"`
	Rows   int    `json:"rows"`
	// First is the file and line of the first of them.
	First message.Private `json:"first"`
}

// ColumnSummary describes a column. Its Role is "unused" if it has none.
type ColumnSummary struct {
	Name    string `json:"name"`
	Role    string `json:"role"`
	Missing int    `json:"missing"`
	Summary string `json:"summary"`
	// Distinct counts its names, if it has names. The Summary may list them.
	Distinct int `json:"distinct,omitempty"`
}

const (
	unused      = "unused"
	listedFiles = 20
	maxWarnings = 20
)

// Describe lays the summary out for a terminal, without its warnings.
func (s Summary) Describe(form message.Form) string {
	var b strings.Builder
	say := func(format string, args ...any) {
		b.WriteString(display.Name(form(message.New(format, args...))) + "\n")
	}
	shown := s.Files[:min(len(s.Files), 3)]
	var names []string
	for _, name := range shown {
		names = append(names, string(name))
	}
	if more := s.FileCount - len(shown); more > 0 {
		say("%s and %d more", message.Private(strings.Join(names, ", ")), more)
	} else {
		say("%s", message.Private(strings.Join(names, ", ")))
	}
	say("  %d rows read: %d used, %d dropped", s.Read, s.Used, s.Dropped)
	for _, d := range s.Drops {
		say("    %d dropped: %s (first at %s)", d.Rows, d.Reason, d.First)
	}
	var rows [][]string
	for _, c := range s.Columns {
		rows = append(rows, []string{c.Name, c.Role, form(c.describe())})
	}
	b.WriteString(display.Table("  ", rows))
	return b.String()
}

// describe keeps a column's names private, since one may be a group's that has a single student.
func (c ColumnSummary) describe() message.Message {
	described := message.New("%s", c.Summary)
	if c.Distinct > 0 {
		described.Public = fmt.Sprintf("%d distinct", c.Distinct)
	}
	if c.Missing > 0 {
		return message.New("%s; %d empty", described, c.Missing)
	}
	return described
}

// Concerns lists the warnings, and a line for each reason that rows were dropped.
func (s Summary) Concerns() []message.Message {
	concerns := slices.Clone(s.Warnings)
	for _, drop := range s.Drops {
		rows := "this row"
		if drop.Rows > 1 {
			rows = fmt.Sprintf("this row and %d more", drop.Rows-1)
		}
		concerns = append(concerns, message.New("%s: dropped %s: %s", drop.First, rows, drop.Reason))
	}
	return concerns
}

// zoneSpread is the farthest that a clock can be from UTC.
const zoneSpread = 14 * time.Hour

// CheckZones refuses tests whose times can't be compared with the log's: only one of the two has a time zone, and
// some student worked so near a test that the zone decides which came first.
func (d Data) CheckZones(log, scores Summary, tests []history.Score, historyOf func(string) history.History) error {
	logKnown, logAssumed := log.zones(d.For("log"))
	testsKnown, testsAssumed := scores.zones(d.For("scores"))
	isMixed := logKnown && testsAssumed || testsKnown && logAssumed
	if !isMixed {
		return nil
	}
	for _, test := range tests {
		isNear := func(x history.Interaction) bool { return x.Time.Sub(test.TakenAt).Abs() <= zoneSpread }
		if !test.TakenAt.IsZero() && slices.ContainsFunc(historyOf(test.Student).Interactions, isNear) {
			return fmt.Errorf("only one of the log's time and the tests' taken_at has a time zone, "+
				"so work that student %q did after a test may count as before it; "+
				"set data.time_zone, to UTC if that is it",
				test.Student)
		}
	}
	return nil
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
