package input

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/table"
)

// Outcomes is all that a table of scores says of its students.
type Outcomes struct {
	// Scores has those to learn from, and Cohort those of the test cohort. A row of the cohort with no score gives a NaN.
	Scores, Cohort []history.Score
	// Groups has, by the name of each column of groups, each student's.
	Groups map[string]map[string]string
	// Summaries has one for each outcome, which Names names if there are several.
	Summaries []Summary
	Names     []string
}

// ReadOutcomes is [ReadScores] for each column of scores, with the students' features and groups.
// A row is in the test cohort if, in every column that cohort names, it has one of the values.
func ReadOutcomes(d Data, yesNo bool, cohort map[string][]string) (o Outcomes, err error) {
	d = d.For("scores")
	facts, err := readFacts(d, cohort)
	if err != nil {
		return o, err
	}
	value := (*sheet).number
	if yesNo {
		value = (*sheet).yesNo
	}
	o.Groups, o.Names = facts.groups, d.Columns["score"].Columns
	names := o.Names
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		if name != "" {
			d.Columns = merged(d.Columns, map[string]Column{"score": {Column: name}})
		}
		scores, summary, err := readScores(d, value)
		if err != nil {
			return o, err
		}
		for _, s := range scores {
			key := test{s.Student, s.TakenAt}
			s.Outcome, s.Profile = name, facts.profiles[key]
			if facts.inCohort[key] {
				o.Cohort = append(o.Cohort, s)
			} else {
				o.Scores = append(o.Scores, s)
			}
		}
		facts.complete(&summary, o.Names)
		o.Summaries = append(o.Summaries, summary)
	}
	if len(cohort) > 0 && len(o.Cohort) == 0 {
		return o, fmt.Errorf("split.test: no row with a score has %v; write the values as the file does", cohort)
	}
	o.Cohort = append(o.Cohort, facts.withheld...)
	return o, nil
}

func (t *sheet) yesNo(f field) float64 {
	x, err := t.Credit(f.col)
	if err != nil || x > 0 && x < 1 {
		t.fail(t.Errorf(f.col, "is not yes, no, TRUE, FALSE, 1 or 0; map other words to those with data.recode.score"))
		return 0
	}
	return f.tally.addNumber(x)
}

// facts is what the rows of a table of scores have besides those.
type facts struct {
	profiles map[test]*history.Profile
	inCohort map[test]bool
	// withheld has a score of NaN for each row of the test cohort.
	withheld []history.Score
	groups   map[string]map[string]string
	columns  []ColumnSummary
	warnings []string
}

func readFacts(d Data, cohort map[string][]string) (facts, error) {
	f := facts{profiles: map[test]*history.Profile{}, inCohort: map[test]bool{}, groups: map[string]map[string]string{}}
	features, cohortColumns := d.studentFeatureNames(), slices.Sorted(maps.Keys(cohort))
	l := layout{
		roles: []string{"student", "taken_at", "group"},
		need:  [][]string{{"student"}},
		extra: slices.Concat(features, cohortColumns),
	}
	s := newSummarizer()
	err := readTables(d, d.Scores, l, s, func(t *sheet) error {
		for _, name := range d.Columns["group"].names() {
			if col, _ := t.Column(name); col < 0 {
				f.warnings = append(f.warnings, fmt.Sprintf("%s has no column %q, so the results are not broken down by it", t.Name, name))
			}
		}
		for t.next() {
			if t.Text(t.fields["student"].col) == "" || t.isTotal(t.fields["student"]) {
				continue
			}
			key := test{t.id(t.fields["student"]), t.time(t.fields["taken_at"])}
			f.profiles[key] = t.profile(d)
			f.addGroups(t, key.student)
			matches := len(cohort) > 0
			for i, column := range cohortColumns {
				cell := t.label(t.extra[len(features)+i])
				matches = matches && slices.ContainsFunc(cohort[column], func(v string) bool { return strings.EqualFold(v, cell) })
			}
			if matches {
				f.inCohort[key] = true
				f.withheld = append(f.withheld, history.Score{Student: key.student, Value: math.NaN(), TakenAt: key.at})
			}
		}
		return nil
	})
	f.columns = s.finish().Columns
	return f, err
}

func (f facts) addGroups(t *sheet, student string) {
	for _, group := range t.lists["group"] {
		name := t.Header[group.col]
		if f.groups[name] == nil {
			f.groups[name] = map[string]string{}
		}
		f.groups[name][student] = t.id(group)
	}
}

// complete describes the columns that a reading of one outcome passed over, and that are used all the same.
func (f facts) complete(s *Summary, outcomes []string) {
	s.Warnings = append(s.Warnings, f.warnings...)
	for i, c := range s.Columns {
		if c.Role != unused {
			continue
		}
		isSame := func(name string) bool { return table.Fold(name) == table.Fold(c.Name) }
		if j := slices.IndexFunc(f.columns, func(read ColumnSummary) bool { return isSame(read.Name) }); j >= 0 {
			s.Columns[i] = f.columns[j]
		}
		if slices.ContainsFunc(outcomes, isSame) {
			s.Columns[i].Role = "another outcome"
		}
	}
}

// jointGroup returns the row's groups as one.
func (t *sheet) jointGroup() string {
	var groups []string
	for _, f := range t.lists["group"] {
		if group := t.id(f); group != "" {
			groups = append(groups, group)
		}
	}
	return strings.Join(groups, ", ")
}

func (d Data) studentFeatureNames() []string { return slices.Sorted(maps.Keys(d.StudentFeatures)) }

// featureKind returns that of a feature of the log or of the students, and nothing for any other name.
func (d Data) featureKind(name string) string {
	if contentOf(d.table) == logContent {
		return cmp.Or(d.Features[name], d.StudentFeatures[name])
	}
	return cmp.Or(d.StudentFeatures[name], d.Features[name])
}

// profile reads the student features, which must be the table's first extra columns. It is nil if there are none.
func (t *sheet) profile(d Data) *history.Profile {
	if len(d.StudentFeatures) == 0 {
		return nil
	}
	p := &history.Profile{Categories: map[string]string{}, Numbers: map[string]float64{}}
	for i, name := range d.studentFeatureNames() {
		if d.StudentFeatures[name] == categorical {
			if value := t.id(t.extra[i]); value != "" {
				p.Categories[name] = value
			}
		} else if number := t.number(t.extra[i]); !math.IsNaN(number) {
			p.Numbers[name] = number
		}
	}
	return p
}

// AsTestLog returns the settings by which [ReadLog] reads the test log: the log's, but for any of its own.
func (d Data) AsTestLog() Data {
	d.Log = d.TestLog
	if own, has := d.Tables["test_log"]; has {
		d.Tables = merged(d.Tables, map[string]Data{"log": d.Tables["log"].changedBy(own)})
	}
	return d
}
