package dpa

import (
	"context"
	"math"
	"slices"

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
	// Scores counts those of the first outcome that are cross-validated, and Students whose they are.
	Scores   int      `json:"scores"`
	Students int      `json:"students"`
	Folds    []string `json:"folds"`
	// Cohort counts the scores of the test cohort, and Cuts the earlier moments that are learned from.
	Cohort int `json:"cohort,omitempty"`
	Cuts   int `json:"cuts,omitempty"`
	// NextAnswer is set if the next answer is learned.
	NextAnswer bool `json:"next_answer,omitempty"`
	// PretrainTokens and FinetuneTokens estimate the most positions that each phase trains on.
	PretrainTokens float64  `json:"pretrain_tokens"`
	FinetuneTokens float64  `json:"finetune_tokens"`
	Warnings       []string `json:"warnings"`
}

// plan is what a call of Train or Check makes of its data and settings, before any training.
type plan struct {
	*dataset
	config Config
	// previous is nil if training starts afresh.
	previous *previous
	stages   []stage
	overview Overview
}

func newPlan(ctx context.Context, notes *schedule.Notes, data Data, config Config) (t *plan, err error) {
	t = &plan{}
	if t.config, err = config.Resolve(); err != nil {
		return nil, err
	}
	if t.previous, err = readPrevious(t.config, notes.Warn); err != nil {
		return nil, err
	}
	if t.previous != nil {
		t.config = t.previous.shape(t.config, notes.Warn)
	}
	if t.dataset, err = prepare(data, t.config, t.previous, notes.Warn); err != nil {
		return nil, err
	}
	t.config.Seed = seed.Repeat(t.config.Seed, t.config.Repeat) // now that the folds are made
	if t.stages, err = planStages(ctx, t.dataset, t.config, notes.Warn); err != nil {
		return nil, err
	}
	t.overview = t.describe()
	t.overview.Warnings = notes.Warnings
	return t, nil
}

func (t *plan) describe() Overview {
	o := Overview{Features: t.allInputs(), Histories: t.corpus.Len(), Interactions: t.corpus.interactions}
	starts := 1
	for _, s := range t.stages {
		perStep := float64(s.Batch) * t.meanWindow()
		tokens := max(float64(s.Steps)*perStep, s.Epochs*float64(o.Interactions))
		o.PretrainTokens += tokens * float64(len(s.plan.Terms()))
		if t.config.Finetune.Select > 0 {
			starts = int(math.Ceil(tokens / perStep / float64(t.config.Finetune.Select)))
		}
	}
	for _, l := range t.outcomes {
		for _, f := range l.folds {
			o.FinetuneTokens += float64(starts) * l.finetuneSize(f, t.config).likelyTokens
		}
	}
	if t.next != nil {
		o.NextAnswer = true
		o.FinetuneTokens += t.next.finetuneSize(t.config).likelyTokens
	}
	if len(t.outcomes) == 0 {
		return o
	}
	first := t.outcomes[0]
	o.Scores, o.Cohort = first.crossValidated(), len(first.cohort)
	o.Students = len(studentsOf(first.everyScore()[:o.Scores], first.scores))
	o.Cuts = len(slices.Concat(first.cuts...))
	for _, f := range first.folds {
		o.Folds = append(o.Folds, f.name)
	}
	return o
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
