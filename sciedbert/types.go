package sciedbert

import (
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// Answer is what a student wrote.
type Answer = score.Answer

// Scored is an answer with its human scores.
type Scored struct {
	Answer
	// ID and Groups are passed on to the results. The model never reads them.
	ID     string
	Groups []heldout.Group
	// Student keeps a student's answers together in a split. It may be empty.
	Student string
	// Criterion names the criterion of a rubric that Score is for. Give the answer once for each criterion, one after
	// the other. Results then call the item ITEM/CRITERION.
	Criterion string
	// Score is a number, such as "2" or "1.5", or a label, such as "correct".
	// SecondScore, a second rater's, may be empty.
	Score, SecondScore string
}

// question returns the item that an answer was given to, without its criterion.
func (a Scored) question() string { return answers.QuestionName(a.Item, a.Criterion) }

func (a Scored) hasReference() bool { return len(answers.SplitReferences(a.Reference)) > 0 }

func answersOf(scored []Scored) []Answer {
	return lists.Map(scored, func(a Scored) Answer { return a.Answer })
}

// encodeAll encodes some answers for a model.
func encodeAll(m *answers.Model, all []Answer) []answers.Encoded {
	return m.EncodeAll(lists.Map(all, func(a Answer) answers.Answer { return a }), 1)
}

// plain returns the answers as the words that their writers saw.
func plain(raw []Answer, markup string) []Answer {
	all := make([]Answer, len(raw))
	for i, a := range raw {
		all[i] = answers.Plain(a, markup)
	}
	return all
}

func byItem(scored []Scored) map[string][]Scored {
	return lists.GroupBy(scored, func(a Scored) string { return a.Item })
}

// without returns a copy of a list that lacks the entries for which drop is true.
func without[T any](list []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drop)
}
