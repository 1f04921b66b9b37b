package dpa

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/seed"
)

// memberFitter fits one fold's member of an outcome's ensemble.
type memberFitter struct {
	*outcomeData
	fold   fold
	config Config
	// evidence has an entry for each query. network, unless it is empty, has the fold's network's prediction of each.
	evidence []logs.Evidence
	network  []float64
}

// stack is a fitted stack, with the methods that have no weight in it too.
type stack struct {
	*method.Blend[logs.Evidence, float64]
	limits method.Limits
}

// fittedMember is a fold's member, with its stacks for whole histories and for those that were cut short.
type fittedMember struct {
	logs.Member
	whole, early stack
}

func (f memberFitter) fit(ctx context.Context) (m fittedMember, err error) {
	if m.whole, err = f.fitStack(ctx, f.fold.train, f.fold.validation); err != nil {
		return m, err
	}
	m.Whole = m.whole.stored()
	if !f.learnsEarly() {
		return m, nil
	}
	if m.early, err = f.fitStack(ctx, f.cutoffsOf(f.fold.train), f.cutoffsOf(f.fold.validation)); err != nil {
		return m, err
	}
	m.Early = new(m.early.stored())
	m.Gate = f.fitGate()
	return m, nil
}

func (f memberFitter) fitStack(ctx context.Context, train, validation []int) (stack, error) {
	set := f.setOf(slices.Concat(train, validation))
	set.Seed = seed.For(f.config.Seed, "trees", f.fold.name)
	for i := range validation {
		set.Cases[len(train)+i].Validates = 1
	}
	limits := f.target.Limits(set.Labels())
	fitted, err := method.Stack[logs.Evidence, float64]{
		Target: method.Bounded{Scalar: f.target, Bounds: limits},
		Parts:  f.config.parts(),
		Error:  f.target.Error,
	}.Fit(ctx, set)
	blend, _ := fitted.(*method.Blend[logs.Evidence, float64])
	return stack{Blend: blend, limits: limits}, err
}

func (f memberFitter) evidenceOn(query int) logs.Evidence {
	e := f.evidence[query]
	if f.network != nil {
		e.Network = f.network[query]
	}
	return e
}

func (f memberFitter) setOf(queries []int) logs.Set {
	return logs.Set{Cases: lists.Map(queries, func(q int) method.Case[logs.Evidence] {
		student := f.scores[f.queries[q].score].Student
		return method.Case[logs.Evidence]{Input: f.evidenceOn(q), Label: f.labels[q], Unit: student}
	})}
}

// fitGate learns to tell a history that runs up to its test from one that was cut short. It takes one of each for a
// score. A user may or may not give the time of asking, so that is hidden in a third of both kinds.
func (f memberFitter) fitGate() *logs.Boosted {
	const maxScores = 2000
	rng := seed.Rand(f.config.Seed, "gate", f.fold.name)
	scores := f.fold.labelled()
	rng.Shuffle(len(scores), func(i, j int) { scores[i], scores[j] = scores[j], scores[i] })
	var queries []int
	for _, i := range scores[:min(len(scores), maxScores)] {
		queries = append(queries, i)
		if cutoffs := f.cutoffs[i]; len(cutoffs) > 0 {
			queries = append(queries, cutoffs[rng.IntN(len(cutoffs))])
		}
	}
	set := f.setOf(queries)
	for j, q := range queries {
		c := &set.Cases[j]
		c.Label = stats.Indicator(f.isWhole(q))
		hidesTime := f.isWhole(q) && rng.IntN(3) == 0 // Some of the cut-offs were drawn without a time.
		if hidesTime {
			c.Input = c.Input.WithoutMoment()
		}
	}
	set.Seed = rng.Uint64()
	return logs.Boost(method.YesNo{}, set)
}

// predict returns what each method makes of a query that is tested on. The model must find out for itself whether the
// history is whole, and its probability of that is returned too. The other methods are told.
func (f memberFitter) predict(m fittedMember, query int) (values map[string]float64, whole float64) {
	own := m.whole
	if !f.isWhole(query) {
		own = m.early
	}
	e := f.evidenceOn(query)
	values = own.name(own.Members.Outputs(e))
	values[heldout.Model], whole = m.Predict(e)
	return values, whole
}

// describe returns how the methods did on the validation fold, and their shares of the model.
func (f memberFitter) describe(s stack) heldout.Fold {
	described := heldout.Fold{
		Name:       f.fold.name,
		Labels:     len(f.fold.train),
		Validation: map[string]float64{},
		Mix:        map[string]float64{},
	}
	for _, trial := range s.Trials {
		for name, value := range s.name(trial.Outputs) {
			described.Validation[name] += f.target.Error(trial.Label, value) / float64(len(s.Trials))
		}
	}
	for _, m := range s.stored().Members {
		described.Mix[m.Name] = m.Weight
	}
	return described
}

// name returns the methods' outputs by their names, with the blend of them.
func (s stack) name(outputs []float64) map[string]float64 {
	values := map[string]float64{heldout.Model: s.limits.Blend(outputs, s.Members.Weights())}
	for i, m := range s.Members {
		values[m.Name] = method.Clamp(outputs[i], s.limits[:])
	}
	return values
}

// stored returns the methods that have weight, with weights that add up to 1.
func (s stack) stored() logs.Blend {
	weights := s.Members.Weights()
	total := floats.Sum(weights)
	shares := lists.Map(weights, func(weight float64) float64 { return weight / total })
	return logs.Blend{Limits: s.limits, Members: s.Members.Weighed(shares)}
}
