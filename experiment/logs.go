package experiment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/training"
)

// logs is an arm of kind dpa.
type logs struct {
	common     `yaml:",inline"`
	dpa.Config `yaml:",inline"`
	Stages     []stage `yaml:"pretrain" json:"pretrain"`
	arm        *arm
}

var (
	logParts     = []string{"network", "probe", "ridge"}
	logBaselines = []string{"mean", "percent-correct", "rasch", "linear", "boosted"}
	logMethods   = append(append([]string{"model"}, logParts...), logBaselines...)
)

func decodeLogs(a *arm) (pipeline, error) {
	l := &logs{arm: a, Stages: []stage{{Objective: "dpa"}}}
	if err := a.Doc.Decode(l); err != nil {
		return nil, err
	}
	switch {
	case len(l.Data.Log) == 0 || len(l.Data.Scores) == 0:
		return nil, a.blame(errors.New("data: kind dpa needs data.log and data.scores"))
	case len(l.Data.Train)+len(l.Data.Test)+len(l.Data.Items) > 0:
		return nil, a.blame(errors.New("data: train, test and items are for kind sciedbert"))
	case len(l.Data.Scales) > 0:
		return nil, a.blame(errors.New("data.scales: it is for the items of kind sciedbert; a test has one data.scale"))
	}
	if err := l.shareScale(); err != nil {
		return nil, a.blame(err)
	}
	l.Pretrain = []training.Stage{}
	for i, s := range l.Stages {
		built, err := a.stage(i, s)
		if err != nil {
			return nil, err
		}
		l.Pretrain = append(l.Pretrain, built)
	}
	var err error
	if l.Config, err = l.Resolve(); err != nil {
		return nil, a.blame(err)
	}
	return l, nil
}

// shareScale makes data.scale the intervals' range. Either declares the test's limits.
func (l *logs) shareScale() error {
	scale, err := metrics.NewScale(l.Data.Scale)
	if err != nil {
		return fmt.Errorf("data.scale: %w", err)
	}
	if scale == nil {
		return nil
	}
	limits := []float64{scale.Min, scale.Max}
	if len(l.Interval.Range) > 0 && !slices.Equal(l.Interval.Range, limits) {
		return errors.New("interval.range: it differs from data.scale; give only data.scale")
	}
	l.Interval.Range = limits
	return nil
}

func (l *logs) inputs() []string { return l.arm.data().Paths() }

// logData is the tables of an arm.
type logData struct {
	dpa.Data
	log, scores input.Summary
}

func (l *logs) read(ctx context.Context) (logData, error) {
	return once(l.arm, jsonKey(l.Data, l.Interval.Range), func() (d logData, err error) {
		declared := l.arm.data()
		declared.Scale = l.Interval.Range
		if d.Scores, d.scores, err = input.ReadScores(declared); err == nil {
			d.Log, d.log, err = input.ReadLog(ctx, l.arm.data(), l.arm.experiment.logger, dpa.OpenLog)
		}
		if err == nil {
			l.Data.CompareZones(d.log, &d.scores)
			if err = l.Data.CheckUsed("student", d.log, d.scores); err != nil {
				err = l.arm.blame(err)
			}
		}
		return d, err
	})
}

func (l *logs) check(ctx context.Context) (*inspection, error) {
	d, err := l.read(ctx)
	if err != nil {
		return nil, err
	}
	o, err := dpa.Check(ctx, d.Data, l.Config)
	warnings := l.arm.unusedKeys(l.Data.UnusedForLogs())
	for _, name := range slices.Sorted(maps.Keys(l.Data.Features)) {
		if !slices.Contains(o.Features, name) {
			warnings = append(warnings, "the feature "+name+" is not used: it has no values before the tests, or none that enough students share")
		}
	}
	return &inspection{
		Tables: []reading{{"log", d.log}, {"scores", d.scores}}, Overview: o, Warnings: append(warnings, o.Warnings...),
		facts: []string{
			"Features: " + strings.Join(o.Features, ", "),
			fmt.Sprintf("Pre-training may read %d interactions of %d students.", o.Interactions, o.Histories),
			fmt.Sprintf("%d scores of %d students have a history, in folds %s.", o.Scores, o.Students, strings.Join(o.Folds, ", ")),
		},
		work: map[string]float64{
			jsonKey(l.Data, l.Seed, l.Preset, l.Model, l.Stages): o.PretrainTokens,
			jsonKey(l): o.FinetuneTokens,
		},
	}, err
}

// logDetail is a dpa.Result without its weights.
type logDetail struct {
	config      dpa.Config
	folds       []dpa.Fold
	predictions []dpa.Prediction
}

func (l *logs) pool(repeats []*outcome) any {
	pooled := logDetail{config: l.Config}
	for _, o := range repeats {
		d := o.detail.(logDetail)
		pooled.folds = append(pooled.folds, d.folds...)
		pooled.predictions = append(pooled.predictions, d.predictions...)
	}
	return pooled
}

func (l *logs) train(ctx context.Context, options training.Options, repeat int) (*outcome, error) {
	d, err := l.read(ctx)
	if err != nil {
		return nil, err
	}
	config := l.Config
	config.Repeat = repeat
	r, err := dpa.Train(ctx, d.Data, config, options)
	if err != nil {
		return nil, err
	}
	detail := logDetail{l.Config, r.Folds, r.Predictions}
	o := &outcome{
		detail: detail, stages: r.Stages, saveModel: r.Save, savePretrained: r.SavePretrained,
		seed: l.Seed, labels: l.Finetune.Labels,
		validation: stat.Mean(detail.validation("model"), nil),
		columns:    append([]string{"fold", "student", "taken_at", "score", "prediction", "low", "high", "interactions"}, logMethods[1:]...),
	}
	add := func(method, metric string, byFold []float64) {
		for k, value := range byFold {
			o.rows = append(o.rows, Row{Method: method, Item: "all", Fold: r.Folds[k].Name, Metric: metric, Value: value})
		}
		o.rows = append(o.rows, Row{Method: method, Item: "all", Fold: "all", Metric: metric, Value: stat.Mean(byFold, nil)})
	}
	for _, method := range logMethods {
		if !detail.has(method) {
			continue
		}
		add(method, "mae", detail.byFold(missBy(method)))
		add(method, "validation_mae", detail.validation(method))
		if method == "model" {
			add(method, "coverage", detail.byFold(covered))
			add(method, "width", detail.byFold(width))
		}
	}
	var tested []string
	for _, p := range r.Predictions {
		tested = append(tested, jsonKey(p.Score))
		row := []any{p.Score.Fold, p.Score.Student, p.Score.TakenAt, p.Score.Value, p.Value, p.Low, p.High, p.Interactions}
		for _, method := range logMethods[1:] {
			value, ok := p.Methods[method]
			if !ok {
				value = math.NaN()
			}
			row = append(row, value)
		}
		o.predictions = append(o.predictions, row)
	}
	o.test = testKey(tested)
	return o, nil
}

// measure is something to average over predictions.
type measure func(dpa.Prediction) float64

func missBy(method string) measure {
	return func(p dpa.Prediction) float64 { return math.Abs(p.Methods[method] - p.Score.Value) }
}

func width(p dpa.Prediction) float64 { return p.High - p.Low }

func covered(p dpa.Prediction) float64 {
	if p.Low <= p.Score.Value && p.Score.Value <= p.High {
		return 1
	}
	return 0
}

func (m measure) mean(predictions []dpa.Prediction) (sum float64) {
	for _, p := range predictions {
		sum += m(p)
	}
	return sum / float64(len(predictions))
}

func (d logDetail) has(method string) bool {
	_, ok := d.folds[0].Validation[method]
	return ok
}

func (d logDetail) validation(method string) (errors []float64) {
	for _, f := range d.folds {
		errors = append(errors, f.Validation[method])
	}
	return errors
}

// byFold returns a measure's mean in each test fold.
func (d logDetail) byFold(m measure) (means []float64) {
	members := map[string][]dpa.Prediction{}
	for _, p := range d.predictions {
		members[p.Score.Fold] = append(members[p.Score.Fold], p)
	}
	for _, f := range d.folds[:len(members)] { // the repeats have the same folds
		means = append(means, m.mean(members[f.Name]))
	}
	return means
}

// overall is the mean over the folds, as the paper reports it.
func (d logDetail) overall(m measure) float64 { return stat.Mean(d.byFold(m), nil) }
