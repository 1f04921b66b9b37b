//go:build cgo

package dpa

import (
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/eval/trees"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/seed"
)

// methods is a fold's blend and the baselines beside it, all fitted to the same labels.
type methods struct {
	logs.Blend
	baselines []*logs.Baseline
}

// memberFitter fits one fold's member of the ensemble, around the network that was fine-tuned on that fold.
type memberFitter struct {
	*outcomeData
	fold    fold
	config  Config
	network finetuned
	// evidence has an entry for each query.
	evidence []logs.Evidence
}

// fittedMember is a fold's member, with the methods for whole histories and for those that were cut short.
type fittedMember struct {
	logs.Member
	whole, early methods
	report       Fold
}

func (f memberFitter) fit() (m fittedMember) {
	var validationErrors map[string]float64
	m.whole, validationErrors = f.fitBlend(f.fold.train, f.fold.validation)
	m.Member = logs.Member{Scaling: f.network.Scaling, Blend: m.whole.Blend}
	m.report = Fold{
		Name:       f.fold.name,
		Labels:     len(f.fold.train),
		Validation: validationErrors,
		Mix:        m.whole.describeMix(),
	}
	if f.learnsEarly() {
		m.early, _ = f.fitBlend(f.cutoffsOf(f.fold.train), f.cutoffsOf(f.fold.validation))
		m.Early = &m.early.Blend
		m.Gate = f.fitGate()
	}
	return m
}

// fitBlend returns the methods, and each one's error on the validation queries.
//
// Everything is first fitted to the training queries alone, so that the validation queries can weigh the blend and
// compare settings. It is then fitted again to both, since the network has learned from both when to stop.
func (f memberFitter) fitBlend(train, validation []int) (final methods, validationErrors map[string]float64) {
	first, _ := f.fitMethods(train)
	final, best := f.fitMethods(slices.Concat(train, validation))
	if f.config.shipsBaseline() || *f.config.Finetune.Blend {
		first.Baseline = first.baselines[best]
		final.Baseline = final.baselines[best]
	}
	final.Mix = f.chooseMix(first, validation)
	first.Mix = final.Mix

	validationErrors = map[string]float64{}
	for _, q := range validation {
		for method, value := range f.predict(first, q) {
			validationErrors[method] += errorOf(f.yesNo, f.labels[q], value) / float64(len(validation))
		}
	}
	return final, validationErrors
}

// chooseMix weighs the parts of a blend that was not fitted to the validation queries.
func (f memberFitter) chooseMix(m methods, validation []int) [logs.PartCount]float64 {
	if f.config.shipsBaseline() {
		return [logs.PartCount]float64{logs.PartBaseline: 1}
	}
	if !*f.config.Finetune.Blend {
		return [logs.PartCount]float64{logs.PartNetwork: 1}
	}
	parts := make([][logs.PartCount]float64, len(validation))
	for j, q := range validation {
		parts[j] = m.Parts(f.evidence[q], f.network.predicted[q])
	}
	return fitMix(parts, stats.Pick(f.labels, validation), len(studentsOf(f.fold.validation, f.scores)))
}

func (f memberFitter) sampleOf(queries []int) sample {
	var students []string
	for _, q := range queries {
		students = append(students, f.scores[f.queries[q].score].Student)
	}
	return sample{
		evidence: stats.Pick(f.evidence, queries),
		labels:   stats.Pick(f.labels, queries),
		yesNo:    f.yesNo,
		parts:    innerFolds(students),
	}
}

// fitMethods fits all but the mix to some queries. It also returns the index of the best baseline.
func (f memberFitter) fitMethods(queries []int) (m methods, best int) {
	s := f.sampleOf(queries)
	m.Limits = f.limitsFor(s.labels)
	if *f.config.Finetune.Blend {
		m.Ridge = s.ridge(logs.Evidence.ForRidge)
		m.Probe = s.ridge(logs.Evidence.ForProbe)
	}
	m.baselines, best = fitBaselines(s, seed.For(f.config.Seed, "trees", f.fold.name))
	return m, best
}

// limitsFor lets a prediction pass the lowest or the highest label by a quarter of their range.
func (f memberFitter) limitsFor(labels []float64) [2]float64 {
	const minProbability = 0.001
	if f.yesNo {
		return [2]float64{minProbability, 1 - minProbability}
	}
	low := slices.Min(labels)
	high := slices.Max(labels)
	margin := (high - low) / 4
	return [2]float64{logs.Clamp(low-margin, f.config.Interval.Range), logs.Clamp(high+margin, f.config.Interval.Range)}
}

// fitGate learns to tell a history that runs up to its test from one that was cut short. It takes one of each for a
// score. A user may or may not give the time of asking, so that is hidden in a third of both kinds.
func (f memberFitter) fitGate() *trees.Model {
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
	s := f.sampleOf(queries)
	s.yesNo = true
	for j, q := range queries {
		s.labels[j] = stats.Indicator(f.isWhole(q))
		if !f.isWhole(q) {
			continue // Some of the cut-offs were drawn without a time.
		}
		hidesTime := rng.IntN(3) == 0
		if hidesTime {
			s.evidence[j] = s.evidence[j].WithoutMoment()
		}
	}
	gate, _ := s.boost(rng.Uint64())
	return gate
}

// predict returns what each of some methods makes of one query.
func (f memberFitter) predict(m methods, query int) map[string]float64 {
	e := f.evidence[query]
	parts := m.Parts(e, f.network.predicted[query])
	values := map[string]float64{
		MethodModel:   logs.WeightedSum(m.Mix, parts),
		MethodNetwork: parts[logs.PartNetwork],
	}
	if *f.config.Finetune.Blend {
		values[MethodRidge] = parts[logs.PartRidge]
		values[MethodProbe] = parts[logs.PartProbe]
	}
	for _, b := range m.baselines {
		values[b.Name] = logs.Clamp(b.Predict(e), f.config.Interval.Range)
	}
	return values
}

// predictHeldOut is [memberFitter.predict] for a query that is tested on. The baselines are told whether the history
// is whole, and the model must find that out for itself. The model's probability of that is returned too.
func (f memberFitter) predictHeldOut(m fittedMember, query int) (values map[string]float64, whole float64) {
	if f.isWhole(query) {
		values = f.predict(m.whole, query)
	} else {
		values = f.predict(m.early, query)
	}
	values[MethodModel], whole = m.Predict(f.evidence[query], f.network.predicted[query])
	return values, whole
}

// describeMix returns the weight of each part, by its method's name.
func (m methods) describeMix() map[string]float64 {
	mix := map[string]float64{
		MethodRidge:   m.Mix[logs.PartRidge],
		MethodProbe:   m.Mix[logs.PartProbe],
		MethodNetwork: m.Mix[logs.PartNetwork],
	}
	if m.Baseline != nil {
		mix[m.Baseline.Name] = m.Mix[logs.PartBaseline]
	}
	return mix
}

// hasTrees reports whether the member needs a [logs.Counter] to predict.
func (m fittedMember) hasTrees() bool {
	return m.Gate != nil || m.Baseline != nil && m.Baseline.Trees != nil
}
