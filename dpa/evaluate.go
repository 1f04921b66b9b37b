//go:build cgo

package dpa

import (
	"slices"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/logs"
)

// baselineInputs has the summaries that each baseline regresses on.
var baselineInputs = map[string][]int{
	"mean":            {},
	"percent-correct": {logs.SumCorrect, logs.SumLength},
	"rasch":           {logs.SumAbility},
	"linear":          {logs.SumCorrect, logs.SumLength, logs.SumAbility, logs.SumRecentAbility, logs.SumRecentCorrect, logs.SumPace, logs.SumGap},
}

// test completes a fold's member around its network, and records what it and the baselines
// predict for the test fold. Only training and validation labels are read.
func (t *trainer) test(f fold, net tuned, pooled [][]float64) logs.Member {
	m := logs.Member{Scaling: net.Scaling, Mix: [logs.PartCount]float64{logs.PartNetwork: 1}}
	y, blend := pick(t.labels, f.train), *t.config.Finetune.Blend
	low, high, scale := slices.Min(y), slices.Max(y), t.config.Interval.Range
	m.Limits = [2]float64{logs.Clamp(low-(high-low)/4, scale), logs.Clamp(high+(high-low)/4, scale)}
	if blend {
		var students []string
		var wide [][]float64
		for _, i := range f.train {
			students, wide = append(students, t.scores[i].Student), append(wide, slices.Concat(t.Summaries[i], pooled[i]))
		}
		m.Ridge, m.Probe = fitRidge(pick(t.Summaries, f.train), y, students), fitRidge(wide, y, students)
		parts := make([][logs.PartCount]float64, len(f.validation))
		for j, i := range f.validation {
			parts[j] = m.Parts(t.Summaries[i], pooled[i], net.validation[j])
		}
		m.Mix = fitMix(parts, pick(t.labels, f.validation), len(studentsOf(f.validation, t.scores)))
	}
	baselines := map[string]logs.Linear{}
	for name, inputs := range baselineInputs {
		baselines[name] = t.fitBaseline(f.train, inputs)
	}

	methods := func(i int, network float64) map[string]float64 {
		parts := m.Parts(t.Summaries[i], pooled[i], network)
		values := map[string]float64{"model": logs.Mixed(m.Mix, parts), "network": parts[logs.PartNetwork]}
		if blend {
			values["ridge"], values["probe"] = parts[logs.PartRidge], parts[logs.PartProbe]
		}
		for name, l := range baselines {
			values[name] = logs.Clamp(l.Predict(pick(t.Summaries[i], baselineInputs[name])), scale)
		}
		return values
	}
	validation := map[string][]float64{}
	for j, i := range f.validation {
		for name, value := range methods(i, net.validation[j]) {
			validation[name] = append(validation[name], value)
		}
	}
	outcome := Fold{
		Name: f.name, Labels: len(f.train), Validation: map[string]float64{},
		Mix: map[string]float64{"ridge": m.Mix[logs.PartRidge], "probe": m.Mix[logs.PartProbe], "network": m.Mix[logs.PartNetwork]},
	}
	for name, values := range validation {
		outcome.Validation[name] = metrics.MAE(pick(t.labels, f.validation), values)
	}
	t.result.Folds = append(t.result.Folds, outcome)
	for j, i := range f.test {
		p := Prediction{Score: t.scores[i], Methods: methods(i, net.test[j])}
		p.Score.Fold, p.Estimate = f.name, Estimate{Value: p.Methods["model"], Interactions: t.Length(i)}
		t.result.Predictions[i] = p
	}
	return m
}

// fitBaseline is least squares on some of the summaries.
func (t *trainer) fitBaseline(examples, inputs []int) logs.Linear {
	x := make([][]float64, len(examples))
	for j, i := range examples {
		x[j] = append(pick(t.Summaries[i], inputs), 0) // a constant input, so that there is one even for the mean
	}
	l := newRegression(x, pick(t.labels, examples)).solve(leastSquares)
	l.Weights = l.Weights[:len(inputs)]
	return l
}
