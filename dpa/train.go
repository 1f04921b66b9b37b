package dpa

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/training"
)

// Overview is what training would make of some data.
type Overview struct {
	// Features names what the log has values for.
	Features []string `json:"features"`
	// Histories and Interactions count what pre-training may read.
	Histories    int `json:"histories"`
	Interactions int `json:"interactions"`
	// Scores counts those that have a history before them, and Students whose they are.
	Scores   int      `json:"scores"`
	Students int      `json:"students"`
	Folds    []string `json:"folds"`
	// PretrainTokens and FinetuneTokens estimate the most positions that each phase trains on.
	PretrainTokens float64  `json:"pretrain_tokens"`
	FinetuneTokens float64  `json:"finetune_tokens"`
	Warnings       []string `json:"warnings"`
}

// trainer is one call of Train.
type trainer struct {
	*dataset
	session *train.Session
	config  Config
	stages  []stage
	labels  []float64
	result  *Result
}

func newTrainer(ctx context.Context, s *train.Session, data Data, config Config) (t *trainer, err error) {
	t = &trainer{session: s}
	if t.config, err = config.Resolve(); err != nil {
		return nil, err
	}
	if t.dataset, err = prepare(data, t.config, s.Warn); err != nil {
		return nil, err
	}
	if t.stages, err = planStages(ctx, t.dataset, t.config, s.Warn); err != nil {
		return nil, err
	}
	o := Overview{
		Features: t.allInputs(), Histories: t.corpus.Len(), Interactions: t.corpus.interactions,
		Scores: len(t.scores), Warnings: s.Warnings,
	}
	students := map[string]bool{}
	for _, score := range t.scores {
		t.labels, students[score.Student] = append(t.labels, score.Value), true
	}
	starts := 1
	for _, s := range t.stages {
		perStep := float64(s.Batch) * t.meanWindow()
		tokens := max(float64(s.Steps)*perStep, s.Epochs*float64(o.Interactions))
		if o.PretrainTokens += tokens; t.config.Finetune.Select > 0 {
			starts = int(math.Ceil(tokens / perStep / float64(t.config.Finetune.Select)))
		}
	}
	for _, f := range t.folds {
		size := t.finetuneSize(f)
		o.Folds, o.FinetuneTokens = append(o.Folds, f.name), o.FinetuneTokens+float64(starts)*size.likelyTokens
	}
	o.Students = len(students)
	t.result = &Result{Overview: o}
	return t, nil
}

// Check finds, without training, whatever in the data or the settings would stop [Train] or spoil its result.
func Check(ctx context.Context, data Data, config Config) (o Overview, err error) {
	err = train.With(training.Options{Device: "cpu"}, func(s *train.Session) error {
		t, err := newTrainer(ctx, s, data, config)
		if err == nil {
			o = t.result.Overview
		}
		return err
	})
	return o, err
}

// Train pre-trains once, then fine-tunes and tests on each fold. The same data, settings
// and seed give the same result on one machine, however often it is interrupted.
func Train(ctx context.Context, data Data, config Config, options training.Options) (result *Result, err error) {
	err = train.With(options, func(s *train.Session) error {
		t, err := newTrainer(ctx, s, data, config)
		if err != nil {
			return err
		}
		starts, err := t.pretrain(ctx)
		if err != nil {
			return err
		}
		if err := t.crossValidate(ctx, starts); err != nil {
			return err
		}
		result = t.result
		return nil
	})
	return result, err
}

// crossValidate fits every fold's member of the model, and the baselines beside it.
func (t *trainer) crossValidate(ctx context.Context, starts []start) error {
	r, last := t.result, starts[len(starts)-1]
	r.manifest = manifest{Window: t.config.Model.Window, Tower: last.spec, Inputs: t.finetuneInputs(last), Codebook: t.codebook}
	r.weights, r.Predictions = nn.Arrays{}, make([]Prediction, len(t.scores))
	pooled := make([][]float64, len(t.scores))
	if *t.config.Finetune.Blend {
		var err error
		if pooled, err = t.freeze(last); err != nil {
			return err
		}
	}
	for k, f := range t.folds {
		net, err := t.bestNetwork(ctx, f, starts)
		if err != nil {
			return err
		}
		nn.Put(r.weights, memberPrefix(k), net.weights)
		r.manifest.Members = append(r.manifest.Members, t.test(f, net, pooled))
	}
	for _, f := range t.folds {
		others := slices.DeleteFunc(slices.Clone(r.Predictions), func(p Prediction) bool { return p.Score.Fold == f.name })
		c := calibrate(others, t.config.Interval)
		c.Shortest = 1 // a held-out prediction stays as the fold's model made it
		for _, i := range f.test {
			r.Predictions[i].Estimate = c.estimate(r.Predictions[i].Value, t.length(i))
		}
	}
	r.manifest.Calibration = calibrate(r.Predictions, t.config.Interval)
	return nil
}

// freeze keeps the pre-trained encoder for the probes, and returns its pooled state for every example.
func (t *trainer) freeze(from start) ([][]float64, error) {
	params := nn.NewParams(t.session.Device, t.config.Seed)
	defer params.Free()
	e := newEncoder(params.Root().Sub(frozenName).From(from.weights), from.spec, t.schema, from.inputs)
	if err := params.Err(); err != nil {
		return nil, err
	}
	t.result.manifest.FrozenInputs = from.inputs
	nn.Put(t.result.weights, "", params.Arrays())
	return e.apply(e.pool, t.seqs), nil
}

// bestNetwork fine-tunes from each start, and keeps the one with the lowest error on this fold's validation data.
func (t *trainer) bestNetwork(ctx context.Context, f fold, starts []start) (best tuned, err error) {
	truth := pick(t.labels, f.validation)
	for i, from := range starts {
		name := "finetune-" + f.name
		if i < len(starts)-1 {
			name += fmt.Sprint("-from-", (i+1)*t.config.Finetune.Select)
		}
		net, err := t.finetune(ctx, name, f, from)
		if err != nil {
			return best, err
		}
		if i == 0 || metrics.MAE(truth, net.validation) < metrics.MAE(truth, best.validation) {
			best = net
		}
	}
	return best, nil
}
