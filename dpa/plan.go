package dpa

import (
	"context"

	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/training"
)

// plan is what a call of Train or Check makes of its data and settings, before any training.
type plan struct {
	*dataset
	config Config
	// splitSeed is the seed as it was given, which every repeat has in common.
	splitSeed uint64
	notes     *schedule.Notes
	exercises []Exercise
	// previous is nil if training starts afresh.
	previous *previous
	stages   []stage
	// parts has the methods that are fitted to each outcome.
	parts []part
	// prefix begins the name of each of its stages.
	prefix string
	// forwardPlan trains on the dataset's forward, if it has one.
	forwardPlan *plan
}

// forwardPrefix begins the name of each stage of the test on the latest term.
const forwardPrefix = "forward-"

// Check finds, without training, whatever in the data or the settings would stop [Train] or spoil its result.
func Check(ctx context.Context, data Data, config Config) (o Overview, err error) {
	err = panics.Catch(func() error {
		p, err := newPlan(ctx, schedule.NewNotes(nil), data, config)
		if err == nil {
			o = p.overview()
		}
		return err
	})
	return o, err
}

func newPlan(ctx context.Context, notes *schedule.Notes, data Data, config Config) (p *plan, err error) {
	if err := logs.CheckExercises(data.Exercises); err != nil {
		return nil, err
	}
	p = &plan{notes: notes, exercises: data.Exercises}
	if p.config, err = config.Resolve(); err != nil {
		return nil, err
	}
	if p.config.Pretrain == nil && p.config.Base == "" {
		p.config.Pretrain = []training.Stage{p.config.DefaultStage(len(data.Scores) > 0)}
	}
	if p.config.Base != "" || p.config.From != "" {
		if p.previous, err = readPrevious(p.config, notes.Warn); err != nil {
			return nil, err
		}
		p.config = p.previous.shape(p.config, notes.Warn)
	}
	if p.dataset, err = prepare(data, p.config, p.previous, notes.Warn); err != nil {
		return nil, err
	}
	if len(p.outcomes) > 0 && p.next == nil && p.config.Finetune.Ship == ShipBaseline {
		p.config.Pretrain = nil
	}
	// A repeat changes the seed only now, so that it has the same folds.
	p.splitSeed = p.config.Seed
	p.config.Seed = seed.Repeat(p.config.Seed, p.config.Repeat)
	if p.stages, err = planStages(ctx, p.dataset, p.config, notes.Warn); err != nil {
		return nil, err
	}
	if p.previous.hasEncoder() && len(p.previous.encoding.Forecasts) > 0 && len(p.outcomes) > 0 {
		notes.Warn("the encoder that training starts from learned to forecast, " +
			"so the figures flatter if it read what the tested students did later")
	}
	p.parts = p.chooseParts()
	if p.forward == nil {
		return p, nil
	}
	forward := *p
	forward.dataset = p.forward
	forward.prefix = forwardPrefix
	alreadyGiven := func(string, ...any) {}
	if forward.stages, err = planStages(ctx, forward.dataset, p.config, alreadyGiven); err != nil {
		return nil, err
	}
	p.forwardPlan = &forward
	return p, nil
}
