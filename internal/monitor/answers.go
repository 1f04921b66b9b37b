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
	// Of all the cases, some had no score, some were to new questions, and some were among the training answers.
	cases, unscored, new, learned int
}

// NewAnswers returns a count of no answers.
func NewAnswers(model *answers.Model) *Answers {
	return &Answers{model: model, summaries: answers.Summaries{}}
}

// Add counts an answer that the model has scored.
func (w *Answers) Add(a answers.Answer, s answers.Score) {
	w.model.Summarise(w.summaries, a, s)
	w.cases++
	switch {
	case s.Prediction == "":
		w.unscored++
	case s.Reasons.Has(answers.ReasonNewItem):
		w.new++
	case w.firstItemOf(a).HasLearned(a.Text):
		w.learned++
	}
}

func (w *Answers) firstItemOf(a answers.Answer) *answers.Item {
	if rubric := w.model.Rubric(a.Item); rubric != nil {
		return rubric[0]
	}
	return w.model.ItemFor(a)
}

// Cases returns the number of answers.
func (w *Answers) Cases() int { return w.cases }

// Compare sets the answers beside a baseline, or if that is nil beside the model's test answers.
func (w *Answers) Compare(baseline *Answers) *Result {
	r := newResult(unitAnswers, w.cases)
	names, pairs := w.pairs(baseline)
	// Half of the false alarms go to all the items together, and the items share the other half.
	r.compare(pairs, 1/float64(min(2, max(1, len(pairs)))), baseline != nil)
	r.Items = map[string]Item{}
	var uncompared []string
	for i, pair := range pairs {
		item := Item{Cases: pair.New.Cases, Changes: r.Changes}
		if len(pairs) > 1 {
			item.Changes = drift.Compare(pairs[i:i+1], 0.5/float64(len(pairs)))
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
	w.checkItems(r, slices.Contains(uncompared, newQuestions))
	if w.learned > w.cases/2 {
		r.note("%d answers are the same as training answers, of which the model is surer than of new ones.", w.learned)
	}
	return r
}

// pairs returns the name and the summaries of each item that has answers, in the model's order.
func (w *Answers) pairs(baseline *Answers) (names []string, pairs []drift.Pair) {
	for _, it := range append(slices.Clone(w.model.Items), w.model.NewItem) {
		if w.summaries[it] == nil {
			continue
		}
		pair := drift.Pair{Earlier: it.Tested, New: w.summaries[it]}
		if baseline != nil {
			pair.Earlier = baseline.summaries[it]
		}
		name := it.Name
		if it == w.model.NewItem {
			name = newQuestions
		}
		names = append(names, name)
		pairs = append(pairs, pair)
	}
	return names, pairs
}

// checkItems counts the answers to unknown items. New questions count, unless there are earlier ones to compare with.
func (w *Answers) checkItems(r *Result, countNew bool) {
	unknown := w.unscored
	if countNew {
		unknown += w.new
	}
	r.checkUnknown(unknown, w.cases, "answers are to items")
}
