package dpa

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/method"
)

// Overview says what training makes of the data.
type Overview struct {
	// Features names what the log has values for.
	Features []string `json:"features"`
	// Histories and Interactions count what pre-training may read.
	Histories    int `json:"histories"`
	Interactions int `json:"interactions"`
	// Scores counts the first outcome's scores that are cross-validated, and Students the students who have them.
	Scores   int `json:"scores"`
	Students int `json:"students"`
	// Folds has the name of each fold.
	Folds []string `json:"folds"`
	// Cohort counts the scores of the test cohort.
	Cohort int `json:"cohort,omitempty"`
	// Forward describes the latest term, if the model is also tested on that by itself.
	Forward string `json:"forward,omitempty"`
	// Cuts counts the histories that are cut short, to learn to predict before the test.
	Cuts int `json:"cuts,omitempty"`
	// NextAnswer is set if the next answer is learned.
	NextAnswer bool `json:"next_answer,omitempty"`
	// PretrainTokens and FinetuneTokens estimate the most positions that each phase trains on.
	PretrainTokens float64 `json:"pretrain_tokens"`
	FinetuneTokens float64 `json:"finetune_tokens"`
	// Warnings says what will make the result worse, or look better, than might be expected.
	Warnings []string `json:"warnings"`
}

func (p *plan) overview() Overview {
	o := Overview{
		Features:     p.allInputs(),
		Histories:    p.corpus.Len(),
		Interactions: p.corpus.interactions,
		NextAnswer:   p.next != nil,
		Warnings:     p.notes.Warnings,
	}
	o.PretrainTokens, o.FinetuneTokens = p.estimateTokens()
	if forward := p.forwardPlan; forward != nil {
		pretraining, finetuning := forward.estimateTokens()
		o.PretrainTokens += pretraining
		o.FinetuneTokens += finetuning
		o.Forward = forward.term
	}
	if len(p.outcomes) == 0 {
		return o
	}
	first := p.outcomes[0]
	o.Scores = first.crossValidated()
	o.Students = len(studentsOf(stats.Indexes(o.Scores), first.scores))
	o.Cohort = len(first.cohort)
	o.Cuts = len(slices.Concat(first.cutoffs...))
	for _, f := range first.folds {
		o.Folds = append(o.Folds, f.name)
	}
	return o
}

func (p *plan) estimateTokens() (pretraining, finetuning float64) {
	starts := 1 // Each fold is fine-tuned once from every checkpoint that it chooses among.
	for _, s := range p.stages {
		perStep := float64(s.Batch) * p.meanWindow()
		tokens := max(float64(s.Steps)*perStep, s.Epochs*float64(p.corpus.interactions))
		pretraining += tokens * float64(len(s.plan.Terms()))
		if every := p.config.Finetune.Select; every > 0 {
			starts = int(math.Ceil(tokens / perStep / float64(every)))
		}
	}
	if !p.needs(method.Network) {
		starts = 0
	}
	for _, o := range p.outcomes {
		for _, f := range o.folds {
			finetuning += float64(starts) * o.finetuneSize(f, p.config).likelyTokens
		}
	}
	if p.next != nil {
		finetuning += p.next.finetuneSize(p.config).likelyTokens
	}
	return pretraining, finetuning
}
