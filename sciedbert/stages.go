package sciedbert

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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
	var plans []stagePlan
	schema, test := textSchema(r.base.tokenizer, r.Model.Window), newTestText(r.base.tokenizer, f.test)
	for i, stage := range r.Pretrain {
		p := stagePlan{Stage: stage.Stage, schema: schema}
		p.Name = f.label(schedule.StageName(i, p.Name))
		var err error
		if p.plan, err = schedule.Plan(ctx, p.Stage, schema); err != nil {
			return nil, err
		}
		for _, term := range p.plan.Terms() {
			if term.Plan.Causal {
				return nil, fmt.Errorf("%s: the objective asks for causal attention, and the encoder reads both ways",
					schedule.TermName(p.Name, term))
			}
		}
		if stage.Stream != nil && (len(stage.Corpus) > 0 || stage.Stream.Read == nil) {
			return nil, fmt.Errorf("%s: give either a Corpus, or a Stream that has a Read", p.Name)
		}
		if p.corpus, err = newCorpus(stage, test, r.Model.Window); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
		if slices.Max(p.corpus.Counts) == 0 {
			return nil, fmt.Errorf("%s: the corpus has no text, other than test answers, that the vocabulary can spell", p.Name)
		}
		if n := p.corpus.Overlap; n > 0 && stage.KeepTestText {
			r.Warn("%s: test answers found in the corpus and kept, so test figures may flatter: %d", p.Name, n)
		} else if n > 0 {
			r.Warn("%s: test answers found in the corpus and left out: %d", p.Name, n)
		}
		p.Batch, p.LearningRate = cmp.Or(p.Batch, 32), cmp.Or(p.LearningRate, learningRate(r.base.config.Hidden))
		if p.Steps == 0 && p.Epochs == 0 {
			p.Epochs = defaultEpochs(1, schedule.NewOrder(p.corpus.Len(), p.Batch, 0))
		}
		plans = append(plans, p)
	}
	return plans, nil
}

func defaultEpochs(usual float64, order *schedule.Order) float64 {
	return max(usual, min(mostEpochs, leastSteps/float64(order.Steps(1))))
}
