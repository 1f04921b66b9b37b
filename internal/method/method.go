// Package method has what every model is made of. A [Method] is anything that can be fitted, a [Stack] blends methods,
// and a [Target] is what they predict.
//
// In its generic types, X is what a method reads of one case. O is what it says of one: a number for a [Scalar] target,
// and a logit for each level of a [Graded] one.
package method

import (
	"context"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

// Method is anything that can be fitted: a baseline, a regression on an encoder's states, or a stack of others.
type Method[X, O any] interface {
	Fit(ctx context.Context, train Set[X]) (Fitted[X, O], error)
}

// Fitted is a method that has learned. It is safe for concurrent use.
type Fitted[X, O any] interface {
	Predict(X) O
}

// Target is what is predicted, as far as a [Stack] must know it.
type Target[O any] interface {
	// Blend combines what several methods say of one case.
	Blend(outputs []O, weights []float64) O
	// Loss is the mean negative log-likelihood of some labels, given a blend's outputs.
	Loss(labels []float64, blended []O) float64
}

// Set is the labelled cases that a method learns from.
type Set[X any] struct {
	Cases []Case[X]
	// Seed decides any random draws.
	Seed uint64
}

// Case is an input with its label.
type Case[X any] struct {
	Input X
	// Label is the true number, or the index of the first rater's level.
	Label float64
	// Shares has, for a [Graded] target, the share of the raters who gave each level.
	Shares []float64
	// Unit is the same for cases that give each other away, such as one student's.
	Unit string
	// Validates is set if no network has learned from it, so that it can test one.
	Validates bool
}

// Labels returns that of each case.
func (s Set[X]) Labels() []float64 {
	return lists.Map(s.Cases, func(c Case[X]) float64 { return c.Label })
}

// Units returns that of each case.
func (s Set[X]) Units() []string { return lists.Map(s.Cases, func(c Case[X]) string { return c.Unit }) }

// Parts divides the cases for cross-validation, as [Deal] does.
func (s Set[X]) Parts() [][]int { return Deal(s.Units()) }

// pick returns the set of the cases that have some indexes.
func (s Set[X]) pick(indexes []int) Set[X] {
	s.Cases = stats.Pick(s.Cases, indexes)
	return s
}

// Given is a method that has learned before its stack is fitted. A network does, since it takes long and serves several
// stacks. Only the cases that [Case.Validates] marks can test it.
func Given[X, O any](fitted Fitted[X, O]) Method[X, O] { return given[X, O]{fitted} }

type given[X, O any] struct{ fitted Fitted[X, O] }

func (g given[X, O]) Fit(context.Context, Set[X]) (Fitted[X, O], error) { return g.fitted, nil }

// SelfTested is a [Method] that cross-validates itself as it learns, often in closed form, so that a stack need not. It
// also returns, for each case, what it says of the case without having learned from its unit.
type SelfTested[X, O any] func(ctx context.Context, train Set[X]) (Fitted[X, O], []O, error)

func (t SelfTested[X, O]) Fit(ctx context.Context, train Set[X]) (Fitted[X, O], error) {
	fitted, _, err := t(ctx, train)
	return fitted, err
}
