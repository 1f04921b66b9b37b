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

// foldFitter fits one fold's member of the model around its network.
type foldFitter struct {
	*outcomeData
	fold
	config Config
	net    tuned
	// evidence has an entry for each question.
	evidence []logs.Evidence
}

// fitted is a fold's member, with the methods for whole histories and for those that were cut short.
type fitted struct {
	logs.Member
	whole, early methods
	report       Fold
}

func (f foldFitter) fit() (out fitted) {
	var validation map[string]float64
	out.whole, validation = f.fitBlend(f.train, f.validation)
	out.Member = logs.Member{Scaling: f.net.Scaling, Blend: out.whole.Blend}
	out.report = Fold{Name: f.fold.name, Labels: len(f.train), Validation: validation, Mix: out.whole.describeMix()}
	if f.learnsEarly() {
		out.early, _ = f.fitBlend(among(f.cuts, f.train), among(f.cuts, f.validation))
		out.Early, out.Gate = &out.early.Blend, f.fitGate()
	}
	return out
}

// fitBlend returns the methods, and each one's error on the validation questions.
//
// Everything is first fitted to the training questions, to weigh the blend and to compare settings on the validation ones.
// It is then fitted again with those too, from which the network has learned when to stop.
func (f foldFitter) fitBlend(train, validation []int) (final methods, errors map[string]float64) {
	first, _ := f.fitMethods(train)
	final, best := f.fitMethods(slices.Concat(train, validation))
	truth := stats.Pick(f.labels, validation)
	if f.config.shipsBaseline() || *f.config.Finetune.Blend {
		first.Baseline, final.Baseline = first.baselines[best], final.baselines[best]
	}
	switch {
	case f.config.shipsBaseline():
		final.Mix[logs.PartBaseline] = 1
	case *f.config.Finetune.Blend:
		parts := make([][logs.PartCount]float64, len(validation))
		for j, q := range validation {
			parts[j] = first.Parts(f.evidence[q], f.net.predicted[q])
		}
		final.Mix = fitMix(parts, truth, len(studentsOf(f.validation, f.scores)))
	default:
		final.Mix[logs.PartNetwork] = 1
	}
	first.Mix = final.Mix

	errors = map[string]float64{}
	for j, q := range validation {
		for name, value := range f.predict(first, q) {
			errors[name] += miss(f.yesNo, truth[j], value) / float64(len(validation))
		}
	}
	return final, errors
}

func (f foldFitter) sampleOf(questions []int) sample {
	var students []string
	for _, q := range questions {
		students = append(students, f.scores[f.questions[q].score].Student)
	}
	return sample{evidence: stats.Pick(f.evidence, questions), labels: stats.Pick(f.labels, questions), yesNo: f.yesNo, parts: innerFolds(students)}
}

// fitMethods fits all but the mix to some questions. It also returns the index of the best baseline.
func (f foldFitter) fitMethods(questions []int) (m methods, best int) {
	const minChance = 0.001
	s := f.sampleOf(questions)
	low, high, scale := slices.Min(s.labels), slices.Max(s.labels), f.config.Interval.Range
	m.Limits = [2]float64{logs.Clamp(low-(high-low)/4, scale), logs.Clamp(high+(high-low)/4, scale)}
	if f.yesNo {
		m.Limits = [2]float64{minChance, 1 - minChance}
	}
	if *f.config.Finetune.Blend {
		m.Ridge = s.ridge(func(e logs.Evidence) []float64 { return e.Summaries })
		m.Probe = s.ridge(func(e logs.Evidence) []float64 { return slices.Concat(e.Summaries, e.Pooled) })
	}
	m.baselines, best = fitBaselines(s, seed.For(f.config.Seed, "trees", f.fold.name))
	return m, best
}

// fitGate learns to tell a history that runs up to its test from one that was cut short, from one of each for a score.
// A user may or may not give the time of asking, so that is hidden in some of both kinds.
func (f foldFitter) fitGate() *trees.Model {
	const maxScores = 2000
	rng, scores := seed.Rand(f.config.Seed, "gate", f.fold.name), f.fold.labelled()
	rng.Shuffle(len(scores), func(i, j int) { scores[i], scores[j] = scores[j], scores[i] })
	var questions []int
	for _, i := range scores[:min(len(scores), maxScores)] {
		questions = append(questions, i)
		if cuts := f.cuts[i]; len(cuts) > 0 {
			questions = append(questions, cuts[rng.IntN(len(cuts))])
		}
	}
	s := f.sampleOf(questions)
	s.yesNo = true
	for j, q := range questions {
		isWhole := q < len(f.scores)
		s.labels[j] = 0
		if isWhole {
			s.labels[j] = 1
		}
		if isWhole && rng.IntN(3) == 0 { // as a third of the cuts already are
			s.evidence[j] = s.evidence[j].WithoutMoment()
		}
	}
	gate, _ := s.boost(rng.Uint64())
	return gate
}

// predict returns what each of some methods makes of one question.
func (f foldFitter) predict(m methods, question int) map[string]float64 {
	e := f.evidence[question]
	parts := m.Parts(e, f.net.predicted[question])
	values := map[string]float64{"model": logs.WeightedSum(m.Mix, parts), "network": parts[logs.PartNetwork]}
	if *f.config.Finetune.Blend {
		values["ridge"], values["probe"] = parts[logs.PartRidge], parts[logs.PartProbe]
	}
	for _, b := range m.baselines {
		values[b.Name] = logs.Clamp(b.Predict(e), f.config.Interval.Range)
	}
	return values
}

// answer is [foldFitter.predict] for a held-out question. The model must find out for itself
// whether the history is whole, and the baselines are told. It also returns the model's probability of that.
func (f foldFitter) answer(m fitted, question int) (values map[string]float64, whole float64) {
	own := m.whole
	if question >= len(f.scores) {
		own = m.early
	}
	values = f.predict(own, question)
	values["model"], whole = m.Predict(f.evidence[question], f.net.predicted[question])
	return values, whole
}

func (m methods) describeMix() map[string]float64 {
	mix := map[string]float64{"ridge": m.Mix[logs.PartRidge], "probe": m.Mix[logs.PartProbe], "network": m.Mix[logs.PartNetwork]}
	if m.Baseline != nil {
		mix[m.Baseline.Name] = m.Mix[logs.PartBaseline]
	}
	return mix
}
