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
	"github.com/edscore-go/edscore/internal/ml/schedule"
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

// fittedMember is a fold's member, with the methods that have no weight in it too.
type fittedMember struct {
	logs.Member
	// Fold says how the methods did on the validation fold.
	Fold heldout.Fold
}

// stored returns the member as a model keeps it.
func (m fittedMember) stored() logs.Member {
	m.Whole = withoutIdle(m.Whole)
	if m.Early != nil {
		m.Early = new(withoutIdle(*m.Early))
	}
	return m.Member
}

func withoutIdle(b logs.Blend) logs.Blend {
	b.Members = b.Members.Weighed(b.Members.Weights())
	return b
}

// key identifies all that decides what is fitted. digest stands for the evidence.
func (f memberFitter) key(digest string) string {
	students := lists.Map(f.scores, func(s Score) string { return s.Student })
	return schedule.Fingerprint(digest, f.network, f.labels, students, f.cutoffs,
		f.fold.name, f.fold.train, f.fold.validation,
		f.target.Kind(), f.target.Limits(f.labels), f.config.Finetune, f.config.Preset, f.config.Seed)
}

func (f memberFitter) fit(ctx context.Context) (m fittedMember, err error) {
	whole, trials, err := f.fitStack(ctx, f.fold.train, f.fold.validation)
	if err != nil {
		return m, err
	}
	m.Whole = whole
	m.Fold = f.describe(whole, trials)
	if !f.learnsEarly() {
		return m, nil
	}
	early, _, err := f.fitStack(ctx, f.cutoffsOf(f.fold.train), f.cutoffsOf(f.fold.validation))
	if err != nil {
		return m, err
	}
	m.Early = &early
	m.Gate = f.fitGate()
	return m, nil
}

// fitStack returns a blend whose weights add up to 1, and the trials by which they were chosen.
func (f memberFitter) fitStack(
	ctx context.Context,
	train, validation []int,
) (logs.Blend, []method.Trial[float64], error) {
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
	if err != nil {
		return logs.Blend{}, nil, err
	}
	blend := fitted.(*method.Blend[logs.Evidence, float64])
	total := floats.Sum(blend.Members.Weights())
	for i := range blend.Members {
		blend.Members[i].Weight /= total
	}
	return logs.Blend{Limits: limits, Members: blend.Members}, blend.Trials, nil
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
	own := m.Whole
	if !f.isWhole(query) {
		own = *m.Early
	}
	e := f.evidenceOn(query)
	values = byName(own, own.Members.Outputs(e))
	values[heldout.Model], whole = m.stored().Predict(e)
	return values, whole
}

// describe returns how the methods did on the validation fold, and their shares of the model.
func (f memberFitter) describe(b logs.Blend, trials []method.Trial[float64]) heldout.Fold {
	described := heldout.Fold{
		Name:       f.fold.name,
		Labels:     len(f.fold.train),
		Validation: map[string]float64{},
		Mix:        map[string]float64{},
	}
	for _, trial := range trials {
		for name, value := range byName(b, trial.Outputs) {
			described.Validation[name] += f.target.Error(trial.Label, value) / float64(len(trials))
		}
	}
	for _, m := range withoutIdle(b).Members {
		described.Mix[m.Name] = m.Weight
	}
	return described
}

// byName returns the outputs of a blend's methods by their names, with the blend of them.
func byName(b logs.Blend, outputs []float64) map[string]float64 {
	values := map[string]float64{heldout.Model: b.Limits.Blend(outputs, b.Members.Weights())}
	for i, m := range b.Members {
		values[m.Name] = method.Clamp(outputs[i], b.Limits[:])
	}
	return values
}
