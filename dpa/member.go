//go:build cgo

package dpa

import (
	"slices"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/seed"
)

// methods is a fold's member of the model and the baselines beside it, all fitted to the same labels.
type methods struct {
	logs.Member
	baselines []*logs.Baseline
}

// completeFold fits a fold's member around its network, and records what it and the baselines predict for the test fold.
//
// Everything is first fitted to the training folds, to weigh the blend and to compare settings on the validation fold.
// It is then fitted again with the validation fold too, from which the network has learned when to stop.
func (t *trainer) completeFold(f fold, net tuned, evidence []logs.Evidence) logs.Member {
	early, _ := t.fitMethods(f, f.train, net, evidence)
	final, best := t.fitMethods(f, f.labelled(), net, evidence)
	truth := pick(t.labels, f.validation)
	switch {
	case t.config.shipsBaseline():
		early.Baseline, final.Baseline = early.baselines[best], final.baselines[best]
		final.Mix[logs.PartBaseline] = 1
	case *t.config.Finetune.Blend:
		early.Baseline, final.Baseline = early.baselines[best], final.baselines[best]
		parts := make([][logs.PartCount]float64, len(f.validation))
		for j, i := range f.validation {
			parts[j] = early.Parts(evidence[i], net.validation[j])
		}
		final.Mix = fitMix(parts, truth, len(studentsOf(f.validation, t.scores)))
	default:
		final.Mix[logs.PartNetwork] = 1
	}
	early.Mix = final.Mix

	outcome := Fold{Name: f.name, Labels: len(f.train), Validation: map[string]float64{}, Mix: final.describeMix()}
	validation := map[string][]float64{}
	for j, i := range f.validation {
		for name, value := range t.predict(early, evidence[i], net.validation[j]) {
			validation[name] = append(validation[name], value)
		}
	}
	for name, values := range validation {
		outcome.Validation[name] = metrics.MAE(truth, values)
	}
	t.result.Folds = append(t.result.Folds, outcome)
	for j, i := range f.test {
		p := Prediction{Score: t.scores[i], Methods: t.predict(final, evidence[i], net.test[j])}
		p.Score.Fold, p.Estimate = f.name, Estimate{Value: p.Methods["model"], Interactions: t.Length(i)}
		t.result.Predictions[i] = p
	}
	return final.Member
}

// fitMethods fits all but the mix to some examples. It also returns the index of the best baseline.
func (t *trainer) fitMethods(f fold, examples []int, net tuned, evidence []logs.Evidence) (m methods, best int) {
	var students []string
	for _, i := range examples {
		students = append(students, t.scores[i].Student)
	}
	s := sample{evidence: pick(evidence, examples), labels: pick(t.labels, examples), parts: innerFolds(students)}
	low, high, scale := slices.Min(s.labels), slices.Max(s.labels), t.config.Interval.Range
	m.Scaling = net.Scaling
	m.Limits = [2]float64{logs.Clamp(low-(high-low)/4, scale), logs.Clamp(high+(high-low)/4, scale)}
	if *t.config.Finetune.Blend {
		m.Ridge = fitRidge(s.table(func(e logs.Evidence) []float64 { return e.Summaries }), s.labels, s.parts)
		m.Probe = fitRidge(s.table(func(e logs.Evidence) []float64 { return slices.Concat(e.Summaries, e.Pooled) }), s.labels, s.parts)
	}
	m.baselines, best = fitBaselines(s, seed.For(t.config.Seed, "trees", f.name))
	return m, best
}

// predict returns what each method makes of one example.
func (t *trainer) predict(m methods, e logs.Evidence, network float64) map[string]float64 {
	parts := m.Parts(e, network)
	values := map[string]float64{"model": logs.Mixed(m.Mix, parts), "network": parts[logs.PartNetwork]}
	if *t.config.Finetune.Blend {
		values["ridge"], values["probe"] = parts[logs.PartRidge], parts[logs.PartProbe]
	}
	for _, b := range m.baselines {
		values[b.Name] = logs.Clamp(b.Predict(e), t.config.Interval.Range)
	}
	return values
}

func (m methods) describeMix() map[string]float64 {
	mix := map[string]float64{"ridge": m.Mix[logs.PartRidge], "probe": m.Mix[logs.PartProbe], "network": m.Mix[logs.PartNetwork]}
	if m.Baseline != nil {
		mix[m.Baseline.Name] = m.Mix[logs.PartBaseline]
	}
	return mix
}
