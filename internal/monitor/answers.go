package monitor

import (
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/drift"
)

const unitAnswers = "answers"

// newQuestions is the name under which the answers to questions that are new to a model are reported.
const newQuestions = "(new questions)"

// Answers counts scored answers, in memory that doesn't grow with their number.
type Answers struct {
	model     *answers.Model
	summaries answers.Summaries
	reasons   reasonCounts
	// Of all the cases, some had no score, some were to new questions, and some were among the training answers.
	cases, unscored, newQuestion, inTraining int
}

// NewAnswers returns a count of no answers.
func NewAnswers(model *answers.Model) *Answers {
	return &Answers{model: model, summaries: answers.Summaries{}, reasons: reasonCounts{}}
}

// Add counts an answer that the model has scored.
func (c *Answers) Add(a answers.Answer, s answers.Score) {
	c.model.Summarise(c.summaries, a, s)
	c.cases++
	c.reasons.add(s.Reasons &^ answers.ReasonsOfItem)
	switch {
	case s.Prediction == "":
		c.unscored++
	case s.Reasons.Has(answers.ReasonNewItem):
		c.newQuestion++
	case c.model.HasLearned(c.model.Read(a)):
		c.inTraining++
	}
}

// Cases returns the number of answers.
func (c *Answers) Cases() int { return c.cases }

// Compare sets the answers beside a baseline, or if that is nil beside the model's test answers.
func (c *Answers) Compare(baseline *Answers) *Result {
	r := newResult(unitAnswers, c.cases)
	r.reasons = c.reasons
	names, pairs := c.pairs(baseline)
	// With several items, half of the false alarms that are allowed go to all together, and they share the other half.
	weight := 1.0
	if len(pairs) > 1 {
		weight = 0.5
	}
	r.compare(pairs, weight, baseline != nil)
	r.Items = map[string]Item{}
	var uncompared []string
	for i, pair := range pairs {
		item := Item{Cases: pair.New.Cases, Changes: r.Changes}
		if len(pairs) > 1 {
			item.Changes = drift.Compare(pairs[i:i+1], weight/float64(len(pairs)))
			r.raiseFor(item.Changes, fmt.Sprintf("answers to %q", names[i]))
		}
		if pair.Earlier != nil {
			item.BaselineCases = pair.Earlier.Cases
		} else {
			uncompared = append(uncompared, names[i])
		}
		r.Items[names[i]] = item
	}
	if len(uncompared) > 0 && (r.Baseline != BaselineNone || baseline != nil) {
		r.note("Items with no earlier answers are not compared: %d, such as %q.", len(uncompared), uncompared[0])
	}
	c.checkItems(r, slices.Contains(uncompared, newQuestions))
	if c.inTraining > c.cases/2 {
		r.note("%d answers are the same as training answers, of which the model is surer than of new ones.",
			c.inTraining)
	}
	return r
}

// pairs returns the name and the summaries of each item that has answers, in the model's order.
func (c *Answers) pairs(baseline *Answers) (names []string, pairs []drift.Pair) {
	for _, it := range append(slices.Clone(c.model.Items), c.model.NewItem) {
		if c.summaries[it] == nil {
			continue
		}
		pair := drift.Pair{Earlier: it.Tested, New: c.summaries[it]}
		if baseline != nil {
			pair.Earlier = baseline.summaries[it]
		}
		name := it.Name
		if it == c.model.NewItem {
			name = newQuestions
		}
		names = append(names, name)
		pairs = append(pairs, pair)
	}
	return names, pairs
}

// checkItems counts the answers to unknown items. New questions count, unless there are earlier ones to compare with.
func (c *Answers) checkItems(r *Result, countNew bool) {
	unknown := c.unscored
	if countNew {
		unknown += c.newQuestion
	}
	r.checkUnknown(unknown, c.cases, "answers are to items")
}
