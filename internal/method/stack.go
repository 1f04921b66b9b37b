package method

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

// Stack is a method that blends others. Each learns from all the cases, and is weighed by how it does on the validation
// cases when it hasn't learned from them.
type Stack[X, O any] struct {
	Target Target[O]
	Parts  []Part[X, O]
	// Error, if set, picks the baseline that does best in cross-validation. The others then get no weight.
	Error func(label float64, output O) float64
}

// Part is a method in a stack.
type Part[X, O any] struct {
	Info
	Method Method[X, O]
	// Prior is its weight before any validation case is seen. With none, it is fitted only to be compared with.
	Prior float64
}

// Blend is a fitted stack.
type Blend[X, O any] struct {
	Target  Target[O]
	Members Members[X, O]
	// Trials is what the members were weighed by.
	Trials []Trial[O]
}

// Predict blends what the members say of a case.
func (b *Blend[X, O]) Predict(x X) O { return b.Members.Predict(b.Target, x) }

// Members are the fitted parts of a blend.
type Members[X, O any] []Member[X, O]

// Member is a fitted method with its weight.
type Member[X, O any] struct {
	Info
	Weight       float64 `json:"weight"`
	Fitted[X, O] `json:"fitted"`
}

// Predict blends what the members say of a case, as a target does.
func (all Members[X, O]) Predict(target interface{ Blend([]O, []float64) O }, x X) O {
	return target.Blend(all.Outputs(x), all.Weights())
}

// Outputs returns what each member says of a case.
func (all Members[X, O]) Outputs(x X) []O {
	return lists.Map(all, func(m Member[X, O]) O { return m.Predict(x) })
}

// Weights returns that of each member.
func (all Members[X, O]) Weights() []float64 {
	return lists.Map(all, func(m Member[X, O]) float64 { return m.Weight })
}

// Weighed returns the members with the given weights, less those that have none.
func (all Members[X, O]) Weighed(weights []float64) (kept Members[X, O]) {
	for i, m := range all {
		if m.Weight = weights[i]; m.Weight > 0 {
			kept = append(kept, m)
		}
	}
	return kept
}

// Needs returns what any of the members needs.
func (all Members[X, O]) Needs() (needs Needs) {
	for _, m := range all {
		needs |= m.Needs
	}
	return needs
}

// Fit returns a *[Blend].
func (s Stack[X, O]) Fit(ctx context.Context, train Set[X]) (Fitted[X, O], error) {
	members, err := s.FitParts(ctx, train)
	if err != nil {
		return nil, err
	}
	if s.Error != nil {
		if err := s.keepBestBaseline(ctx, members, train); err != nil {
			return nil, err
		}
	}
	trials, err := s.Validate(ctx, train)
	if err != nil {
		return nil, err
	}
	for i, weight := range Weigh(s.Target, trials, members.Weights()) {
		members[i].Weight = weight
	}
	return &Blend[X, O]{Target: s.Target, Members: members, Trials: trials}, nil
}

// FitParts fits every part, and gives it its prior as its weight.
func (s Stack[X, O]) FitParts(ctx context.Context, train Set[X]) (members Members[X, O], err error) {
	for _, part := range s.Parts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		fitted, err := part.Method.Fit(ctx, train)
		if err != nil {
			return nil, err
		}
		members = append(members, Member[X, O]{Info: part.Info, Weight: part.Prior, Fitted: fitted})
	}
	return members, nil
}

// Validate tries the parts on each part of the validation cases, after fitting them to all the other cases.
func (s Stack[X, O]) Validate(ctx context.Context, train Set[X]) (trials []Trial[O], err error) {
	all := stats.Indexes(len(train.Cases))
	rowsOf := lists.GroupBy(all, func(i int) int { return train.Cases[i].Validates })
	delete(rowsOf, 0)
	for _, part := range slices.Sorted(maps.Keys(rowsOf)) {
		others := lists.Filter(all, func(i int) bool { return train.Cases[i].Validates != part })
		members, err := s.FitParts(ctx, train.pick(others))
		if err != nil {
			return nil, err
		}
		for _, i := range rowsOf[part] {
			c := train.Cases[i]
			trials = append(trials, Trial[O]{Case: i, Label: c.Label, Unit: c.Unit, Outputs: members.Outputs(c.Input)})
		}
	}
	return trials, nil
}

// SelfTested is a fitted method that was cross-validated as it learned, so that a stack need not do so again.
type SelfTested interface {
	HeldOutError() float64
}

// keepBestBaseline takes the weight from every baseline but the one with the lowest error. The first wins a tie.
func (s Stack[X, O]) keepBestBaseline(ctx context.Context, members Members[X, O], train Set[X]) error {
	best, lowest := -1, math.Inf(1)
	for i, part := range s.Parts {
		if !part.Baseline || part.Prior == 0 {
			continue
		}
		members[i].Weight = 0
		heldOutError, err := s.heldOutError(ctx, part.Method, members[i].Fitted, train)
		if err != nil {
			return err
		}
		if heldOutError < lowest {
			best, lowest = i, heldOutError
		}
	}
	if best >= 0 {
		members[best].Weight = s.Parts[best].Prior
	}
	return nil
}

func (s Stack[X, O]) heldOutError(
	ctx context.Context,
	m Method[X, O],
	whole Fitted[X, O],
	train Set[X],
) (float64, error) {
	if tested, ok := whole.(SelfTested); ok {
		return tested.HeldOutError(), nil
	}
	total := 0.0
	parts := train.Parts()
	for k, heldOut := range parts {
		fitted, err := m.Fit(ctx, train.pick(stats.AllBut(parts, k)))
		if err != nil {
			return 0, err
		}
		for _, c := range stats.Pick(train.Cases, heldOut) {
			total += s.Error(c.Label, fitted.Predict(c.Input))
		}
	}
	return total / float64(len(train.Cases)), nil
}
