package sciedbert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/seed"
)

// plan is what a call of Train or Check makes of its data and settings, before any training.
type plan struct {
	Config
	*schedule.Notes
	base *checkpoint
	// previous is nil unless a model is being updated.
	previous *previous
	// entails is set if the base's classifier of entailment is fine-tuned.
	entails bool
	// ordered is set if every item's levels have an order.
	ordered bool
	plans   []foldPlan
}

// foldPlan is a fold that has been checked, and its model before any training.
type foldPlan struct {
	fold
	stages []stagePlan
	model  *model
	// unscored has answers that the fold neither learns from nor tests on.
	unscored []Answer
	// newItems, if set, is the fold on which the model's NewItem is calibrated.
	newItems *foldPlan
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
	data.Train, data.Test = tidy(data.Train), tidy(data.Test)
	if config, err = config.Resolve(); err != nil {
		return nil, err
	}
	if err := data.check(config); err != nil {
		return nil, err
	}
	r.Config = config
	if err := r.readStart(ctx); err != nil {
		return nil, err
	}
	folds, err := r.testedFolds(data)
	if err != nil {
		return nil, err
	}
	if err := r.fitDefaults(folds[0].labelled()); err != nil {
		return nil, err
	}
	r.Seed = seed.Repeat(r.Seed, r.Repeat) // now that the splits are made
	for _, f := range folds {
		p, err := r.planFold(ctx, f)
		if err != nil {
			return nil, err
		}
		r.plans = append(r.plans, p)
	}
	r.ordered = !slices.ContainsFunc(r.plans[0].model.Items, func(it *item) bool { return !it.Ordered() })
	if len(data.Train) > 0 {
		r.warnAbout(r.plans[0])
	}
	return r, nil
}

// readStart reads the base, the model to update, or both.
func (r *plan) readStart(ctx context.Context) error {
	if r.Base != "" {
		dir, err := Fetch(ctx, r.Base, r.Log)
		if err != nil {
			return err
		}
		if r.base, err = readCheckpoint(dir, r.Model); err != nil {
			return fmt.Errorf("base: %s: %w", r.Base, err)
		}
	}
	if r.From == "" {
		return nil
	}
	if err := r.readPrevious(); err != nil {
		return fmt.Errorf("from: %s: %w", r.From, err)
	}
	return nil
}

func (r *plan) planFold(ctx context.Context, f fold) (p foldPlan, err error) {
	p.fold = f
	if p.model, err = r.newModel(f); err != nil {
		return p, err
	}
	if len(f.train) > 0 {
		p.newItems, p.unscored = r.planNewItems(p), r.chooseUnscored(p)
		fitGuards(p)
		if err := p.checkTest(); err != nil {
			return p, err
		}
	}
	p.stages, err = r.planStages(ctx, f)
	return p, err
}

// testedFolds returns the folds that have test answers. If there are none, it returns one that is untested.
func (r *plan) testedFolds(data Data) ([]fold, error) {
	if len(data.Train) == 0 {
		return []fold{{test: data.Test}}, nil
	}
	folds := r.folds(data)
	for i := range folds {
		folds[i] = r.withoutLearned(folds[i], i == 0)
	}
	if r.Split.Untested {
		return folds, nil
	}
	tested := slices.DeleteFunc(slices.Clone(folds), func(f fold) bool { return len(f.test) == 0 })
	switch {
	case len(data.Test) == 0 && len(data.Train) < minAnswers:
		return nil, fmt.Errorf("%d answers are too few to hold some out for testing; give more, or test data", len(data.Train))
	case len(tested) == 0:
		r.Warn("the answers are too few or too alike for any to be held out, so the model is untested; give more, or test data")
		return folds[:1], nil
	case len(tested) < len(folds):
		r.Warn("the answers are too few or too alike for %d folds; only %d have test answers", len(folds), len(tested))
	}
	return tested, nil
}

// minAnswers are needed to have one each to train, to validate and to test.
const minAnswers = 3

// tidy returns a copy in which no score has spaces round it, and each criterion is an item.
func tidy(answers []Scored) []Scored {
	answers = slices.Clone(answers)
	for i, a := range answers {
		answers[i].Score, answers[i].SecondScore = strings.TrimSpace(a.Score), strings.TrimSpace(a.SecondScore)
		answers[i].Item = criterionName(a.Item, a.Criterion)
	}
	return answers
}

func (d Data) check(c Config) error {
	switch {
	case len(d.Train) == 0 && len(c.Pretrain) == 0:
		return errors.New("there are no scored answers to train on, and no stage of pre-training")
	case len(d.Train) == 0 && c.From != "":
		return errors.New("from: there are no scored answers to update the model with")
	case len(d.Test) > 0 && (c.Split.Folds > 0 || c.Split.Test > 0):
		return errors.New("split: test and folds hold answers out of the training data; leave them out, since there is test data")
	case len(d.Test) > 0 && c.Split.Untested:
		return errors.New("split.test: 0 fits on everything and tests nothing; move the test data to the training data")
	case c.Split.By == splitByStudent && slices.ContainsFunc(d.Train, func(a Scored) bool { return a.Student == "" }):
		return errors.New("split.by: some answers have no student; name that column with data.columns.student, and fill its empty cells")
	case c.Split.Folds > len(d.Train):
		return fmt.Errorf("split.folds: %d folds are more than the %d answers", c.Split.Folds, len(d.Train))
	}
	for i, set := range [][]Scored{d.Train, d.Test} {
		if at := slices.IndexFunc(set, func(a Scored) bool { return a.Score == "" }); at >= 0 {
			return fmt.Errorf("%s answer %d has no score; unscored answers belong in a stage's corpus", []string{"training", "test"}[i], at+1)
		}
	}
	return cmp.Or(d.checkRubrics(c), d.checkScales(c))
}

// checkScales refuses a score that is off its item's declared scale, or without one is a stray.
func (d Data) checkScales(c Config) error {
	scales, err := metrics.NewScales(c.Scale, c.Scales)
	if err != nil {
		return err
	}
	grouped := byItem(slices.Concat(d.Train, d.Test))
	for _, name := range slices.Sorted(maps.Keys(grouped)) {
		var scores []float64
		for _, a := range grouped[name] {
			for _, score := range []string{a.Score, a.SecondScore} {
				if x, ok := number(score); ok {
					scores = append(scores, x)
				}
			}
		}
		if i, complaint := scales.Misfit(name, scores); i >= 0 {
			return fmt.Errorf("%s: the score %g %s", &item{Name: name}, scores[i], complaint)
		}
	}
	return nil
}

// checkTest refuses test answers that could not be compared with the model's scores.
func (p foldPlan) checkTest() error {
	known := len(p.test) == 0
	for _, a := range p.test {
		it := p.model.ItemFor(a.Answer)
		if it == nil {
			continue
		}
		known = true
		if _, isNumber := number(a.Score); isNumber != it.Numeric() || it.Ordered() && it.Level(a.Score) < 0 {
			return fmt.Errorf("%s: a test answer has the score %q, unlike the training scores, such as %q", it, a.Score, it.Levels[0])
		}
	}
	if !known {
		return fmt.Errorf("no test answer is to an item that has training answers: one is to %q, and training has %q; "+
			"to score new questions, give every answer a reference and set finetune.encoder: shared", p.test[0].Item, p.model.Items[0].Name)
	}
	return nil
}
