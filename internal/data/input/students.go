package input

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/message"
)

// studentReader reads what a table of scores has besides the scores: features, groups and the test cohort.
type studentReader struct {
	data Data
	// cohort has, by column, the values that put a row in the test cohort.
	cohort map[string][]string

	profiles map[testID]*history.Profile
	inCohort map[testID]bool
	// withheld has a score of NaN for each row of the test cohort.
	withheld []history.Score
	groups   map[string]map[string]string
	columns  []ColumnSummary
	warnings []message.Message
}

func readStudents(ctx context.Context, d Data, cohort map[string][]string) (*studentReader, error) {
	r := &studentReader{
		data:     d,
		cohort:   cohort,
		profiles: map[testID]*history.Profile{},
		inCohort: map[testID]bool{},
		groups:   map[string]map[string]string{},
	}
	sch := schema{
		roles: []string{"student", "taken_at", "group"},
		need:  [][]string{{"student"}},
		extra: slices.Concat(sortedKeys(d.StudentFeatures), sortedKeys(cohort)),
	}
	s := newSummarizer(ctx)
	err := readTables(d, d.Scores, sch, s, r.read)
	r.columns = s.finish().Columns
	return r, err
}

func (r *studentReader) read(t *boundTable) error {
	for _, name := range r.data.Columns["group"].names() {
		if col, _ := t.Column(name); col < 0 {
			warning := message.New("%s has no column %q, so the results are not broken down by it", t.name(), name)
			r.warnings = append(r.warnings, warning)
		}
	}
	student := t.fields["student"]
	for t.next() {
		if t.Text(student.col) == "" || t.isTotal(student) {
			continue
		}
		test := testID{t.id(student), t.time(t.fields["taken_at"])}
		r.profiles[test] = t.profile(r.data)
		r.readGroups(t, test.student)
		r.readCohort(t, test)
	}
	return nil
}

func (r *studentReader) readGroups(t *boundTable, student string) {
	for _, group := range t.lists["group"] {
		name := t.Header[group.col]
		if r.groups[name] == nil {
			r.groups[name] = map[string]string{}
		}
		r.groups[name][student] = t.id(group)
	}
}

// readCohort puts the current row's test in the cohort, if it has one of the values in each of the cohort's columns.
func (r *studentReader) readCohort(t *boundTable, test testID) {
	fields := t.extra[len(r.data.StudentFeatures):]
	matches := 0
	for i, column := range sortedKeys(r.cohort) {
		cell := t.label(fields[i])
		if slices.ContainsFunc(r.cohort[column], func(value string) bool { return strings.EqualFold(value, cell) }) {
			matches++
		}
	}
	if matches > 0 && matches == len(r.cohort) {
		r.inCohort[test] = true
		r.withheld = append(r.withheld, history.Score{Student: test.student, Value: math.NaN(), TakenAt: test.at})
	}
}

// addTo completes the summary of one outcome, to which these columns and the other outcomes' looked unused.
func (r *studentReader) addTo(s *Summary, outcomes []string) {
	s.Warnings = append(s.Warnings, r.warnings...)
	for i, c := range s.Columns {
		if c.Role != unused {
			continue
		}
		isSame := func(read ColumnSummary) bool { return table.Fold(read.Name) == table.Fold(c.Name) }
		if j := slices.IndexFunc(r.columns, isSame); j >= 0 {
			s.Columns[i] = r.columns[j]
		}
		if hasColumns(outcomes, c.Name) {
			s.Columns[i].Role = "another outcome"
		}
	}
}

// profile reads the student features, which must be the table's first extra columns. It is nil if there are none.
func (t *boundTable) profile(d Data) *history.Profile {
	if len(d.StudentFeatures) == 0 {
		return nil
	}
	p := &history.Profile{Categories: map[string]string{}, Numbers: map[string]float64{}}
	for i, name := range sortedKeys(d.StudentFeatures) {
		if d.StudentFeatures[name] == categorical {
			value := t.id(t.extra[i])
			if value != "" {
				p.Categories[name] = value
			}
			continue
		}
		number := t.number(t.extra[i])
		if !math.IsNaN(number) {
			p.Numbers[name] = number
		}
	}
	return p
}
