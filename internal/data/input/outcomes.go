package input

import (
	"context"
	"fmt"

	"github.com/edscore-go/edscore/internal/data/history"
)

// Outcomes is all that a table of scores says of its students.
type Outcomes struct {
	// Scores has the scores to learn from.
	Scores []history.Score
	// Cohort has the scores of the test cohort, and then a score of NaN for each of its rows.
	Cohort []history.Score
	// Groups has each student's group, by the name of the column of groups and then by student.
	Groups map[string]map[string]string
	// Summaries has a summary for each outcome. Names has their names, if there are several.
	Summaries []Summary
	Names     []string
}

// ReadOutcomes reads each column of scores in d.Scores, with the students' features and groups.
// A row is in the test cohort if, in every column that cohort names, it has one of the values.
func ReadOutcomes(ctx context.Context, d Data, yesNo bool, cohort map[string][]string) (Outcomes, error) {
	d = d.For("scores")
	students, err := readStudents(ctx, d, cohort)
	if err != nil {
		return Outcomes{}, err
	}
	value := (*boundTable).number
	if yesNo {
		value = (*boundTable).yesNo
	}
	o := Outcomes{Groups: students.groups, Names: d.Columns["score"].Columns}
	names := o.Names
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		if name != "" {
			d.Columns = merged(d.Columns, map[string]Column{"score": {Column: name}})
		}
		scores, summary, err := readScores(ctx, d, value)
		if err != nil {
			return o, err
		}
		for _, s := range scores {
			test := testID{s.Student, s.TakenAt}
			s.Outcome = name
			s.Profile = students.profiles[test]
			if students.inCohort[test] {
				o.Cohort = append(o.Cohort, s)
			} else {
				o.Scores = append(o.Scores, s)
			}
		}
		students.addTo(&summary, o.Names)
		o.Summaries = append(o.Summaries, summary)
	}
	if len(cohort) > 0 && len(o.Cohort) == 0 {
		return o, fmt.Errorf("split.test: no row with a score has %v; write the values as the file does", cohort)
	}
	o.Cohort = append(o.Cohort, students.withheld...)
	return o, nil
}

func (t *boundTable) yesNo(f field) float64 {
	x, err := t.Credit(f.col)
	if err != nil || (x > 0 && x < 1) {
		t.fail(t.Errorf(f.col,
			"is not yes, no, TRUE, FALSE, 1 or 0; map other words to those with data.recode.score"))
		return 0
	}
	return f.tally.addNumber(x)
}
