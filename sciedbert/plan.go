package sciedbert

import (
	"context"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/panics"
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
	ordered   bool
	foldPlans []foldPlan
}

// foldPlan is a fold that has been checked, and its model before any training.
type foldPlan struct {
	fold
	stages []stagePlan
	model  *answers.Model
	// unscored has answers that the fold neither learns from nor tests on, once for each item that they are to.
	unscored []Answer
	// newItems, if set, is the fold on which the model's NewItem is calibrated.
	newItems *foldPlan
}

// Check finds, without training, whatever in the data, the settings or the base would stop
// [Train] or spoil its result. It downloads the base if that is not in the cache.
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
	p = &plan{Notes: notes}
	if p.Config, err = config.Resolve(); err != nil {
		return nil, err
	}
	data = Data{Train: tidy(data.Train), Test: tidy(data.Test)}
	if err := data.check(p.Config); err != nil {
		return nil, err
	}
	if err := p.readStart(ctx); err != nil {
		return nil, err
	}
	if err := p.checkRemoved(data.Train); err != nil {
		return nil, err
	}
	if err := p.readTexts(data); err != nil {
		return nil, err
	}
	folds, err := p.testedFolds(data)
	if err != nil {
		return nil, err
	}
	if err := p.fitDefaults(folds[0].labelled()); err != nil {
		return nil, err
	}
	if len(data.Train) > 0 && !p.needs(method.Pretrained) {
		p.Pretrain = nil
	}
	// A repeat changes the seed only now, so that it has the same splits.
	p.Seed = seed.Repeat(p.Seed, p.Repeat)
	for _, f := range folds {
		planned, err := p.planFold(ctx, f)
		if err != nil {
			return nil, err
		}
		p.foldPlans = append(p.foldPlans, planned)
	}
	first := p.foldPlans[0]
	p.ordered = !slices.ContainsFunc(first.model.Items, func(it *answers.Item) bool { return !it.Ordered() })
	if len(data.Train) > 0 {
		p.warnAbout(first)
	}
	return p, nil
}

// readStart reads the base, the model to update, or both.
func (p *plan) readStart(ctx context.Context) (err error) {
	if p.Base != "" {
		if p.base, err = readBase(ctx, p.Base, p.Model, p.Log); err != nil {
			return err
		}
	}
	if p.From != "" {
		if err := p.readPrevious(); err != nil {
			return fmt.Errorf("from: %s: %w", p.From, err)
		}
	}
	return nil
}

// readTexts turns each answer of the plan's own copy of the data into plain text, which the base must be able to read.
func (p *plan) readTexts(data Data) error {
	for _, scored := range [][]Scored{data.Train, data.Test} {
		for i := range scored {
			if err := richtext.CheckMarkup(scored[i].Markup); err != nil {
				return fmt.Errorf("answer %d: the markup %w", i+1, err)
			}
			scored[i].Answer = answers.Plain(scored[i].Answer, p.Markup)
		}
	}
	p.Unscored = plain(p.Unscored, p.Markup)
	if p.Split.By == "" && data.hasResubmissions() {
		p.Split.By = SplitByStudent
	}
	return p.base.checkLanguage(answersOf(data.Train))
}

func (p *plan) planFold(ctx context.Context, split fold) (f foldPlan, err error) {
	if !p.needs(method.Network) { // Every other method is cross-validated.
		split.train, split.validation = split.labelled(), nil
	}
	f.fold = split
	if f.model, err = p.newModel(split); err != nil {
		return f, err
	}
	if len(f.train) > 0 {
		f.newItems = p.planNewItems(f)
		f.unscored = p.chooseUnscored(f)
		f.fitGuards(p.preset().adapts)
		if p.preset().remembersMarks {
			for it, marks := range f.marksOf(f.labelled()) {
				it.Marks = marks
			}
		}
		if err := f.checkTest(); err != nil {
			return f, err
		}
	}
	f.stages, err = p.planStages(ctx, split)
	return f, err
}

// testedFolds returns the folds that have test answers. If there are none, it returns one that is untested.
func (p *plan) testedFolds(data Data) ([]fold, error) {
	const minAnswers = 3 // One each is needed to train, to validate and to test.
	if len(data.Train) == 0 {
		return []fold{{test: data.Test}}, nil
	}
	folds := p.folds(data)
	if p.previous != nil {
		p.warnAboutLearned(folds[0].test)
		for i := range folds {
			folds[i] = p.previous.withoutLearned(folds[i])
		}
	}
	if p.Split.Untested {
		return folds, nil
	}
	tested := without(folds, func(f fold) bool { return len(f.test) == 0 })
	switch {
	case len(data.Test) == 0 && len(data.Train) < minAnswers:
		return nil, fmt.Errorf("%d answers are too few to hold some out for testing; give more, or test data",
			len(data.Train))
	case len(tested) == 0:
		p.Warn("the answers are too few or too alike for any to be held out, so the model is untested; " +
			"give more, or test data")
		return folds[:1], nil
	case len(tested) < len(folds):
		p.Warn("the answers are too few or too alike for %d folds; only %d have test answers", len(folds), len(tested))
	}
	return tested, nil
}

// checkTest refuses test answers that could not be compared with the model's scores.
func (f foldPlan) checkTest() error {
	scorable := 0
	for _, a := range f.test {
		it := f.model.ItemFor(a.Answer)
		if it == nil {
			continue
		}
		scorable++
		isOffScale := it.Ordered() && it.Level(a.Score) < 0
		if isNumber(a.Score) != it.Numeric() || isOffScale {
			return fmt.Errorf("%s: a test answer has the score %q, unlike the training scores, such as %q",
				it, a.Score, it.Levels[0])
		}
	}
	if len(f.test) > 0 && scorable == 0 {
		return fmt.Errorf("no test answer is to an item that has training answers: one is to %q, and training has %q; "+
			"to score new questions, give every answer a reference and set finetune.encoder: shared",
			f.test[0].Item, f.model.Items[0].Name)
	}
	return nil
}
