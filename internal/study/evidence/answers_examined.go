package evidence

import (
	"cmp"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/text/probe"
)

// Probed is what became of one kind of junk that the saved model was given.
type Probed struct {
	probe.Kind
	// Each answer was Denied credit, earned it and was Flagged for a person, or Passed with it. An edit of an answer
	// with full credit is denied if it gets any less.
	Denied, Flagged, Passed int
	// Example is one that passed.
	Example string
}

// Count returns the number of answers that were tried.
func (p Probed) Count() int { return p.Denied + p.Flagged + p.Passed }

// Share turns a count into a share of the answers that were tried. It is NaN if there were none.
func (p Probed) Share(count int) float64 { return float64(count) / float64(p.Count()) }

// WorstProbe returns the kind of junk of which the most passed. It has no answers if none passed.
func (a *Answers) WorstProbe() Probed {
	var worst Probed
	for _, p := range a.Probes {
		if p.Passed > worst.Passed {
			worst = p
		}
	}
	return worst
}

// Mistake is a test answer that the model got wrong, with the spans that moved its score.
type Mistake struct {
	heldout.Case
	// IsShipped is set if the saved model made it. Only such a mistake can have Spans.
	IsShipped bool
	Spans     []Span
}

// Span is a run of words, from one offset in bytes up to another, with its effect on a score.
type Span struct {
	Start, End int
	Effect     float64
}

// shippedCases lists those that the saved model was tested on. With cross-validation, that is the first fold.
func (a *Answers) shippedCases() []answerCase {
	return lists.Filter(a.cases, func(c answerCase) bool { return c.Fold == a.cases[0].Fold })
}

// ShippedTest returns the answers that the saved model was tested on.
func (a *Answers) ShippedTest() []heldout.Case {
	return lists.Map(a.shippedCases(), func(c answerCase) heldout.Case { return c.Case })
}

// ConfidentMistakes returns a few of the mistakes in every fold, the most confident first, without spans.
func (a *Answers) ConfidentMistakes() []Mistake {
	const most = 15
	var mistakes []Mistake
	for _, c := range a.cases {
		if !c.exact {
			mistakes = append(mistakes, Mistake{Case: c.Case, IsShipped: c.Fold == a.cases[0].Fold})
		}
	}
	slices.SortStableFunc(mistakes, func(x, y Mistake) int {
		return cmp.Compare(y.Model().Confidence, x.Model().Confidence)
	})
	return mistakes[:min(len(mistakes), most)]
}
