package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/training"
)

// logs is an arm of kind dpa.
type logs struct {
	common     `yaml:",inline"`
	dpa.Config `yaml:",inline"`
	Stages     []stage `yaml:"pretrain" json:"pretrain"`
	Split      struct {
		// Test has the values, in each of some columns of the scores, that mark the test cohort.
		Test map[string][]string `yaml:"test" json:"test,omitempty"`
	} `yaml:"split" json:"split,omitzero"`
	arm *arm
}

var (
	logParts     = []string{"network", "probe", "ridge"}
	logBaselines = []string{"mean", "percent-correct", "rasch", "linear", "boosted", "logistic"}
	logMethods   = slices.Concat([]string{"model"}, logParts, logBaselines)
)

func decodeLogs(a *arm) (pipeline, error) {
	l := &logs{arm: a}
	var keys map[string]any
	if err := a.Doc.Decode(&keys); err != nil {
		return nil, err
	}
	if keys["base"] == nil {
		l.Stages = []stage{{Objective: "dpa"}}
	}
	if err := a.Doc.Decode(l); err != nil {
		return nil, err
	}
	switch {
	case len(l.Data.Log) == 0:
		return nil, a.blame(errors.New("data: kind dpa needs data.log, and to predict scores data.scores"))
	case len(l.Data.Scores) == 0 && len(l.Split.Test)+len(l.Data.StudentFeatures) > 0:
		return nil, a.blame(errors.New("data: split.test and student_features name columns of data.scores, which is not set"))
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
		built, err := a.buildStage(i, s)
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

// path resolves a path of the experiment file, which may be empty.
func (l *logs) path(path string) string {
	return input.Data{Log: []string{path}}.Resolve(l.arm.dir()).Log[0]
}

// config returns the settings with their paths resolved.
func (l *logs) config() dpa.Config {
	config := l.Config
	config.Base, config.From = l.path(l.Base), l.path(l.From)
	return config
}

func (l *logs) inputs() []string {
	files := l.arm.data().Paths()
	if dir := l.path(cmp.Or(l.Base, l.From)); dir != "" {
		own, _ := filepath.Glob(filepath.Join(dir, folder.Manifest)) // reading the encoder reports a bad path
		stages, _ := filepath.Glob(filepath.Join(dir, "pretrain-*", folder.Manifest))
		files = slices.Concat(files, own, stages)
	}
	return files
}

// logData is the tables of an arm.
type logData struct {
	dpa.Data
	tables []reading
	groups map[string]map[string]string
}

func (l *logs) read(ctx context.Context) (logData, error) {
	return once(l.arm, jsonKey(l.Data, l.Interval.Range, l.Outcome, l.Split), func() (d logData, err error) {
		data, logger := l.arm.data(), l.arm.experiment.logger
		var outcomes input.Outcomes
		if len(data.Scores) > 0 {
			declared := data
			declared.Scale = l.Interval.Range
			if outcomes, err = input.ReadOutcomes(declared, l.Outcome == dpa.KindYesNo, l.Split.Test); err != nil {
				return d, err
			}
		}
		d.Scores, d.Test, d.groups = outcomes.Scores, outcomes.Cohort, outcomes.Groups
		var log, testLog input.Summary
		if d.Log, log, err = input.ReadLog(ctx, data, logger, dpa.OpenLog); err != nil {
			return d, err
		}
		d.tables = []reading{{"log", log}}
		for i, scores := range outcomes.Summaries {
			data.CompareZones(log, &scores)
			d.tables = append(d.tables, reading{"scores", scores})
			if len(outcomes.Names) > 1 {
				d.tables[i+1].Name += " of " + outcomes.Names[i]
			}
		}
		if err := data.CheckUsed("student", append(outcomes.Summaries, log)...); err != nil {
			return d, l.arm.blame(err)
		}
		if len(data.TestLog) > 0 {
			d.TestLog, testLog, err = input.ReadLog(ctx, data.AsTestLog(), logger, dpa.OpenLog)
			d.tables = append(d.tables, reading{"test_log", testLog})
		}
		return d, err
	})
}

func (l *logs) check(ctx context.Context) (*inspection, error) {
	d, err := l.read(ctx)
	if err != nil {
		return nil, err
	}
	o, err := dpa.Check(ctx, d.Data, l.config())
	warnings := l.arm.unusedKeys(l.Data.UnusedForLogs())
	for _, name := range slices.Sorted(maps.Keys(l.Data.Features)) {
		if !slices.Contains(o.Features, name) {
			warnings = append(warnings, "the feature "+name+" is not used: it has no values before the tests, or none that enough students share")
		}
	}
	return &inspection{
		Tables: d.tables, Overview: o, Warnings: append(warnings, o.Warnings...), facts: logFacts(o),
		work: map[string]float64{
			jsonKey(l.Data, l.Seed, l.Preset, l.Model, l.Stages): o.PretrainTokens,
			jsonKey(l): o.FinetuneTokens,
		},
	}, err
}

func logFacts(o dpa.Overview) []string {
	facts := []string{
		"Features: " + strings.Join(o.Features, ", "),
		fmt.Sprintf("Pre-training may read %d interactions of %d students.", o.Interactions, o.Histories),
	}
	if o.Scores > 0 {
		facts = append(facts, fmt.Sprintf("%d scores of %d students are learned from, in folds %s.", o.Scores, o.Students, strings.Join(o.Folds, ", ")))
	}
	if o.Cuts > 0 {
		facts = append(facts, fmt.Sprintf("They are also learned at %d earlier moments.", o.Cuts))
	}
	if o.Cohort > 0 {
		facts = append(facts, fmt.Sprintf("%d scores of the test cohort only test the model.", o.Cohort))
	}
	if o.NextAnswer {
		facts = append(facts, "The model learns to predict the next answer.")
	} else if o.Scores == 0 {
		facts = append(facts, "There are no scores, so the run only pre-trains.")
	}
	return facts
}

func (l *logs) pool(repeats []*outcome) any {
	pooled := slices.Clone(repeats[0].detail.([]logDetail))
	for _, o := range repeats[1:] {
		for i, d := range o.detail.([]logDetail) {
			pooled[i].folds = slices.Concat(pooled[i].folds, d.folds)
			pooled[i].predictions = slices.Concat(pooled[i].predictions, d.predictions)
			pooled[i].earlier = slices.Concat(pooled[i].earlier, d.earlier)
			pooled[i].repeats++
		}
	}
	return pooled
}

func (l *logs) train(ctx context.Context, options training.Options, repeat int) (*outcome, error) {
	data, err := l.read(ctx)
	if err != nil {
		return nil, err
	}
	config := l.config()
	config.Repeat = repeat
	r, err := dpa.Train(ctx, data.Data, config, options)
	if err != nil {
		return nil, err
	}
	o := &outcome{
		stages: r.Stages, savePretrained: r.SavePretrained, seed: l.Seed, labels: l.Finetune.Labels, validation: math.NaN(),
		columns: slices.Concat(
			[]string{"fold", "student", "taken_at", "score", "prediction", "low", "high", "interactions"}, logMethods[1:], []string{"outcome"}),
	}
	var details []logDetail
	var tested []string
	for _, each := range r.Outcomes {
		d := newLogDetail(l.Config, each, data.groups)
		item := "all"
		if len(r.Outcomes) > 1 {
			item = cmp.Or(d.name, item)
		}
		details = append(details, d)
		o.rows = append(o.rows, d.rows(item)...)
		for _, p := range each.Predictions {
			tested = append(tested, jsonKey(p.Score.Fold, d.name, d.caseOf(p)))
			o.predictions = append(o.predictions, d.predictionRow(p))
		}
	}
	o.detail, o.test = details, testKey(tested)
	if len(details) > 0 || l.From != "" {
		o.saveModel = r.Save
	}
	if len(details) > 0 {
		o.validation = stat.Mean(details[0].validation("model"), nil)
		o.examine = func(ctx context.Context, model string) error { return findDrivers(ctx, model, data.Log, details) }
	}
	return o, nil
}
