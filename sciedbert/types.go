package sciedbert

import (
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/sciedbert/score"
)

type (
	// Answer is what a student wrote. [score.Answer] lists its fields.
	Answer = score.Answer
	// Score is a model's judgement of one answer. [score.Score] lists its fields.
	Score = score.Score
	// Probability is the chance P that a human would give a Level.
	Probability = score.Probability
	// Item is a question that a model scores. [score.Item] lists its fields.
	Item = score.Item
)

// Scored is an answer with its human scores.
type Scored struct {
	Answer
	// ID and Group are passed on to the results. The model never reads them.
	ID, Group string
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
	all := make([]Answer, len(scored))
	for i, a := range scored {
		all[i] = a.Answer
	}
	return all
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
