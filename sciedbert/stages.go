package sciedbert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// An epoch of a small corpus is repeated to make leastSteps, up to mostEpochs times.
const leastSteps, mostEpochs = 100, 20

// stagePlan is a stage that has been checked and has its corpus.
type stagePlan struct {
	training.Stage
	schema pretrain.Schema
	plan   pretrain.Plan
	corpus *corpus
}

// planStages checks each stage, and prepares its corpus without the fold's test answers.
func (r *plan) planStages(ctx context.Context, f fold) ([]stagePlan, error) {
	test := newTestText(r.base.Tokenizer, f.test)
	var plans []stagePlan
	for i, stage := range r.Pretrain {
		stage.Name = f.label(schedule.StageName(i, stage.Name))
		p, err := r.planStage(ctx, stage, test)
		if err != nil {
			return nil, err
		}
		plans = append(plans, p)
	}
	return plans, nil
}

func (r *plan) planStage(ctx context.Context, stage Stage, test testText) (stagePlan, error) {
	p := stagePlan{Stage: stage.Stage, schema: textSchema(r.base.Tokenizer, r.Model.Window)}
	var err error
	p.plan, err = schedule.Plan(ctx, p.Stage, p.schema)
	if err != nil {
		return p, err
	}
	for _, term := range p.plan.Terms() {
		if term.Plan.Causal {
			return p, fmt.Errorf("%s: the objective asks for causal attention, and the encoder reads both ways",
				schedule.TermName(p.Name, term))
		}
	}
	p.corpus, err = r.stageCorpus(stage, test)
	if err != nil {
		return p, fmt.Errorf("%s: %w", p.Name, err)
	}
	p.Batch = cmp.Or(p.Batch, 32)
	p.LearningRate = cmp.Or(p.LearningRate, learningRate(r.base.Config.Hidden))
	if p.Steps == 0 && p.Epochs == 0 {
		p.Epochs = defaultEpochs(1, schedule.NewOrder(p.corpus.Len(), p.Batch, 0))
	}
	return p, nil
}

// stageCorpus reads a stage's text, and warns of any test answers in it.
func (r *plan) stageCorpus(stage Stage, test testText) (*corpus, error) {
	if stage.Stream != nil && (len(stage.Corpus) > 0 || stage.Stream.Read == nil) {
		return nil, errors.New("give either a Corpus, or a Stream that has a Read")
	}
	if r.Markup != richtext.None {
		stage.Corpus = slices.Clone(stage.Corpus)
		for i, text := range stage.Corpus {
			stage.Corpus[i] = richtext.Plain(text)
		}
	}
	c, err := newCorpus(stage, test, r.Model.Window)
	if err != nil {
		return nil, err
	}
	if slices.Max(c.Counts) == 0 {
		return nil, errors.New("the corpus has no text, other than test answers, that the vocabulary can spell")
	}
	if share := c.unknownShare(); share > mostUnread {
		return nil, unreadError(share, "the corpus")
	}
	switch {
	case c.Overlap > 0 && stage.KeepTestText:
		r.Warn("%s: test answers found in the corpus and kept, so test figures may flatter: %d", stage.Name, c.Overlap)
	case c.Overlap > 0:
		r.Warn("%s: test answers found in the corpus and left out: %d", stage.Name, c.Overlap)
	}
	return c, nil
}

// defaultEpochs returns the usual number of epochs, or more if those would be very few steps.
func defaultEpochs(usual float64, order *schedule.Order) float64 {
	return max(usual, min(mostEpochs, leastSteps/float64(order.Steps(1))))
}
