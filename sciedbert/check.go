package sciedbert

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

// plan is what a call of Train or Check makes of its data and settings, before any training.
type plan struct {
	Config
	*schedule.Notes
	base  *checkpoint
	plans []foldPlan
}

// foldPlan is a fold that has been checked, and its model before any training.
type foldPlan struct {
	fold
	stages []stagePlan
	model  *model
}

// Check finds, without training, whatever in the data, the settings or the base would stop
// [Train] or spoil its result. It downloads the base if that is not in the cache.
func Check(ctx context.Context, data Data, config Config) (o Overview, err error) {
	err = ml.Catch(func() error {
		p, err := newPlan(ctx, schedule.NewNotes(nil), data, config)
		if err == nil {
			o = p.overview()
		}
		return err
	})
	return o, err
}

func newPlan(ctx context.Context, notes *schedule.Notes, data Data, config Config) (r *plan, err error) {
	r = &plan{Notes: notes}
	data = Data{Train: tidy(data.Train), Test: tidy(data.Test)}
	if config, err = config.Resolve(); err != nil {
		return nil, err
	}
	if err := data.check(config); err != nil {
		return nil, err
	}
	dir, err := Fetch(ctx, config.Base, r.Log)
	if err != nil {
		return nil, err
	}
	if r.base, err = readCheckpoint(dir, config.Model); err != nil {
		return nil, fmt.Errorf("base: %s: %w", config.Base, err)
	}
	if r.Config, err = config.fitted(r.base.config); err != nil {
		return nil, err
	}
	for _, f := range r.folds(data) {
		if len(f.test) == 0 {
			return nil, fmt.Errorf("%d answers are too few to hold some out for testing; give more, or test data, or fewer folds", len(data.Train))
		}
		p := foldPlan{fold: f}
		if p.model, err = r.newModel(f.labelled()); err != nil {
			return nil, err
		}
		if err := p.checkTest(); err != nil {
			return nil, err
		}
		if p.stages, err = r.planStages(ctx, f); err != nil {
			return nil, err
		}
		r.plans = append(r.plans, p)
	}
	r.warnAbout(r.plans[0])
	return r, nil
}

// tidy returns a copy in which no score has spaces round it.
func tidy(answers []Scored) []Scored {
	answers = slices.Clone(answers)
	for i, a := range answers {
		answers[i].Score, answers[i].SecondScore = strings.TrimSpace(a.Score), strings.TrimSpace(a.SecondScore)
	}
	return answers
}

func (d Data) check(c Config) error {
	switch {
	case len(d.Train) == 0:
		return errors.New("there are no scored answers to train on")
	case len(d.Test) > 0 && (c.Split.Folds > 0 || c.Split.Test > 0):
		return errors.New("split: test and folds hold answers out of the training data; leave them out, since there is test data")
	case c.Split.Folds > len(d.Train):
		return fmt.Errorf("split.folds: %d folds are more than the %d answers", c.Split.Folds, len(d.Train))
	}
	for i, set := range [][]Scored{d.Train, d.Test} {
		if at := slices.IndexFunc(set, func(a Scored) bool { return a.Score == "" }); at >= 0 {
			return fmt.Errorf("%s answer %d has no score; unscored answers belong in a stage's corpus", []string{"training", "test"}[i], at+1)
		}
	}
	return nil
}

// checkTest refuses test answers that could not be compared with the model's scores.
func (p foldPlan) checkTest() error {
	known := false
	for _, a := range p.test {
		it := p.model.Find(a.Item)
		if it == nil {
			continue
		}
		known = true
		if _, isNumber := number(a.Score); isNumber != it.Numeric() || it.Ordered() && it.Level(a.Score) < 0 {
			return fmt.Errorf("%s: a test answer has the score %q, unlike the training scores, such as %q", it, a.Score, it.Levels[0])
		}
	}
	if !known {
		return fmt.Errorf("no test answer is to an item that has training answers: one is to %q, and training has %q", p.test[0].Item, p.model.Items[0].Name)
	}
	return nil
}
