package method

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

// Stack is a method that blends others. Each learns from all the cases, and is weighed by how it does on them in
// cross-validation.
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

// Without returns the members with no weight for those that need one of some inputs. The others keep the same total.
func (all Members[X, O]) Without(needs Needs) Members[X, O] {
	kept := slices.Clone(all)
	for i, weight := range all.without(needs, all.Weights()) {
		kept[i].Weight = weight
	}
	return kept
}

// without is [Members.Without] for other weights.
func (all Members[X, O]) without(needs Needs, weights []float64) []float64 {
	kept := slices.Clone(weights)
	for i, m := range all {
		if m.Needs&needs != 0 {
			kept[i] = 0
		}
	}
	if total := floats.Sum(kept); total > 0 {
		floats.Scale(floats.Sum(weights)/total, kept)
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
	members, trials, err := s.Try(ctx, train)
	if err != nil {
		return nil, err
	}
	return s.Weigh(members, trials), nil
}

// Try fits every part, and gives it its prior as its weight. It returns a trial of each case, unless all are of one
// unit.
func (s Stack[X, O]) Try(ctx context.Context, train Set[X]) (members Members[X, O], trials []Trial[O], err error) {
	if train.Parts() != nil {
		for i, c := range train.Cases {
			trials = append(trials, Trial[O]{Case: i, Label: c.Label, Unit: c.Unit, Validates: c.Validates})
		}
	}
	for _, part := range s.Parts {
		fitted, heldOut, err := fitAndTest(ctx, part.Method, train)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, nil, err
		}
		members = append(members, Member[X, O]{Info: part.Info, Weight: part.Prior, Fitted: fitted})
		for i := range trials {
			trials[i].Outputs = append(trials[i].Outputs, heldOut[i])
		}
	}
	return members, trials, nil
}

// fitAndTest does for any method what a [SelfTested] one does itself.
func fitAndTest[X, O any](ctx context.Context, m Method[X, O], train Set[X]) (Fitted[X, O], []O, error) {
	if selfTested, ok := m.(SelfTested[X, O]); ok {
		return selfTested(ctx, train)
	}
	heldOut := make([]O, len(train.Cases))
	parts := train.Parts()
	for k, part := range parts {
		fitted, err := m.Fit(ctx, train.pick(stats.AllBut(parts, k)))
		if err != nil {
			return nil, nil, err
		}
		for _, i := range part {
			heldOut[i] = fitted.Predict(train.Cases[i].Input)
		}
	}
	fitted, err := m.Fit(ctx, train)
	return fitted, heldOut, err
}

// Weigh blends some members, given their trials and with their weights as the prior.
func (s Stack[X, O]) Weigh(members Members[X, O], trials []Trial[O]) *Blend[X, O] {
	members = slices.Clone(members)
	if s.Error != nil {
		s.keepBestBaseline(members, trials)
	}
	for i, weight := range members.Likeliest(s.Target, trials, members.Weights()) {
		members[i].Weight = weight
	}
	return &Blend[X, O]{Target: s.Target, Members: members, Trials: trials}
}

// keepBestBaseline takes the weight from every baseline but the one with the lowest error. The first wins a tie.
func (s Stack[X, O]) keepBestBaseline(members Members[X, O], trials []Trial[O]) {
	best, lowest := -1, math.Inf(1)
	for i, m := range members {
		total := 0.0
		for _, trial := range trials {
			total += s.Error(trial.Label, trial.Outputs[i])
		}
		if m.Baseline && m.Weight > 0 && total < lowest {
			best, lowest = i, total
		}
	}
	for i, m := range members {
		if m.Baseline && i != best {
			members[i].Weight = 0
		}
	}
}
