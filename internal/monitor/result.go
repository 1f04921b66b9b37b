// Package monitor sets new answers, or a new log, beside what a model was tested on, and says whether they differ.
package monitor

import (
	"fmt"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/eval/stats"
)

// What the new cases are compared with.
const (
	BaselineTest = "test"
	BaselineFile = "file"
	BaselineNone = "none"
)

// leastCases is the number below which a sample says too little.
const leastCases = 30

// Result is what was found. It holds no student's id or text.
type Result struct {
	// Alarm is set if there are any Alarms. Those say in English what is wrong, and Notes what could not be checked.
	Alarm  bool     `json:"alarm"`
	Alarms []string `json:"alarms"`
	Notes  []string `json:"notes"`

	ModelVersion string `json:"model_version"`
	Baseline     string `json:"baseline"`
	// Unit is "answers" or "students", and Cases is the number of new ones.
	Unit  string `json:"unit"`
	Cases int    `json:"cases"`
	// Unknown is the share of answers whose item is unknown, or of interactions whose exercise is.
	Unknown float64 `json:"unknown"`

	// Changes and Distributions take all the items together.
	Changes       []drift.Change       `json:"changes"`
	Distributions []drift.Distribution `json:"distributions"`
	Items         map[string]Item      `json:"items,omitempty"`

	// Agreement has the means over the questions, and Questions each one's own. Both need people's scores.
	Agreement *Agreement           `json:"agreement,omitempty"`
	Questions map[string]Agreement `json:"agreement_by_item,omitempty"`
	// Accuracy needs the scores that the students of a log went on to get.
	Accuracy *Accuracy `json:"accuracy,omitempty"`
	// Outcomes has the accuracy of each named outcome that was checked, and of the next answer under [NextAnswer].
	// Accuracy is that of the first.
	Outcomes map[string]*Accuracy `json:"accuracy_by_outcome,omitempty"`
	// checked has them all in order, and reasons counts the cases' reasons for a note.
	checked []*Accuracy
	reasons reasonCounts
}

// reasonCounts counts cases by the name of each reason that they have.
type reasonCounts map[string]int

func (c reasonCounts) add(reasons fmt.Stringer) {
	for name := range strings.FieldsFuncSeq(reasons.String(), func(r rune) bool { return r == ',' }) {
		c[name]++
	}
}

// Item describes the answers to one item, or one criterion of a rubric.
type Item struct {
	Cases         int            `json:"cases"`
	BaselineCases int            `json:"baseline_cases"`
	Changes       []drift.Change `json:"changes"`
}

func newResult(unit string, cases int) *Result {
	r := &Result{Alarms: []string{}, Notes: []string{}, Unit: unit, Cases: cases}
	if cases < leastCases {
		r.note("With only %d %s, even a large change may go unnoticed.", cases, unit)
	}
	return r
}

func (r *Result) raise(format string, args ...any) {
	r.Alarm = true
	r.Alarms = append(r.Alarms, fmt.Sprintf(format, args...))
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// compare takes all the pairs together. The weight is its share of the false alarms that are allowed.
func (r *Result) compare(pairs []drift.Pair, weight float64, fromFile bool) {
	r.Changes = drift.Compare(pairs, weight)
	r.Distributions = drift.Pool(pairs)
	r.raiseFor(r.Changes, r.Unit)
	switch {
	case len(r.Changes) == 0:
		r.Baseline = BaselineNone
	case fromFile:
		r.Baseline = BaselineFile
	default:
		r.Baseline = BaselineTest
	}
	if r.Baseline == BaselineNone && len(pairs) > 0 && !fromFile {
		r.note("The model has no summary of the %s that it was tested on, so the new ones are described but not "+
			"compared. Give earlier %[1]s with --baseline, or train the model again.", r.Unit)
	}
}

// raiseFor raises an alarm for each change that calls for one. Whose names the cases, as in "students".
func (r *Result) raiseFor(changes []drift.Change, whose string) {
	for _, c := range changes {
		if !c.Alarm {
			continue
		}
		cause := ""
		isFlag := c.Measure == "note" || c.Measure == "review"
		if isFlag && c.Observed > c.Expected && len(r.reasons) > 0 {
			cause = " The commonest reason is " + stats.Commonest(r.reasons, 1)[0] + "."
		}
		r.raise("%s of the %s %s, where %s was expected.%s",
			percent(c.Observed), whose, r.describe(c), percent(c.Expected), cause)
	}
}

// wording says how a measure is named in a plot, and in a sentence, where {} stands for a change's condition.
type wording struct{ title, phrase string }

var wordings = map[string]map[string]wording{
	unitAnswers: {
		"score":         {"Score", "are scored {}"},
		"length":        {"Words", "have {} words"},
		"confidence":    {"Confidence", "have a confidence of {}"},
		"review":        {"Sent to review", "are sent to review"},
		"unknown_words": {"Share of unknown words", "have a share of unknown words of {}"},
		"unknown_pairs": {"Share of unknown pairs of words", "have a share of unknown pairs of words of {}"},
	},
	unitStudents: {
		"prediction":        {"Prediction", "have a prediction of {}"},
		"length":            {"Interactions read", "have {} interactions"},
		"correct":           {"Share correct", "have a share correct of {}"},
		"note":              {"Has a note", "have a note"},
		"unknown_exercises": {"Share of unknown exercises", "have a share of unknown exercises of {}"},
	},
}

func (r *Result) wording(measure string) wording {
	if w, ok := wordings[r.Unit][measure]; ok {
		return w
	}
	return wording{title: measure, phrase: "have " + measure + " {}"}
}

// describe says which cases a change counts, as in "have at least 40 words".
func (r *Result) describe(c drift.Change) string {
	return strings.Replace(r.wording(c.Measure).phrase, "{}", c.Condition, 1)
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// checkUnknown reports the items or exercises that are new to the model, which needs no baseline.
// what completes "3 of the 100", as in "answers are to items".
func (r *Result) checkUnknown(unknown, all int, what string) {
	if unknown == 0 {
		return
	}
	r.Unknown = float64(unknown) / float64(all)
	say := r.note
	if r.Unknown >= drift.LeastChange && unknown > 1 { // a single one may be a spreadsheet's row of totals
		say = r.raise
	}
	say("%d of the %d %s that the model was not trained on.", unknown, all, what)
}
