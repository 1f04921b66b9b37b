package dpa

import (
	"context"
	"math"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/seed"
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

// plan is what a call of Train or Check makes of its data and settings, before any training.
type plan struct {
	*dataset
	config   Config
	stages   []stage
	labels   []float64
	overview Overview
}

func newPlan(ctx context.Context, notes *schedule.Notes, data Data, config Config) (t *plan, err error) {
	t = &plan{}
	if t.config, err = config.Resolve(); err != nil {
		return nil, err
	}
	if t.dataset, err = prepare(data, t.config, notes.Warn); err != nil {
		return nil, err
	}
	t.config.Seed = seed.Repeat(t.config.Seed, t.config.Repeat) // now that the folds are made
	if t.stages, err = planStages(ctx, t.dataset, t.config, notes.Warn); err != nil {
		return nil, err
	}
	o := Overview{
		Features: t.allInputs(), Histories: t.corpus.Len(), Interactions: t.corpus.interactions,
		Scores: len(t.scores), Warnings: notes.Warnings,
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
	t.overview = o
	return t, nil
}

// Check finds, without training, whatever in the data or the settings would stop [Train] or spoil its result.
func Check(ctx context.Context, data Data, config Config) (o Overview, err error) {
	err = ml.Catch(func() error {
		t, err := newPlan(ctx, schedule.NewNotes(nil), data, config)
		if err == nil {
			o = t.overview
		}
		return err
	})
	return o, err
}
