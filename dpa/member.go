package dpa

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/seed"
)

// memberFitter fits an outcome's model to the scores that one fold may learn from.
type memberFitter struct {
	*outcomeData
	fold   fold
	config Config
	parts  []part
	// barredEarly has the inputs that the blend for cut histories may not read.
	barredEarly method.Needs
	rungs       []method.Rung
	// evidence has an entry for each query, and digest stands for all of it.
	evidence []logs.Evidence
	digest   string
	// network, unless it is empty, has a network's prediction of each query that the fold validates or tests on.
	network []float64
	cache   store.Place
}

func (f memberFitter) forFold(own fold) *memberFitter {
	f.fold = own
	return &f
}

// addNetwork takes the predictions of one fold's network: of its own test, and its share of those of the cohort.
func (f *memberFitter) addNetwork(predicted []float64, of fold) {
	if f.network == nil {
		f.network = make([]float64, len(predicted))
	}
	for _, q := range f.queriesOf(of.test) {
		f.network[q] = predicted[q]
	}
	for _, q := range f.queriesOf(f.cohort) {
		f.network[q] += predicted[q] / float64(len(f.folds))
	}
}

// fittedMember is a member, with the methods that have no weight in it too.
type fittedMember struct {
	logs.Member
	// Fold says how the methods did in cross-validation on the scores that it learned from.
	Fold heldout.Fold
	// Curve is empty unless the fold's test is one that is reported.
	Curve []variant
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

// fitAndTest fits the member, or finds that done, and records what it makes of the fold's test.
func (f *memberFitter) fitAndTest(ctx context.Context, into *heldOut) (fittedMember, error) {
	m, err := store.Remember(f.cache, f.key(), func() (fittedMember, error) { return f.fit(ctx) })
	if err != nil {
		return m, err
	}
	for _, q := range f.queriesOf(f.fold.test) {
		into.predictions[q] = f.predict(m, q)
	}
	for _, v := range m.Curve {
		into.variants = lists.AppendNew(into.variants, v.Method)
		for i, score := range f.fold.test {
			into.predictions[score].values[v.Name] = v.Values[i]
		}
	}
	return m, nil
}

// key identifies all that decides what is fitted.
func (f *memberFitter) key() string {
	students := lists.Map(f.scores, func(s Score) string { return s.Student })
	priors := lists.Map(f.parts, func(p part) []any { return []any{p.Name, p.Prior} })
	return schedule.Fingerprint(f.digest, f.network, f.labels, students, f.cutoffs, priors, f.barredEarly,
		f.fold.name, f.fold.train, f.fold.validation, f.fold.test,
		f.target.Kind(), f.target.Limits(f.labels), f.config.Finetune, f.config.Preset, f.config.Seed)
}

func (f *memberFitter) fit(ctx context.Context) (m fittedMember, err error) {
	whole, err := f.try(ctx, f.fold.train, f.fold.validation, 0)
	if err != nil {
		return m, err
	}
	m.Whole = whole.blend(0)
	m.Fold = f.describe(m.Whole, whole.trials)
	if isReported := (len(f.cohort) > 0) == (f.fold.name == testFold); isReported && len(f.fold.test) > 0 {
		if m.Curve, err = f.curve(ctx, whole); err != nil {
			return m, err
		}
	}
	if !f.learnsEarly() {
		return m, nil
	}

	early, err := f.try(ctx, f.cutoffsOf(f.fold.train), f.cutoffsOf(f.fold.validation), 0)
	if err != nil {
		return m, err
	}
	m.Early = new(early.blend(f.barredEarly))
	m.Gate = f.fitGate()
	return m, nil
}

// tried is a stack whose methods have been fitted and cross-validated, but not yet weighed.
type tried struct {
	stack   method.Stack[logs.Evidence, float64]
	limits  method.Limits
	members method.Members[logs.Evidence, float64]
	trials  []method.Trial[float64]
}

// try fits to some queries the methods that need none of the inputs in skipped.
func (f *memberFitter) try(ctx context.Context, train, validation []int, skipped method.Needs) (t tried, err error) {
	set := f.setOf(slices.Concat(train, validation))
	set.Seed = seed.For(f.config.Seed, "trees", f.fold.name)
	for i := range validation {
		set.Cases[len(train)+i].Validates = true
	}
	t.limits = f.target.Limits(set.Labels())
	t.stack = method.Stack[logs.Evidence, float64]{
		Target: method.Bounded{Scalar: f.target, Bounds: t.limits},
		Parts:  lists.Filter(f.parts, func(p part) bool { return p.Needs&skipped == 0 }),
		Error:  f.target.Error,
	}
	t.members, t.trials, err = t.stack.Try(ctx, set)
	return t, err
}

// blend weighs the methods that need none of the barred inputs. Its weights add up to 1.
func (t tried) blend(barred method.Needs) logs.Blend {
	members := t.stack.Weigh(t.members.Without(barred), t.trials).Members
	total := floats.Sum(members.Weights())
	for i := range members {
		members[i].Weight /= total
	}
	return logs.Blend{Limits: t.limits, Members: members}
}

func (f *memberFitter) evidenceOn(query int) logs.Evidence {
	e := f.evidence[query]
	if f.network != nil {
		e.Network = f.network[query]
	}
	return e
}

func (f *memberFitter) setOf(queries []int) logs.Set {
	return logs.Set{Cases: lists.Map(queries, func(q int) method.Case[logs.Evidence] {
		student := f.scores[f.queries[q].score].Student
		return method.Case[logs.Evidence]{Input: f.evidenceOn(q), Label: f.labels[q], Unit: student}
	})}
}

// fitGate learns to tell a history that runs up to its test from one that was cut short. It takes one of each for a
// score. A user may or may not give the time of asking, so that is hidden in a third of both kinds.
func (f *memberFitter) fitGate() *logs.Boosted {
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
	gate, _ := logs.Boost(method.YesNo{}, set)
	return gate
}

// predict returns what each method makes of a query that is tested on. The model must find out for itself whether the
// history is whole. The other methods are told.
func (f *memberFitter) predict(m fittedMember, query int) prediction {
	own := m.Whole
	if !f.isWhole(query) {
		own = *m.Early
	}
	e := f.evidenceOn(query)
	p := prediction{fold: f.fold.name, values: byName(own, own.Members.Outputs(e))}
	p.values[heldout.Model], p.whole = m.stored().Predict(e)
	return p
}

// describe returns how the methods did in the trials that can test them all, and their shares of the model.
func (f *memberFitter) describe(b logs.Blend, trials []method.Trial[float64]) heldout.Fold {
	described := heldout.Fold{
		Name:       f.fold.name,
		Labels:     len(f.fold.labelled()),
		Validation: map[string]float64{},
		Mix:        map[string]float64{},
	}
	if f.network != nil {
		trials = lists.Filter(trials, func(t method.Trial[float64]) bool { return t.Validates })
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
